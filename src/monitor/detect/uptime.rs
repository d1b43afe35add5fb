//! The times when no server was receiving.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::uptime::{self, Span};
use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::Store;
use crate::support::units::elapsed;

/// For a replica that was spooling to tell its side, before a gap is alerted.
const GAP_IS_SURE_AFTER: Duration = Duration::from_secs(2);

pub async fn find(store: &Store, now: Timestamp) -> Result<Vec<Problem>> {
    let was_down = |gap: Span| {
        let part = Part::new(Finding::WasDown).during(gap.since, gap.until);
        Problem::new(Kind::ReceiverWasDown, gap_subject(gap), part)
            .alerted_if(elapsed(gap.until, now) >= GAP_IS_SURE_AFTER)
    };
    let gaps = uptime::gaps(store.uptime().await?);
    Ok(gaps.into_iter().map(was_down).collect())
}

/// Each gap is a problem of its own, so that an old one does not hide a new one.
pub fn gap_subject(gap: Span) -> String {
    format!("{:.0}", gap.since)
}

/// Seen from outside a server, this is how a dead one shows.
pub async fn no_server(store: &Store, now: Timestamp) -> Result<Option<Problem>> {
    let last = store.last_heartbeat().await?;
    let part = Part::new(Finding::NoServer).during(last, now);
    let is_overdue = elapsed(last, now) > uptime::LONGEST_BRIDGED;
    Ok(is_overdue.then(|| Problem::new(Kind::StoreUnavailable, "store", part)))
}
