//! The console's erasure: a preview, and then exactly what was ticked on it.

use axum::response::Redirect;
use minijinja::{Value, context};
use serde::Deserialize;
use url::form_urlencoded;

use super::Console;
use super::leads::row;
use super::memory::Notice;
use super::once::Posted;
use super::query::{Query, stored_lead};
use super::render::{Page, View};
use super::trouble::Trouble;
use crate::actions::erase::{self, Found, Plan};
use crate::actions::reference::Reference;
use crate::actions::selection::Key;
use crate::words::{Phrase, phrase};

async fn plan(console: &Console, mut query: Query) -> Result<Plan, Trouble> {
    // From a lead's page, its kept requests go with it.
    if let Some(lead) = query.lead.take() {
        let stored = stored_lead(console, lead).await?;
        let id = stored.parse(&console.setup.get().config)?.id;
        for (key, value) in [(Key::Id, id), (Key::Form, stored.form.to_string())] {
            query.selection.remove(key);
            query.selection.add(key, [value]);
        }
    }
    let selection = &query.selection;
    // A script's unset variable or mistyped name must not widen an erasure to a whole form.
    let names_nobody = !selection.has(Key::Id) && !selection.has(Key::Person);
    if names_nobody && let Some(name) = query.empty.as_ref().or(query.unknown.as_ref()) {
        return Err(Trouble::bad_request(phrase!(
            "empty-or-no-filter",
            name = Phrase::verbatim(name)
        )));
    }
    let setup = console.setup.get();
    let spool = console.spool.as_ref();
    Ok(erase::plan(&console.store, spool, &setup, selection, usize::MAX).await?)
}

fn joined(references: &[Reference]) -> String {
    let written: Vec<String> = references.iter().map(Reference::to_string).collect();
    written.join(" ")
}

pub async fn preview(view: View, query: Query) -> Page {
    let plan = plan(&view.console, query.clone()).await?;
    let rows = |leads: &[Found]| -> Value {
        leads
            .iter()
            .map(|found| context! { field => found.field.as_deref(), ..row(&found.listed, &view) })
            .collect()
    };
    let selection = &query.selection;
    let data = context! {
        count => plan.leads.len(),
        leads => rows(&plan.shown),
        unshown => joined(plan.leads.get(plan.shown.len()..).unwrap_or_default()),
        requests => joined(&plan.requests),
        request_count => plan.requests.len(),
        mentions => rows(&plan.mentions),
        linked => rows(&plan.linked),
        is_ambiguous => plan.is_ambiguous,
        is_person => selection.has(Key::Person),
        forms => selection.values(Key::Form).join(", "),
        back => query.back.as_deref().unwrap_or("/leads"),
    };
    view.render("erase.html", data)
}

#[derive(Deserialize)]
pub struct Confirmation {
    /// Without it, the form is a script's, and names its leads by filters.
    previewed: Option<bool>,
}

/// Those in every field of this name.
fn references_in(form: &[u8], field: &str) -> Result<Vec<Reference>, Trouble> {
    let mut references = Vec::new();
    for (_, value) in form_urlencoded::parse(form).filter(|(name, _)| name == field) {
        for written in value.split_whitespace() {
            let reference = written.parse();
            references.push(reference.map_err(|_| Trouble::bad_request(phrase!("not-a-number")))?);
        }
    }
    Ok(references)
}

pub async fn erase(Posted(confirmation, click): Posted<Confirmation>) -> Result<Redirect, Trouble> {
    let form = click.body.clone();
    let action = async move |console: Console| {
        let store = &console.store;
        let mut going = Plan::default();
        if confirmation.previewed.is_some() {
            going.leads = references_in(&form, "leads")?;
            going.requests = references_in(&form, "requests")?;
        } else {
            going = plan(&console, Query::parse(&form, &console)?).await?;
            if going.is_ambiguous {
                return Err(Trouble::new("erase-ambiguous"));
            }
        }
        let erased = erase::carry_out(store, &going.leads, &going.requests).await?;
        Ok(match erased.leads {
            0 => Notice::new("done-removed", erased.requests, Phrase::verbatim("–")),
            leads => Notice::counted("done-erased", leads),
        })
    };
    click.perform("/leads", action).await
}
