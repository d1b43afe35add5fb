//! When leads could be received, as the servers have recorded it.

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::uptime::{self, CLOCKS_DIFFER_BY, Span};
use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;

from_row!(Span { since, until });

impl Store {
    pub async fn uptime(&self) -> Result<Vec<Span>> {
        self.read(sql!("SELECT since, until FROM uptime")).await
    }

    /// They go in one transaction, because a part of a series of gaps would be another outage.
    pub async fn dismiss_gaps(&self, gaps: &[Span]) -> Result<()> {
        let mut tx = self.begin().await?;
        for &gap in gaps {
            note_uptime(&mut tx, gap).await?;
        }
        tx.commit().await?;
        self.fold_uptime().await
    }

    /// Joins old spans, so that the table does not grow with each start.
    pub async fn fold_uptime(&self) -> Result<()> {
        for run in uptime::folded(self.uptime().await?, Timestamp::now()) {
            let mut tx = self.begin().await?;
            let lengthen = "UPDATE uptime SET until = $2 WHERE since = $1 AND until <= $2";
            if tx.run(sql!(lengthen, run.since, run.until)).await? > 0 {
                let delete = "DELETE FROM uptime WHERE since > $1 AND until <= $2";
                tx.run(sql!(delete, run.since, run.until)).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }
}

/// Lengthens a span that this one continues, so that only a gap adds a row. Whatever of it lies in
/// the future is cut off, or it would hide the next gap.
pub(in crate::store) async fn note_uptime(tx: &mut Transaction<'_>, span: Span) -> Result<()> {
    let horizon = Timestamp::now() + CLOCKS_DIFFER_BY;
    let until = span.until.min(horizon);
    if span.since > until {
        return Ok(());
    }
    let lengthen = "UPDATE uptime
                    SET until = CASE WHEN until < $2 THEN $2 WHEN until > $3 THEN $3 ELSE until END
                    WHERE since <= $1 AND until >= $1";
    let lengthen = sql!(lengthen, span.since, until, horizon);
    if tx.run(lengthen).await? == 0 {
        let insert = "INSERT INTO uptime (since, until) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.run(sql!(insert, span.since, until)).await?;
    }
    Ok(())
}
