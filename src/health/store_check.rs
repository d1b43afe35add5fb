//! Keeping the store open, finding out whether it works, and draining the spool into it.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use tokio::time::{sleep, timeout};
use tracing::warn;

use super::ServerHealth;
use crate::adoption::tell_clients_once;
use crate::problem::{Finding, Kind};
use crate::setup::LiveSetup;
use crate::spool::Spool;
use crate::store::Store;
use crate::words::{Phrase, StoreFault};

/// Each check is a synced write. Without the state file, a kill seems up to this much earlier.
const CHECK_EVERY: Duration = Duration::from_secs(3);
const RETRY_AFTER: Duration = Duration::from_millis(250);
const SLOW_AFTER: Duration = Duration::from_secs(4);
/// Draining stops this often for a check.
const DRAIN_FOR: Duration = Duration::from_secs(2);

pub struct StoreCheck {
    pub store: Arc<Store>,
    pub setup: LiveSetup,
    pub health: Arc<ServerHealth>,
}

impl StoreCheck {
    /// Ends only if the store must not be used, or if at the start nothing at all can be written.
    pub async fn run(self) -> Result<()> {
        let store_health = &self.health.store;
        let mut is_starting = true;
        let mut has_folded = false;
        loop {
            let checked = self.check().await;
            self.record_faults();
            match checked {
                Ok(()) => {
                    self.health.save_first_commit().await;
                    store_health.note_written();
                    if !has_folded {
                        // A start adds a span. If this fails, the next start makes up for it.
                        let _ = timeout(DRAIN_FOR, self.store.fold_uptime()).await;
                        has_folded = true;
                    }
                    if self.drain().await == 0 {
                        sleep(RETRY_AFTER).await;
                        let wanted = store_health.until_check_is_wanted();
                        // The next check starts when it is wanted or due, whichever comes first.
                        let _ = timeout(CHECK_EVERY - RETRY_AFTER, wanted).await;
                    }
                }
                Err(error) => {
                    self.note_failure(&error).await;
                    match StoreFault::of(&error) {
                        Some(fault) if fault.is_final() => return Err(error),
                        Some(StoreFault::Unwritable(_))
                            if is_starting && !self.can_spool().await =>
                        {
                            return Err(error);
                        }
                        _ => sleep(RETRY_AFTER).await,
                    }
                }
            }
            is_starting = false;
        }
    }

    /// A call that hangs cannot be cancelled, so it is reported and then waited for.
    async fn check(&self) -> Result<()> {
        let mut checking = pin!(async {
            let on_loss = || self.record_loss("store", Finding::StoreReplaced);
            self.store.open(on_loss).await?;
            self.write().await
        });
        loop {
            if let Ok(result) = timeout(SLOW_AFTER, &mut checking).await {
                return result;
            }
            self.note_failure(&self.store.why_slow()).await;
        }
    }

    /// Tells the store what went wrong, and when this server and any that shared its spool could
    /// receive.
    pub async fn write(&self) -> Result<()> {
        // The journal goes first, so that a new store never looks well before it tells what
        // became of the old one.
        self.health.journal.save(&self.store).await?;
        let uptime = &self.health.uptime;
        let mut offered = None;
        let offer = || offered.insert(uptime.until_now()).spans.clone();
        if self.store.probe(offer).await?
            && let Some(told) = offered
        {
            uptime.note_told(&told);
        }
        uptime.note_proven();
        Ok(())
    }

    async fn note_failure(&self, error: &Error) {
        let is_rebuilding = matches!(StoreFault::of(error), Some(StoreFault::Locked))
            && self.health.can_spool()
            && matches!(
                timeout(RETRY_AFTER, self.store.unscrubbed()).await,
                Ok(Ok(Some(_)))
            );
        self.health.store.note_unwritable(error, is_rebuilding);
    }

    async fn can_spool(&self) -> bool {
        match &self.health.spool {
            Some(spool) => spool.blocking(|spool| spool.append(&[])).await.is_ok(),
            None => false,
        }
    }

    /// Returns how many leads were moved.
    async fn drain(&self) -> usize {
        let commits = &self.health.commits;
        let times_spooled = commits.times_spooled();
        let Some(spool) = &self.health.spool else {
            commits.note_drained(times_spooled);
            return 0;
        };
        let setup = self.setup.get();
        let drained = async {
            tell_clients_once(&self.store, &setup).await?;
            let until = Instant::now() + DRAIN_FOR;
            spool.drain(&self.store, &setup.config, until).await
        };
        // A spool on a disk that hangs must not stop the checks.
        match timeout(DRAIN_FOR + SLOW_AFTER, drained).await {
            Ok(Ok(0)) => commits.note_drained(times_spooled),
            Ok(Ok(moved)) => return moved,
            Ok(Err(error)) => warn!("cannot drain the spool, and will retry: {error:#}"),
            Err(_) => warn!("draining the spool is slow, and will go on"),
        }
        0
    }

    fn record_faults(&self) {
        if let Some(cause) = self.store.take_damage() {
            let finding = Finding::StoreDamaged(Phrase::quotation(cause));
            self.health
                .journal
                .record(Kind::StoreDamaged, "store", finding);
        }
        if self.health.spool.as_deref().is_some_and(Spool::take_loss) {
            self.record_loss("spool", Finding::SpoolReplaced);
        }
    }

    fn record_loss(&self, subject: &str, finding: Finding) {
        self.health.has_lost_files.store(true, Ordering::SeqCst);
        self.health
            .journal
            .record(Kind::StoreReplaced, subject, finding);
    }
}
