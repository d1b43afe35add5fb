//! The filter controls above the list of leads, set to the current query.

use std::sync::Arc;

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use jiff::ToSpan;
use minijinja::value::Serde;
use minijinja::{Value, context};
use strum::VariantNames;

use super::render::View;
use crate::actions::clients;
use crate::actions::selection::{Key, Selection};
use crate::config::Client;
use crate::store::{LeadFilter, State};
use crate::support::name::Name;

/// A drop-down has no more. The rest are reached from their own pages.
pub const MAX_OPTIONS: usize = 200;

pub async fn of(selection: &Selection, filter: &LeadFilter, view: &View) -> Result<Value> {
    let store = &view.console.store;
    let config = &view.setup.config;
    let chosen_clients = filter.clients();
    let chosen_forms = selection.values(Key::Form).iter().cloned();
    let chosen_forms: Vec<Name> = chosen_forms.map(Name::from).collect();

    let client = |name: &Name| {
        context! {
            key => "client",
            name => Serde(name),
            title => config.client_title(name),
            is_chosen => chosen_clients.first() == Some(name),
        }
    };
    let stored = store.forms_with_leads().await?;
    let form = |name: &Name| context! { key => "form", ..form_option(name, None, view) };
    let mut forms: IndexSet<&Name> = config.forms.keys().chain(&stored).collect();
    if forms.len() > MAX_OPTIONS {
        let is_chosen = |client: &Arc<Client>| chosen_clients.contains(&client.name);
        forms.retain(|name| config.client_of(name).is_none_or(is_chosen));
        forms.truncate(MAX_OPTIONS);
    }
    forms.extend(&chosen_forms);
    // A link may name several clients or forms, but a drop-down shows only the first.
    let more_clients = chosen_clients.iter().skip(1).map(client);
    let more_forms = chosen_forms.iter().skip(1).map(form);

    let mut clients = clients::known(store, config).await?;
    clients.truncate(MAX_OPTIONS);
    clients.extend(chosen_clients.first().cloned());
    let date = |at| config.locale.timezone.to_datetime(at).date().to_string();
    Ok(context! {
        search => selection.first(Key::Search),
        clients => clients.iter().map(client).collect::<Value>(),
        has_form_filter => forms.len() > 1 || !chosen_forms.is_empty(),
        form_groups => form_groups(forms, chosen_forms.first(), view),
        more_choices => more_clients.chain(more_forms).collect::<Value>(),
        states => Serde(&State::VARIANTS),
        state => selection.first(Key::State).map(str::to_lowercase),
        since => filter.since().map(date),
        until => filter.before().map(|before| date(before - 1.millisecond())),
        unrouted => selection.first(Key::Unrouted) == Some("true"),
        reported => selection.first(Key::Reported) == Some("true"),
        junk => selection.first(Key::Junk) == Some("true"),
    })
}

/// Forms are grouped by client, because many clients call their form "Contact".
pub fn form_groups<'a>(
    forms: impl IntoIterator<Item = &'a Name>,
    chosen: Option<&Name>,
    view: &View,
) -> Value {
    let config = &view.setup.config;
    let mut groups: IndexMap<Option<&Name>, Vec<Value>> = IndexMap::new();
    for name in forms {
        let owner = config.client_of(name).map(|client| &client.name);
        groups
            .entry(owner)
            .or_default()
            .push(form_option(name, chosen, view));
    }
    let group = |(owner, forms): (Option<&Name>, Vec<Value>)| {
        context! { title => owner.map(|owner| config.client_title(owner)), forms }
    };
    groups.into_iter().map(group).collect()
}

fn form_option(name: &Name, chosen: Option<&Name>, view: &View) -> Value {
    let config = &view.setup.config;
    context! {
        name => Serde(name),
        title => config.form_title(name),
        is_gone => !config.forms.contains_key(name),
        is_chosen => chosen == Some(name),
    }
}
