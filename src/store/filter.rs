//! Which leads are meant. SQL narrows them down, and what SQL cannot tell is judged on the lead.

use jiff::Timestamp;

use super::State;
use super::sql::{Sql, sql};
use crate::lead::Lead;
use crate::lead::person::Person;
use crate::lead::search::{Haystack, needles};
use crate::name::Name;

/// A list that is empty leaves nothing out.
#[derive(Clone, Default)]
pub struct LeadFilter {
    pub forms: Vec<Name>,
    pub ids: Vec<String>,
    pub numbers: Vec<i64>,
    /// The leads that are any of these people's own.
    pub persons: Vec<Person>,
    /// Widens `persons` to the leads that only mention them.
    pub with_mentions: bool,
    pub search: Option<String>,
    /// Of any of its deliveries.
    pub state: Option<State>,
    pub since: Option<Timestamp>,
    pub before: Option<Timestamp>,
    /// Only those that every destination skipped, and that have not been dismissed.
    pub unrouted: bool,
    pub without_held: bool,
    /// Leaves out whatever is newer.
    pub up_to: Option<Cursor>,
}

/// A place in the list of leads, which runs from the newest to the oldest.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub received_at: i64,
    pub number: i64,
}

impl LeadFilter {
    /// Adds every condition but `up_to`. A lead that is not indexed passes those on its text.
    pub(super) fn narrow(&self, mut query: Sql) -> Sql {
        if !self.forms.is_empty() {
            query = query.then(" AND form IN ").list(&self.forms);
        }
        if !self.ids.is_empty() {
            query = query
                .then(" AND id IN ")
                .list(self.ids.iter().map(String::as_bytes));
        }
        if !self.numbers.is_empty() {
            query = query
                .then(" AND number IN ")
                .list(self.numbers.iter().copied());
        }
        query = query
            .filter(" AND received_at >= ", self.since)
            .filter(" AND received_at < ", self.before);
        // `|| ''` prevents a plan that goes through the index on `state` for each lead.
        let has_state = |state: State| {
            sql!(
                "SELECT 1 FROM deliveries WHERE lead = number AND state || '' = $1",
                state.as_str()
            )
        };
        if let Some(state) = self.state {
            query = query.nest(" AND EXISTS ", has_state(state));
        }
        if self.without_held {
            query = query.nest(" AND NOT EXISTS ", has_state(State::Held));
        }
        if self.unrouted {
            query = query.then(" AND number IN (SELECT lead FROM skips)");
        }
        if let Some(text) = &self.search {
            let mut has_all = sql!("TRUE");
            for needle in needles(text) {
                has_all = has_all.nest(" AND ", has(&needle));
            }
            let may_match = sql!("folded IS NULL OR id = $1", text.trim().as_bytes());
            query = query.nest(" AND ", may_match.nest(" OR ", has_all));
        }
        if !self.persons.is_empty() {
            let mut has_any = sql!("folded IS NULL");
            for person in &self.persons {
                has_any = has_any.nest(" OR ", has(&person.needle()));
            }
            query = query.nest(" AND ", has_any);
        }
        query
    }

    pub(super) fn looks_at_text(&self) -> bool {
        self.search.is_some() || !self.persons.is_empty()
    }

    /// The conditions on what a lead says.
    pub fn admits_text(&self, lead: &Lead) -> bool {
        let is_found = |text: &String| {
            let haystack = Haystack::of(lead);
            lead.id == text.trim() || needles(text).iter().all(|needle| haystack.has(needle))
        };
        let is_related = |person: &Person| {
            if self.with_mentions {
                person.relation_to(lead).is_some()
            } else {
                person.owns(lead)
            }
        };
        self.search.as_ref().is_none_or(is_found)
            && (self.persons.is_empty() || self.persons.iter().any(is_related))
    }
}

fn has(needle: &str) -> Sql {
    sql!(
        "instr(search, $1) > 0 OR instr(folded, $1) > 0",
        needle.as_bytes()
    )
}
