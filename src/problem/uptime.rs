//! When leads could be received, and the gaps in between.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::support::units::elapsed;

/// OctaForms goes on trying for this long, so one shorter gap loses no lead.
pub const LONGEST_BRIDGED: Duration = Duration::from_secs(7);
/// How long OctaForms waits after each try that has failed.
const WAITS: [Duration; 3] = [
    Duration::from_secs(1),
    Duration::from_secs(2),
    Duration::from_secs(4),
];
/// The sender takes time to learn that a try has failed.
const RETRY_IS_LATE_BY: Duration = Duration::from_millis(250);
/// This many of the newest spans are never folded.
const KEPT_APART: usize = 100;
/// Gaps with less than this between them are one outage, as in a crash loop.
const SHORTEST_RECOVERY: Duration = Duration::from_mins(1);
/// What lies further ahead than this was written under a wrong clock.
pub const CLOCKS_DIFFER_BY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub since: Timestamp,
    pub until: Timestamp,
}

/// The gaps in which leads may have been lost, from the earliest first try to the latest last one.
#[derive(Debug, PartialEq)]
pub struct Outage {
    /// They are in order, and there is at least one.
    pub gaps: Vec<Span>,
}

impl Outage {
    /// Its start stays the same while it grows.
    pub fn span(&self) -> Span {
        Span {
            since: self.gaps.first().map_or(Timestamp::MIN, |gap| gap.since),
            until: self.gaps.last().map_or(Timestamp::MIN, |gap| gap.until),
        }
    }
}

/// The tries, from the start of one gap on, that may fail with all of their retries.
struct Doomed {
    tries: Span,
    /// The places of this gap, and of the latest that a last try may fall into.
    gap: usize,
    last_gap: usize,
}

/// The times before `now` in which all four tries of a lead could have failed.
pub fn outages(spans: Vec<Span>, now: Timestamp) -> Vec<Outage> {
    let gaps = gaps(spans, now);
    let last_tries = gaps.iter().enumerate().map(|(gap, &tries)| Doomed {
        tries,
        gap,
        last_gap: gap,
    });
    let mut doomed = Vec::from_iter(last_tries);
    for &wait in WAITS.iter().rev() {
        doomed = tries_before(&doomed, wait, &gaps);
    }
    let mut outages: Vec<Outage> = Vec::new();
    let mut taken = 0;
    for lost in doomed {
        let up_to_last = |first| gaps.get(first..=lost.last_gap).unwrap_or_default();
        match outages.last_mut() {
            Some(last) if elapsed(last.span().until, lost.tries.since) < SHORTEST_RECOVERY => {
                last.gaps.extend(up_to_last(taken));
            }
            _ => outages.push(Outage {
                gaps: up_to_last(lost.gap).to_vec(),
            }),
        }
        taken = taken.max(lost.last_gap + 1);
    }
    outages
}

/// The stretches that no span covers, in order. Replicas' spans overlap, and come in any order.
fn gaps(mut spans: Vec<Span>, now: Timestamp) -> Vec<Span> {
    spans.retain(|span| elapsed(now, span.since) <= CLOCKS_DIFFER_BY);
    spans.sort();
    let mut gaps = Vec::new();
    let mut covered_until = None;
    for span in spans {
        if let Some(since) = covered_until.filter(|&until| until < span.since) {
            let until = span.since;
            gaps.push(Span { since, until });
        }
        covered_until = covered_until.max(Some(span.until));
    }
    gaps
}

/// The tries whose retry, after `wait`, may be one of `retries`. A try may fail at once, or be held
/// by a server or a proxy until its gap ends.
fn tries_before(retries: &[Doomed], wait: Duration, gaps: &[Span]) -> Vec<Doomed> {
    let doomed_in = |(gap, &Span { since, until }): (usize, &Span)| {
        let latest_retry = until.checked_add(wait + RETRY_IS_LATE_BY).ok()?;
        let in_reach = retries.partition_point(|retry| retry.tries.since < latest_retry);
        let retry = retries[..in_reach].last()?;
        let until = until.min(retry.tries.until.checked_sub(wait).ok()?);
        (since < until).then_some(Doomed {
            tries: Span { since, until },
            gap,
            last_gap: retry.last_gap,
        })
    };
    gaps.iter().enumerate().filter_map(doomed_in).collect()
}

/// The gap that begins at `since`, if it is too short to be an outage by itself.
pub fn short_gap_after(spans: &[Span], since: Timestamp, now: Timestamp) -> Option<Span> {
    let later = spans.iter().filter(|span| span.until > since);
    let until = later.map(|span| span.since).min().unwrap_or(now);
    (since < until && elapsed(since, until) <= LONGEST_BRIDGED).then_some(Span { since, until })
}

/// The spans that can each stand for several old ones. None covers a gap of an outage.
pub fn folded(mut spans: Vec<Span>, now: Timestamp) -> Vec<Span> {
    let Some(old_until) = old_until(&spans) else {
        return Vec::new();
    };
    let standing = Vec::from_iter(outages(spans.clone(), now).iter().map(Outage::span));
    spans.retain(|span| span.until <= old_until.min(now));
    spans.sort();
    let mut runs: Vec<Span> = Vec::new();
    for span in &spans {
        let reaches_an_outage = |run: &Span| {
            let mut standing = standing.iter();
            standing.any(|outage| run.until < outage.until && outage.since < span.since)
        };
        match runs.last_mut() {
            Some(run) if !reaches_an_outage(run) => run.until = run.until.max(span.until),
            _ => runs.push(*span),
        }
    }
    runs.retain(|run| spans.binary_search(run).is_err());
    runs
}

/// The spans that end by this time may be folded.
fn old_until(spans: &[Span]) -> Option<Timestamp> {
    let mut ends = Vec::from_iter(spans.iter().map(|span| span.until));
    ends.sort();
    ends.into_iter().nth_back(KEPT_APART - 1)
}

/// Whether `own` spans are a later state of a `copy`'s. A span's start is exact to the millisecond,
/// so no other store has the same.
pub fn continues(own: &[Span], copy: &[Span]) -> bool {
    let Some(last) = copy.iter().max_by_key(|span| span.until) else {
        return false;
    };
    // A folded span has the start of the oldest that went into it.
    let may_be_folded = old_until(own).is_some_and(|until| last.until <= until);
    let has_its_start = |span: &Span| {
        span.since == last.since
            || (may_be_folded && copy.iter().any(|older| older.since == span.since))
    };
    let mut reaching = own.iter().filter(|span| span.until >= last.until);
    reaching.any(has_its_start)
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
        let summary = |outage: &Outage| (outage.span(), outage.gaps.len());
        outages.iter().map(summary).collect()
    }

    #[test]
    fn a_gap_is_over_7_s_that_no_replica_covers_and_ends_before_now() {
        let spans = [(115, 200), (0, 50), (10, 20), (57, 107), (7400, 7407)];
        assert_eq!(found(&spans, 200), [(span((107, 115)), 1)]);
    }

    #[test]
    fn only_a_short_stop_that_can_have_taken_a_leads_first_tries_moves_an_outages_start() {
        let since = |spans: &[(i64, i64)]| found(spans, 300)[0].0.since.as_second();
        assert_eq!(since(&[(0, 90), (93, 100), (200, 300)]), 100);
        assert_eq!(since(&[(0, 96), (98, 100), (200, 300)]), 96);
        assert_eq!(since(&[(0, 90), (95, 100), (200, 300)]), 100);
        assert_eq!(since(&[(0, 94), (95, 97), (98, 100), (200, 300)]), 100);
        assert_eq!(since(&[(0, 93), (97, 100), (200, 300)]), 93);
        assert_eq!(since(&[(0, 99), (98, 100), (200, 300)]), 100);
    }

    #[test]
    fn short_stops_are_an_outage_only_if_all_four_tries_fit_into_them() {
        assert_eq!(
            found(&[(0, 10), (14, 14), (18, 30)], 30),
            [(span((10, 18)), 2)]
        );
        assert_eq!(found(&[(0, 10), (14, 19), (23, 30)], 30), []);
        assert_eq!(found(&[(0, 10), (11, 12), (13, 14), (15, 30)], 30), []);
    }

    #[test]
    fn a_try_that_is_held_until_its_gap_ends_moves_the_later_tries() {
        // The tries come at 10, 14, 18 and 24 s, and each of the first three hangs for a while.
        let spans = [(0, 10), (13, 14), (16, 18), (20, 24), (25, 40)];
        assert_eq!(found(&spans, 40), [(span((10, 25)), 4)]);
    }

    #[test]
    fn whatever_the_stops_each_lost_lead_is_in_an_outage_whose_start_never_moves() {
        let mut random = fastrand::Rng::with_seed(1);
        let at = |tenths: i64| Timestamp::from_millisecond(tenths * 100).unwrap();
        for _ in 0..200 {
            let mut spans = Vec::new();
            let mut starts = Vec::new();
            let mut end = 0;
            for _ in 0..12 {
                let since = end + random.i64(1..60);
                end = since + random.i64(0..40);
                spans.push(Span {
                    since: at(since),
                    until: at(end),
                });
                let found = outages(spans.clone(), at(end));
                let new = Vec::from_iter(found.iter().map(|outage| outage.span().since));
                assert!(new.starts_with(&starts), "{spans:?}");
                starts = new;
            }
            let reported = Vec::from_iter(outages(spans.clone(), at(end)).iter().map(Outage::span));
            let is_in = |spans: &[Span], tenths| {
                spans
                    .iter()
                    .any(|span| (span.since..=span.until).contains(&at(tenths)))
            };
            for first in (0..end - 70).filter(|&first| at(first) > spans[0].since) {
                let mut tried = first;
                let is_received = [0, 10, 20, 40].iter().any(|wait| {
                    tried += wait;
                    let is_up = tried > end || is_in(&spans, tried);
                    while !is_up && random.u8(..10) > 0 && !is_in(&spans, tried + 1) {
                        tried += 1;
                    }
                    is_up
                });
                assert!(is_received || is_in(&reported, first), "{first} {spans:?}");
            }
        }
    }

    #[test]
    fn a_store_still_knows_its_old_copy_once_the_spans_are_folded() {
        let all = Vec::from_iter((0..150).map(|n| span((n * 100, n * 100 + 99))));
        let mut own = folded(all.clone(), Timestamp::MAX);
        assert_eq!(own, [span((0, 5099))]);
        own.extend(&all[51..]);
        assert!(continues(&own, &all[..20]));
        assert!(continues(&own, &all[..120]));
        assert!(!continues(&own, &[span((1001, 1050))]));
    }

    #[test]
    fn a_crash_loop_is_one_outage_and_a_later_stop_another() {
        let spans = [(0, 5), (14, 19), (28, 33), (42, 102), (110, 120)];
        let expected = [(span((5, 42)), 3), (span((102, 110)), 1)];
        assert_eq!(found(&spans, 120), expected);
    }
}
