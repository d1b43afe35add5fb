//! Keeping what this server has seen in its state file in the spool, so that it outlasts the process.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Notify, OnceCell};
use tokio::time::{sleep, timeout};
use tracing::{debug, warn};

use super::{ServerHealth, journal};
use crate::config::Config;
use crate::problem::Problem;
use crate::problem::ledger::Ledger;
use crate::setup::LiveSetup;
use crate::spool::{ServerState, SlotContents, Spool, StateFile};
use crate::store::{CommitCount, CommitCounter};

/// A spool on a disk that hangs holds up each step of the start for no longer than this.
const DISK_ANSWERS_WITHIN: Duration = Duration::from_secs(1);
const SAVE_EVERY: Duration = Duration::from_millis(500);
const WRITE_COUNT_EVERY: Duration = Duration::from_millis(20);
/// This bounds how much earlier than it was a kill seems.
const WRITE_TAIL_EVERY: Duration = Duration::from_millis(100);

pub(super) struct Saving {
    file: Option<StateFile>,
    /// It is held for a whole save, so that an older state never replaces a newer one.
    one_at_a_time: Mutex<()>,
    /// Starts the next save before its time.
    pub wanted: Notify,
    first_commit: OnceCell<()>,
    ledger: Mutex<Option<Value>>,
}

impl Saving {
    pub fn new(spool: Option<Arc<Spool>>, commits: Arc<CommitCounter>) -> Self {
        Self {
            file: spool.map(|spool| StateFile::new(spool, commits)),
            one_at_a_time: Mutex::default(),
            wanted: Notify::new(),
            first_commit: OnceCell::new(),
            ledger: Mutex::default(),
        }
    }
}

impl ServerHealth {
    /// Takes over what earlier processes left, and returns the commit count to go on from. It must
    /// come before the first write to the store, so that what they saw is told before anything new.
    pub async fn resume(self: &Arc<Self>) -> CommitCount {
        let claiming = self.with_state_file(|health, spool, file| {
            let _saving = health.saving.one_at_a_time.lock();
            health.claim_slot(spool, file)
        });
        let claimed = timeout(DISK_ANSWERS_WITHIN, claiming).await;
        match claimed.unwrap_or_else(|late| Err(late.into())) {
            Ok(count) => {
                // If this fails or is late, `keep_state_saved` makes up for it.
                let _ = timeout(SAVE_EVERY, self.save_state()).await;
                count.flatten().unwrap_or_else(CommitCount::new)
            }
            Err(error) => {
                warn!("cannot tell whether the store has gone back: {error:#}");
                CommitCount::new()
            }
        }
    }

    pub async fn keep_state_saved(self: Arc<Self>, setup: LiveSetup) {
        let mut has_warned = false;
        loop {
            let saved = self.save_state().await;
            if let Err(error) = &saved
                && !has_warned
            {
                warn!("a restart may forget problems and repeat alerts: {error:#}");
            }
            has_warned = saved.is_err();
            if let Some(spool) = &self.spool {
                let setup = setup.get();
                let listing = spool.blocking(move |spool| spool.refusal_problems(&setup.config));
                // The monitor reports a spool that cannot be read.
                if let Ok(problems) = listing.await {
                    self.journal.note_spooled_requests(problems);
                }
            }
            let _ = timeout(SAVE_EVERY, self.saving.wanted.notified()).await;
        }
    }

    /// Adopts what dead processes left, and syncs the state if it has changed. Returns false if
    /// there is no spool.
    pub async fn save_state(self: &Arc<Self>) -> Result<bool> {
        let saving = self.with_state_file(|health, spool, file| {
            let _saving = health.saving.one_at_a_time.lock();
            health.claim_slot(spool, file)?;
            let dead = spool.lock_dead_slots()?;
            for left in dead.contents() {
                health.adopt(spool, left)?;
            }
            let ledger = health.saving.ledger.lock().clone();
            file.save(ServerState {
                journal: health.journal.to_json()?,
                uptime: health.uptime.spooled(),
                ledger,
            })?;
            dead.clear_adopted()
        });
        Ok(saving.await?.is_some())
    }

    /// Returns the commit count that was left in the slot, if a slot had to be claimed.
    fn claim_slot(&self, spool: &Spool, file: &StateFile) -> io::Result<Option<CommitCount>> {
        let Some(left) = file.claim()? else {
            return Ok(None);
        };
        // The count may have moved while this process had no slot. The next commit retries this.
        let _ = file.write_head(left.tail);
        self.adopt(spool, &left)?;
        let mut ledger = self.saving.ledger.lock();
        *ledger = ledger.take().or(left.state.ledger);
        Ok(left.count)
    }

    fn adopt(&self, spool: &Spool, left: &SlotContents) -> io::Result<()> {
        self.uptime.adopt(&left.state.uptime);
        self.uptime.adopt(left.tail.as_slice());
        for unreadable in self.journal.adopt(&left.state.journal) {
            warn!("a journal in the spool at {spool} cannot be read, and is set aside");
            spool.set_aside(unreadable.to_string().as_bytes())?;
        }
        Ok(())
    }

    pub async fn keep_count_saved(self: Arc<Self>) {
        let mut counts = self.commits.watch();
        loop {
            self.save_count().await;
            sleep(WRITE_COUNT_EVERY).await;
            // The next write comes when the count moves or the tail is due.
            let _ = timeout(WRITE_TAIL_EVERY, counts.changed()).await;
        }
    }

    /// Call this after a commit, and before anything relies on the store for a lead. Until the file
    /// shows one commit, the next server would take any other store for this one. Only the first
    /// call in a process waits.
    pub async fn save_first_commit(self: &Arc<Self>) {
        let save = async || {
            // Boxed, so that it is no part of every request's future.
            let _ = Box::pin(timeout(DISK_ANSWERS_WITHIN, self.save_count())).await;
        };
        self.saving.first_commit.get_or_init(save).await;
    }

    /// The tail of the uptime is written with it.
    pub async fn save_count(self: &Arc<Self>) {
        let writing = self.with_state_file(|health, _, file| file.write_head(health.uptime_tail()));
        if let Err(error) = writing.await {
            // The writer warns of a spool that cannot be written.
            debug!("cannot save the count of commits: {error:#}");
        }
    }

    /// This machine's, as this process or the last in its slot has kept it. One that cannot be read
    /// starts afresh: an alert too many is better than none.
    pub fn ledger(&self) -> Option<Ledger> {
        let json = self.saving.ledger.lock().clone()?;
        serde_json::from_value(json).ok()
    }

    /// It is saved in the background, so that a disk that hangs holds up no alert.
    pub fn keep_ledger(&self, ledger: &Ledger) {
        let json = Some(serde_json::json!(ledger));
        let mut kept = self.saving.ledger.lock();
        if *kept != json {
            *kept = json;
            self.saving.wanted.notify_one();
        }
    }

    /// Runs `work` on a thread that may block. Gives `None` if there is no spool.
    async fn with_state_file<T: Send + 'static>(
        self: &Arc<Self>,
        work: fn(&Self, &Spool, &StateFile) -> io::Result<T>,
    ) -> Result<Option<T>> {
        let Some(spool) = &self.spool else {
            return Ok(None);
        };
        let health = self.clone();
        let working = spool.blocking(move |spool| {
            let file = health.saving.file.as_ref();
            file.map(|file| work(&health, spool, file)).transpose()
        });
        working.await
    }
}

/// What the spool holds that the store has not been told, for when no server can be asked. Blocks.
pub fn problems_left_in_spool(spool: &Spool, config: &Config) -> io::Result<Vec<Problem>> {
    let journal = journal::Journal::default();
    // The next server sets aside the batches that cannot be read.
    journal.adopt(&spool.read_journals()?);
    journal.note_spooled_requests(spool.refusal_problems(config)?);
    Ok(journal.unsaved())
}
