//! Writing waiting leads to the spool, and knowing whether it could take one.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::anyhow;
use tokio::sync::mpsc::Receiver;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tracing::warn;

use super::intake::{Intake, Submission};
use super::writer::gather;
use crate::spool::Spool;
use crate::store::Stored;
use crate::words::phrase;

/// While the store is away and no lead shows whether the spool works.
const PROBE_EVERY: Duration = Duration::from_secs(1);
const HANGS_AFTER: Duration = Duration::from_secs(8);

impl Intake {
    pub async fn write_to_spool(&self, mut submissions: Receiver<Submission>) {
        let Some(spool) = &self.spool else {
            while let Some(submission) = submissions.recv().await {
                submission.answer(Err(anyhow!(phrase!("spool-is-off"))));
            }
            return;
        };
        let mut has_warned = false;
        let mut batch: Vec<Submission> = Vec::new();
        loop {
            let written = self.write(spool, &batch).await;
            self.spool_works.store(written.is_ok(), Ordering::Relaxed);
            if let Err(error) = &written
                && !has_warned
            {
                warn!(
                    "the spool at {spool} cannot take leads ({error}), so they get 503 whenever \
                     the store is away; give it a writable volume, or set storage.spool = \"off\""
                );
            }
            has_warned = written.is_err();
            if !batch.is_empty() {
                self.mark.note_spooled();
            }
            for submission in batch.drain(..) {
                submission.answer(match &written {
                    Ok(()) => Ok(Stored::Accepted),
                    Err(error) => Err(anyhow!("{error}")),
                });
                self.health.ask_for_a_check();
            }
            let time_to_probe = async {
                sleep(PROBE_EVERY).await;
                self.health.until_away().await;
            };
            tokio::select! {
                Some(first) = submissions.recv() => batch = gather(first, &mut submissions),
                () = time_to_probe => {}
            }
        }
    }

    /// With no leads, a probe.
    async fn write(&self, spool: &Arc<Spool>, batch: &[Submission]) -> io::Result<()> {
        let leads: Vec<_> = batch
            .iter()
            .map(|submission| submission.lead.clone())
            .collect();
        let spool = spool.clone();
        let mut writing = pin!(spawn_blocking(move || spool.append(&leads)));
        match timeout(HANGS_AFTER, &mut writing).await {
            Ok(written) => written?,
            Err(_) => {
                self.spool_works.store(false, Ordering::Relaxed);
                writing.await?
            }
        }
    }
}
