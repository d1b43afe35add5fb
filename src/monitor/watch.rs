//! Looking for problems each second, and having them logged and told.
//!
//! What the store shows is told once among all replicas, by a log that is kept there. What only
//! this machine knows, such as that the store is away, has a log in memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use super::alerts::log::{AlertLog, Findings};
use super::alerts::sender::AlertSender;
use super::detect;
use crate::context::{Context, LastLook};
use crate::problem::{Problem, merged};

/// A version that the store's log never has, so that it is read again.
const UNREAD: i64 = -1;
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// What the journal has not got into the store by then is told from memory.
const SAVED_WITHIN: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub enum Place {
    Store,
    Machine,
}

struct Watcher {
    context: Arc<Context>,
    sender: AlertSender,
    log: AlertLog,
    version: i64,
    /// One failed look is left to the keeper to explain.
    has_failed: bool,
    logged: Vec<Problem>,
}

pub async fn watch(context: Arc<Context>, place: Place, stop: CancellationToken) {
    let mut watcher = Watcher {
        sender: AlertSender::new(context.clone()),
        context,
        log: AlertLog::default(),
        version: UNREAD,
        has_failed: false,
        logged: Vec::new(),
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
        match place {
            Place::Machine => self.look_at_machine().await,
            // Then the keeper has a problem of its own, which names the cause better.
            Place::Store if !*self.context.intake.store_works().borrow() => self.version = UNREAD,
            Place::Store => match self.look_at_store().await {
                Ok(()) => self.has_failed = false,
                Err(error) => {
                    // The next store may be another one.
                    self.version = UNREAD;
                    self.context.intake.trouble.notify_one();
                    if std::mem::replace(&mut self.has_failed, true) {
                        *self.context.in_store.write() = Err(detect::unreadable(&error));
                    }
                }
            },
        }
    }

    async fn look_at_store(&mut self) -> Result<()> {
        let context = self.context.clone();
        let store = &context.store;
        context.journal.save(store).await?;
        // The log comes first: if another replica then acts on a later survey, ours is not saved.
        if let Some((log, version)) = store.alert_book(self.version).await? {
            self.log = log;
            self.version = version;
        }
        let setup = context.setup();
        let now = Timestamp::now();
        let survey = detect::survey(store, &setup, now).await?;
        let mut log = self.log.clone();
        let plan = self.sender.plan(&mut log, &survey, setup, now);
        let has_changed = log != self.log;
        if !has_changed || store.replace_alert_book(&log, self.version).await? {
            self.version += i64::from(has_changed);
            self.log = log;
            self.sender.start(plan);
            *context.in_store.write() = Ok(self.findings(survey.problems, now));
        }
        Ok(())
    }

    async fn look_at_machine(&mut self) {
        let context = self.context.clone();
        let setup = context.setup();
        let now = Timestamp::now();
        let mut problems = detect::of_machine(&setup, context.intake.spool.as_ref(), now).await;
        let unreadable = context.in_store.read().as_ref().err().cloned();
        problems.extend(context.store_trouble.lock().clone().or(unreadable));
        problems.extend(context.journal.unsaved(now - SAVED_WITHIN));
        let survey = Findings {
            problems: merged(problems),
            working: Vec::new(),
        };
        let plan = self.sender.plan(&mut self.log, &survey, setup, now);
        self.sender.start(plan);
        *context.on_machine.write() = self.findings(survey.problems, now);
    }

    /// Logs what has begun or ended since the last look.
    fn findings(&mut self, problems: Vec<Problem>, now: Timestamp) -> LastLook {
        let locale = self.context.setup().config.locale.in_english();
        let due: Vec<Problem> = problems
            .iter()
            .filter(|problem| problem.calls_for_alert)
            .cloned()
            .collect();
        let is_in = |list: &[Problem], problem| list.iter().any(|known| known.is_same_as(problem));
        for problem in due.iter().filter(|problem| !is_in(&self.logged, problem)) {
            let message = problem.message(&locale, now);
            warn!(
                alert = problem.kind.as_str(),
                subject = problem.subject,
                "{message}"
            );
        }
        for problem in self.logged.iter().filter(|problem| !is_in(&due, problem)) {
            info!(
                kind = problem.kind.as_str(),
                subject = problem.subject,
                "a problem has ended"
            );
        }
        self.logged = due;
        LastLook {
            problems,
            all_are_reported: !self.log.has_unreported(),
        }
    }
}
