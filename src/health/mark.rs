//! Keeping the store's mark in the spool's folder, so that it outlasts the process.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};
use tracing::{debug, warn};

use crate::receive::intake::Intake;
use crate::spool::Spool;
use crate::store::Mark;

/// A spool on a disk that hangs holds up neither the start nor the stop.
const DISK_ANSWERS_WITHIN: Duration = Duration::from_secs(1);
const NOTE_EVERY: Duration = Duration::from_millis(20);

impl Intake {
    /// Must come before the first write to the store.
    pub async fn resume_mark(&self) {
        let mut mark = None;
        if let Some(spool) = &self.spool {
            let read = timeout(DISK_ANSWERS_WITHIN, spool.blocking(Spool::read_mark)).await;
            match read.unwrap_or_else(|late| Err(late.into())) {
                Ok(read) => mark = read,
                Err(error) => warn!("cannot tell whether the store has gone back: {error:#}"),
            }
        }
        self.mark.start_from(mark.unwrap_or_else(Mark::new));
    }

    pub async fn note_marks(self: Arc<Self>) {
        let mut marks = self.mark.watch();
        loop {
            self.note_mark().await;
            sleep(NOTE_EVERY).await;
            // The sender lives as long as `self`.
            let _ = marks.changed().await;
        }
    }

    pub async fn note_mark(&self) {
        let mark = *self.mark.watch().borrow();
        if let Some((spool, mark)) = self.spool.as_ref().zip(mark)
            && let Err(error) = spool.blocking(move |spool| spool.note_mark(mark)).await
        {
            // The spool's own check reports a folder that cannot be written.
            debug!("cannot note the store's mark: {error:#}");
        }
    }
}
