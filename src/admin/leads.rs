//! The console's pages of leads. Nothing here changes anything.

use axum::extract::{Path, Query};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::render::{Page, Trouble, View};
use crate::lead::search::Person;
use crate::lead::spell;
use crate::name::Name;
use crate::operations::erase::{self, Target};
use crate::operations::leads::{self, Listed};
use crate::operations::waiting::Explainer;

use crate::store::{self, Cursor, LeadFilter};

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
    #[serde(default)]
    unrouted: bool,
    state: Option<store::State>,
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
            unrouted: self.unrouted,
            state: self.state,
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

pub async fn list(view: View, Query(params): Query<Params>) -> Page {
    let store = &view.context.store;
    let setup = &view.setup;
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
        leads => rows(&leads::describe(store, setup, &found).await?),
        next => next.map(|next| context! { time => next.received_at, after => next.number }),
        forms => Serde(&setup.config.forms.keys().collect::<Vec<_>>()),
        chosen => Serde(&params.form().map(|form| setup.config.form_name(&form))),
        is_person => params.search.as_deref().and_then(Person::parse).is_some(),
        params => Serde(&params),
    };
    view.render("leads.html", data)
}

pub async fn lead(view: View, Path(number): Path<i64>, Query(params): Query<Params>) -> Page {
    let store = &view.context.store;
    let setup = &view.setup;
    let story = leads::story(
        store,
        setup,
        &store
            .lead(number)
            .await?
            .ok_or_else(|| Trouble::new("no-such-lead").not_found())?,
    )
    .await?;
    let texts = |values: &serde_json::Map<String, serde_json::Value>| -> Value {
        let text = |value| spell(value, view.language());
        values
            .iter()
            .map(|(name, value)| context! { name => name.as_str(), text => text(value) })
            .collect()
    };
    let lead = &story.listed.lead;
    let explainer = Explainer::new(store, setup, setup.config.locale.clone()).await?;
    let delivery = |delivery: &store::Delivery| {
        context! {
            why => explainer.explain(delivery),
            can_retry => delivery.can_retry(),
            ..Value::from(Serde(delivery))
        }
    };
    let data = context! {
        deliveries => story.listed.deliveries.iter().map(delivery).collect::<Value>(),
        lead => row(&story.listed),
        fields => texts(&lead.fields),
        meta => texts(&lead.meta),
        link => lead.link(),
        attempts => Serde(&story.attempts),
        destinations => Serde(&setup.destinations_in_use().collect::<Vec<_>>()),
        params => Serde(&params),
    };
    view.render("lead.html", data)
}

pub async fn erasure(view: View, Query(params): Query<Params>) -> Page {
    let setup = &view.setup;
    view.context.drain_spool().await?;
    let plan = erase::plan(
        &view.context.store,
        setup,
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
    view.render("erase.html", data)
}
