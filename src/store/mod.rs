//! The database: one `Store` and one set of SQL for SQLite and PostgreSQL.

mod backup;
mod confirmations;
mod connections;
mod copies;
mod copy;
mod counts;
mod deliveries;
mod driver;
mod fault;
mod filter;
mod forms;
mod health;
mod indexing;
mod intake;
mod leads;
mod losses;
mod opening;
mod problems;
mod queue;
mod refusals;
mod rejected;
mod removal;
mod retentions;
mod routing;
mod row;
mod schema;
mod scrub;
mod sql;
mod uptime;
mod value;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

use self::connections::Connections;
pub use self::counts::DeliveryGroup;
pub use self::deliveries::{Attempt, Delivery, DeliveryFilter, State};
use self::driver::Connector;
pub use self::driver::own_thread;
pub use self::fault::Fault;
pub use self::filter::{Condition, Cursor, LeadFilter};
pub use self::health::Health;
pub use self::intake::{NewLead, Stored};
pub use self::leads::StoredLead;
pub use self::losses::{Loss, Missed};
pub use self::problems::Entry;
pub use self::queue::{Claim, Claimed, Finished, Pick, QueueTransaction};
pub use self::refusals::RefusalCount;
pub use self::rejected::{Kept, KeptGroup, NewRejected, Rejected, RejectedFilter};
pub use self::retentions::{Retention, Shortening};
pub use self::routing::{FLOOD, Screened};
use crate::config::Location;
use crate::name::Name;

pub struct Store {
    location: Location,
    connector: Connector,
    connections: Connections,
    wakers: Mutex<HashMap<Name, Arc<Notify>>>,
}

impl Store {
    /// Touches nothing: until [`Store::open`] has succeeded, every use is an error.
    pub fn new(location: &Location) -> anyhow::Result<Self> {
        Ok(Self {
            location: location.clone(),
            connector: Connector::new(location)?,
            connections: Connections::new(),
            wakers: Mutex::default(),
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
