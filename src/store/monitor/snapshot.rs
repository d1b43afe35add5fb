//! All that a server looks for each second, in one statement. The monitor reads it, and the other
//! loops wait for its result.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::timeout;

use super::losses::{select_missed, select_unrouted};
use super::probes::PROBE_KEY;
use super::problems::{select_alert_log, select_recorded};
use super::uptime::UPTIME;
use crate::problem::Problem;
use crate::problem::uptime::Span;
use crate::store::db::sql::sql;
use crate::store::leads::forms::{Heard, select_heard};
use crate::store::leads::kept::select_kept_groups;
use crate::store::queue::claims::{Waiting, select_waiting};
use crate::store::queue::health::HEALTH;
use crate::store::queue::ranges::select_ranges;
use crate::store::upkeep::backup_state::{BACKUP_STATE, OTHER_STORES, RESTORED_STORES};
use crate::store::upkeep::reports::UNSENT_REPORTS;
use crate::store::upkeep::retentions::{OfOrigin, RETENTIONS};
use crate::store::upkeep::scrub::{UNSCRUBBED, Unscrubbed};
use crate::store::{
    BackupState, Health, KeptGroup, Loss, Origin, OtherStore, QueueRange, RestoredStore,
    Shortening, Store, StoredAlerts, UnsentReport,
};
use crate::support::name::Name;

/// Without a snapshot for this long, each loop asks the store itself.
const EXPECTED_WITHIN: Duration = Duration::from_millis(1500);

/// What a snapshot depends on besides the store.
pub struct SnapshotScope<'a> {
    /// The log of alerts is read unless this is still its version.
    pub alert_log: Option<i64>,
    /// Kept requests from before this count as old.
    pub old_before: Timestamp,
    pub confirmations: &'a [&'a Name],
    /// The forms to be heard of.
    pub forms: &'a [&'a Name],
}

pub struct Snapshot {
    at: Instant,
    pub alert_log: Option<StoredAlerts>,
    pub ranges: Vec<QueueRange>,
    pub health: HashMap<Name, Health>,
    pub waiting: Vec<Waiting>,
    pub kept: Vec<KeptGroup>,
    pub missed: Vec<Loss>,
    pub unrouted: Vec<Loss>,
    pub heard: Vec<Heard>,
    pub shortenings: Vec<(Origin, Shortening)>,
    pub unscrubbed: Option<Unscrubbed>,
    pub backup: Option<BackupState>,
    pub restored_stores: Vec<RestoredStore>,
    /// Without those that were dismissed.
    pub other_stores: Vec<OtherStore>,
    pub unsent_reports: Vec<UnsentReport>,
    pub uptime: Vec<Span>,
    pub recorded: Vec<Problem>,
    pub probe_key: Option<String>,
}

impl Store {
    pub async fn snapshot(&self, scope: &SnapshotScope<'_>) -> Result<Arc<Snapshot>> {
        let queries = [
            select_alert_log(scope.alert_log),
            select_ranges(),
            sql!(HEALTH),
            select_waiting(),
            select_kept_groups(&[], Some(scope.old_before)),
            select_missed(),
            select_unrouted(scope.confirmations),
            select_heard(scope.forms),
            sql!(RETENTIONS).then(" WHERE wanted IS NOT NULL"),
            sql!(UNSCRUBBED),
            sql!(BACKUP_STATE),
            sql!(RESTORED_STORES),
            sql!(OTHER_STORES),
            sql!(UNSENT_REPORTS),
            sql!(UPTIME),
            select_recorded(),
            sql!(PROBE_KEY),
        ];
        let [
            alert_log,
            ranges,
            health,
            waiting,
            kept,
            missed,
            unrouted,
            heard,
            retentions,
            unscrubbed,
            backup,
            restored_stores,
            other_stores,
            unsent_reports,
            uptime,
            recorded,
            probe_key,
        ] = self.read_together(queries).await?;
        let ranges = ranges.read()?;
        self.counts.keep_only(&ranges);
        let retentions = retentions.read::<OfOrigin>()?.into_iter();
        let shortenings = retentions.filter_map(|row| Some((row.0, row.1.next?)));
        let mut snapshot = Snapshot {
            at: Instant::now(),
            alert_log: alert_log.read()?.pop(),
            health: self.health_with(health.read()?, &ranges).await?,
            ranges,
            waiting: waiting.read()?,
            kept: kept.read()?,
            missed: missed.read()?,
            unrouted: unrouted.read()?,
            heard: heard.read()?,
            shortenings: shortenings.collect(),
            unscrubbed: unscrubbed.read()?.pop(),
            backup: backup.read()?.pop(),
            restored_stores: restored_stores.read()?,
            other_stores: other_stores.read()?,
            unsent_reports: unsent_reports.read()?,
            uptime: uptime.read()?,
            recorded: recorded.read()?,
            probe_key: probe_key.read()?.pop(),
        };
        snapshot.sort();
        let snapshot = Arc::new(snapshot);
        self.last_snapshot.send_replace(Some(snapshot.clone()));
        Ok(snapshot)
    }

    /// Waits for somebody else to read one. `None` if nobody does in time.
    pub async fn next_snapshot(&self) -> Option<Arc<Snapshot>> {
        let mut snapshots = self.last_snapshot.subscribe();
        timeout(EXPECTED_WITHIN, snapshots.changed())
            .await
            .ok()?
            .ok()?;
        self.recent_snapshot()
    }

    pub fn recent_snapshot(&self) -> Option<Arc<Snapshot>> {
        let last = self.last_snapshot.borrow().clone();
        last.filter(|last| last.at.elapsed() < EXPECTED_WITHIN)
    }
}

impl Snapshot {
    /// So that a problem's causes keep their order from one look to the next.
    fn sort(&mut self) {
        self.kept
            .sort_by_cached_key(|group| (group.form.key().to_owned(), group.reason.code()));
        self.other_stores.sort_by_key(|other| other.oldest_at);
        self.unsent_reports.sort_by_key(|report| report.id.month);
        self.recorded
            .sort_by_key(|problem| problem.parts.first().and_then(|part| part.since));
    }
}
