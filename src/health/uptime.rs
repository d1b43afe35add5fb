//! Noting when leads could be received, so that the gaps can be reported.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use tokio::time::sleep;

use super::ServerHealth;
use crate::problem::uptime::{LONGEST_BRIDGED, Span};

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A request that came this shortly before a kill may have had no answer.
const ANSWER_TAKES: Duration = Duration::from_millis(100);
/// If the clock stays earlier than a span's start for this long, the start was wrong and is moved.
const SET_BACK_LASTS: Duration = Duration::from_secs(10);

/// When this server could receive, as far as the store has not been told.
#[derive(Default)]
pub struct Uptime {
    spans: Mutex<Spans>,
    /// When the leads came that may still wait for their answers, oldest first.
    arrivals: Mutex<VecDeque<Weak<Timestamp>>>,
}

/// A lead that has no answer yet. A kill would fail its try, so the uptime ends at its arrival until
/// this is dropped.
pub struct Unanswered {
    _arrival: Arc<Timestamp>,
}

/// The `Duration`s are times since boot. They tell a stall from a step of the clock.
#[derive(Clone, Default)]
struct Spans {
    ended: Vec<Span>,
    current: Option<CurrentSpan>,
    /// The spans that dead processes left in their state files.
    adopted: Vec<Span>,
    /// The port has closed, so nothing more is received.
    is_closed: bool,
}

#[derive(Clone, Copy)]
struct CurrentSpan {
    span: Span,
    began: Duration,
    last_seen: Duration,
    set_back_since: Option<Duration>,
    /// What `span.until` and `last_seen` were when a write last reached a disk. The time since then
    /// is presumed, and is taken back if the next write fails.
    proven_until: Timestamp,
    last_proven: Duration,
    /// The store has the span up to this time.
    told_until: Timestamp,
}

/// The spans as they are if a write that begins at this moment works.
pub struct UntilNow {
    pub spans: Vec<Span>,
    now: Timestamp,
    since_boot: Duration,
}

impl Spans {
    /// Notes that leads could be received at `now`.
    fn extend(&mut self, now: Timestamp, since_boot: Duration) {
        if self.is_closed {
            return;
        }
        let has_stalled = |current: &mut CurrentSpan| {
            since_boot.saturating_sub(current.last_seen) > LONGEST_BRIDGED
        };
        let stalled = self.current.take_if(has_stalled);
        self.ended.extend(stalled.map(|stalled| stalled.span));
        let current = self.current.get_or_insert(CurrentSpan {
            span: Span {
                since: now,
                until: now,
            },
            began: since_boot,
            last_seen: since_boot,
            set_back_since: None,
            proven_until: now,
            last_proven: since_boot,
            told_until: now,
        });
        current.last_seen = since_boot;
        if now < current.span.since {
            let set_back_since = *current.set_back_since.get_or_insert(since_boot);
            if since_boot.saturating_sub(set_back_since) < SET_BACK_LASTS {
                return;
            }
            current.span.since = now - since_boot.saturating_sub(current.began);
        }
        current.set_back_since = None;
        current.span.until = now;
    }

    fn note_proven(&mut self) {
        if let Some(current) = &mut self.current {
            current.proven_until = current.span.until;
            current.last_proven = current.last_seen;
        }
    }

    fn take_back_presumed(&mut self) {
        if let Some(current) = &mut self.current {
            current.span.until = current.span.until.min(current.proven_until);
            current.last_seen = current.last_proven;
        }
    }

    /// What the store lacks of the current span, if the process is killed at this moment.
    fn tail(mut self, is_trusted: bool, now: Timestamp, since_boot: Duration) -> Option<Span> {
        if is_trusted {
            self.extend(now, since_boot);
        } else {
            self.take_back_presumed();
        }
        let current = self.current?;
        let since = current.told_until;
        let until = current.span.until.min(now - ANSWER_TAKES);
        (since < until).then_some(Span { since, until })
    }

    fn until(&self, now: Timestamp, since_boot: Duration) -> UntilNow {
        let mut extended = self.clone();
        extended.extend(now, since_boot);
        UntilNow {
            spans: [self.adopted.clone(), extended.to_tell()].concat(),
            now,
            since_boot,
        }
    }

    /// Forgets what the store now has. If that write began a span, the span goes on from the same
    /// start, whatever the clock does next.
    fn note_told(&mut self, told: &UntilNow) {
        let is_news = |current: CurrentSpan| current.last_seen < told.since_boot;
        if self.current.is_none_or(is_news) {
            self.extend(told.now, told.since_boot);
        }
        self.ended.retain(|span| !told.spans.contains(span));
        self.adopted.retain(|span| !told.spans.contains(span));
        if let Some(current) = &mut self.current
            && let Some(span) = told.spans.last()
            && span.since == current.span.since
        {
            current.told_until = span.until;
        }
    }

    /// This process's spans, oldest first. There are none while the clock seems to have been set back.
    fn to_tell(&self) -> Vec<Span> {
        match self.current {
            Some(current) if current.set_back_since.is_none() => {
                [&self.ended[..], &[current.span]].concat()
            }
            _ => Vec::new(),
        }
    }
}

/// Unlike `Instant`, this goes on while the machine is suspended.
fn since_boot() -> Duration {
    Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default()
}

impl Uptime {
    pub fn until_now(&self) -> UntilNow {
        let mut until_now = self.spans.lock().until(Timestamp::now(), since_boot());
        if let Some(current) = until_now.spans.last_mut() {
            *current = self.answered_part(*current);
        }
        until_now
    }

    fn answered_part(&self, span: Span) -> Span {
        let oldest = self.arrivals.lock().iter().find_map(Weak::upgrade);
        let until = oldest.map_or(span.until, |at| span.until.min(*at).max(span.since));
        Span { until, ..span }
    }

    pub fn note_told(&self, told: &UntilNow) {
        self.spans.lock().note_told(told);
    }

    pub fn note_proven(&self) {
        self.spans.lock().note_proven();
    }

    /// The spans that are over, which the state file keeps until the store has them.
    pub fn spooled(&self) -> Vec<Span> {
        let spans = self.spans.lock();
        [&spans.adopted[..], &spans.ended].concat()
    }

    pub fn adopt(&self, spans: &[Span]) {
        let adopted = &mut self.spans.lock().adopted;
        adopted.retain(|known| !spans.contains(known));
        adopted.extend(spans);
    }
}

impl ServerHealth {
    /// The store's check takes these spans to the store. Until then, the state file has them.
    pub async fn track_uptime(self: Arc<Self>) {
        loop {
            self.look_at_uptime();
            sleep(LOOK_EVERY).await;
        }
    }

    pub fn note_arrival(&self, at: Timestamp) -> Unanswered {
        let arrival = Arc::new(at);
        let mut arrivals = self.uptime.arrivals.lock();
        while arrivals.pop_front_if(|at| at.strong_count() == 0).is_some() {}
        arrivals.push_back(Arc::downgrade(&arrival));
        Unanswered { _arrival: arrival }
    }

    /// Call this as the port closes. The process may live on for seconds, and receives nothing new.
    pub fn end_uptime(&self) {
        self.look_at_uptime();
        let mut spans = self.uptime.spans.lock();
        if !self.store.is_trusted() {
            spans.take_back_presumed();
        }
        spans.is_closed = true;
    }

    pub(super) fn uptime_tail(&self) -> Option<Span> {
        let spans = self.uptime.spans.lock().clone();
        let tail = spans.tail(self.store.is_trusted(), Timestamp::now(), since_boot())?;
        Some(self.uptime.answered_part(tail))
    }

    fn look_at_uptime(&self) {
        let is_ready = self.is_ready();
        let mut spans = self.uptime.spans.lock();
        if is_ready {
            spans.extend(Timestamp::now(), since_boot());
        } else {
            spans.take_back_presumed();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is told after readings of (time since boot, time of day), in seconds.
    fn told(readings: &[(u64, i64)]) -> Vec<(i64, i64)> {
        let mut spans = Spans::default();
        for &(since_boot, now) in readings {
            let now = Timestamp::from_second(now).unwrap();
            spans.extend(now, Duration::from_secs(since_boot));
        }
        let in_seconds = |span: &Span| (span.since.as_second(), span.until.as_second());
        spans.to_tell().iter().map(in_seconds).collect()
    }

    #[test]
    fn the_uptime_ends_where_the_oldest_unanswered_lead_came() {
        let health = ServerHealth::new(None, Arc::default());
        let at = |second| Timestamp::from_second(second).unwrap();
        let whole = Span {
            since: at(0),
            until: at(9),
        };
        let first = health.note_arrival(at(2));
        let second = health.note_arrival(at(5));
        assert_eq!(health.uptime.answered_part(whole).until, at(2));
        drop(first);
        assert_eq!(health.uptime.answered_part(whole).until, at(5));
        drop(second);
        assert_eq!(health.uptime.answered_part(whole), whole);
    }

    #[test]
    fn a_stall_ends_a_span_and_a_step_of_the_clock_does_not() {
        assert_eq!(told(&[(0, 0), (1, 1), (9, 9)]), [(0, 1), (9, 9)]);
        assert_eq!(told(&[(0, 0), (1, 7201)]), [(0, 7201)]);
        assert_eq!(told(&[(0, 0), (1, 7201), (8, 8)]), [(0, 8)]);
    }

    #[test]
    fn a_step_of_the_clock_just_after_the_first_write_is_no_gap() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let mut spans = Spans::default();
        let first = spans.until(at(0), Duration::ZERO);
        spans.note_told(&first);
        spans.extend(at(7201), Duration::from_secs(1));
        let whole = Span {
            since: at(0),
            until: at(7201),
        };
        assert_eq!(spans.to_tell(), [whole]);
    }

    #[test]
    fn a_start_under_a_clock_that_ran_ahead_is_moved_once_the_correction_has_lasted() {
        assert_eq!(told(&[(0, 7200), (1, 1)]), []);
        assert_eq!(told(&[(0, 7200), (1, 1), (6, 7206)]), [(7200, 7206)]);
        assert_eq!(told(&[(0, 7200), (1, 1), (6, 6), (11, 11)]), [(0, 11)]);
    }
}
