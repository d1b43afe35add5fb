//! A group's buttons. What reaches beyond the ticked rows, or cannot be undone, asks first.

use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::{given, show};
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
#[derive(Deserialize)]
pub struct Pressed {
    group: String,
    #[serde(default)]
    decided: bool,
    form: Option<String>,
    search: Option<String>,
    as_of: Timestamp,
    last: i64,
    /// A decision that applies to the ticked rows.
    decision: Option<Decision>,
    /// A decision that applies to all the rows that are not ticked.
    rest: Option<Decision>,
    #[serde(default)]
    confirmed: bool,
}

impl Pressed {
    /// Returns `None` if the whole group has been dealt with.
    async fn group(&self, store: &Store, setup: &Setup) -> anyhow::Result<Option<Group>> {
        let wanted = Wanted {
            is_decided: self.decided,
            id: Some(self.group.clone()),
            form: given(self.form.as_ref()).map(Name::new),
            ..Wanted::default()
        };
        Ok(decisions::groups(store, &setup.config, &wanted)
            .await?
            .pop())
    }

    fn rows<'a>(&'a self, store: &'a Store, setup: &'a Setup, group: &'a Group) -> Rows<'a> {
        Rows {
            store,
            setup,
            group,
            search: given(self.search.as_ref()),
            as_of: Some(self.as_of),
            last_number: self.last,
        }
    }
}

pub async fn decide(
    view: View,
    Posted(pressed, click): Posted<Pressed>,
) -> Result<Response, PageError> {
    let ticked = click.references("rows")?;
    let is_nothing_ticked = ticked.is_empty() && pressed.rest.is_none();
    let (decision, picked) = match (pressed.decision, pressed.rest) {
        (Some(decision), None) => (decision, Picked::These(ticked)),
        (None, Some(decision)) => (decision, Picked::AllBut(ticked)),
        _ => return Err(PageError::bad_request(phrase!("decision-is-not-offered"))),
    };
    let must_ask = !pressed.confirmed && (pressed.rest.is_some() || decision == Decision::Remove);
    let store = &view.console.store;
    if must_ask && let Some(group) = pressed.group(store, &view.setup).await? {
        let rows = pressed.rows(store, &view.setup, &group);
        let count = rows.preview(decision, &picked).await?;
        if count > 0 {
            let question = Question {
                pressed: &pressed,
                decision,
                picked: &picked,
                count,
                back: click.back().unwrap_or("/decisions"),
            };
            return Ok(question.ask(&rows, &view).await?.into_response());
        }
    }
    let action = async move |console: Console| {
        if is_nothing_ticked {
            Ok(Notice::unchanged(phrase!("done-nothing-ticked")))
        } else if must_ask {
            Ok(Notice::unchanged(phrase!("done-nothing")))
        } else {
            carry_out(&console, &pressed, decision, &picked).await
        }
    };
    Ok(click.perform("/decisions", action).await?.into_response())
}

async fn carry_out(
    console: &Console,
    pressed: &Pressed,
    decision: Decision,
    picked: &Picked,
) -> Outcome {
    let setup = console.setup.get();
    let Some(group) = pressed.group(&console.store, &setup).await? else {
        return Ok(Notice::unchanged(phrase!("done-nothing")));
    };
    let rows = pressed.rows(&console.store, &setup, &group);
    let count = match rows.decide(decision, picked).await? {
        Decided::Changed(count) => count,
        Decided::Accepted(report) => return Ok(Notice::of_report(&report)),
    };
    let name = match &group.why {
        Why::Stopped(stop) => stop.destination().map(|to| setup.destination_name(to)),
        Why::Refused(refusal) => Some(refusal.form.clone()),
    };
    Ok(match (decision, name) {
        (Decision::Retry, Some(to)) => Notice::queued(count, &to, &setup),
        (Decision::Cancel, Some(to)) => Notice::new("done-cancelled", count, &to),
        (Decision::Remove, Some(form)) => Notice::new("done-removed", count, &form),
        (Decision::Junk, _) => Notice::counted("done-junk", count),
        _ => Notice::counted("done-released", count),
    })
}

struct Question<'a> {
    pressed: &'a Pressed,
    decision: Decision,
    picked: &'a Picked,
    count: usize,
    back: &'a str,
}

impl Question<'_> {
    async fn ask(&self, rows: &Rows<'_>, view: &View) -> Page {
        let locale = &view.setup.config.locale;
        let (question, undoing) = match self.decision {
            Decision::Release => (phrase!("ask-release"), phrase!("undo-sending")),
            Decision::Retry => (phrase!("ask-retry"), phrase!("undo-sending")),
            Decision::Junk => (phrase!("ask-junk"), phrase!("undo-junk")),
            Decision::Cancel => (phrase!("ask-cancel"), phrase!("undo-cancel")),
            Decision::Accept => (phrase!("ask-accept"), phrase!("undo-sending")),
            Decision::Remove => (phrase!("ask-remove"), phrase!("undo-remove")),
        };
        let (Picked::These(ticked) | Picked::AllBut(ticked)) = self.picked;
        let is_rest = self.pressed.rest.is_some();
        let mut examples = rows.list(None, super::ROWS_ALONE + EXAMPLES).await?;
        examples.retain(|row| ticked.contains(&row.reference) != is_rest);
        examples.truncate(EXAMPLES);
        let explainer = Explainer::new(rows.store, rows.setup).await?;
        let example = |row| show::row(row, &explainer, view);
        let ticked: Vec<String> = ticked.iter().map(Reference::to_string).collect();
        let data = context! {
            question => question.with("count", Phrase::count(self.count)).word(locale),
            undoing => undoing.word(locale),
            count => self.count,
            decision => Serde(&self.decision),
            is_rest,
            ticked => Serde(&ticked),
            examples => examples.iter().map(example).collect::<Value>(),
            group => show::group(rows.group, rows.group.count, view),
            is_decided => self.pressed.decided,
            form => self.pressed.form.as_deref(),
            search => rows.search,
            shown_at => self.pressed.as_of.to_string(),
            last => self.pressed.last,
            back => self.back,
        };
        view.render("question.html", data)
    }
}
