//! Looking for problems each second, and having them alerted.
//!
//! What the store shows is alerted once among all replicas, by a log that is kept there. What only
//! this machine knows, such as that the store is away, has a log in memory. Each has a watcher of
//! its own, so that a store that hangs holds up no alert.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::alerts::{AlertLog, AlertSender, Observation};
use super::{Evidence, Monitor, detect};
use crate::problem::{Place, Problem};

const LOOK_EVERY: Duration = Duration::from_secs(1);

struct Watcher {
    monitor: Arc<Monitor>,
    sender: AlertSender,
    log: AlertLog,
    /// Of the log in the store. `None` when it must be read again.
    version: Option<i64>,
    /// One failed look is left to the store's check to explain.
    has_failed: bool,
}

pub async fn watch(monitor: Arc<Monitor>, place: Place, stop: CancellationToken) {
    let mut watcher = Watcher {
        sender: AlertSender::new(monitor.journal.clone()),
        monitor,
        log: AlertLog::default(),
        version: None,
        has_failed: false,
    };
    while !stop.is_cancelled() {
        let started = Instant::now();
        watcher.look(place).await;
        // On a very large store, looking must not take all of a core.
        let rest = (started.elapsed() * 4).clamp(LOOK_EVERY, LOOK_EVERY * 3);
        tokio::select! {
            true = watcher.sender.finish_a_round() => {}
            () = sleep(rest) => {}
            () = stop.cancelled() => {}
        }
    }
    watcher.look(place).await;
    while watcher.sender.finish_a_round().await {
        watcher.look(place).await;
    }
}

impl Watcher {
    async fn look(&mut self, place: Place) {
        let health = self.monitor.intake.health.clone();
        match place {
            Place::Machine => self.look_at_machine().await,
            Place::Store if !health.works() => self.version = None,
            Place::Store => match self.look_at_store().await {
                Ok(()) => {
                    self.has_failed = false;
                    health.note_read(None);
                }
                Err(error) => {
                    // The next store may be another one.
                    self.version = None;
                    health.ask_for_a_check();
                    if std::mem::replace(&mut self.has_failed, true) {
                        health.note_read(Some(&error));
                    }
                }
            },
        }
    }

    async fn look_at_store(&mut self) -> Result<()> {
        let monitor = self.monitor.clone();
        let store = &monitor.store;
        monitor.journal.save(store).await?;
        // The log comes first: if another replica then acts on a later look, ours is not saved.
        if let Some(stored) = store.alert_log(self.version).await? {
            self.log = AlertLog::from_stored(&stored);
            self.version = Some(stored.version);
        }
        let setup = monitor.setup.get();
        let now = Timestamp::now();
        let findings = detect::in_store(store, &setup, now).await?;
        monitor.journal.note_rotations(&findings.problems);
        let evidence = Evidence {
            in_store: findings.problems,
            ..Evidence::default()
        };
        let told_of_machine = monitor.last.lock().told_of_machine.clone();
        let observation = Observation {
            problems: evidence.problems(&setup),
            working: findings.working,
            told_elsewhere: told_of_machine.unwrap_or_default(),
        };
        let mut log = self.log.clone();
        let rounds = self.sender.plan(&mut log, &observation, setup, now);
        if log != self.log {
            let version = self.version.unwrap_or(0);
            if !store.replace_alert_log(&log.to_stored(version)?).await? {
                return Ok(());
            }
            self.version = Some(version + 1);
            self.log = log;
        }
        self.sender.start(rounds);
        monitor.publish(Place::Store, evidence.in_store, self.log.told());
        Ok(())
    }

    async fn look_at_machine(&mut self) {
        let monitor = &self.monitor;
        let setup = monitor.setup.get();
        let now = Timestamp::now();
        let evidence = Evidence {
            on_machine: detect::on_machine(&setup, monitor.intake.spool.as_ref(), now).await,
            ..monitor.evidence()
        };
        let is_ours = |problem: &Problem| {
            let mut unsaved = evidence.in_server.iter();
            problem.kind.traits().place == Place::Machine
                || unsaved.any(|unsaved| unsaved.is_same_as(problem))
        };
        let observation = Observation {
            problems: evidence
                .problems(&setup)
                .into_iter()
                .filter(is_ours)
                .collect(),
            ..Observation::default()
        };
        let rounds = self.sender.plan(&mut self.log, &observation, setup, now);
        self.sender.start(rounds);
        monitor.publish(Place::Machine, evidence.on_machine, self.log.told());
    }
}
