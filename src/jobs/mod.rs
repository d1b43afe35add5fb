//! The recurring duties. Each is a task of its own.

mod backups;
mod expiry;
mod recovery;
mod reports;
mod retention;
mod scrubbing;

use std::sync::Arc;

use crate::health::store::StoreHealth;
use crate::setup::LiveSetup;
use crate::spool::Spool;
use crate::store::Store;

#[derive(Clone)]
pub struct Upkeep {
    pub store: Arc<Store>,
    pub setup: LiveSetup,
    pub spool: Option<Arc<Spool>>,
    pub health: Arc<StoreHealth>,
}
