//! When leads could be received, and the gaps in between.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::units::elapsed;

/// A shorter gap is not reported: OctaForms goes on trying for this long.
pub const LONGEST_BRIDGED: Duration = Duration::from_secs(7);
/// Gaps with less than this between them are one outage, as in a crash loop.
const SHORTEST_RECOVERY: Duration = Duration::from_mins(1);
/// What lies further ahead than this was written under a wrong clock.
pub const CLOCKS_DIFFER_BY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub since: Timestamp,
    pub until: Timestamp,
}

#[derive(Debug, PartialEq)]
pub struct Outage {
    pub span: Span,
    /// Before the span if a short stop can have taken a lead's first tries, and the outage the rest.
    pub missed_since: Timestamp,
    pub gaps: Vec<Span>,
}

/// The stretches before `now` that no span covers. Replicas' spans overlap, and come in any order.
pub fn outages(mut spans: Vec<Span>, now: Timestamp) -> Vec<Outage> {
    spans.retain(|span| elapsed(now, span.since) <= CLOCKS_DIFFER_BY);
    spans.sort();
    let mut outages = Vec::new();
    let mut short_gaps = Vec::new();
    let mut covered_until = None;
    for span in spans {
        if let Some(since) = covered_until.filter(|&until| until < span.since) {
            let until = span.since;
            if elapsed(since, until) > LONGEST_BRIDGED {
                add_gap(&mut outages, Span { since, until }, &short_gaps);
                short_gaps.clear();
            } else {
                short_gaps.push(Span { since, until });
            }
        }
        covered_until = covered_until.max(Some(span.until));
    }
    outages
}

/// The gap that begins at `since`, if it is too short to be among the `outages`.
pub fn short_gap_after(spans: &[Span], since: Timestamp, now: Timestamp) -> Option<Span> {
    let later = spans.iter().filter(|span| span.until > since);
    let until = later.map(|span| span.since).min().unwrap_or(now);
    (since < until && elapsed(since, until) <= LONGEST_BRIDGED).then_some(Span { since, until })
}

fn add_gap(outages: &mut Vec<Outage>, gap: Span, short_gaps_before: &[Span]) {
    match outages.last_mut() {
        Some(last) if elapsed(last.span.until, gap.since) < SHORTEST_RECOVERY => {
            last.span.until = gap.until;
            last.gaps.push(gap);
        }
        _ => outages.push(Outage {
            span: gap,
            missed_since: earliest_first_try(gap, short_gaps_before),
            gaps: vec![gap],
        }),
    }
}

/// Of a lead whose last try falls into `gap`, and none of whose tries was received.
fn earliest_first_try(gap: Span, short_gaps_before: &[Span]) -> Timestamp {
    let limit = gap.since.checked_sub(LONGEST_BRIDGED).unwrap_or(gap.since);
    let first = short_gaps_before.iter().find(|short| short.until > limit);
    first.map_or(gap.since, |short| short.since.max(limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span((since, until): (i64, i64)) -> Span {
        Span {
            since: Timestamp::from_second(since).unwrap(),
            until: Timestamp::from_second(until).unwrap(),
        }
    }

    fn found(spans: &[(i64, i64)], now: i64) -> Vec<(Span, usize)> {
        let spans = spans.iter().copied().map(span).collect();
        let outages = outages(spans, Timestamp::from_second(now).unwrap());
        let summary = |outage: &Outage| (outage.span, outage.gaps.len());
        outages.iter().map(summary).collect()
    }

    #[test]
    fn a_gap_is_over_7_s_that_no_replica_covers_and_ends_before_now() {
        let spans = [(115, 200), (0, 100), (10, 20), (107, 107), (7400, 7407)];
        assert_eq!(found(&spans, 200), [(span((107, 115)), 1)]);
    }

    #[test]
    fn only_a_short_stop_in_the_7_s_before_an_outage_moves_its_start() {
        let missed_since = |spans: &[(i64, i64)]| {
            let spans = spans.iter().copied().map(span).collect();
            let outages = outages(spans, Timestamp::from_second(300).unwrap());
            outages[0].missed_since.as_second()
        };
        assert_eq!(missed_since(&[(0, 90), (93, 100), (200, 300)]), 100);
        assert_eq!(missed_since(&[(0, 96), (98, 100), (200, 300)]), 96);
        assert_eq!(missed_since(&[(0, 90), (95, 100), (200, 300)]), 93);
        assert_eq!(
            missed_since(&[(0, 94), (95, 97), (98, 100), (200, 300)]),
            94
        );
        assert_eq!(missed_since(&[(0, 99), (98, 100), (200, 300)]), 100);
    }

    #[test]
    fn a_crash_loop_is_one_outage_and_a_later_stop_another() {
        let spans = [(0, 5), (14, 19), (28, 33), (42, 102), (110, 120)];
        let expected = [(span((5, 42)), 3), (span((102, 110)), 1)];
        assert_eq!(found(&spans, 120), expected);
    }
}
