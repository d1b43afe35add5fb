//! The console's erasure: a preview, and then exactly what was ticked on it.

use axum::response::{IntoResponse, Response};
use minijinja::value::{Serde, merge_maps};
use minijinja::{Value, context};
use serde::Deserialize;

use super::Console;
use super::error::PageError;
use super::leads::row;
use super::memory::{Batch, Notice};
use super::once::Posted;
use super::query::{InPath, Query, address, stored_lead};
use super::render::{Page, View};
use crate::actions::erase::{self, Erased, FoundLead, FoundRequest, Group, Plan, Planner};
use crate::actions::reference::Reference;
use crate::actions::selection::Key;
use crate::lead::person::Person;
use crate::setup::Setup;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

async fn plan(console: &Console, mut query: Query) -> Result<Plan, PageError> {
    // The lead is selected by its form and id, so that its kept requests are erased too.
    if let Some(lead) = query.lead.take() {
        let stored = stored_lead(console, lead).await?;
        let id = stored.parse(&console.setup.get().config)?.id;
        for (key, value) in [(Key::Id, id), (Key::Form, stored.form.to_string())] {
            query.selection.remove(key);
            query.selection.add(key, [value]);
        }
    }
    query.require_known()?;
    let setup = console.setup.get();
    let planner = planner(console, &setup);
    Ok(planner.plan(&query.selection, usize::MAX, &[]).await?)
}

pub fn planner<'a>(console: &'a Console, setup: &'a Setup) -> Planner<'a> {
    Planner {
        store: &console.store,
        spool: console.spool.as_ref(),
        setup,
    }
}

pub async fn preview(view: View, query: Query) -> Page {
    let plan = plan(&view.console, query.clone()).await?;
    let config = &view.setup.config;
    let selection = &query.selection;
    let titles = |key, title: &dyn Fn(&Name) -> String| {
        let names = selection.values(key).iter().map(|name| Name::new(name));
        Vec::from_iter(names.map(|name| title(&name))).join(", ")
    };
    let is_person = selection.has(Key::Person);
    let is_search = selection.has(Key::Search);
    let mut unconfined = query.clone();
    unconfined.remove(Key::Client);
    unconfined.remove(Key::Form);
    let is_confined =
        (is_person || is_search) && (selection.has(Key::Client) || selection.has(Key::Form));
    let extra = context! {
        is_person,
        // A search also finds namesakes, and whoever mentions the words.
        is_search,
        everywhere => is_confined.then(|| unconfined.address("/erase")),
        clients => titles(Key::Client, &|name| config.client_title(name)),
        forms => titles(Key::Form, &|name| config.form_title(name)),
        needs_count => !is_person && !selection.has(Key::Id) && query.lead.is_none(),
        ..links("/erase", &query, query.lead)
    };
    show(&view, &plan, extra)
}

/// Previews erasing whoever sent this lead. The URL holds only the lead's number.
pub async fn preview_sender(view: View, InPath(reference): InPath, query: Query) -> Page {
    let stored = stored_lead(&view.console, reference).await?;
    let config = &view.setup.config;
    let lead = stored.parse(config)?;
    let planner = planner(&view.console, &view.setup);
    let plan = planner.plan_for_sender(&lead).await?;
    let extra = context! {
        is_person => !Person::all_of(&lead).is_empty(),
        clients => lead.client.as_ref().map(|name| config.client_title(name)),
        ..links(&format!("/leads/{reference}/person"), &query, Some(reference))
    };
    show(&view, &plan, extra)
}

/// Builds the preview's links: where to go after erasing, after cancelling, and back to itself.
fn links(path: &str, query: &Query, opened_from: Option<Reference>) -> Value {
    let back = query.back.as_deref().unwrap_or("/leads");
    let with_back = |path: &str, mut fields: Vec<_>| {
        fields.push(("back", back.to_owned()));
        address(path, fields)
    };
    let lead_page = opened_from.map(|lead| with_back(&format!("/leads/{lead}"), Vec::new()));
    context! {
        back,
        cancel => lead_page.as_deref().unwrap_or(back),
        preview => with_back(path, query.fields()),
    }
}

fn show(view: &View, plan: &Plan, extra: Value) -> Page {
    let config = &view.setup.config;
    let taken = plan.going.forms().titled_sentences(config);
    let data = context! {
        taken => taken.iter().map(|forms| forms.word(&config.locale)).collect::<Value>(),
        ..merge_maps([groups(plan, view), extra])
    };
    view.render("erase.html", data)
}

pub fn groups(plan: &Plan, view: &View) -> Value {
    context! {
        going => listing(&plan.going, view),
        linked => listing(&plan.linked, view),
        others => listing(&plan.others, view),
        mentions => listing(&plan.mentions, view),
        is_ambiguous => plan.is_ambiguous,
        has_unfollowed_links => plan.has_unfollowed_links,
    }
}

/// Returns `None` for an empty group.
fn listing(group: &Group, view: &View) -> Option<Value> {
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
    let unshown = Batch {
        leads: group.unshown_leads.clone(),
        requests: group
            .request_references()
            .into_iter()
            .skip(Group::SHOWN)
            .collect(),
    };
    (!group.is_empty()).then(|| {
        context! {
            count => group.lead_count(),
            request_count => group.requests.len(),
            leads => group.leads.iter().map(lead).collect::<Value>(),
            requests => group.requests.iter().take(Group::SHOWN).map(request).collect::<Value>(),
            unshown => (unshown.count() > 0).then(|| one_tick_for(unshown, view)),
        }
    })
}

fn one_tick_for(batch: Batch, view: &View) -> Value {
    context! {
        count => batch.count(),
        token => view.console.memory.keep_batch(batch),
    }
}

#[derive(Deserialize)]
pub struct Confirmation {
    /// Present if the preview came from a filter, which may match far more than was meant.
    needs_count: Option<bool>,
    /// The number of ticked leads and requests, as the user typed it.
    count: Option<String>,
    /// The preview's own address.
    preview: Option<String>,
}

impl Confirmation {
    fn agrees_with(&self, ticked: usize) -> bool {
        let typed = self.count.as_deref().unwrap_or_default();
        self.needs_count.is_none() || typed.replace(char::is_whitespace, "").parse() == Ok(ticked)
    }
}

pub async fn erase(
    view: View,
    Posted(confirmation, click): Posted<Confirmation>,
) -> Result<Response, PageError> {
    let ticked = click.ticked()?;
    if ticked.count() == 0 {
        let action = async |_| Ok(Notice::unchanged(phrase!("done-nothing-ticked")));
        let click = click.returning_to(confirmation.preview);
        return Ok(click.perform("/leads", action).await?.into_response());
    }
    if !confirmation.agrees_with(ticked.count()) {
        let data = context! {
            miscounted => one_tick_for(ticked, &view),
            needs_count => true,
            back => click.back().unwrap_or("/leads"),
        };
        return Ok(view.render("erase.html", data)?.into_response());
    }
    let action = async move |console: Console| {
        let setup = console.setup.get();
        let Batch { leads, requests } = &ticked;
        let erased = erase::carry_out(&console.store, &setup.config, leads, requests).await?;
        Ok(notice(&erased))
    };
    Ok(click.perform("/leads", action).await?.into_response())
}

fn notice(erased: &Erased) -> Notice {
    let requests = phrase!("requests", count = Phrase::count(erased.requests));
    let done = match (erased.leads, erased.requests) {
        (leads, 0) => Notice::counted("done-erased", leads),
        (0, requests) => Notice::counted("done-erased-requests", requests),
        (leads, _) => Notice::new("done-erased-both", leads, requests),
    };
    let done = match erased.missed_requests {
        0 => done,
        missed => Notice::new("done-erased-but-missed", missed, done.text),
    };
    if erased.is_partial {
        return Notice::new("done-erased-in-part", erased.leads, done.text);
    }
    done
}
