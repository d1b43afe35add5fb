//! Making each part of a running server, and handing it what it uses.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::FutureExt;
use tokio::runtime::Handle;
use tokio::task::Id;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::tasks::Tasks;
use crate::config::Location;
use crate::console::Console;
use crate::health::journal::Journal;
use crate::health::store_check::StoreCheck;
use crate::jobs::Upkeep;
use crate::metrics::Metrics;
use crate::monitor::Monitor;
use crate::monitor::probe::Probe;
use crate::receive::Receiver;
use crate::receive::intake::{self, Intake, Queues};
use crate::setup::LiveSetup;
use crate::spool::Spool;
use crate::store::{self, Store};
use crate::worker::{self, Deliverer, screening};

/// So that after an ordinary start, commands work as soon as the server is ready.
const STORE_OPENS_WITHIN: Duration = Duration::from_secs(2);
/// Short, because the port is closed by then. What is left drains at the next start.
const SPOOL_DRAINS_WITHIN: Duration = Duration::from_secs(2);

/// Nothing outside `app` sees all of these.
pub struct Parts {
    pub store: Arc<Store>,
    pub setup: LiveSetup,
    pub intake: Arc<Intake>,
    pub journal: Arc<Journal>,
    pub metrics: Arc<Metrics>,
}

impl Parts {
    /// Starts what takes leads to a disk, and gives the store a moment to open.
    pub async fn start_intake(
        &self,
        tasks: &mut Tasks,
        queues: Queues,
        receiving: &Handle,
    ) -> Result<()> {
        // A store in memory is new at each start, as its user expects.
        if !matches!(self.setup.get().config.storage.location, Location::Memory) {
            self.intake.resume_mark().await;
            tasks.spawn("mark", self.intake.clone().note_marks());
        }
        // Before the first save, so that what an earlier process left comes before anything new.
        self.copy_journal().await;
        if let Some(spool) = self.intake.spool.clone() {
            let copying = self
                .journal
                .clone()
                .keep_in_spool(spool, self.setup.clone());
            tasks.spawn("journal", copying);
        }
        let writing = intake::write_to_store(self.store.clone(), queues.to_store);
        tasks.spawn_on(&store::own_thread("writer")?, "writer", writing.map(Ok));
        let spooler = self.intake.clone();
        let spooling = async move { spooler.write_to_spool(queues.to_spool).await };
        tasks.spawn_on(receiving, "spool", spooling.map(Ok));
        tasks.spawn_on(&Handle::current(), "store check", self.store_check().run());
        tokio::select! {
            _ = timeout(STORE_OPENS_WITHIN, self.intake.health.until_works()) => {}
            died = tasks.run_until(None) => return died,
        }
        tasks.spawn("uptime", self.intake.clone().note_uptime());
        Ok(())
    }

    /// False unless the spool now has all that the store has not been told.
    async fn copy_journal(&self) -> bool {
        let Some(spool) = &self.intake.spool else {
            return false;
        };
        let journal = self.journal.clone();
        let copying = spool.blocking(move |spool| journal.copy_to(spool));
        matches!(
            timeout(Duration::from_millis(500), copying).await,
            Ok(Ok(()))
        )
    }

    fn store_check(&self) -> StoreCheck {
        StoreCheck {
            store: self.store.clone(),
            setup: self.setup.clone(),
            intake: self.intake.clone(),
            journal: self.journal.clone(),
        }
    }

    pub fn receiver(&self) -> Arc<Receiver> {
        Receiver::new(
            self.store.clone(),
            self.setup.clone(),
            self.intake.clone(),
            self.journal.clone(),
            self.metrics.clone(),
        )
    }

    /// Returns the task that runs the lanes.
    pub fn start_delivery(&self, tasks: &mut Tasks, stop: CancellationToken) -> Result<Id> {
        let deliverer = Arc::new(Deliverer {
            store: self.store.clone(),
            setup: self.setup.clone(),
            metrics: self.metrics.clone(),
            journal: self.journal.clone(),
        });
        tasks.spawn("waking", worker::wake_due_lanes(deliverer.clone()));
        tasks.spawn("screening", screening::route(deliverer.clone()));
        let delivering = worker::deliver(deliverer, store::own_thread("queue")?, stop);
        Ok(tasks.spawn("delivery", delivering))
    }

    pub fn monitor(&self, probe: Probe) -> Arc<Monitor> {
        Arc::new(Monitor::new(
            self.store.clone(),
            self.setup.clone(),
            self.intake.clone(),
            self.journal.clone(),
            probe,
        ))
    }

    pub fn start_upkeep(&self, tasks: &mut Tasks) {
        let upkeep = Upkeep {
            spool: self.intake.spool.clone(),
            store: self.store.clone(),
            setup: self.setup.clone(),
            health: self.intake.health.clone(),
        };
        tasks.spawn("recovery", upkeep.clone().reconcile());
        if let Some(spool) = self.intake.spool.clone() {
            tasks.spawn("spooled refusals", upkeep.clone().drain_refused(spool));
        }
        tasks.spawn("indexing", upkeep.clone().index());
        tasks.spawn("scrubbing", upkeep.clone().scrub());
        tasks.spawn("backup", upkeep.clone().back_up());
        tasks.spawn("reports", upkeep.clone().send_reports());
        tasks.spawn("expiry", upkeep.remove_expired());
    }

    pub fn console(&self, monitor: Arc<Monitor>) -> Console {
        Console::new(
            self.store.clone(),
            self.setup.clone(),
            self.intake.spool.clone(),
            self.metrics.clone(),
            monitor,
        )
    }

    pub async fn close_store(&self) {
        let check = self.store_check();
        let written = timeout(Duration::from_millis(500), check.write()).await;
        let is_copied = self.copy_journal().await;
        if !is_copied && !matches!(written, Ok(Ok(()))) {
            warn!("the store is away, so the problems since it went are only in this log");
        }
        if let Some(spool) = &self.intake.spool {
            let setup = self.setup.get();
            let until = Instant::now() + SPOOL_DRAINS_WITHIN;
            let draining = spool.drain(&self.store, &setup.config, until);
            // Whatever became of that, the listing below tells what is left.
            let _ = timeout(SPOOL_DRAINS_WITHIN, draining).await;
            let listing =
                timeout(Duration::from_millis(500), spool.blocking(Spool::contents)).await;
            if let Ok(Ok(left)) = listing
                && left.leads > 0
            {
                warn!(
                    leads = left.leads,
                    "leads stay in the spool at {spool}; keep that folder"
                );
            }
        }
        // An older mark is no harm.
        let _ = timeout(Duration::from_millis(500), self.intake.note_mark()).await;
        // If this is cut short, SQLite replays its log at the next start.
        let _ = timeout(Duration::from_millis(500), self.store.close()).await;
    }
}
