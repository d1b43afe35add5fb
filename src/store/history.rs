//! The history's rows.

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::history::{Entry, Event};
use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;

const COLUMNS: &str = "kind, subject, mark, since, until, count, requests, event";

struct Row {
    subject: String,
    mark: Timestamp,
    since: Timestamp,
    until: Timestamp,
    count: i64,
    requests: i64,
    event: String,
}

from_row!(Row {
    subject,
    mark,
    since,
    until,
    count,
    requests,
    event
});

impl Store {
    /// Newest first.
    pub async fn history(
        &self,
        since: Option<Timestamp>,
        limit: Option<usize>,
    ) -> Result<Vec<Entry>> {
        let query = sql!(format!("SELECT {COLUMNS} FROM history"))
            .filter(" WHERE until >= ", since)
            .then(" ORDER BY until DESC, kind, subject")
            .filter(" LIMIT ", limit);
        let rows: Vec<Row> = self.read(query).await?;
        Ok(rows.into_iter().filter_map(Row::into_entry).collect())
    }

    /// An entry that is there already stays as it is.
    pub async fn add_to_history(&self, entries: &[Entry]) -> Result<()> {
        let mut tx = self.begin().await?;
        for entry in entries {
            add(&mut tx, entry).await?;
        }
        tx.commit().await
    }
}

pub(in crate::store) async fn add(tx: &mut Transaction<'_>, entry: &Entry) -> Result<()> {
    insert(tx, entry, "NOTHING").await?;
    trim(tx, &entry.event).await
}

/// Adds the counts to those of the entry with the same key, for work that is done in batches.
pub(in crate::store) async fn add_up(tx: &mut Transaction<'_>, entry: &Entry) -> Result<()> {
    if entry.count == 0 && entry.requests == 0 {
        return Ok(());
    }
    let add = "UPDATE SET until = excluded.until, count = history.count + excluded.count,
                          requests = history.requests + excluded.requests";
    if insert(tx, entry, add).await? == Some(entry.count) {
        trim(tx, &entry.event).await?;
    }
    Ok(())
}

/// Returns the count that was written.
async fn insert(tx: &mut Transaction<'_>, entry: &Entry, if_known: &str) -> Result<Option<i64>> {
    let insert = format!(
        "INSERT INTO history ({COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (kind, subject, mark) DO {if_known} RETURNING count"
    );
    let event = serde_json::to_string(&entry.event)?;
    let insert = sql!(
        insert,
        entry.event.kind(),
        entry.subject.as_str(),
        entry.mark,
        entry.since,
        entry.until,
        entry.count,
        entry.requests,
        event.as_str()
    );
    Ok(tx.fetch(insert).await?.pop())
}

async fn trim(tx: &mut Transaction<'_>, event: &Event) -> Result<()> {
    let Some(bound) = event.bound() else {
        return Ok(());
    };
    for (group, most) in [("subject", bound.of_subject), ("kind", bound.of_kind)] {
        let delete = format!(
            "DELETE FROM history WHERE kind = $1 AND (subject, mark) IN (
                 SELECT subject, mark FROM (
                     SELECT subject, mark,
                            ROW_NUMBER() OVER (PARTITION BY {group} ORDER BY mark DESC) AS place
                     FROM history WHERE kind = $1) AS ranked
                 WHERE place > $2)"
        );
        tx.run(sql!(delete, event.kind(), most)).await?;
    }
    Ok(())
}

impl Row {
    /// `None` if the row is damaged, which must not hide the rest of the history.
    fn into_entry(self) -> Option<Entry> {
        Some(Entry {
            event: serde_json::from_str(&self.event).ok()?,
            subject: self.subject,
            mark: self.mark,
            since: self.since,
            until: self.until,
            count: self.count,
            requests: self.requests,
        })
    }
}
