//! Background work: deliveries, alerts and upkeep.

pub mod alerts;
mod attempt;
mod breaker;
mod lane;
pub mod upkeep;

use std::collections::HashSet;
use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use self::lane::Lane;
use crate::context::Context;

/// Runs a lane for each destination, so that a slow one holds up no other. Ends before `stop` only
/// if a lane has died.
pub async fn deliver(context: Arc<Context>, store_thread: Handle, stop: CancellationToken) {
    let mut reloads = context.reloads();
    let mut started = HashSet::new();
    let mut lanes = JoinSet::new();
    loop {
        for name in context
            .setup()
            .destinations
            .keys()
            .filter(|&name| started.insert(name.clone()))
        {
            lanes.spawn_on(
                Lane::new(context.clone(), name.clone()).run(stop.clone()),
                &store_thread,
            );
        }
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            _ = lanes.join_next() => return,
            _ = reloads.changed() => {}
        }
    }
    while lanes.join_next().await.is_some() {}
}
