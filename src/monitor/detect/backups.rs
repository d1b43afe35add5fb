//! Backups that are not being made, and copies that another store has left.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::config::{Backup, Config};
use crate::problem::{BACKUP_SUBJECT, Finding, Kind, Part, Problem};
use crate::store::{BackupState, Store};
use crate::support::units::elapsed;

/// After a long stop a copy is overdue at once, and wakes nobody if it is made within this.
const TRY_MAY_TAKE: Duration = Duration::from_mins(10);
/// The first listing wakes nobody if it ends within this.
const LISTING_MAY_TAKE: Duration = Duration::from_mins(1);

pub async fn find(store: &Store, config: &Config, now: Timestamp) -> Result<Vec<Problem>> {
    let Some(backup) = config.backups_to_make() else {
        return Ok(Vec::new());
    };
    // This is asked first: the listing that ends it also stores the other stores, which are read below.
    let has_listed = store.has_listed_copies().await?;
    let state = store.backup_state().await?;
    let mut problems = failing(&state, backup, now);
    // A new machine's empty store would look well until the old copies were found.
    if !has_listed && state.error.is_none() {
        let since = state.trying_since.unwrap_or(now);
        let part = Part::new(Finding::CopiesNotListed).during(since, now);
        let problem = Problem::new(Kind::BackupFailing, BACKUP_SUBJECT, part);
        problems.push(problem.alerted_if(elapsed(since, now) > LISTING_MAY_TAKE));
    }
    for sibling in store.siblings().await? {
        let part = Part::new(Finding::Sibling { id: sibling.id });
        problems.push(Problem::new(Kind::BackupShared, BACKUP_SUBJECT, part));
    }
    for other in store.unrestored_stores().await? {
        let part = Part::new(Finding::OtherStore { id: other.id })
            .count(other.copies)
            .during(other.oldest_at, other.newest_at);
        problems.push(Problem::new(Kind::StoreReplaced, BACKUP_SUBJECT, part));
    }
    Ok(problems)
}

fn failing(state: &BackupState, backup: &Backup, now: Timestamp) -> Vec<Problem> {
    let problem = |finding, since| {
        let part = Part::new(finding).during(since, now);
        Problem::new(Kind::BackupFailing, BACKUP_SUBJECT, part)
    };
    let mut problems = Vec::new();
    let trying_since = state.trying_since.unwrap_or(now);
    if let Some(error) = state.error.clone() {
        problems.push(problem(Finding::BackupFailed(error), trying_since));
    }
    let since = state.newest_at.unwrap_or(trying_since);
    if elapsed(since, now) > backup.every * 2 {
        let is_stuck = elapsed(trying_since, now) > backup.every.min(TRY_MAY_TAKE);
        problems.push(problem(Finding::BackupOverdue, since).alerted_if(is_stuck));
    }
    problems
}
