//! Keeping the store open, knowing whether it works, and draining the spool into it.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use jiff::Timestamp;
use tokio::time::{sleep, timeout};
use tracing::warn;

use super::spool::Spool;
use crate::context::Context;
use crate::monitor::detect;
use crate::problem::{Kind, Part, Problem, uptime};
use crate::store::Fault;
use crate::support::units::elapsed;

/// Each probe is a synced write.
const PROBE_EVERY: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_millis(250);
const SLOW_AFTER: Duration = Duration::from_secs(4);
const LONGEST_REBUILD: Duration = Duration::from_mins(2);
/// Draining stops this often for a probe.
const DRAIN_FOR: Duration = Duration::from_secs(2);

/// Ends only if the store must not be used, or if at the start nothing at all can be written.
pub async fn run(context: Arc<Context>) -> Result<()> {
    let mut is_starting = true;
    loop {
        let checked = check(&context).await;
        set_trouble(&context, checked.as_ref().err()).await;
        report_faults(&context);
        match checked {
            Ok(()) => {
                if drain(&context).await == 0 {
                    sleep(RETRY_AFTER).await;
                    // Trouble and the timeout both start the next probe.
                    let _ =
                        timeout(PROBE_EVERY - RETRY_AFTER, context.intake.trouble.notified()).await;
                }
            }
            Err(error) => {
                match error.downcast_ref() {
                    Some(Fault::Unusable(_)) => return Err(error),
                    Some(Fault::Unwritable(_)) if is_starting && !can_spool(&context).await => {
                        return Err(error);
                    }
                    _ => {}
                }
                sleep(RETRY_AFTER).await;
            }
        }
        is_starting = false;
    }
}

/// A call that hangs cannot be cancelled, so it is reported and then waited for.
async fn check(context: &Context) -> Result<()> {
    let store = &context.store;
    let mut checking = pin!(async {
        store
            .open(|| report_loss(context, "store", Part::new("store-replaced")))
            .await?;
        // First, so that a new store never looks well before it tells what became of the old one.
        context.journal.save(store).await?;
        probe(context).await
    });
    loop {
        if let Ok(result) = timeout(SLOW_AFTER, &mut checking).await {
            return result;
        }
        set_trouble(context, Some(&store.why_slow())).await;
    }
}

/// The same write tells the store when this server, and any that shared its spool, could receive.
pub async fn probe(context: &Context) -> Result<()> {
    let spool = context.intake.spool.as_ref();
    let mut noted = Vec::new();
    if let Some(spool) = spool
        && let Ok(Ok(spans)) = timeout(RETRY_AFTER, spool.blocking(Spool::noted_uptime)).await
    {
        noted = spans;
    }
    let mut own = context.uptime.lock().clone();
    let closed = own.len().saturating_sub(1);
    uptime::extend(&mut own, Timestamp::now());
    if !context.store.probe(&[&noted[..], &own].concat()).await? {
        return Ok(());
    }
    context.uptime.lock().drain(..closed);
    if let Some(spool) = spool.filter(|_| !noted.is_empty()) {
        let forgetting = spool.blocking(move |spool| spool.forget_uptime(&noted));
        // A note that stays is only recorded again.
        let _ = timeout(RETRY_AFTER, forgetting).await;
    }
    Ok(())
}

async fn set_trouble(context: &Context, error: Option<&Error>) {
    context.intake.set_store_works(error.is_none());
    let trouble = match error {
        Some(error) => Some(describe(context, error).await),
        None => None,
    };
    *context.store_trouble.lock() = trouble;
}

async fn describe(context: &Context, error: &Error) -> Problem {
    let fault = error.downcast_ref();
    if matches!(fault, Some(Fault::Damaged(_))) {
        return detect::unreadable(error);
    }
    let now = Timestamp::now();
    let earlier = context
        .store_trouble
        .lock()
        .as_ref()
        .and_then(|trouble| trouble.parts.first()?.since);
    let since = earlier.unwrap_or(now);
    // Our own rebuild of the file wakes nobody, as long as the spool stands in.
    let is_rebuilding = matches!(fault, Some(Fault::Locked))
        && context.intake.is_ready()
        && elapsed(since, now) < LONGEST_REBUILD
        && matches!(
            timeout(RETRY_AFTER, context.store.unscrubbed()).await,
            Ok(Ok(Some(_)))
        );
    let part = Part::new("store-cannot-write")
        .during(since, now)
        .detail(format!("{error:#}"));
    Problem {
        calls_for_alert: !is_rebuilding,
        ..Problem::new(Kind::StoreUnavailable, "store", part)
    }
}

async fn can_spool(context: &Context) -> bool {
    match &context.intake.spool {
        Some(spool) => spool.blocking(|spool| spool.append(&[])).await.is_ok(),
        None => false,
    }
}

/// Returns how many leads were moved.
async fn drain(context: &Context) -> usize {
    let Some(spool) = &context.intake.spool else {
        return 0;
    };
    let drained = spool.drain(&context.store, Instant::now() + DRAIN_FOR);
    // A spool on a disk that hangs must not stop the probes.
    match timeout(DRAIN_FOR + SLOW_AFTER, drained).await {
        Ok(Ok(moved)) => return moved,
        Ok(Err(error)) => warn!("cannot drain the spool, and will retry: {error:#}"),
        Err(_) => warn!("draining the spool is slow, and will go on"),
    }
    0
}

fn report_faults(context: &Context) {
    if let Some(cause) = context.store.take_damage() {
        let part = Part::new("store-damaged").detail(cause).loss();
        context.journal.record(Kind::StoreDamaged, "store", part);
    }
    if context
        .intake
        .spool
        .as_ref()
        .is_some_and(|spool| spool.take_loss())
    {
        report_loss(context, "spool", Part::new("spool-replaced"));
    }
}

fn report_loss(context: &Context, subject: &str, part: Part) {
    context.intake.forget_ids();
    context
        .journal
        .record(Kind::StoreReplaced, subject, part.loss());
}
