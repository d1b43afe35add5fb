//! The page of a client, or of one form: its problems, leads, destinations and report.

use anyhow::Result;
use axum::extract::Path;
use indexmap::IndexSet;
use minijinja::value::merge_maps;
use minijinja::{Value, context};
use tokio::time::timeout_at;

use super::error::PageError;
use super::render::{Page, View};
use super::state::State;
use crate::actions::overview::{ClientOrForm, Note};
use crate::store::{Origin, Stop};
use crate::support::month::Month;
use crate::support::name::Name;

const REPORT_MONTHS: i32 = 13;

pub async fn of_client(Path(name): Path<Name>, view: View) -> Page {
    let config = &view.setup.config;
    let mut is_known = config.clients.contains_key(&name);
    if !is_known {
        let stored = timeout_at(view.deadline, view.console.store.clients()).await;
        is_known = stored
            .map_err(|_| PageError::new("store-hangs"))??
            .contains(&name);
    }
    if !is_known {
        return of_form(Path(name), view).await;
    }
    show(&ClientOrForm::Client(config.client_name(&name)), &view).await
}

pub async fn of_form(Path(name): Path<Name>, view: View) -> Page {
    let form = view.setup.config.form_at(&name);
    let form = form.ok_or_else(|| PageError::new("no-such-page").not_found())?;
    show(&ClientOrForm::Form(Origin::of(form)), &view).await
}

async fn show(whose: &ClientOrForm, view: &View) -> Page {
    let config = &view.setup.config;
    let (mut state, destinations) = State::read(view, Some(whose), destinations(whose, view)).await;
    let this_month = Month::of(view.now, &config.locale.timezone);
    let months = (0..REPORT_MONTHS).map(|back| this_month.plus(-back).to_string());
    let own = match whose {
        ClientOrForm::Client(name) => {
            let forms = state.rows(&state.overview.forms_of(Some(name)));
            let client = config.reported_clients().find(|it| it.name == *name);
            let recipients = client.iter().flat_map(|client| &client.report_to);
            let addresses: Vec<String> = recipients.map(|it| it.email.to_string()).collect();
            context! {
                filter => context! { client => name.to_string() },
                forms,
                report_to => addresses.join(", "),

            }
        }
        ClientOrForm::Form(origin) => context! {
            filter => context! { form => origin.form.to_string() },
            owner => origin.client.as_ref().map(Name::to_string),

        },
    };
    let origins = config.forms.values().map(|form| Origin::of(form));
    let notes = origins
        .filter(|it| whose.has(it))
        .map(|it| ClientOrForm::Form(it).note(config));
    let notes = Vec::from_iter(notes);
    let row = state.row(whose);
    let has_figures = state.overview.activities.is_some();
    let data = context! {
        row,
        has_figures,
        only_stores => !notes.is_empty() && notes.iter().all(|note| *note == Some(Note::OnlyStored)),
        destinations,
        months => months.collect::<Value>(),
        ..merge_maps([own, state.common(Some(whose))])
    };
    view.render("client.html", data)
}

/// Lists the destinations that these forms deliver to, and any at which their leads are stuck.
async fn destinations(whose: &ClientOrForm, view: &View) -> Result<Value> {
    let setup = &view.setup;
    let store = &view.console.store;
    let mut backlogs = store.backlogs().await?;
    let all_health = store.health(&backlogs).await?;
    backlogs.retain(|backlog| whose.has(&backlog.origin));

    let mut names: IndexSet<&Name> = IndexSet::new();
    for form in setup.config.forms.values() {
        if whose.has(&Origin::of(form)) {
            names.extend(&form.deliver_to);
        }
    }
    names.extend(backlogs.iter().filter_map(|it| it.stop.destination()));
    let show = |name: &Name| {
        let pending = Stop::Pending(name.clone()).count_in(&backlogs);
        let failed = Stop::Failed(name.clone()).count_in(&backlogs);
        let health = all_health.get(name);
        let is_failing = health.is_some_and(|health| health.failing_since().is_some());
        let note = if setup.is_removed(name) {
            Some("not-configured")
        } else if setup.mistake_of_destination(name).is_some() {
            Some("kind-config_mistake")
        } else if setup.is_paused(name) {
            Some("is-paused")
        } else {
            is_failing.then_some("is-failing")
        };
        let unwell = health.filter(|_| is_failing || failed > 0);
        context! {
            name => setup.destination_name(name).to_string(),
            kind => setup.destinations.get(name).map(|destination| destination.kind),
            note,
            pending,
            failed,
            error => unwell.and_then(|it| it.last_error.as_ref()).map(|it| view.word(it)),
            error_at => unwell.and_then(|it| it.last_error_at).map(|at| at.to_string()),
        }
    };
    Ok(names.into_iter().map(show).collect())
}
