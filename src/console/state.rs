//! What the first page and a client's page both show. Neither waits long for the store.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};
use tokio::time::error::Elapsed;
use tokio::time::timeout_at;
use url::form_urlencoded::byte_serialize;

use super::pager::Pager;
use super::problems;
use super::query::address;
use super::render::{STORE_WITHIN, View};
use crate::actions::activity::Activities;
use crate::actions::overview::{ClientOrForm, Note, Overview};
use crate::config::TitlesOnly;
use crate::monitor::Evidence;
use crate::problem::{Kind, Titles};
use crate::store::Origin;
use crate::support::month::Month;
use crate::support::name::Name;
use crate::words::phrase;

const PROBLEMS_A_PAGE: usize = 25;
const ROWS_A_PAGE: usize = 40;

pub struct State<'a> {
    view: &'a View,
    pub overview: Overview<'a>,
    pager: Pager<'a>,
    is_late: bool,
}

impl<'a> State<'a> {
    /// Reads the shared state and the page's `own` data, under one deadline.
    pub async fn read<T>(
        view: &'a View,
        whose: Option<&ClientOrForm>,
        own: impl Future<Output = Result<T>>,
    ) -> (Self, Option<T>) {
        let console = &view.console;
        let config = &view.setup.config;
        let is_wanted = |origin: &Origin| whose.is_none_or(|whose| whose.has(origin));
        let (evidence, activities, own) = tokio::join!(
            timeout_at(view.deadline, console.monitor.fresh_evidence(view.now)),
            timeout_at(
                view.deadline,
                Activities::read(&console.store, config, view.now, is_wanted)
            ),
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
        let overview = Overview {
            config,
            problems: evidence.problems(&view.setup),
            awaiting: &view.awaiting,
            activities,
        };
        (
            Self {
                view,
                overview,
                pager: Pager::new(view),
                is_late,
            },
            own,
        )
    }

    /// Returns what both pages show. It comes last, since its links turn every list.
    pub fn common(mut self, whose: Option<&ClientOrForm>) -> Value {
        let view = self.view;
        let all = self.overview.problems_of(whose);
        let problems = self.pager.share(&all, PROBLEMS_A_PAGE).iter();
        let waiting = self.overview.awaiting(whose).sentences();
        context! {
            problem_count => all.len(),
            problems => problems.map(|it| problems::show(it, view)).collect::<Value>(),
            waiting => waiting.iter().map(|it| view.word(it)).collect::<Value>(),
            file => view.setup.config.file_of_client(whose.and_then(ClientOrForm::client)),
            pages => self.pager.links(),
            store => context! {
                is_late => self.is_late,
                is_away => self.overview.has_kind(Kind::StoreUnavailable),
                can_spool => view.console.monitor.can_spool(),
            },
        }
    }

    pub fn rows(&mut self, all: &[ClientOrForm]) -> Value {
        let shown = self.pager.share(all, ROWS_A_PAGE);
        shown.iter().map(|whose| self.row(whose)).collect()
    }

    pub fn row(&self, whose: &ClientOrForm) -> Value {
        let config = self.overview.config;
        let titles = TitlesOnly(config);
        let note = whose.note(config);
        let encoded = |name: &Name| byte_serialize(name.to_string().as_bytes()).collect::<String>();
        let mut filter = Vec::from_iter(whose.client().map(|name| ("client", name.to_string())));
        let (title, link) = match whose {
            ClientOrForm::Client(name) => (
                titles.of_client(name),
                format!("/clients/{}", encoded(name)),
            ),
            ClientOrForm::Form(Origin { form, client }) => {
                filter.push(("form", form.to_string()));
                match note {
                    Some(Note::NotConfigured) => {
                        (form.to_string(), address("/leads", filter.clone()))
                    }
                    _ => (
                        titles.of_form(form, client.as_slice()),
                        format!("/forms/{}", encoded(form)),
                    ),
                }
            }
        };
        let this_month = Month::of(self.view.now, &config.locale.timezone);
        let counted_in = |month: Month| {
            let of_month = [("month", month.to_string()), ("reported", true.to_string())];
            address("/leads", [&filter[..], &of_month].concat())
        };
        context! {
            title,
            link,
            has_problem => self.overview.has_problem(whose),
            to_decide => self.overview.awaiting(Some(whose)).total(),
            note => note.map(<&str>::from),
            activity => Value::from(Serde(self.overview.activity(whose))),
            this_month => counted_in(this_month),
            last_month => counted_in(this_month.plus(-1)),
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
