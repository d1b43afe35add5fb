//! From a stored lead to its destinations: `screening` decides whether it is held, and each
//! destination's `lane` runs its attempts.

mod attempt;
pub mod confirmations;
mod holding;
mod lane;
mod outcomes;
mod retry;
pub mod rollback;
pub mod screening;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::lane::Lane;
use crate::health::journal::Journal;
use crate::metrics::Metrics;
use crate::setup::LiveSetup;
use crate::store::Store;

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// What the lanes and their attempts use.
pub struct Deliverer {
    pub store: Arc<Store>,
    pub setup: LiveSetup,
    pub metrics: Arc<Metrics>,
    pub journal: Arc<Journal>,
    pub barrier: rollback::Barrier,
}

/// Runs a lane for each destination, so that a slow one holds up no other. Ends before `stop` only
/// if a lane has died.
pub async fn deliver(deliverer: Arc<Deliverer>, queue_thread: Handle, stop: CancellationToken) {
    let mut reloads = deliverer.setup.clone();
    let mut started = HashSet::new();
    let mut lanes = JoinSet::new();
    loop {
        for destination in deliverer.setup.get().destinations.values() {
            if started.insert(destination.name.clone()) {
                let lane = Lane::new(deliverer.clone(), destination, stop.clone());
                lanes.spawn_on(lane.run(), &queue_thread);
            }
        }
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            Some(_) = lanes.join_next() => return,
            _ = reloads.reloaded() => {}
        }
    }
    while lanes.join_next().await.is_some() {}
}

/// Wakes the lanes that have due work, which another process may have queued.
pub async fn wake_due_lanes(deliverer: Arc<Deliverer>) {
    let mut reloads = deliverer.setup.clone();
    // New settings apply to deliveries that are waiting out their backoff too.
    let mut has_new_settings = true;
    loop {
        // A store that cannot be read has its own problem.
        if let Ok(all_waiting) = deliverer.store.waiting_destinations().await {
            for waiting in all_waiting {
                let is_due =
                    waiting.is_due && !deliverer.setup.get().is_paused(&waiting.destination);
                if is_due || has_new_settings {
                    deliverer.store.waker(&waiting.destination).notify_one();
                }
            }
            has_new_settings = false;
        }
        has_new_settings |= timeout(LOOK_EVERY, reloads.reloaded()).await.is_ok();
    }
}
