//! Erasing a lead or a person: first the plan, which is the preview, and then carrying it out.

use anyhow::{Context, Result};
use futures_util::TryStreamExt;

use super::leads::{self, Listed};
use super::rejected;
use crate::lead::search::Person;
use crate::lead::{Lead, peek_id};
use crate::name::Name;
use crate::setup::Setup;
use crate::store::{LeadFilter, Rejected, RejectedFilter, Store};

pub enum Target {
    Id(String),
    Person(Person),
}

impl Target {
    pub fn new(id: Option<&str>, person: Option<&str>) -> Result<Self> {
        match id {
            Some(id) => Ok(Self::Id(id.to_owned())),
            None => person
                .and_then(Person::parse)
                .map(Self::Person)
                .context("give a whole e-mail address or phone number"),
        }
    }

    fn covers(&self, kept: &Rejected) -> bool {
        match self {
            Self::Id(id) => peek_id(&kept.body).as_ref() == Some(id),
            Self::Person(person) => {
                match Lead::parse(kept.form.clone(), kept.received_at, &kept.body) {
                    Ok(lead) => person.owns(&lead),
                    Err(_) => person.appears_in(&String::from_utf8_lossy(&kept.body)),
                }
            }
        }
    }
}

#[derive(Default)]
pub struct Plan {
    pub leads: Vec<Listed>,
    pub rejected: Vec<Rejected>,
    /// Other people's leads that name the person. They stay.
    pub mentions: usize,
}

pub async fn plan(
    store: &Store,
    setup: &Setup,
    target: &Target,
    form: Option<&Name>,
) -> Result<Plan> {
    let mut plan = Plan::default();
    match target {
        Target::Id(id) => {
            plan.leads = leads::describe(
                store,
                setup,
                leads::with_id(store, id, form).await?.as_slice(),
            )
            .await?
        }
        Target::Person(person) => {
            let filter = LeadFilter {
                form: form.cloned(),
                search: Some(person.needle().to_owned()),
                ..LeadFilter::default()
            };
            let mut pages = leads::pages(store, &filter, usize::MAX);
            while let Some(page) = pages.try_next().await? {
                for listed in leads::describe(store, setup, &page).await? {
                    if person.owns(&listed.lead) {
                        plan.leads.push(listed);
                    } else if person.is_mentioned_in(&listed.lead) {
                        plan.mentions += 1;
                    }
                }
            }
        }
    }
    let mut requests = rejected::all(store, RejectedFilter::default());
    while let Some(kept) = requests.try_next().await? {
        // A request to a mistyped URL may have been meant for any form.
        let in_scope = form.is_none_or(|form| {
            setup
                .config
                .form_at(&kept.form)
                .is_none_or(|its| its.name == *form)
        });
        if in_scope && target.covers(&kept) {
            plan.rejected.push(kept);
        }
    }
    Ok(plan)
}

pub async fn carry_out(store: &Store, plan: &Plan) -> Result<()> {
    let leads: Vec<i64> = plan
        .leads
        .iter()
        .map(|listed| listed.cursor.number)
        .collect();
    store.erase(&leads, &plan.rejected).await
}
