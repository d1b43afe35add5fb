//! The deliveries of one destination. Each step records what has finished and claims for the
//! slots that are free, in one transaction.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use super::Deliverer;
use super::attempt::{EndedAttempt, RunningAttempt};
use super::retry::{Admission, Decision, Hasten, RetryPolicy};
use crate::destination::Destination;
use crate::store::{AttemptOutcome, Claim, Claimed, Finished, Pick, QueueTransaction};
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
    /// The runtime that made the lane. Attempts run there, away from the queue's thread.
    runtime: Handle,
    running: JoinSet<EndedAttempt>,
    /// When each running lead's claim was asked for.
    claimed_at: HashMap<i64, Instant>,
    /// How long the last commit took, which a lease must allow for.
    commit_took: Duration,
    abandon: CancellationToken,
    policy: RetryPolicy,
    /// Of the settings that the lane last knew.
    fingerprint: crate::config::Fingerprint,
    has_stepped: bool,
    /// Kept until a step has committed them.
    done: Vec<Done>,
    /// When the store was last told that the destination works.
    success_noted: Option<Instant>,
}

struct Done {
    finished: Finished,
    decision: Decision,
}

impl Lane {
    pub fn new(deliverer: Arc<Deliverer>, destination: &Destination) -> Self {
        Self {
            deliverer,
            name: destination.name.clone(),
            runtime: Handle::current(),
            running: JoinSet::new(),
            abandon: CancellationToken::new(),
            policy: RetryPolicy::default(),
            claimed_at: HashMap::new(),
            commit_took: Duration::ZERO,
            fingerprint: destination.fingerprint.clone(),
            has_stepped: false,
            done: Vec::new(),
            success_noted: None,
        }
    }

    pub async fn run(mut self, stop: CancellationToken) {
        let waker = self.deliverer.store.waker(&self.name);
        let mut reloads = self.deliverer.setup.clone();
        // Without a time, the lane rests until it is woken.
        let mut idle_for: Option<Duration> = None;
        let mut heeds_waker = true;
        let mut is_between_probes = false;
        loop {
            tokio::select! {
                Some(Ok(ended)) = self.running.join_next() => self.note(ended),
                () = waker.notified(), if heeds_waker => {}
                () = sleep(idle_for.unwrap_or_default()), if idle_for.is_some() => {}
                _ = self.deliverer.store.next_snapshot(), if is_between_probes => {}
                _ = reloads.reloaded() => {
                    if !self.has_new_settings() {
                        continue;
                    }
                }
                () = stop.cancelled() => break,
            }
            // Attempts that began together end together, and one commit serves them all. Waiting
            // for longer than a commit takes would save nothing.
            let patience = self.commit_took.min(GATHER_WITHIN);
            let _ = timeout(patience, self.wait_for_running()).await;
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
            let stepped = self.step(destination.as_ref(), &stop).await;
            let has_room = stepped.is_ok()
                && !self.policy.is_down()
                && destination.is_some_and(|to| self.free_slots(&to) > 0);
            idle_for = stepped.unwrap_or_else(|error| {
                debug!(destination = %self.name, "cannot work on the queue: {error:#}");
                Some(POLL)
            });
            heeds_waker = has_room || (idle_for.is_none() && self.running.is_empty());
        }
        if timeout(FINISH_ON_SHUTDOWN_WITHIN, self.wait_for_running())
            .await
            .is_err()
        {
            self.abandon.cancel();
            self.wait_for_running().await;
        }
        if let Err(error) = self.step(None, &stop).await {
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
        let has_work = !self.done.is_empty()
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
        while let Some(Ok(ended)) = self.running.join_next().await {
            self.note(ended);
        }
    }

    fn note(&mut self, ended: EndedAttempt) {
        self.claimed_at.remove(&ended.tried.lead);
        let settings = &ended.destination.delivery;
        let decision = self
            .policy
            .decide(&ended.tried, settings, Instant::now(), fastrand::f64());
        let finished = ended.conclude(&decision, &self.deliverer.metrics);
        self.done.push(Done { finished, decision });
    }

    fn free_slots(&self, destination: &Destination) -> usize {
        destination
            .delivery
            .concurrency
            .saturating_sub(self.running.len())
    }

    /// Returns how long there is nothing to do, unless something happens.
    async fn step(
        &mut self,
        destination: Option<&Arc<Destination>>,
        stop: &CancellationToken,
    ) -> Result<Option<Duration>> {
        if destination.is_none() && self.done.is_empty() {
            return Ok(None);
        }
        let deliverer = self.deliverer.clone();
        let name = self.name.clone();
        let mut queue = deliverer.store.begin_on_queue(&name).await?;
        while let Some(Ok(ended)) = self.running.try_join_next() {
            self.note(ended);
        }
        self.record(&mut queue).await?;
        let Some(destination) = destination.filter(|_| !stop.is_cancelled()) else {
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
        let (claimed, wait) = self.claim(&mut queue, destination).await?;
        self.commit(queue).await?;
        self.commit_took = asked_at.elapsed();
        self.fingerprint.clone_from(&destination.fingerprint);
        self.has_stepped = true;
        for claimed in claimed {
            self.claimed_at.insert(claimed.lead, asked_at);
            let attempt = RunningAttempt::new(deliverer.clone(), destination.clone(), claimed);
            self.running
                .spawn_on(attempt.run(self.abandon.clone()), &self.runtime);
        }
        Ok(wait)
    }

    async fn record(&mut self, queue: &mut QueueTransaction<'_>) -> Result<()> {
        let finished: Vec<&Finished> = self.done.iter().map(|done| &done.finished).collect();
        queue.finish(&finished).await?;
        let last_error = self.done.iter().rfind(|Done { decision, .. }| {
            decision.is_destination_failing || decision.outcome == AttemptOutcome::Failed
        });
        if let Some(Done { finished, decision }) = last_error {
            let error = &finished.attempt.summary;
            queue
                .note_error(error, Timestamp::now(), decision.is_destination_failing)
                .await?;
            self.success_noted = None;
        }
        // Repeated now and then, because another replica may have noted an error meanwhile.
        let succeeded = self
            .done
            .iter()
            .any(|done| done.decision.outcome == AttemptOutcome::Delivered);
        if succeeded && self.success_noted.is_none_or(|at| at.elapsed() > POLL) {
            queue.note_success().await?;
            self.success_noted = Some(Instant::now());
        }
        if let Some(wait) = self
            .done
            .iter()
            .filter_map(|done| done.decision.pause)
            .max()
        {
            queue.pause(wait).await?;
        }
        for done in &self.done {
            match &done.decision.hasten {
                Some(Hasten::Leads(leads)) => queue.hasten(Some(leads)).await?,
                Some(Hasten::All) => queue.hasten(None).await?,
                None => {}
            }
        }
        Ok(())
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
            Admission::AllDue => match self.free_slots(destination) {
                0 => return Ok((Vec::new(), None)),
                free => vec![Pick::Due(free)],
            },
            Admission::NothingFor(wait) => return Ok((Vec::new(), Some(POLL.min(wait)))),
            // The newest lead is the least likely to share whatever makes the others fail.
            Admission::Probe if self.running.is_empty() => vec![Pick::NewestUntried, Pick::Due(1)],
            Admission::Probe => return Ok((Vec::new(), Some(POLL))),
        };
        let lease = destination.lease() + self.commit_took * 2;
        let overdue = self.overdue(now);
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

    /// The running leads whose lease could end before a claim is made. No lease is under 4 s.
    fn overdue(&self, now: Instant) -> Vec<i64> {
        let long_running = self.claimed_at.iter().filter(|(_, at)| now - **at > POLL);
        long_running.map(|(lead, _)| *lead).collect()
    }

    async fn commit(&mut self, queue: QueueTransaction<'_>) -> Result<()> {
        queue.commit().await?;
        self.done.clear();
        Ok(())
    }
}
