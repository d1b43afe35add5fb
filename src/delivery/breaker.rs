//! Telling a destination that is down from a lead that always fails.

use std::collections::HashSet;
use std::time::{Duration, Instant};

/// This many different leads failing in a row mean that the destination is down.
const DOWN_AFTER: usize = 3;
const MAX_SUSPECTS: usize = 10_000;

#[derive(Default)]
pub struct Breaker {
    /// The leads that have failed since the last success.
    streak: HashSet<i64>,
    /// Leads that failed before others succeeded. Their further failures say nothing of the
    /// destination.
    suspects: HashSet<i64>,
    down: Option<Probing>,
}

struct Probing {
    next: Instant,
    failures: u32,
}

/// A success shows that the destination works, so these deliveries need not wait out their backoff.
#[derive(Debug, PartialEq)]
pub enum Release {
    /// Those that failed since the previous success.
    Leads(Vec<i64>),
    /// The whole backlog, because the destination was down.
    All,
}

impl Breaker {
    /// While the destination is down: when to try it next, with a single delivery.
    pub fn next_probe(&self) -> Option<Instant> {
        self.down.as_ref().map(|probing| probing.next)
    }

    /// Whether anything has failed since the last success.
    pub fn is_failing(&self) -> bool {
        !self.streak.is_empty() || self.down.is_some()
    }

    pub fn probe_now(&mut self, now: Instant) {
        self.down = self.down.take().map(|_| Probing {
            next: now,
            failures: 0,
        });
    }

    /// `wait` gives the time to the next probe from the number that have failed.
    pub fn failed(&mut self, lead: i64, now: Instant, wait: impl Fn(u32) -> Duration) {
        if !self.suspects.contains(&lead) && self.streak.len() < MAX_SUSPECTS {
            self.streak.insert(lead);
        }
        let failures = match &self.down {
            None if self.streak.len() >= DOWN_AFTER => 1,
            Some(probing) if now >= probing.next => probing.failures.saturating_add(1),
            // Still up, or an attempt that began before it went down.
            _ => return,
        };
        self.down = Some(Probing {
            next: now + wait(failures),
            failures,
        });
    }

    pub fn succeeded(&mut self, lead: i64) -> Option<Release> {
        if self.suspects.len() > MAX_SUSPECTS {
            self.suspects.clear();
        }
        self.suspects.remove(&lead);
        let overtaken: Vec<i64> = self
            .streak
            .drain()
            .filter(|failed| *failed != lead)
            .collect();
        self.suspects.extend(&overtaken);
        match self.down.take() {
            Some(_) => Some(Release::All),
            None => (!overtaken.is_empty()).then_some(Release::Leads(overtaken)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(failures: u32) -> Duration {
        Duration::from_secs(failures.into())
    }

    #[test]
    fn a_lead_that_always_fails_is_hastened_once_and_never_marks_the_destination_down() {
        let mut breaker = Breaker::default();
        let now = Instant::now();
        (0..10).for_each(|_| breaker.failed(1, now, wait));
        assert_eq!(breaker.next_probe(), None);
        assert_eq!(breaker.succeeded(2), Some(Release::Leads(vec![1])));
        breaker.failed(1, now, wait);
        assert_eq!(breaker.succeeded(3), None);
    }

    #[test]
    fn only_failed_probes_lengthen_the_wait_and_one_success_releases_all() {
        let mut breaker = Breaker::default();
        let now = Instant::now();
        (0..8).for_each(|lead| breaker.failed(lead, now, wait));
        assert_eq!(breaker.next_probe(), Some(now + wait(1)));
        breaker.failed(9, now + wait(1), wait);
        assert_eq!(breaker.next_probe(), Some(now + wait(1) + wait(2)));
        assert_eq!(
            (breaker.succeeded(10), breaker.next_probe()),
            (Some(Release::All), None)
        );
    }
}
