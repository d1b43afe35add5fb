//! The console's first page: is anything wrong, does anything wait, and how is each client doing?

use indexmap::IndexSet;
use minijinja::{Value, context};

use super::render::{Page, View};
use super::state::{ClientOrForm, State};
use crate::actions::status;
use crate::config::TitlesOnly;
use crate::problem::incident::Incident;
use crate::support::name::Name;

const RECENT_ENTRIES: usize = 5;
const OLDER_ENTRIES: usize = 500;

pub async fn page(view: View) -> Page {
    let store = &view.console.store;
    let config = &view.setup.config;
    let own = async {
        let history = store.history(None, Some(OLDER_ENTRIES)).await?;
        Ok((history, status::backup(store, &view.setup).await?))
    };
    let (state, own) = State::read(&view, own).await;
    let (history, backup) = own.unwrap_or_default();

    let origins = state.origins();
    let mut clients: IndexSet<&Name> = IndexSet::new();
    if state.activities.is_some() {
        clients.extend(config.clients.keys());
    }
    clients.extend(origins.iter().filter_map(|origin| origin.client.as_ref()));
    let forms = origins.iter().filter(|origin| origin.client.is_none());
    let activities = state.activities.as_ref();
    let is_new = activities.is_some_and(|all| all.sum(|_| true).last_lead.is_none());
    let first_form = config.forms.keys().next().filter(|_| is_new);
    let data = context! {
        clients => state.rows(clients.into_iter().cloned().map(ClientOrForm::Client)),
        forms => state.rows(forms.map(|&origin| ClientOrForm::Form(origin.clone()))),
        first_form => first_form.map(Name::to_string),
        has_more_history => history.len() > RECENT_ENTRIES,
        history => show_entries(history.iter().take(RECENT_ENTRIES), &view),
        backup => backup.map(|backup| view.word(&backup.phrase(view.now))),
        safeguards => view.word(&config.safeguards()),
        ..state.common(None)
    };
    view.render("overview.html", data)
}

pub async fn history(view: View) -> Page {
    let store = &view.console.store;
    let entries = store.history(None, Some(OLDER_ENTRIES)).await?;
    let history = show_entries(entries.iter(), &view);
    view.render("history.html", context! { history })
}

fn show_entries<'a>(entries: impl Iterator<Item = &'a Incident>, view: &View) -> Value {
    let titles = TitlesOnly(&view.setup.config);
    let show = |incident: &Incident| {
        context! {
            at => incident.until.to_string(),
            text => view.word(&incident.message(&titles)),
        }
    };
    entries.map(show).collect()
}
