//! Noting when leads could be received, so that the gaps can be reported.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use super::Intake;
use crate::problem::uptime::{self, Span};

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// When this server could receive, as far as the store has not been told. Oldest first.
#[derive(Default)]
pub(super) struct Uptime(Mutex<Vec<Span>>);

impl Uptime {
    /// As they would be if a lead could be received now.
    pub fn until_now(&self) -> Vec<Span> {
        let mut spans = self.0.lock().clone();
        uptime::extend(&mut spans, Timestamp::now());
        spans
    }

    /// The store has `told`, of which only the last may still grow.
    pub fn forget_ended(&self, told: &[Span]) {
        let ended = told.split_last().map_or(&[][..], |(_, ended)| ended);
        self.0.lock().retain(|span| !ended.contains(span));
    }

    fn extend(&self) -> Option<Span> {
        let mut spans = self.0.lock();
        uptime::extend(&mut spans, Timestamp::now());
        spans.last().copied()
    }
}

impl Intake {
    /// The store's check takes these spans to it. While it is away, they go into the spool.
    pub async fn note_uptime(self: Arc<Self>) {
        loop {
            if self.is_ready()
                && let Some(span) = self.uptime.extend()
                && let Some(spool) = self.spool.as_ref().filter(|_| !self.health.works())
            {
                let noting = spool.blocking(move |spool| spool.note_uptime(span));
                // It is still in memory, so a failure matters only if this process dies too.
                let _ = timeout(LOOK_EVERY, noting).await;
            }
            sleep(LOOK_EVERY).await;
        }
    }
}
