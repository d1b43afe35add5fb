//! The limits on confirmations, so that none comes out of the blue and no form floods strangers.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::lead::Lead;
use crate::store::{Claimed, Confirmation, Store};
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::{Phrase, phrase};

/// For each destination.
const EACH_HOUR: usize = 100;
const HOUR: Duration = Duration::from_hours(1);
pub const ONE_TO_AN_ADDRESS_WITHIN: Duration = Duration::from_hours(24);
/// By then the visitor no longer expects one.
const TOO_OLD_AFTER: Duration = Duration::from_hours(3 * 24);

/// Why this lead's visitor gets no confirmation.
pub(super) fn obstacle(lead: &Lead, now: Timestamp) -> Option<Phrase> {
    if lead.is_added {
        return Some(phrase!("confirmation-of-added"));
    }
    let is_old = elapsed(lead.received_at, now) > TOO_OLD_AFTER;
    is_old.then_some(phrase!("confirmation-too-old"))
}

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
