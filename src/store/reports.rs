//! Which monthly reports are still to go, and who is sending each.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::state::want_backup;
use crate::problem::incident::Incident;
use crate::store::Store;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::store::deliveries::NOW;
use crate::store::incidents::add;
use crate::support::month::Month;
use crate::support::name::Name;
use crate::words::Phrase;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReportId {
    pub client: Name,
    pub month: Month,
}

impl ReportId {
    fn picked_for(&self, update: Sql) -> Sql {
        update
            .bind(" WHERE sent_at = 0 AND client = ", &self.client)
            .bind(" AND month = ", self.month)
    }
}

#[derive(Clone)]
pub struct UnsentReport {
    pub id: ReportId,
    pub failing_since: Option<Timestamp>,
    pub error: Option<Phrase>,
}

impl FromRow for UnsentReport {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        Ok(Self {
            id: ReportId {
                client: row.take("client")?,
                month: row.take("month")?,
            },
            failing_since: row.take("failing_since")?,
            error: row.take("error")?,
        })
    }
}

pub struct ReportClaim {
    /// As an earlier try left it.
    pub progress: Option<String>,
}

from_row!(ReportClaim { progress });

impl Store {
    /// Oldest first.
    pub async fn unsent_reports(&self) -> Result<Vec<UnsentReport>> {
        let query = "SELECT client, month, failing_since, error FROM reports WHERE sent_at = 0
                     ORDER BY month, client";
        self.read(sql!(query)).await
    }

    /// One that is known stays as it is.
    pub async fn plan_reports(&self, reports: &[ReportId]) -> Result<()> {
        for batch in reports.chunks(500) {
            let rows = batch
                .iter()
                .map(|id| [(&id.client).into(), id.month.into()]);
            let insert = sql!("INSERT INTO reports (client, month)").values(rows);
            self.write(insert.then(" ON CONFLICT DO NOTHING")).await?;
        }
        Ok(())
    }

    pub async fn drop_report(&self, id: &ReportId) -> Result<()> {
        let delete = id.picked_for(sql!("DELETE FROM reports"));
        self.write(delete).await.map(drop)
    }

    /// `None` if it has gone, or somebody is sending it. A lease that ends far ahead was taken by a
    /// wrong clock.
    pub async fn claim_report(
        &self,
        id: &ReportId,
        lease: Duration,
    ) -> Result<Option<ReportClaim>> {
        let claim = id.picked_for(extend(lease)).then(&format!(
            " AND (claimed_until <= {NOW} OR claimed_until > {NOW} + $1 + $1) RETURNING progress"
        ));
        let mut tx = self.begin().await?;
        let claimed = tx.fetch(claim).await?.pop();
        tx.commit().await?;
        Ok(claimed)
    }

    pub async fn extend_report_claim(&self, id: &ReportId, lease: Duration) -> Result<()> {
        self.write(id.picked_for(extend(lease))).await.map(drop)
    }

    pub async fn save_report_progress(&self, id: &ReportId, progress: &str) -> Result<()> {
        let update = sql!("UPDATE reports SET progress = $1", progress);
        self.write(id.picked_for(update)).await.map(drop)
    }

    /// Ends the claim.
    pub async fn note_report_failure(&self, id: &ReportId, error: &Phrase) -> Result<()> {
        let update = "UPDATE reports
                      SET claimed_until = 0, error = $1, failing_since = COALESCE(failing_since, $2)";
        let update = sql!(update, error, Timestamp::now());
        self.write(id.picked_for(update)).await.map(drop)
    }

    /// Asks for a backup, since a restore of an older one would send the report again.
    pub async fn note_report_sent(&self, id: &ReportId, incident: &Incident) -> Result<()> {
        let upsert = "INSERT INTO reports (client, month, sent_at) VALUES ($1, $2, $3)
                      ON CONFLICT (client, month) DO UPDATE
                      SET sent_at = $3, progress = NULL, failing_since = NULL, error = NULL";
        let mut tx = self.begin().await?;
        tx.run(sql!(upsert, &id.client, id.month, incident.until))
            .await?;
        add(&mut tx, incident).await?;
        want_backup(&mut tx).await?;
        tx.commit().await
    }
}

fn extend(lease: Duration) -> Sql {
    sql!(
        format!("UPDATE reports SET claimed_until = {NOW} + $1"),
        lease
    )
}
