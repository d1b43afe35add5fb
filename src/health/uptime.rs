//! Noting when leads could be received, so that the gaps can be reported.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use tokio::time::{sleep, timeout};

use crate::problem::uptime::{LONGEST_BRIDGED, Span};
use crate::receive::intake::Intake;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// How long the clock must stay before a span's start until that start counts as the wrong one.
const SET_BACK_LASTS: Duration = Duration::from_secs(10);

/// When this server could receive, as far as the store has not been told.
#[derive(Default)]
pub struct Uptime(Mutex<Spans>);

/// The `Duration`s are times since boot. They tell a stall from a step of the clock.
#[derive(Clone, Default)]
struct Spans {
    ended: Vec<Span>,
    current: Option<Current>,
}

#[derive(Clone, Copy)]
struct Current {
    span: Span,
    began: Duration,
    last_seen: Duration,
    set_back_since: Option<Duration>,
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
        let has_stalled =
            |current: &mut Current| since_boot.saturating_sub(current.last_seen) > LONGEST_BRIDGED;
        let stalled = self.current.take_if(has_stalled);
        self.ended.extend(stalled.map(|stalled| stalled.span));
        let current = self.current.get_or_insert(Current {
            span: Span {
                since: now,
                until: now,
            },
            began: since_boot,
            last_seen: since_boot,
            set_back_since: None,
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

    fn until(&self, now: Timestamp, since_boot: Duration) -> UntilNow {
        let mut extended = self.clone();
        extended.extend(now, since_boot);
        UntilNow {
            spans: extended.to_tell(),
            now,
            since_boot,
        }
    }

    /// A span that the write began goes on from the same start, whatever the clock does next.
    fn note_told(&mut self, told: &UntilNow) {
        let is_news = |current: Current| current.last_seen < told.since_boot;
        if self.current.is_none_or(is_news) {
            self.extend(told.now, told.since_boot);
        }
        self.ended.retain(|span| !told.spans.contains(span));
    }

    /// Oldest first. None is told under a clock that is in doubt.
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
        self.0.lock().until(Timestamp::now(), since_boot())
    }

    pub fn note_told(&self, told: &UntilNow) {
        self.0.lock().note_told(told);
    }

    fn extend(&self) -> Option<Span> {
        let mut spans = self.0.lock();
        spans.extend(Timestamp::now(), since_boot());
        spans.to_tell().pop()
    }
}

impl Intake {
    /// The store's check takes these spans to it. While it is away, they go into the spool.
    pub async fn note_uptime(self: Arc<Self>) {
        loop {
            if self.is_ready()
                && let Some(span) = self.uptime.extend()
                && let Some(spool) = self.spool.as_ref().filter(|_| !self.health.works())
            {
                let noting = spool.blocking(move |spool| spool.note_uptime(span));
                // It is still in memory, so a failure matters only if this process dies too.
                let _ = timeout(LOOK_EVERY, noting).await;
            }
            sleep(LOOK_EVERY).await;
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
