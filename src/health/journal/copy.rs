//! The journal's copy in the spool, which outlasts the process.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use tracing::{debug, warn};

use super::Journal;
use super::changes::{self, Batch};
use crate::problem::Problem;
use crate::setup::{LiveSetup, Setup};
use crate::spool::Spool;

const COPY_EVERY: Duration = Duration::from_millis(500);

/// What this process has last written.
#[derive(Default)]
pub(super) struct Copied {
    batches: Vec<Batch>,
    /// Tells other processes that this one lives, and will save its journal itself.
    lock: Option<File>,
}

impl Journal {
    pub async fn keep_in_spool(self: Arc<Self>, spool: Arc<Spool>, setup: LiveSetup) {
        loop {
            let journal = self.clone();
            let setup = setup.get();
            let copying = spool.blocking(move |spool| {
                *journal.of_spooled_requests.write() = spool.refusal_problems(&setup.config)?;
                journal.copy_to(spool)
            });
            // The spooler warns of a spool that cannot be written.
            if let Err(error) = copying.await {
                debug!("the journal is only in memory: {error:#}");
            }
            sleep(COPY_EVERY).await;
        }
    }

    /// Takes over the journals of processes that have ended, and brings the copy up to date. Blocks.
    pub fn copy_to(&self, spool: &Spool) -> io::Result<()> {
        let mut copied = self.copied.lock();
        let mut adopted = Vec::new();
        for left in spool.abandoned_journals()? {
            match serde_json::from_slice::<Vec<Batch>>(&left.bytes) {
                Ok(batches) => self.unsaved.lock().adopt(batches),
                Err(error) => {
                    warn!("a journal in the spool at {spool} cannot be read: {error}");
                    spool.set_aside(&left.bytes)?;
                }
            }
            adopted.push(left);
        }
        let (writer, batches) = {
            let unsaved = self.unsaved.lock();
            let batches = unsaved.batches().filter(|batch| !batch.changes.is_empty());
            (unsaved.open.id.writer, Vec::from_iter(batches.cloned()))
        };
        if batches != copied.batches {
            copied.lock = if batches.is_empty() {
                spool.remove_journal(writer)?;
                None
            } else {
                Some(spool.write_journal(writer, &serde_json::to_vec(&batches)?)?)
            };
            copied.batches = batches;
        }
        adopted.into_iter().try_for_each(|left| left.remove())
    }
}

/// What the spool holds that the store has not been told, for when no server can be asked. Blocks.
pub fn left_in_spool(spool: &Spool, setup: &Setup) -> io::Result<Vec<Problem>> {
    let mut batches = Vec::new();
    for bytes in spool.journals()? {
        // The next server sets aside one that cannot be read.
        batches.extend(serde_json::from_slice::<Vec<Batch>>(&bytes).unwrap_or_default());
    }
    let mut seen = std::collections::BTreeSet::new();
    batches.retain(|batch| seen.insert(batch.id));
    let mut problems = changes::problems(&batches);
    problems.extend(spool.refusal_problems(&setup.config)?);
    Ok(problems)
}
