//! Retrying, releasing and cancelling deliveries.

use anyhow::Result;
use jiff::Timestamp;

use super::leads::{Bulk, apply_to};
use crate::store::{Delivery, DeliveryFilter, State, Store};

const PAGE: usize = 500;

/// Returns how many it queued. Held ones are released, and only when the filter asks for them.
pub async fn retry(store: &Store, filter: &DeliveryFilter) -> Result<u64> {
    match filter.state {
        Some(State::Held) => release(store, filter).await,
        _ => store.retry(filter).await,
    }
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
        apply_to(store, Bulk::Release, batch).await?;
    }
    Ok(leads.len() as u64)
}

/// Returns how many it cancelled. Leads that arrive while it runs are not given up unseen.
pub async fn cancel(store: &Store, mut filter: DeliveryFilter) -> Result<u64> {
    filter.as_of.get_or_insert_with(Timestamp::now);
    store.cancel(&filter).await
}
