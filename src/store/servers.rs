//! Counting a server's commits, so that a store that has gone back in time is noticed.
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

/// How many commits one server has made since it `began`. A restarted server goes on from it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CommitCount {
    /// The server's id, which version 0.3 called `writer`.
    #[serde(alias = "writer")]
    pub(in crate::store) server: i64,
    began: Timestamp,
    commits: i64,
}

impl CommitCount {
    pub fn new() -> Self {
        Self {
            server: fastrand::i64(1..),
            began: Timestamp::now(),
            commits: 0,
        }
    }
}

/// A running server's count. In a command it is never started, and counts nothing.
#[derive(Default)]
pub struct CommitCounter {
    count: watch::Sender<Option<CommitCount>>,
    confirmed_at: Mutex<Option<Instant>>,
    went_back: AtomicBool,
    /// How often leads have gone to the spool.
    spooled: AtomicU64,
    /// What `spooled` was when the spool was last found empty.
    drained: Mutex<Option<u64>>,
}

impl CommitCounter {
    pub fn start_from(&self, count: CommitCount) {
        self.count.send_replace(Some(count));
    }

    pub fn current(&self) -> Option<CommitCount> {
        *self.count.borrow()
    }

    pub fn watch(&self) -> watch::Receiver<Option<CommitCount>> {
        self.count.subscribe()
    }

    /// Whether the store has only just shown that it has all that it was given.
    pub fn is_fresh(&self) -> bool {
        let confirmed_at = *self.confirmed_at.lock();
        confirmed_at.is_some_and(|at| at.elapsed() < FRESH_FOR)
    }

    /// Whether the store has been found behind the count since the last call.
    pub fn take_went_back(&self) -> bool {
        self.went_back.swap(false, Ordering::SeqCst)
    }

    pub fn note_spooled(&self) {
        self.spooled.fetch_add(1, Ordering::SeqCst);
    }

    pub fn times_spooled(&self) -> u64 {
        self.spooled.load(Ordering::SeqCst)
    }

    /// The caller must have read `times_spooled` before it found the spool empty.
    pub fn note_drained(&self, times_spooled: u64) {
        *self.drained.lock() = Some(times_spooled);
    }

    /// The time up to which the store has every lead. It is unknown while the spool may hold some.
    fn complete_up_to(&self, now: Timestamp) -> Option<Timestamp> {
        (*self.drained.lock() == Some(self.times_spooled())).then_some(now)
    }

    fn confirm(&self, commits: i64) {
        *self.confirmed_at.lock() = Some(Instant::now());
        self.count.send_modify(|count| {
            if let Some(count) = count {
                count.commits = count.commits.max(commits);
            }
        });
    }
}

impl Store {
    /// Counts `tx` in the server's row, and records a problem if that row is behind. Pass the
    /// result to `commit_counted`.
    pub(in crate::store) async fn count_commit(&self, tx: &mut Transaction<'_>) -> Result<i64> {
        let Some(count) = self.commits.current() else {
            return Ok(0);
        };
        let now = Timestamp::now();
        let advance = "UPDATE servers SET commits = commits + 1, at = COALESCE($1, at)
                       WHERE id = $2 AND commits >= $3 RETURNING commits";
        let at = self.commits.complete_up_to(now);
        let advance = sql!(advance, at, count.server, count.commits);
        if let Some(commits) = tx.fetch(advance).await?.pop() {
            return Ok(commits);
        }
        if count.commits > 0 {
            self.commits.went_back.store(true, Ordering::SeqCst);
            let part = Part::new(Finding::StoreWentBack).count(1);
            let part = part.during(last_kept(tx, count).await?, now);
            record(tx, &Problem::new(Kind::StoreReplaced, "store", part)).await?;
        }
        let place = "INSERT INTO servers (id, commits, at, lacks_up_to) VALUES ($1, $2, $3, $4)
                     ON CONFLICT (id) DO UPDATE SET commits = $2, at = $3, lacks_up_to = $4";
        let commits = count.commits + 1;
        tx.run(sql!(place, count.server, commits, now, count.commits))
            .await?;
        Ok(commits)
    }

    pub(in crate::store) async fn commit_counted(
        &self,
        tx: Transaction<'_>,
        commits: i64,
    ) -> Result<()> {
        tx.commit().await?;
        self.commits.confirm(commits);
        Ok(())
    }
}

/// The time up to which this store has what the server gave it.
async fn last_kept(tx: &mut Transaction<'_>, count: CommitCount) -> Result<Timestamp> {
    let own = sql!("SELECT at FROM servers WHERE id = $1", count.server);
    if let Some(at) = tx.fetch(own).await?.pop() {
        return Ok(at);
    }
    // The store does not know this server, and may lack what earlier servers stored too.
    let last_write = sql!("SELECT checked_at FROM state WHERE checked_at > 0");
    let last_write: Option<Timestamp> = tx.fetch(last_write).await?.pop();
    Ok(last_write.map_or(count.began, |at| at.min(count.began)))
}
