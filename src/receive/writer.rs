//! Getting a verified lead onto a disk: into the store or, failing that, into the spool.
//!
//! Each of the two has a queue and one task, which writes all that wait at once and then answers each.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::sync::{Notify, oneshot};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tracing::{debug, trace, warn};

use crate::health::ServerHealth;
use crate::spool::Spool;
use crate::store::{NewLead, Store, Stored};
use crate::words::{Phrase, phrase};

/// This leaves 2 s of the sender's 10 for the network and the proxy.
const ANSWER_WITHIN: Duration = Duration::from_secs(8);
/// How long the first place that is tried has before the other is tried too.
const HEAD_START: Duration = Duration::from_secs(1);
const RETRY_STORE_AFTER: Duration = Duration::from_millis(200);
const QUEUE_LENGTH: usize = 4096;
const BATCH_ROWS: usize = 64;
/// The cap keeps an ordinary lead from waiting for many heavy ones.
const BATCH_BYTES: usize = 2 << 20;
/// How often the spool is tested while the store is away and no lead shows whether it works.
const PROBE_EVERY: Duration = Duration::from_secs(1);
const HANGS_AFTER: Duration = Duration::from_secs(8);

pub struct Writer {
    health: Arc<ServerHealth>,
    to_store: Sender<WaitingLead>,
    to_spool: Sender<WaitingLead>,
}

/// The far ends of the writer's queues, for [`write_to_store`] and [`write_to_spool`].
pub struct Queues {
    pub to_store: Receiver<WaitingLead>,
    pub to_spool: Receiver<WaitingLead>,
}

pub struct WaitingLead {
    lead: Arc<NewLead>,
    answer: oneshot::Sender<Result<Stored>>,
}

impl WaitingLead {
    fn answer(self, result: Result<Stored>) {
        // The other place may have answered first.
        let _ = self.answer.send(result);
    }
}

impl Writer {
    pub fn new(health: Arc<ServerHealth>) -> (Self, Queues) {
        let (to_store, for_store) = mpsc::channel(QUEUE_LENGTH);
        let (to_spool, for_spool) = mpsc::channel(QUEUE_LENGTH);
        let writer = Self {
            health,
            to_store,
            to_spool,
        };
        let queues = Queues {
            to_store: for_store,
            to_spool: for_spool,
        };
        (writer, queues)
    }

    /// `Ok` means that the lead is synced to a disk.
    pub(super) async fn write(&self, lead: &Arc<NewLead>) -> Result<Stored> {
        let written = timeout(ANSWER_WITHIN, self.write_anywhere(lead)).await.ok();
        let seconds = ANSWER_WITHIN.as_secs();
        written.with_context(|| format!("a lead was not stored within {seconds} s"))
    }

    /// Makes one short try at the store, and none at the spool.
    pub(super) async fn try_store(&self, lead: &Arc<NewLead>) -> Option<Stored> {
        timeout(HEAD_START, self.commit(lead)).await.ok()?.ok()
    }

    async fn commit(&self, lead: &Arc<NewLead>) -> Result<Stored> {
        let stored = hand_over(&self.to_store, lead).await?;
        self.health.save_first_commit().await;
        Ok(stored)
    }

    /// Ends when either place has the lead. If both get it, the store drops the second.
    async fn write_anywhere(&self, lead: &Arc<NewLead>) -> Stored {
        let has_spool = self.health.spool.is_some();
        let spool_comes_first = has_spool && !self.health.store.is_trusted();
        let first_has_failed = Notify::new();
        let after_the_first = async || timeout(HEAD_START, first_has_failed.notified()).await.ok();
        let store = async {
            if spool_comes_first {
                after_the_first().await;
            }
            loop {
                match self.commit(lead).await {
                    Ok(stored) => return stored,
                    Err(error) => debug!("the store did not take a lead: {error:#}"),
                }
                first_has_failed.notify_one();
                sleep(RETRY_STORE_AFTER).await;
            }
        };
        let spool = async {
            if !spool_comes_first {
                after_the_first().await;
                self.health.store.doubt();
            }
            let spooled = hand_over(&self.to_spool, lead).await;
            first_has_failed.notify_one();
            spooled
        };
        tokio::select! {
            biased;
            stored = store => stored,
            Ok(stored) = spool => stored,
        }
    }
}

async fn hand_over(queue: &Sender<WaitingLead>, lead: &Arc<NewLead>) -> Result<Stored> {
    let (answer, answered) = oneshot::channel();
    let waiting = WaitingLead {
        lead: lead.clone(),
        answer,
    };
    queue
        .try_send(waiting)
        .map_err(|_| anyhow!("{QUEUE_LENGTH} leads are waiting already"))?;
    trace!("a lead is waiting for a commit");
    answered.await?
}

/// `receiving` is the runtime on which the leads wait.
pub async fn write_to_store(
    store: Arc<Store>,
    mut queue: Receiver<WaitingLead>,
    receiving: Handle,
) {
    while let Some(first) = queue.recv().await {
        write_waiting(&store, first, &mut queue, &receiving).await;
    }
}

async fn write_waiting(
    store: &Store,
    first: WaitingLead,
    queue: &mut Receiver<WaitingLead>,
    receiving: &Handle,
) {
    // The batch is gathered once the transaction is ours, so it has all that came meanwhile.
    let tx = store.begin_intake().await;
    let mut batch = gather(first, queue);
    let tx = match tx {
        Ok(tx) => tx,
        Err(error) => {
            for waiting in batch {
                waiting.answer(Err(anyhow!(Phrase::from(&error))));
            }
            return;
        }
    };
    // Replicas that insert the same keys in different orders would deadlock on PostgreSQL.
    batch.sort_by(|a, b| a.lead.key().cmp(&b.lead.key()));
    let leads: Vec<&NewLead> = batch.iter().map(|waiting| &*waiting.lead).collect();
    if let Ok(results) = tx.commit(&leads).await {
        // From here, each answer would have to wake another thread.
        receiving.spawn(async {
            for (waiting, stored) in batch.into_iter().zip(results) {
                waiting.answer(Ok(stored));
            }
        });
        return;
    }
    // One bad row must not fail its neighbours.
    for waiting in batch {
        if !waiting.answer.is_closed() {
            let result = store.insert(&waiting.lead).await;
            waiting.answer(result);
        }
    }
}

pub async fn write_to_spool(health: Arc<ServerHealth>, mut queue: Receiver<WaitingLead>) {
    let Some(spool) = &health.spool else {
        while let Some(waiting) = queue.recv().await {
            waiting.answer(Err(anyhow!(phrase!("spool-is-off"))));
        }
        return;
    };
    let mut has_warned = false;
    let mut batch: Vec<WaitingLead> = Vec::new();
    loop {
        let written = append(&health, spool, &batch).await;
        health.note_spool_works(written.is_ok());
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
            health.commits.note_spooled();
        }
        for waiting in batch.drain(..) {
            waiting.answer(match &written {
                Ok(()) => Ok(Stored::Accepted),
                Err(error) => Err(anyhow!("{error}")),
            });
            health.store.ask_for_a_check();
        }
        let time_to_probe = async {
            sleep(PROBE_EVERY).await;
            health.store.until_away().await;
        };
        tokio::select! {
            Some(first) = queue.recv() => batch = gather(first, &mut queue),
            () = time_to_probe => {}
        }
    }
}

/// An empty batch only tests the spool. A write that hangs is reported and then waited for.
async fn append(
    health: &ServerHealth,
    spool: &Arc<Spool>,
    batch: &[WaitingLead],
) -> io::Result<()> {
    let leads: Vec<_> = batch.iter().map(|waiting| waiting.lead.clone()).collect();
    let spool = spool.clone();
    let mut writing = pin!(spawn_blocking(move || spool.append(&leads)));
    match timeout(HANGS_AFTER, &mut writing).await {
        Ok(written) => written?,
        Err(_) => {
            health.note_spool_works(false);
            writing.await?
        }
    }
}

/// Takes one batch from the queue. It leaves out the leads that nobody waits for: they are on the
/// other disk, or have had their 503.
fn gather(first: WaitingLead, queue: &mut Receiver<WaitingLead>) -> Vec<WaitingLead> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    let mut next = Some(first);
    while let Some(waiting) = next {
        if !waiting.answer.is_closed() {
            bytes += waiting.lead.body.len();
            batch.push(waiting);
        }
        if batch.len() == BATCH_ROWS || bytes >= BATCH_BYTES {
            break;
        }
        next = queue.try_recv().ok();
    }
    batch
}
