//! The connections to a mail server: how many may be open, and which may be used again.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use lettre::transport::smtp::client::AsyncSmtpConnection;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::config::SmtpAccount;
use crate::destination::Failure;
use crate::words::{Phrase, phrase};

const REUSE_WITHIN: Duration = Duration::from_secs(30);
/// Microsoft 365 refuses a fourth SMTP connection to a mailbox with `432 4.3.2`. Graph takes four.
const MICROSOFT_CONNECTIONS: usize = 3;

/// Each mailbox has one pool, so its limit holds across destinations, `[smtp]` tables and reloads.
static MICROSOFT_POOLS: Mutex<BTreeMap<String, Weak<Pool>>> = Mutex::new(BTreeMap::new());

pub struct Pool {
    pub limit: usize,
    permits: Semaphore,
    /// The oldest connection comes first.
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    connection: AsyncSmtpConnection,
    account: Arc<SmtpAccount>,
    since: Instant,
}

/// The right to have one connection open.
pub struct Slot<'a> {
    pool: &'a Pool,
    account: &'a Arc<SmtpAccount>,
    _permit: SemaphorePermit<'a>,
}

impl Pool {
    pub fn of(account: &SmtpAccount) -> Arc<Self> {
        match account.microsoft_mailbox() {
            Some(mailbox) => Self::of_microsoft_mailbox(mailbox),
            None => Self::new(Semaphore::MAX_PERMITS),
        }
    }

    pub fn of_microsoft_mailbox(mailbox: &str) -> Arc<Self> {
        let mut pools = MICROSOFT_POOLS.lock();
        let known = pools.entry(mailbox.to_lowercase()).or_default();
        let pool = known
            .upgrade()
            .unwrap_or_else(|| Self::new(MICROSOFT_CONNECTIONS));
        *known = Arc::downgrade(&pool);
        pool
    }

    fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            permits: Semaphore::new(limit),
            idle: Mutex::default(),
        })
    }

    /// Waits until one more connection may be open.
    pub async fn turn(&self) -> Result<SemaphorePermit<'_>, Failure> {
        let permit = self.permits.acquire().await;
        permit.map_err(|error| {
            Failure::retry(phrase!("smtp-error", error = Phrase::quotation(error)))
        })
    }

    /// Waits for a slot, which comes with an idle connection if `account` has one.
    pub async fn take<'a>(
        &'a self,
        account: &'a Arc<SmtpAccount>,
    ) -> Result<(Slot<'a>, Option<AsyncSmtpConnection>), Failure> {
        let slot = Slot {
            pool: self,
            account,
            _permit: self.turn().await?,
        };
        let mut idle = self.idle.lock();
        idle.retain(|kept| kept.since.elapsed() < REUSE_WITHIN);
        // A connection that was opened with other settings is closed, to make room for the new one.
        let kept = idle
            .pop()
            .filter(|kept| Arc::ptr_eq(&kept.account, account));
        Ok((slot, kept.map(|kept| kept.connection)))
    }
}

impl Slot<'_> {
    /// Keeps a connection for reuse. Its exchange must have run to its end, or a late reply could
    /// be taken for the next message's.
    pub fn keep(self, connection: AsyncSmtpConnection) {
        self.pool.idle.lock().push(Idle {
            connection,
            account: self.account.clone(),
            since: Instant::now(),
        });
    }
}
