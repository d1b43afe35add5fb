//! Rationing the writes, log lines and hashing that refused requests may cost.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::problem::Reason;
use crate::support::name::Name;
use crate::support::rate::Allowance;

/// This allows a burst of 100 leads, each tried four times.
const UNVERIFIED_WRITES: Allowance = Allowance::new(400, Duration::from_millis(100));
const LOG_LINES: Allowance = Allowance::new(5, Duration::from_secs(10));
const DIAGNOSES: Allowance = Allowance::new(400, Duration::from_millis(100));

/// The maps are keyed by bucket: a configured form, or the one name for all others.
pub struct RefusalLimits {
    writes: Mutex<HashMap<Name, Allowance>>,
    log_lines: Mutex<HashMap<(Name, Reason), Allowance>>,
    diagnoses: Mutex<Allowance>,
    /// Refusals queue for this and not at the store, so a real lead waits behind one at most.
    pub(super) store_turn: tokio::sync::Mutex<()>,
    /// This does the same for the spool, whose threads leads need too.
    pub(super) spool_turn: tokio::sync::Mutex<()>,
}

impl RefusalLimits {
    pub fn new() -> Self {
        Self {
            writes: Mutex::default(),
            log_lines: Mutex::default(),
            diagnoses: Mutex::new(DIAGNOSES),
            store_turn: tokio::sync::Mutex::new(()),
            spool_turn: tokio::sync::Mutex::new(()),
        }
    }

    pub fn may_keep_unverified(&self, bucket: &Name) -> bool {
        let mut writes = self.writes.lock();
        let allowance = writes.entry(bucket.clone()).or_insert(UNVERIFIED_WRITES);
        allowance.take(Instant::now())
    }

    pub fn may_log(&self, bucket: &Name, reason: Reason) -> bool {
        let mut lines = self.log_lines.lock();
        let allowance = lines.entry((bucket.clone(), reason)).or_insert(LOG_LINES);
        allowance.take(Instant::now())
    }

    pub fn may_diagnose(&self) -> bool {
        self.diagnoses.lock().take(Instant::now())
    }
}
