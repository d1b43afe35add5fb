//! Who has been told of which problem, and what is still to be sent.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tracing::warn;

use crate::monitor::history::Timeline;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::support::name::key_of;
use crate::support::units::elapsed;

/// This many beginnings or new causes of one problem are told at once in any hour. Later ones are deferred.
const AT_ONCE: usize = 3;
const HOUR: Duration = Duration::from_hours(1);
const REMIND_EVERY: Duration = Duration::from_hours(24);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AlertLog {
    #[serde(rename = "tallies")]
    announcements: Vec<Announcement>,
    /// By the destination's key.
    outboxes: BTreeMap<String, Outbox>,
    #[serde(default)]
    pub timeline: Timeline,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Announcement {
    /// As it was at its latest beginning, less the causes that have ended.
    problem: Problem,
    is_standing: bool,
    /// That beginning has not been posted yet.
    is_owed: bool,
    has_reached_someone: bool,
    /// The last word was that the destination is failing.
    awaits_recovery: bool,
    /// Within the last hour.
    posted_at: Vec<Timestamp>,
    /// When a reminder was last posted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reminded_at: Option<Timestamp>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Outbox {
    /// Oldest first.
    #[serde(rename = "notices")]
    alerts: Vec<QueuedAlert>,
    /// While a server is sending from it, no other does.
    claimed_until: Option<Timestamp>,
    rests_until: Option<Timestamp>,
    failures: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueuedAlert {
    pub problem: Problem,
    pub at: Timestamp,
    /// How often the destination has refused a message that had this in it.
    #[serde(default)]
    pub refusals: u32,
    /// After a refusal it waits alone, so that the others need not.
    retry_at: Option<Timestamp>,
}

impl QueuedAlert {
    fn is_same_as(&self, other: &Self) -> bool {
        self.at == other.at && self.problem.is_same_as(&other.problem)
    }
}

/// What one look at the store or the machine found.
#[derive(Clone, Default)]
pub struct Observation {
    pub problems: Vec<Problem>,
    /// The destinations whose last attempt succeeded, after an error.
    pub working: Vec<String>,
    /// What another log has told, as it does while the store is away.
    pub told_elsewhere: Vec<Problem>,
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

impl AlertLog {
    /// Posts to `destinations` whatever has begun, has been deferred long enough, or is to be
    /// told again.
    pub fn observe(&mut self, observation: &Observation, destinations: &[&str], now: Timestamp) {
        self.keep_outboxes_of(destinations);
        let due: Vec<&Problem> = observation
            .problems
            .iter()
            .filter(|problem| problem.calls_for_alert)
            .collect();
        for &problem in &due {
            self.note(problem, &observation.told_elsewhere);
        }
        let mut posts = Vec::new();
        for announcement in &mut self.announcements {
            let current = due
                .iter()
                .find(|problem| problem.is_same_as(&announcement.problem));
            announcement.is_standing = current.is_some();
            announcement.posted_at.retain(|at| elapsed(*at, now) < HOUR);
            announcement.is_owed |= announcement.is_due_again(now);
            if destinations.is_empty() {
                announcement.is_owed &= announcement.is_standing;
            } else if announcement.is_owed && announcement.posted_at.len() < AT_ONCE {
                announcement.is_owed = false;
                announcement.awaits_recovery =
                    announcement.problem.kind == Kind::DestinationFailing;
                announcement.posted_at.push(now);
                announcement.reminded_at = announcement.problem.kind.is_reminder().then_some(now);
                posts.push(
                    current
                        .map_or(&announcement.problem, |current| current)
                        .clone(),
                );
            }
            let subject = &announcement.problem.subject;
            if announcement.awaits_recovery
                && !announcement.is_standing
                && observation.working.contains(subject)
            {
                announcement.awaits_recovery = false;
                posts.push(Problem::new(
                    Kind::DestinationRecovered,
                    subject,
                    Part::new(Finding::Recovered),
                ));
            }
        }
        self.announcements.retain(|announcement| {
            announcement.is_standing
                || announcement.awaits_recovery
                || !announcement.posted_at.is_empty()
        });
        for problem in posts {
            self.post(&problem, destinations, now);
        }
    }

    fn note(&mut self, problem: &Problem, told_elsewhere: &[Problem]) {
        let mut known = self.announcements.iter();
        let index = known.position(|known| known.problem.is_same_as(problem));
        let index = index.unwrap_or_else(|| {
            self.announcements.push(Announcement::new(problem));
            self.announcements.len() - 1
        });
        let announcement = &mut self.announcements[index];
        let mut news = problem.parts.clone();
        if announcement.is_standing {
            news.retain(|part| !announcement.problem.has_cause_of(part));
        }
        if news.is_empty() {
            let parts = &mut announcement.problem.parts;
            parts.retain(|part| problem.has_cause_of(part));
            return;
        }
        // A part that began after it was told is another occurrence, and so is news.
        let was_told = |part: &Part| {
            let told = told_elsewhere
                .iter()
                .filter(|told| told.is_same_as(problem));
            let mut parts = told.flat_map(|told| &told.parts);
            parts.any(|told| {
                told.finding.has_same_cause(&part.finding)
                    && part
                        .since
                        .is_some_and(|since| told.until.is_some_and(|until| since <= until))
            })
        };
        let is_on_its_way = announcement.is_standing && announcement.is_owed;
        announcement.is_owed = is_on_its_way || !news.iter().all(was_told);
        announcement.has_reached_someone = !announcement.is_owed;
        announcement.problem = problem.clone();
    }

    fn keep_outboxes_of(&mut self, destinations: &[&str]) {
        self.outboxes
            .retain(|name, _| destinations.contains(&name.as_str()));
    }

    fn post(&mut self, problem: &Problem, destinations: &[&str], at: Timestamp) {
        for &name in destinations {
            if problem.kind == Kind::AlertsFailing && key_of(&problem.subject) == name {
                continue;
            }
            // A later word on the same matter replaces one that never went out.
            let alerts = &mut self.outboxes.entry(name.to_owned()).or_default().alerts;
            alerts.retain(|alert| !alert.problem.is_same_as(problem));
            alerts.push(QueuedAlert {
                problem: problem.clone(),
                at,
                refusals: 0,
                retry_at: None,
            });
        }
    }

    /// New settings may have mended a destination, so nothing waits, and what reached nobody is
    /// posted again.
    pub fn try_afresh(&mut self, destinations: &[&str]) {
        self.keep_outboxes_of(destinations);
        for outbox in self.outboxes.values_mut() {
            outbox.rests_until = None;
            for alert in &mut outbox.alerts {
                alert.retry_at = None;
            }
        }
        for announcement in &mut self.announcements {
            let mut alerts = self.outboxes.values().flat_map(|outbox| &outbox.alerts);
            let is_on_its_way = alerts.any(|alert| alert.problem.is_same_as(&announcement.problem));
            announcement.is_owed |=
                announcement.is_standing && !announcement.has_reached_someone && !is_on_its_way;
        }
    }

    /// For a log whose only sender has died.
    pub fn release_claims(&mut self) {
        for outbox in self.outboxes.values_mut() {
            outbox.claimed_until = None;
        }
    }

    pub fn claim(&mut self, destination: &str, lease: Duration, now: Timestamp) -> Option<Round> {
        let outbox = self.outboxes.get_mut(destination)?;
        let mut alerts = outbox.alerts.clone();
        alerts.retain(|alert| alert.retry_at <= Some(now));
        if alerts.is_empty() || outbox.claimed_until.max(outbox.rests_until) > Some(now) {
            return None;
        }
        outbox.claimed_until = Some(now + lease);
        alerts.sort_by_key(|alert| alert.refusals);
        for QueuedAlert { problem, .. } in &mut alerts {
            let is_over = |announcement: &Announcement| {
                announcement.problem.is_same_as(problem) && !announcement.is_standing
            };
            if self.announcements.iter().any(is_over) {
                problem.parts.push(Part::new(Finding::IsOver));
            }
        }
        Some(Round {
            leaves_refused: alerts.len() < outbox.alerts.len(),
            alerts,
            failures: outbox.failures,
        })
    }

    pub fn settle(&mut self, outcome: &RoundOutcome, now: Timestamp) {
        for announcement in &mut self.announcements {
            let is_its = |alert: &QueuedAlert| alert.problem.is_same_as(&announcement.problem);
            announcement.has_reached_someone |=
                !announcement.is_owed && outcome.sent.iter().any(is_its);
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
        outbox.failures = if outcome.has_failed {
            outbox.failures.saturating_add(1)
        } else {
            0
        };
    }

    /// The problems whose latest beginning has reached somebody.
    pub fn told(&self) -> Vec<Problem> {
        let told = self.announcements.iter();
        let told = told.filter(|announcement| announcement.has_reached_someone);
        told.map(|told| told.problem.clone()).collect()
    }

    /// One that cannot be read starts afresh: an alert too many is better than none.
    pub fn from_json(json: &str) -> Self {
        serde_json::from_str(json).unwrap_or_else(|_| {
            warn!("the log of alerts is damaged, so some may be sent again");
            Self::default()
        })
    }
}

impl Announcement {
    fn new(problem: &Problem) -> Self {
        Self {
            problem: problem.clone(),
            is_standing: false,
            is_owed: false,
            has_reached_someone: false,
            awaits_recovery: false,
            posted_at: Vec::new(),
            reminded_at: None,
        }
    }

    /// A time that is far ahead was set by a wrong clock.
    fn is_due_again(&self, now: Timestamp) -> bool {
        let is_far = |at| now.duration_since(at).unsigned_abs() >= REMIND_EVERY;
        self.is_standing && self.reminded_at.is_some_and(is_far)
    }
}

#[cfg(test)]
mod tests;
