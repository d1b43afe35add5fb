//! How each client and each form stands: its problems, what waits for a decision, and its figures.

use indexmap::IndexSet;
use strum::IntoStaticStr;

use super::activity::{Activities, Activity};
use super::awaiting::Awaiting;
use crate::config::{Ability, Config};
use crate::problem::{Kind, Problem, Subject};
use crate::store::Origin;
use crate::support::name::Name;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ClientOrForm {
    Client(Name),
    Form(Origin),
}

impl ClientOrForm {
    pub fn client(&self) -> Option<&Name> {
        match self {
            Self::Client(client) => Some(client),
            Self::Form(origin) => origin.client.as_ref(),
        }
    }

    pub fn has(&self, origin: &Origin) -> bool {
        match self {
            Self::Client(client) => origin.client.as_ref() == Some(client),
            Self::Form(own) => own == origin,
        }
    }

    /// A problem of the whole installation belongs to no client or form.
    fn has_problem(&self, problem: &Problem) -> bool {
        match self {
            Self::Client(client) => problem.clients.contains(client),
            Self::Form(origin) => problem
                .forms
                .iter()
                .any(|form| Name::new(form) == origin.form),
        }
    }

    pub fn note(&self, config: &Config) -> Option<Note> {
        let form = match self {
            Self::Client(name) => {
                return (!config.clients.contains_key(name)).then_some(Note::NotConfigured);
            }
            Self::Form(Origin { form, client }) => config.form_under(form, client.as_ref()),
        };
        let Some(form) = form else {
            return Some(Note::NotConfigured);
        };
        match &form.deliver_to[..] {
            _ if form.ability != Ability::Delivers => Some(Note::HasMistake),
            [] => Some(Note::OnlyStored),
            [only] if *only == Name::log() => Some(Note::OnlyLogs),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Note {
    NotConfigured,
    /// Where its leads go is not known.
    HasMistake,
    OnlyStored,
    OnlyLogs,
}

pub struct Overview<'a> {
    pub config: &'a Config,
    pub problems: Vec<Problem>,
    pub awaiting: &'a Awaiting,
    /// `None` if the store did not answer in time.
    pub activities: Option<Activities>,
}

impl Overview<'_> {
    pub fn has_kind(&self, kind: Kind) -> bool {
        self.problems.iter().any(|problem| problem.kind == kind)
    }

    /// Its own, and those that touch everybody.
    pub fn problems_of(&self, whose: Option<&ClientOrForm>) -> Vec<&Problem> {
        let concerns = |problem: &&Problem| {
            matches!(
                problem.kind.traits().subject,
                Subject::Installation | Subject::Time
            ) || whose.is_none_or(|whose| whose.has_problem(problem))
        };
        self.problems.iter().filter(concerns).collect()
    }

    /// No row may look well while no lead can come in.
    pub fn has_problem(&self, whose: &ClientOrForm) -> bool {
        self.has_kind(Kind::Unreachable) || self.problems.iter().any(|it| whose.has_problem(it))
    }

    pub fn awaiting(&self, whose: Option<&ClientOrForm>) -> Awaiting {
        self.awaiting
            .only(|origin| whose.is_none_or(|whose| whose.has(origin)))
    }

    pub fn activity(&self, whose: &ClientOrForm) -> Option<Activity> {
        Some(self.activities.as_ref()?.sum(|origin| whose.has(origin)))
    }

    /// In the order of `by_urgency`.
    pub fn clients(&self) -> Vec<ClientOrForm> {
        let configured = self
            .config
            .clients
            .keys()
            .filter(|_| self.activities.is_some());
        let of_forms = self.origins().filter_map(|origin| origin.client.as_ref());
        let clients: IndexSet<&Name> = configured.chain(of_forms).collect();
        self.by_urgency(clients.into_iter().cloned().map(ClientOrForm::Client))
    }

    /// With `None`, the forms that have no client.
    pub fn forms_of(&self, client: Option<&Name>) -> Vec<ClientOrForm> {
        let origins = self
            .origins()
            .filter(|origin| origin.client.as_ref() == client);
        self.by_urgency(origins.cloned().map(ClientOrForm::Form))
    }

    /// The forms that are configured, have had a lead lately, or have one waiting.
    fn origins(&self) -> impl Iterator<Item = &Origin> {
        let all = self.activities.iter().flat_map(Activities::origins);
        all.filter(|&origin| {
            let whose = ClientOrForm::Form(origin.clone());
            whose.note(self.config) != Some(Note::NotConfigured)
                || self
                    .activity(&whose)
                    .is_some_and(|it| it.this_month + it.last_month > 0)
                || self.awaiting(Some(&whose)).total() > 0
        })
    }

    /// Those with a problem come first, and then those with leads that wait for a decision.
    fn by_urgency(&self, rows: impl Iterator<Item = ClientOrForm>) -> Vec<ClientOrForm> {
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_cached_key(|whose| {
            (
                !self.has_problem(whose),
                self.awaiting(Some(whose)).total() == 0,
            )
        });
        rows
    }
}
