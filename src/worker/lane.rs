//! The deliveries of one destination. Each step records what has finished and claims for the slots
//! that are free, in one transaction. So a crash repeats at most `concurrency` deliveries.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::runtime::Handle;
use tokio::task::{JoinError, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use super::Deliverer;
use super::attempt::{EndedAttempt, RunningAttempt};
use super::outcomes::Outcomes;
use super::retry::{Admission, RetryPolicy};
use crate::adoption::tell_clients_once;
use crate::config::Fingerprint;
use crate::destination::Destination;
use crate::store::{Claim, Claimed, Pick, QueueTransaction};
use crate::support::name::Name;
use crate::words::phrase;

/// How often a lane looks while its destination is down or the store is failing.
const POLL: Duration = Duration::from_secs(1);
/// The longest that a step waits for more outcomes to record.
const GATHER_WITHIN: Duration = Duration::from_millis(5);
/// No lease is under 4 s, so a younger one cannot end before the next claim is made.
const OVERDUE_AFTER: Duration = Duration::from_secs(1);
const CLOCK_SLACK: Duration = Duration::from_mins(1);
const FINISH_ON_SHUTDOWN_WITHIN: Duration = Duration::from_secs(5);

/// A lane starts no further attempt while its running ones hold this much, since each has its lead
/// in memory. It is each lane's own, so that a destination that hangs holds up no other.
const BYTES_IN_FLIGHT: usize = 512 << 10;

struct Running {
    claimed_at: Instant,
    bytes: usize,
}

pub struct Lane {
    deliverer: Arc<Deliverer>,
    name: Name,
    stop: CancellationToken,
    /// The runtime that made the lane. Attempts run there, away from the queue's thread.
    runtime: Handle,
    attempts: JoinSet<EndedAttempt>,
    /// The same attempts, by their leads.
    running: HashMap<i64, Running>,
    /// Cuts the running attempts short.
    abandon: CancellationToken,
    outcomes: Outcomes,
    /// How long the last commit took, which a lease must allow for.
    commit_took: Duration,
    policy: RetryPolicy,
    /// Tells whether the destination's settings have changed since the last step.
    fingerprint: Fingerprint,
    has_stepped: bool,
}

impl Lane {
    pub fn new(
        deliverer: Arc<Deliverer>,
        destination: &Destination,
        stop: CancellationToken,
    ) -> Self {
        Self {
            deliverer,
            name: destination.name.clone(),
            stop,
            runtime: Handle::current(),
            attempts: JoinSet::new(),
            running: HashMap::new(),
            abandon: CancellationToken::new(),
            outcomes: Outcomes::default(),
            commit_took: Duration::ZERO,
            policy: RetryPolicy::default(),
            fingerprint: destination.fingerprint.clone(),
            has_stepped: false,
        }
    }

    pub async fn run(mut self) {
        let waker = self.deliverer.store.waker(&self.name);
        let mut reloads = self.deliverer.setup.clone();
        // Without a time, the lane rests until it is woken.
        let mut idle_for: Option<Duration> = None;
        let mut heeds_waker = true;
        loop {
            tokio::select! {
                Some(ended) = self.attempts.join_next() => self.conclude(ended),
                () = waker.notified(), if heeds_waker => {}
                () = sleep(idle_for.unwrap_or_default()), if idle_for.is_some() => {}
                () = reloads.reloaded() => {
                    if self.destination().is_none_or(|to| to.fingerprint == self.fingerprint) {
                        continue;
                    }
                }
                () = self.stop.cancelled() => break,
            }
            // Attempts that began together end together, and one commit serves them all. Waiting
            // for longer than a commit takes would save nothing.
            let patience = self.commit_took.min(GATHER_WITHIN);
            let _ = timeout(patience, self.wait_for_attempts()).await;

            let destination = self.destination();
            let stepped = self.step(destination.as_ref()).await;
            let has_room = stepped.is_ok()
                && !self.policy.is_down()
                && destination.is_some_and(|to| self.free_slots(&to) > 0);
            idle_for = stepped.unwrap_or_else(|error| {
                debug!(destination = %self.name, "cannot work on the queue: {error:#}");
                Some(POLL)
            });
            heeds_waker = has_room || (idle_for.is_none() && self.attempts.is_empty());
        }
        let finishing = timeout(FINISH_ON_SHUTDOWN_WITHIN, self.wait_for_attempts());
        if finishing.await.is_err() {
            self.abandon.cancel();
            self.wait_for_attempts().await;
        }
        if let Err(error) = self.step(None).await {
            warn!(
                destination = %self.name,
                "cannot record the last outcomes, so those deliveries will repeat: {error:#}"
            );
        }
    }

    /// `None` if it was removed or is broken. The lane then claims nothing, and its deliveries wait.
    fn destination(&self) -> Option<Arc<Destination>> {
        let setup = self.deliverer.setup.get();
        setup.destinations.get(&self.name).cloned()
    }

    fn free_slots(&self, destination: &Destination) -> usize {
        if self.free_bytes() == 0 {
            return 0;
        }
        let concurrency = destination.delivery.concurrency;
        concurrency.saturating_sub(self.attempts.len())
    }

    fn free_bytes(&self) -> usize {
        BYTES_IN_FLIGHT.saturating_sub(self.running.values().map(|it| it.bytes).sum())
    }

    async fn wait_for_attempts(&mut self) {
        while let Some(ended) = self.attempts.join_next().await {
            self.conclude(ended);
        }
    }

    fn conclude(&mut self, ended: Result<EndedAttempt, JoinError>) {
        // An attempt catches its own panic, so only the end of the process can cut its task off.
        let Ok(ended) = ended else { return };
        self.running.remove(&ended.tried.lead);
        let settings = &ended.destination.delivery;
        let decision = self
            .policy
            .decide(&ended.tried, settings, Instant::now(), fastrand::f64());
        self.outcomes.add(ended, decision, &self.deliverer.metrics);
    }

    /// Returns how long there is nothing to do, unless something happens.
    async fn step(&mut self, destination: Option<&Arc<Destination>>) -> Result<Option<Duration>> {
        if destination.is_none() && self.outcomes.is_empty() {
            return Ok(None);
        }
        let deliverer = self.deliverer.clone();
        let name = self.name.clone();
        // The destination may be a new client's, under the name of an earlier one's.
        if destination.is_some() {
            tell_clients_once(&deliverer.store, &deliverer.setup.get()).await?;
        }
        let mut queue = deliverer.store.begin_on_queue(&name).await?;
        while let Some(ended) = self.attempts.try_join_next() {
            self.conclude(ended);
        }
        self.outcomes
            .record(&mut queue, &deliverer.setup.get())
            .await?;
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
        let (claimed, wait) = self.claim(&mut queue, destination).await?;
        self.commit(queue).await?;
        self.commit_took = asked_at.elapsed();
        self.fingerprint.clone_from(&destination.fingerprint);
        self.has_stepped = true;
        for claimed in claimed {
            let running = Running {
                claimed_at: asked_at,
                bytes: claimed.bytes.try_into()?,
            };
            self.running.insert(claimed.lead, running);
            let attempt = RunningAttempt::new(deliverer.clone(), destination.clone(), claimed);
            self.attempts
                .spawn_on(attempt.run(self.abandon.clone()), &self.runtime);
        }
        Ok(wait)
    }

    /// While a destination is down only probes are made, so most deliveries never reach an attempt that
    /// could end them. They are given up once it has been seen to fail for `give_up_after` of their wait.
    async fn give_up_expired(
        &self,
        queue: &mut QueueTransaction<'_>,
        destination: &Destination,
    ) -> Result<()> {
        // This comes first, so that a destination that works costs no query.
        if self.policy.is_failing()
            && let Some(failing) = queue.failing().await?
            && let Some(cutoff) =
                self.policy
                    .give_up_queued_by(failing.since, &destination.delivery, failing.until)
        {
            let error = phrase!("queue-given-up").and(failing.last_error);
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

    /// Takes no more than can start at once. If there is nothing, it says how long to wait.
    async fn claim(
        &self,
        queue: &mut QueueTransaction<'_>,
        destination: &Destination,
    ) -> Result<(Vec<Claimed>, Option<Duration>)> {
        let picks = match self.policy.admission(Instant::now()) {
            Admission::AllDue => match self.free_slots(destination) {
                0 => return Ok((Vec::new(), None)),
                free => vec![Pick::Due(free)],
            },
            Admission::NothingFor(wait) => return Ok((Vec::new(), Some(POLL.min(wait)))),
            // The newest lead is the least likely to share whatever makes the others fail.
            Admission::Probe if self.attempts.is_empty() => vec![Pick::NewestUntried, Pick::Due(1)],
            Admission::Probe => return Ok((Vec::new(), Some(POLL))),
        };
        let lease = destination.lease() + self.commit_took * 2;
        let running = self.running.iter();
        let overdue = running.filter(|(_, attempt)| attempt.claimed_at.elapsed() > OVERDUE_AFTER);
        let overdue: &[i64] = &Vec::from_iter(overdue.map(|(lead, _)| *lead));
        let queued_from = self.deliverer.barrier.time();
        for pick in picks {
            let claimed = queue
                .claim(Claim {
                    pick,
                    lease,
                    bytes: self.free_bytes(),
                    overdue,
                    queued_from,
                })
                .await?;
            if !claimed.is_empty() {
                return Ok((claimed, None));
            }
        }
        if queued_from.is_some() {
            return Ok((Vec::new(), Some(POLL)));
        }
        let mut wait = queue.next_due().await?;
        // No retry or lease takes this long, so it was set under a clock that has since gone back.
        let longest = destination.delivery.backoff.max + lease * 2 + CLOCK_SLACK;
        if wait > Some(longest) {
            queue.shorten_waits(longest, lease).await?;
            wait = queue.next_due().await?;
        }
        // A row that is due but locked by another replica must not make this loop spin.
        let wait = wait.map(|due| due.max(Duration::from_millis(20)));
        Ok((Vec::new(), wait))
    }

    async fn commit(&mut self, queue: QueueTransaction<'_>) -> Result<()> {
        queue.commit().await?;
        self.outcomes.clear();
        Ok(())
    }
}
