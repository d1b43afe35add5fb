//! The deliveries of one destination. Each step records what has finished and claims for the
//! slots that are free, in one transaction.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use super::Deliverer;
use super::attempt::{Done, Job, backoff_for};
use super::breaker::{Breaker, Release};
use super::pattern::Pattern;
use crate::destination::{Destination, Remedy};
use crate::store::{Claim, Claimed, Pick, QueueTransaction, State};
use crate::support::backoff::Backoff;
use crate::support::name::Name;

/// While the destination is down or the store is failing.
const POLL: Duration = Duration::from_secs(1);
const FINISH_ON_SHUTDOWN_WITHIN: Duration = Duration::from_secs(5);

pub struct Lane {
    deliverer: Arc<Deliverer>,
    name: Name,
    /// The runtime that made the lane. Attempts run there, away from the queue's thread.
    runtime: Handle,
    running: JoinSet<Done>,
    /// When each running lead's claim was asked for.
    claimed_at: HashMap<i64, Instant>,
    /// How long the last commit took, which a lease must allow for.
    commit_took: Duration,
    abandon: CancellationToken,
    breaker: Breaker,
    pattern: Arc<Mutex<Pattern>>,
    /// Of the settings that the lane last knew.
    fingerprint: crate::config::Fingerprint,
    has_stepped: bool,
    /// These two are kept until a step has committed them.
    done: Vec<Done>,
    releases: Vec<Release>,
    /// When the store was last told that the destination works.
    success_noted: Option<Instant>,
}

impl Lane {
    pub fn new(deliverer: Arc<Deliverer>, destination: &Destination) -> Self {
        Self {
            deliverer,
            name: destination.name.clone(),
            runtime: Handle::current(),
            running: JoinSet::new(),
            abandon: CancellationToken::new(),
            breaker: Breaker::default(),
            pattern: Arc::default(),
            claimed_at: HashMap::new(),
            commit_took: Duration::ZERO,
            fingerprint: destination.fingerprint.clone(),
            has_stepped: false,
            done: Vec::new(),
            releases: Vec::new(),
            success_noted: None,
        }
    }

    pub async fn run(mut self, stop: CancellationToken) {
        let waker = self.deliverer.store.waker(&self.name);
        let mut reloads = self.deliverer.setup.clone();
        // Without a time, the lane rests until it is woken.
        let mut idle_for: Option<Duration> = None;
        let mut heeds_waker = true;
        loop {
            tokio::select! {
                Some(Ok(done)) = self.running.join_next() => self.note(done),
                () = waker.notified(), if heeds_waker => {}
                () = sleep(idle_for.unwrap_or_default()), if idle_for.is_some() => {}
                _ = reloads.reloaded() => {
                    if !self.has_new_settings() {
                        continue;
                    }
                }
                () = stop.cancelled() => break,
            }
            // A destination that was removed or is broken claims nothing: its deliveries wait.
            let destination = self
                .deliverer
                .setup
                .get()
                .destinations
                .get(&self.name)
                .cloned();
            let stepped = self.step(destination.as_ref(), &stop).await;
            let has_room = stepped.is_ok()
                && self.breaker.next_probe().is_none()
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

    fn has_new_settings(&self) -> bool {
        let setup = self.deliverer.setup.get();
        let destination = setup.destinations.get(&self.name);
        destination.is_some_and(|destination| destination.fingerprint != self.fingerprint)
    }

    async fn wait_for_running(&mut self) {
        while let Some(Ok(done)) = self.running.join_next().await {
            self.note(done);
        }
    }

    fn note(&mut self, done: Done) {
        let lead = done.finished.lead;
        self.claimed_at.remove(&lead);
        if let Some(remedy) = done.setback {
            let usual = self.deliverer.setup.get().backoff_of(&self.name);
            self.breaker.failed(lead, Instant::now(), |failures| {
                probe_backoff(remedy, usual).delay(failures, fastrand::f64())
            });
        } else if done.finished.state == State::Delivered {
            self.releases.extend(self.breaker.succeeded(lead));
        }
        self.done.push(done);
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
        while let Some(Ok(done)) = self.running.try_join_next() {
            self.note(done);
        }
        self.record(&mut queue).await?;
        let Some(destination) = destination.filter(|_| !stop.is_cancelled()) else {
            return self.commit(queue).await.map(|()| None);
        };
        if destination.is_paused {
            queue.forget_failing().await?;
            self.breaker = Breaker::default();
            self.fingerprint.clone_from(&destination.fingerprint);
            return self.commit(queue).await.map(|()| None);
        }

        self.adopt_settings(&mut queue, destination).await?;
        if self.breaker.is_failing() {
            queue
                .give_up(Timestamp::now() - destination.delivery.give_up_after)
                .await?;
        }
        if self.breaker.next_probe().is_some() && queue.take_nudge().await? {
            self.breaker.probe_now(Instant::now());
        }
        let asked_at = Instant::now();
        let (claimed, wait) = self.claim(&mut queue, destination).await?;
        self.commit(queue).await?;
        self.commit_took = asked_at.elapsed();
        self.fingerprint.clone_from(&destination.fingerprint);
        self.has_stepped = true;
        for claimed in claimed {
            self.claimed_at.insert(claimed.lead, asked_at);
            let job = Job {
                deliverer: deliverer.clone(),
                destination: destination.clone(),
                pattern: self.pattern.clone(),
                claimed,
                new_progress: Mutex::default(),
            };
            self.running
                .spawn_on(job.run(self.abandon.clone()), &self.runtime);
        }
        Ok(wait)
    }

    async fn record(&mut self, queue: &mut QueueTransaction<'_>) -> Result<()> {
        queue
            .finish(
                &self
                    .done
                    .iter()
                    .map(|done| &done.finished)
                    .collect::<Vec<_>>(),
            )
            .await?;
        if let Some(done) = self
            .done
            .iter()
            .rfind(|done| done.setback.is_some() || done.finished.state == State::Failed)
        {
            queue
                .note_error(
                    &done.finished.attempt.summary,
                    Timestamp::now(),
                    done.setback.is_some(),
                )
                .await?;
            self.success_noted = None;
        }
        // Repeated now and then, because another replica may have noted an error meanwhile.
        let succeeded = self
            .done
            .iter()
            .any(|done| done.finished.state == State::Delivered);
        if succeeded && self.success_noted.is_none_or(|at| at.elapsed() > POLL) {
            queue.note_success().await?;
            self.success_noted = Some(Instant::now());
        }
        if let Some(wait) = self.done.iter().filter_map(|done| done.retry_after).max() {
            queue.pause(wait).await?;
        }
        for release in &self.releases {
            queue
                .hasten(if let Release::Leads(leads) = release {
                    Some(leads)
                } else {
                    None
                })
                .await?;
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
        self.breaker.probe_now(Instant::now());
        queue.hasten(None).await
    }

    async fn claim(
        &self,
        queue: &mut QueueTransaction<'_>,
        destination: &Destination,
    ) -> Result<(Vec<Claimed>, Option<Duration>)> {
        let now = Instant::now();
        let picks = match self.breaker.next_probe() {
            None => match self.free_slots(destination) {
                0 => return Ok((Vec::new(), None)),
                free => vec![Pick::Due(free)],
            },
            Some(probe) if probe > now => return Ok((Vec::new(), Some(POLL.min(probe - now)))),
            // The newest lead is the least likely to share whatever makes the others fail.
            Some(_) if self.running.is_empty() => vec![Pick::NewestUntried, Pick::Due(1)],
            Some(_) => return Ok((Vec::new(), Some(POLL))),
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
        // Not zero: a row that is due but locked by another replica must not make this loop spin.
        let wait = queue
            .next_due()
            .await?
            .map(|due| due.max(Duration::from_millis(20)));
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
        self.releases.clear();
        Ok(())
    }
}

/// A probe is one request for the whole backlog, so it can come more often than a retry.
fn probe_backoff(remedy: Remedy, usual: Backoff) -> Backoff {
    let longest = if remedy == Remedy::Operator {
        Duration::from_mins(5)
    } else {
        Duration::from_secs(10)
    };
    backoff_for(
        remedy,
        Backoff {
            first: usual.first.min(Duration::from_secs(1)),
            max: usual.max.min(longest),
        },
    )
}
