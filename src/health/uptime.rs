//! Noting when leads could be received, so that the gaps can be reported.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use tokio::time::sleep;

use super::ServerHealth;
use crate::problem::uptime::{LONGEST_BRIDGED, Span};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// If the clock stays earlier than a span's start for this long, the start was wrong and is moved.
const SET_BACK_LASTS: Duration = Duration::from_secs(10);

/// When this server could receive, as far as the store has not been told.
#[derive(Default)]
pub struct Uptime(Mutex<Spans>);

/// The `Duration`s are times since boot. They tell a stall from a step of the clock.
#[derive(Clone, Default)]
struct Spans {
    ended: Vec<Span>,
    current: Option<CurrentSpan>,
    /// The spans that the state file keeps until the store has them: those adopted from dead
    /// processes, and this one's own while the store is away.
    spooled: Vec<Span>,
}

#[derive(Clone, Copy)]
struct CurrentSpan {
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
            spans: [self.spooled.clone(), extended.to_tell()].concat(),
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
        self.spooled.retain(|span| !told.spans.contains(span));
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
        self.0.lock().until(Timestamp::now(), since_boot())
    }

    pub fn note_told(&self, told: &UntilNow) {
        self.0.lock().note_told(told);
    }

    pub fn spooled(&self) -> Vec<Span> {
        self.0.lock().spooled.clone()
    }

    pub fn adopt(&self, spans: &[Span]) {
        let spooled = &mut self.0.lock().spooled;
        spooled.retain(|known| !spans.contains(known));
        spooled.extend(spans);
    }

    fn extend(&self, is_store_away: bool) {
        let mut spans = self.0.lock();
        spans.extend(Timestamp::now(), since_boot());
        if is_store_away && let Some(current) = spans.to_tell().pop() {
            spans.spooled.retain(|span| span.since != current.since);
            spans.spooled.push(current);
        }
    }
}

impl ServerHealth {
    /// The store's check takes these spans to the store. While that is away, the state file has them.
    pub async fn track_uptime(self: Arc<Self>) {
        loop {
            if self.is_ready() {
                let is_store_away = !self.store.works();
                self.uptime.extend(is_store_away);
                if is_store_away {
                    self.saving.wanted.notify_one();
                }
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
