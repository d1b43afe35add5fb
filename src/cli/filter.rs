//! The flags that say which leads are meant.

use clap::Args;

use super::args::one_of;
use crate::actions::selection::{Key, Selection};
use crate::store::State;

#[derive(Args)]
pub struct Clients {
    /// Only this client's; may be repeated
    #[arg(long, value_name = "NAME")]
    pub client: Vec<String>,
}

#[derive(Args)]
pub struct Filter {
    #[command(flatten)]
    clients: Clients,
    /// This form's leads; may be repeated, and a * matches anything
    #[arg(long)]
    form: Vec<String>,
    /// This lead; may be repeated
    #[arg(long)]
    id: Vec<String>,
    /// This person's own leads; may be repeated
    #[arg(long, value_name = "EMAIL_OR_PHONE")]
    person: Vec<String>,
    /// Words in any values, a phone number however spaced, or a lead's id
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Leads with a delivery in this state
    #[arg(long, ignore_case = true, value_parser = one_of::<State>())]
    state: Option<State>,
    /// Only junk
    #[arg(long)]
    junk: bool,
    /// Only those that a report counts: no held leads, junk or test leads
    #[arg(long)]
    reported: bool,
    /// Arrived since a date (2026-07-15), a time (2026-07-15T10:30) or a duration ago (7d)
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Arrived until then, written like --since; a date includes that day
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// A month, such as 2026-11, or `last`
    #[arg(long)]
    month: Option<String>,
    /// Only the newest N
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

impl Filter {
    pub fn selection(&self) -> Selection {
        // The struct is destructured, so that the compiler notices a new flag that is left out.
        let Self {
            clients,
            form,
            id,
            person,
            search,
            state,
            junk,
            reported,
            since,
            until,
            month,
            limit: _,
        } = self;
        let mut selection = Selection::default();
        selection.add(Key::Client, &clients.client);
        selection.add(Key::Form, form);
        selection.add(Key::Id, id);
        selection.add(Key::Person, person);
        selection.add(Key::Search, search);
        selection.add(Key::State, state.map(State::as_str));
        selection.add(Key::Junk, junk.then_some(true));
        selection.add(Key::Reported, reported.then_some(true));
        selection.add(Key::Since, since);
        selection.add(Key::Until, until);
        selection.add(Key::Month, month);
        selection
    }

    pub fn most(&self) -> usize {
        self.limit.unwrap_or(usize::MAX)
    }
}
