//! The connections to a mail server: how many may be open, and which may be used again.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use lettre::transport::smtp::client::AsyncSmtpConnection;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::config::Account;
use crate::destination::Failure;
use crate::words::{Phrase, phrase};

const REUSE_WITHIN: Duration = Duration::from_secs(30);
/// Microsoft 365 answers one more for the same mailbox with `432 4.3.2`.
const MICROSOFT_CONNECTIONS: usize = 3;

/// By mailbox, so that its limit holds across destinations, `[smtp]` tables and reloads.
static MICROSOFT_POOLS: Mutex<BTreeMap<String, Weak<Pool>>> = Mutex::new(BTreeMap::new());

pub struct Pool {
    pub limit: usize,
    permits: Semaphore,
    /// Oldest first.
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    connection: AsyncSmtpConnection,
    account: Arc<Account>,
    since: Instant,
}

/// The right to have one connection open.
pub struct Slot<'a> {
    pool: &'a Pool,
    account: &'a Arc<Account>,
    _permit: SemaphorePermit<'a>,
}

impl Pool {
    pub fn of(account: &Account) -> Arc<Self> {
        let Some(mailbox) = account.microsoft_mailbox() else {
            return Self::new(Semaphore::MAX_PERMITS);
        };
        let mut pools = MICROSOFT_POOLS.lock();
        let known = pools.entry(mailbox).or_default();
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

    /// Waits for a slot, which comes with an idle connection if `account` has one.
    pub async fn take<'a>(
        &'a self,
        account: &'a Arc<Account>,
    ) -> Result<(Slot<'a>, Option<AsyncSmtpConnection>), Failure> {
        let permit = self.permits.acquire().await;
        let slot = Slot {
            pool: self,
            account,
            _permit: permit.map_err(|error| {
                Failure::retry(phrase!("smtp-error", error = Phrase::quotation(error)))
            })?,
        };
        let mut idle = self.idle.lock();
        idle.retain(|kept| kept.since.elapsed() < REUSE_WITHIN);
        // One that was opened with other settings is closed, to make room for the new one.
        let kept = idle
            .pop()
            .filter(|kept| Arc::ptr_eq(&kept.account, account));
        Ok((slot, kept.map(|kept| kept.connection)))
    }
}

impl Slot<'_> {
    /// Only for a connection whose exchange ran to its end, or a late reply could be taken for the
    /// next message's.
    pub fn keep(self, connection: AsyncSmtpConnection) {
        self.pool.idle.lock().push(Idle {
            connection,
            account: self.account.clone(),
            since: Instant::now(),
        });
    }
}
