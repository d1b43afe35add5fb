//! Taking leads in, with group commit: one task commits whatever is waiting, then answers each.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use bytes::Bytes;
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{mpsc, oneshot};
use tracing::trace;

use super::row::from_row;
use super::seen::{Key, Seen};
use super::sql::sql;
use super::{Store, Transaction};
use crate::lead::{Lead, search};
use crate::name::Name;

/// Leaves 2 s of the sender's 10 for the network and the proxy.
const STORE_WITHIN: Duration = Duration::from_secs(8);
const QUEUE_LENGTH: usize = 4096;
const BATCH_ROWS: usize = 64;

pub struct NewLead {
    form: Name,
    id: String,
    received_at: Timestamp,
    search: String,
    body: Bytes,
    deliver_to: Vec<Name>,
}

impl NewLead {
    pub fn new(lead: &Lead, received_at: Timestamp, body: Bytes, deliver_to: &[Name]) -> Self {
        let form = lead.form.clone();
        let id = lead.id.clone();
        let search = search::haystack(lead);
        Self {
            form,
            id,
            received_at,
            search,
            body,
            deliver_to: deliver_to.to_vec(),
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    fn key(&self) -> (&str, &[u8]) {
        (self.form.key(), self.id.as_bytes())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    Accepted,
    Duplicate,
}

struct Inserted {
    form: String,
    id: Vec<u8>,
    number: i64,
}

from_row!(Inserted { form, id, number });

struct Job {
    lead: NewLead,
    key: Key,
    arrived: Instant,
    answer: oneshot::Sender<Result<Stored>>,
}

#[derive(Clone)]
pub struct Intake {
    queue: mpsc::Sender<Job>,
    seen: Arc<Mutex<Seen>>,
}

impl Intake {
    /// The future is the writer, which must run for as long as leads are submitted.
    pub fn new(store: Arc<Store>, dedupe_ttl: Duration) -> (Self, impl Future<Output = ()>) {
        let (queue, mut jobs) = mpsc::channel(QUEUE_LENGTH);
        let intake = Self {
            queue,
            seen: Arc::new(Mutex::new(Seen::new(dedupe_ttl))),
        };
        let writer = intake.clone();
        (intake, async move {
            while let Some(first) = jobs.recv().await {
                writer.write_waiting(&store, first, &mut jobs).await;
                // Under load this task is always ready, and would keep the thread from the workers.
                tokio::task::yield_now().await;
            }
        })
    }

    /// `Ok` means committed. A caller that goes away cancels nothing.
    pub async fn submit(&self, lead: NewLead) -> Result<Stored> {
        let key = Key::new(&lead.form, &lead.id);
        let arrived = Instant::now();
        if self.seen().contains(key, arrived) {
            return Ok(Stored::Duplicate);
        }
        let (answer, answered) = oneshot::channel();
        let job = Job {
            lead,
            key,
            arrived,
            answer,
        };
        self.queue
            .try_send(job)
            .map_err(|_| anyhow!("{QUEUE_LENGTH} leads are already waiting to be stored"))?;
        trace!("a lead is waiting for a commit");
        match tokio::time::timeout(STORE_WITHIN, answered).await {
            Ok(Ok(result)) => result,
            _ => Err(anyhow!(
                "a lead was not stored within {} s",
                STORE_WITHIN.as_secs()
            )),
        }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock()
    }

    async fn write_waiting(&self, store: &Store, first: Job, waiting: &mut mpsc::Receiver<Job>) {
        // The batch is gathered once the transaction is ours, so it has all that came meanwhile.
        let tx = store.begin().await;
        let others = std::iter::from_fn(|| waiting.try_recv().ok());
        let in_time = |job: &Job| job.arrived.elapsed() < STORE_WITHIN;
        let batch: Vec<Job> = [first]
            .into_iter()
            .chain(others)
            .filter(in_time)
            .take(BATCH_ROWS)
            .collect();
        let tx = match tx {
            Ok(tx) => tx,
            Err(error) => {
                for job in batch {
                    self.answer(job, Err(anyhow!("{error:#}")));
                }
                return;
            }
        };
        let leads: Vec<&NewLead> = batch.iter().map(|job| &job.lead).collect();
        if let Ok(results) = store.commit_leads(tx, &leads).await {
            for (job, stored) in batch.into_iter().zip(results) {
                self.answer(job, Ok(stored));
            }
            return;
        }
        // One bad row must not fail its neighbours.
        for job in batch {
            if in_time(&job) {
                let result = store.insert(&job.lead).await;
                self.answer(job, result);
            }
        }
    }

    fn answer(&self, job: Job, result: Result<Stored>) {
        if matches!(result, Ok(Stored::Accepted)) {
            self.seen().insert(job.key, job.arrived);
        }
        // The client may have gone.
        let _ = job.answer.send(result);
    }
}

impl Store {
    /// Stores one lead in a transaction of its own.
    pub async fn insert(&self, lead: &NewLead) -> Result<Stored> {
        let mut results = self.commit_leads(self.begin().await?, &[lead]).await?;
        results
            .pop()
            .ok_or_else(|| anyhow!("the database gave no result for a lead"))
    }

    async fn commit_leads(
        &self,
        mut tx: Transaction<'_>,
        leads: &[&NewLead],
    ) -> Result<Vec<Stored>> {
        if leads.is_empty() {
            return tx.commit().await.map(|()| Vec::new());
        }
        self.make_room(&mut tx).await?;

        // Replicas that insert the same keys in different orders would deadlock on PostgreSQL.
        let mut sorted = leads.to_vec();
        sorted.sort_by_key(|lead| lead.key());
        let rows = sorted.iter().map(|lead| {
            let id = lead.id.as_bytes();
            let search = lead.search.as_bytes();
            [
                (&lead.form).into(),
                id.into(),
                lead.received_at.into(),
                search.into(),
                lead.body[..].into(),
            ]
        });
        let insert = sql!("INSERT INTO leads (form, id, received_at, search, body)")
            .values(rows)
            .then(" ON CONFLICT (form, id) DO NOTHING RETURNING form, id, number");
        let inserted: Vec<Inserted> = tx.fetch(insert).await?;

        // A number is taken once, so of two equal ids in a batch only the first is accepted.
        let mut numbers: HashMap<(&str, &[u8]), i64> = inserted
            .iter()
            .map(|row| ((row.form.as_str(), row.id.as_slice()), row.number))
            .collect();
        let mut results = Vec::new();
        let mut deliveries = Vec::new();
        let now = Timestamp::now();
        for lead in leads {
            let number = numbers.remove(&lead.key());
            results.push(if number.is_some() {
                Stored::Accepted
            } else {
                Stored::Duplicate
            });
            deliveries.extend(lead.deliver_to.iter().filter_map(|to| Some((number?, to))));
        }
        for chunk in deliveries.chunks(BATCH_ROWS) {
            let rows = chunk
                .iter()
                .map(|&(number, to)| [number.into(), to.into(), now.into()]);
            tx.run(sql!("INSERT INTO deliveries (lead, destination, queued_at)").values(rows))
                .await?;
        }
        tx.commit().await?;

        for destination in deliveries
            .iter()
            .map(|delivery| delivery.1)
            .collect::<HashSet<_>>()
        {
            self.waker(destination).notify_one();
        }
        Ok(results)
    }
}
