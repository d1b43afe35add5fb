//! Following each problem to its end, which makes it an entry of the history.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::problem::history::{Entry, Event};
use crate::problem::{Kind, Part, Problem};

/// While the store takes none, the oldest give way.
const MOST_ENDED: usize = 200;

/// It is saved with a log of alerts, so it outlasts a restart, and replicas agree on it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    standing: Vec<Entry>,
    /// Until the store is known to have them.
    ended: Vec<Entry>,
}

impl Timeline {
    pub fn observe(&mut self, problems: &[Problem], now: Timestamp) {
        let is_over = |entry: &mut Entry| !problems.iter().any(|problem| is_of(entry, problem));
        for mut entry in self.standing.extract_if(.., is_over) {
            entry.mark = now;
            // A loss was over before it was dismissed.
            if !matches!(entry.event, Event::Ended { was_loss: true, .. }) {
                entry.until = now;
            }
            self.ended.push(entry);
        }
        let excess = self.ended.len().saturating_sub(MOST_ENDED);
        self.ended.drain(..excess);
        for problem in problems.iter().filter(|problem| is_worth_an_entry(problem)) {
            let seen = entry_of(problem, now);
            match self.standing.iter_mut().find(|entry| is_of(entry, problem)) {
                Some(entry) => {
                    entry.count = entry.count.max(seen.count);
                    entry.event = seen.event;
                    if let Some(until) = end_of_loss(problem) {
                        entry.until = until;
                    }
                }
                None => self.standing.push(seen),
            }
        }
    }

    /// Counts the leads of an outage of the store. `added` came since the last call, and may have
    /// been drained already.
    pub fn note_spooled(&mut self, waiting: i64, added: i64) {
        for outage in self.standing.iter_mut().filter(|entry| is_outage(entry)) {
            outage.count = waiting.max(outage.count.saturating_add(added));
        }
    }

    /// An outage's entry says that its leads were stored, so it waits until they are.
    pub fn due(&self, has_spooled_leads: bool) -> Vec<Entry> {
        let mut due = self.ended.clone();
        due.retain(|entry| !(has_spooled_leads && is_outage(entry)));
        due
    }

    pub fn forget(&mut self, stored: &[Entry]) {
        self.ended.retain(|entry| !stored.contains(entry));
    }
}

fn is_of(entry: &Entry, problem: &Problem) -> bool {
    entry.event.kind() == problem.kind.as_str() && entry.subject == problem.subject
}

fn is_outage(entry: &Entry) -> bool {
    matches!(&entry.event, Event::Ended { kind, .. } if *kind == Kind::StoreUnavailable)
}

/// A short stay in the spool is no event, and a fresh gap may yet be covered by another replica.
fn is_worth_an_entry(problem: &Problem) -> bool {
    let may_be_nothing =
        problem.kind == Kind::LeadsSpooled || problem.kind == Kind::ReceiverWasDown;
    problem.calls_for_alert || !may_be_nothing
}

fn end_of_loss(problem: &Problem) -> Option<Timestamp> {
    let losses = problem.parts.iter().filter(|part| part.is_loss());
    losses.filter_map(|part| part.until).max()
}

fn entry_of(problem: &Problem, now: Timestamp) -> Entry {
    let event = Event::Ended {
        kind: problem.kind.clone(),
        was_loss: problem.parts.iter().any(Part::is_loss),
    };
    let starts = problem.parts.iter().filter_map(|part| part.since);
    let counts = problem.parts.iter().map(|part| part.count);
    Entry {
        since: starts.fold(now, Timestamp::min),
        until: end_of_loss(problem).unwrap_or(now),
        count: counts.fold(0, i64::saturating_add),
        ..Entry::new(event, &problem.subject, now)
    }
}
