//! A lane's running attempts, and the deliveries that wait for one of them to end.
//!
//! A slot takes its next delivery by itself, so it goes on while the lane commits.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::Deliverer;
use super::attempt::{EndedAttempt, RunningAttempt};
use crate::destination::Destination;
use crate::store::{ClaimKey, Claimed};

pub struct Slots {
    deliverer: Arc<Deliverer>,
    /// The runtime that made the lane. Attempts run there, away from the queue's thread.
    runtime: Handle,
    stop: CancellationToken,
    abandon: CancellationToken,
    state: Mutex<State>,
    needs_the_lane: Notify,
}

#[derive(Default)]
struct State {
    busy: usize,
    waiting: VecDeque<Waiting>,
    /// The lane is called when no more than this many wait.
    refill_at: usize,
    ended: Vec<EndedAttempt>,
    /// Nothing that waits may start, since the retry policy has yet to see one of `ended`.
    has_trouble: bool,
}

struct Waiting {
    claimed: Claimed,
    destination: Arc<Destination>,
    start_by: Instant,
}

pub struct Collected {
    pub ended: Vec<EndedAttempt>,
    /// Claimed ahead, and now never to start.
    pub unstarted: Vec<ClaimKey>,
    pub is_idle: bool,
}

impl Slots {
    pub fn new(deliverer: Arc<Deliverer>, stop: CancellationToken) -> Arc<Self> {
        Arc::new(Self {
            deliverer,
            runtime: Handle::current(),
            stop,
            abandon: CancellationToken::new(),
            state: Mutex::default(),
            needs_the_lane: Notify::new(),
        })
    }

    /// Each of `due` must have a free slot. Each of `ahead` gets one by `start_by`, or never.
    pub fn start(
        self: &Arc<Self>,
        destination: &Arc<Destination>,
        due: Vec<Claimed>,
        ahead: Vec<Claimed>,
        start_by: Instant,
    ) {
        let mut attempts: Vec<RunningAttempt> = due
            .into_iter()
            .map(|claimed| self.attempt(destination.clone(), claimed))
            .collect();
        let mut state = self.state.lock();
        state.busy += attempts.len();
        state
            .waiting
            .extend(ahead.into_iter().map(|claimed| Waiting {
                claimed,
                destination: destination.clone(),
                start_by,
            }));
        while state.busy < destination.delivery.concurrency
            && let Some(attempt) = self.take_waiting(&mut state)
        {
            state.busy += 1;
            attempts.push(attempt);
        }
        state.refill_at = state.waiting.len() / 2;
        drop(state);
        for attempt in attempts {
            self.runtime.spawn(self.clone().work(attempt));
        }
    }

    /// Afterwards nothing waits that had to start before the call.
    pub fn collect(&self) -> Collected {
        let mut state = self.state.lock();
        let has_trouble = std::mem::take(&mut state.has_trouble);
        let mut unstarted = Vec::new();
        while let Some(waiting) = state
            .waiting
            .pop_front_if(|waiting| has_trouble || !self.may_start(waiting))
        {
            unstarted.push(waiting.claimed.key());
        }
        Collected {
            ended: std::mem::take(&mut state.ended),
            unstarted,
            is_idle: state.busy == 0,
        }
    }

    /// Ends when there is something to collect.
    pub async fn changed(&self) {
        loop {
            self.needs_the_lane.notified().await;
            if !self.state.lock().ended.is_empty() {
                return;
            }
        }
    }

    /// Cuts the running attempts short.
    pub fn abandon(&self) {
        self.abandon.cancel();
    }

    async fn work(self: Arc<Self>, first: RunningAttempt) {
        let mut next = Some(first);
        while let Some(attempt) = next {
            let ended = attempt.run(&self.abandon).await;
            next = self.hand_in(ended);
        }
    }

    /// Returns the slot's next attempt, or frees the slot.
    fn hand_in(&self, ended: EndedAttempt) -> Option<RunningAttempt> {
        let mut state = self.state.lock();
        state.has_trouble |= !ended.tried.went_well();
        state.ended.push(ended);
        let next = self.take_waiting(&mut state);
        if next.is_none() {
            state.busy -= 1;
        }
        if next.is_none() || state.waiting.len() <= state.refill_at {
            self.needs_the_lane.notify_one();
        }
        next
    }

    fn take_waiting(&self, state: &mut State) -> Option<RunningAttempt> {
        if state.has_trouble {
            return None;
        }
        let next = state.waiting.pop_front_if(|next| self.may_start(next))?;
        Some(self.attempt(next.destination, next.claimed))
    }

    /// A reload may have paused, changed or removed the destination.
    fn may_start(&self, waiting: &Waiting) -> bool {
        let setup = self.deliverer.setup.get();
        let current = setup.destinations.get(&waiting.destination.name);
        current.is_some_and(|current| Arc::ptr_eq(current, &waiting.destination))
            && Instant::now() < waiting.start_by
            && !self.stop.is_cancelled()
    }

    fn attempt(&self, destination: Arc<Destination>, claimed: Claimed) -> RunningAttempt {
        RunningAttempt::new(self.deliverer.clone(), destination, claimed)
    }
}
