//! Restoring origins, and finding whose the copy's leads without a client are.

use std::collections::HashMap;

use anyhow::Result;

use super::rows::{Columns, Values};
use super::{Restore, UNLESS_THERE};
use crate::roster::Roster;
use crate::store::clients::ROSTER;
use crate::store::db::sql::sql;
use crate::support::name::Name;

/// Whose a copy's rows are in the store.
pub(super) struct Owners {
    /// The forms that have had their first client in the store, but not in the copy, with that client.
    /// What the copy has of them under no client is older than that client, and goes to it.
    adopters: HashMap<Name, Name>,
    /// What the store calls each of the copy's clients.
    clients: HashMap<Name, Name>,
}

impl Owners {
    /// `form` names the column that has the row's form.
    pub fn apply(&self, columns: &Columns, row: &mut Values, form: &str) -> Result<()> {
        let client: Option<Name> = columns.get(row, "client")?;
        if client.is_some_and(|client| !client.key().is_empty()) {
            return self.rename(columns, row);
        }
        if let Some(adopter) = self.adopters.get(&columns.get(row, form)?) {
            row[columns.position("client")?] = adopter.into();
        }
        Ok(())
    }

    pub fn client_of(&self, copied: Name) -> Name {
        self.clients.get(&copied).cloned().unwrap_or(copied)
    }

    pub fn rename(&self, columns: &Columns, row: &mut Values) -> Result<()> {
        if let Some(client) = self.clients.get(&columns.get(row, "client")?) {
            row[columns.position("client")?] = client.into();
        }
        Ok(())
    }
}

impl Restore<'_> {
    pub(super) async fn owners(&self) -> Result<Owners> {
        let in_copy = sql!("SELECT form FROM origins WHERE is_first = 1");
        let in_copy: Vec<Name> = self.copy().source.read(in_copy).await?;
        let mut firsts = self.store.first_clients().await?;
        firsts.retain(|first| !in_copy.contains(&first.form));
        let by_form = firsts.into_iter().map(|first| (first.form, first.client));
        let theirs = Roster(self.copy().source.read(sql!(ROSTER)).await?);
        let clients = self.store.roster().await?.merge(&theirs);
        if self.writes {
            let merge = |roster: &mut Roster| {
                roster.merge(&theirs);
                Vec::new()
            };
            self.store.change_roster(merge).await?;
        }
        Ok(Owners {
            adopters: by_form.collect(),
            clients: clients.into_iter().collect(),
        })
    }

    /// Comes before the leads, which must not be stored without their origins.
    pub(super) async fn add_origins(&self, owners: &Owners, is_seen: bool) -> Result<()> {
        let source = &self.copy().source;
        let columns = Columns::of(source, "origins").await?;
        let firsts = self.store.first_clients().await?;
        let mut pages = columns.pages(source, "TRUE");
        while let Some(page) = pages.next().await? {
            let mut tx = self.store.begin().await?;
            for mut row in page {
                let form: Name = columns.get(&row, "form")?;
                owners.apply(&columns, &mut row, "form")?;
                let client: Name = columns.get(&row, "client")?;
                if firsts.iter().any(|first| first.form == form) {
                    row[columns.position("is_first")?] = false.into();
                }
                let expired_up_to: Option<i64> = columns.get(&row, "expired_up_to")?;
                let longer = "UPDATE origins SET in_force = $3, wanted = $4, due_at = $5
                              WHERE form = $1 AND client = $2 AND in_force < COALESCE($3, in_force + 1)";
                let [in_force, wanted, due_at] = ["in_force", "wanted", "due_at"]
                    .map(|column| columns.get::<Option<i64>>(&row, column));
                // A shorter retention waits for its day, whether or not this store had leads to wait for.
                if !is_seen && columns.get(&row, "has_retention")? {
                    tx.run(sql!(longer, &form, &client, in_force?, wanted?, due_at?))
                        .await?;
                }
                for insert in columns.inserts(vec![row]) {
                    tx.run(insert.then(UNLESS_THERE)).await?;
                }
                let later = "UPDATE origins SET expired_up_to = $3
                             WHERE form = $1 AND client = $2 AND COALESCE(expired_up_to, 0) < $3";
                tx.run(sql!(later, &form, &client, expired_up_to)).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }
}
