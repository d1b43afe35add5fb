//! The problems that a server has recorded, and the log of alerts.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::problem::{AnyKind, Kind, Problem, Since, StoredPart};
use crate::store::db::connections::Transaction;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::store::leads::refusals::add_counts;
use crate::store::{RefusalCount, Store};

const TABLES: [&str; 2] = ["problems", "newer_problems"];
const COLUMNS: &str = "kind, subject, code, count, since, until, detail, is_loss, finding";

/// A recorded problem that has been mended.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mended {
    pub kind: Kind,
    pub subject: String,
    /// Of one part; `None` for all.
    pub code: Option<String>,
}

/// Names one batch of a server's journal. A server's batches reach the store in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BatchId {
    /// Each process draws its own. Version 0.3 called it `writer`.
    #[serde(alias = "writer")]
    pub server: i64,
    pub number: i64,
}

/// The log of alerts as JSON, in two halves.
pub struct StoredAlerts {
    pub version: i64,
    /// What version 0.2 can read.
    pub book: Option<String>,
    pub newer: Option<String>,
}

from_row!(StoredAlerts {
    version,
    book,
    newer
});

from_row!(StoredPart {
    code,
    count,
    since,
    until,
    detail,
    is_loss,
    finding
});

impl FromRow for Problem {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let kind: String = row.take("kind")?;
        let subject = row.take("subject")?;
        let part = StoredPart::from_row(row)?;
        Ok(Self::stored(kind.into(), subject, part.into()))
    }
}

fn table_of(kind: &AnyKind) -> &'static str {
    match kind.traits().since {
        Since::V0_2 => TABLES[0],
        Since::Later => TABLES[1],
    }
}

pub(super) fn select_recorded() -> Sql {
    let selects = TABLES.map(|table| format!("SELECT {COLUMNS} FROM {table}"));
    sql!(selects.join(" UNION ALL "))
}

/// Finds nothing if its version is still `known`, or without one.
pub(super) fn select_alert_log(known: Option<i64>) -> Sql {
    let query = "SELECT version, book, newer FROM alert_book WHERE version <> $1";
    sql!(query, known)
}

impl Store {
    pub async fn record_problem(&self, problem: &Problem) -> Result<()> {
        let mut tx = self.begin().await?;
        record(&mut tx, problem).await?;
        tx.commit().await
    }

    /// Ends what was mended, and then records, unless the store has had this batch. All must be
    /// sorted, so that replicas take their locks in one order.
    pub async fn record_batch(
        &self,
        id: BatchId,
        mended: &[Mended],
        found: &[Problem],
        counts: &[RefusalCount],
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        let advance = "INSERT INTO journals (writer, batch) VALUES ($1, $2)
                       ON CONFLICT (writer) DO UPDATE SET batch = $2 WHERE journals.batch < $2";
        if tx.run(sql!(advance, id.server, id.number)).await? == 0 {
            return tx.commit().await;
        }
        if !counts.is_empty() {
            add_counts(&mut tx, counts).await?;
        }
        for Mended {
            kind,
            subject,
            code,
        } in mended
        {
            let table = table_of(&(*kind).into());
            let delete = format!("DELETE FROM {table} WHERE kind = $1 AND subject = $2");
            let delete = sql!(delete, kind.as_str(), subject.as_str());
            tx.run(delete.filter(" AND code = ", code.as_deref()))
                .await?;
        }
        for problem in found {
            record(&mut tx, problem).await?;
        }
        tx.commit().await
    }

    /// Removes the recorded losses to which nothing has been added after `as_of`.
    pub async fn dismiss_recorded(
        &self,
        kind: impl Into<AnyKind>,
        subject: &str,
        as_of: Timestamp,
    ) -> Result<u64> {
        let kind = kind.into();
        let mut dismissed = 0;
        let mut tx = self.begin().await?;
        // A kind that this version does not know may be in either.
        for table in TABLES {
            let delete = format!(
                "DELETE FROM {table}
                 WHERE kind = $1 AND subject = $2 AND is_loss = 1 AND COALESCE(until, 0) <= $3"
            );
            dismissed += tx.run(sql!(delete, kind.as_str(), subject, as_of)).await?;
        }
        tx.commit().await.map(|()| dismissed)
    }

    /// False if another replica has written since that version was read.
    pub async fn replace_alert_log(&self, log: &StoredAlerts) -> Result<bool> {
        let update =
            "UPDATE alert_book SET version = version + 1, book = $1, newer = $2 WHERE version = $3";
        let update = sql!(
            update,
            log.book.as_deref(),
            log.newer.as_deref(),
            log.version
        );
        Ok(self.write(update).await? == 1)
    }
}

pub(in crate::store) async fn record(tx: &mut Transaction<'_>, problem: &Problem) -> Result<()> {
    let table = table_of(&problem.kind);
    let upsert = format!(
        "INSERT INTO {table} ({COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
         ON CONFLICT (kind, subject, code) DO UPDATE
         SET count = {table}.count + $4, until = $6, detail = $7, finding = $9,
             since = CASE WHEN $5 < {table}.since THEN $5 ELSE {table}.since END"
    );
    for part in &problem.parts {
        let part = StoredPart::from(part.clone());
        let upsert = sql!(
            upsert.as_str(),
            problem.kind.as_str(),
            problem.subject.as_str(),
            part.code.as_str(),
            part.count,
            part.since,
            part.until,
            part.detail.as_str(),
            i64::from(part.is_loss),
            part.finding.as_deref()
        );
        tx.run(upsert).await?;
    }
    Ok(())
}
