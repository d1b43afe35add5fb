//! Group commit: one task commits whatever is waiting, then answers each.

use std::sync::Arc;

use anyhow::anyhow;
use tokio::sync::mpsc::Receiver;

use super::Job;
use crate::store::{NewLead, Store};

const BATCH_ROWS: usize = 64;
/// So that an ordinary lead does not wait for many heavy ones.
const BATCH_BYTES: usize = 2 << 20;

pub async fn write_to_store(store: Arc<Store>, mut jobs: Receiver<Job>) {
    while let Some(first) = jobs.recv().await {
        write_waiting(&store, first, &mut jobs).await;
    }
}

async fn write_waiting(store: &Store, first: Job, waiting: &mut Receiver<Job>) {
    // The batch is gathered once the transaction is ours, so it has all that came meanwhile.
    let tx = store.begin_intake().await;
    let mut batch = gather(first, waiting);
    let tx = match tx {
        Ok(tx) => tx,
        Err(error) => {
            for job in batch {
                job.answer(Err(anyhow!("{error:#}")));
            }
            return;
        }
    };
    // Replicas that insert the same keys in different orders would deadlock on PostgreSQL.
    batch.sort_by(|a, b| a.lead.key().cmp(&b.lead.key()));
    let leads: Vec<&NewLead> = batch.iter().map(|job| &*job.lead).collect();
    if let Ok(results) = tx.commit(&leads).await {
        for (job, stored) in batch.into_iter().zip(results) {
            job.answer(Ok(stored));
        }
        return;
    }
    // One bad row must not fail its neighbours.
    for job in batch {
        if !job.answer.is_closed() {
            let result = store.insert(&job.lead).await;
            job.answer(result);
        }
    }
}

/// Leaves out the leads that nobody waits for: they are on the other disk, or have had their 503.
pub(super) fn gather(first: Job, waiting: &mut Receiver<Job>) -> Vec<Job> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    let mut next = Some(first);
    while let Some(job) = next {
        if !job.answer.is_closed() {
            bytes += job.lead.body.len();
            batch.push(job);
        }
        if batch.len() == BATCH_ROWS || bytes >= BATCH_BYTES {
            break;
        }
        next = waiting.try_recv().ok();
    }
    batch
}
