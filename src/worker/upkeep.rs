//! The recurring duties: recovering refused requests, indexing, and removing old data.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::{sleep, timeout};
use tracing::{debug, warn};

use crate::config::{Ability, Config, Location};
use crate::context::Context;
use crate::name::Name;
use crate::operations::rejected;
use crate::setup::Setup;

/// Rebuilding the file is costly. It is done more often only for a shorter retention.
const SCRUB_EVERY: Duration = Duration::from_hours(24);
const RETRY_SCRUB_AFTER: Duration = Duration::from_mins(30);

/// Brings the store into line with the configuration, at start and after each reload.
pub async fn reconcile(context: Arc<Context>) {
    let mut reloads = context.reloads();
    let mut passes = 0;
    loop {
        context.until_store_works().await;
        match reconcile_once(&context).await {
            Ok(()) => passes += 1,
            Err(error) => warn!("cannot check the kept requests again, and will retry: {error:#}"),
        }
        // The second pass catches a request that the old configuration was still refusing.
        let wait = if passes < 2 {
            Duration::from_secs(10)
        } else {
            Duration::from_hours(24)
        };
        if timeout(wait, reloads.changed()).await.is_ok() {
            passes = 0;
        }
    }
}

async fn reconcile_once(context: &Context) -> Result<()> {
    let store = &context.store;
    let setup = context.setup();
    let forms = setup.config.forms.values().map(Arc::as_ref);
    let sound: Vec<_> = forms
        .filter(|form| form.ability == Ability::Delivers)
        .collect();
    store.register_forms(&sound).await?;
    rejected::recover(store, &setup.config).await
}

pub async fn index(context: Arc<Context>) {
    loop {
        context.until_store_works().await;
        if let Err(error) = context.store.index_older_leads().await {
            warn!("cannot index older leads, and will retry: {error:#}");
        }
        // For what a replica that knows only schema 1 stores during an upgrade.
        sleep(Duration::from_mins(10)).await;
    }
}

pub async fn remove_expired(context: Arc<Context>) {
    let mut scrubbed_at: Option<Instant> = None;
    let mut longest_rest = SCRUB_EVERY;
    let mut reloads = context.reloads();
    loop {
        context.until_store_works().await;
        let setup = context.setup();
        if let Err(error) = remove_once(&context, &setup).await {
            warn!("cannot remove old data, and will retry: {error:#}");
        }
        let rest = shortest_retention(&setup.config).min(longest_rest);
        if scrubbed_at.is_none_or(|at| at.elapsed() >= rest) {
            longest_rest = SCRUB_EVERY;
            if let Err(error) = context.store.scrub().await {
                longest_rest = RETRY_SCRUB_AFTER;
                warn!("cannot clear removed leads out of the file, and will retry: {error:#}");
            }
            scrubbed_at = Some(Instant::now());
        }
        // A reload and the timeout both start the next sweep.
        let _ = timeout(sweep_interval(&setup.config), reloads.changed()).await;
    }
}

async fn remove_once(context: &Context, setup: &Setup) -> Result<()> {
    let config = &setup.config;
    let store = &context.store;
    let storage = &config.storage;
    let now = Timestamp::now();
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
    for form in store.forms_with_leads().await? {
        let own = match config.forms.get(&form) {
            Some(form) if form.ability == Ability::Delivers => form.retention,
            // Its `retention` may be the very thing that is mistyped.
            Some(_) => continue,
            None => store.last_retention(&form).await?,
        };
        if let Some(retention) = retention(config, own) {
            let removed = store.remove_older(&form, now - retention).await?;
            debug!(%form, removed, "applied retention");
        }
    }
    store.forget_confirmations(now).await?;
    store.forget_ids(now - storage.dedupe_ttl).await?;
    // With nothing kept, the counts of refusals are all that the operator has: they stay a week.
    let counts_for = storage.keep_rejected.max(Duration::from_hours(7 * 24));
    store.expire_refusal_counts(now - counts_for).await?;
    let spell = |form: &Name| config.form_name(form);
    store
        .expire_rejected(now - storage.keep_rejected, spell)
        .await
}

fn retention(config: &Config, own: Option<Duration>) -> Option<Duration> {
    let configured = own.or(config.storage.retention);
    let in_memory =
        (config.storage.location == Location::Memory).then_some(config.storage.dedupe_ttl);
    configured.into_iter().chain(in_memory).min()
}

fn shortest_retention(config: &Config) -> Duration {
    let retentions = config
        .forms
        .values()
        .filter_map(|form| retention(config, form.retention));
    retentions.min().unwrap_or(Duration::MAX)
}

/// A tenth of the shortest lifetime, so that nothing outstays its own by much.
fn sweep_interval(config: &Config) -> Duration {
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
