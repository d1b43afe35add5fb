//! Clearing removed text out of SQLite's files.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::task::spawn_blocking;

use super::expiry::shortest_retention;
use super::runner::{Job, Pass};
use crate::config::Location;
use crate::store::Scratch;

/// Rebuilding the file is costly. It is done more often only for a shorter retention.
const SCRUB_EVERY: Duration = Duration::from_hours(24);
/// An erasure that has been still for this long, and has not scrubbed, was interrupted.
pub const ERASURE_RESTS: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Scrubbing {
    scrubbed_at: Option<Instant>,
}

impl Job for Scrubbing {
    /// Also finishes any erasure that could not.
    async fn run(&mut self, pass: &Pass<'_>) -> Result<()> {
        let store = pass.store;
        let storage = &pass.setup.config.storage;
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
        let rest = shortest_retention(&pass.setup.config).min(SCRUB_EVERY);
        let is_due = match unscrubbed.erased_at {
            _ if unscrubbed.error.is_some() => true,
            Some(at) => Timestamp::now().duration_since(at).unsigned_abs() > ERASURE_RESTS,
            None => self.scrubbed_at.is_none_or(|at| at.elapsed() >= rest),
        };
        if is_due {
            store.scrub().await?;
            self.scrubbed_at = Some(Instant::now());
        }
        Ok(())
    }
}
