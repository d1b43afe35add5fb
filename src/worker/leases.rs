//! The claims that a lane holds, and how many more it should take ahead of its free slots.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::store::{ClaimKey, Claimed};

/// A crash can repeat this many deliveries, besides those that are running.
const MAX_AHEAD: usize = 128;
/// The slots should get through what is claimed ahead in this time, which is under `START_WITHIN`.
const AHEAD_FOR: Duration = Duration::from_millis(15);
/// No lease is under 4 s.
const OVERDUE_AFTER: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Leases {
    held: HashMap<ClaimKey, Lease>,
    /// The mean of the last attempts, if nothing speaks against claiming ahead.
    pub attempt_takes: Option<Duration>,
}

struct Lease {
    asked_at: Instant,
    /// Of one that was claimed ahead, until its attempt is counted.
    start_by: Option<Instant>,
}

impl Leases {
    pub fn add(&mut self, claimed: &[Claimed], asked_at: Instant, start_by: Option<Instant>) {
        for claimed in claimed {
            self.held
                .insert(claimed.key(), Lease { asked_at, start_by });
        }
    }

    pub fn remove(&mut self, claim: ClaimKey) {
        self.held.remove(&claim);
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn free_slots(&self, concurrency: usize) -> usize {
        concurrency.saturating_sub(self.held.len())
    }

    /// With one slot, each outcome is committed before the next attempt begins.
    pub fn room_ahead(&self, concurrency: usize) -> usize {
        let Some(takes) = self.attempt_takes.filter(|_| concurrency > 1) else {
            return 0;
        };
        let turns = AHEAD_FOR.as_micros() / takes.as_micros().max(1);
        let reach = usize::try_from(turns).map_or(MAX_AHEAD, |turns| turns * concurrency);
        let waiting = self.held.len().saturating_sub(concurrency);
        reach.min(MAX_AHEAD).saturating_sub(waiting)
    }

    /// How long until it is known whether the oldest that was claimed ahead has started.
    pub fn until_known(&self, now: Instant) -> Option<Duration> {
        let first = self
            .held
            .values()
            .filter_map(|lease| lease.start_by)
            .min()?;
        Some(first.saturating_duration_since(now))
    }

    /// Those that had to start before `time`. The ones that did not must have been removed.
    pub fn take_started(&mut self, time: Instant) -> Vec<ClaimKey> {
        let mut started = Vec::new();
        for (claim, lease) in &mut self.held {
            if lease.start_by.take_if(|by| *by <= time).is_some() {
                started.push(*claim);
            }
        }
        started
    }

    /// The leads whose lease could end before a claim is made.
    pub fn overdue(&self, now: Instant) -> Vec<i64> {
        let held = self.held.iter();
        let long_running = held.filter(|(_, lease)| now - lease.asked_at > OVERDUE_AFTER);
        long_running.map(|(claim, _)| claim.lead).collect()
    }
}
