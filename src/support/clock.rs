//! A clock for removing things by age, which a wrong time of day must not hurry.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::units::elapsed;

/// A smaller correction of the clock is believed at once.
const SLACK: Duration = Duration::from_secs(2);
/// How long a jump ahead must last before it is believed.
const JUMP_LASTS: Duration = Duration::from_hours(1);
/// At startup a jump looks like a long stop, so it is doubted only while the clock may be set.
const JUMP_AT_START_LASTS: Duration = Duration::from_secs(30);
const LONGEST_ORDINARY_STOP: Duration = Duration::from_hours(3 * 24);

/// The time of day, and the monotonic clock at the same moment.
#[derive(Clone, Copy)]
pub struct Reading {
    pub time: Timestamp,
    pub instant: Instant,
}

impl Reading {
    pub fn now() -> Self {
        Self {
            time: Timestamp::now(),
            instant: Instant::now(),
        }
    }

    /// The time of day at `instant`, if the clock has not been set since.
    fn carried_to(self, instant: Instant) -> Timestamp {
        self.time + instant.saturating_duration_since(self.instant)
    }

    fn is_ahead_of(self, earlier: Self) -> bool {
        elapsed(earlier.carried_to(self.instant), self.time) > SLACK
    }
}

pub struct SteadyClock {
    believed: Reading,
    jump: Option<Jump>,
}

struct Jump {
    reading: Reading,
    believed_at: Instant,
}

impl SteadyClock {
    /// `proven` is a time that is known to have passed.
    pub fn new(now: Reading, proven: Option<Timestamp>) -> Self {
        match proven.filter(|proven| elapsed(*proven, now.time) > LONGEST_ORDINARY_STOP) {
            Some(time) => Self {
                believed: Reading { time, ..now },
                jump: Some(Jump {
                    reading: now,
                    believed_at: now.instant + JUMP_AT_START_LASTS,
                }),
            },
            None => Self {
                believed: now,
                jump: None,
            },
        }
    }

    /// Returns the time of day, ignoring a jump ahead until it has lasted long enough.
    pub fn time(&mut self, now: Reading) -> Timestamp {
        if now.is_ahead_of(self.believed) {
            let known = self.jump.take();
            let jump = known.filter(|jump| !now.is_ahead_of(jump.reading));
            let jump = jump.unwrap_or(Jump {
                reading: now,
                believed_at: now.instant + JUMP_LASTS,
            });
            if now.instant < jump.believed_at {
                self.jump = Some(jump);
                return self.believed.carried_to(now.instant);
            }
        }
        self.believed = now;
        self.jump = None;
        now.time
    }

    /// Returns when the current jump will be believed, if there is one.
    pub fn doubts_until(&self) -> Option<Instant> {
        self.jump.as_ref().map(|jump| jump.believed_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const YEAR: i64 = 365 * 86_400;

    /// Returns the clock's answers to readings of (monotonic, time of day), in seconds.
    fn answers(proven: i64, readings: &[(u64, i64)]) -> Vec<i64> {
        let start = Instant::now();
        let read = |&(monotonic, time): &(u64, i64)| Reading {
            time: Timestamp::from_second(time).unwrap(),
            instant: start + Duration::from_secs(monotonic),
        };
        let mut clock = SteadyClock::new(read(&readings[0]), Timestamp::from_second(proven).ok());
        let answer = |reading| clock.time(read(reading)).as_second();
        readings.iter().map(answer).collect()
    }

    #[test]
    fn a_jump_ahead_is_believed_only_once_it_has_lasted() {
        assert_eq!(answers(0, &[(0, 0), (5, YEAR), (12, 12)]), [0, 5, 12]);
        let lasting = [(0, 0), (5, YEAR), (3604, YEAR + 3599), (3605, YEAR + 3600)];
        assert_eq!(answers(0, &lasting), [0, 5, 3604, YEAR + 3600]);
        let another = [(0, 0), (5, 100), (3605, YEAR)];
        assert_eq!(answers(0, &another), [0, 5, 3605]);
    }

    #[test]
    fn a_start_long_after_the_last_proven_time_waits_for_the_clock_to_be_set() {
        assert_eq!(answers(0, &[(0, 86_400)]), [86_400]);
        assert_eq!(answers(0, &[(0, YEAR), (30, YEAR + 30)]), [0, YEAR + 30]);
        assert_eq!(answers(0, &[(0, YEAR), (9, 20), (30, 41)]), [0, 9, 41]);
    }
}
