//! Storing the trusted time, against which the next start checks its clock.

use std::time::Duration;

use anyhow::Result;

use super::runner::{Job, Pass};
use crate::support::clock::TrustedTime;

const SAVE_EVERY: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Timekeeping {
    saved: Option<TrustedTime>,
}

impl Job for Timekeeping {
    async fn run(&mut self, pass: &Pass<'_>) -> Result<()> {
        // A proof that came just before a jump must be stored too.
        let Some(time) = pass.health.clock.last_trusted() else {
            return Ok(());
        };
        let is_current = |saved: TrustedTime| {
            saved.is_proven == time.is_proven
                && saved.at.duration_since(time.at).unsigned_abs() < SAVE_EVERY
        };
        if pass.is_first || !self.saved.is_some_and(is_current) {
            pass.store.note_trusted_time(time).await?;
            self.saved = Some(time);
        }
        Ok(())
    }
}
