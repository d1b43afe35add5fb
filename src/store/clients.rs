//! The roster of clients, and handing what one has stored to another.

use anyhow::Result;

use super::Store;
use super::db::connections::Transaction;
use super::db::row::{FromRow, Row};
use super::db::sql::{Sql, sql};
use crate::roster::{Handover, Member, Roster};
use crate::support::name::Name;

pub(super) const ROSTER: &str = "SELECT * FROM clients ORDER BY since, name";

impl FromRow for Member {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let forms: String = row.take("forms")?;
        Ok(Self {
            name: row.take("name")?,
            since: row.take("since")?,
            until: row.take("until")?,
            stored_as: row.take("stored_as")?,
            is_joined: row.take("is_joined")?,
            forms: forms.split_whitespace().map(Into::into).collect(),
            successor: row.take("successor")?,
            is_kept_apart: row.take("is_kept_apart")?,
            is_copied: row.take("is_copied")?,
        })
    }
}

impl Store {
    pub async fn roster(&self) -> Result<Roster> {
        self.read(sql!(ROSTER)).await.map(Roster)
    }

    /// Writes only if `change` changes something, and then in one transaction, so that no lead is
    /// ever seen under the wrong client.
    pub async fn change_roster(&self, change: impl Fn(&mut Roster) -> Vec<Handover>) -> Result<()> {
        let before = self.roster().await?;
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        let mut tx = self.begin().await?;
        tx.run(sql!(self.connector.dialect.lock_leads)).await?;
        let before = Roster(tx.fetch(sql!(ROSTER)).await?);
        let mut after = before.clone();
        for handover in change(&mut after) {
            hand_over(&mut tx, &handover).await?;
        }
        for member in after.0.iter().filter(|it| !before.0.contains(it)) {
            tx.run(upsert(member)).await?;
        }
        tx.commit().await
    }

    pub async fn keep_clients_apart(&self, successor: &Name) -> Result<u64> {
        let update = "UPDATE clients SET is_kept_apart = 1
                      WHERE successor = $1 AND is_joined = 0 AND is_kept_apart = 0";
        self.write(sql!(update, successor)).await
    }
}

fn upsert(member: &Member) -> Sql {
    let upsert = "INSERT INTO clients (name, since, until, stored_as, is_joined, forms, successor, is_kept_apart, is_copied)
                  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
                  ON CONFLICT (name, since) DO UPDATE
                  SET until = $3, stored_as = $4, is_joined = $5, forms = $6, successor = $7, is_kept_apart = $8,
                      is_copied = $9";
    let forms = Vec::from_iter(member.forms.iter().map(String::as_str)).join(" ");
    sql!(
        upsert,
        &member.name,
        member.since,
        member.until,
        &member.stored_as,
        member.is_joined,
        forms.as_str(),
        member.successor.as_ref(),
        member.is_kept_apart,
        member.is_copied
    )
}

async fn hand_over(tx: &mut Transaction<'_>, handover: &Handover) -> Result<()> {
    let Handover { from, to, except } = handover;
    let (forms, after) = except.clone().unwrap_or_default();
    // The list must not be empty, and no form has an empty name.
    let forms = || [""].into_iter().chain(forms.iter().map(String::as_str));
    let is_taken = |form: &str| {
        let stays = sql!(format!("{form} IN ")).list(forms());
        sql!("client = $1", from).nest(" AND NOT ", stays.bind(" AND received_at > ", after))
    };
    let set = |table: &str| sql!(format!("UPDATE {table} SET client = $1"), to);
    let leads = sql!("SELECT number FROM leads").nest(" WHERE ", is_taken("form"));
    tx.run(set("deliveries").nest(" WHERE lead IN ", leads))
        .await?;
    tx.run(set("leads").nest(" WHERE ", is_taken("form")))
        .await?;
    tx.run(set("rejected").nest(" WHERE ", is_taken("bucket")))
        .await?;

    // Where both have an origin, the receiver's retention stands.
    let origins = "INSERT INTO origins (form, client, own, has_retention, in_force, wanted, due_at,
                                        heard_at, expired_up_to)
                   SELECT form, $2, own, has_retention, in_force, wanted, due_at, heard_at, expired_up_to
                   FROM origins WHERE client = $1
                   ON CONFLICT (form, client) DO UPDATE SET expired_up_to = excluded.expired_up_to
                   WHERE COALESCE(origins.expired_up_to, 0) < excluded.expired_up_to";
    tx.run(sql!(origins, from, to)).await?;
    let delete = sql!(
        "DELETE FROM origins WHERE client = $1 AND form NOT IN ",
        from
    );
    let delete = delete
        .list(forms())
        .then(" RETURNING CASE is_first WHEN 1 THEN form END");
    for form in tx.fetch::<Option<Name>>(delete).await?.iter().flatten() {
        let first = "UPDATE origins SET is_first = 1 WHERE form = $1 AND client = $2";
        tx.run(sql!(first, form, to)).await?;
    }

    // A report that either has had is not sent again.
    let reports = "INSERT INTO reports (client, month, sent_at)
                   SELECT $2, month, sent_at FROM reports WHERE client = $1
                   ON CONFLICT (client, month) DO UPDATE SET sent_at = excluded.sent_at
                   WHERE reports.sent_at < excluded.sent_at";
    tx.run(sql!(reports, from, to)).await?;
    let delete = sql!("DELETE FROM reports WHERE client = $1", from);
    tx.run(delete).await.map(drop)
}
