//! The retention that is applied to each origin's leads, and a shorter one that waits its turn.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::store::db::connections::Transaction;
use crate::store::db::row::{FromRow, Row};
use crate::store::db::sql::sql;
use crate::store::leads::clients::{LEAD_CLIENT, key_or_empty};
use crate::store::{Origin, Store};

#[derive(Clone, Copy, PartialEq)]
pub struct Retention {
    /// The form's own, which still holds when the form is gone or another client's.
    pub own: Option<Duration>,
    /// `None` keeps leads for good.
    pub in_force: Option<Duration>,
    pub next: Option<Shortening>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Shortening {
    pub wanted: Duration,
    pub due_at: Timestamp,
}

/// When the newest of an origin's leads that retention has removed arrived.
pub struct Expiry {
    pub origin: Origin,
    pub up_to: Timestamp,
}

impl FromRow for Expiry {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        Ok(Self {
            up_to: row.take("up_to")?,
            origin: Origin::from_row(row)?,
        })
    }
}

pub(in crate::store) const RETENTIONS: &str =
    "SELECT form, NULLIF(client, '') AS client, own, in_force, wanted, due_at FROM retentions";

pub(in crate::store) struct OfOrigin(pub Origin, pub Retention);

impl FromRow for OfOrigin {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let wanted: Option<Duration> = row.take("wanted")?;
        let next = wanted.zip(row.take("due_at")?);
        let retention = Retention {
            own: row.take("own")?,
            in_force: row.take("in_force")?,
            next: next.map(|(wanted, due_at)| Shortening { wanted, due_at }),
        };
        Ok(Self(Origin::from_row(row)?, retention))
    }
}

impl Store {
    pub async fn retentions(&self) -> Result<HashMap<Origin, Retention>> {
        let rows: Vec<OfOrigin> = self.read(sql!(RETENTIONS)).await?;
        Ok(rows.into_iter().map(|row| (row.0, row.1)).collect())
    }

    pub async fn set_retention(&self, origin: &Origin, retention: Retention) -> Result<()> {
        let upsert = "INSERT INTO retentions (form, client, own, in_force, wanted, due_at)
                      VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (form, client)
                      DO UPDATE SET own = $3, in_force = $4, wanted = $5, due_at = $6";
        let upsert = sql!(
            upsert,
            &origin.form,
            key_or_empty(origin.client.as_ref()),
            retention.own,
            retention.in_force,
            retention.next.map(|next| next.wanted),
            retention.next.map(|next| next.due_at)
        );
        self.write(upsert).await.map(drop)
    }

    pub async fn expiries(&self) -> Result<Vec<Expiry>> {
        let query = "SELECT form, up_to, COALESCE(NULLIF(client, ''), (
                         SELECT client FROM first_clients WHERE first_clients.form = expiries.form
                             AND (until IS NULL OR up_to < until))) AS client
                     FROM expiries";
        self.read(sql!(query)).await
    }

    /// Its signature vouches for the time.
    pub async fn newest_arrival(&self) -> Result<Option<Timestamp>> {
        let query = sql!("SELECT MAX(received_at) FROM leads WHERE body IS NOT NULL");
        Ok(self.read(query).await?.pop().flatten())
    }
}

/// For leads that are about to be removed by age.
pub(super) async fn note_expiry(tx: &mut Transaction<'_>, leads: &[i64]) -> Result<()> {
    let insert = format!(
        "INSERT INTO expiries (form, client, up_to)
         SELECT form, COALESCE({LEAD_CLIENT}, ''), MAX(received_at) FROM leads
         WHERE body IS NOT NULL AND number IN "
    );
    let upsert = sql!(insert).list(leads.iter().copied()).then(
        " GROUP BY 1, 2 ON CONFLICT (form, client) DO UPDATE SET up_to = excluded.up_to
          WHERE expiries.up_to < excluded.up_to",
    );
    tx.run(upsert).await.map(drop)
}
