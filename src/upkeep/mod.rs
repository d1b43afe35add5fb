//! The recurring duties: recovering refused requests, indexing, and removing old data.

pub mod retention;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::{sleep, timeout, timeout_at};
use tracing::warn;

use crate::actions::kept;
use crate::config::{Ability, Config};
use crate::context::Context;
use crate::delivery::confirmations;
use crate::setup::Setup;
use crate::support::backoff::Backoff;
use crate::support::clock::{Reading, SteadyClock};
use crate::support::name::Name;

/// Rebuilding the file is costly. It is done more often only for a shorter retention.
const SCRUB_EVERY: Duration = Duration::from_hours(24);
const RETRY_SCRUB: Backoff = Backoff {
    first: Duration::from_secs(2),
    max: Duration::from_mins(5),
};
/// An erasure that has been still for this long, and has not scrubbed, was interrupted.
const ERASURE_RESTS: Duration = Duration::from_secs(5);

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
    kept::recover(store, &setup.config).await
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
    let mut reloads = context.reloads();
    let mut clock = start_clock(&context).await;
    loop {
        context.until_store_works().await;
        let setup = context.setup();
        if let Err(error) = remove_once(&context, &setup, clock.time(Reading::now())).await {
            warn!("cannot remove old data, and will retry: {error:#}");
        }
        let next = Instant::now() + sweep_interval(&setup.config);
        let next = clock.doubts_until().map_or(next, |until| until.min(next));
        // A reload and the timeout both start the next sweep.
        let _ = timeout_at(next.into(), reloads.changed()).await;
    }
}

async fn start_clock(context: &Context) -> SteadyClock {
    loop {
        context.until_store_works().await;
        match context.store.newest_arrival().await {
            Ok(proven) => return SteadyClock::new(Reading::now(), proven),
            // A store that cannot be read has its own problem.
            Err(_) => sleep(Duration::from_secs(1)).await,
        }
    }
}

/// Clears removed text out of SQLite's files, and finishes any erasure that could not.
pub async fn scrub(context: Arc<Context>) {
    let mut scrubbed_at = None;
    let mut failures = 0;
    loop {
        context.until_store_works().await;
        let rest = match scrub_if_due(&context, &mut scrubbed_at).await {
            Ok(()) => {
                failures = 0;
                sweep_interval(&context.setup().config).min(ERASURE_RESTS)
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

async fn scrub_if_due(context: &Context, scrubbed_at: &mut Option<Instant>) -> Result<()> {
    let store = &context.store;
    if !store.remove_leftover_copies().await? {
        return Ok(());
    }
    let Some(unscrubbed) = store.unscrubbed().await? else {
        return Ok(());
    };
    let rest = shortest_retention(&context.setup().config).min(SCRUB_EVERY);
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

/// `now` is by the steady clock.
async fn remove_once(context: &Context, setup: &Setup, now: Timestamp) -> Result<()> {
    let config = &setup.config;
    let store = &context.store;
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

fn shortest_retention(config: &Config) -> Duration {
    let retentions = config
        .forms
        .values()
        .filter_map(|form| retention::capped(config, form.retention.or(config.storage.retention)));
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
