//! The deliveries of one destination. Each step records what has finished and claims for the
//! slots that are free, in one transaction.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use super::Deliverer;
use super::attempt::EndedAttempt;
use super::leases::Leases;
use super::retry::{Admission, RetryPolicy};
use super::slots::Slots;
use super::unrecorded::{Done, Unrecorded};
use crate::destination::Destination;
use crate::store::{Claim, Claimed, Pick, QueueTransaction, START_WITHIN};
use crate::support::name::Name;
use crate::words::phrase;

/// While the destination is down or the store is failing.
const POLL: Duration = Duration::from_secs(1);
/// The longest that a step waits for more outcomes to record.
const GATHER_WITHIN: Duration = Duration::from_millis(5);
const CLOCK_SLACK: Duration = Duration::from_mins(1);
const FINISH_ON_SHUTDOWN_WITHIN: Duration = Duration::from_secs(5);

pub struct Lane {
    deliverer: Arc<Deliverer>,
    name: Name,
    stop: CancellationToken,
    slots: Arc<Slots>,
    leases: Leases,
    /// How long the last commit took, which a lease must allow for.
    commit_took: Duration,
    policy: RetryPolicy,
    /// Of the settings that the lane last knew.
    fingerprint: crate::config::Fingerprint,
    has_stepped: bool,
    unrecorded: Unrecorded,
}

impl Lane {
    pub fn new(
        deliverer: Arc<Deliverer>,
        destination: &Destination,
        stop: CancellationToken,
    ) -> Self {
        Self {
            slots: Slots::new(deliverer.clone(), stop.clone()),
            deliverer,
            name: destination.name.clone(),
            stop,
            leases: Leases::default(),
            policy: RetryPolicy::default(),
            commit_took: Duration::ZERO,
            fingerprint: destination.fingerprint.clone(),
            has_stepped: false,
            unrecorded: Unrecorded::default(),
        }
    }

    pub async fn run(mut self) {
        let waker = self.deliverer.store.waker(&self.name);
        let mut reloads = self.deliverer.setup.clone();
        // Without a time, the lane rests until it is woken.
        let mut idle_for: Option<Duration> = None;
        let mut heeds_waker = true;
        let mut is_between_probes = false;
        loop {
            tokio::select! {
                () = self.slots.changed() => {}
                () = waker.notified(), if heeds_waker => {}
                () = sleep(idle_for.unwrap_or_default()), if idle_for.is_some() => {}
                _ = self.deliverer.store.next_snapshot(), if is_between_probes => {}
                _ = reloads.reloaded() => {
                    if !self.has_new_settings() {
                        continue;
                    }
                }
                () = self.stop.cancelled() => break,
            }
            // Attempts that began together end together, and one commit serves them all. Waiting
            // for longer than a commit takes would save nothing.
            if self.leases.until_known(Instant::now()).is_none() {
                let patience = self.commit_took.min(GATHER_WITHIN);
                let _ = timeout(patience, self.wait_for_running()).await;
            }
            // A destination that was removed or is broken claims nothing: its deliveries wait.
            let destination = self
                .deliverer
                .setup
                .get()
                .destinations
                .get(&self.name)
                .cloned();
            let until_probe = destination
                .as_ref()
                .and_then(|to| self.idle_until_probe(to));
            is_between_probes = until_probe.is_some();
            if is_between_probes {
                idle_for = until_probe;
                continue;
            }
            let stepped = self.step(destination.as_ref()).await;
            let has_room = stepped.is_ok()
                && !self.policy.is_down()
                && destination
                    .is_some_and(|to| self.leases.free_slots(to.delivery.concurrency) > 0);
            idle_for = match stepped {
                Ok(wait) => wait
                    .into_iter()
                    .chain(self.leases.until_known(Instant::now()))
                    .min(),
                Err(error) => {
                    debug!(destination = %self.name, "cannot work on the queue: {error:#}");
                    Some(POLL)
                }
            };
            heeds_waker = has_room || (idle_for.is_none() && self.leases.is_empty());
        }
        if timeout(FINISH_ON_SHUTDOWN_WITHIN, self.wait_for_running())
            .await
            .is_err()
        {
            self.slots.abandon();
            self.wait_for_running().await;
        }
        if let Err(error) = self.step(None).await {
            warn!(
                destination = %self.name,
                "cannot record the last outcomes, so those deliveries will repeat: {error:#}"
            );
        }
    }

    /// How long until the next probe, if the destination is down and the monitor's last snapshot
    /// shows nothing else to do.
    fn idle_until_probe(&self, destination: &Destination) -> Option<Duration> {
        let Admission::NothingFor(wait) = self.policy.admission(Instant::now()) else {
            return None;
        };
        let snapshot = self.deliverer.store.recent_snapshot()?;
        let health = snapshot.health.get(&self.name)?;
        let cutoff = health.failing_since().and_then(|since| {
            self.policy
                .give_up_queued_by(since, &destination.delivery, Timestamp::now())
        });
        let has_work = !self.unrecorded.is_empty()
            || self.has_new_settings()
            || destination.is_paused
            || health.is_nudged
            || cutoff.is_some();
        (!has_work).then_some(wait)
    }

    fn has_new_settings(&self) -> bool {
        let setup = self.deliverer.setup.get();
        let destination = setup.destinations.get(&self.name);
        destination.is_some_and(|destination| destination.fingerprint != self.fingerprint)
    }

    async fn wait_for_running(&mut self) {
        while !self.collect() {
            self.slots.changed().await;
        }
    }

    /// Takes over what the slots have done. Returns whether all of them are free.
    fn collect(&mut self) -> bool {
        let before = Instant::now();
        let collected = self.slots.collect();
        let mut ended = collected.ended.iter();
        if !collected.unstarted.is_empty() || !ended.all(|ended| ended.tried.went_well()) {
            self.leases.attempt_takes = None;
        } else if let Ok(count @ 1..) = u32::try_from(collected.ended.len()) {
            let total: Duration = collected.ended.iter().map(|ended| ended.took).sum();
            self.leases.attempt_takes = Some(total / count);
        }
        for ended in collected.ended {
            self.note(ended);
        }
        for claim in collected.unstarted {
            self.leases.remove(claim);
            self.unrecorded.unstarted.push(claim);
        }
        self.unrecorded
            .started
            .extend(self.leases.take_started(before));
        collected.is_idle
    }

    fn note(&mut self, ended: EndedAttempt) {
        self.leases.remove(ended.claim());
        let settings = &ended.destination.delivery;
        let decision = self
            .policy
            .decide(&ended.tried, settings, Instant::now(), fastrand::f64());
        let finished = ended.conclude(&decision, &self.deliverer.metrics);
        self.unrecorded.done.push(Done { finished, decision });
    }

    /// Returns how long there is nothing to do, unless something happens.
    async fn step(&mut self, destination: Option<&Arc<Destination>>) -> Result<Option<Duration>> {
        self.collect();
        if destination.is_none() && self.unrecorded.is_empty() {
            return Ok(None);
        }
        let deliverer = self.deliverer.clone();
        let name = self.name.clone();
        let mut queue = deliverer.store.begin_on_queue(&name).await?;
        self.collect();
        self.unrecorded.record(&mut queue).await?;
        let Some(destination) = destination.filter(|_| !self.stop.is_cancelled()) else {
            return self.commit(queue).await.map(|()| None);
        };
        if destination.is_paused {
            queue.forget_failing().await?;
            self.policy.forget_outage();
            self.fingerprint.clone_from(&destination.fingerprint);
            return self.commit(queue).await.map(|()| None);
        }

        self.adopt_settings(&mut queue, destination).await?;
        self.give_up_expired(&mut queue, destination).await?;
        if self.policy.is_down() && queue.take_nudge().await? {
            self.policy.probe_at_once(Instant::now());
        }
        let asked_at = Instant::now();
        let (due, wait) = self.claim(&mut queue, destination).await?;
        let ahead = self.claim_ahead(&mut queue, destination, due.len()).await?;
        self.commit(queue).await?;
        self.commit_took = asked_at.elapsed();
        self.fingerprint.clone_from(&destination.fingerprint);
        self.has_stepped = true;
        let start_by = Instant::now() + START_WITHIN;
        self.leases.add(&due, asked_at, None);
        self.leases.add(&ahead, asked_at, Some(start_by));
        self.slots.start(destination, due, ahead, start_by);
        Ok(wait)
    }

    async fn give_up_expired(
        &self,
        queue: &mut QueueTransaction<'_>,
        destination: &Destination,
    ) -> Result<()> {
        // Checked first, so that a destination that works costs no query.
        if self.policy.is_failing()
            && let Some(failing) = queue.failing().await?
            && let Some(cutoff) = self.policy.give_up_queued_by(
                failing.since,
                &destination.delivery,
                Timestamp::now(),
            )
        {
            let error = match failing.last_error {
                Some(cause) => phrase!("queue-given-up").and(cause),
                None => phrase!("queue-given-up"),
            };
            queue.fail_queued_by(cutoff, &error).await?;
        }
        Ok(())
    }

    /// A start or a reload may have brought the corrected token, so nothing waits out its backoff.
    async fn adopt_settings(
        &mut self,
        queue: &mut QueueTransaction<'_>,
        destination: &Destination,
    ) -> Result<()> {
        if self.fingerprint != destination.fingerprint {
            queue.resume().await?;
        } else if self.has_stepped {
            return Ok(());
        }
        self.policy.probe_at_once(Instant::now());
        queue.hasten(None).await
    }

    async fn claim(
        &self,
        queue: &mut QueueTransaction<'_>,
        destination: &Destination,
    ) -> Result<(Vec<Claimed>, Option<Duration>)> {
        let now = Instant::now();
        let picks = match self.policy.admission(now) {
            Admission::AllDue => match self.leases.free_slots(destination.delivery.concurrency) {
                0 => return Ok((Vec::new(), None)),
                free => vec![Pick::Due(free)],
            },
            Admission::NothingFor(wait) => return Ok((Vec::new(), Some(POLL.min(wait)))),
            // The newest lead is the least likely to share whatever makes the others fail.
            Admission::Probe if self.leases.is_empty() => vec![Pick::NewestUntried, Pick::Due(1)],
            Admission::Probe => return Ok((Vec::new(), Some(POLL))),
        };
        let lease = self.lease(destination);
        let overdue = self.leases.overdue(now);
        for pick in picks {
            let claimed = queue
                .claim(Claim {
                    pick,
                    lease,
                    overdue: &overdue,
                })
                .await?;
            if !claimed.is_empty() {
                return Ok((claimed, None));
            }
        }
        let mut wait = queue.next_due().await?;
        // No retry or lease takes this long, so it was set under a clock that has since gone back.
        let longest = destination.delivery.backoff.max + lease * 2 + CLOCK_SLACK;
        if wait > Some(longest) {
            queue.shorten_waits(longest, lease).await?;
            wait = queue.next_due().await?;
        }
        // Not zero: a row that is due but locked by another replica must not make this loop spin.
        let wait = wait.map(|due| due.max(Duration::from_millis(20)));
        Ok((Vec::new(), wait))
    }

    /// Only once the slots are all taken, `due` of them by this step.
    async fn claim_ahead(
        &self,
        queue: &mut QueueTransaction<'_>,
        destination: &Destination,
        due: usize,
    ) -> Result<Vec<Claimed>> {
        let concurrency = destination.delivery.concurrency;
        let room = self.leases.room_ahead(concurrency);
        if room == 0 || due < self.leases.free_slots(concurrency) || self.policy.is_failing() {
            return Ok(Vec::new());
        }
        let claim = Claim {
            pick: Pick::Ahead(room),
            lease: self.lease(destination),
            overdue: &self.leases.overdue(Instant::now()),
        };
        queue.claim(claim).await
    }

    fn lease(&self, destination: &Destination) -> Duration {
        destination.lease() + self.commit_took * 2
    }

    async fn commit(&mut self, queue: QueueTransaction<'_>) -> Result<()> {
        queue.commit().await?;
        self.unrecorded.clear();
        Ok(())
    }
}
