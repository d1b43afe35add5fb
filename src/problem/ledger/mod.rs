//! The incidents that are being followed, and what people have been told of each.

mod outbox;

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::outbox::{Outbox, QueuedAlert, Round, RoundOutcome};
use super::incident::{Incident, Outcome};
use super::{Finding, Kind, Part, Problem};

/// This many beginnings or new causes of one problem are told at once in any hour. Later ones are deferred.
const AT_ONCE: usize = 3;
const HOUR: Duration = Duration::from_hours(1);
const REMIND_EVERY: Duration = Duration::from_hours(24);
/// While the store takes none, the oldest give way.
const MOST_UNRECORDED: usize = 200;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// At most one for each kind and subject.
    pub cases: Vec<Case>,
    /// The incidents that have ended, until the history has them.
    pub unrecorded: Vec<Incident>,
    /// By the destination's key.
    pub outboxes: BTreeMap<String, Outbox>,
}

/// An incident is followed beyond its end for as long as what was told of it matters.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub incident: Incident,
    pub told: Told,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Told {
    /// As it was at its latest beginning, less the causes that have ended.
    pub problem: Problem,
    /// The incident has not ended.
    #[serde(default)]
    pub is_open: bool,
    /// It called for an alert at the last look.
    #[serde(alias = "is_standing")]
    pub is_due: bool,
    /// That beginning has not been posted yet.
    pub is_owed: bool,
    pub has_reached_someone: bool,
    /// The last word was that the destination is failing.
    pub awaits_recovery: bool,
    /// Within the last hour.
    pub posted_at: Vec<Timestamp>,
    /// When a reminder was last posted.
    #[serde(default)]
    pub reminded_at: Option<Timestamp>,
}

/// What one look at the store or the machine found.
#[derive(Clone, Default)]
pub struct Observation {
    pub problems: Vec<Problem>,
    /// The destinations whose last attempt succeeded, after an error.
    pub working: Vec<String>,
    /// What another ledger has told, as it does while the store is away.
    pub told_elsewhere: Vec<Problem>,
}

impl Ledger {
    pub fn open_incidents(&mut self) -> impl Iterator<Item = &mut Incident> {
        let open = self.cases.iter_mut().filter(|case| case.told.is_open);
        open.map(|case| &mut case.incident)
    }

    /// Begins, follows and ends the incidents. Where `outcome_of` gives none, the problem goes on
    /// under another name, and that one's incident tells of it.
    pub fn follow(
        &mut self,
        problems: &[Problem],
        outcome_of: impl Fn(&Case) -> Option<Outcome>,
        now: Timestamp,
    ) {
        let mut ended = Vec::new();
        for case in self.cases.iter_mut().filter(|case| case.told.is_open) {
            if let Some(problem) = problems.iter().find(|problem| case.is_of(problem)) {
                case.incident.follow(problem);
                continue;
            }
            case.told.is_open = false;
            if let Some(outcome) = outcome_of(case) {
                case.incident.end(outcome, now);
                ended.push(case.incident.clone());
            }
        }
        let excess = self.unrecorded.len().saturating_sub(MOST_UNRECORDED);
        self.unrecorded.drain(..excess);
        for incident in ended {
            self.note_end(&incident);
            self.unrecorded.push(incident);
        }
        // What wakes nobody may yet turn out to be nothing, but a failed attempt has happened.
        let is_sure = |one: &&Problem| one.calls_for_alert || one.kind == Kind::DestinationFailing;
        for problem in problems.iter().filter(is_sure) {
            match self.cases.iter_mut().find(|case| case.is_of(problem)) {
                Some(case) if case.told.is_open => {}
                Some(case) => {
                    case.incident = Incident::begin(problem, now);
                    case.told.is_open = true;
                }
                None => self.cases.push(Case {
                    incident: Incident::begin(problem, now),
                    told: Told::nothing(problem),
                }),
            }
        }
    }

    /// Posts to `destinations` whatever has begun, has been deferred long enough, or is to be
    /// told again. The problems must have been followed first.
    pub fn announce(&mut self, observation: &Observation, destinations: &[&str], now: Timestamp) {
        self.keep_outboxes_of(destinations);
        let mut posts = Vec::new();
        for Case { incident, told } in &mut self.cases {
            let mut due = observation.problems.iter().filter(|it| it.calls_for_alert);
            let current = due.find(|problem| problem.is_same_as(&told.problem));
            if let Some(problem) = current {
                told.note(problem, &observation.told_elsewhere);
            }
            told.is_due = current.is_some();
            told.posted_at.retain(|at| apart(*at, now) < HOUR);
            told.is_owed |= told.is_due_again(now);
            let ended = || incident.outcome.is_some().then(|| incident.clone());
            if destinations.is_empty() {
                told.is_owed &= told.is_due;
            } else if told.is_owed && told.posted_at.len() < AT_ONCE {
                told.is_owed = false;
                told.awaits_recovery = told.problem.kind == Kind::DestinationFailing;
                told.posted_at.push(now);
                told.reminded_at = told.problem.kind.is_reminder().then_some(now);
                let problem = current.unwrap_or(&told.problem);
                posts.push(QueuedAlert::new(problem.clone(), ended(), now));
            }
            let subject = &told.problem.subject;
            if told.awaits_recovery && !told.is_due && observation.working.contains(subject) {
                told.awaits_recovery = false;
                let part = Part::new(Finding::Recovered);
                let problem = Problem::new(Kind::DestinationRecovered, subject, part);
                posts.push(QueuedAlert::new(problem, ended(), now));
            }
        }
        self.cases.retain(|Case { told, .. }| {
            told.is_open || told.awaits_recovery || !told.posted_at.is_empty()
        });
        for alert in posts {
            self.post(&alert, destinations);
        }
    }

    /// The problems whose latest beginning has reached somebody.
    pub fn told(&self) -> Vec<Problem> {
        let all = self.cases.iter().map(|case| &case.told);
        let told = all.filter(|told| told.has_reached_someone);
        told.map(|told| told.problem.clone()).collect()
    }
}

impl Case {
    pub fn is_of(&self, problem: &Problem) -> bool {
        self.told.problem.is_same_as(problem)
    }
}

impl Told {
    pub fn nothing(problem: &Problem) -> Self {
        Self {
            problem: problem.clone(),
            is_open: true,
            is_due: false,
            is_owed: false,
            has_reached_someone: false,
            awaits_recovery: false,
            posted_at: Vec::new(),
            reminded_at: None,
        }
    }

    fn note(&mut self, problem: &Problem, told_elsewhere: &[Problem]) {
        let mut news = problem.parts.clone();
        if self.is_due {
            news.retain(|part| !self.problem.has_cause_of(part));
        }
        if news.is_empty() {
            self.problem.parts.retain(|part| problem.has_cause_of(part));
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
        let is_on_its_way = self.is_due && self.is_owed;
        self.is_owed = is_on_its_way || !news.iter().all(was_told);
        self.has_reached_someone = !self.is_owed;
        self.problem = problem.clone();
    }

    fn is_due_again(&self, now: Timestamp) -> bool {
        let is_long_ago = |at| apart(at, now) >= REMIND_EVERY;
        self.is_due && self.reminded_at.is_some_and(is_long_ago)
    }
}

/// A time that is far ahead was set by a wrong clock, and counts as long ago.
fn apart(time: Timestamp, now: Timestamp) -> Duration {
    now.duration_since(time).unsigned_abs()
}

#[cfg(test)]
mod tests;
