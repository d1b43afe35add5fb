//! The limit on confirmations, so that a form cannot be used to flood strangers with mail.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::store::{Claimed, Confirmation, Store};
use crate::support::name::Name;

/// For each destination.
const EACH_HOUR: usize = 100;
const HOUR: Duration = Duration::from_hours(1);
pub const ONE_TO_AN_ADDRESS_WITHIN: Duration = Duration::from_hours(24);

/// Whether this delivery may write to `address`. A retry keeps the place that it took.
pub(super) async fn may_send(
    store: &Store,
    destination: &Name,
    delivery: &Claimed,
    address: &str,
    now: Timestamp,
) -> Result<bool> {
    forget_old(store, now).await?;
    let confirmation = Confirmation {
        destination,
        digest: hex::encode(Sha256::digest(address)),
        lead: delivery.lead,
        round: delivery.round,
        at: now,
    };
    store
        .add_confirmation(&confirmation, EACH_HOUR, now - HOUR)
        .await
}

pub async fn forget_old(store: &Store, now: Timestamp) -> Result<()> {
    store
        .forget_confirmations_before(now - ONE_TO_AN_ADDRESS_WITHIN)
        .await
}
