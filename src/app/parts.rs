//! Making each part of a running server, and handing it what it uses.

use std::future::ready;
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
use crate::actions::status;
use crate::config::Location;
use crate::console::Console;
use crate::health::ServerHealth;
use crate::health::store_check::StoreCheck;
use crate::jobs::{self, Runner};
use crate::metrics::Metrics;
use crate::monitor::Monitor;
use crate::monitor::probe::Probe;
use crate::monitor::status_socket::Topic;
use crate::receive::Receiver;
use crate::receive::writer::{self, Queues, Writer};
use crate::setup::LiveSetup;
use crate::spool::Spool;
use crate::store::{self, Store};
use crate::support::clock::Reading;
use crate::worker::rollback::{Barrier, keep_barrier};
use crate::worker::{self, Deliverer, screening};

/// The start waits this long for the store, so that commands work as soon as the server is ready.
const STORE_OPENS_WITHIN: Duration = Duration::from_secs(2);
/// This is short, because the port is closed by then. What is left drains at the next start.
const SPOOL_DRAINS_WITHIN: Duration = Duration::from_secs(2);
/// A store or a disk that hangs holds up each other step of the stop for no longer than this.
const STEP_OF_CLOSING: Duration = Duration::from_millis(500);

/// What the parts of a server share. Nothing outside `app` sees all of it.
pub struct Parts {
    pub store: Arc<Store>,
    pub setup: LiveSetup,
    pub health: Arc<ServerHealth>,
    pub metrics: Arc<Metrics>,
}

impl Parts {
    /// Starts what takes leads to a disk, and gives the store a moment to open.
    pub async fn start_writing(
        &self,
        tasks: &mut Tasks,
        queues: Queues,
        receiving: &Handle,
    ) -> Result<()> {
        let count = self.health.resume().await;
        // A store in memory is new at each start, as its user expects.
        if !matches!(self.setup.get().config.storage.location, Location::Memory) {
            self.health.commits.start_from(count);
            tasks.spawn("commit count", self.health.clone().keep_count_saved());
        }
        let saving = self.health.clone().keep_state_saved(self.setup.clone());
        tasks.spawn("state file", saving);
        let writing =
            writer::write_to_store(self.store.clone(), queues.to_store, receiving.clone());
        tasks.spawn_on(&store::own_thread("writer")?, "writer", writing.map(Ok));
        let spooling = writer::write_to_spool(self.health.clone(), queues.to_spool);
        tasks.spawn_on(receiving, "spool", spooling.map(Ok));
        tasks.spawn_on(&Handle::current(), "store check", self.store_check().run());
        tokio::select! {
            _ = timeout(STORE_OPENS_WITHIN, self.health.store.until_works()) => {}
            died = tasks.run_until(None) => return died,
        }
        tasks.spawn("uptime", self.health.clone().track_uptime());
        Ok(())
    }

    fn store_check(&self) -> StoreCheck {
        StoreCheck {
            store: self.store.clone(),
            setup: self.setup.clone(),
            health: self.health.clone(),
        }
    }

    pub fn receiver(&self, writer: Writer) -> Arc<Receiver> {
        Receiver::new(
            self.store.clone(),
            self.setup.clone(),
            self.health.clone(),
            writer,
            self.metrics.clone(),
        )
    }

    /// Returns the task that runs the lanes.
    pub fn start_delivery(&self, tasks: &mut Tasks, stop: CancellationToken) -> Result<Id> {
        let deliverer = Arc::new(Deliverer {
            store: self.store.clone(),
            setup: self.setup.clone(),
            metrics: self.metrics.clone(),
            journal: self.health.journal.clone(),
            barrier: Barrier::at_start(&self.setup.get().config, &self.health),
        });
        tasks.spawn(
            "barrier",
            keep_barrier(deliverer.clone(), self.health.clone()),
        );
        tasks.spawn("waking", worker::wake_due_lanes(deliverer.clone()));
        tasks.spawn("screening", screening::route(deliverer.clone()));
        let delivering = worker::deliver(deliverer, store::own_thread("queue")?, stop);
        Ok(tasks.spawn("delivery", delivering))
    }

    pub fn monitor(&self, probe: Probe) -> Arc<Monitor> {
        Arc::new(Monitor::new(
            self.store.clone(),
            self.setup.clone(),
            self.health.clone(),
            probe,
        ))
    }

    pub fn answer_commands(&self, tasks: &mut Tasks, monitor: &Arc<Monitor>) {
        let config = &self.setup.get().config;
        let asked = monitor.clone();
        let problems = move |()| ready(asked.in_server());
        tasks.spawn("problems socket", Topic::problems(config).serve(problems));
        if config.storage.location == Location::Memory {
            let (store, setup, monitor) = (self.store.clone(), self.setup.clone(), monitor.clone());
            let status = move |clients| {
                status::of_server(store.clone(), setup.get(), monitor.clone(), clients)
            };
            tasks.spawn("status socket", Topic::status(config).serve(status));
        }
    }

    pub fn start_jobs(&self, tasks: &mut Tasks) {
        let runner = Runner {
            store: self.store.clone(),
            setup: self.setup.clone(),
            health: self.health.clone(),
        };
        for (name, job) in jobs::all(&runner) {
            tasks.spawn(name, job);
        }
    }

    pub fn console(&self, monitor: Arc<Monitor>) -> Console {
        Console::new(
            self.store.clone(),
            self.setup.clone(),
            self.health.spool.clone(),
            self.metrics.clone(),
            monitor,
        )
    }

    pub async fn close_store(&self) {
        let check = self.store_check();
        let written = timeout(STEP_OF_CLOSING, check.write()).await;
        let saved = timeout(STEP_OF_CLOSING, self.health.save_state()).await;
        if !matches!(saved, Ok(Ok(true))) && !matches!(written, Ok(Ok(()))) {
            warn!("the store is away, so the problems since it went are only in this log");
        }
        if let Some(time) = self.health.clock.time(Reading::now()) {
            // If this fails, the next start goes by the time of up to a minute ago.
            let _ = timeout(STEP_OF_CLOSING, self.store.note_trusted_time(time)).await;
        }
        if let Some(spool) = &self.health.spool {
            let setup = self.setup.get();
            let until = Instant::now() + SPOOL_DRAINS_WITHIN;
            let draining = spool.drain(&self.store, &setup.config, until);
            // Whatever became of that, the listing below tells what is left.
            let _ = timeout(SPOOL_DRAINS_WITHIN, draining).await;
            let listing = timeout(STEP_OF_CLOSING, spool.blocking(Spool::contents)).await;
            if let Ok(Ok(left)) = listing
                && left.leads > 0
            {
                warn!(
                    leads = left.leads,
                    "leads stay in the spool at {spool}; keep that folder"
                );
            }
        }
        // If this is cut short, the older count still shows every loss up to it.
        let _ = timeout(STEP_OF_CLOSING, self.health.save_count()).await;
        // If this is cut short, SQLite replays its log at the next start.
        let _ = timeout(STEP_OF_CLOSING, self.store.close()).await;
    }
}
