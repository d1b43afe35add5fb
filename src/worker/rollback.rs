//! Making earlier deliveries wait while the store may have gone back in time.
//!
//! A newer copy may know that their leads have been erased, marked as junk or delivered since.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::sleep;

use super::Deliverer;
use crate::config::Config;
use crate::health::ServerHealth;

const LISTING_MAY_TAKE: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_secs(1);
const LOOK_AT_START_EVERY: Duration = Duration::from_millis(50);

/// The deliveries that were queued before this time wait.
#[derive(Default)]
pub struct Barrier(Mutex<Option<Timestamp>>);

impl Barrier {
    pub fn at_start(config: &Config, health: &ServerHealth) -> Self {
        Self(Mutex::new(
            config.backups_to_make().map(|_| health.started_at),
        ))
    }

    pub fn time(&self) -> Option<Timestamp> {
        *self.0.lock()
    }
}

pub async fn keep_barrier(deliverer: Arc<Deliverer>, health: Arc<ServerHealth>) {
    let started = Instant::now();
    while deliverer.barrier.time().is_some()
        && !health.has_tried_listing()
        && started.elapsed() < LISTING_MAY_TAKE
    {
        sleep(LOOK_AT_START_EVERY).await;
    }
    loop {
        // A store that cannot be read has its own problem, and gives no delivery either.
        let _ = look(&deliverer).await;
        sleep(LOOK_EVERY).await;
    }
}

async fn look(deliverer: &Deliverer) -> Result<()> {
    let store = &deliverer.store;
    let setup = deliverer.setup.get();
    let time = match setup.config.backups_to_make() {
        Some(_) => store.deliveries_wait_before().await?,
        None => None,
    };
    let earlier = std::mem::replace(&mut *deliverer.barrier.0.lock(), time);
    if earlier != time {
        for name in setup.destinations.keys() {
            store.waker(name).notify_one();
        }
    }
    Ok(())
}
