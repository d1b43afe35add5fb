//! Which alerts stand and when each was last sent, shared by replicas and kept over restarts.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::row::from_row;
use super::sql::sql;
use super::value::{Column, Value};
use crate::alert::{Alert, Kind};

from_row!(Alert {
    kind,
    subject,
    message,
    at
});

impl Column for Kind {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }
}

impl Store {
    /// Records the alert. True for the one caller in each `quiet` period that is to send it.
    pub async fn raise_alert(&self, alert: &Alert, quiet: Duration) -> Result<bool> {
        let kind = alert.kind.as_str();
        let subject = alert.subject.as_str();
        let mut tx = self.begin().await?;
        let upsert = "INSERT INTO alerts (kind, subject, message, raised_at, sent_at) VALUES ($1, \
                      $2, $3, $4, 0)
                      ON CONFLICT (kind, subject) DO UPDATE SET message = $3, raised_at = $4";
        tx.run(sql!(
            upsert,
            kind,
            subject,
            alert.message.as_str(),
            alert.at
        ))
        .await?;
        let claim = "UPDATE alerts SET unsent = 1, sent_at = (SELECT now FROM clock)
                     WHERE kind = $1 AND subject = $2 AND sent_at <= (SELECT now FROM clock) - $3";
        let ours = tx.run(sql!(claim, kind, subject, quiet)).await? == 1;
        tx.commit().await?;
        Ok(ours)
    }

    pub async fn mark_alert_sent(&self, alert: &Alert) -> Result<()> {
        let update = "UPDATE alerts SET unsent = 0 WHERE kind = $1 AND subject = $2";
        self.write(sql!(update, alert.kind.as_str(), alert.subject.as_str()))
            .await
            .map(drop)
    }

    /// The alerts claimed after `since` that reached nobody.
    pub async fn unsent_alerts(&self, since: Timestamp) -> Result<Vec<Alert>> {
        let query = "SELECT kind, subject, message, sent_at AS at FROM alerts
                     WHERE unsent = 1 AND sent_at > $1";
        self.read(sql!(query, since)).await
    }

    /// Marks alerts of a kind as over, for one subject or all. True if any stood.
    pub async fn settle_alerts(&self, kind: Kind, subject: Option<&str>) -> Result<bool> {
        let update = sql!(
            "UPDATE alerts SET raised_at = NULL WHERE raised_at IS NOT NULL AND kind = $1",
            kind.as_str()
        );
        Ok(self
            .write(update.filter(" AND subject = ", subject))
            .await?
            > 0)
    }

    /// The unsettled alerts of a kind that were raised after `since`.
    pub async fn standing_alerts(&self, kind: Kind, since: Timestamp) -> Result<Vec<Alert>> {
        let query = "SELECT kind, subject, message, raised_at AS at FROM alerts
                     WHERE kind = $1 AND raised_at > $2 ORDER BY subject";
        self.read(sql!(query, kind.as_str(), since)).await
    }
}
