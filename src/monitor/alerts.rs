//! Sending the alerts of one ledger. They go around the queue, so one can say that the store is down.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use tokio::task::JoinSet;
use tracing::warn;

use crate::config::TitlesOnly;
use crate::destination::{Alerts, Failure, Message, Remedy};
use crate::health::journal::Journal;
use crate::problem::ledger::{Ledger, Observation, QueuedAlert, Round, RoundOutcome};
use crate::problem::{Alert, Finding, Kind};
use crate::setup::Setup;
use crate::support::backoff::Backoff;
use crate::support::name::Name;
use crate::words::phrase;

/// A round of single alerts starts no new one after this.
const ROUND: Duration = Duration::from_secs(3);
/// What begins meanwhile goes into one message.
const BETWEEN_MERGED: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_mins(5);

pub struct AlertSender {
    journal: Arc<Journal>,
    sending: JoinSet<RoundOutcome>,
    /// Kept until a ledger that has them is saved.
    outcomes: Vec<RoundOutcome>,
    /// The settings under which a ledger was last saved.
    setup: Option<Arc<Setup>>,
}

/// The rounds that a ledger has been marked with, to start once it is saved.
pub struct Rounds {
    setup: Arc<Setup>,
    claimed: Vec<(Name, Round)>,
}

impl AlertSender {
    pub fn new(journal: Arc<Journal>) -> Self {
        Self {
            journal,
            sending: JoinSet::new(),
            outcomes: Vec::new(),
            setup: None,
        }
    }

    /// Brings what the ledger has told up to date.
    pub fn plan(
        &mut self,
        ledger: &mut Ledger,
        observation: &Observation,
        setup: Arc<Setup>,
        now: Timestamp,
    ) -> Rounds {
        while let Some(finished) = self.sending.try_join_next() {
            self.outcomes.extend(finished);
        }
        for outcome in &self.outcomes {
            ledger.settle(outcome, now);
        }
        let names = &setup.config.alerts.deliver_to;
        let keys: Vec<&str> = names.iter().map(Name::key).collect();
        if !self
            .setup
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(known, &setup))
        {
            ledger.try_afresh(&keys);
        }
        ledger.announce(observation, &keys, now);
        let mut rounds = Vec::new();
        for name in names {
            let one_alert = setup
                .destinations
                .get(name)
                .map(|destination| destination.lease());
            let lease = ROUND + one_alert.unwrap_or_default();
            rounds.extend(
                ledger
                    .claim(name.key(), lease, now)
                    .map(|round| (name.clone(), round)),
            );
        }
        Rounds {
            setup,
            claimed: rounds,
        }
    }

    pub fn start(&mut self, rounds: Rounds) {
        self.outcomes.clear();
        for (name, round) in rounds.claimed {
            self.sending.spawn(send(
                self.journal.clone(),
                rounds.setup.clone(),
                name,
                round,
            ));
        }
        self.setup = Some(rounds.setup);
    }

    /// Waits for a round to end. False at once if none is running.
    pub async fn finish_a_round(&mut self) -> bool {
        let Some(finished) = self.sending.join_next().await else {
            return false;
        };
        self.outcomes.extend(finished);
        true
    }
}

async fn send(journal: Arc<Journal>, setup: Arc<Setup>, name: Name, round: Round) -> RoundOutcome {
    let destination = setup.destinations.get(&name);
    let merges = destination.is_some_and(|destination| destination.alerts() == Alerts::Merged);
    let mut outcome = RoundOutcome {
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
    // What was refused goes alone, since any one alert of a message may have been the cause.
    let go_together = |_: &QueuedAlert, next: &QueuedAlert| merges && next.refusals == 0;
    for alerts in round.alerts.chunk_by(go_together) {
        if started.elapsed() > ROUND {
            break;
        }
        let worded = alerts.iter().map(|alert| word(alert, &setup)).collect();
        let sent = match destination {
            Some(destination) => {
                destination
                    .send(Message::of_alerts(worded, &name), None)
                    .await
            }
            None => Err(Failure::retry(phrase!("destination-has-mistake"))),
        };
        for recipient in sent.iter().flat_map(|receipt| &receipt.dead) {
            journal.recipient_refused(&name, recipient);
        }
        let Err(Failure { remedy, receipt }) = sent else {
            outcome.sent.extend_from_slice(alerts);
            continue;
        };
        warn!(destination = %name, error = receipt.summary.to_string(), "cannot send an alert");
        let finding = Finding::AlertsFailing(receipt.summary);
        journal.record(Kind::AlertsFailing, &name, finding);
        let usual = setup.backoff_of(&name);
        if remedy == Remedy::GiveUp {
            for alert in alerts {
                let wait = wait_after(alert.refusals, remedy, usual);
                outcome.refused.push((alert.clone(), wait));
            }
            continue;
        }
        outcome.has_failed = true;
        outcome.rest = wait_after(round.failures, remedy, usual);
        if let Some(asked_for) = receipt.retry_after {
            outcome.rest = outcome.rest.max(asked_for);
            break;
        }
    }
    if !outcome.has_failed && outcome.refused.is_empty() && !round.leaves_refused {
        journal.mend(Kind::AlertsFailing, &name, None);
    }
    outcome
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

fn word(alert: &QueuedAlert, setup: &Setup) -> Alert {
    let problem = &alert.problem;
    let config = &setup.config;
    let console = config.admin.public_url.as_ref();
    let url = console.map(|console| format!("{console}/#{}", problem.anchor()));
    let mut message = problem.message(&config.locale, config, alert.at);
    if let Some(incident) = &alert.ended {
        if problem.kind != Kind::DestinationRecovered {
            message = format!("{message} {}", config.locale.language.word("is-over"));
        }
        let ending = incident.message(&TitlesOnly(config)).word(&config.locale);
        message = format!("{message} {ending}");
    }
    if let Some(url) = &url {
        // In the text too, since one message may carry several alerts.
        let link = phrase!("problem-link", url).word(&config.locale);
        message = format!("{message} {link}");
    }
    let preface = match alert.ended {
        Some(_) => phrase!("plain-over"),
        None => problem.in_plain_words(),
    };
    Alert {
        preface: config.alerts.go_by_default.then_some(preface),
        kind: problem.kind,
        subject: problem.subject.clone(),
        client: problem.client().cloned(),
        about: problem.about(&setup.config),
        message,
        url,
        at: alert.at,
    }
}
