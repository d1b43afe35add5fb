//! Retrying and cancelling deliveries by their destination, whichever leads they carry.

use anyhow::Result;

use super::clients::{FormsTaken, is_among};
use crate::setup::Setup;
use crate::store::{DeliveryFilter, Origin, State, Store, Verdict};
use crate::support::name::Name;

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

/// A lead that is named by its id is no longer junk.
pub async fn retry(store: &Store, filter: &DeliveryFilter) -> Result<Retried> {
    let mut retried = Retried::default();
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
    filter.last_lead = store.last_lead_number().await?;
    store.cancel(&filter).await
}
