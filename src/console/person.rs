//! One person's page, from which a request for access or for erasure is answered.

use axum::extract::State;
use axum::response::{Redirect, Response};
use minijinja::{Value, context};
use serde::Deserialize;

use super::Console;
use super::controls;
use super::download::{self, File};
use super::erasure::{groups, planner};
use super::error::PageError;
use super::once::Posted;
use super::query::{Query, address, stored_lead};
use super::render::{Page, View};
use crate::actions::erase::{as_lead, may_lack_leads};
use crate::actions::reference;
use crate::actions::selection::Key;
use crate::export::Format;
use crate::lead::person::Person;
use crate::store::{Condition, LeadFilter};
use crate::words::{Phrase, phrase};

/// The databases take no longer list in one statement.
const MAX_EXPORTED: usize = 10_000;

/// The address or number is posted, so that it appears in no URL.
pub async fn find(mut query: Query) -> Redirect {
    query.drop_blanks();
    Redirect::to(&query.address("/person"))
}

pub async fn page(view: View, query: Query) -> Page {
    query.require_known()?;
    let config = &view.setup.config;
    let planner = planner(&view.console, &view.setup);
    let typed = query.selection.first(Key::Person);
    let asked = query.only(&[Key::Client]);
    let clients = asked.filter(&view.console).await?;
    let mut client = clients.clients().first().cloned();
    let mut found = Value::UNDEFINED;
    let back = Vec::from_iter(query.back.clone().map(|back| ("back", back)));
    if let Some(reference) = query.lead {
        let lead = stored_lead(&view.console, reference).await?.parse(config)?;
        let erasure = address(&format!("/leads/{reference}/person"), back);
        found = context! { erasure, ..groups(&planner.plan_for_sender(&lead).await?, &view) };
        client = lead.client;
    } else if typed.and_then(Person::parse).is_some() {
        let filter = query.filter(&view.console).await?;
        let plan = planner.plan_for_export(&filter, usize::MAX).await?;
        let erasure = address("/erase", [query.fields(), back].concat());
        found = context! { erasure, ..groups(&plan, &view) };
    }
    let may_lack_leads =
        !found.is_undefined() && may_lack_leads(&view.console.store, config).await?;
    let data = context! {
        typed,
        found,
        may_lack_leads,
        only_client => client.map(|name| config.client_title(&name)),
        ..controls::of(&asked.selection, &clients, &view).await?
    };
    view.render("person.html", data)
}

#[derive(Deserialize)]
pub struct Wanted {
    format: Format,
}

/// The file has exactly what was ticked.
pub async fn export(
    State(console): State<Console>,
    Posted(wanted, click): Posted<Wanted>,
) -> Result<Response, PageError> {
    let ticked = click.ticked()?;
    let leads = reference::lead_numbers(&console.store, &ticked.leads).await?;
    let requests = reference::requests(&console.store, &ticked.requests).await?;
    if !(1..=MAX_EXPORTED).contains(&(leads.len() + requests.len())) {
        return Err(PageError::bad_request(phrase!(
            "person-tick-some",
            most = Phrase::count(MAX_EXPORTED)
        )));
    }
    let config = &console.setup.get().config;
    let file = File {
        name: config.locale.language.word("person-file"),
        format: wanted.format,
        is_report: false,
        is_a_persons: true,
        filter: LeadFilter::of(Condition::Numbers(leads)),
        requests: requests.iter().map(|kept| as_lead(kept, config)).collect(),
    };
    download::send(console, file).await
}
