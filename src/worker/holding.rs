//! Whether a lead is held, by its form's rules and the leads around it.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::config::Holding;
use crate::store::{Hold, Screened, ScreeningTransaction};

const HOUR: Duration = Duration::from_hours(1);

/// The first rule that holds the lead, if any does.
pub async fn reason(
    screenings: &mut ScreeningTransaction<'_>,
    rules: &Holding,
    lead: &Screened,
) -> Result<Option<Hold>> {
    let at = lead.received_at;
    if lead.matches_hold_when {
        return Ok(Some(Hold::Match));
    }
    if let Some(window) = rules.repeats
        && screenings.has_same_within(lead, window).await?
    {
        return Ok(Some(Hold::Repeat));
    }
    if let Some(most) = rules.above {
        // If any hour has too many, so has one that takes only the nearest on each side.
        let others = screenings.nearest_counted(at, HOUR, most).await?;
        if is_in_a_flood(at, others, most) {
            return Ok(Some(Hold::Flood));
        }
    }
    Ok(None)
}

/// Whether a lead that came `at` makes more than `most` within some hour. Replicas drain their
/// spools in any order, so leads that came after it may have been screened before it.
fn is_in_a_flood(at: Timestamp, others: Vec<Timestamp>, most: usize) -> bool {
    let mut times = others;
    times.push(at);
    times.sort_unstable();
    let mut spans = times.iter().zip(times.iter().skip(most));
    spans.any(|(first, last)| *last < *first + HOUR)
}
