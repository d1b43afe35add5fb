//! Removing whatever has outlived its time.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::{sleep, timeout_at};
use tracing::warn;

use super::{Upkeep, retention};
use crate::config::Config;
use crate::delivery::confirmations;
use crate::setup::Setup;
use crate::support::clock::{Reading, SteadyClock};
use crate::support::name::Name;

impl Upkeep {
    pub async fn remove_expired(self) {
        let mut reloads = self.setup.clone();
        let mut clock = self.start_clock().await;
        loop {
            self.health.until_works().await;
            let setup = self.setup.get();
            if let Err(error) = self.remove_once(&setup, clock.time(Reading::now())).await {
                warn!("cannot remove old data, and will retry: {error:#}");
            }
            let next = Instant::now() + sweep_interval(&setup.config);
            let next = clock.doubts_until().map_or(next, |until| until.min(next));
            // A reload and the timeout both start the next sweep.
            let _ = timeout_at(next.into(), reloads.reloaded()).await;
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
    async fn remove_once(&self, setup: &Setup, now: Timestamp) -> Result<()> {
        let config = &setup.config;
        let store = &self.store;
        let storage = &config.storage;
        let confirmations = setup.confirmations();
        let unrouted = store.unrouted(&confirmations).await?;
        if unrouted
            .iter()
            .chain(&store.missed().await?)
            .any(|loss| loss.overtaken > 0)
        {
            store.drop_overtaken_losses(&confirmations).await?;
        }
        for loss in unrouted
            .iter()
            .filter(|loss| setup.may_skip_all(&loss.form))
        {
            store.dismiss_unrouted(&loss.form, now).await?;
        }
        retention::apply(store, config, now).await?;
        confirmations::forget_old(store, now).await?;
        store.forget_ids(now - storage.dedupe_ttl).await?;
        // With nothing kept, the counts of refusals are all that the operator has: they stay a week.
        let counts_for = storage.keep_rejected.max(Duration::from_hours(7 * 24));
        store.expire_refusal_counts(now - counts_for).await?;
        let spell = |form: &Name| config.form_name(form);
        store.expire_kept(now - storage.keep_rejected, spell).await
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
