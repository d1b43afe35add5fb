//! The problems that only a server saw, as it recorded them.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::db::connections::Transaction;
use super::db::row::{FromRow, Row};
use super::db::sql::{Sql, sql};
use super::refusals::add_counts;
use super::{RefusalCount, Store};
use crate::problem::{Kind, Part, Problem};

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

impl FromRow for Problem {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let mut part = Part::new(row.take("finding")?).count(row.take::<i64>("count")?);
        part.since = row.take("since")?;
        part.until = row.take("until")?;
        let subject: String = row.take("subject")?;
        Ok(Self::new(row.take("kind")?, subject, part))
    }
}

impl Store {
    /// Oldest first.
    pub async fn recorded_problems(&self) -> Result<Vec<Problem>> {
        let query = "SELECT kind, subject, finding, count, since, until FROM problems
                     ORDER BY COALESCE(since, 0), code";
        self.read(sql!(query)).await
    }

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
        let advance = "INSERT INTO servers (id, batch) VALUES ($1, $2)
                       ON CONFLICT (id) DO UPDATE SET batch = $2 WHERE servers.batch < $2";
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
            let delete = "DELETE FROM problems WHERE kind = $1 AND subject = $2";
            let delete = sql!(delete, kind.as_str(), subject.as_str());
            tx.run(delete.filter(" AND code = ", code.as_deref()))
                .await?;
        }
        for problem in found {
            record(&mut tx, problem).await?;
        }
        tx.commit().await
    }

    /// Notes that the replica whose failed reload would have this code still runs. A failure that
    /// nobody has vouched for yet counts from now.
    pub async fn vouch_for_failed_reload(&self, code: &str, now: Timestamp) -> Result<()> {
        let update = "UPDATE problems SET seen_at = $1
                      WHERE kind = $2 AND (code = $3 OR seen_at IS NULL)";
        let update = sql!(update, now, Kind::ReloadFailed.as_str(), code);
        self.write(update).await.map(drop)
    }

    pub async fn end_failed_reloads_unseen_since(&self, since: Timestamp) -> Result<()> {
        let delete = sql!("DELETE FROM problems WHERE seen_at < $1", since);
        self.write(delete).await.map(drop)
    }

    /// Removes the recorded losses to which nothing has been added after `as_of`.
    pub async fn dismiss_recorded(
        &self,
        kind: Kind,
        subject: &str,
        as_of: Timestamp,
    ) -> Result<u64> {
        let delete = "DELETE FROM problems
                      WHERE kind = $1 AND subject = $2 AND is_loss = 1 AND COALESCE(until, 0) <= $3";
        self.write(sql!(delete, kind.as_str(), subject, as_of))
            .await
    }
}

pub(super) async fn record(tx: &mut Transaction<'_>, problem: &Problem) -> Result<()> {
    for part in &problem.parts {
        tx.run(upsert_part(problem, part)).await?;
    }
    Ok(())
}

pub(super) fn upsert_part(problem: &Problem, part: &Part) -> Sql {
    let upsert = "INSERT INTO problems (kind, subject, code, finding, count, since, until, is_loss)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                  ON CONFLICT (kind, subject, code) DO UPDATE
                  SET finding = $4, count = problems.count + $5, until = $7,
                      since = CASE WHEN $6 < problems.since THEN $6 ELSE problems.since END";
    sql!(
        upsert,
        problem.kind.as_str(),
        problem.subject.as_str(),
        part.finding.code().as_str(),
        &part.finding,
        part.count,
        part.since,
        part.until,
        part.is_loss()
    )
}
