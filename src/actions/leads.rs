//! Listing leads, and telling one's story.

use anyhow::{Result, bail};
use futures_util::stream::{self, Stream};
use serde::Serialize;

use super::Invalid;
use super::clients::is_among;
use super::selection::{Key, Selection};
use crate::lead::Lead;
use crate::lead::contact::Contact;
use crate::setup::Setup;
use crate::store::{Attempt, Cursor, Delivery, LeadFilter, Store, StoredLead, Verdict};
use crate::support::name::Name;
use crate::words::{Explain, Phrase, phrase};

const PAGE: usize = 200;

/// A lead with the state of its deliveries.
#[derive(Serialize)]
pub struct Listed {
    #[serde(skip)]
    pub cursor: Cursor,
    #[serde(flatten)]
    pub lead: Lead,
    #[serde(skip)]
    pub contact: Contact,
    pub verdict: Verdict,
    pub deliveries: Vec<Delivery>,
}

/// The first `limit` leads that match, newest first, a page at a time.
pub fn pages<'a>(
    store: &'a Store,
    filter: &'a LeadFilter,
    limit: usize,
) -> impl Stream<Item = Result<Vec<StoredLead>>> + Unpin + Send + 'a {
    Box::pin(stream::try_unfold(
        (None, limit),
        move |(after, left)| async move {
            let wanted = left.min(PAGE);
            let page = if left == 0 {
                Vec::new()
            } else {
                store.leads(filter, after, wanted).await?
            };
            let left = if page.len() < wanted {
                0
            } else {
                left - wanted
            };
            Ok(page
                .last()
                .map(StoredLead::cursor)
                .map(|last| (page, (Some(last), left))))
        },
    ))
}

pub async fn describe(store: &Store, setup: &Setup, leads: &[StoredLead]) -> Result<Vec<Listed>> {
    let numbers: Vec<i64> = leads.iter().map(|stored| stored.number).collect();
    let mut deliveries = store.deliveries_of(&numbers).await?;
    for delivery in &mut deliveries {
        respell(delivery, setup);
    }
    let listed = leads.iter().map(|stored| {
        let lead = stored.parse(&setup.config)?;
        let deliveries = deliveries
            .extract_if(.., |delivery| delivery.lead_number == stored.number)
            .collect();
        Ok(Listed {
            cursor: stored.cursor(),
            contact: Contact::find(&lead),
            lead,
            verdict: stored.verdict,
            deliveries,
        })
    });
    listed.collect()
}

pub fn respell(delivery: &mut Delivery, setup: &Setup) {
    delivery.form = setup.config.form_name(&delivery.form);
    let client = delivery.client.as_ref();
    delivery.client = client.map(|client| setup.config.client_name(client));
    delivery.destination = setup.destination_name(&delivery.destination);
}

/// The lead with this id, if there is one. Refuses to choose among forms.
pub async fn with_id(store: &Store, id: &str, form: Option<&Name>) -> Result<Option<StoredLead>> {
    only_one(store.leads_with_id(id, form).await?)
}

/// Refuses to choose among forms.
pub fn only_one(mut found: Vec<StoredLead>) -> Result<Option<StoredLead>> {
    if found.len() > 1 {
        let forms: Vec<&str> = found.iter().map(|lead| lead.form.key()).collect();
        let forms = Phrase::verbatim(forms.join(", "));
        bail!(Invalid(phrase!("id-in-several-forms", forms = forms)));
    }
    Ok(found.pop())
}

/// An id that several forms have must not touch them all unasked.
pub async fn require_one_form_each(store: &Store, selection: &Selection) -> Result<()> {
    if !selection.has(Key::Form) {
        let clients = selection.values(Key::Client).iter().cloned();
        let clients: Vec<Name> = clients.map(Name::from).collect();
        for id in selection.values(Key::Id) {
            let mut found = store.leads_with_id(id, None).await?;
            found.retain(|lead| is_among(lead.client.as_ref(), &clients));
            only_one(found)?;
        }
    }
    Ok(())
}

#[derive(Serialize)]
pub struct Story {
    #[serde(flatten)]
    pub listed: Listed,
    /// Oldest first.
    pub attempts: Vec<Event>,
}

#[derive(Serialize)]
pub struct Event {
    pub destination: Name,
    #[serde(flatten)]
    pub attempt: Attempt,
}

pub async fn story(store: &Store, setup: &Setup, stored: &StoredLead) -> Result<Story> {
    let listed = describe(store, setup, std::slice::from_ref(stored))
        .await?
        .pop()
        .explain(phrase!("no-such-lead"))?;
    let mut attempts = Vec::new();
    for delivery in &listed.deliveries {
        let event = |attempt| Event {
            destination: delivery.destination.clone(),
            attempt,
        };
        attempts.extend(store.attempts(delivery).await?.into_iter().map(event));
    }
    attempts.sort_by_key(|event| event.attempt.at);
    Ok(Story { listed, attempts })
}
