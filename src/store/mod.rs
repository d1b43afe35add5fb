//! The database: one `Store` and one set of SQL for SQLite and PostgreSQL.

mod db;
mod leads;
mod monitor;
mod queue;
mod upkeep;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use self::db::connections::Connections;
use self::db::driver::Connector;
pub use self::db::driver::own_thread;
pub use self::leads::clients::Origin;
pub use self::leads::filter::{Condition, Cursor, LeadFilter};
pub use self::leads::find::StoredLead;
pub use self::leads::intake::{NewLead, Stored};
pub use self::leads::kept::{
    Kept, KeptFilter, KeptGroup, KeptRequest, MAX_SIGNATURES, RefusedRequest,
    has_room_for_unverified,
};
pub use self::leads::refusals::RefusalCount;
pub use self::leads::verdict::Verdict;
pub use self::monitor::commits::{CommitCount, CommitCounter};
pub use self::monitor::counts::DeliveryGroup;
pub use self::monitor::losses::{Loss, Missed};
pub use self::monitor::probes::Reach;
pub use self::monitor::problems::{BatchId, Mended, StoredAlerts};
pub use self::monitor::snapshot::{Snapshot, SnapshotScope};
use self::monitor::waiting::Counts;
pub use self::monitor::waiting::WaitingGroup;
use self::queue::backlogs::CountedBacklogs;
pub use self::queue::backlogs::{Stop, Stopped};
pub use self::queue::claims::{Claim, ClaimKey, Claimed, Pick, QueueTransaction, START_WITHIN};
pub use self::queue::columns::{AttemptOutcome, Hold, Schedule};
pub use self::queue::confirmations::Confirmation;
pub use self::queue::deliveries::{Attempt, Delivery, DeliveryFilter, State};
pub use self::queue::health::Health;
pub use self::queue::outcomes::Finished;
pub use self::queue::ranges::{QueuePlace, QueueRange};
pub use self::queue::screenings::{Screened, ScreeningTransaction};
pub use self::queue::undecided::UndecidedLead;
pub use self::upkeep::backup::CheckedCopy;
pub use self::upkeep::backup_state::{BackupState, OtherStore, RestoredStore};
pub use self::upkeep::merge::{OpenCopy, Restore, RestoreRules, Restored};
pub use self::upkeep::reports::{ReportClaim, ReportId, UnsentReport};
pub use self::upkeep::retentions::{Retention, Shortening};
pub use self::upkeep::salvage::Damage;
pub use self::upkeep::scratch::Scratch;
use crate::config::Location;
use crate::support::name::Name;

pub struct Store {
    pub commits: Arc<CommitCounter>,
    location: Location,
    connector: Connector,
    connections: Connections,
    wakers: Mutex<HashMap<Name, Arc<Notify>>>,
    counted_backlogs: tokio::sync::Mutex<Vec<CountedBacklogs>>,
    last_snapshot: watch::Sender<Option<Arc<Snapshot>>>,
    counts: Counts,
}

impl Store {
    /// Touches nothing: until [`Store::open`] has succeeded, every use is an error.
    pub fn new(location: &Location) -> anyhow::Result<Self> {
        Ok(Self {
            commits: Arc::default(),
            location: location.clone(),
            connector: Connector::new(location)?,
            connections: Connections::new(),
            wakers: Mutex::default(),
            counted_backlogs: tokio::sync::Mutex::default(),
            last_snapshot: watch::Sender::default(),
            counts: Counts::default(),
        })
    }

    /// Notified when a delivery for `destination` may have become due.
    pub fn waker(&self, destination: &Name) -> Arc<Notify> {
        self.wakers
            .lock()
            .entry(destination.clone())
            .or_default()
            .clone()
    }
}
