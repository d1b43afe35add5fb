//! Looking for problems each second, and having them alerted.
//!
//! What the store shows is alerted once among all replicas, by a log that is kept there. What only
//! this machine knows, such as that the store is away, has a log beside the spool. Each has a
//! watcher of its own, so that a store that hangs holds up no alert.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::alerts::{AlertLog, AlertSender, Observation};
use super::{Evidence, Monitor, detect};
use crate::problem::history::Entry;
use crate::problem::{Kind, Place, Problem};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// The monitor rests this many times as long as a look took, so a backlog costs about 1% of a core.
const RESTS_FOR_TIMES: u32 = 100;
/// No row takes longer than this to count. The rest of a slow look was waiting, and earns no rest.
const SLOWEST_ROW: Duration = Duration::from_micros(1);

struct Watcher {
    monitor: Arc<Monitor>,
    sender: AlertSender,
    log: AlertLog,
    /// Adds entries to the history, and gives them back once the store has them.
    recording: JoinSet<Result<Vec<Entry>>>,
    /// How many rows the last look counted.
    rows_counted: u32,
    /// One failed look is left to the store's check to explain.
    has_failed: bool,
}

pub async fn watch(monitor: Arc<Monitor>, place: Place, stop: CancellationToken) {
    let log = match place {
        Place::Machine => AlertLog::from_state_file(&monitor.health),
        Place::Store => AlertLog::default(),
    };
    let mut reloads = monitor.setup.clone();
    let mut watcher = Watcher {
        sender: AlertSender::new(monitor.journal.clone()),
        monitor,
        log,
        recording: JoinSet::new(),
        rows_counted: 0,
        has_failed: false,
    };
    while !stop.is_cancelled() {
        let started = Instant::now();
        watcher.look(place).await;
        let worked = started.elapsed().min(SLOWEST_ROW * watcher.rows_counted);
        let rest = LOOK_EVERY.max(worked * RESTS_FOR_TIMES);
        tokio::select! {
            true = watcher.sender.finish_a_round() => {}
            () = sleep(rest) => {}
            () = reloads.reloaded() => {}
            () = stop.cancelled() => {}
        }
    }
    watcher.look(place).await;
    while watcher.sender.finish_a_round().await {
        watcher.look(place).await;
    }
    // What is not recorded by then stays in the log, for the next start.
    let _ = timeout(LOOK_EVERY, watcher.recording.join_next()).await;
}

impl Watcher {
    async fn look(&mut self, place: Place) {
        let health = self.monitor.health.store.clone();
        match place {
            Place::Machine => self.look_at_machine().await,
            Place::Store if !health.works() => self.rows_counted = 0,
            Place::Store => match self.look_at_store().await {
                Ok(()) => {
                    self.has_failed = false;
                    health.note_read(None);
                }
                Err(error) => {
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
        let setup = monitor.setup.get();
        let now = Timestamp::now();
        // The log is read first: if another replica acts on a later look, ours is not saved.
        let stored = store.alert_log().await?;
        self.log = AlertLog::from_json(&stored.log);
        let findings = detect::in_store(store, &setup, now).await?;
        self.rows_counted = findings.rows_counted.try_into().unwrap_or(u32::MAX);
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
        log.timeline.forget(&self.take_recorded());
        log.timeline.observe(&observation.problems, now);
        let rounds = self.sender.plan(&mut log, &observation, setup, now);
        if log != self.log {
            let json = serde_json::to_string(&log)?;
            if !store.replace_alert_log(stored.version, &json).await? {
                return Ok(());
            }
            self.log = log;
        }
        self.sender.start(rounds);
        self.record(self.log.timeline.due(false));
        monitor.publish(Place::Store, evidence.in_store, self.log.told());
        Ok(())
    }

    async fn look_at_machine(&mut self) {
        let monitor = self.monitor.clone();
        let setup = monitor.setup.get();
        let now = Timestamp::now();
        let health = &monitor.health.store;
        let has_checked_store = health.works() || health.problem().is_some();
        let evidence = Evidence {
            on_machine: detect::on_machine(&setup, monitor.health.spool.as_ref(), now).await,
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
        // Before the store's first check, an outage from before a restart would seem to be over.
        if has_checked_store {
            self.follow_machine(&observation.problems, now);
            let rounds = self.sender.plan(&mut self.log, &observation, setup, now);
            self.sender.start(rounds);
        }
        self.log.keep_in_state_file(&monitor.health);
        monitor.publish(Place::Machine, evidence.on_machine, self.log.told());
    }

    fn follow_machine(&mut self, problems: &[Problem], now: Timestamp) {
        let health = self.monitor.health.clone();
        let mut own = problems.to_vec();
        // The others are on their way to the store, and are followed there.
        own.retain(|problem| problem.kind.traits().place == Place::Machine);
        let spooled = own.iter().filter(|one| one.kind == Kind::LeadsSpooled);
        let waiting = spooled
            .flat_map(|one| &one.parts)
            .map(|part| part.count)
            .sum();
        let added = health.spool.as_ref().map_or(0, |spool| spool.take_added());
        let recorded = self.take_recorded();
        let timeline = &mut self.log.timeline;
        timeline.forget(&recorded);
        timeline.note_spooled(waiting, added);
        timeline.observe(&own, now);
        // For an outage that has just begun.
        timeline.note_spooled(waiting, 0);
        if health.store.works() {
            self.record(self.log.timeline.due(waiting > 0));
        }
    }

    /// In the background, since the store may hang.
    fn record(&mut self, entries: Vec<Entry>) {
        if entries.is_empty() || !self.recording.is_empty() {
            return;
        }
        let store = self.monitor.store.clone();
        self.recording.spawn(async move {
            store.add_to_history(&entries).await?;
            Ok(entries)
        });
    }

    fn take_recorded(&mut self) -> Vec<Entry> {
        match self.recording.try_join_next() {
            Some(Ok(Ok(entries))) => entries,
            Some(Ok(Err(error))) => {
                warn!("cannot add to the history, and will retry: {error:#}");
                Vec::new()
            }
            Some(Err(_)) | None => Vec::new(),
        }
    }
}
