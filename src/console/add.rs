//! The page for entering a lead that never arrived.

use axum::extract::Query;
use axum::response::{IntoResponse, Response};
use indexmap::IndexMap;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::Console;
use super::controls;
use super::error::PageError;
use super::memory::Notice;
use super::once::Posted;
use super::render::{Page, View};
use crate::actions::Invalid;
use crate::actions::add::{self, Addition};
use crate::lead::field::only;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

/// For a form that has had no lead yet.
const COMMON_FIELDS: [&str; 4] = ["name", "email", "phone", "message"];
/// Begins the name of each input that is one of the lead's fields.
const FIELD: &str = "field:";

type Typed = IndexMap<String, String>;

#[derive(Deserialize)]
pub struct Chosen {
    form: Option<Name>,
}

pub async fn page(view: View, Query(Chosen { form }): Query<Chosen>) -> Page {
    show(&view, form, &Typed::new(), None).await
}

async fn show(view: &View, form: Option<Name>, typed: &Typed, mistake: Option<&Phrase>) -> Page {
    let config = &view.setup.config;
    let form = form.and_then(|name| config.form_at(&name));
    let Some(form) = form.or_else(|| only(config.forms.values().collect())) else {
        let form_groups = controls::form_groups(config.forms.keys(), None, view);
        return view.render("add.html", context! { form_groups });
    };
    let mut usual = add::usual_fields(&view.console.store, config, form).await?;
    if usual.is_empty() {
        usual.extend(COMMON_FIELDS.map(|name| (name.to_owned(), "".into())));
    }
    let field = |(name, example): (&String, &serde_json::Value)| {
        context! {
            input => format!("{FIELD}{name}"),
            label => form.label(name),
            is_checkbox => example.is_boolean(),
        }
    };
    let data = context! {
        form => form.name.to_string(),
        form_title => config.form_title(&form.name),
        client => form.client.as_ref().map(|name| config.client_title(name)),
        fields => usual.iter().map(field).collect::<Value>(),
        typed => Serde(typed),
        mistake => mistake.map(|mistake| view.word(mistake)),
    };
    view.render("add.html", data)
}

fn read(typed: &Typed) -> Addition {
    let given = |name: &str| {
        typed
            .get(name)
            .filter(|text| !text.trim().is_empty())
            .cloned()
    };
    let field = |(input, text): (&String, &String)| {
        Some((input.strip_prefix(FIELD)?.to_owned(), text.clone()))
    };
    let mut fields = Vec::from_iter(typed.iter().filter_map(field));
    fields.extend(given("other_value").map(|text| (given("other_name").unwrap_or_default(), text)));
    Addition {
        form: given("form").unwrap_or_default().into(),
        fields,
        at: given("at"),
        id: given("id"),
        delivers: given("no_deliver").is_none(),
    }
}

pub async fn enter(view: View, Posted(typed, click): Posted<Typed>) -> Result<Response, PageError> {
    let Console { store, spool, .. } = &view.console;
    let addition = read(&typed);
    if view.setup.config.form_at(&addition.form).is_none() {
        return Err(PageError::bad_request(phrase!(
            "no-such-form",
            name = &addition.form
        )));
    }
    let lead = match addition
        .check(store, spool.as_ref(), &view.setup.config)
        .await
    {
        Ok(lead) => lead,
        Err(error) => {
            let Invalid(mistake) = error.downcast()?;
            let page = show(&view, Some(addition.form), &typed, Some(&mistake)).await?;
            return Ok(page.into_response());
        }
    };
    let action = async move |console: Console| {
        let added = add::carry_out(&console.store, &console.setup.get().config, &lead).await?;
        Ok(Notice {
            text: added.message,
            has_changed: added.is_new,
        })
    };
    Ok(click.perform("/leads", action).await?.into_response())
}
