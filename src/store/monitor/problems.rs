//! The problems that a server has recorded, and the book of alerts.

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::monitor::alerts::log::AlertLog;
use crate::problem::{Kind, Part, Problem};
use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::sql;
use crate::store::db::value::{Column, Value};

/// What is to be written of one kind and subject.
#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
    pub subject: String,
    /// Whether what was recorded before is over.
    pub ends_earlier: bool,
    pub parts: Vec<Part>,
}

struct BookRow {
    version: i64,
    book: Option<String>,
}

from_row!(BookRow { version, book });

from_row!(Part {
    code,
    count,
    since,
    until,
    detail,
    is_loss
});

impl Column for Kind {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }
}

impl FromRow for Problem {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let kind = row.take("kind")?;
        let subject: String = row.take("subject")?;
        Ok(Self::new(kind, subject, Part::from_row(row)?))
    }
}

impl Store {
    pub async fn recorded_problems(&self) -> Result<Vec<Problem>> {
        let query = "SELECT kind, subject, code, count, since, until, detail, is_loss
                     FROM problems ORDER BY since";
        self.read(sql!(query)).await
    }

    /// `entries` must be sorted, so that replicas take their locks in one order.
    pub async fn record_problems(&self, entries: &[Entry]) -> Result<()> {
        let mut tx = self.begin().await?;
        for entry in entries {
            if entry.ends_earlier {
                let delete = "DELETE FROM problems WHERE kind = $1 AND subject = $2";
                tx.run(sql!(delete, entry.kind.as_str(), entry.subject.as_str()))
                    .await?;
            }
            for part in &entry.parts {
                record(&mut tx, entry.kind, &entry.subject, part).await?;
            }
        }
        tx.commit().await
    }

    /// Removes the recorded losses to which nothing has been added after `as_of`.
    pub async fn dismiss_recorded(
        &self,
        kind: Kind,
        subject: &str,
        as_of: Timestamp,
    ) -> Result<u64> {
        let delete = "DELETE FROM problems
                      WHERE kind = $1 AND subject = $2 AND is_loss = 1 AND until <= $3";
        self.write(sql!(delete, kind.as_str(), subject, as_of))
            .await
    }

    /// The book and its version, unless that is still `known`.
    pub async fn alert_book(&self, known: i64) -> Result<Option<(AlertLog, i64)>> {
        let query = sql!(
            "SELECT version, book FROM alert_book WHERE version <> $1",
            known
        );
        let Some(row) = self.read::<BookRow>(query).await?.pop() else {
            return Ok(None);
        };
        let book = row.book.as_deref().map(serde_json::from_str).transpose();
        let book = book.context("the record of alerts is damaged")?;
        Ok(Some((book.unwrap_or_default(), row.version)))
    }

    /// False if another replica has written since `version` was read.
    pub async fn replace_alert_book(&self, book: &AlertLog, version: i64) -> Result<bool> {
        let update = "UPDATE alert_book SET version = version + 1, book = $1 WHERE version = $2";
        let json = serde_json::to_string(book)?;
        Ok(self.write(sql!(update, json.as_str(), version)).await? == 1)
    }
}

pub(in crate::store) async fn record(
    tx: &mut Transaction<'_>,
    kind: Kind,
    subject: &str,
    part: &Part,
) -> Result<()> {
    let upsert = "INSERT INTO problems (kind, subject, code, count, since, until, detail, is_loss)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                  ON CONFLICT (kind, subject, code) DO UPDATE
                  SET count = problems.count + $4, until = $6, detail = $7";
    let upsert = sql!(
        upsert,
        kind.as_str(),
        subject,
        part.code.as_str(),
        part.count,
        part.since,
        part.until,
        part.detail.as_str(),
        i64::from(part.is_loss)
    );
    tx.run(upsert).await.map(drop)
}
