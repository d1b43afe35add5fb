//! Whether a delivery is tried again, and when. The time and the jitter are parameters.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::config::Delivery as Settings;
use crate::destination::Remedy;
use crate::store::AttemptOutcome;
use crate::support::backoff::Backoff;
use crate::words::Phrase;

/// This many different leads that need a retry in a row mean that the destination is down.
const DOWN_AFTER: usize = 3;
/// After this many different leads in a row were refused alike, the next ones are spared.
const SPARE_AFTER: usize = 3;
/// Bounds each set of leads.
const MAX_REMEMBERED: usize = 10_000;

/// An attempt that has ended.
pub struct Tried {
    pub lead: i64,
    /// The attempts since it was queued, this one included.
    pub tries: u32,
    /// The time since it was queued.
    pub age: Duration,
    pub began: Instant,
    pub ending: Ending,
    /// How long the destination asked to be left alone.
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Delivered,
    /// Nothing was sent, and rightly so.
    Skipped,
    /// The message may have arrived, and must not arrive twice.
    Unknown,
    /// A shutdown cut it short.
    Interrupted,
    /// Its server stopped or stalled, which says nothing of the destination.
    CutOff,
    /// The destination is another client's. It was not asked, so this says nothing of it.
    Barred,
    Failed(Remedy, Phrase),
}

#[derive(Debug, PartialEq)]
pub struct Decision {
    pub outcome: AttemptOutcome,
    /// Until the retry, if there is one.
    pub wait: Duration,
    /// The trouble may be the destination's and not the lead's.
    pub is_destination_failing: bool,
    /// The failure looked final, but too many like it have come in a row.
    pub is_spared: bool,
    /// All of the destination's deliveries wait this long.
    pub pause: Option<Duration>,
    pub hasten: Option<Hasten>,
}

/// A success shows that the destination works, so these need not wait out their backoff.
#[derive(Debug, PartialEq)]
pub enum Hasten {
    Leads(Vec<i64>),
    All,
}

/// Which deliveries may start.
#[derive(Debug, PartialEq)]
pub enum Admission {
    AllDue,
    /// One at a time.
    Probe,
    NothingFor(Duration),
}

/// What one destination's attempts have shown, and all that is decided from it.
#[derive(Default)]
pub struct RetryPolicy {
    /// The leads that have needed a retry since the last success.
    failing: HashSet<i64>,
    /// Leads that needed one before others succeeded. Their further failures are their own.
    suspects: HashSet<i64>,
    outage: Option<Outage>,
    /// The last failure that looked final, and the leads that it has ended in a row.
    refusal: Option<Phrase>,
    refused: HashSet<i64>,
    /// The leads that were spared since the last success.
    spared: HashSet<i64>,
    /// Those spared before a success, with its time. A refusal after it is their own.
    overtaken: HashMap<i64, Instant>,
}

struct Outage {
    next_probe: Instant,
    failed_probes: u32,
}

impl RetryPolicy {
    /// `jitter` is from 0 to 1.
    pub fn decide(
        &mut self,
        tried: &Tried,
        settings: &Settings,
        now: Instant,
        jitter: f64,
    ) -> Decision {
        let retry = |remedy| Decision::retry(next_wait(tried, remedy, settings, jitter));
        match &tried.ending {
            Ending::Delivered => Decision {
                pause: tried.retry_after,
                hasten: self.note_success(tried.lead, now),
                ..Decision::of(AttemptOutcome::Delivered)
            },
            Ending::Skipped | Ending::Unknown => Decision {
                pause: tried.retry_after,
                ..Decision::of(AttemptOutcome::Skipped)
            },
            Ending::Interrupted => Decision::of(AttemptOutcome::Retry),
            Ending::Barred => Decision::of(AttemptOutcome::Failed),
            Ending::CutOff => retry(Remedy::Wait),
            // A refusal may be junk's, so it neither pauses the destination nor marks it down.
            Ending::Failed(Remedy::GiveUp, refusal) => {
                if self.began_before_recovery(tried) {
                    return Decision::of(AttemptOutcome::Retry);
                }
                if !self.spares(tried.lead, refusal) {
                    return Decision::of(AttemptOutcome::Failed);
                }
                Decision {
                    is_destination_failing: true,
                    is_spared: true,
                    ..retry(Remedy::Operator)
                }
            }
            Ending::Failed(remedy, _) => {
                let probes = probe_backoff(*remedy, settings.backoff);
                self.note_failure(tried.lead, probes, now, jitter);
                Decision {
                    is_destination_failing: true,
                    pause: tried.retry_after,
                    ..retry(*remedy)
                }
            }
        }
    }

    pub fn admission(&self, now: Instant) -> Admission {
        match &self.outage {
            None => Admission::AllDue,
            Some(outage) if outage.next_probe <= now => Admission::Probe,
            Some(outage) => Admission::NothingFor(outage.next_probe - now),
        }
    }

    pub fn is_down(&self) -> bool {
        self.outage.is_some()
    }

    /// Whether anything has needed a retry since the last success.
    pub fn is_failing(&self) -> bool {
        self.is_down() || !self.failing.is_empty() || !self.spared.is_empty()
    }

    /// Deliveries queued by the time returned are given up without another attempt.
    pub fn give_up_queued_by(
        &self,
        failing_since: Timestamp,
        settings: &Settings,
        last_failure: Timestamp,
    ) -> Option<Timestamp> {
        let cutoff = last_failure.checked_sub(settings.give_up_after).ok()?;
        (self.is_failing() && failing_since <= cutoff).then_some(cutoff)
    }

    /// For when the operator may have mended the destination.
    pub fn probe_at_once(&mut self, now: Instant) {
        if let Some(outage) = &mut self.outage {
            outage.next_probe = now;
            outage.failed_probes = 0;
        }
    }

    /// While the operator pauses a destination, nothing is known of it.
    pub fn forget_outage(&mut self) {
        self.failing.clear();
        self.suspects.clear();
        self.outage = None;
    }

    fn note_success(&mut self, lead: i64, now: Instant) -> Option<Hasten> {
        if self.suspects.len() > MAX_REMEMBERED {
            self.suspects.clear();
        }
        if self.overtaken.len() > MAX_REMEMBERED {
            self.overtaken.clear();
        }
        let was_down = self.outage.take().is_some();
        let has_spared = !self.spared.is_empty();
        self.refused.clear();
        let spared = self.spared.drain().map(|lead| (lead, now));
        self.overtaken.extend(spared);
        self.overtaken.remove(&lead);
        self.suspects.remove(&lead);
        self.failing.remove(&lead);
        let others: Vec<i64> = self.failing.drain().collect();
        self.suspects.extend(&others);
        if was_down || has_spared {
            return Some(Hasten::All);
        }
        (!others.is_empty()).then_some(Hasten::Leads(others))
    }

    fn note_failure(&mut self, lead: i64, probes: Backoff, now: Instant, jitter: f64) {
        if !self.suspects.contains(&lead) && self.failing.len() < MAX_REMEMBERED {
            self.failing.insert(lead);
        }
        let failed_probes = match &self.outage {
            None if self.failing.len() >= DOWN_AFTER => 1,
            Some(outage) if now >= outage.next_probe => outage.failed_probes.saturating_add(1),
            // Still up, or an attempt that began before it went down.
            _ => return,
        };
        self.outage = Some(Outage {
            next_probe: now + probes.delay(failed_probes, jitter),
            failed_probes,
        });
    }

    /// Such an attempt may have met the trouble that has just ended.
    fn began_before_recovery(&self, tried: &Tried) -> bool {
        let recovered_at = self.overtaken.get(&tried.lead);
        recovered_at.is_some_and(|at| tried.began < *at)
    }

    /// Notes a failure that looks final, and says whether its lead is to be retried instead.
    fn spares(&mut self, lead: i64, refusal: &Phrase) -> bool {
        if self.overtaken.remove(&lead).is_some() {
            return false;
        }
        if self.refusal.as_ref() != Some(refusal) {
            self.refusal = Some(refusal.clone());
            self.refused.clear();
        }
        if self.refused.len() < SPARE_AFTER {
            self.refused.insert(lead);
            return false;
        }
        if self.spared.len() < MAX_REMEMBERED {
            self.spared.insert(lead);
        }
        true
    }
}

impl Decision {
    fn of(outcome: AttemptOutcome) -> Self {
        Self {
            outcome,
            wait: Duration::ZERO,
            is_destination_failing: false,
            is_spared: false,
            pause: None,
            hasten: None,
        }
    }

    fn retry(wait: Option<Duration>) -> Self {
        match wait {
            Some(wait) => Self {
                wait,
                ..Self::of(AttemptOutcome::Retry)
            },
            None => Self::of(AttemptOutcome::Failed),
        }
    }
}

/// `None` once it is time to give up. The last try falls on the deadline.
///
/// Age alone is not enough: a delivery that spent it waiting its turn still gets all its tries.
fn next_wait(tried: &Tried, remedy: Remedy, settings: &Settings, jitter: f64) -> Option<Duration> {
    let backoff = remedy.backoff(settings.backoff);
    let wait = backoff.delay(tried.tries, jitter);
    match settings.give_up_after.checked_sub(tried.age) {
        Some(left) => Some(wait.min(left + Duration::from_millis(1))),
        None if backoff.least_time_for(tried.tries) >= settings.give_up_after / 2 => None,
        None => Some(wait.min(settings.give_up_after)),
    }
}

/// A probe is one request for the whole backlog, so it can come more often than a retry.
fn probe_backoff(remedy: Remedy, usual: Backoff) -> Backoff {
    let longest = match remedy {
        Remedy::Operator => Duration::from_mins(5),
        Remedy::Wait | Remedy::GiveUp => Duration::from_secs(10),
    };
    remedy.backoff(Backoff {
        first: usual.first.min(Duration::from_secs(1)),
        max: usual.max.min(longest),
    })
}
