//! The console's pages. Nothing here changes anything.

use axum::extract::{Path, Query, State};
use futures_util::TryStreamExt;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::Shared;
use super::render::{Page, Trouble, page};
use crate::lead::as_text;
use crate::lead::search::Person;
use crate::name::Name;
use crate::operations::erase::{self, Target};
use crate::operations::leads::{self, Listed};
use crate::operations::{rejected, status};
use crate::store::{self, Cursor, DeliveryFilter, LeadFilter};

const PAGE: usize = 50;

/// Every parameter that a console URL or form may carry.
#[derive(Deserialize, Serialize)]
pub struct Params {
    search: Option<String>,
    form: Option<String>,
    lead: Option<i64>,
    /// Where the previous page ended.
    time: Option<i64>,
    after: Option<i64>,
    id: Option<String>,
    person: Option<String>,
    /// What the last action did, and to how many.
    done: Option<String>,
    count: Option<i64>,
}

impl Params {
    pub fn form(&self) -> Option<Name> {
        self.form
            .as_deref()
            .filter(|form| !form.is_empty())
            .map(Name::sanitized)
    }

    pub fn filter(&self) -> LeadFilter {
        let search = self
            .search
            .clone()
            .filter(|search| !search.trim().is_empty());
        LeadFilter {
            form: self.form(),
            search,
            number: self.lead,
            ..LeadFilter::default()
        }
    }

    pub fn target(&self) -> Result<Target, Trouble> {
        Target::new(self.id.as_deref(), self.person.as_deref()).map_err(Trouble::bad_request)
    }
}

fn row(
    Listed {
        cursor,
        lead,
        contact,
        deliveries,
    }: &Listed,
) -> Value {
    context! {
        number => cursor.number,
        id => lead.id.as_str(),
        form => Serde(&lead.form),
        received => Serde(&lead.received_at),
        contact => Serde(contact),
        deliveries => Serde(deliveries),
    }
}

fn rows(leads: &[Listed]) -> Value {
    leads.iter().map(row).collect()
}

pub async fn overview(State(context): Shared) -> Page {
    let setup = context.setup();
    let status = status::gather(&context.store, &setup).await?;
    let has_alerts = !setup.config.alerts.deliver_to.is_empty();
    page(
        "overview.html",
        &setup.config.locale,
        context! { status => Serde(&status), has_alerts },
    )
}

pub async fn leads(State(context): Shared, Query(params): Query<Params>) -> Page {
    let store = &context.store;
    let setup = context.setup();
    let after = params
        .time
        .zip(params.after)
        .map(|(received_at, number)| Cursor {
            received_at,
            number,
        });
    let mut found = store.leads(&params.filter(), after, PAGE + 1).await?;
    let has_more = found.len() > PAGE;
    found.truncate(PAGE);
    let next = found
        .last()
        .filter(|_| has_more)
        .map(store::StoredLead::cursor);
    let data = context! {
        leads => rows(&leads::describe(store, &setup, &found).await?),
        next => next.map(|next| context! { time => next.received_at, after => next.number }),
        forms => Serde(&setup.config.forms.keys().collect::<Vec<_>>()),
        chosen => Serde(&params.form().map(|form| setup.config.form_name(&form))),
        is_person => params.search.as_deref().and_then(Person::parse).is_some(),
        params => Serde(&params),
    };
    page("leads.html", &setup.config.locale, data)
}

pub async fn lead(
    State(context): Shared,
    Path(number): Path<i64>,
    Query(params): Query<Params>,
) -> Page {
    let store = &context.store;
    let setup = context.setup();
    let story = leads::story(
        store,
        &setup,
        &store
            .lead(number)
            .await?
            .ok_or_else(Trouble::no_such_lead)?,
    )
    .await?;
    let texts = |values: &serde_json::Map<String, serde_json::Value>| -> Value {
        let text = |value: &serde_json::Value| {
            value.as_bool().map_or_else(
                || as_text(value).into_owned(),
                |on| if on { "yes" } else { "no" }.into(),
            )
        };
        values
            .iter()
            .map(|(name, value)| context! { name => name.as_str(), text => text(value) })
            .collect()
    };
    let lead = &story.listed.lead;
    let data = context! {
        lead => row(&story.listed),
        fields => texts(&lead.fields),
        meta => texts(&lead.meta),
        link => lead.link(),
        attempts => Serde(&story.attempts),
        destinations => Serde(&setup.destinations_in_use().collect::<Vec<_>>()),
        params => Serde(&params),
    };
    page("lead.html", &setup.config.locale, data)
}

pub async fn erasure(State(context): Shared, Query(params): Query<Params>) -> Page {
    let setup = context.setup();
    context.drain_spool().await?;
    let plan = erase::plan(
        &context.store,
        &setup,
        &params.target()?,
        params.form().as_ref(),
    )
    .await?;
    let data = context! {
        leads => rows(&plan.leads),
        rejected => plan.rejected.len(),
        mentions => plan.mentions,
        params => Serde(&params),
    };
    page("erase.html", &setup.config.locale, data)
}

pub async fn rejected(State(context): Shared, Query(params): Query<Params>) -> Page {
    let store = &context.store;
    let setup = context.setup();
    let mut requests = rejected::all(store, None, params.after.unwrap_or(0));
    let mut kept = Vec::new();
    while kept.len() <= PAGE
        && let Some(mut request) = requests.try_next().await?
    {
        request.form = setup.config.form_name(&request.form);
        request.body = Vec::new();
        kept.push(request);
    }
    let filter = DeliveryFilter {
        state: Some(store::State::Failed),
        ..DeliveryFilter::default()
    };
    let mut failed = store.deliveries(&filter, None, PAGE).await?;
    for delivery in &mut failed {
        leads::respell(delivery, &setup);
    }
    let data = context! {
        next => kept.get(PAGE).map(|first| first.number - 1),
        kept => Serde(&&kept[..kept.len().min(PAGE)]),
        counts => Serde(&rejected::counts(store, &setup.config).await?),
        failed => failed.iter().map(|row| context! {
            number => row.lead_number,
            row => Serde(row),
        }).collect::<Value>(),
        failed_total => store.count_deliveries(store::State::Failed).await?.values().sum::<i64>(),
        params => Serde(&params),
    };
    page("rejected.html", &setup.config.locale, data)
}
