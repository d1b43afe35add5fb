//! Waits that double.

use std::time::Duration;

/// The longest `Retry-After` that is obeyed.
pub const LONGEST_PAUSE: Duration = Duration::from_hours(24);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backoff {
    pub first: Duration,
    pub max: Duration,
}

impl Backoff {
    /// The wait after `failures` failures. `jitter`, from 0 to 1, takes off up to a quarter.
    pub fn delay(self, failures: u32, jitter: f64) -> Duration {
        let doubled = self
            .first
            .saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1)));
        doubled.min(self.max).mul_f64(1.0 - jitter / 4.0)
    }

    /// The least time that `failures` failures take, when each is tried again as soon as it is due.
    pub fn least_time_for(self, failures: u32) -> Duration {
        // By the 32nd failure, the wait has stopped growing.
        let waits = failures.saturating_sub(1);
        let growing: Duration = (1..=waits.min(32))
            .map(|failure| self.delay(failure, 1.0))
            .sum();
        growing.saturating_add(self.delay(32, 1.0).saturating_mul(waits.saturating_sub(32)))
    }

    /// Slows the retries after refused credentials, since services lock out a client that insists.
    pub fn slowed(self) -> Self {
        Self {
            first: self.first.saturating_mul(16),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEFAULT: Backoff = Backoff {
        first: Duration::from_secs(2),
        max: Duration::from_mins(10),
    };

    #[test]
    fn the_wait_doubles_up_to_the_maximum() {
        let waits = [1, 2, 3, 9, 10, u32::MAX].map(|n| DEFAULT.delay(n, 0.0).as_secs());
        assert_eq!(waits, [2, 4, 8, 512, 600, 600]);
    }

    #[test]
    fn jitter_only_shortens_a_wait() {
        assert_eq!(DEFAULT.delay(20, 1.0), Duration::from_secs(450));
    }

    #[test]
    fn a_slowed_wait_starts_later_under_the_same_maximum() {
        assert_eq!(
            [1, 9].map(|n| DEFAULT.slowed().delay(n, 0.0).as_secs()),
            [32, 600]
        );
    }
}
