//! Keeping the store open, knowing whether it works, and draining the spool into it.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use crate::alert::Kind;
use crate::context::Context;
use crate::store::Fault;

/// Each probe is a synced write.
const PROBE_EVERY: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_millis(250);
const SLOW_AFTER: Duration = Duration::from_secs(4);
/// Draining stops this often for a probe.
const DRAIN_FOR: Duration = Duration::from_secs(2);

/// Ends only if the store must not be used, or if at the start nothing at all can be written.
pub async fn keep_store(context: Arc<Context>) -> Result<()> {
    let mut is_starting = true;
    let mut was_away = false;
    loop {
        let checked = check(&context).await;
        context.intake.set_store_works(checked.is_ok());
        report_faults(&context);
        match checked {
            Ok(()) => {
                if was_away {
                    info!("the store works again");
                }
                was_away = false;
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
                    _ => context.store_failed(&error),
                }
                was_away = true;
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
        let was_lost = AtomicBool::new(false);
        let opened = store.open(|| was_lost.store(true, Ordering::Relaxed)).await;
        if was_lost.into_inner() {
            report_loss(context, "store");
        }
        opened?;
        store.probe().await
    });
    loop {
        if let Ok(result) = timeout(SLOW_AFTER, &mut checking).await {
            return result;
        }
        context.intake.set_store_works(false);
        context.store_failed(&anyhow!(store.why_slow()));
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
        context.alert(Kind::StoreDamaged, "store", || {
            format!(
                "The database is damaged ({cause}). Recover it as docs/deployment.md describes."
            )
        });
    }
    if context
        .intake
        .spool
        .as_ref()
        .is_some_and(|spool| spool.take_loss())
    {
        report_loss(context, "spool");
    }
}

fn report_loss(context: &Context, subject: &str) {
    context.intake.forget_ids();
    context.alert(Kind::StoreReplaced, subject, || {
        format!("The {subject} was deleted, replaced or emptied. Look up its leads in the OctaForms panel.")
    });
}
