//! The console's erasure: a preview, and then exactly what was ticked on it.

use axum::response::Redirect;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;
use url::form_urlencoded;

use super::Console;
use super::leads::row;
use super::memory::Notice;
use super::once::Posted;
use super::query::{InPath, Query, stored_lead};
use super::render::{Page, View};
use super::trouble::Trouble;
use crate::actions::erase::{self, Erased, FoundLead, FoundRequest, Group, Plan, Planner};
use crate::actions::reference::Reference;
use crate::actions::selection::Key;
use crate::lead::person::Person;
use crate::setup::Setup;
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
    let planner = planner(console, &setup);
    Ok(planner.plan(selection, usize::MAX, &[]).await?)
}

fn planner<'a>(console: &'a Console, setup: &'a Setup) -> Planner<'a> {
    Planner {
        store: &console.store,
        spool: console.spool.as_ref(),
        setup,
    }
}

pub async fn preview(view: View, query: Query) -> Page {
    let plan = plan(&view.console, query.clone()).await?;
    let scope = context! {
        is_person => query.selection.has(Key::Person),
        clients => query.selection.values(Key::Client).join(", "),
        forms => query.selection.values(Key::Form).join(", "),
    };
    show(&view, &plan, scope, query.back.as_deref())
}

/// For whoever sent this lead. The address holds only the lead's number.
pub async fn preview_sender(view: View, InPath(lead): InPath, query: Query) -> Page {
    let stored = stored_lead(&view.console, lead).await?;
    let lead = stored.parse(&view.setup.config)?;
    let planner = planner(&view.console, &view.setup);
    let plan = planner.plan_for_sender(&lead).await?;
    let scope = context! {
        is_person => !Person::all_of(&lead).is_empty(),
        clients => lead.client.as_ref().map(ToString::to_string),
    };
    show(&view, &plan, scope, query.back.as_deref())
}

fn show(view: &View, plan: &Plan, scope: Value, back: Option<&str>) -> Page {
    let back = back.unwrap_or("/leads");
    let config = &view.setup.config;
    let taken = plan.going.forms().sentences(config);
    let data = context! {
        taken => taken.iter().map(|forms| forms.word(&config.locale)).collect::<Value>(),
        going => listing(&plan.going, view, back),
        linked => listing(&plan.linked, view, back),
        others => listing(&plan.others, view, back),
        mentions => listing(&plan.mentions, view, back),
        is_ambiguous => plan.is_ambiguous,
        has_unfollowed_links => plan.has_unfollowed_links,
        back,
        ..scope
    };
    view.render("erase.html", data)
}

/// `None` for an empty group.
fn listing(group: &Group, view: &View, back: &str) -> Option<Value> {
    let lead = |found: &FoundLead| context! { field => found.field.as_deref(), ..row(&found.listed, view) };
    let request = |found: &FoundRequest| {
        context! {
            reference => found.reference.to_string(),
            number => found.number,
            verified => found.verified,
            form => view.setup.config.form_title(&found.form),
            received => found.received_at.to_string(),
            contact => Serde(&found.contact),
            field => found.sender.field.as_deref(),
        }
    };
    let unshown: Vec<String> = group
        .unshown_leads
        .iter()
        .map(Reference::to_string)
        .collect();
    (!group.is_empty()).then(|| {
        context! {
            count => group.lead_count(),
            leads => group.leads.iter().map(lead).collect::<Value>(),
            unshown => unshown.join(" "),
            requests => group.requests.iter().map(request).collect::<Value>(),
            back,
        }
    })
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
        let (leads, requests) = if confirmation.previewed.is_some() {
            (
                references_in(&form, "leads")?,
                references_in(&form, "requests")?,
            )
        } else {
            let plan = plan(&console, Query::parse(&form, &console)?).await?;
            if plan.is_ambiguous {
                return Err(Trouble::new("erase-ambiguous"));
            }
            (
                plan.going.lead_references(),
                plan.going.request_references(),
            )
        };
        let erased = erase::carry_out(&console.store, &leads, &requests).await?;
        Ok(notice(&erased))
    };
    click.perform("/leads", action).await
}

fn notice(erased: &Erased) -> Notice {
    let requests = phrase!("requests", count = Phrase::count(erased.requests));
    let done = match (erased.leads, erased.requests) {
        (leads, 0) => Notice::counted("done-erased", leads),
        (0, requests) => Notice::counted("done-erased-requests", requests),
        (leads, _) => Notice::new("done-erased-both", leads, requests),
    };
    match erased.missed_requests {
        0 => done,
        missed => Notice::new("done-erased-but-missed", missed, done.0),
    }
}
