//! Removing whatever has outlived its time.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::{sleep, timeout_at};
use tracing::warn;

use super::Upkeep;
use super::retention::{self, Rests};
use crate::config::Config;
use crate::setup::Setup;
use crate::support::clock::{Reading, SteadyClock};
use crate::support::name::Name;
use crate::worker::confirmations;

impl Upkeep {
    pub async fn remove_expired(self) {
        let mut reloads = self.setup.clone();
        let mut clock = self.start_clock().await;
        let mut rests = Rests::new();
        loop {
            self.health.until_works().await;
            let setup = self.setup.get();
            let now = clock.time(Reading::now());
            if let Err(error) = self.remove_once(&setup, now, &mut rests).await {
                warn!("cannot remove old data, and will retry: {error:#}");
            }
            let next = Instant::now() + sweep_interval(&setup.config);
            let next = clock.doubts_until().map_or(next, |until| until.min(next));
            if timeout_at(next.into(), reloads.reloaded()).await.is_ok() {
                rests.clear();
            }
        }
    }

    async fn start_clock(&self) -> SteadyClock {
        loop {
            self.health.until_works().await;
            match self.store.newest_arrival().await {
                Ok(proven) => return SteadyClock::new(Reading::now(), proven),
                // A store that cannot be read has its own problem.
                Err(_) => sleep(Duration::from_secs(1)).await,
            }
        }
    }

    /// `now` is by the steady clock.
    async fn remove_once(&self, setup: &Setup, now: Timestamp, rests: &mut Rests) -> Result<()> {
        let config = &setup.config;
        let store = &self.store;
        let storage = &config.storage;
        store.forget_missed_that_arrived().await?;
        let unrouted = store.unrouted().await?;
        for loss in unrouted
            .iter()
            .filter(|loss| setup.may_skip_all(&loss.form))
        {
            store.dismiss_unrouted(&loss.form, now).await?;
        }
        retention::apply(store, config, now, rests).await?;

        confirmations::forget_old(store, now).await?;
        store.forget_ids(now - storage.dedupe_ttl).await?;
        // With nothing kept, the counts of refusals are all that the operator has: they stay a week.
        let counts_for = storage.keep_rejected.max(Duration::from_hours(7 * 24));
        store.expire_refusal_counts(now - counts_for).await?;
        let spell = |form: &Name| config.form_name(form);
        store
            .expire_kept(now - storage.keep_rejected, spell)
            .await?;
        Ok(())
    }
}

pub(super) fn shortest_retention(config: &Config) -> Duration {
    let retentions = config
        .forms
        .values()
        .filter_map(|form| retention::capped(config, form.retention.or(config.storage.retention)));
    retentions.min().unwrap_or(Duration::MAX)
}

/// A tenth of the shortest lifetime, so that nothing outstays its own by much.
pub(super) fn sweep_interval(config: &Config) -> Duration {
    let lifetimes = [
        shortest_retention(config),
        config.storage.dedupe_ttl,
        config.storage.keep_rejected,
    ];
    let shortest = lifetimes
        .into_iter()
        .filter(|lifetime| !lifetime.is_zero())
        .min()
        .unwrap_or(Duration::MAX);
    (shortest / 10).clamp(Duration::from_millis(100), Duration::from_mins(1))
}
