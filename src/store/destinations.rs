//! How each destination is doing. The lanes write this, and everyone else reads it here.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::db::row::{FromRow, Row, from_row};
use super::db::sql::sql;
use super::deliveries::NOW;
use super::{Backlog, QueueTransaction, Stop, Store};
use crate::support::name::Name;
use crate::words::Phrase;

#[derive(Clone, Default)]
pub struct Health {
    oldest_pending: Option<Timestamp>,
    /// The first failure worth retrying since the last success.
    first_failure: Option<Timestamp>,
    recovered_at: Option<Timestamp>,
    /// The end of a pause that the destination asked for.
    pub paused_until: Option<Timestamp>,
    pub last_error: Option<Phrase>,
    pub last_error_at: Option<Timestamp>,
}

struct HealthRow(Name, Health);

impl FromRow for HealthRow {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let health = Health {
            oldest_pending: None,
            first_failure: row.take("failing_since")?,
            recovered_at: row.take("recovered_at")?,
            paused_until: row.take("paused_until")?,
            last_error: row.take("last_error")?,
            last_error_at: row.take("last_error_at")?,
        };
        Ok(Self(row.take("name")?, health))
    }
}

/// A destination's unbroken run of failures, on any replica.
pub struct Failing {
    pub since: Timestamp,
    /// The time of the last failure. Nothing is known of the time after it.
    pub until: Timestamp,
    pub last_error: Phrase,
}

from_row!(Failing {
    since,
    until,
    last_error
});

impl Health {
    pub fn oldest_pending(&self) -> Option<Timestamp> {
        self.oldest_pending
    }

    /// Only while deliveries wait. An outage that outlived its backlog counts from the next lead.
    pub fn failing_since(&self) -> Option<Timestamp> {
        Some(self.first_failure?.max(self.oldest_pending()?))
    }

    /// Whether a delivery has succeeded since the last error.
    pub fn has_recovered(&self) -> bool {
        self.recovered_at.is_some() && self.first_failure.is_none()
    }
}

impl Store {
    /// Has an entry for each destination that has a pending delivery or has ever had an error.
    pub async fn health(&self, backlogs: &[Backlog]) -> Result<HashMap<Name, Health>> {
        let rows: Vec<HealthRow> = self.read(sql!("SELECT * FROM destinations")).await?;
        let mut all: HashMap<Name, Health> = rows.into_iter().map(|row| (row.0, row.1)).collect();
        for backlog in backlogs {
            if let Stop::Pending(destination) = &backlog.stop {
                let health = all.entry(destination.clone()).or_default();
                let oldest = health.oldest_pending.get_or_insert(backlog.since);
                *oldest = backlog.since.min(*oldest);
            }
        }
        Ok(all)
    }
}

impl QueueTransaction<'_> {
    pub async fn failing(&mut self) -> Result<Option<Failing>> {
        let query =
            "SELECT failing_since AS since, last_error_at AS until, last_error FROM destinations
                     WHERE name = $1 AND failing_since IS NOT NULL";
        Ok(self.tx.fetch(sql!(query, self.destination)).await?.pop())
    }

    /// Ends the run of failures, unless the destination was tried or had asked for a pause after `time`.
    pub async fn forget_failing_before(&mut self, time: Timestamp) -> Result<()> {
        let update = "UPDATE destinations SET failing_since = NULL
                      WHERE name = $1 AND failing_since IS NOT NULL
                          AND last_error_at < $2 AND COALESCE(paused_until, 0) < $2";
        self.tx
            .run(sql!(update, self.destination, time))
            .await
            .map(drop)
    }

    /// `is_failing` is false for an error that was one lead's own.
    pub async fn note_error(
        &mut self,
        error: &Phrase,
        at: Timestamp,
        is_failing: bool,
    ) -> Result<()> {
        let upsert = "INSERT INTO destinations (name, last_error, last_error_at, failing_since)
                      VALUES ($1, $2, $3, $4)
                      ON CONFLICT (name) DO UPDATE
                      SET last_error = $2, last_error_at = $3, recovered_at = NULL,
                          failing_since = COALESCE(destinations.failing_since, $4)";
        let upsert = sql!(
            upsert,
            self.destination,
            error,
            at,
            is_failing.then_some(at)
        );
        self.tx.run(upsert).await.map(drop)
    }

    pub async fn note_success(&mut self) -> Result<()> {
        let update = "UPDATE destinations SET failing_since = NULL, recovered_at = $2
                      WHERE name = $1 AND (failing_since IS NOT NULL OR recovered_at IS NULL)";
        self.tx
            .run(sql!(update, self.destination, Timestamp::now()))
            .await
            .map(drop)
    }

    /// While the operator pauses a destination, nothing is known of it.
    pub async fn forget_failing(&mut self) -> Result<()> {
        let update = "UPDATE destinations SET failing_since = NULL
                      WHERE name = $1 AND failing_since IS NOT NULL";
        self.tx.run(sql!(update, self.destination)).await.map(drop)
    }

    /// Stops every replica's claims for `wait`, unless a longer pause stands.
    pub async fn pause(&mut self, wait: Duration) -> Result<()> {
        let update = format!(
            "INSERT INTO destinations (name, paused_until) VALUES ($1, {NOW} + $2)
             ON CONFLICT (name) DO UPDATE SET paused_until = excluded.paused_until
             WHERE COALESCE(destinations.paused_until, 0) < excluded.paused_until"
        );
        self.tx
            .run(sql!(update, self.destination, wait))
            .await
            .map(drop)
    }

    /// Whether the operator has asked for a retry since the last call.
    pub async fn take_nudge(&mut self) -> Result<bool> {
        Ok(self
            .tx
            .run(sql!(
                "UPDATE destinations SET nudged = 0 WHERE name = $1 AND nudged = 1",
                self.destination
            ))
            .await?
            > 0)
    }

    pub async fn resume(&mut self) -> Result<()> {
        self.tx
            .run(sql!(
                "UPDATE destinations SET paused_until = NULL WHERE name = $1",
                self.destination
            ))
            .await
            .map(drop)
    }
}
