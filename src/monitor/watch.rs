//! Looking for problems each second, and having them alerted.
//!
//! What the store shows is alerted once among all replicas, by a ledger that is kept there. What
//! only this machine knows, such as that the store is away, has a ledger beside the spool. Each has a
//! watcher of its own, so that a store that hangs holds up no alert.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::alerts::AlertSender;
use super::outcome::Aftermath;
use super::{Evidence, Monitor, detect};
use crate::health::ServerHealth;
use crate::problem::incident::Incident;
use crate::problem::ledger::{Case, Ledger, Observation};
use crate::problem::{Kind, Place, Problem};
use crate::setup::Setup;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// The monitor rests this many times as long as a look took, so a backlog costs about 1% of a core.
const RESTS_FOR_TIMES: u32 = 100;
/// No row takes longer than this to count. The rest of a slow look was waiting, and earns no rest.
const SLOWEST_ROW: Duration = Duration::from_micros(1);

struct Watcher {
    monitor: Arc<Monitor>,
    sender: AlertSender,
    /// The machine's. The store's is read at each look.
    ledger: Ledger,
    /// Adds incidents to the history, and gives them back once the store has them.
    recording: JoinSet<Result<Vec<Incident>>>,
    /// How many leads this server has spooled that no incident has counted.
    spooled: i64,
    /// How many rows the last look counted.
    rows_counted: u32,
    /// One failed look is left to the store's check to explain.
    has_failed: bool,
}

pub async fn watch(monitor: Arc<Monitor>, place: Place, stop: CancellationToken) {
    let mut reloads = monitor.setup.clone();
    let mut watcher = Watcher {
        sender: AlertSender::new(monitor.journal.clone()),
        ledger: left_in_state_file(&monitor.health),
        monitor,
        spooled: 0,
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
    // What is not recorded by then stays in the ledger, for the next start.
    let _ = timeout(LOOK_EVERY, watcher.recording.join_next()).await;
}

/// The ledger that the last process in this server's slot left, so that a restart repeats no alert.
fn left_in_state_file(health: &ServerHealth) -> Ledger {
    let mut ledger = health.ledger().unwrap_or_default();
    ledger.release_claims();
    ledger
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
        // It is read first: if another replica acts on a later look, ours is not saved.
        let stored = store.read_ledger().await?;
        let findings = detect::in_store(store, &setup, now).await?;
        self.rows_counted = findings.rows_counted.try_into().unwrap_or(u32::MAX);
        monitor.journal.note_rotations(&findings.problems);
        let evidence = Evidence {
            in_store: findings.problems,
            ..Evidence::default()
        };
        let mut problems = evidence.problems(&setup);
        // A mistake is its machine's to tell, even one that only the store can show.
        problems.retain(|problem| problem.kind.traits().place == Place::Store);
        let observation = Observation {
            problems,
            working: findings.working,
            told_elsewhere: monitor.take_told_of_machine(),
        };
        let mut ledger = stored.ledger.clone();
        let aftermath = Aftermath {
            setup: &setup,
            observation: &observation,
            endings: &store.endings().await?,
            now,
        };
        ledger.follow(
            &observation.problems,
            |case| aftermath.outcome_of(case),
            now,
        );
        let rounds = self
            .sender
            .plan(&mut ledger, &observation, setup.clone(), now);
        if ledger != stored.ledger && !store.replace_ledger(&stored, &ledger).await? {
            return Ok(());
        }
        self.sender.start(rounds);
        monitor.publish(Place::Store, evidence.in_store, ledger.told());
        if !ledger.unrecorded.is_empty() {
            let open = ledger.open_incidents().map(|incident| incident.noticed_at);
            let first_needed = open.fold(now, Timestamp::min);
            store.forget_endings_before(first_needed).await?;
        }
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
            self.follow_machine(&observation, &setup, now);
            let rounds = self.sender.plan(&mut self.ledger, &observation, setup, now);
            self.sender.start(rounds);
        }
        monitor.health.keep_ledger(&self.ledger);
        monitor.publish(Place::Machine, evidence.on_machine, self.ledger.told());
    }

    fn follow_machine(&mut self, observation: &Observation, setup: &Setup, now: Timestamp) {
        let health = self.monitor.health.clone();
        let recorded = self.take_recorded();
        self.ledger.unrecorded.retain(|it| !recorded.contains(it));
        self.spooled += health.spool.as_ref().map_or(0, |spool| spool.take_added());
        // Once for an outage that is about to end, and once for one that has just begun.
        self.count_spooled();
        let aftermath = Aftermath {
            setup,
            observation,
            endings: &[],
            now,
        };
        // The others are on their way to the store, and end there.
        let outcome_of = |case: &Case| {
            let is_ours = case.told.problem.kind.traits().place == Place::Machine;
            aftermath.outcome_of(case).filter(|_| is_ours)
        };
        self.ledger.follow(&observation.problems, outcome_of, now);
        self.count_spooled();
        let mut problems = observation.problems.iter();
        let is_drained = !problems.any(|problem| problem.kind == Kind::LeadsSpooled);
        if is_drained {
            self.spooled = 0;
        }
        if health.store.works() {
            let mut due = self.ledger.unrecorded.clone();
            // An outage's entry says that its leads were stored, so it waits until they are.
            due.retain(|incident| is_drained || !is_outage(incident));
            self.record(due);
        }
    }

    fn count_spooled(&mut self) {
        if let Some(outage) = self.ledger.open_incidents().find(|it| is_outage(it)) {
            outage.count += std::mem::take(&mut self.spooled);
        }
    }

    /// In the background, since the store may hang.
    fn record(&mut self, incidents: Vec<Incident>) {
        if incidents.is_empty() || !self.recording.is_empty() {
            return;
        }
        let store = self.monitor.store.clone();
        self.recording.spawn(async move {
            store.add_to_history(&incidents).await?;
            Ok(incidents)
        });
    }

    fn take_recorded(&mut self) -> Vec<Incident> {
        match self.recording.try_join_next() {
            Some(Ok(Ok(incidents))) => incidents,
            Some(Ok(Err(error))) => {
                warn!("cannot add to the history, and will retry: {error:#}");
                Vec::new()
            }
            Some(Err(_)) | None => Vec::new(),
        }
    }
}

fn is_outage(incident: &Incident) -> bool {
    incident.problem_kind() == Some(Kind::StoreUnavailable)
}
