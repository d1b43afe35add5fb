//! The retention that is applied to each form's leads, and a shorter one that waits its turn.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::store::Store;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::sql;
use crate::support::name::Name;

#[derive(Clone, Copy, PartialEq)]
pub struct Retention {
    /// `None` keeps leads for good.
    pub in_force: Option<Duration>,
    pub next: Option<Shortening>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Shortening {
    pub wanted: Duration,
    pub due_at: Timestamp,
}

/// When the newest of a form's leads that retention has removed arrived.
pub struct Expiry {
    pub form: Name,
    pub up_to: Timestamp,
}

from_row!(Expiry { form, up_to });

struct OfForm(Name, Retention);

impl FromRow for OfForm {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let wanted: Option<Duration> = row.take("wanted")?;
        let next = wanted.zip(row.take("due_at")?);
        let retention = Retention {
            in_force: row.take("in_force")?,
            next: next.map(|(wanted, due_at)| Shortening { wanted, due_at }),
        };
        Ok(Self(row.take("form")?, retention))
    }
}

impl Store {
    pub async fn retentions(&self) -> Result<HashMap<Name, Retention>> {
        let query = sql!("SELECT form, in_force, wanted, due_at FROM retentions");
        let rows: Vec<OfForm> = self.read(query).await?;
        Ok(rows.into_iter().map(|row| (row.0, row.1)).collect())
    }

    pub async fn set_retention(&self, form: &Name, retention: Retention) -> Result<()> {
        let upsert =
            "INSERT INTO retentions (form, in_force, wanted, due_at) VALUES ($1, $2, $3, $4)
                      ON CONFLICT (form) DO UPDATE SET in_force = $2, wanted = $3, due_at = $4";
        let wanted = retention.next.map(|next| next.wanted);
        let due_at = retention.next.map(|next| next.due_at);
        self.write(sql!(upsert, form, retention.in_force, wanted, due_at))
            .await
            .map(drop)
    }

    pub async fn expiries(&self) -> Result<Vec<Expiry>> {
        self.read(sql!("SELECT form, up_to FROM expiries")).await
    }

    /// Its signature vouches for the time.
    pub async fn newest_arrival(&self) -> Result<Option<Timestamp>> {
        let query = sql!("SELECT MAX(received_at) FROM leads WHERE body IS NOT NULL");
        Ok(self.read(query).await?.pop().flatten())
    }
}
