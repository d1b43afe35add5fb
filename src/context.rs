//! What the parts of a running server share.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use tokio::sync::watch;

use crate::intake::Intake;
use crate::intake::journal::Journal;
use crate::metrics::Metrics;
use crate::problem::uptime::Span;
use crate::problem::{Kind, Problem, merged};
use crate::setup::{LiveSetup, Setup};
use crate::store::Store;

pub struct Context {
    pub store: Arc<Store>,
    pub intake: Arc<Intake>,
    pub journal: Arc<Journal>,
    pub metrics: Arc<Metrics>,
    pub live: LiveSetup,
    /// When this server could receive, as far as the store has not been told.
    pub uptime: Mutex<Vec<Span>>,
    /// Why the store cannot be written, while it cannot.
    pub store_trouble: Mutex<Option<Problem>>,
    /// What the store showed at the last look, or why it could not be read.
    pub in_store: RwLock<Result<LastLook, Problem>>,
    /// What only this server knows.
    pub on_machine: RwLock<LastLook>,
    setup: watch::Sender<Arc<Setup>>,
}

#[derive(Default)]
pub struct LastLook {
    pub problems: Vec<Problem>,
    /// False until the first look.
    pub all_are_reported: bool,
}

impl Context {
    pub fn new(setup: Setup, store: Store, intake: Intake) -> Self {
        let (live, setup) = LiveSetup::new(setup);
        Self {
            live,
            store: Arc::new(store),
            intake: Arc::new(intake),
            journal: Arc::default(),
            metrics: Arc::new(Metrics::new()),
            uptime: Mutex::default(),
            store_trouble: Mutex::default(),
            in_store: RwLock::new(Ok(LastLook::default())),
            on_machine: RwLock::default(),
            setup,
        }
    }

    pub fn setup(&self) -> Arc<Setup> {
        self.setup.borrow().clone()
    }

    pub fn reloads(&self) -> watch::Receiver<Arc<Setup>> {
        self.setup.subscribe()
    }

    pub fn replace_setup(&self, setup: Setup) {
        self.setup.send_replace(Arc::new(setup));
    }

    /// As of the last look, a second or so ago.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.on_machine.read().problems.clone();
        if let Ok(findings) = &*self.in_store.read() {
            problems.extend_from_slice(&findings.problems);
        }
        merged(problems)
    }

    /// Whether the store had this problem at the last look.
    pub fn has_problem(&self, kind: Kind, subject: &impl ToString) -> bool {
        let is_it =
            |problem: &Problem| problem.kind == kind && problem.subject == subject.to_string();
        let findings = self.in_store.read();
        findings
            .as_ref()
            .is_ok_and(|findings| findings.problems.iter().any(is_it))
    }

    pub async fn until_store_works(&self) {
        // The sender lives as long as `self`.
        let _ = self.intake.store_works().wait_for(|works| *works).await;
    }
}
