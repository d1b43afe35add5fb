//! Whose a lead is: the client's that it arrived under, or else its form's first client's.

use anyhow::Result;
use indexmap::IndexSet;
use jiff::Timestamp;

use crate::config::Form;
use crate::store::Store;
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::store::queue::ranges::note_edit;
use crate::support::name::Name;

/// The client of a row of `leads`, as an expression.
pub(in crate::store) const LEAD_CLIENT: &str = "COALESCE(leads.client, (
    SELECT client FROM first_clients WHERE first_clients.form = leads.form
        AND (first_clients.until IS NULL OR leads.received_at < first_clients.until)))";

/// The same for `rejected`. A request to a name that no form had is nobody's.
pub(in crate::store) const REQUEST_CLIENT: &str = "COALESCE(rejected.client, (
    SELECT client FROM first_clients WHERE first_clients.form = rejected.bucket
        AND (first_clients.until IS NULL OR rejected.received_at < first_clients.until)))";

/// Each form and client that are written in some lead. Steps through the index from one to the next.
const WRITTEN_ORIGINS: &str = "WITH RECURSIVE owners (owner) AS (
        SELECT MIN(client) FROM leads WHERE client IS NOT NULL
        UNION ALL
        SELECT (SELECT MIN(client) FROM leads WHERE client > owner)
        FROM owners WHERE owner IS NOT NULL),
    pairs (owner, name) AS (
        SELECT owner, (SELECT MIN(form) FROM leads WHERE client = owner)
        FROM owners WHERE owner IS NOT NULL
        UNION ALL
        SELECT owner, (SELECT MIN(form) FROM leads WHERE client = owner AND form > name)
        FROM pairs WHERE name IS NOT NULL)
    SELECT name AS form, owner AS client FROM pairs WHERE name IS NOT NULL";

pub(in crate::store) const FIRST_CLIENTS: &str = "SELECT form, client, until FROM first_clients";

/// A form's name under one client. A name that is used again has several origins.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    pub form: Name,
    pub client: Option<Name>,
}

from_row!(Origin { form, client });

pub struct FirstClient {
    pub form: Name,
    pub client: Name,
    /// What has arrived under no client since then is not this one's.
    pub until: Option<Timestamp>,
}

from_row!(FirstClient {
    form,
    client,
    until
});

impl Origin {
    /// Of the leads that come to this form now.
    pub fn of(form: &Form) -> Self {
        Self {
            form: form.name.clone(),
            client: form.client.clone(),
        }
    }

    /// Of a row of `leads`.
    pub(in crate::store) fn in_sql(&self) -> Sql {
        sql!("form = $1", &self.form).nest(" AND ", has_client(self.client.as_ref()))
    }
}

/// For where NULL would not do.
pub(in crate::store) fn key_or_empty(client: Option<&Name>) -> &str {
    client.map_or("", Name::key)
}

/// Of a row of `leads`.
pub(in crate::store) fn has_client(client: Option<&Name>) -> Sql {
    let condition = format!("COALESCE({LEAD_CLIENT}, '') = $1");
    sql!(condition, key_or_empty(client))
}

/// Of a row of `leads`. Naming the clients' forms lets the search go through the index by form.
/// `clients` must not be empty.
pub(in crate::store) fn has_any_of(clients: &[Name]) -> Sql {
    let forms = sql!(format!(
        "SELECT form FROM {} WHERE client IN ",
        all_origins()
    ));
    sql!("")
        .nest("form IN ", forms.list(clients))
        .then(&format!(" AND {LEAD_CLIENT} IN "))
        .list(clients)
}

/// A table of each form and client that leads may have.
pub(in crate::store) fn all_origins() -> String {
    format!("({WRITTEN_ORIGINS} UNION SELECT form, client FROM first_clients) AS origins")
}

impl Store {
    /// Those that stored leads may have.
    pub async fn origins(&self) -> Result<IndexSet<Origin>> {
        let mut origins = IndexSet::from_iter(self.read(sql!(WRITTEN_ORIGINS)).await?);
        let first_clients = self.first_clients().await?;
        for form in self.forms_with_leads().await? {
            let first = first_clients.iter().find(|first| first.form == form);
            origins.insert(Origin {
                form: form.clone(),
                client: first.map(|first| first.client.clone()),
            });
            if first.is_some_and(|first| first.until.is_some()) {
                origins.insert(Origin { form, client: None });
            }
        }
        Ok(origins)
    }

    /// Configured or not.
    pub async fn clients(&self) -> Result<Vec<Name>> {
        let query = format!(
            "SELECT client FROM {} UNION SELECT client FROM rejected WHERE client IS NOT NULL
             ORDER BY 1",
            all_origins()
        );
        self.read(sql!(query)).await
    }

    pub async fn first_clients(&self) -> Result<Vec<FirstClient>> {
        self.read(sql!(FIRST_CLIENTS)).await
    }

    /// Gives `client` the form's leads that have none, with the retention that they are under. Does
    /// nothing if another client was first.
    pub async fn begin_first_client(&self, form: &Name, client: &Name) -> Result<()> {
        let upsert = "INSERT INTO first_clients (form, client, since) VALUES ($1, $2, $3)
                      ON CONFLICT (form) DO UPDATE SET until = NULL WHERE first_clients.client = $2";
        let hand_over = "UPDATE retentions SET client = $2 WHERE form = $1 AND client = ''
                         AND NOT EXISTS (SELECT 1 FROM retentions WHERE form = $1 AND client = $2)";
        let mut tx = self.begin().await?;
        if tx.run(sql!(upsert, form, client, Timestamp::now())).await? > 0 {
            tx.run(sql!(hand_over, form, client)).await?;
            note_edit(&mut tx).await?;
        }
        tx.commit().await
    }

    /// Ends it just after the client's last lead, since others may have come before this call.
    pub async fn end_first_client(&self, form: &Name) -> Result<()> {
        let update = "UPDATE first_clients SET until = 1 + COALESCE((
                          SELECT MAX(received_at) FROM leads
                          WHERE leads.client = first_clients.client AND leads.form = $1
                              AND received_at > since), since)
                      WHERE form = $1 AND until IS NULL";
        let mut tx = self.begin().await?;
        tx.run(sql!(update, form)).await?;
        note_edit(&mut tx).await?;
        tx.commit().await
    }
}
