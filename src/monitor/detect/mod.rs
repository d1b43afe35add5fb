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

use anyhow::Result;
use jiff::Timestamp;

pub use self::machine::on_machine;
pub use self::uptime::{gap_subject, no_server};
use crate::problem::Problem;
use crate::setup::Setup;
use crate::store::Store;

#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    /// The destinations whose last attempt succeeded, after an error.
    pub working: Vec<String>,
}

/// It takes a fixed number of statements, however many forms there are.
pub async fn in_store(store: &Store, setup: &Setup, now: Timestamp) -> Result<Findings> {
    let mut findings = destinations::find(store, setup, now).await?;
    let problems = &mut findings.problems;
    problems.extend(forms::find(store, setup, now).await?);
    problems.extend(waiting::find(store, setup, now).await?);
    problems.extend(removal::find(store, &setup.config).await?);
    problems.extend(backups::find(store, &setup.config, now).await?);
    problems.extend(reports::find(store, &setup.config, now).await?);
    problems.extend(uptime::find(store, now).await?);
    problems.extend(recorded::find(store, setup, now).await?);
    Ok(findings)
}
