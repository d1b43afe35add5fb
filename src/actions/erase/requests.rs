//! Kept requests, read as the leads that they would be.

use anyhow::Result;
use futures_util::TryStreamExt;
use jiff::Timestamp;

use super::senders::Sender;
use crate::actions::kept;
use crate::actions::reference::Reference;
use crate::config::Config;
use crate::lead::Lead;
use crate::lead::contact::Contact;
use crate::lead::person::Person;
use crate::store::{Condition, KeptFilter, KeptRequest, LeadFilter, Store};
use crate::support::name::Name;

pub struct FoundRequest {
    pub reference: Reference,
    pub number: i64,
    pub verified: bool,
    pub form: Name,
    pub client: Option<Name>,
    pub received_at: Timestamp,
    pub contact: Contact,
    pub sender: Sender,
}

impl FoundRequest {
    pub(super) fn new(kept: &KeptRequest, lead: &Lead, asked: &[Person]) -> Self {
        Self {
            reference: Reference::to_request(kept),
            number: kept.number,
            verified: kept.verified,
            form: lead.form.clone(),
            client: lead.client.clone(),
            received_at: kept.received_at,
            contact: Contact::find(lead),
            sender: Sender::of(lead, asked),
        }
    }
}

pub fn as_lead(kept: &KeptRequest, config: &Config) -> Lead {
    let mut lead = Lead::salvage(config.form_name(&kept.form), kept.received_at, &kept.body);
    lead.client = kept::owner(kept, config).cloned();
    lead
}

/// Newest first, as leads are listed.
pub(super) async fn matching(
    store: &Store,
    config: &Config,
    filter: &LeadFilter,
) -> Result<Vec<FoundRequest>> {
    let mut found = Vec::new();
    let mut requests = kept::all(store, KeptFilter::default());
    while let Some(kept) = requests.try_next().await? {
        let lead = as_lead(&kept, config);
        if meets(filter, &kept, &lead, config) {
            found.push(FoundRequest::new(&kept, &lead, filter.persons()));
        }
    }
    found.reverse();
    Ok(found)
}

/// What SQL and [`Condition::admits_text`] together decide for a lead.
fn meets(filter: &LeadFilter, kept: &KeptRequest, lead: &Lead, config: &Config) -> bool {
    let names_someone = !filter.ids().is_empty() || !filter.persons().is_empty();
    filter.conditions().iter().all(|condition| match condition {
        Condition::Clients(clients) => {
            let client = lead.client.as_ref();
            client.is_some_and(|client| clients.contains(client))
        }
        Condition::Forms(forms) => match config.form_at(&kept.form) {
            _ if forms.contains(&kept.form) => true,
            Some(form) => forms.contains(&form.name),
            // A request to a mistyped URL may have been meant for any form.
            None => names_someone,
        },
        Condition::Ids(ids) => ids.contains(&lead.id),
        Condition::SentBy(_) | Condition::Naming(_) | Condition::Search(_) => {
            condition.admits_text(lead)
        }
        Condition::Since(since) => kept.received_at >= *since,
        Condition::Before(before) => kept.received_at < *before,
        // It has no verdict and no deliveries yet.
        Condition::Numbers(_)
        | Condition::IsTest(_)
        | Condition::State(_)
        | Condition::Stopped(_)
        | Condition::Verdicts(_)
        | Condition::Unrouted => false,
    })
}
