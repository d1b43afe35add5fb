//! When leads could be received, and the gaps in between.

use std::time::Duration;

use jiff::Timestamp;

use crate::support::units::elapsed;

/// A shorter gap is not reported: a proxy and the sender's retries bridge about this much.
pub const LONGEST_BRIDGED: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub since: Timestamp,
    pub until: Timestamp,
}

/// Notes that leads could be received at `now`. `spans` runs from the oldest to the newest.
pub fn extend(spans: &mut Vec<Span>, now: Timestamp) {
    match spans.last_mut() {
        Some(last) if elapsed(last.until, now) <= LONGEST_BRIDGED => {
            last.until = last.until.max(now)
        }
        _ => spans.push(Span {
            since: now,
            until: now,
        }),
    }
}

/// The stretches that no span covers. Replicas' spans overlap, and come in any order.
pub fn gaps(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort();
    let mut gaps = Vec::new();
    let mut covered_until = None;
    for span in spans {
        if let Some(since) = covered_until
            && elapsed(since, span.since) > LONGEST_BRIDGED
        {
            gaps.push(Span {
                since,
                until: span.since,
            });
        }
        covered_until = covered_until.max(Some(span.until));
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(since: i64, until: i64) -> Span {
        Span {
            since: Timestamp::from_second(since).unwrap(),
            until: Timestamp::from_second(until).unwrap(),
        }
    }

    #[test]
    fn a_gap_is_over_15_s_that_no_replica_covers() {
        let spans = vec![span(131, 200), span(0, 100), span(10, 20), span(115, 115)];
        assert_eq!(gaps(spans), [span(115, 131)]);
    }
}
