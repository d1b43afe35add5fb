//! Getting a verified lead onto a disk: into the store or, failing that, into the spool.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::time::{sleep, timeout};
use tracing::{debug, trace};

use super::dedupe::{Key, Seen};
pub use super::writer::write_to_store;
use crate::health::store::StoreHealth;
use crate::health::uptime::Uptime;
use crate::spool::Spool;
use crate::store::{NewLead, OwnMark, Stored};

/// Leaves 2 s of the sender's 10 for the network and the proxy.
const ANSWER_WITHIN: Duration = Duration::from_secs(8);
/// How long the first place that is tried has before the other is tried too.
const HEAD_START: Duration = Duration::from_secs(1);
const RETRY_STORE_AFTER: Duration = Duration::from_millis(200);
const QUEUE_LENGTH: usize = 4096;

pub struct Intake {
    pub spool: Option<Arc<Spool>>,
    pub health: Arc<StoreHealth>,
    to_store: mpsc::Sender<Submission>,
    to_spool: mpsc::Sender<Submission>,
    seen: Mutex<Seen>,
    pub mark: Arc<OwnMark>,
    pub uptime: Uptime,
    /// As its last write found.
    pub(super) spool_works: AtomicBool,
}

/// The far ends of the intake's queues.
pub struct Queues {
    pub to_store: mpsc::Receiver<Submission>,
    pub to_spool: mpsc::Receiver<Submission>,
}

pub struct Submission {
    pub(super) lead: Arc<NewLead>,
    pub(super) answer: oneshot::Sender<Result<Stored>>,
}

impl Submission {
    pub(super) fn answer(self, result: Result<Stored>) {
        // The other place may have answered first.
        let _ = self.answer.send(result);
    }
}

impl Intake {
    pub fn new(spool: Option<Spool>, mark: Arc<OwnMark>, dedupe_ttl: Duration) -> (Self, Queues) {
        let (to_store, for_store) = mpsc::channel(QUEUE_LENGTH);
        let (to_spool, for_spool) = mpsc::channel(QUEUE_LENGTH);
        let intake = Self {
            spool: spool.map(Arc::new),
            health: Arc::new(StoreHealth::new()),
            to_store,
            to_spool,
            seen: Mutex::new(Seen::new(dedupe_ttl)),
            mark,
            uptime: Uptime::default(),
            spool_works: AtomicBool::new(false),
        };
        (
            intake,
            Queues {
                to_store: for_store,
                to_spool: for_spool,
            },
        )
    }

    /// Whether a lead could be taken now. Asking costs nothing.
    pub fn is_ready(&self) -> bool {
        self.health.works() || self.can_spool()
    }

    pub fn can_spool(&self) -> bool {
        self.spool_works.load(Ordering::Relaxed)
    }

    /// For when the leads behind the remembered ids may be gone.
    pub fn forget_ids(&self) {
        self.seen.lock().clear();
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        let mut seen = self.seen.lock();
        if self.mark.take_went_back() {
            seen.clear();
        }
        seen
    }

    /// `Ok` means synced to a disk.
    pub async fn submit(&self, lead: NewLead) -> Result<Stored> {
        let key = Key::new(&lead.form, &lead.id);
        let arrived = Instant::now();
        let lead = Arc::new(lead);
        let is_repeat = self.seen().contains(key, arrived);
        let stored = if is_repeat {
            self.offer_again(&lead).await
        } else {
            let placed = timeout(ANSWER_WITHIN, self.place(&lead)).await.ok();
            let seconds = ANSWER_WITHIN.as_secs();
            placed.with_context(|| format!("a lead was not stored within {seconds} s"))?
        };
        match stored {
            // The spool takes repeats too, so there the first to be remembered is the new one.
            Stored::Accepted if self.seen().insert(key, arrived) => Ok(Stored::Accepted),
            _ => Ok(Stored::Duplicate),
        }
    }

    /// A repeat may have been sent because the store has lost the lead.
    async fn offer_again(&self, lead: &Arc<NewLead>) -> Stored {
        if self.mark.is_fresh() || !self.health.is_trusted() {
            return Stored::Duplicate;
        }
        match timeout(HEAD_START, hand_over(&self.to_store, lead)).await {
            Ok(Ok(stored)) => stored,
            _ => Stored::Duplicate,
        }
    }

    /// Ends when either place has the lead. If both get it, the store drops the second.
    async fn place(&self, lead: &Arc<NewLead>) -> Stored {
        let has_spool = self.spool.is_some();
        let spool_comes_first = has_spool && !self.health.is_trusted();
        let first_has_failed = Notify::new();
        let after_the_first = async || timeout(HEAD_START, first_has_failed.notified()).await.ok();
        let store = async {
            if spool_comes_first {
                after_the_first().await;
            }
            loop {
                match hand_over(&self.to_store, lead).await {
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
                self.health.doubt();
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

async fn hand_over(queue: &mpsc::Sender<Submission>, lead: &Arc<NewLead>) -> Result<Stored> {
    let (answer, answered) = oneshot::channel();
    let submission = Submission {
        lead: lead.clone(),
        answer,
    };
    queue
        .try_send(submission)
        .map_err(|_| anyhow!("{QUEUE_LENGTH} leads are waiting already"))?;
    trace!("a lead is waiting for a commit");
    answered.await?
}
