//! What this server has seen of its store, of its spool and of itself.

pub mod journal;
mod saving;
pub mod store;
pub mod store_check;
mod uptime;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;

use self::journal::Journal;
use self::saving::Saving;
pub use self::saving::problems_left_in_spool;
use self::store::StoreHealth;
use self::uptime::Uptime;
use crate::spool::Spool;
use crate::store::CommitCounter;
use crate::support::clock::{Reading, SteadyClock};

pub struct ServerHealth {
    pub started_at: Timestamp,
    /// Set once `backup.url` has been listed, or that has failed.
    has_tried_listing: AtomicBool,
    pub store: Arc<StoreHealth>,
    pub clock: SteadyClock,
    pub spool: Option<Arc<Spool>>,
    pub journal: Arc<Journal>,
    pub commits: Arc<CommitCounter>,
    uptime: Uptime,
    saving: Saving,
    spool_works: AtomicBool,
    /// The store's file or the spool's folder has gone since `take_loss` was last called.
    has_lost_files: AtomicBool,
}

impl ServerHealth {
    pub fn new(spool: Option<Spool>, commits: Arc<CommitCounter>) -> Self {
        let spool = spool.map(Arc::new);
        Self {
            started_at: Timestamp::now(),
            has_tried_listing: AtomicBool::new(false),
            store: Arc::new(StoreHealth::new()),
            clock: SteadyClock::new(Reading::now()),
            journal: Arc::default(),
            uptime: Uptime::default(),
            saving: Saving::new(spool.clone(), commits.clone()),
            spool_works: AtomicBool::new(false),
            has_lost_files: AtomicBool::new(false),
            spool,
            commits,
        }
    }

    /// Whether a lead could be taken now. Asking costs nothing.
    pub fn is_ready(&self) -> bool {
        self.store.works() || self.can_spool()
    }

    pub fn note_listing_tried(&self) {
        self.has_tried_listing.store(true, Ordering::SeqCst);
    }

    pub fn has_tried_listing(&self) -> bool {
        self.has_tried_listing.load(Ordering::SeqCst)
    }

    /// Whether the last write to the spool worked.
    pub fn can_spool(&self) -> bool {
        self.spool_works.load(Ordering::Relaxed)
    }

    pub fn note_spool_works(&self, works: bool) {
        self.spool_works.store(works, Ordering::Relaxed);
        if works {
            self.uptime.note_proven();
        }
    }

    /// Whether leads that had their 200 may have been lost since the last call.
    pub fn take_loss(&self) -> bool {
        let has_lost_files = self.has_lost_files.swap(false, Ordering::SeqCst);
        self.commits.take_went_back() || has_lost_files
    }
}
