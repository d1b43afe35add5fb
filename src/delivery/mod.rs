//! From a stored lead to its destinations: screening, lanes and attempts.

pub mod attempt;
mod breaker;
mod lane;
mod pattern;
pub mod screening;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::lane::Lane;
use crate::context::Context;

/// For what other processes have queued.
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Runs a lane for each destination, so that a slow one holds up no other. Ends before `stop` only
/// if a lane has died.
pub async fn deliver(context: Arc<Context>, queue_thread: Handle, stop: CancellationToken) {
    let mut reloads = context.reloads();
    let mut started = HashSet::new();
    let mut lanes = JoinSet::new();
    loop {
        for destination in context.setup().destinations.values() {
            if started.insert(destination.name.clone()) {
                let lane = Lane::new(context.clone(), destination);
                lanes.spawn_on(lane.run(stop.clone()), &queue_thread);
            }
        }
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            Some(_) = lanes.join_next() => return,
            _ = reloads.changed() => {}
        }
    }
    while lanes.join_next().await.is_some() {}
}

/// Looks for due work once for all destinations, and wakes the lanes that have some.
pub async fn wake_due_lanes(context: Arc<Context>) {
    let mut reloads = context.reloads();
    // New settings apply to deliveries that are waiting out their backoff too.
    let mut has_new_settings = true;
    loop {
        // A store that cannot be read has its own problem.
        if let Ok(all_waiting) = context.store.waiting_destinations().await {
            for waiting in all_waiting {
                let is_due = waiting.is_due && !context.setup().is_paused(&waiting.destination);
                if is_due || has_new_settings {
                    context.store.waker(&waiting.destination).notify_one();
                }
            }
            has_new_settings = false;
        }
        has_new_settings |= timeout(LOOK_EVERY, reloads.changed()).await.is_ok();
    }
}
