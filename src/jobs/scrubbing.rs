//! Clearing removed text out of SQLite's files.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::warn;

use super::Upkeep;
use super::expiry::{shortest_retention, sweep_interval};
use crate::config::Location;
use crate::store::Scratch;
use crate::support::backoff::Backoff;

/// Rebuilding the file is costly. It is done more often only for a shorter retention.
const SCRUB_EVERY: Duration = Duration::from_hours(24);
const RETRY_SCRUB: Backoff = Backoff {
    first: Duration::from_secs(2),
    max: Duration::from_mins(5),
};
/// An erasure that has been still for this long, and has not scrubbed, was interrupted.
const ERASURE_RESTS: Duration = Duration::from_secs(5);

impl Upkeep {
    /// Also finishes any erasure that could not.
    pub async fn scrub(self) {
        let mut scrubbed_at = None;
        let mut failures = 0;
        loop {
            self.health.until_works().await;
            let rest = match self.scrub_if_due(&mut scrubbed_at).await {
                Ok(()) => {
                    failures = 0;
                    sweep_interval(&self.setup.get().config).min(ERASURE_RESTS)
                }
                Err(error) => {
                    warn!("cannot clear removed leads out of the file, and will retry: {error:#}");
                    failures += 1;
                    RETRY_SCRUB.delay(failures, 0.0)
                }
            };
            sleep(rest).await;
        }
    }

    async fn scrub_if_due(&self, scrubbed_at: &mut Option<Instant>) -> Result<()> {
        let store = &self.store;
        let storage = &self.setup.get().config.storage;
        // A restore into PostgreSQL unpacks there, and may have been killed.
        if let (Location::Postgres(_), Some(spool)) = (&storage.location, storage.spool.clone()) {
            spawn_blocking(move || Scratch::remove_leftovers(&spool)).await??;
        }
        if !store.remove_leftover_copies().await? {
            return Ok(());
        }
        let Some(unscrubbed) = store.unscrubbed().await? else {
            return Ok(());
        };
        let rest = shortest_retention(&self.setup.get().config).min(SCRUB_EVERY);
        let is_due = match unscrubbed.erased_at {
            _ if unscrubbed.error.is_some() => true,
            Some(at) => Timestamp::now().duration_since(at).unsigned_abs() > ERASURE_RESTS,
            None => scrubbed_at.is_none_or(|at| at.elapsed() >= rest),
        };
        if is_due {
            store.scrub().await?;
            *scrubbed_at = Some(Instant::now());
        }
        Ok(())
    }
}
