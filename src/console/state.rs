//! What the first page and a client's page both show. Neither waits long for the store.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};
use tokio::time::error::Elapsed;
use tokio::time::timeout_at;
use url::form_urlencoded::byte_serialize;

use super::problems;
use super::render::{STORE_WITHIN, View};
use crate::actions::activity::Activities;
use crate::actions::awaiting::Awaiting;
use crate::config::TitlesOnly;
use crate::monitor::Evidence;
use crate::problem::{Kind, Problem, Subject, Titles};
use crate::store::Origin;
use crate::support::name::Name;
use crate::words::phrase;

/// A client or a form. Each has a row on the first page, and a page of its own.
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
    pub fn has_problem(&self, problem: &Problem) -> bool {
        match self {
            Self::Client(client) => problem.clients.contains(client),
            Self::Form(origin) => {
                let mut forms = problem.forms.iter();
                forms.any(|form| Name::new(form) == origin.form)
            }
        }
    }
}

pub struct State<'a> {
    view: &'a View,
    pub problems: Vec<Problem>,
    /// This is `None` if the store did not answer in time.
    pub activities: Option<Activities>,
    is_late: bool,
}

impl<'a> State<'a> {
    /// Reads the shared state and the page's `own` data, under one deadline.
    pub async fn read<T>(
        view: &'a View,
        own: impl Future<Output = Result<T>>,
    ) -> (Self, Option<T>) {
        let console = &view.console;
        let activities = Activities::read(&console.store, &view.setup.config, view.now);
        let (evidence, activities, own) = tokio::join!(
            timeout_at(view.deadline, console.monitor.fresh_evidence(view.now)),
            timeout_at(view.deadline, activities),
            timeout_at(view.deadline, own)
        );
        let mut evidence = evidence.unwrap_or_else(|_| {
            let mut known = console.monitor.evidence();
            known.add_store_error(&phrase!("store-is-late", span = STORE_WITHIN).into());
            known
        });
        let is_late = activities.is_err() || own.is_err();
        let activities = in_time(activities, &mut evidence);
        let own = in_time(own, &mut evidence);
        let state = Self {
            view,
            problems: evidence.problems(&view.setup),
            activities,
            is_late,
        };
        (state, own)
    }

    pub fn has_kind(&self, kind: Kind) -> bool {
        self.problems.iter().any(|problem| problem.kind == kind)
    }

    /// Returns what both pages show. `whose` limits the problems to its own and the general ones.
    pub fn common(&self, whose: Option<&ClientOrForm>) -> Value {
        let view = self.view;
        let concerns = |problem: &&Problem| {
            let is_general = matches!(
                problem.kind.traits().subject,
                Subject::Installation | Subject::Time
            );
            is_general || whose.is_none_or(|whose| whose.has_problem(problem))
        };
        let problems = self.problems.iter().filter(concerns);
        let waiting = self.awaiting(whose).sentences();
        context! {
            problems => problems.map(|it| problems::show(it, view)).collect::<Value>(),
            waiting => waiting.iter().map(|it| view.word(it)).collect::<Value>(),
            file => view.setup.config.file_of_client(whose.and_then(ClientOrForm::client)),
            store => context! {
                is_late => self.is_late,
                is_away => self.has_kind(Kind::StoreUnavailable),
                can_spool => view.console.monitor.can_spool(),
            },
        }
    }

    fn awaiting(&self, whose: Option<&ClientOrForm>) -> Awaiting {
        let all = &self.view.awaiting;
        all.only(|origin| whose.is_none_or(|whose| whose.has(origin)))
    }

    /// Lists the forms that are configured, have had a lead lately, or have one waiting.
    pub fn origins(&self) -> Vec<&Origin> {
        let Some(activities) = &self.activities else {
            return Vec::new();
        };
        let is_current = |origin: &&Origin| {
            let whose = ClientOrForm::Form((*origin).clone());
            let activity = activities.sum(|other| other == *origin);
            self.is_configured(&whose)
                || activity.this_month + activity.last_month > 0
                || self.awaiting(Some(&whose)).total() > 0
        };
        activities.origins().filter(is_current).collect()
    }

    /// Rows with a problem come first, and then rows with leads that wait for a decision.
    pub fn rows(&self, rows: impl IntoIterator<Item = ClientOrForm>) -> Value {
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_cached_key(|whose| {
            let waits = self.awaiting(Some(whose)).total() > 0;
            (!self.has_problem(whose), !waits)
        });
        rows.iter().map(|whose| self.row(whose)).collect()
    }

    pub fn row(&self, whose: &ClientOrForm) -> Value {
        let titles = TitlesOnly(&self.view.setup.config);
        let encoded = |name: &Name| byte_serialize(name.to_string().as_bytes()).collect::<String>();
        let (title, link) = match whose {
            ClientOrForm::Client(name) => (
                titles.of_client(name),
                format!("/clients/{}", encoded(name)),
            ),
            ClientOrForm::Form(origin) if self.is_configured(whose) => (
                titles.of_form(&origin.form, origin.client.as_slice()),
                format!("/forms/{}", encoded(&origin.form)),
            ),
            ClientOrForm::Form(Origin { form, client }) => {
                let client = client.as_ref().map(encoded).unwrap_or_default();
                let link = format!("/leads?form={}&client={client}", encoded(form));
                (form.to_string(), link)
            }
        };
        let activities = self.activities.as_ref();
        let activity = activities.map(|all| all.sum(|origin| whose.has(origin)));
        context! {
            title,
            link,
            has_problem => self.has_problem(whose),
            to_decide => self.awaiting(Some(whose)).total(),
            note => self.note(whose),
            activity => Value::from(Serde(activity)),
        }
    }

    /// No row may look well while no lead can come in.
    fn has_problem(&self, whose: &ClientOrForm) -> bool {
        self.has_kind(Kind::Unreachable) || self.problems.iter().any(|it| whose.has_problem(it))
    }

    fn is_configured(&self, whose: &ClientOrForm) -> bool {
        let config = &self.view.setup.config;
        match whose {
            ClientOrForm::Client(name) => config.clients.contains_key(name),
            ClientOrForm::Form(Origin { form, client }) => {
                config.form_under(form, client.as_ref()).is_some()
            }
        }
    }

    fn note(&self, whose: &ClientOrForm) -> Option<&'static str> {
        if !self.is_configured(whose) {
            return Some("not-configured");
        }
        let ClientOrForm::Form(origin) = whose else {
            return None;
        };
        match &self.view.setup.config.forms.get(&origin.form)?.deliver_to[..] {
            [] => Some("only-stored"),
            [only] if *only == Name::log() => Some("only-logs"),
            _ => None,
        }
    }
}

/// Returns the store's answer if it came in time, and adds any error to the evidence.
fn in_time<T>(answer: Result<Result<T>, Elapsed>, evidence: &mut Evidence) -> Option<T> {
    if let Ok(Err(error)) = &answer {
        evidence.add_store_error(error);
    }
    answer.ok()?.ok()
}
