//! Each form's name under each client that has had it, with the retention of its leads.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use indexmap::IndexSet;
use jiff::Timestamp;

use super::Store;
use super::db::connections::Transaction;
use super::db::row::{FromRow, Row, from_row};
use super::db::sql::{Sql, sql};
use super::leads::IS_STORED;
use crate::config::Form;
use crate::support::name::Name;

const BATCH_ROWS: usize = 500;
const ORIGIN: &str = "form, NULLIF(client, '') AS client";

/// A form's name under one client. A name that is used again has several origins.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    pub form: Name,
    pub client: Option<Name>,
}

from_row!(Origin { form, client });

impl Origin {
    /// The origin of the leads that come to this form now.
    pub fn of(form: &Form) -> Self {
        Self {
            form: form.name.clone(),
            client: form.client.clone(),
        }
    }

    /// A condition on a lead or a delivery.
    pub(super) fn in_sql(&self) -> Sql {
        sql!("form = $1", &self.form).nest(" AND ", client_is(self.client.as_ref()))
    }

    /// A key cannot be NULL, so this table has an empty text for no client.
    pub(super) fn client_key(&self) -> &str {
        self.client.as_ref().map_or("", Name::key)
    }
}

/// A condition on a lead or a delivery.
pub(super) fn client_is(client: Option<&Name>) -> Sql {
    match client {
        Some(client) => sql!("client = $1", client),
        None => sql!("client IS NULL"),
    }
}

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

impl Retention {
    /// What holds at this time, even if no server has been there to note it.
    pub fn at(self, time: Timestamp) -> Option<Duration> {
        let due = self.next.filter(|next| next.due_at <= time);
        due.map(|next| next.wanted).or(self.in_force)
    }
}

pub(super) struct RetentionRow(pub Origin, pub Retention);

pub(super) fn retentions() -> Sql {
    sql!(format!(
        "SELECT {ORIGIN}, own, in_force, wanted, due_at FROM origins WHERE has_retention = 1"
    ))
}

impl FromRow for RetentionRow {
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

/// When the newest of an origin's leads that retention has removed arrived.
pub struct Expiry {
    pub origin: Origin,
    pub up_to: Timestamp,
}

impl FromRow for Expiry {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        Ok(Self {
            up_to: row.take("expired_up_to")?,
            origin: Origin::from_row(row)?,
        })
    }
}

pub struct Heard {
    pub form: Name,
    /// The time of the oldest lead that is still stored.
    pub first_lead: Option<Timestamp>,
    /// An added lead is no evidence that the form receives, and does not count here.
    pub last_lead: Option<Timestamp>,
    /// When the form was first configured, or the time of its newest removed lead.
    heard_at: Option<Timestamp>,
}

from_row!(Heard {
    form,
    first_lead,
    last_lead,
    heard_at
});

impl Heard {
    pub fn silent_since(&self) -> Option<Timestamp> {
        self.last_lead.max(self.heard_at)
    }
}

impl Store {
    /// Those that have stored leads.
    pub async fn origins(&self) -> Result<IndexSet<Origin>> {
        let query = format!(
            "SELECT {ORIGIN} FROM origins WHERE CASE WHEN client = ''
                 THEN (SELECT 1 FROM leads WHERE {IS_STORED} AND form = origins.form
                           AND client IS NULL ORDER BY received_at DESC LIMIT 1)
                 ELSE (SELECT 1 FROM leads WHERE client = origins.client AND form = origins.form
                       ORDER BY received_at LIMIT 1) END = 1
             ORDER BY form, origins.client"
        );
        Ok(IndexSet::from_iter(self.read(sql!(query)).await?))
    }

    /// The forms that have stored leads, whether or not they are configured.
    pub async fn forms_with_leads(&self) -> Result<Vec<Name>> {
        let origins = self.origins().await?.into_iter();
        let mut forms: Vec<Name> = origins.map(|origin| origin.form).collect();
        forms.dedup();
        Ok(forms)
    }

    /// Every client that has had a form, whether or not it is configured.
    pub async fn clients(&self) -> Result<Vec<Name>> {
        let query = "SELECT DISTINCT client FROM origins WHERE client <> '' ORDER BY client";
        self.read(sql!(query)).await
    }

    pub async fn last_heard(&self, forms: &[&Name]) -> Result<Vec<Heard>> {
        if forms.is_empty() {
            return Ok(Vec::new());
        }
        let names = sql!("").values(forms.iter().map(|&form| [form.into()]));
        let times = format!("SELECT received_at FROM leads WHERE {IS_STORED} AND form = name");
        let select = format!(
            " SELECT name AS form,
                  ({times} ORDER BY received_at LIMIT 1) AS first_lead,
                  ({times} AND is_added = 0 ORDER BY received_at DESC LIMIT 1) AS last_lead,
                  (SELECT MAX(heard_at) FROM origins WHERE form = name) AS heard_at
              FROM asked"
        );
        self.read(sql!("WITH asked (name)").nest(" AS ", names).then(&select))
            .await
    }

    /// Starts the silence of those that are new.
    pub async fn register_origins(&self, origins: &[Origin]) -> Result<()> {
        let mut tx = self.begin().await?;
        add_missing(&mut tx, origins, Timestamp::now()).await?;
        tx.commit().await
    }

    /// Has no entry for an origin to whose leads no retention has been applied yet.
    pub async fn retentions(&self) -> Result<HashMap<Origin, Retention>> {
        let rows: Vec<RetentionRow> = self.read(retentions()).await?;
        Ok(rows.into_iter().map(|row| (row.0, row.1)).collect())
    }

    /// The form's own retention, as it was last configured.
    pub async fn own_retention(&self, origin: &Origin) -> Result<Option<Duration>> {
        let query = "SELECT own FROM origins WHERE form = $1 AND client = $2";
        let query = sql!(query, &origin.form, origin.client_key());
        Ok(self.read(query).await?.pop().flatten())
    }

    pub async fn set_retention(&self, origin: &Origin, retention: Retention) -> Result<()> {
        let update = "UPDATE origins
                      SET has_retention = 1, own = $3, in_force = $4, wanted = $5, due_at = $6
                      WHERE form = $1 AND client = $2";
        let update = sql!(
            update,
            &origin.form,
            origin.client_key(),
            retention.own,
            retention.in_force,
            retention.next.map(|next| next.wanted),
            retention.next.map(|next| next.due_at)
        );
        let mut tx = self.begin().await?;
        add_missing(&mut tx, [origin], Timestamp::now()).await?;
        tx.run(update).await?;
        tx.commit().await
    }

    pub async fn expiries(&self) -> Result<Vec<Expiry>> {
        let query =
            format!("SELECT {ORIGIN}, expired_up_to FROM origins WHERE expired_up_to IS NOT NULL");
        self.read(sql!(query)).await
    }
}

/// Belongs in each transaction that gives a lead or a kept request its origin.
pub(super) async fn add_missing(
    tx: &mut Transaction<'_>,
    origins: impl IntoIterator<Item = &Origin>,
    heard_at: Timestamp,
) -> Result<()> {
    let mut keys: Vec<(&str, &str)> = origins
        .into_iter()
        .map(|origin| (origin.form.key(), origin.client_key()))
        .collect();
    // Sorted, so that replicas take their locks in one order.
    keys.sort_unstable();
    keys.dedup();
    for keys in keys.chunks(BATCH_ROWS) {
        let rows = keys
            .iter()
            .map(|&(form, client)| [form.into(), client.into()]);
        // `ON CONFLICT` alone would wait for any replica that is changing the row.
        let insert = sql!("WITH used (name, owner)", heard_at)
            .nest(" AS ", sql!("").values(rows))
            .then(
                " INSERT INTO origins (form, client, heard_at) SELECT name, owner, $1 FROM used
                  WHERE NOT EXISTS (SELECT 1 FROM origins WHERE form = name AND client = owner)
                  ON CONFLICT DO NOTHING",
            );
        tx.run(insert).await?;
    }
    Ok(())
}
