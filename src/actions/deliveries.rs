//! Retrying, releasing and cancelling deliveries.

use anyhow::Result;
use jiff::Timestamp;

use super::clients::{FormsTaken, is_among};
use crate::setup::Setup;
use crate::store::{Delivery, DeliveryFilter, Origin, State, Store, Verdict};
use crate::support::name::Name;

const PAGE: usize = 500;

#[derive(Default)]
pub struct Retried {
    pub queued: u64,
    /// The leads that were junk, and are real now.
    pub unmarked: usize,
}

/// Whether a retry brings the delivery of this client's lead any nearer to its destination.
pub fn retry_helps(setup: &Setup, state: State, to: &Name, client: Option<&Name>) -> bool {
    match setup.destinations.get(to) {
        Some(to) => to.is_open_to(client) && !(state == State::Pending && to.is_paused),
        None => state != State::Pending && !setup.is_removed(to),
    }
}

/// Held deliveries are released, and only when the filter asks for them. A lead that is named by
/// its id is no longer junk.
pub async fn retry(store: &Store, filter: &DeliveryFilter) -> Result<Retried> {
    let mut retried = Retried::default();
    if filter.state == Some(State::Held) {
        retried.queued = release(store, filter).await?;
        return Ok(retried);
    }
    let mut junk = Vec::new();
    if let Some(id) = &filter.lead_id {
        let mut named = store.leads_with_id(id, filter.form.as_ref()).await?;
        named.retain(|lead| {
            lead.verdict == Verdict::Junk && is_among(lead.client.as_ref(), &filter.clients)
        });
        junk.extend(named.iter().map(|lead| lead.number));
    }
    retried.queued = store.retry(filter).await?;
    if !junk.is_empty() {
        store.unmark_junk(&junk).await?;
    }
    retried.unmarked = junk.len();
    Ok(retried)
}

/// A hold is a whole lead's, so all of a lead's deliveries go together.
async fn release(store: &Store, held: &DeliveryFilter) -> Result<u64> {
    let mut leads = Vec::new();
    let mut last: Option<Delivery> = None;
    loop {
        let after = last
            .as_ref()
            .map(|last| (last.lead_number, &last.destination));
        let mut page = store.deliveries(held, after, PAGE).await?;
        leads.extend(page.iter().map(|delivery| delivery.lead_number));
        if page.len() < PAGE {
            break;
        }
        last = page.pop();
    }
    for batch in leads.chunks(PAGE) {
        store.release(batch).await?;
    }
    Ok(leads.len() as u64)
}

/// The deliveries that `cancel` would take.
pub async fn preview_cancel(store: &Store, filter: &DeliveryFilter) -> Result<FormsTaken> {
    let mut taken = FormsTaken::default();
    for group in store.count_deliveries(&State::UNFINISHED, filter).await? {
        let Origin { form, client } = &group.origin;
        taken.add(form, client.as_ref(), group.count.unsigned_abs());
    }
    Ok(taken)
}

/// Returns how many it cancelled. Leads that arrive while it runs are not given up unseen.
pub async fn cancel(store: &Store, mut filter: DeliveryFilter) -> Result<u64> {
    filter.as_of.get_or_insert_with(Timestamp::now);
    store.cancel(&filter).await
}
