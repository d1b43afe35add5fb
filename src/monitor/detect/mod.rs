//! The detectors. A condition is found afresh at each look, so nothing has to clear it.

mod backups;
mod destinations;
mod forms;
mod machine;
mod recorded;
mod removal;
mod reports;
mod uptime;
mod waiting;

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

pub use self::machine::on_machine;
pub use self::uptime::{gap_subject, no_server};
use crate::problem::Problem;
use crate::setup::Setup;
use crate::store::{Snapshot, SnapshotScope, Store};

#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    /// The destinations whose last attempt succeeded, after an error.
    pub working: Vec<String>,
}

/// With `alert_log`, it has the log of alerts too, unless that is still its version.
pub async fn snapshot(
    store: &Store,
    setup: &Setup,
    alert_log: Option<i64>,
    now: Timestamp,
) -> Result<Arc<Snapshot>> {
    let scope = SnapshotScope {
        alert_log,
        old_before: forms::expiring_before(&setup.config, now),
        confirmations: &setup.confirmations(),
        forms: &forms::watched(&setup.config),
    };
    store.snapshot(&scope).await
}

pub async fn in_store(store: &Store, setup: &Setup, now: Timestamp) -> Result<Findings> {
    let snapshot = snapshot(store, setup, None, now).await?;
    in_snapshot(&snapshot, store, setup, now).await
}

/// Asks the store only for counts that it does not remember.
pub async fn in_snapshot(
    snapshot: &Snapshot,
    store: &Store,
    setup: &Setup,
    now: Timestamp,
) -> Result<Findings> {
    let config = &setup.config;
    let mut findings = destinations::find(snapshot, store, setup, now).await?;
    let problems = &mut findings.problems;
    problems.extend(forms::find(snapshot, setup, now));
    problems.extend(waiting::find(snapshot, store, setup, now).await?);
    problems.extend(removal::find(snapshot, store, config).await?);
    problems.extend(backups::find(snapshot, config, now)?);
    problems.extend(reports::find(snapshot, config, now));
    problems.extend(uptime::find(snapshot, now));
    problems.extend(recorded::find(snapshot, setup, now));
    Ok(findings)
}
