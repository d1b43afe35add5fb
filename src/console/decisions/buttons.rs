//! A group's buttons. A row's acts at once. What takes all the rest, or cannot be undone, asks first.

use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::show;
use crate::actions::decisions::{self, Decided, Decision, Group, Picked, Rows, Wanted, Why};
use crate::actions::reference::Reference;
use crate::actions::waiting::Explainer;
use crate::console::Console;
use crate::console::error::PageError;
use crate::console::memory::{Notice, Outcome};
use crate::console::once::Posted;
use crate::console::render::{Page, View};
use crate::setup::Setup;
use crate::store::Store;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

/// How many of the rows a question shows.
const EXAMPLES: usize = 5;

/// A group as its page showed it, and the button that was pressed.
#[derive(Serialize, Deserialize)]
pub struct Pressed {
    group: String,
    decided: Option<String>,
    form: Option<Name>,
    search: Option<String>,
    /// Removing a form's last request dismisses its losses up to this time.
    as_of: Option<Timestamp>,
    decision: Decision,
    row: Option<Reference>,
    /// The decision is for all rows up to this one.
    last: Option<Reference>,
    /// How many rows the question was about, once it has been answered.
    count: Option<i64>,
}

impl Pressed {
    /// Returns `None` if the whole group has been dealt with.
    async fn group(&self, store: &Store, setup: &Setup) -> anyhow::Result<Option<Group>> {
        let wanted = Wanted {
            is_decided: self.decided.is_some(),
            id: Some(self.group.clone()),
            form: self.form.clone(),
            ..Wanted::default()
        };
        Ok(decisions::groups(store, setup, &wanted).await?.pop())
    }

    async fn rows<'a>(
        &'a self,
        store: &'a Store,
        setup: &'a Setup,
        group: &'a Group,
    ) -> Result<Rows<'a>, PageError> {
        let search = self.search.as_deref().map(str::trim);
        let picked = match (self.row, self.last) {
            (Some(row), None) => Picked::Row(row),
            (None, Some(last)) if search != Some("") => Picked::UpTo(last),
            _ => return Err(PageError::new("malformed-request")),
        };
        Ok(Rows::new(store, setup, group, search)
            .taken_by(self.decision, picked)
            .await?)
    }

    fn must_ask(&self) -> bool {
        self.last.is_some() || self.decision == Decision::Remove
    }
}

pub async fn decide(
    view: View,
    Posted(pressed, click): Posted<Pressed>,
) -> Result<Response, PageError> {
    let store = &view.console.store;
    if pressed.must_ask()
        && pressed.count.is_none()
        && let Some(group) = pressed.group(store, &view.setup).await?
    {
        let rows = pressed.rows(store, &view.setup, &group).await?;
        let count = rows.count().await?;
        if count > 0 {
            let back = click.back().unwrap_or("/decisions");
            return Ok(ask(&pressed, &rows, count, back, &view)
                .await?
                .into_response());
        }
    }
    let work = async move |console: Console| carry_out(&console, &pressed).await;
    Ok(click.perform("/decisions", work).await?.into_response())
}

async fn carry_out(console: &Console, pressed: &Pressed) -> Outcome {
    let setup = console.setup.get();
    let Some(group) = pressed.group(&console.store, &setup).await? else {
        return Ok(Notice::unchanged(phrase!("done-nothing")));
    };
    let rows = pressed.rows(&console.store, &setup, &group).await?;
    // An older lead may have joined the group since the question was asked.
    if pressed.must_ask() && rows.count().await? > pressed.count.unwrap_or(0) {
        return Ok(Notice::unchanged(phrase!("done-group-grew")));
    }
    let shown_at = pressed.as_of.unwrap_or(Timestamp::MIN);
    let count = match rows.decide(pressed.decision, shown_at).await? {
        Decided::Changed(count) => count,
        Decided::Accepted(report) => return Ok(Notice::of_report(&report)),
    };
    let name = match &group.why {
        Why::Stopped(stop) => stop.destination().map(|to| setup.destination_name(to)),
        Why::Refused(refusal) => Some(refusal.form.clone()),
    };
    Ok(match (pressed.decision, name) {
        (Decision::Retry, Some(to)) => Notice::queued(count, &to, &setup),
        (Decision::Cancel, Some(to)) => Notice::new("done-cancelled", count, &to),
        (Decision::Remove, Some(form)) => Notice::new("done-removed", count, &form),
        (Decision::Junk, _) => Notice::counted("done-junk", count),
        _ => Notice::counted("done-released", count),
    })
}

async fn ask(pressed: &Pressed, rows: &Rows<'_>, count: i64, back: &str, view: &View) -> Page {
    let locale = &view.setup.config.locale;
    let (question, undoing) = match pressed.decision {
        Decision::Release => (phrase!("ask-release"), phrase!("undo-sending")),
        Decision::Retry => (phrase!("ask-retry"), phrase!("undo-sending")),
        Decision::Junk => (phrase!("ask-junk"), phrase!("undo-junk")),
        Decision::Cancel => (phrase!("ask-cancel"), phrase!("undo-cancel")),
        Decision::Accept => (phrase!("ask-accept"), phrase!("undo-sending")),
        Decision::Remove => (phrase!("ask-remove"), phrase!("undo-remove")),
    };
    let examples = rows.list(0, EXAMPLES).await?;
    let explainer = Explainer::new(rows.store, rows.setup).await?;
    let example = |row| show::row(row, &explainer, view);
    let data = context! {
        question => question.with("count", Phrase::Count(count)).word(locale),
        undoing => undoing.word(locale),
        count,
        pressed => Serde(pressed),
        examples => examples.iter().map(example).collect::<Value>(),
        group => show::group(rows, rows.group.count, view),
        back,
    };
    view.render("question.html", data)
}
