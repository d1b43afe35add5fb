//! The steady clock. Whatever cannot be undone asks it for the time, and waits while it is in doubt.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::units::elapsed;

/// Two clocks agree if they differ by no more than this, which is the protocol's own window.
pub const AGREE_WITHIN: Duration = Duration::from_mins(5);
/// At a start a jump ahead looks like a stop, so only a stop this long is believed.
const LONGEST_ORDINARY_STOP: Duration = Duration::from_hours(3 * 24);
const PROVEN_AFTER: Duration = Duration::from_hours(24);

/// The time of day, and the monotonic clock at the same moment.
#[derive(Clone, Copy)]
pub struct Reading {
    time: Timestamp,
    instant: Instant,
}

impl Reading {
    pub fn now() -> Self {
        Self {
            time: Timestamp::now(),
            instant: Instant::now(),
        }
    }

    /// Whether the clock has not been set since `earlier`.
    fn follows(self, earlier: Self) -> bool {
        agree(self.time, earlier.time + self.since(earlier))
    }

    fn since(self, earlier: Self) -> Duration {
        self.instant.saturating_duration_since(earlier.instant)
    }
}

fn agree(one: Timestamp, other: Timestamp) -> bool {
    one.duration_since(other).unsigned_abs() <= AGREE_WITHIN
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrustedTime {
    pub at: Timestamp,
    /// A new store has nothing to lose, so it takes the clock at its word until there is evidence.
    pub is_proven: bool,
}

impl TrustedTime {
    /// Whether a process that starts at `now` may trust its clock.
    pub fn admits(self, now: Timestamp) -> bool {
        elapsed(now, self.at) <= AGREE_WITHIN && elapsed(self.at, now) <= LONGEST_ORDINARY_STOP
    }

    /// Returns `now` if it can be trusted, and otherwise this time.
    pub fn correct(self, now: Timestamp) -> Timestamp {
        if self.admits(now) { now } else { self.at }
    }
}

/// Why the clock is not trusted.
pub struct Doubt {
    pub last_trusted: Timestamp,
    /// How long the clock has run since it was last set, or since the start.
    pub steady_for: Duration,
    /// A real request has disagreed with it in that time.
    pub is_contradicted: bool,
}

pub struct SteadyClock(Mutex<State>);

struct State {
    started: Reading,
    /// This is `None` until the store or a sender has been heard.
    last_trusted: Option<TrustedTime>,
    /// A reading that follows this one is trusted.
    anchor: Option<Reading>,
    /// The first reading since the clock was last set.
    steady_since: Reading,
    is_contradicted: bool,
}

impl SteadyClock {
    pub fn new(now: Reading) -> Self {
        Self(Mutex::new(State {
            started: now,
            last_trusted: None,
            anchor: None,
            steady_since: now,
            is_contradicted: false,
        }))
    }

    /// Once it is, the store can teach it nothing.
    pub fn is_proven(&self) -> bool {
        let last = self.0.lock().last_trusted;
        last.is_some_and(|last| last.is_proven)
    }

    /// Starts from the stored time. It starts again if a restore has brought a proven one.
    pub fn resume(&self, stored: Option<TrustedTime>, now: Reading) {
        let mut state = self.0.lock();
        let stored = stored.unwrap_or(TrustedTime {
            at: state.started.time,
            is_proven: false,
        });
        let is_better = |known: TrustedTime| stored.is_proven && !known.is_proven;
        if state.last_trusted.is_none_or(is_better) {
            state.last_trusted = Some(stored);
            // The clock may have been set, rightly or wrongly, while the store was opening.
            let mut readings = [state.started, now].into_iter();
            state.anchor = readings.find(|reading| stored.admits(reading.time));
        }
    }

    /// Takes the signed time of a real lead that has not come before.
    pub fn hear_new_lead(&self, signed_at: Timestamp, now: Reading) {
        if agree(signed_at, now.time) {
            self.0.lock().prove(now);
        } else {
            self.hear_stale(signed_at, now);
        }
    }

    /// Takes the signed time of a request that may be a replay, and so can only count against.
    pub fn hear_stale(&self, signed_at: Timestamp, now: Reading) {
        let mut state = self.0.lock();
        state.advance(now);
        let is_replay = state
            .last_trusted
            .is_some_and(|last| last.is_proven && elapsed(signed_at, last.at) > AGREE_WITHIN);
        state.is_contradicted |= !is_replay && !agree(signed_at, now.time);
    }

    /// Returns the time of day if it can be trusted.
    pub fn time(&self, now: Reading) -> Option<TrustedTime> {
        let mut state = self.0.lock();
        state.advance(now);
        state.last_trusted.filter(|_| state.trusts(now))
    }

    pub fn last_trusted(&self) -> Option<TrustedTime> {
        self.0.lock().last_trusted
    }

    /// There is none before the clock has resumed.
    pub fn doubt(&self, now: Reading) -> Option<Doubt> {
        let mut state = self.0.lock();
        state.advance(now);
        let last = state.last_trusted.filter(|_| !state.trusts(now))?;
        Some(Doubt {
            last_trusted: last.at,
            steady_for: now.since(state.steady_since),
            is_contradicted: state.is_contradicted,
        })
    }
}

impl State {
    fn trusts(&self, now: Reading) -> bool {
        self.anchor.is_some_and(|anchor| now.follows(anchor))
    }

    fn advance(&mut self, now: Reading) {
        if !now.follows(self.steady_since) {
            self.steady_since = now;
            self.is_contradicted = false;
        }
        if now.since(self.steady_since) >= PROVEN_AFTER && !self.is_contradicted {
            self.prove(now);
        } else if self.trusts(now)
            && let Some(last) = &mut self.last_trusted
        {
            last.at = now.time;
        }
    }

    fn prove(&mut self, now: Reading) {
        self.anchor = Some(now);
        self.is_contradicted = false;
        self.last_trusted = Some(TrustedTime {
            at: now.time,
            is_proven: true,
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;

    const DAY: i64 = 86_400;
    const YEAR: i64 = 365 * DAY;

    fn time(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// A reading after `running` seconds, of a clock that is `off` by so many.
    fn read(running: i64, off: i64) -> Reading {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Reading {
            time: time(running + off),
            instant: *START + Duration::from_secs(running.unsigned_abs()),
        }
    }

    fn started(off: i64) -> SteadyClock {
        let clock = SteadyClock::new(read(0, off));
        let stored = TrustedTime {
            at: time(0),
            is_proven: true,
        };
        clock.resume(Some(stored), read(0, off));
        clock
    }

    fn trusts(clock: &SteadyClock, running: i64, off: i64) -> bool {
        clock.time(read(running, off)).is_some()
    }

    #[test]
    fn a_start_is_trusted_only_within_three_days_after_the_stored_time() {
        let verdicts = [-DAY, 0, 3 * DAY, 4 * DAY].map(|off| trusts(&started(off), 0, off));
        assert_eq!(verdicts, [false, true, true, false]);
    }

    #[test]
    fn a_jump_either_way_is_doubted_until_it_is_undone() {
        for off in [YEAR, -YEAR] {
            let clock = started(0);
            assert!(!trusts(&clock, 5, off));
            assert!(trusts(&clock, 9, 0));
        }
    }

    #[test]
    fn a_steady_day_proves_a_clock_and_another_jump_begins_the_day_anew() {
        let clock = started(YEAR);
        assert!(!trusts(&clock, 100, 2 * YEAR));
        assert!(!trusts(&clock, DAY + 99, 2 * YEAR));
        assert!(trusts(&clock, DAY + 100, 2 * YEAR));
    }

    #[test]
    fn a_real_request_against_the_clock_stands_until_one_agrees() {
        for off in [YEAR, -YEAR] {
            let clock = started(off);
            clock.hear_stale(time(10), read(10, off));
            assert!(!trusts(&clock, 9 * DAY, off));
            clock.hear_new_lead(time(9 * DAY + off), read(9 * DAY, off));
            assert!(trusts(&clock, 9 * DAY, off));
        }
    }

    #[test]
    fn a_replay_neither_blocks_a_right_clock_nor_vouches_for_a_wrong_one() {
        let right = started(YEAR);
        right.hear_stale(time(-DAY), read(10, YEAR));
        assert!(trusts(&right, DAY, YEAR));
        let behind = started(-DAY);
        behind.hear_stale(time(-DAY), read(10, -DAY));
        assert!(!trusts(&behind, 10, -DAY));
    }
}
