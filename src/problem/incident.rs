//! A problem from its start to its end, or something that was done. Those that are over are the
//! history. An incident has names, times and counts, and no other text.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::{Kind, Part, Place, Problem};
use crate::support::name::Name;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    pub event: Event,
    pub subject: String,
    /// With the kind and the subject it is the key, so storing an incident twice is harmless.
    pub noticed_at: Timestamp,
    pub since: Timestamp,
    pub until: Timestamp,
    /// Of leads, or of whatever the problem counts, at its highest.
    pub count: i64,
    /// Kept requests that were erased or restored.
    pub requests: i64,
    pub forms: Vec<String>,
    pub clients: Vec<Name>,
    /// Only a problem has one, once it is over. Release 0.3 did not record it.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    #[serde(alias = "ended")]
    Problem {
        kind: Kind,
        /// It told of something that was over already, so its span is that thing's.
        was_loss: bool,
    },
    Erased,
    /// An erasure was made while the store may have lacked leads.
    ErasedInPart,
    Expired,
    /// Its subject is the store that was restored, and `noticed_at` is the time of the copy.
    Restored,
    /// Its subject is the client.
    ReportSent {
        month: String,
    },
}

/// How a problem ended. Where several are true, the one that comes last here is given.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    EnumString,
    IntoStaticStr,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Fixed,
    Recovered,
    Paused,
    Dismissed,
    GaveUp,
    Removed,
    Expired,
}

/// How many of the newest incidents of a kind stay. No kind or subject can push out another's.
pub struct Bound {
    pub of_subject: i64,
    pub of_kind: i64,
}

impl Event {
    pub fn kind(&self) -> &str {
        match self {
            Self::Problem { kind, .. } => kind.as_str(),
            Self::Erased => "erased",
            Self::ErasedInPart => "erased_in_part",
            Self::Expired => "expired",
            Self::Restored => "restored",
            Self::ReportSent { .. } => "report_sent",
        }
    }

    /// An erasure or a restore has none: it is the operator's receipt.
    pub fn bound(&self) -> Option<Bound> {
        match self {
            Self::Problem { .. } => Some(Bound {
                of_subject: 20,
                of_kind: 500,
            }),
            Self::Expired | Self::ReportSent { .. } => Some(Bound {
                of_subject: 400,
                of_kind: 10_000,
            }),
            Self::Erased | Self::ErasedInPart | Self::Restored => None,
        }
    }
}

impl Incident {
    pub fn new(event: Event, subject: impl ToString, at: Timestamp) -> Self {
        Self {
            event,
            subject: subject.to_string(),
            noticed_at: at,
            since: at,
            until: at,
            count: 0,
            requests: 0,
            forms: Vec::new(),
            clients: Vec::new(),
            outcome: None,
        }
    }

    /// All of a form's removals on one day, by UTC, add up to one incident.
    pub fn expired(form: &Name, client: Option<&Name>, leads: i64, now: Timestamp) -> Self {
        const DAY: i64 = 24 * 60 * 60;
        let midnight = Timestamp::from_second(now.as_second() / DAY * DAY);
        Self {
            noticed_at: midnight.unwrap_or(now),
            count: leads,
            clients: client.into_iter().cloned().collect(),
            ..Self::new(Event::Expired, form, now)
        }
    }

    pub fn begin(problem: &Problem, now: Timestamp) -> Self {
        let event = Event::Problem {
            kind: problem.kind,
            was_loss: false,
        };
        let mut incident = Self::new(event, &problem.subject, now);
        incident.follow(problem);
        incident
    }

    /// Takes in how the problem stands now.
    pub fn follow(&mut self, problem: &Problem) {
        let parts = || problem.parts.iter();
        // A backup's times may be those of the last good copy, when nothing was wrong.
        if problem.kind != Kind::BackupFailing {
            let starts = parts().filter_map(|part| part.since);
            self.since = starts.fold(self.since, Timestamp::min);
        }
        let was_loss = problem.kind.tells_of_the_past() && parts().all(Part::is_loss);
        let end = parts().filter_map(|part| part.until).max();
        self.until = end.filter(|_| was_loss).unwrap_or(self.until);
        self.event = Event::Problem {
            kind: problem.kind,
            was_loss,
        };
        let count = parts().map(|part| part.count).fold(0, i64::saturating_add);
        self.count = self.count.max(count);
        add_missing(&mut self.forms, &problem.forms);
        add_missing(&mut self.clients, &problem.clients);
    }

    pub fn end(&mut self, outcome: Outcome, now: Timestamp) {
        self.outcome = Some(outcome);
        if !matches!(self.event, Event::Problem { was_loss: true, .. }) {
            self.since = self.since.min(now);
            self.until = now;
        }
    }

    /// `None` for something that was done.
    pub fn problem_kind(&self) -> Option<Kind> {
        match self.event {
            Event::Problem { kind, .. } => Some(kind),
            _ => None,
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.noticed_at == other.noticed_at
            && self.subject == other.subject
            && self.event.kind() == other.event.kind()
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.since <= other.until && other.since <= self.until
    }

    /// Whether `other` tells of the same event, and tells more.
    fn follows_from(&self, other: &Self) -> bool {
        let is_cause = match (self.problem_kind(), other.problem_kind()) {
            (Some(Kind::LeadsSpooled), Some(Kind::StoreUnavailable))
            | (Some(Kind::Unreachable), Some(Kind::ReceiverWasDown)) => true,
            (Some(Kind::RejectedExpiring), Some(Kind::RequestsRefused))
            | (Some(Kind::ReviewDue), Some(Kind::LeadsHeld))
            | (Some(Kind::DestinationBacklog), Some(Kind::DestinationFailing)) => {
                self.subject == other.subject
            }
            _ => false,
        };
        is_cause && self.overlaps(other)
    }

    /// Each replica has its own incident for what it finds for itself.
    fn is_twin_of(&self, other: &Self) -> bool {
        let kind = self.problem_kind();
        kind.is_some_and(|kind| kind.traits().place == Place::Machine)
            && kind == other.problem_kind()
            && self.subject == other.subject
            && self.overlaps(other)
    }
}

/// Leaves one incident for each event, in the order given.
pub fn one_for_each_event(incidents: Vec<Incident>) -> Vec<Incident> {
    let problems = incidents.iter().filter(|one| one.problem_kind().is_some());
    let problems: Vec<Incident> = problems.cloned().collect();
    let mut events: Vec<Incident> = Vec::new();
    for incident in incidents {
        if incident.problem_kind().is_none() {
            events.push(incident);
        } else if let Some(twin) = events.iter_mut().find(|one| incident.is_twin_of(one)) {
            twin.since = twin.since.min(incident.since);
            twin.until = twin.until.max(incident.until);
            twin.count = match incident.problem_kind() {
                // Each counts the leads that it has put in the spool itself.
                Some(Kind::StoreUnavailable) => twin.count.saturating_add(incident.count),
                _ => twin.count.max(incident.count),
            };
        } else if !problems.iter().any(|other| incident.follows_from(other)) {
            events.push(incident);
        }
    }
    events
}

fn add_missing<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !known.contains(item) {
            known.push(item.clone());
        }
    }
}
