//! Removing whatever has outlived its time.

use std::time::Duration;

use anyhow::Result;

use super::retention::{self, Rests};
use super::runner::{Job, Pass};
use crate::adoption::tell_clients_once;
use crate::config::Config;
use crate::store::Outlived;
use crate::support::name::Name;
use crate::worker::confirmations;

const RENEW_AFTER: Duration = Duration::from_hours(24);

#[derive(Default)]
pub struct Expiry {
    rests: Rests,
}

impl Job for Expiry {
    async fn run(&mut self, pass: &Pass<'_>) -> Result<()> {
        let Some(time) = pass.time else { return Ok(()) };
        let now = time.at;
        let store = pass.store;
        let config = &pass.setup.config;
        let storage = &config.storage;
        if pass.is_first {
            self.rests.clear();
        }
        tell_clients_once(store, pass.setup).await?;
        retention::apply(store, config, now, &mut self.rests).await?;
        confirmations::forget_old(store, now).await?;
        store.forget_ids(now - storage.dedupe_ttl).await?;
        let life = config.keep_rejected();
        // With nothing kept, the counts of refusals are all that the operator has: they stay a week.
        let counts_for = life.unwrap_or_default().max(Duration::from_hours(7 * 24));
        store.expire_refusal_counts(now - counts_for).await?;
        match life {
            Some(life) => {
                let spell = |form: &Name| config.form_name(form);
                store.expire_kept(Outlived::Life(now - life), spell).await
            }
            // So that they do not all expire as soon as there is somebody to tell.
            None => store.renew_kept(now - RENEW_AFTER, now).await,
        }
    }
}

pub(super) fn shortest_retention(config: &Config) -> Duration {
    let retentions = config.forms.values().filter_map(|form| {
        retention::capped(config, form.retention.or(&config.storage.retention).span())
    });
    retentions.min().unwrap_or(Duration::MAX)
}

/// A tenth of the shortest lifetime, so that nothing outstays its own by much.
pub(super) fn sweep_interval(config: &Config) -> Duration {
    let lifetimes = [
        shortest_retention(config),
        config.storage.dedupe_ttl,
        config.keep_rejected().unwrap_or_default(),
    ];
    let shortest = lifetimes
        .into_iter()
        .filter(|lifetime| !lifetime.is_zero())
        .min()
        .unwrap_or(Duration::MAX);
    (shortest / 10).clamp(Duration::from_millis(100), Duration::from_mins(1))
}
