//! The page of what has not arrived: deliveries that wait or have failed, and refused requests.

use std::collections::BTreeMap;

use anyhow::Result;
use axum::extract::Query;
use futures_util::{StreamExt, TryStreamExt};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;

use super::render::{Page, View};
use crate::actions::kept;
use crate::actions::reference::Reference;
use crate::actions::waiting::Explainer;
use crate::lead::Lead;
use crate::lead::contact::Contact;
use crate::problem::{Cause, Misdirection};
use crate::store::{Delivery, DeliveryFilter, KeptFilter, KeptGroup, KeptRequest, State};
use crate::support::name::Name;

/// Rows of each group while the page shows several groups, and of one that it shows alone.
const GLIMPSE: usize = 5;
const PAGE: usize = 50;

#[derive(Deserialize)]
pub struct Wanted {
    form: Option<String>,
    destination: Option<String>,
    state: Option<State>,
    /// `requests` leaves out the deliveries.
    only: Option<String>,
    /// The lead at which the previous page of deliveries ended.
    before: Option<i64>,
    /// The same for requests.
    after: Option<i64>,
}

fn given(text: Option<&String>) -> Option<Name> {
    text.filter(|text| !text.is_empty())
        .map(|text| Name::new(text))
}

pub async fn page(view: View, Query(wanted): Query<Wanted>) -> Page {
    let config = &view.setup.config;
    let form = given(wanted.form.as_ref());
    let shows_requests = given(wanted.destination.as_ref()).is_none();
    let shows_deliveries = wanted.only.is_none();
    let mut forms: Vec<Name> = config.forms.keys().cloned().collect();
    forms.push(Name::unknown_forms());
    let mut deliveries = Vec::new();
    let mut held = Vec::new();
    if shows_deliveries {
        deliveries = delivery_groups(&view, &wanted).await?;
        held = held_groups(&view, form.as_ref()).await?;
    }
    let mut requests = Vec::new();
    if shows_requests {
        requests = request_groups(&view, &wanted).await?;
    }
    let data = context! {
        shows_deliveries,
        shows_requests,
        deliveries,
        held,
        requests,
        counts => Serde(&kept::counts(&view.console.store, config, form.as_ref(), &[]).await?),
        forms => Serde(&forms),
        form => Serde(&form.map(|form| config.form_name(&form))),
    };
    view.render("rejected.html", data)
}

async fn delivery_groups(view: &View, wanted: &Wanted) -> Result<Vec<Value>> {
    let store = &view.console.store;
    let explainer = Explainer::new(store, &view.setup, view.setup.config.locale.clone()).await?;
    let only = given(wanted.destination.as_ref());
    let limit = if only.is_some() { PAGE } else { GLIMPSE };
    let mut groups = Vec::new();
    for state in [State::Failed, State::Pending] {
        let mut destinations: Vec<Name> =
            store.count_deliveries(state).await?.into_keys().collect();
        destinations.retain(|name| {
            only.as_ref().is_none_or(|only| only == name)
                && wanted.state.is_none_or(|only| only == state)
        });
        destinations.sort_by(|a, b| a.key().cmp(b.key()));
        for destination in destinations {
            let filter = DeliveryFilter {
                state: Some(state),
                form: given(wanted.form.as_ref()),
                destination: Some(destination.clone()),
                as_of: Some(view.now),
                ..DeliveryFilter::default()
            };
            let after = wanted.before.map(|lead| (lead, &destination));
            let rows = store.deliveries(&filter, after, limit).await?;
            let row = |delivery: &Delivery| {
                context! {
                    reference => Reference::to_lead(delivery.lead_number, &delivery.form, &delivery.lead).to_string(),
                    form => Serde(&view.setup.config.form_name(&delivery.form)),
                    why => explainer.explain(delivery),
                    can_retry => delivery.can_retry(),
                    ..Value::from(Serde(delivery))
                }
            };
            if !rows.is_empty() {
                groups.push(context! {
                    destination => Serde(&view.setup.destination_name(&destination)),
                    state => state.as_str(),
                    count => store.count_unfinished(&filter).await?,
                    rows => rows.iter().map(row).collect::<Value>(),
                    next => (rows.len() == PAGE).then(|| rows[PAGE - 1].lead_number),
                });
            }
        }
    }
    Ok(groups)
}

async fn held_groups(view: &View, only: Option<&Name>) -> Result<Vec<Value>> {
    let mut held = view.console.store.waiting_leads(&[]).await?.held;
    held.retain(|group| only.is_none_or(|only| *only == group.form));
    let of_forms = held.chunk_by(|a, b| a.form == b.form).map(|groups| {
        context! {
            form => Serde(&view.setup.config.form_name(&groups[0].form)),
            count => groups.iter().map(|group| group.count).sum::<i64>(),
        }
    });
    Ok(of_forms.collect())
}

async fn request_groups(view: &View, wanted: &Wanted) -> Result<Vec<Value>> {
    let store = &view.console.store;
    let only = given(wanted.form.as_ref());
    let limit = if only.is_some() { PAGE } else { GLIMPSE };
    let mut by_form: BTreeMap<String, Vec<KeptGroup>> = BTreeMap::new();
    for group in store.kept_groups(None).await? {
        let form = view.setup.config.bucket(&group.form);
        if only
            .as_ref()
            .is_none_or(|only| *only == form || *only == group.form)
        {
            by_form.entry(form.to_string()).or_default().push(group);
        }
    }
    let mut shown = Vec::new();
    for (form, groups) in by_form {
        let filter = KeptFilter {
            forms: groups.iter().map(|group| group.form.clone()).collect(),
            clients: Vec::new(),
            after: wanted.after.unwrap_or(0),
            up_to: groups.iter().map(|group| group.last_number).max(),
        };
        let mut requests = kept::all(store, filter.clone()).take(limit);
        let mut rows = Vec::new();
        let mut last = 0;
        while let Some(kept) = requests.try_next().await? {
            rows.push(request_row(&kept, view));
            last = kept.number;
        }
        let stale = groups
            .iter()
            .filter(|group| group.cause() == Cause::StaleButSigned);
        let mut signers: BTreeMap<String, i64> = BTreeMap::new();
        for group in &groups {
            if let Some(form) = group
                .misdirection
                .as_ref()
                .and_then(Misdirection::accepting_form)
            {
                *signers.entry(form.to_owned()).or_default() += group.count;
            }
        }
        // Asked for under a URL's own name, the buttons reach no further than that.
        let form = only
            .as_ref()
            .map_or(form, |only| view.setup.config.form_name(only).to_string());
        let newest = store.kept_request(filter.up_to.unwrap_or(0)).await?;
        let Some(newest) = newest else {
            continue;
        };
        shown.push(context! {
            form,
            count => groups.iter().map(|group| group.count).sum::<i64>(),
            stale => stale.map(|group| group.count).sum::<i64>(),
            signers => Serde(&signers),
            up_to => Reference::to_request(&newest).to_string(),
            next => (rows.len() == PAGE).then_some(last),
            rows,
        });
    }
    Ok(shown)
}

fn request_row(kept: &KeptRequest, view: &View) -> Value {
    let config = &view.setup.config;
    let lead = Lead::parse_within(
        config.server.max_values,
        kept.form.clone(),
        kept.received_at,
        &kept.body,
    );
    let cause = kept::explain(kept, config);
    let misdirection = cause.misdirection();
    context! {
        reference => Reference::to_request(kept).to_string(),
        form => Serde(&config.form_name(&kept.form)),
        contact => Serde(&lead.map(|lead| Contact::find(&lead)).unwrap_or_default()),
        cause => cause.phrase().word(&config.locale),
        into => misdirection.and_then(Misdirection::accepting_form),
        expires => (kept.received_at + config.storage.keep_rejected).to_string(),
        can_accept => kept.is_only_stale(),
        number => kept.number,
        verified => kept.verified || misdirection.is_some(),
        received => kept.received_at.to_string(),
    }
}
