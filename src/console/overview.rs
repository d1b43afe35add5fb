//! The console's first page: is anything wrong, does anything wait, and how is each client doing?

use minijinja::{Value, context};

use super::render::{Page, View};
use super::state::State;
use crate::actions::status;
use crate::config::TitlesOnly;
use crate::problem::incident::Incident;
use crate::support::name::Name;

const RECENT_ENTRIES: usize = 5;
const OLDER_ENTRIES: usize = 200;

pub async fn page(view: View) -> Page {
    let store = &view.console.store;
    let config = &view.setup.config;
    let own = async {
        let history = store.history(None, Some(RECENT_ENTRIES + 1)).await?;
        Ok((history, status::backup(store, &view.setup).await?))
    };
    let (mut state, own) = State::read(&view, None, own).await;
    let (history, backup) = own.unwrap_or_default();

    let activities = state.overview.activities.as_ref();
    let is_new = activities.is_some_and(|all| all.sum(|_| true).last_lead.is_none());
    let first_form = config.forms.keys().next().filter(|_| is_new);
    let clients = state.rows(&state.overview.clients());
    let forms = state.rows(&state.overview.forms_of(None));
    let data = context! {
        clients,
        forms,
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
