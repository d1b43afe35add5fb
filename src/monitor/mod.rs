//! The one list of problems, and telling people of them.

mod alerts;
mod detect;
mod dismiss;
mod list;
mod outcome;
pub mod ping;
pub mod probe;
pub mod status_socket;
pub mod watch;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tracing::{info, warn};

pub use self::detect::gap_subject;
pub use self::dismiss::dismiss;
pub use self::list::Evidence;
use self::probe::Probe;
use crate::health::ServerHealth;
use crate::health::journal::Journal;
use crate::problem::{Finding, Place, Problem};
use crate::setup::LiveSetup;
use crate::store::Store;

/// What the journal has not got into the store by then is told from memory.
const SAVED_WITHIN: Duration = Duration::from_secs(3);

/// A running server's view of its problems.
pub struct Monitor {
    store: Arc<Store>,
    setup: LiveSetup,
    health: Arc<ServerHealth>,
    journal: Arc<Journal>,
    probe: Probe,
    last: Mutex<LastLook>,
}

#[derive(Default)]
struct LastLook {
    /// What the store showed stands for as long as it cannot be asked again.
    evidence: Evidence,
    /// The problems that somebody has been told of. `None` before the first look.
    told_of_store: Option<Vec<Problem>>,
    told_of_machine: Option<Vec<Problem>>,
    /// Told from memory, and since saved. The store's watcher has yet to learn that they were told.
    handed_over: Vec<Problem>,
    logged: Vec<Problem>,
}

impl Monitor {
    pub fn new(
        store: Arc<Store>,
        setup: LiveSetup,
        health: Arc<ServerHealth>,
        probe: Probe,
    ) -> Self {
        Self {
            store,
            setup,
            journal: health.journal.clone(),
            health,
            probe,
            last: Mutex::default(),
        }
    }

    /// As of the last look, a second or so ago.
    pub fn evidence(&self) -> Evidence {
        Evidence {
            in_server: self.in_server(),
            ..self.last.lock().evidence.clone()
        }
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.evidence().problems(&self.setup.get())
    }

    /// With the store asked again, for a page that must show what a button has just done.
    pub async fn fresh_evidence(&self, now: Timestamp) -> Evidence {
        let mut evidence = self.evidence();
        match detect::in_store(&self.store, &self.setup.get(), now).await {
            Ok(findings) => evidence.in_store = findings.problems,
            Err(error) => evidence.add_store_error(&error),
        }
        evidence
    }

    /// Whether the last check could write to the store.
    pub fn store_works(&self) -> bool {
        self.health.store.works()
    }

    /// Whether a lead that the store does not take is safe all the same.
    pub fn can_spool(&self) -> bool {
        self.health.can_spool()
    }

    /// What this server knows and has not told the store.
    pub fn in_server(&self) -> Vec<Problem> {
        let overdue = Some(Timestamp::now() - SAVED_WITHIN);
        let is_away = !self.health.store.works();
        let mut problems = self.journal.unsaved();
        problems.retain(|problem| is_away || problem.parts.iter().any(|part| part.since < overdue));
        problems.extend(self.health.store.problem());
        problems.extend(detect::clock::find(&self.health.clock));
        let setup = self.setup.get();
        let public_url = setup.config.server.public_url.as_deref();
        problems.extend(self.probe.problems(public_url, Timestamp::now()));
        problems
    }

    /// Leads can be received, and somebody has been told of each problem.
    fn all_is_known(&self) -> bool {
        let setup = self.setup.get();
        let public_url = setup.config.server.public_url.as_deref();
        if !self.probe.allows_ping(public_url) {
            return false;
        }
        let mut problems = self.problems();
        problems.retain(|problem| !problem.kind.is_reminder());
        // It may only be that this machine cannot reach its own address.
        problems.retain(|problem| {
            let mut parts = problem.parts.iter();
            !parts.any(|part| matches!(part.finding, Finding::NeverReached(_)))
        });
        let is_store_away = self.health.store.problem().is_some();
        let last = self.last.lock();
        let has_looked =
            last.told_of_machine.is_some() && (last.told_of_store.is_some() || is_store_away);
        let is_told = |problem: &Problem| {
            let mut told = last
                .told_of_store
                .iter()
                .chain(&last.told_of_machine)
                .flatten();
            told.any(|told| told.is_same_as(problem))
        };
        let mut due = problems.iter().filter(|problem| problem.calls_for_alert);
        self.health.is_ready() && has_looked && due.all(is_told)
    }

    /// What the store's watcher must not alert again, whichever watcher has looked first.
    fn take_told_of_machine(&self) -> Vec<Problem> {
        let mut last = self.last.lock();
        let mut told = std::mem::take(&mut last.handed_over);
        told.extend(last.told_of_machine.iter().flatten().cloned());
        told
    }

    /// Takes in what one watcher has found, and logs what has begun or ended.
    fn publish(&self, place: Place, found: Vec<Problem>, told: Vec<Problem>) {
        let setup = self.setup.get();
        let locale = setup.config.locale.in_english();
        let last = &mut *self.last.lock();
        match place {
            Place::Store => {
                last.evidence.in_store = found;
                last.told_of_store = Some(told);
            }
            Place::Machine => {
                last.evidence.on_machine = found;
                let mut gone = last.told_of_machine.take().unwrap_or_default();
                gone.retain(|problem| {
                    problem.kind.traits().place == Place::Store
                        && !told.iter().any(|still| still.is_same_as(problem))
                });
                last.handed_over.extend(gone);
                last.told_of_machine = Some(told);
            }
        }
        last.evidence.in_server = self.in_server();
        let mut due = last.evidence.problems(&setup);
        due.retain(|problem| problem.calls_for_alert);
        let is_in = |list: &[Problem], problem| list.iter().any(|known| known.is_same_as(problem));
        for problem in due.iter().filter(|problem| !is_in(&last.logged, problem)) {
            let message = problem.message(&locale, &setup.config, Timestamp::now());
            let alert = problem.kind.as_str();
            warn!(alert, subject = problem.subject, "{message}");
        }
        for problem in last.logged.iter().filter(|problem| !is_in(&due, problem)) {
            let kind = problem.kind.as_str();
            info!(kind, subject = problem.subject, "a problem has ended");
        }
        last.logged = due;
    }
}
