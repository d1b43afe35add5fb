//! Noting when leads could be received, so that the gaps can be reported.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::{sleep, timeout};

use crate::context::Context;
use crate::problem::uptime;

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// The keeper takes these spans to the store. While that is away, they go into the spool.
pub async fn note(context: Arc<Context>) {
    loop {
        if context.intake.is_ready() {
            uptime::extend(&mut context.uptime.lock(), Timestamp::now());
            let span = context.uptime.lock().last().copied();
            if context.store_trouble.lock().is_some()
                && let Some(spool) = &context.intake.spool
                && let Some(span) = span
            {
                // It is still in memory, so a failure matters only if this process dies too.
                let _ = timeout(
                    LOOK_EVERY,
                    spool.blocking(move |spool| spool.note_uptime(span)),
                )
                .await;
            }
        }
        sleep(LOOK_EVERY).await;
    }
}
