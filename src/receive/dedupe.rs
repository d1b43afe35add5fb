//! The ids committed lately, so that a repeat is answered without the disk.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use crate::support::name::Name;

const CAPACITY: usize = 100_000;

/// Half a SHA-256 of (form, id): a fixed size, whatever the id's length.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u8; 16]);

impl Key {
    pub fn new(form: &Name, id: &str) -> Self {
        let digest = Sha256::new()
            .chain_update(form.key())
            .chain_update("/")
            .chain_update(id)
            .finalize();
        Self(std::array::from_fn(|index| digest[index]))
    }
}

/// All ids share one lifetime, so the oldest is always the next to go.
pub struct Seen {
    ttl: Duration,
    keys: HashSet<Key>,
    by_age: VecDeque<(Key, Instant)>,
}

impl Seen {
    pub fn new(ttl: Duration) -> Self {
        Self {
            ttl,
            keys: HashSet::new(),
            by_age: VecDeque::new(),
        }
    }

    pub fn contains(&mut self, key: Key, now: Instant) -> bool {
        while let Some((old, _)) = self
            .by_age
            .pop_front_if(|(_, added)| *added + self.ttl <= now)
        {
            self.keys.remove(&old);
        }
        self.keys.contains(&key)
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.by_age.clear();
    }

    /// Whether the id was new.
    pub fn insert(&mut self, key: Key, now: Instant) -> bool {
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
        let key = |n: usize| Key::new(&Name::new("contact"), &n.to_string());
        let mut seen = Seen::new(ttl);
        assert!((0..=CAPACITY).all(|n| seen.insert(key(n), now)));
        assert!(!seen.contains(key(0), now));
        assert!(seen.contains(key(1), now + ttl / 2));
        assert!(!seen.contains(key(CAPACITY), now + ttl));
    }
}
