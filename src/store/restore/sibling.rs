//! Taking the leads of another installation's copy. Nothing that it has decided holds here.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::leads::{Key, OTHER_BYTES};
use super::rows::Columns;
use super::{Restore, Restored, Side};
use crate::problem::incident::Incident;
use crate::store::db::connections::{Transaction, let_others_write};
use crate::store::db::sql::sql;
use crate::store::leads::IS_STORED;
use crate::store::origins::add_missing;
use crate::store::state::want_backup;
use crate::store::{Hold, Origin, incidents};
use crate::support::name::Name;

impl Restore<'_> {
    /// Each comes held, and is routed afresh once it is released.
    pub(super) async fn add_siblings_leads(&self) -> Result<Restored> {
        let source = &self.copy().source;
        let owners = self.owners().await?;
        let columns = Columns::of(source, "leads").await?;
        let bodies = Columns::of(source, "bodies").await?;
        let mut restored = Restored::default();
        let pages = columns.pages(source, IS_STORED);
        let mut pages = pages.heavier_by(OTHER_BYTES);
        while let Some(page) = pages.next().await? {
            let mut missing = Vec::new();
            for row in &page {
                let key = Key {
                    form: columns.get(row, "form")?,
                    id: columns.get(row, "id")?,
                };
                missing.push((key, row));
            }
            let keys = Vec::from_iter(missing.iter().map(|(key, _)| key.clone()));
            let found = Side::Store(self.store).find(&keys).await?;
            let known: HashSet<Key> = found.into_iter().map(|lead| lead.key).collect();
            missing.retain(|(key, _)| !known.contains(key));
            restored.leads += missing.len() as u64;
            (self.progress)(page.len() as u64);
            if !self.writes || missing.is_empty() {
                continue;
            }
            let mut tx = self.store.begin().await?;
            let mut numbers = HashMap::new();
            for (key, row) in missing {
                let client: Option<Name> = columns.get(row, "client")?;
                let origin = Origin {
                    form: key.form,
                    client: client.map(|client| owners.client_of(client)),
                };
                let foreign = ForeignLead {
                    id: key.id,
                    received_at: columns.get(row, "received_at")?,
                    is_test: columns.get(row, "is_test")?,
                    is_added: columns.get(row, "is_added")?,
                };
                if let Some(number) = add_held(&mut tx, &origin, &foreign).await? {
                    numbers.insert(columns.get(row, "number")?, number);
                }
            }
            self.add_dependent_rows(&mut tx, &bodies, &numbers, None)
                .await?;
            let incident = Incident {
                count: numbers.len().try_into()?,
                ..self.receipt()
            };
            incidents::add_up(&mut tx, &incident).await?;
            want_backup(&mut tx).await?;
            tx.commit().await?;
            let_others_write().await;
        }
        Ok(restored)
    }
}

struct ForeignLead {
    id: Vec<u8>,
    received_at: Timestamp,
    is_test: bool,
    is_added: bool,
}

/// Returns the lead's number, unless it has just arrived by itself.
async fn add_held(
    tx: &mut Transaction<'_>,
    origin: &Origin,
    foreign: &ForeignLead,
) -> Result<Option<i64>> {
    let now = Timestamp::now();
    let (form, client) = (&origin.form, origin.client.as_ref());
    add_missing(tx, [origin], now).await?;
    let lead = "INSERT INTO leads (form, client, id, received_at, state, hold, decided_at, is_test, is_added)
                VALUES ($1, $2, $3, $4, 'held', $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING number";
    let lead = sql!(
        lead,
        form,
        client,
        &foreign.id[..],
        foreign.received_at,
        Hold::Sibling.as_str(),
        now,
        foreign.is_test,
        foreign.is_added
    );
    let Some(number) = tx.fetch::<i64>(lead).await?.pop() else {
        return Ok(None);
    };
    let delivery =
        "INSERT INTO deliveries (lead, destination, form, client, state, queued_at, error)
                    VALUES ($1, $2, $3, $4, 'held', $5, $6)";
    let why = Hold::Sibling.phrase();
    tx.run(sql!(
        delivery,
        number,
        &Name::undecided(),
        form,
        client,
        now,
        &why
    ))
    .await?;
    Ok(Some(number))
}
