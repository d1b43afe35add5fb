//! How far the store had got, so that one that has gone back in time is noticed.
//!
//! Each server counts its commits in a row of its own, and remembers the count outside the store.
//! Another replica's commits therefore cannot make up for its lost ones.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::problems::record;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::sql::sql;

/// Nobody replaces a store and sends its leads again as fast as this.
const FRESH_FOR: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mark {
    pub(in crate::store) writer: i64,
    began: Timestamp,
    commits: i64,
}

impl Mark {
    pub fn new() -> Self {
        Self {
            writer: fastrand::i64(1..),
            began: Timestamp::now(),
            commits: 0,
        }
    }
}

/// A server's mark as it moves. A command has none.
#[derive(Default)]
pub struct OwnMark {
    mark: watch::Sender<Option<Mark>>,
    confirmed_at: Mutex<Option<Instant>>,
    went_back: AtomicBool,
    /// How often leads went to the spool, and that count when it was last found empty.
    spooled: AtomicU64,
    drained: Mutex<Option<u64>>,
}

impl OwnMark {
    pub fn start_from(&self, mark: Mark) {
        self.mark.send_replace(Some(mark));
    }

    pub fn watch(&self) -> watch::Receiver<Option<Mark>> {
        self.mark.subscribe()
    }

    /// Whether the store has only just shown that it has all that it was given.
    pub fn is_fresh(&self) -> bool {
        let confirmed_at = *self.confirmed_at.lock();
        confirmed_at.is_some_and(|at| at.elapsed() < FRESH_FOR)
    }

    /// Whether the store has been found behind the mark since the last call.
    pub fn take_went_back(&self) -> bool {
        self.went_back.swap(false, Ordering::SeqCst)
    }

    pub fn note_spooled(&self) {
        self.spooled.fetch_add(1, Ordering::SeqCst);
    }

    pub fn times_spooled(&self) -> u64 {
        self.spooled.load(Ordering::SeqCst)
    }

    /// `times_spooled` is from before the spool was found empty.
    pub fn note_drained(&self, times_spooled: u64) {
        *self.drained.lock() = Some(times_spooled);
    }

    /// Up to when the store has every lead. That time stays put while the spool may have older ones.
    fn complete_up_to(&self, now: Timestamp) -> Option<Timestamp> {
        (*self.drained.lock() == Some(self.times_spooled())).then_some(now)
    }

    fn confirm(&self, commits: i64) {
        *self.confirmed_at.lock() = Some(Instant::now());
        self.mark.send_modify(|mark| {
            if let Some(mark) = mark {
                mark.commits = mark.commits.max(commits);
            }
        });
    }
}

impl Store {
    /// Moves the mark in `tx`. The result is for `commit_marked`.
    pub(in crate::store) async fn move_mark(&self, tx: &mut Transaction<'_>) -> Result<i64> {
        let Some(mark) = *self.mark.mark.borrow() else {
            return Ok(0);
        };
        let now = Timestamp::now();
        let advance = "UPDATE marks SET commits = commits + 1, at = COALESCE($1, at)
                       WHERE writer = $2 AND commits >= $3 RETURNING commits";
        let at = self.mark.complete_up_to(now);
        let advance = sql!(advance, at, mark.writer, mark.commits);
        if let Some(commits) = tx.fetch(advance).await?.pop() {
            return Ok(commits);
        }
        if mark.commits > 0 {
            self.mark.went_back.store(true, Ordering::SeqCst);
            let part = Part::new(Finding::StoreWentBack).count(1);
            let part = part.during(last_kept(tx, mark).await?, now);
            record(tx, &Problem::new(Kind::StoreReplaced, "store", part)).await?;
        }
        let place = "INSERT INTO marks (writer, commits, at, lacks_up_to) VALUES ($1, $2, $3, $4)
                     ON CONFLICT (writer) DO UPDATE SET commits = $2, at = $3, lacks_up_to = $4";
        let commits = mark.commits + 1;
        tx.run(sql!(place, mark.writer, commits, now, mark.commits))
            .await?;
        Ok(commits)
    }

    pub(in crate::store) async fn commit_marked(
        &self,
        tx: Transaction<'_>,
        commits: i64,
    ) -> Result<()> {
        tx.commit().await?;
        self.mark.confirm(commits);
        Ok(())
    }
}

/// Up to when this store has what the server gave it.
async fn last_kept(tx: &mut Transaction<'_>, mark: Mark) -> Result<Timestamp> {
    let own = sql!("SELECT at FROM marks WHERE writer = $1", mark.writer);
    if let Some(at) = tx.fetch(own).await?.pop() {
        return Ok(at);
    }
    // It has none of that, and may lack what earlier servers stored too.
    let last_write = sql!("SELECT at FROM heartbeat WHERE at > 0");
    let last_write: Option<Timestamp> = tx.fetch(last_write).await?.pop();
    Ok(last_write.map_or(mark.began, |at| at.min(mark.began)))
}
