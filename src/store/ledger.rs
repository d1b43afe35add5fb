//! The ledger of what the store shows. Replicas share it, so that each alert is sent once.

use anyhow::Result;
use serde_json::json;

use super::db::row::from_row;
use super::db::sql::{Sql, sql};
use super::{Store, incidents};
use crate::problem::ledger::Ledger;

/// The ledger as the store had it at one version.
pub struct StoredLedger {
    version: Option<i64>,
    pub ledger: Ledger,
}

struct OutboxRow {
    destination: String,
    alerts: String,
}

from_row!(OutboxRow {
    destination,
    alerts
});

impl Store {
    pub async fn read_ledger(&self) -> Result<StoredLedger> {
        let version = self.read(sql!("SELECT ledger_version FROM state")).await?;
        let mut ledger = Ledger {
            cases: self.cases().await?,
            ..Ledger::default()
        };
        for row in self.read::<OutboxRow>(sql!("SELECT * FROM outbox")).await? {
            let outbox = serde_json::from_str(&row.alerts).unwrap_or_default();
            ledger.outboxes.insert(row.destination, outbox);
        }
        Ok(StoredLedger {
            version: version.into_iter().next(),
            ledger,
        })
    }

    /// False if another replica has written since `before` was read.
    pub async fn replace_ledger(&self, before: &StoredLedger, after: &Ledger) -> Result<bool> {
        let mut tx = self.begin().await?;
        let advance = "UPDATE state SET ledger_version = $1 + 1 WHERE ledger_version = $1";
        if tx.run(sql!(advance, before.version)).await? == 0 {
            return tx.commit().await.map(|()| false);
        }
        for change in changes(&before.ledger, after) {
            tx.run(change).await?;
        }
        let mut events: Vec<_> = after.unrecorded.iter().map(|it| &it.event).collect();
        events.dedup();
        for event in events {
            incidents::trim(&mut tx, event).await?;
        }
        tx.commit().await.map(|()| true)
    }
}

pub(super) fn changes(before: &Ledger, after: &Ledger) -> Vec<Sql> {
    let mut changes = Vec::new();
    for old in &before.cases {
        let mut cases = after.cases.iter();
        if !cases.any(|case| case.incident.is_same_as(&old.incident)) {
            changes.push(incidents::stop_following(&old.incident));
        }
    }
    for incident in &after.unrecorded {
        changes.push(incidents::upsert(incident, None));
    }
    for case in after.cases.iter().filter(|it| !before.cases.contains(it)) {
        changes.push(incidents::upsert(&case.incident, Some(&case.told)));
    }
    if before.outboxes != after.outboxes {
        changes.push(sql!("DELETE FROM outbox"));
        for (destination, outbox) in &after.outboxes {
            let insert = "INSERT INTO outbox VALUES ($1, $2)";
            changes.push(sql!(insert, &**destination, &*json!(outbox).to_string()));
        }
    }
    changes
}
