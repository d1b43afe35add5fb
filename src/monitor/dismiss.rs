//! Acknowledging a loss.

use anyhow::Result;
use jiff::Timestamp;

use super::detect::gap_subject;
use crate::problem::incident::Outcome;
use crate::problem::{BACKUP_SUBJECT, Kind, uptime};
use crate::store::Store;
use crate::support::name::Name;

/// Leaves what has happened after `as_of`. Returns whether anything was dismissed.
pub async fn dismiss(store: &Store, kind: Kind, subject: &str, as_of: Timestamp) -> Result<bool> {
    store.note_ending(kind, subject, Outcome::Dismissed).await?;
    let form = Name::new(subject);
    let mut dismissed = store.dismiss_recorded(kind, subject, as_of).await?;
    // These are found from tables of their own.
    if kind == Kind::RequestsRefused {
        dismissed += store.dismiss_missed(&form, as_of).await?;
    } else if kind == Kind::LeadUnrouted {
        dismissed += store.dismiss_unrouted(&form, as_of).await?;
    } else if kind == Kind::StoreReplaced && subject == BACKUP_SUBJECT {
        dismissed += store.dismiss_other_stores(false, as_of).await?;
    } else if kind == Kind::BackupShared {
        dismissed += store.dismiss_other_stores(true, as_of).await?;
    } else if kind == Kind::ClientChanged {
        dismissed += store.keep_clients_apart(&Name::new(subject)).await?;
    } else if kind == Kind::ReceiverWasDown {
        let mut outages = uptime::outages(store.uptime().await?, as_of);
        outages.retain(|outage| gap_subject(outage.span()) == subject);
        let gaps = outages.into_iter().flat_map(|outage| outage.gaps);
        let gaps = Vec::from_iter(gaps.filter(|gap| gap.since <= as_of));
        store.dismiss_gaps(&gaps).await?;
        dismissed += u64::from(!gaps.is_empty());
    }
    Ok(dismissed > 0)
}
