//! Who has been told of which problem, and what is still to be sent.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::problem::{Kind, Part, Problem};
use crate::support::units::elapsed;

/// This many beginnings of one problem are told at once in any hour. Later ones are deferred.
const AT_ONCE: usize = 3;
const HOUR: Duration = Duration::from_hours(1);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AlertLog {
    tallies: Vec<Announcement>,
    /// By the destination's key.
    outboxes: BTreeMap<String, Outbox>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Announcement {
    /// As it was at its latest beginning.
    problem: Problem,
    is_standing: bool,
    /// That beginning has not been posted yet.
    is_owed: bool,
    has_reached_someone: bool,
    /// The last word was that the destination is failing.
    awaits_recovery: bool,
    posted_at: Vec<Timestamp>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Outbox {
    /// Oldest first.
    notices: Vec<QueuedAlert>,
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
pub struct Findings {
    pub problems: Vec<Problem>,
    /// The destinations whose last attempt succeeded, after an error.
    pub working: Vec<String>,
}

/// Notices that one server has taken on.
pub struct Round {
    /// Those that were refused least come first.
    pub notices: Vec<QueuedAlert>,
    /// A notice that was refused is not due yet.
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
    /// The destination itself failed, whatever the notice.
    pub has_failed: bool,
    pub rest: Duration,
}

impl AlertLog {
    /// Posts to `destinations` whatever has begun, or has been deferred long enough.
    pub fn observe(&mut self, survey: &Findings, destinations: &[&str], now: Timestamp) {
        self.keep_outboxes_of(destinations);
        let due: Vec<&Problem> = survey
            .problems
            .iter()
            .filter(|problem| problem.calls_for_alert)
            .collect();
        for &problem in &due {
            match self
                .tallies
                .iter_mut()
                .find(|announcement| announcement.problem.is_same_as(problem))
            {
                Some(announcement) if announcement.is_standing => {}
                Some(announcement) => announcement.begin(problem),
                None => self.tallies.push(Announcement::new(problem)),
            }
        }
        let mut posts = Vec::new();
        for announcement in &mut self.tallies {
            let current = due
                .iter()
                .find(|problem| problem.is_same_as(&announcement.problem));
            announcement.is_standing = current.is_some();
            announcement.posted_at.retain(|at| elapsed(*at, now) < HOUR);
            if destinations.is_empty() {
                announcement.is_owed &= announcement.is_standing;
            } else if announcement.is_owed && announcement.posted_at.len() < AT_ONCE {
                announcement.is_owed = false;
                announcement.awaits_recovery =
                    announcement.problem.kind == Kind::DestinationFailing;
                announcement.posted_at.push(now);
                posts.push(
                    current
                        .map_or(&announcement.problem, |current| current)
                        .clone(),
                );
            }
            let subject = &announcement.problem.subject;
            if announcement.awaits_recovery
                && !announcement.is_standing
                && survey.working.contains(subject)
            {
                announcement.awaits_recovery = false;
                posts.push(Problem::new(
                    Kind::DestinationRecovered,
                    subject,
                    Part::new("recovered"),
                ));
            }
        }
        self.tallies.retain(|announcement| {
            announcement.is_standing
                || announcement.awaits_recovery
                || !announcement.posted_at.is_empty()
        });
        for problem in posts {
            self.post(&problem, destinations, now);
        }
    }

    fn keep_outboxes_of(&mut self, destinations: &[&str]) {
        self.outboxes
            .retain(|name, _| destinations.contains(&name.as_str()));
    }

    fn post(&mut self, problem: &Problem, destinations: &[&str], at: Timestamp) {
        for &name in destinations {
            if problem.kind == Kind::AlertsFailing
                && crate::support::name::key_of(&problem.subject) == name
            {
                continue;
            }
            // A later word on the same matter replaces one that never went out.
            let notices = &mut self.outboxes.entry(name.to_owned()).or_default().notices;
            notices.retain(|notice| !notice.problem.is_same_as(problem));
            notices.push(QueuedAlert {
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
            for notice in &mut outbox.notices {
                notice.retry_at = None;
            }
        }
        for announcement in &mut self.tallies {
            let mut notices = self.outboxes.values().flat_map(|outbox| &outbox.notices);
            let is_on_its_way =
                notices.any(|notice| notice.problem.is_same_as(&announcement.problem));
            announcement.is_owed |=
                announcement.is_standing && !announcement.has_reached_someone && !is_on_its_way;
        }
    }

    pub fn claim(&mut self, destination: &str, lease: Duration, now: Timestamp) -> Option<Round> {
        let outbox = self.outboxes.get_mut(destination)?;
        let mut notices = outbox.notices.clone();
        notices.retain(|notice| notice.retry_at <= Some(now));
        if notices.is_empty() || outbox.claimed_until.max(outbox.rests_until) > Some(now) {
            return None;
        }
        outbox.claimed_until = Some(now + lease);
        notices.sort_by_key(|notice| notice.refusals);
        for QueuedAlert { problem, .. } in &mut notices {
            let is_over = |announcement: &Announcement| {
                announcement.problem.is_same_as(problem) && !announcement.is_standing
            };
            if self.tallies.iter().any(is_over) {
                problem.parts.push(Part::new("is-over"));
            }
        }
        Some(Round {
            leaves_refused: notices.len() < outbox.notices.len(),
            notices,
            failures: outbox.failures,
        })
    }

    pub fn settle(&mut self, outcome: &RoundOutcome, now: Timestamp) {
        for announcement in &mut self.tallies {
            let is_its = |notice: &QueuedAlert| notice.problem.is_same_as(&announcement.problem);
            announcement.has_reached_someone |=
                !announcement.is_owed && outcome.sent.iter().any(is_its);
        }
        let Some(outbox) = self.outboxes.get_mut(&outcome.destination) else {
            return;
        };
        for sent in &outcome.sent {
            outbox.notices.retain(|notice| !notice.is_same_as(sent));
        }
        for (refused, wait) in &outcome.refused {
            let mut notices = outbox.notices.iter_mut();
            if let Some(notice) = notices.find(|notice| notice.is_same_as(refused)) {
                notice.refusals = refused.refusals.saturating_add(1);
                notice.retry_at = Some(now + *wait);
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

    pub fn has_unreported(&self) -> bool {
        self.tallies
            .iter()
            .any(|announcement| announcement.is_standing && !announcement.has_reached_someone)
    }
}

impl Announcement {
    fn new(problem: &Problem) -> Self {
        Self {
            problem: problem.clone(),
            is_standing: true,
            is_owed: true,
            has_reached_someone: false,
            awaits_recovery: false,
            posted_at: Vec::new(),
        }
    }

    fn begin(&mut self, problem: &Problem) {
        self.problem = problem.clone();
        self.is_owed = true;
        self.has_reached_someone = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Observes at `minute`, and returns the codes of the last parts of what is then sent.
    fn sent(log: &mut AlertLog, minute: i64, failing_with: Option<&str>) -> Vec<String> {
        let now = Timestamp::from_second(minute * 60).unwrap();
        let problem = |error| {
            Problem::new(
                Kind::DestinationFailing,
                "crm",
                Part::new("failing").detail(error),
            )
        };
        let survey = match failing_with {
            Some(error) => Findings {
                problems: vec![problem(error)],
                working: Vec::new(),
            },
            None => Findings {
                problems: Vec::new(),
                working: vec!["crm".into()],
            },
        };
        log.observe(&survey, &["ops"], now);
        let Some(round) = log.claim("ops", HOUR, now) else {
            return Vec::new();
        };
        let code = |notice: &QueuedAlert| notice.problem.parts.last().unwrap().code.clone();
        let codes = round.notices.iter().map(code).collect();
        let outcome = RoundOutcome {
            destination: "ops".into(),
            sent: round.notices,
            refused: Vec::new(),
            has_failed: false,
            rest: Duration::ZERO,
        };
        log.settle(&outcome, now);
        codes
    }

    fn after_three_beginnings() -> AlertLog {
        let mut log = AlertLog::default();
        for minute in [0, 10, 20] {
            assert_eq!(sent(&mut log, minute, Some("HTTP 500")), ["failing"]);
            assert_eq!(sent(&mut log, minute + 1, Some("another cause")), [""; 0]);
            assert_eq!(sent(&mut log, minute + 2, None), ["recovered"]);
        }
        assert_eq!(sent(&mut log, 30, Some("HTTP 500")), [""; 0]);
        assert!(log.has_unreported());
        log
    }

    #[test]
    fn a_fourth_beginning_in_an_hour_is_deferred_and_then_told_once() {
        let mut log = after_three_beginnings();
        assert_eq!(sent(&mut log, 59, Some("HTTP 500")), [""; 0]);
        assert_eq!(sent(&mut log, 60, Some("HTTP 500")), ["failing"]);
        assert_eq!(sent(&mut log, 6000, Some("HTTP 500")), [""; 0]);
        assert!(!log.has_unreported());
    }

    #[test]
    fn a_deferred_beginning_that_has_ended_is_told_as_over() {
        let mut log = after_three_beginnings();
        assert_eq!(sent(&mut log, 40, None), [""; 0]);
        assert_eq!(sent(&mut log, 60, None), ["is-over", "recovered"]);
        assert_eq!(sent(&mut log, 200, None), [""; 0]);
        assert!(log.tallies.is_empty());
    }
}
