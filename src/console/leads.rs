//! The console's list of leads, and the page of one. Nothing here changes anything.

use axum::extract;
use axum::response::Redirect;
use jiff::ToSpan;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::controls;
use super::once::is_local;
use super::query::{InPath, Lenient, Query, address, stored_lead};
use super::render::{Page, View};
use crate::actions::deliveries::retry_helps;
use crate::actions::leads::{self, Listed};
use crate::actions::paging;
use crate::actions::reference::Reference;
use crate::actions::selection::Key;
use crate::actions::waiting::Explainer;
use crate::config::TitlesOnly;
use crate::destination::Trace;
use crate::lead::address::mailto;
use crate::lead::field::Field;
use crate::lead::matching::excerpts;
use crate::lead::person::Person;
use crate::lead::search::{Needle, needles};
use crate::lead::{Lead, message, spell};
use crate::problem::Titles;
use crate::store::{Delivery, State, Verdict};
use crate::support::name::Name;

pub fn row(
    Listed {
        cursor,
        lead,
        contact,
        verdict,
        deliveries,
    }: &Listed,
    view: &View,
) -> Value {
    context! {
        number => cursor.number,
        reference => Reference::to_lead(cursor.number, &lead.form, &lead.id).to_string(),
        id => lead.id.as_str(),
        form => TitlesOnly(&view.setup.config).of_form(&lead.form, lead.client.as_slice()),
        received => Serde(&lead.received_at),
        is_test => lead.is_test(),
        is_added => lead.is_added,
        verdict => verdict.as_str(),
        client_title => lead.client.as_ref().map(|name| view.setup.config.client_title(name)),
        contact => Serde(contact),
        message => message::start_of(lead),
        deliveries => Serde(deliveries),
    }
}

fn found_row(listed: &Listed, needles: &[Needle], view: &View) -> Value {
    if needles.is_empty() {
        return row(listed, view);
    }
    let lead = &listed.lead;
    let excerpts = excerpts(lead, needles).into_iter().map(|excerpt| {
        context! {
            field => view.setup.config.label(&lead.form, &excerpt.field),
            text => excerpt.text.as_str(),
        }
    });
    context! { is_found => true, excerpts => excerpts.collect::<Value>(), ..row(listed, view) }
}

/// The filters are posted, so that the search text appears in no URL.
pub async fn search(view: View, mut query: Query) -> Redirect {
    query.drop_blanks();
    // The button for last month sets the two dates.
    if !query.selection.remove(Key::Month).is_empty() {
        let today = view
            .setup
            .config
            .locale
            .timezone
            .to_datetime(view.now)
            .date();
        let last_day = today.first_of_month() - 1.day();
        for (key, date) in [
            (Key::Since, last_day.first_of_month()),
            (Key::Until, last_day),
        ] {
            query.selection.remove(key);
            query.selection.add(key, [date]);
        }
    }
    Redirect::to(&query.link(None))
}

pub async fn list(view: View, Lenient(mut query, has_lost_search): Lenient) -> Page {
    // The page's links cannot carry these filters, and must act on the leads that it shows.
    query.remove(Key::Id);
    query.remove(Key::Person);
    query.lead = None;
    query.up_to = None;
    let store = &view.console.store;
    let config = &view.setup.config;
    let filter = query.filter(&view.console).await?;
    let selection = &query.selection;
    let search = selection.first(Key::Search);
    let needles = needles(search.unwrap_or_default());
    let page = paging::page(store, config, &filter, &needles, query.turn()).await?;
    let listed = leads::describe(store, &view.setup, &page.leads).await?;
    let left_out = selection.unreported(store, config).await?;
    let is_person = search.and_then(Person::parse).is_some();
    let mut person = query.for_searched_person().fields();
    person.push(("back", query.link(None)));
    let data = context! {
        leads => listed.iter().map(|listed| found_row(listed, &needles, &view)).collect::<Value>(),
        count => page.count,
        is_count_capped => page.is_count_capped,
        is_ranked => page.is_ranked,
        has_lost_search,
        is_filtered => selection.pairs().next().is_some(),
        export_fields => Serde(&query.export_fields(page.newest)),
        person => is_person.then(|| address("/person", person)),
        left_out => left_out.map(|left_out| view.word(&left_out)),
        erasure => query.address("/erase"),
        report => query.only(&[Key::Client, Key::Form, Key::Month]).address("/report"),
        first_page => query.link(None),
        place => query.link(page.start),
        newer => page.after.map(|after| query.link(Some(after)) + "&newer=true"),
        older => page.next.map(|older| query.link(Some(older))),
        ..controls::of(selection, &filter, &view).await?
    };
    view.render("leads.html", data)
}

#[derive(Deserialize)]
pub struct Visit {
    /// The page of the list that the user came from.
    back: Option<String>,
    /// A destination other than the lead's own. The page asks before it sends the lead there.
    to: Option<String>,
}

pub async fn lead(
    view: View,
    InPath(reference): InPath,
    extract::Query(visit): extract::Query<Visit>,
) -> Page {
    let store = &view.console.store;
    let setup = &view.setup;
    let stored = stored_lead(&view.console, reference).await?;
    let story = leads::story(store, setup, &stored).await?;
    let Listed {
        lead, deliveries, ..
    } = &story.listed;
    let explainer = Explainer::new(store, setup).await?;
    let delivery = |delivery: &Delivery| {
        let client = lead.client.as_ref();
        let helps = retry_helps(setup, delivery.state, &delivery.destination, client);
        context! {
            why => explainer.explain(delivery).map(|why| view.word(&why)),
            can_retry => delivery.can_retry() && helps,
            ..Value::from(Serde(delivery))
        }
    };
    let attempts = story.attempts.iter().map(|event| {
        let trace = event.attempt.trace.iter().flat_map(Trace::sentences);
        context! { traces => trace.map(|sentence| view.word(&sentence)).collect::<Value>(),
            summary => view.word(&event.attempt.summary),
            ..Value::from(Serde(event))
        }
    });
    let its_forms = setup
        .config
        .form_under(&lead.form, lead.client.as_ref())
        .map_or(&[][..], |form| &form.deliver_to);
    let is_own = |name: &&Name| {
        its_forms.contains(name)
            || deliveries
                .iter()
                .any(|delivery| delivery.destination == **name)
    };
    let is_open = |name: &&Name| {
        let destination = setup.destinations.get(*name);
        destination.is_some_and(|destination| destination.is_open_to(lead.client.as_ref()))
    };
    // Resending what already waits would change nothing.
    let is_idle = |name: &&Name| {
        let mut its = deliveries
            .iter()
            .filter(|delivery| delivery.destination == **name);
        !its.any(|delivery| matches!(delivery.state, State::Pending | State::Held))
    };
    // A resend would take the mark off junk, which is for the button that says so.
    let open = setup
        .destinations_in_use()
        .filter(|_| stored.verdict != Verdict::Junk);
    let open = open.filter(is_open).filter(is_idle);
    let (own, others): (Vec<&Name>, Vec<&Name>) = open.partition(is_own);
    let to = visit.to.map(Name::from).filter(|to| others.contains(&to));
    let data = context! {
        lead => row(&story.listed, &view),
        deliveries => deliveries.iter().map(delivery).collect::<Value>(),
        fields => values(lead, &lead.fields, &view),
        meta => values(lead, &lead.meta, &view),
        client => lead.client.as_ref().map(|name| TitlesOnly(&setup.config).of_client(name)),
        link => lead.link(),
        attempts => attempts.collect::<Value>(),
        own => Serde(&own),
        others => Serde(&others),
        forms_of_to => to.as_ref().map(|to| setup.config.forms_delivering_to(to).join(", ")),
        to => Serde(&to),
        back => visit.back.filter(|back| is_local(back)).unwrap_or_else(|| "/leads".into()),
    };
    view.render("lead.html", data)
}

fn values(lead: &Lead, members: &serde_json::Map<String, serde_json::Value>, view: &View) -> Value {
    let mut links = std::collections::HashMap::new();
    for field in Field::all_in(members) {
        if let Some(link) = link_of(&field) {
            links.entry(field.name).or_insert(link);
        }
    }
    let value = |(name, value): (&String, &serde_json::Value)| {
        context! {
            name => view.setup.config.label(&lead.form, name),
            text => spell(value, view.language()),
            link => links.get(name.as_str()).map(String::as_str),
        }
    };
    members.iter().map(value).collect()
}

/// Builds a `mailto:` or `tel:` link from the address or a valid number, and no other typed text.
fn link_of(field: &Field<'_>) -> Option<String> {
    let named = || {
        field
            .is_named_for_a_phone()
            .then(|| field.phones().into_iter().next())?
    };
    let phone = || named().or_else(|| field.bare_phone())?.e164();
    match field.bare_address() {
        Some(address) => Some(mailto(&address)),
        None => Some(format!("tel:{}", phone()?)),
    }
}
