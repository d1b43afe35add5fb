//! Choosing a report by client and month, and seeing what it will have.

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::controls::MAX_OPTIONS;
use super::download;
use super::error::PageError;
use super::query::{Query, up_to};
use super::render::View;
use crate::actions::chosen::Chosen;
use crate::actions::clients;
use crate::actions::selection::{Key, read_month};
use crate::store::LeadFilter;
use crate::support::month::Month;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

const MONTHS_OFFERED: i32 = 25;

/// One form has the choices and both buttons, so that what is chosen is what is downloaded.
pub async fn page(view: View, mut asked: Query) -> Result<Response, PageError> {
    asked.drop_blanks();
    let store = &view.console.store;
    let config = &view.setup.config;
    let zone = &config.locale.timezone;
    let mut clients = clients::known(store, config).await?;
    clients.truncate(MAX_OPTIONS);
    clients.extend(asked.selection.first(Key::Client).map(Name::new));
    let main_forms = config.forms.values().filter(|form| form.client.is_none());
    let main_forms: Vec<&Name> = main_forms.map(|form| &form.name).collect();

    let first_client = clients.first().filter(|_| main_forms.is_empty());
    let client = asked.selection.first(Key::Client).map(Name::new);
    let client = client.as_ref().or(first_client);
    let form = asked.selection.first(Key::Form).map(Name::new);
    let typed_month = asked.selection.first(Key::Month).unwrap_or("last");
    let month = read_month(typed_month.trim(), view.now, zone);

    let mut query = Query::default();
    match (client, &form) {
        (Some(client), _) => query.selection.add(Key::Client, [client]),
        (None, Some(form)) => query.selection.add(Key::Form, [form]),
        (None, None) if clients.is_empty() => {}
        (None, None) => query.selection.add(Key::Form, &main_forms),
    }
    // A month that cannot be parsed is passed on, so that the filter refuses it.
    let month_text = month.map_or_else(|| typed_month.to_owned(), |month| month.to_string());
    query.selection.add(Key::Month, [month_text]);
    if asked.downloads {
        query.is_report = true;
        query.format = asked.format;
        query.up_to = asked.up_to;
        return download::export(State(view.console.clone()), query).await;
    }
    let newest = store.leads(&LeadFilter::default(), None, 1).await?.pop();
    let filter = query.filter(&view.console).await?;
    let filter = clients::confine_report(store, config, filter, usize::MAX).await?;
    let reported = Chosen::for_report(store, filter).await?;
    let count = store.count_matching(&reported.filter).await?;
    query.selection.add(Key::Reported, [true]);

    let this_month = Month::of(view.now, zone);
    let mut months: Vec<Month> = (0..MONTHS_OFFERED)
        .map(|ago| this_month.plus(-ago))
        .collect();
    months.extend(month.filter(|month| !months.contains(month)));
    let month_option = |offered: &Month| {
        context! {
            name => offered.to_string(),
            title => month_title(*offered).word(&config.locale),
            is_chosen => month == Some(*offered),
        }
    };
    let client_option = |name: &Name| {
        context! {
            name => Serde(name),
            title => config.client_title(name),
            is_chosen => client == Some(name),
        }
    };
    let form_option = |name: &&Name| {
        context! {
            name => Serde(name),
            title => config.form_title(name),
            is_chosen => form.as_ref() == Some(*name),
        }
    };
    let data = context! {
        clients => clients.iter().map(client_option).collect::<Value>(),
        forms => main_forms.iter().take(MAX_OPTIONS).map(form_option).collect::<Value>(),
        has_client => client.is_some(),
        months => months.iter().map(month_option).collect::<Value>(),
        is_early => month >= Some(this_month),
        count,
        left_out => reported.left_out.map(|left_out| left_out.word(&config.locale)),
        up_to => newest.map(|lead| up_to(lead.cursor())),
        list => query.link(None),
    };
    Ok(view.render("report.html", data)?.into_response())
}

fn month_title(month: Month) -> Phrase {
    phrase!(
        "month-of-year",
        month = Phrase::count(month.number()),
        year = Phrase::verbatim(month.year())
    )
}
