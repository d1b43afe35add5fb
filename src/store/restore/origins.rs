//! Restoring origins, and finding whose the copy's leads without a client are.

use std::collections::HashMap;

use anyhow::Result;

use super::rows::{Columns, Values};
use super::{Restore, UNLESS_THERE};
use crate::store::db::sql::sql;
use crate::support::name::Name;

/// The forms that have had their first client in the store, but not in the copy, with that client.
/// What the copy has of them under no client is older than that client, and goes to it.
pub(super) struct Adopters(HashMap<Name, Name>);

impl Adopters {
    /// Fills in the client of a row that has none. `form` names the column that has its form.
    pub fn apply(&self, columns: &Columns, row: &mut Values, form: &str) -> Result<()> {
        if let Some(client) = self.0.get(&columns.get(row, form)?)
            && columns.is_null(row, "client")?
        {
            row[columns.position("client")?] = client.into();
        }
        Ok(())
    }
}

impl Restore<'_> {
    pub(super) async fn adopters(&self) -> Result<Adopters> {
        let in_copy = sql!("SELECT form FROM origins WHERE is_first = 1");
        let in_copy: Vec<Name> = self.copy().source.read(in_copy).await?;
        let mut firsts = self.store.first_clients().await?;
        firsts.retain(|first| !in_copy.contains(&first.form));
        let by_form = firsts.into_iter().map(|first| (first.form, first.client));
        Ok(Adopters(by_form.collect()))
    }

    /// Comes before the leads, which must not be stored without their origins.
    pub(super) async fn add_origins(&self, adopters: &Adopters) -> Result<()> {
        let source = &self.copy().source;
        let columns = Columns::of(source, "origins").await?;
        let firsts = self.store.first_clients().await?;
        let mut pages = columns.pages(source, "TRUE");
        while let Some(page) = pages.next().await? {
            let mut tx = self.store.begin().await?;
            for mut row in page {
                let form: Name = columns.get(&row, "form")?;
                let mut client: Name = columns.get(&row, "client")?;
                if let Some(adopter) = adopters.0.get(&form).filter(|_| client.key().is_empty()) {
                    client = adopter.clone();
                    row[columns.position("client")?] = adopter.into();
                }
                if firsts.iter().any(|first| first.form == form) {
                    row[columns.position("is_first")?] = false.into();
                }
                let expired_up_to: Option<i64> = columns.get(&row, "expired_up_to")?;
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
