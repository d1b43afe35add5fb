//! Sending the alerts of one log. They go around the queue, so one can say that the store is down.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use tokio::task::JoinSet;
use tracing::warn;

use super::log::{AlertLog, Findings, QueuedAlert, Round, RoundOutcome};
use crate::context::Context;
use crate::destination::{Alerts, Failure, Message, Remedy};
use crate::problem::{Alert, Kind, Part};
use crate::setup::Setup;
use crate::support::backoff::Backoff;
use crate::support::name::Name;

/// A round of single alerts starts no new one after this.
const ROUND: Duration = Duration::from_secs(3);
/// What begins meanwhile goes into one message.
const BETWEEN_MERGED: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_mins(5);

pub struct AlertSender {
    context: Arc<Context>,
    sending: JoinSet<RoundOutcome>,
    /// Kept until a log that has them is saved.
    reports: Vec<RoundOutcome>,
    /// The settings under which a log was last saved.
    setup: Option<Arc<Setup>>,
}

/// The rounds that a log has been marked with, to start once it is saved.
pub struct Rounds {
    setup: Arc<Setup>,
    rounds: Vec<(Name, Round)>,
}

impl AlertSender {
    pub fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            sending: JoinSet::new(),
            reports: Vec::new(),
            setup: None,
        }
    }

    /// Brings the log up to date.
    pub fn plan(
        &mut self,
        log: &mut AlertLog,
        survey: &Findings,
        setup: Arc<Setup>,
        now: Timestamp,
    ) -> Rounds {
        while let Some(finished) = self.sending.try_join_next() {
            self.reports.extend(finished);
        }
        for report in &self.reports {
            log.settle(report, now);
        }
        let names = &setup.config.alerts.deliver_to;
        let keys: Vec<&str> = names.iter().map(Name::key).collect();
        if !self
            .setup
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(known, &setup))
        {
            log.try_afresh(&keys);
        }
        log.observe(survey, &keys, now);
        let mut rounds = Vec::new();
        for name in names {
            let one_alert = setup
                .destinations
                .get(name)
                .map(|destination| destination.lease());
            let lease = ROUND + one_alert.unwrap_or_default();
            rounds.extend(
                log.claim(name.key(), lease, now)
                    .map(|round| (name.clone(), round)),
            );
        }
        Rounds { setup, rounds }
    }

    pub fn start(&mut self, plan: Rounds) {
        self.reports.clear();
        for (name, round) in plan.rounds {
            self.sending
                .spawn(send(self.context.clone(), plan.setup.clone(), name, round));
        }
        self.setup = Some(plan.setup);
    }

    /// Waits for a round to end. False at once if none is running.
    pub async fn finish_a_round(&mut self) -> bool {
        let Some(finished) = self.sending.join_next().await else {
            return false;
        };
        self.reports.extend(finished);
        true
    }
}

async fn send(context: Arc<Context>, setup: Arc<Setup>, name: Name, round: Round) -> RoundOutcome {
    let destination = setup.destinations.get(&name);
    let merges = destination.is_some_and(|destination| destination.alerts() == Alerts::Merged);
    let mut report = RoundOutcome {
        destination: name.key().to_owned(),
        sent: Vec::new(),
        refused: Vec::new(),
        has_failed: false,
        rest: if merges {
            BETWEEN_MERGED
        } else {
            Duration::ZERO
        },
    };
    let started = Instant::now();
    // What was refused goes alone, since any one notice of a message may have been the cause.
    let go_together = |_: &QueuedAlert, next: &QueuedAlert| merges && next.refusals == 0;
    for notices in round.notices.chunk_by(go_together) {
        if started.elapsed() > ROUND {
            break;
        }
        let alerts = notices.iter().map(|notice| word(notice, &setup)).collect();
        let outcome = match destination {
            Some(destination) => {
                destination
                    .send(Message::of_alerts(alerts, &name), None)
                    .await
            }
            None => Err(Failure::retry(crate::words::phrase!(
                "destination-has-mistake"
            ))),
        };
        for recipient in outcome.iter().flat_map(|receipt| &receipt.dead) {
            context.journal.recipient_refused(&name, recipient);
        }
        let Err(Failure { remedy, receipt }) = outcome else {
            report.sent.extend_from_slice(notices);
            continue;
        };
        warn!(destination = %name, error = receipt.summary.to_string(), "cannot send an alert");
        let part = Part::new("alerts-failing").detail(&receipt.summary).loss();
        context.journal.record(Kind::AlertsFailing, &name, part);
        let usual = setup.backoff_of(&name);
        if remedy == Remedy::GiveUp {
            for notice in notices {
                let wait = wait_after(notice.refusals, remedy, usual);
                report.refused.push((notice.clone(), wait));
            }
            continue;
        }
        report.has_failed = true;
        report.rest = wait_after(round.failures, remedy, usual);
        if let Some(asked_for) = receipt.retry_after {
            report.rest = report.rest.max(asked_for);
            break;
        }
    }
    if !report.has_failed && report.refused.is_empty() && !round.leaves_refused {
        context.journal.end(Kind::AlertsFailing, &name);
    }
    report
}

fn wait_after(earlier_failures: u32, remedy: Remedy, usual: Backoff) -> Duration {
    let capped = Backoff {
        max: usual.max.min(LONGEST_RETRY),
        ..usual
    };
    remedy
        .backoff(capped)
        .delay(earlier_failures.saturating_add(1), fastrand::f64())
}

fn word(notice: &QueuedAlert, setup: &Setup) -> Alert {
    let problem = &notice.problem;
    Alert {
        kind: problem.kind,
        subject: problem.subject.clone(),
        message: problem.message(&setup.config.locale, notice.at),
        at: notice.at,
    }
}
