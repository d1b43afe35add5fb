//! The alerts that have not been delivered yet.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Case, Ledger};
use crate::problem::incident::Incident;
use crate::problem::{Kind, Problem};
use crate::support::clock::AGREE_WITHIN;
use crate::support::name::key_of;

/// One destination's.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outbox {
    /// Oldest first.
    #[serde(alias = "notices")]
    alerts: Vec<QueuedAlert>,
    /// While a server is sending from it, no other does.
    claimed_until: Option<Timestamp>,
    rests_until: Option<Timestamp>,
    failures: u32,
    /// When one of its waits was last set.
    timed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueuedAlert {
    pub problem: Problem,
    /// Its incident, if that is over by the time the alert goes out.
    pub ended: Option<Incident>,
    pub at: Timestamp,
    /// How often the destination has refused a message that had this in it.
    #[serde(default)]
    pub refusals: u32,
    /// After a refusal it waits alone, so that the others need not.
    retry_at: Option<Timestamp>,
}

impl Outbox {
    fn end_waits(&mut self) {
        self.rests_until = None;
        for alert in &mut self.alerts {
            alert.retry_at = None;
        }
    }
}

impl QueuedAlert {
    pub(super) fn new(problem: Problem, ended: Option<Incident>, at: Timestamp) -> Self {
        Self {
            problem,
            ended,
            at,
            refusals: 0,
            retry_at: None,
        }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.at == other.at && self.problem.is_same_as(&other.problem)
    }
}

/// Alerts that one server has taken on.
pub struct Round {
    /// Those that were refused least come first.
    pub alerts: Vec<QueuedAlert>,
    /// An alert that was refused is not due yet.
    pub leaves_refused: bool,
    /// Of the rounds before it, in a row.
    pub failures: u32,
}

/// What came of a round.
pub struct RoundOutcome {
    pub destination: String,
    pub sent: Vec<QueuedAlert>,
    /// Each with the wait until it is tried again.
    pub refused: Vec<(QueuedAlert, Duration)>,
    /// The destination itself failed, whatever the alert.
    pub has_failed: bool,
    pub rest: Duration,
}

impl Ledger {
    pub(super) fn keep_outboxes_of(&mut self, destinations: &[&str]) {
        self.outboxes
            .retain(|name, _| destinations.contains(&name.as_str()));
    }

    pub(super) fn post(&mut self, alert: &QueuedAlert, destinations: &[&str]) {
        let problem = &alert.problem;
        for &name in destinations {
            if problem.kind == Kind::AlertsFailing && key_of(&problem.subject) == name {
                continue;
            }
            // A later word on the same matter replaces one that never went out.
            let alerts = &mut self.outboxes.entry(name.to_owned()).or_default().alerts;
            alerts.retain(|earlier| !earlier.problem.is_same_as(problem));
            alerts.push(alert.clone());
        }
    }

    /// Gives the alerts that still wait the end of their incident, since they may outlast its case.
    pub(super) fn note_end(&mut self, ended: &Incident) {
        for outbox in self.outboxes.values_mut() {
            for alert in &mut outbox.alerts {
                if Some(alert.problem.kind) == ended.problem_kind()
                    && alert.problem.subject == ended.subject
                {
                    alert.ended = Some(ended.clone());
                }
            }
        }
    }

    /// New settings may have mended a destination, so nothing waits, and what reached nobody is
    /// posted again.
    pub fn try_afresh(&mut self, destinations: &[&str]) {
        self.keep_outboxes_of(destinations);
        for outbox in self.outboxes.values_mut() {
            outbox.end_waits();
        }
        for Case { told, .. } in &mut self.cases {
            let mut alerts = self.outboxes.values().flat_map(|outbox| &outbox.alerts);
            let is_on_its_way = alerts.any(|alert| alert.problem.is_same_as(&told.problem));
            told.is_owed |= told.is_due && !told.has_reached_someone && !is_on_its_way;
        }
    }

    /// For a ledger whose only sender has died.
    pub fn release_claims(&mut self) {
        for outbox in self.outboxes.values_mut() {
            outbox.claimed_until = None;
        }
    }

    pub fn claim(&mut self, destination: &str, lease: Duration, now: Timestamp) -> Option<Round> {
        let outbox = self.outboxes.get_mut(destination)?;
        // The clock has been set back, and would otherwise hold the alerts until it catches up.
        if outbox.timed_at > Some(now + AGREE_WITHIN) {
            outbox.end_waits();
            outbox.claimed_until = None;
        }
        let mut alerts = outbox.alerts.clone();
        alerts.retain(|alert| alert.retry_at <= Some(now));
        if alerts.is_empty() || outbox.claimed_until.max(outbox.rests_until) > Some(now) {
            return None;
        }
        outbox.claimed_until = Some(now + lease);
        outbox.timed_at = Some(now);
        alerts.sort_by_key(|alert| alert.refusals);
        Some(Round {
            leaves_refused: alerts.len() < outbox.alerts.len(),
            alerts,
            failures: outbox.failures,
        })
    }

    pub fn settle(&mut self, outcome: &RoundOutcome, now: Timestamp) {
        for Case { told, .. } in &mut self.cases {
            let is_its = |alert: &QueuedAlert| alert.problem.is_same_as(&told.problem);
            told.has_reached_someone |= !told.is_owed && outcome.sent.iter().any(is_its);
        }
        let Some(outbox) = self.outboxes.get_mut(&outcome.destination) else {
            return;
        };
        for sent in &outcome.sent {
            outbox.alerts.retain(|alert| !alert.is_same_as(sent));
        }
        for (refused, wait) in &outcome.refused {
            let mut alerts = outbox.alerts.iter_mut();
            if let Some(alert) = alerts.find(|alert| alert.is_same_as(refused)) {
                alert.refusals = refused.refusals.saturating_add(1);
                alert.retry_at = Some(now + *wait);
            }
        }
        outbox.claimed_until = None;
        outbox.rests_until = Some(now + outcome.rest);
        outbox.timed_at = Some(now);
        outbox.failures = if outcome.has_failed {
            outbox.failures.saturating_add(1)
        } else {
            0
        };
    }
}
