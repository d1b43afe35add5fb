//! Rewriting the leads and kept requests that came under no client to their form's first client.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::db::connections::{Transaction, let_others_write};
use super::db::row::from_row;
use super::db::sql::{Sql, sql};
use super::leads::IS_STORED;
use super::origins::{Origin, add_missing};
use crate::support::name::Name;

const BATCH_ROWS: usize = 1000;

pub struct FirstClient {
    pub form: Name,
    pub client: Name,
    /// The form has had a lead or a kept request with no client since the last adoption.
    pub has_orphans: bool,
}

from_row!(FirstClient {
    form,
    client,
    has_orphans
});

impl Store {
    pub async fn first_clients(&self) -> Result<Vec<FirstClient>> {
        let query = "SELECT form, client,
                         (SELECT COUNT(*) FROM origins WHERE form = first.form AND client = '')
                             AS has_orphans
                     FROM origins AS first WHERE is_first = 1";
        self.read(sql!(query)).await
    }

    /// Gives `client` what the form has that is nobody's, with the retention that it is under. Does
    /// nothing if another client was first.
    pub async fn adopt(&self, form: &Name, client: &Name) -> Result<()> {
        if !self.make_first(form, client).await? {
            return Ok(());
        }
        let orphans =
            format!("SELECT number FROM leads WHERE {IS_STORED} AND form = $1 AND client IS NULL");
        let orphans = sql!(orphans, form);
        let all: Vec<i64> = self.read(orphans.clone()).await?;
        for batch in all.chunks(BATCH_ROWS) {
            let mut tx = self.begin().await?;
            rewrite(
                &mut tx,
                sql!("").values(batch.iter().map(|&lead| [lead.into()])),
                client,
            )
            .await?;
            tx.commit().await?;
            let_others_write().await;
        }
        // The origin without a client says that there is work here, so it goes last. Under the lock,
        // a lead either is rewritten now or comes later and adds that origin again.
        let mut tx = self.begin().await?;
        tx.run(sql!(self.connector.dialect.lock_leads)).await?;
        rewrite(&mut tx, orphans, client).await?;
        let requests = "UPDATE rejected SET client = $2 WHERE bucket = $1 AND client IS NULL";
        tx.run(sql!(requests, form, client)).await?;
        for column in ["heard_at", "expired_up_to"] {
            let theirs = format!("(SELECT {column} FROM origins WHERE form = $1 AND client = '')");
            let take_later = format!(
                "UPDATE origins SET {column} = {theirs}
                 WHERE form = $1 AND client = $2 AND COALESCE({column}, 0) < {theirs}"
            );
            tx.run(sql!(take_later, form, client)).await?;
        }
        tx.run(sql!(
            "DELETE FROM origins WHERE form = $1 AND client = ''",
            form
        ))
        .await?;
        tx.commit().await
    }

    /// Returns whether the client is the form's first. A new one starts as the form was without it.
    async fn make_first(&self, form: &Name, client: &Name) -> Result<bool> {
        let origin = Origin {
            form: form.clone(),
            client: Some(client.clone()),
        };
        let mut tx = self.begin().await?;
        add_missing(&mut tx, [&origin], Timestamp::now()).await?;
        let make = "UPDATE origins SET is_first = 1 WHERE form = $1 AND client = $2
                        AND NOT EXISTS (SELECT 1 FROM origins WHERE form = $1 AND is_first = 1)";
        if tx.run(sql!(make, form, client)).await? > 0 {
            let inherit = "UPDATE origins
                           SET (heard_at, own, has_retention, in_force, wanted, due_at) = (
                               SELECT heard_at, own, has_retention, in_force, wanted, due_at
                               FROM origins WHERE form = $1 AND client = '')
                           WHERE form = $1 AND client = $2 AND has_retention = 0
                               AND EXISTS (SELECT 1 FROM origins WHERE form = $1 AND client = '')";
            tx.run(sql!(inherit, form, client)).await?;
        }
        let is_first = "SELECT 1 FROM origins WHERE form = $1 AND client = $2 AND is_first = 1";
        let is_first = tx.exists(sql!(is_first, form, client)).await?;
        tx.commit().await.map(|()| is_first)
    }
}

/// Deliveries are locked before their leads, here as everywhere.
async fn rewrite(tx: &mut Transaction<'_>, leads: Sql, client: &Name) -> Result<()> {
    let deliveries = sql!(
        "UPDATE deliveries SET client = $1 WHERE client IS NULL",
        client
    );
    tx.run(deliveries.nest(" AND lead IN ", leads.clone()))
        .await?;
    let update = format!("UPDATE leads SET client = $1 WHERE client IS NULL AND {IS_STORED}");
    let update = sql!(update, client).nest(" AND number IN ", leads);
    tx.run(update).await.map(drop)
}
