//! Which leads are meant. SQL narrows them down, and what SQL cannot tell is judged on the lead.

use jiff::Timestamp;

use super::verdict::Verdict;
use crate::lead::Lead;
use crate::lead::person::Person;
use crate::lead::search::{Haystack, needles};
use crate::store::db::sql::{Sql, sql};
use crate::store::{State, Stopped};
use crate::support::name::Name;

/// A lead must meet every condition. They can only be added, so none is ever overwritten.
#[derive(Clone, Default)]
pub struct LeadFilter {
    conditions: Vec<Condition>,
    /// Leaves out whatever is newer.
    pub up_to: Option<Cursor>,
    /// Selects a few leads that all matches are among. It only shows the database where to start.
    pub(in crate::store) shortlist: Option<Sql>,
}

/// Whatever applies a filter matches on this with no catch-all arm, so that the compiler finds
/// each place that a new condition needs. A list is met by any of its items.
#[derive(Clone)]
pub enum Condition {
    /// The lead's own, whoever has its form's name now.
    Clients(Vec<Name>),
    Forms(Vec<Name>),
    Ids(Vec<String>),
    Numbers(Vec<i64>),
    /// These people's own leads.
    SentBy(Vec<Person>),
    /// Their own, and those that only mention them.
    Naming(Vec<Person>),
    Search(String),
    /// Of any of its deliveries.
    State(State),
    Stopped(Stopped),
    Verdicts(Vec<Verdict>),
    /// Whether `send` or `check` made it.
    IsTest(bool),
    Since(Timestamp),
    Before(Timestamp),
    /// Every destination skipped it, and that has not been dismissed.
    Unrouted,
}

/// A place in the list of leads, which runs from the newest to the oldest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    pub received_at: i64,
    pub number: i64,
}

impl LeadFilter {
    pub fn of(condition: Condition) -> Self {
        Self::default().and(condition)
    }

    pub fn and(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// Narrowed to the leads that a report counts.
    pub fn reported(self) -> Self {
        self.and(Condition::Verdicts(vec![Verdict::Real]))
            .and(Condition::IsTest(false))
    }

    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// Widened to the leads that only mention its people.
    pub fn with_mentions(mut self) -> Self {
        for condition in &mut self.conditions {
            if let Condition::SentBy(persons) = condition {
                *condition = Condition::Naming(std::mem::take(persons));
            }
        }
        self
    }

    /// The same leads, but of another time.
    pub fn moved_to(mut self, since: Timestamp, before: Timestamp) -> Self {
        self.conditions
            .retain(|condition| !matches!(condition, Condition::Since(_) | Condition::Before(_)));
        self.up_to = None;
        self.and(Condition::Since(since))
            .and(Condition::Before(before))
    }

    pub fn persons(&self) -> &[Person] {
        let found = self
            .conditions
            .iter()
            .find_map(|condition| match condition {
                Condition::SentBy(persons) | Condition::Naming(persons) => Some(&persons[..]),
                _ => None,
            });
        found.unwrap_or_default()
    }

    /// Empty if it names none.
    pub fn clients(&self) -> &[Name] {
        let found = self
            .conditions
            .iter()
            .find_map(|condition| match condition {
                Condition::Clients(clients) => Some(&clients[..]),
                _ => None,
            });
        found.unwrap_or_default()
    }

    /// Narrowed to these clients, if there are any.
    pub fn within(self, clients: &[Name]) -> Self {
        if clients.is_empty() {
            return self;
        }
        self.and(Condition::Clients(clients.to_vec()))
    }

    pub fn ids(&self) -> &[String] {
        let found = self
            .conditions
            .iter()
            .find_map(|condition| match condition {
                Condition::Ids(ids) => Some(&ids[..]),
                _ => None,
            });
        found.unwrap_or_default()
    }

    pub fn since(&self) -> Option<Timestamp> {
        let starts = self
            .conditions
            .iter()
            .filter_map(|condition| match condition {
                Condition::Since(since) => Some(*since),
                _ => None,
            });
        starts.max()
    }

    pub fn before(&self) -> Option<Timestamp> {
        let ends = self
            .conditions
            .iter()
            .filter_map(|condition| match condition {
                Condition::Before(before) => Some(*before),
                _ => None,
            });
        ends.min()
    }

    /// Adds every condition, but not `up_to`.
    pub(in crate::store) fn narrow(&self, mut query: Sql) -> Sql {
        if let Some(shortlist) = &self.shortlist {
            query = query.nest(" AND number IN ", shortlist.clone());
        }
        for condition in &self.conditions {
            query = query.nest(" AND ", condition.in_sql());
        }
        query
    }

    /// Each selects the numbers of all leads that may match, and reads only the filter's own forms.
    pub(in crate::store) fn shortlists(&self) -> Vec<Sql> {
        let in_own_forms = |shortlist| {
            let forms = self.conditions.iter().filter_map(Condition::on_form);
            forms.fold(shortlist, |all: Sql, forms| all.nest(" AND ", forms))
        };
        let shortlists = self.conditions.iter().filter_map(Condition::shortlist);
        shortlists.map(in_own_forms).collect()
    }

    pub(in crate::store) fn looks_at_text(&self) -> bool {
        self.conditions.iter().any(Condition::looks_at_text)
    }

    pub(in crate::store) fn admits_text(&self, lead: &Lead) -> bool {
        self.conditions
            .iter()
            .all(|condition| condition.admits_text(lead))
    }
}

impl Condition {
    /// Selects the numbers of all leads that may meet it, if an index has them.
    fn shortlist(&self) -> Option<Sql> {
        match self {
            Self::State(state) => {
                let query = "SELECT lead FROM deliveries WHERE state = $1";
                Some(sql!(query, state.as_str()))
            }
            Self::Stopped(stopped) => Some(stopped.shortlist()),
            Self::Verdicts(verdicts) if !verdicts.contains(&Verdict::Real) => Some(sql!(
                "SELECT number FROM leads WHERE (state = 'held' OR state = 'junk')"
            )),
            Self::Unrouted => Some(sql!(
                "SELECT number FROM leads WHERE unrouted_at IS NOT NULL"
            )),
            _ => None,
        }
    }

    /// What it says of a lead's form, if anything.
    fn on_form(&self) -> Option<Sql> {
        match self {
            Self::Clients(clients) if !clients.is_empty() => Some(is_form_of(clients)),
            Self::Forms(_) => Some(self.in_sql()),
            _ => None,
        }
    }

    fn in_sql(&self) -> Sql {
        match self {
            Self::Clients(clients) if clients.is_empty() => sql!("FALSE"),
            Self::Clients(clients) => {
                // Naming the clients' forms lets the search go through the index by form.
                let is_theirs = sql!("client IN ").list(clients);
                is_theirs.nest(" AND ", is_form_of(clients))
            }
            Self::Forms(forms) if forms.is_empty() => sql!("FALSE"),
            Self::Forms(forms) => sql!("form IN ").list(forms),
            Self::Ids(ids) if ids.is_empty() => sql!("FALSE"),
            Self::Ids(ids) => sql!("id IN ").list(ids.iter().map(String::as_bytes)),
            Self::Numbers(numbers) if numbers.is_empty() => sql!("FALSE"),
            Self::Numbers(numbers) => sql!("number IN ").list(numbers.iter().copied()),
            Self::IsTest(true) => sql!("is_test = 1"),
            Self::IsTest(false) => sql!("is_test = 0"),
            Self::SentBy(persons) | Self::Naming(persons) => {
                let mut has_any = sql!("FALSE");
                for person in persons {
                    has_any = has_any.nest(" OR ", has(&person.needle()));
                }
                has_body_where(has_any)
            }
            Self::Search(text) => {
                let mut has_all = sql!("TRUE");
                for needle in needles(text) {
                    let mut has_any = sql!("FALSE");
                    for spelling in &needle.spellings {
                        has_any = has_any.nest(" OR ", has(spelling));
                    }
                    has_all = has_all.nest(" AND ", has_any);
                }
                has_body_where(sql!("id = $1", text.trim().as_bytes()).nest(" OR ", has_all))
            }
            Self::State(state) => sql!("").nest("EXISTS ", delivery_in(*state)),
            Self::Stopped(stopped) => stopped.in_sql(),
            Self::Verdicts(verdicts) if verdicts.is_empty() => sql!("FALSE"),
            Self::Verdicts(verdicts) => {
                let wanted = verdicts.iter().map(|wanted| wanted.as_str());
                sql!("state || '' IN ").list(wanted)
            }
            Self::Since(since) => sql!("received_at >= $1", *since),
            Self::Before(before) => sql!("received_at < $1", *before),
            Self::Unrouted => sql!("unrouted_at IS NOT NULL"),
        }
    }

    fn looks_at_text(&self) -> bool {
        match self {
            Self::SentBy(_) | Self::Naming(_) | Self::Search(_) => true,
            Self::Clients(_)
            | Self::Forms(_)
            | Self::Ids(_)
            | Self::Numbers(_)
            | Self::IsTest(_)
            | Self::State(_)
            | Self::Stopped(_)
            | Self::Verdicts(_)
            | Self::Since(_)
            | Self::Before(_)
            | Self::Unrouted => false,
        }
    }

    /// True for a condition that is not about what a lead says.
    pub fn admits_text(&self, lead: &Lead) -> bool {
        match self {
            Self::SentBy(persons) => persons.iter().any(|person| person.owns(lead)),
            Self::Naming(persons) => persons
                .iter()
                .any(|person| person.relation_to(lead).is_some()),
            Self::Search(text) => {
                let haystack = Haystack::of(lead);
                lead.id == text.trim() || needles(text).iter().all(|needle| needle.is_in(&haystack))
            }
            other => !other.looks_at_text(),
        }
    }
}

fn is_form_of(clients: &[Name]) -> Sql {
    let forms = sql!("SELECT form FROM origins WHERE client IN ").list(clients);
    sql!("form").nest(" IN ", forms)
}

fn delivery_in(state: State) -> Sql {
    // `|| ''` prevents a plan that goes through the index on `state` for each lead.
    sql!(
        "SELECT 1 FROM deliveries WHERE lead = number AND deliveries.state || '' = $1",
        state.as_str()
    )
}

fn has_body_where(condition: Sql) -> Sql {
    let body = sql!("SELECT 1 FROM bodies WHERE lead = number").nest(" AND ", condition);
    sql!("").nest("EXISTS ", body)
}

fn has(needle: &str) -> Sql {
    sql!("instr(search, $1) > 0", needle.as_bytes())
}
