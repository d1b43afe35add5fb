//! The times when no server was receiving.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::uptime::{self, Outage, Span};
use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::Store;
use crate::support::units::elapsed;

/// For a replica that was spooling to tell its side, before a gap is alerted.
const GAP_IS_SURE_AFTER: Duration = Duration::from_secs(2);
/// A server writes every few seconds.
const NO_SERVER_AFTER: Duration = Duration::from_secs(15);

pub async fn find(store: &Store, now: Timestamp) -> Result<Vec<Problem>> {
    let was_down = |outage: Outage| {
        let part = Part::new(Finding::WasDown).count(outage.gaps.len());
        let span = outage.span();
        let part = part.during(span.since, span.until);
        let is_sure = |gap: &Span| elapsed(gap.until, now) >= GAP_IS_SURE_AFTER;
        Problem::new(Kind::ReceiverWasDown, gap_subject(span), part)
            .alerted_if(outage.gaps.iter().any(is_sure))
    };
    let outages = uptime::outages(store.uptime().await?, now);
    Ok(outages.into_iter().map(was_down).collect())
}

/// Each outage is a problem of its own, so that an old one does not hide a new one.
pub fn gap_subject(gap: Span) -> String {
    format!("{:.0}", gap.since)
}

/// Seen from outside a server, this is how a dead one shows.
pub async fn no_server(store: &Store, now: Timestamp) -> Result<Option<Problem>> {
    let last = store.last_check().await?;
    let part = Part::new(Finding::NoServer).during(last, now);
    let is_overdue = elapsed(last, now) > NO_SERVER_AFTER;
    Ok(is_overdue.then(|| Problem::new(Kind::StoreUnavailable, "store", part)))
}
