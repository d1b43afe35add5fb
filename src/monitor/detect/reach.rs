//! A public address that does not lead here.

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::{Reach, Store};
use crate::words::{Phrase, phrase};

pub const SUBJECT: &str = "public_url";
const FAILURES_IN_AN_OUTAGE: i64 = 2;

/// It is found in the store, so that replicas show and alert one problem.
pub async fn find(store: &Store) -> Result<Vec<Problem>> {
    let reaches = store.reaches().await?;
    Ok(reaches.iter().filter_map(unreachable).collect())
}

pub fn unreachable(reach: &Reach) -> Option<Problem> {
    let is_failing = reach.failures >= FAILURES_IN_AN_OUTAGE;
    let step = reach.failure.clone().filter(|_| is_failing)?;
    let detail = phrase!("probe-failed", url = Phrase::verbatim(&reach.url), step);
    let mut part = Part::new(match reach.worked_at {
        Some(_) => Finding::Unreachable(detail),
        None => Finding::NeverReached(detail),
    });
    part.since = reach.worked_at;
    Some(Problem::new(Kind::Unreachable, SUBJECT, part))
}

/// An address that has never worked has no outage.
pub fn outage_since(reach: &Reach) -> Option<Timestamp> {
    let is_failing = reach.failures >= FAILURES_IN_AN_OUTAGE;
    reach.worked_at.filter(|_| is_failing)
}
