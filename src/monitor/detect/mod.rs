//! The detectors. A condition is found afresh at each look, so nothing has to clear it.

mod backups;
mod clients;
pub mod clock;
mod destinations;
mod forms;
mod machine;
pub mod reach;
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
    /// How many rows had to be counted, which is what a look costs.
    pub rows_counted: i64,
}

/// A lead may move between two reads, so its places are read in the order in which it passes them:
/// the spool (by the caller), kept requests, the queue, held leads, and then what was lost.
pub async fn in_store(store: &Store, setup: &Setup, now: Timestamp) -> Result<Findings> {
    let config = &setup.config;
    let kept = forms::find_kept(store, config, now).await?;
    let backlogs = store.backlogs().await?;
    let mut findings = destinations::find(store, &backlogs, setup, now).await?;
    let removals = removal::find(store, config).await?;
    let to_be_removed = removals.iter().flat_map(|problem| &problem.parts);
    findings.rows_counted = backlogs.iter().map(|backlog| backlog.count).sum::<i64>()
        + to_be_removed.map(|part| part.count).sum::<i64>();
    let problems = &mut findings.problems;
    problems.extend(kept);
    problems.extend(forms::find(store, setup, now).await?);
    problems.extend(waiting::find(&backlogs, setup, now));
    problems.extend(removals);
    problems.extend(clients::find(store, config).await?);
    problems.extend(backups::find(store, config, now).await?);
    problems.extend(reports::find(store, config, now).await?);
    problems.extend(uptime::find(store, now).await?);
    problems.extend(reach::find(store).await?);
    problems.extend(recorded::find(store, setup, now).await?);
    Ok(findings)
}
