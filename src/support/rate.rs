//! A token bucket.

use std::time::{Duration, Instant};

/// Allows a burst, and after it one more each `interval`.
pub struct Allowance {
    burst: u32,
    interval: Duration,
    full_at: Option<Instant>,
}

impl Allowance {
    pub const fn new(burst: u32, interval: Duration) -> Self {
        Self {
            burst,
            interval,
            full_at: None,
        }
    }

    pub fn is_spent(&self, now: Instant) -> bool {
        self.full_at
            .is_some_and(|full_at| full_at + self.interval > now + self.interval * self.burst)
    }

    pub fn take(&mut self, now: Instant) -> bool {
        let allowed = !self.is_spent(now);
        if allowed {
            self.full_at = Some(self.full_at.map_or(now, |at| at.max(now)) + self.interval);
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_one_each_interval() {
        let start = Instant::now();
        let second = Duration::from_secs(1);
        let mut allowance = Allowance::new(3, second);
        let mut passed = |now| (0..10).filter(|_| allowance.take(now)).count();
        assert_eq!(
            [start, start + second, start + second * 60].map(&mut passed),
            [3, 1, 3]
        );
    }
}
