//! Deciding whether a lead is new or a repeat.
//!
//! The store has the last word, since (form, id) is unique there. The ids that this process has
//! written lately only save a write, and tell a repeat from a new lead while the store is away.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::{Mutex, MutexGuard};
use sha2::{Digest, Sha256};

use super::writer::Writer;
use crate::health::ServerHealth;
use crate::store::{NewLead, Stored};
use crate::support::name::Name;

const CAPACITY: usize = 100_000;

pub struct Deduplicator {
    writer: Writer,
    health: Arc<ServerHealth>,
    recent: Mutex<RecentIds>,
}

impl Deduplicator {
    pub fn new(writer: Writer, health: Arc<ServerHealth>, ttl: Duration) -> Self {
        Self {
            writer,
            health,
            recent: Mutex::new(RecentIds::new(ttl)),
        }
    }

    /// `Ok` means that the lead is synced to a disk, by this call or an earlier one.
    pub async fn store_once(&self, lead: NewLead) -> Result<Stored> {
        let id = IdDigest::new(&lead.form, &lead.id);
        let arrived = Instant::now();
        let lead = Arc::new(lead);
        let is_repeat = self.recent().contains(id, arrived);
        let stored = if is_repeat {
            self.check_repeat(&lead).await
        } else {
            self.writer.write(&lead).await?
        };
        match stored {
            // The spool accepts repeats too, so of two at once the first to be remembered is new.
            Stored::Accepted if self.recent().insert(id, arrived) => Ok(Stored::Accepted),
            _ => Ok(Stored::Duplicate),
        }
    }

    /// A repeat may have been sent because the store has lost the lead. So the store is offered it
    /// again, unless it is away or has only just shown that it lacks nothing.
    async fn check_repeat(&self, lead: &Arc<NewLead>) -> Stored {
        if self.health.commits.is_fresh() || !self.health.store.is_trusted() {
            return Stored::Duplicate;
        }
        let stored = self.writer.try_store(lead).await;
        stored.unwrap_or(Stored::Duplicate)
    }

    /// The ids are forgotten whenever the leads behind them may be gone.
    fn recent(&self) -> MutexGuard<'_, RecentIds> {
        let mut recent = self.recent.lock();
        if self.health.take_loss() {
            recent.clear();
        }
        recent
    }
}

/// Half a SHA-256 of (form, id): a fixed size, whatever the id's length.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct IdDigest([u8; 16]);

impl IdDigest {
    fn new(form: &Name, id: &str) -> Self {
        let digest = Sha256::new()
            .chain_update(form.key())
            .chain_update("/")
            .chain_update(id)
            .finalize();
        Self(std::array::from_fn(|index| digest[index]))
    }
}

/// All ids share one lifetime, so the oldest is always the next to go.
struct RecentIds {
    ttl: Duration,
    keys: HashSet<IdDigest>,
    by_age: VecDeque<(IdDigest, Instant)>,
}

impl RecentIds {
    fn new(ttl: Duration) -> Self {
        Self {
            ttl,
            keys: HashSet::new(),
            by_age: VecDeque::new(),
        }
    }

    fn contains(&mut self, key: IdDigest, now: Instant) -> bool {
        while let Some((old, _)) = self
            .by_age
            .pop_front_if(|(_, added)| *added + self.ttl <= now)
        {
            self.keys.remove(&old);
        }
        self.keys.contains(&key)
    }

    fn clear(&mut self) {
        self.keys.clear();
        self.by_age.clear();
    }

    /// Returns whether the id was new.
    fn insert(&mut self, key: IdDigest, now: Instant) -> bool {
        if self.by_age.len() == CAPACITY
            && let Some((oldest, _)) = self.by_age.pop_front()
        {
            self.keys.remove(&oldest);
        }
        let is_new = self.keys.insert(key);
        if is_new {
            self.by_age.push_back((key, now));
        }
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_leaves_when_it_is_old_or_the_oldest_of_too_many() {
        let now = Instant::now();
        let ttl = Duration::from_secs(60);
        let key = |n: usize| IdDigest::new(&Name::new("contact"), &n.to_string());
        let mut seen = RecentIds::new(ttl);
        assert!((0..=CAPACITY).all(|n| seen.insert(key(n), now)));
        assert!(!seen.contains(key(0), now));
        assert!(seen.contains(key(1), now + ttl / 2));
        assert!(!seen.contains(key(CAPACITY), now + ttl));
    }
}
