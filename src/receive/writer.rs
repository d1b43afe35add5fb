//! Group commit: one task commits whatever is waiting, then answers each.

use std::sync::Arc;

use anyhow::anyhow;
use tokio::sync::mpsc::Receiver;

use super::intake::Submission;
use crate::store::{NewLead, Store};
use crate::words::Phrase;

const BATCH_ROWS: usize = 64;
/// So that an ordinary lead does not wait for many heavy ones.
const BATCH_BYTES: usize = 2 << 20;

pub async fn write_to_store(store: Arc<Store>, mut submissions: Receiver<Submission>) {
    while let Some(first) = submissions.recv().await {
        write_waiting(&store, first, &mut submissions).await;
    }
}

async fn write_waiting(store: &Store, first: Submission, waiting: &mut Receiver<Submission>) {
    // The batch is gathered once the transaction is ours, so it has all that came meanwhile.
    let tx = store.begin_intake().await;
    let mut batch = gather(first, waiting);
    let tx = match tx {
        Ok(tx) => tx,
        Err(error) => {
            for submission in batch {
                submission.answer(Err(anyhow!(Phrase::from(&error))));
            }
            return;
        }
    };
    // Replicas that insert the same keys in different orders would deadlock on PostgreSQL.
    batch.sort_by(|a, b| a.lead.key().cmp(&b.lead.key()));
    let leads: Vec<&NewLead> = batch.iter().map(|submission| &*submission.lead).collect();
    if let Ok(results) = tx.commit(&leads).await {
        for (submission, stored) in batch.into_iter().zip(results) {
            submission.answer(Ok(stored));
        }
        return;
    }
    // One bad row must not fail its neighbours.
    for submission in batch {
        if !submission.answer.is_closed() {
            let result = store.insert(&submission.lead).await;
            submission.answer(result);
        }
    }
}

/// Leaves out the leads that nobody waits for: they are on the other disk, or have had their 503.
pub(super) fn gather(first: Submission, waiting: &mut Receiver<Submission>) -> Vec<Submission> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    let mut next = Some(first);
    while let Some(submission) = next {
        if !submission.answer.is_closed() {
            bytes += submission.lead.body.len();
            batch.push(submission);
        }
        if batch.len() == BATCH_ROWS || bytes >= BATCH_BYTES {
            break;
        }
        next = waiting.try_recv().ok();
    }
    batch
}
