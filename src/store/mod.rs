//! The database: one `Store` and one set of SQL for SQLite and PostgreSQL. Each table has a file or a
//! folder of its name.

mod adoption;
mod clients;
mod confirmations;
mod db;
mod deliveries;
mod destinations;
mod endings;
mod expiry;
mod file;
mod incidents;
mod leads;
mod ledger;
mod migrations;
mod missed;
mod origins;
mod probes;
mod problems;
mod refusals;
mod rejected;
mod reports;
mod restore;
mod servers;
mod state;
mod stores;
mod uptime;
mod watch;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::confirmations::Confirmation;
use self::db::connections::Connections;
use self::db::driver::Connector;
pub use self::db::driver::own_thread;
pub use self::deliveries::backlogs::{Backlog, Stop, Stopped};
pub use self::deliveries::claims::{Claim, Claimed, Pick, QueueTransaction};
pub use self::deliveries::list::{Attempt, Delivery, DeliveryFilter, Schedule};
pub use self::deliveries::outcomes::Finished;
pub use self::deliveries::{AttemptOutcome, State};
pub use self::destinations::Health;
pub use self::endings::Ending;
pub use self::expiry::Outlived;
pub use self::file::backup::CheckedCopy;
pub use self::file::scratch::Scratch;
pub use self::leads::filter::{Condition, Cursor, LeadFilter};
pub use self::leads::find::StoredLead;
pub use self::leads::intake::{NewLead, Stored};
pub use self::leads::screening::{Screened, ScreeningTransaction};
pub use self::leads::verdict::{Hold, Verdict};
pub use self::missed::{Loss, Missed};
pub use self::origins::{Origin, Retention, Shortening};
pub use self::probes::Reach;
pub use self::problems::{BatchId, Mended};
pub use self::refusals::RefusalCount;
pub use self::rejected::{
    Kept, KeptFilter, KeptGroup, KeptRequest, MAX_SIGNATURES, RefusedRequest,
    has_room_for_unverified,
};
pub use self::reports::{ReportClaim, ReportId};
pub use self::restore::salvage::Damage;
pub use self::restore::{OpenCopy, Restore, RestoreRules, Restored};
pub use self::servers::{CommitCount, CommitCounter};
pub use self::state::BackupState;
pub use self::stores::{OtherStore, RestoredStore, Survey};
pub use self::watch::Watch;
use crate::config::Location;
use crate::support::name::Name;

pub struct Store {
    pub commits: Arc<CommitCounter>,
    location: Location,
    connector: Connector,
    connections: Connections,
    wakers: Mutex<HashMap<Name, Arc<Notify>>>,
    /// The time of this process's last check.
    checked_at: Mutex<Option<Timestamp>>,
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
            checked_at: Mutex::default(),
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
