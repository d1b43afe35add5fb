//! Restoring leads with what belongs to them, and erasures. A lead gets a new number.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::origins::Owners;
use super::rows::{Columns, STATEMENT_ROWS, Values};
use super::tables::{TABLES, Travel};
use super::{Restore, Restored, Side, UNLESS_THERE};
use crate::problem::incident::Incident;
use crate::store::db::connections::{Transaction, let_others_write};
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::store::db::value::{Column, Value};
use crate::store::incidents;
use crate::store::leads::removal::{IS_OPEN, Removal, remove};
use crate::support::name::Name;

/// A lead's body and attempts are written in its transaction, so they count towards its page.
pub const OTHER_BYTES: &str = "(SELECT COUNT(*) FROM attempts WHERE lead = leads.number) * 1024
    + COALESCE((SELECT octet_length(body) + octet_length(search) FROM bodies WHERE lead = number), 0)";

/// What makes a lead the same in two stores.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub form: Name,
    pub id: Vec<u8>,
}

/// What a store has under a key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// Retention has left only the id.
    Expired,
    Stored,
    Erased,
}

impl Column for Presence {
    fn read(value: Value) -> Option<Self> {
        Some(match String::read(value)?.as_str() {
            "expired" => Self::Expired,
            "erased" => Self::Erased,
            _ => Self::Stored,
        })
    }
}

/// A row of `leads`.
pub struct Found {
    pub key: Key,
    pub number: i64,
    pub received_at: Timestamp,
    pub presence: Presence,
}

const FOUND: &str = "form, id, number, received_at, state";

impl FromRow for Found {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        Ok(Self {
            key: Key {
                form: row.take("form")?,
                id: row.take("id")?,
            },
            number: row.take("number")?,
            received_at: row.take("received_at")?,
            presence: row.take("state")?,
        })
    }
}

impl Found {
    fn in_page(columns: &Columns, row: &Values) -> Result<Self> {
        Ok(Self {
            key: Key {
                form: columns.get(row, "form")?,
                id: columns.get(row, "id")?,
            },
            number: columns.get(row, "number")?,
            received_at: columns.get(row, "received_at")?,
            presence: columns.get(row, "state")?,
        })
    }
}

/// As a join, it could get a plan that was cached while the table was small and reads all of it.
fn find(keys: &[Key]) -> Sql {
    let keys = keys
        .iter()
        .map(|key| [(&key.form).into(), key.id.as_slice().into()]);
    let select = format!(
        " SELECT {FOUND} FROM leads WHERE number IN (
              SELECT (SELECT number FROM leads WHERE form = asked.form AND id = asked.id) FROM asked)"
    );
    let asked = sql!("WITH asked (form, id)").nest(" AS ", sql!("").values(keys));
    asked.then(&select)
}

impl Side<'_> {
    pub async fn find(self, keys: &[Key]) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        for keys in keys.chunks(STATEMENT_ROWS) {
            found.extend(self.read(find(keys)).await?);
        }
        Ok(found)
    }
}

/// The furthest that any of `sides` has got with each key.
async fn presence_in(sides: Vec<Side<'_>>, keys: &[Key]) -> Result<HashMap<Key, Presence>> {
    let mut presences = HashMap::new();
    for side in sides {
        for Found { key, presence, .. } in side.find(keys).await? {
            let known = presences.entry(key).or_insert(presence);
            *known = presence.max(*known);
        }
    }
    Ok(presences)
}

/// What one page brings.
#[derive(Default)]
struct Additions {
    rows: Vec<Values>,
    /// The copy's number of each lead among `rows`.
    numbers: HashMap<Key, i64>,
    erasures: Vec<Key>,
}

/// A lead that waits for a delivery or for a person, and so outlasts retention.
struct Unfinished {
    lead: i64,
    pending: i64,
}

from_row!(Unfinished { lead, pending });

impl Restore<'_> {
    pub(super) async fn add_leads(
        &self,
        is_seen: bool,
        owners: &Owners,
        restored: &mut Restored,
    ) -> Result<()> {
        let source = &self.copy().source;
        let columns = Columns::of(source, "leads").await?;
        let mut dependents = Vec::new();
        for table in TABLES
            .iter()
            .filter(|table| table.travel == Travel::WithLead)
        {
            dependents.push(Columns::of(source, table.name).await?);
        }
        let mut pages = columns.pages(source, "TRUE").heavier_by(OTHER_BYTES);
        while let Some(page) = pages.next().await? {
            let length = page.len() as u64;
            let additions = self
                .choose(&columns, page, is_seen, owners, restored)
                .await?;
            if self.writes && !additions.rows.is_empty() {
                self.write(&columns, &dependents, additions, owners).await?;
                let_others_write().await;
            }
            (self.progress)(length);
        }
        Ok(())
    }

    async fn choose(
        &self,
        columns: &Columns,
        page: Vec<Values>,
        is_seen: bool,
        owners: &Owners,
        restored: &mut Restored,
    ) -> Result<Additions> {
        let leads = page.iter().map(|row| Found::in_page(columns, row));
        let leads: Vec<Found> = leads.collect::<Result<_>>()?;
        let keys: Vec<Key> = leads.iter().map(|lead| lead.key.clone()).collect();
        let earlier = presence_in(self.earlier(), &keys).await?;
        let later = presence_in(self.later(), &keys).await?;
        let unfinished = self.unfinished(&leads).await?;

        let mut additions = Additions::default();
        for (lead, mut row) in leads.into_iter().zip(page) {
            let known = earlier.get(&lead.key).copied();
            let is_erased_later = later.get(&lead.key) == Some(&Presence::Erased);
            match lead.presence {
                Presence::Erased if known == Some(Presence::Erased) => continue,
                Presence::Erased => {
                    restored.erasures += 1;
                    additions.erasures.push(lead.key);
                }
                _ if known.is_some() || is_erased_later => continue,
                Presence::Expired if lead.received_at < self.rules.ids_from => continue,
                Presence::Expired => {}
                Presence::Stored => {
                    let pending = unfinished.get(&lead.number);
                    let from = self.rules.leads_from.get(&lead.key.form);
                    let is_old = from.is_some_and(|from| lead.received_at < *from);
                    // A store that has seen an old lead and lacks it has finished and removed it.
                    if is_old && (pending.is_none() || is_seen) {
                        restored.old_leads += 1;
                        continue;
                    }
                    owners.apply(columns, &mut row, "form")?;
                    restored.leads += 1;
                    restored.pending += pending.unwrap_or(&0);
                    additions.numbers.insert(lead.key, lead.number);
                }
            }
            additions.rows.push(row);
        }
        let in_store = Side::Store(self.store).find(&additions.erasures).await?;
        restored.erased_leads += with_presence(&in_store, Presence::Stored).len() as u64;
        Ok(additions)
    }

    /// How many pending deliveries each unfinished lead of the page has.
    async fn unfinished(&self, page: &[Found]) -> Result<HashMap<i64, u64>> {
        let query = format!(
            "SELECT number AS lead,
                 (SELECT COUNT(*) FROM deliveries WHERE lead = number AND state || '' = 'pending') AS pending
             FROM leads WHERE number BETWEEN $1 AND $2 AND ({IS_OPEN} OR unrouted_at IS NOT NULL)"
        );
        let first = page.first().map(|lead| lead.number);
        let last = page.last().map(|lead| lead.number);
        let rows: Vec<Unfinished> = self.copy().source.read(sql!(query, first, last)).await?;
        let rows = rows.into_iter();
        Ok(rows
            .map(|row| (row.lead, row.pending.unsigned_abs()))
            .collect())
    }

    async fn write(
        &self,
        columns: &Columns,
        dependents: &[Columns],
        additions: Additions,
        owners: &Owners,
    ) -> Result<()> {
        let mut tx = self.store.begin().await?;
        // A lead that has just arrived by itself is not among them.
        let mut numbers = HashMap::new();
        let returning = format!("{UNLESS_THERE} RETURNING {FOUND}");
        for insert in columns.renumbering_inserts(additions.rows) {
            for new in tx.fetch::<Found>(insert.then(&returning)).await? {
                if let Some(old) = additions.numbers.get(&new.key) {
                    numbers.insert(*old, new.number);
                }
            }
        }
        for columns in dependents {
            self.add_dependent_rows(&mut tx, columns, &numbers, Some(owners))
                .await?;
        }
        for keys in additions.erasures.chunks(STATEMENT_ROWS) {
            self.erase(&mut tx, keys).await?;
        }
        let incident = Incident {
            count: numbers.len().try_into()?,
            ..self.receipt()
        };
        incidents::add_up(&mut tx, &incident).await?;
        tx.commit().await
    }

    /// `numbers` leads from the copy's number of a lead to the store's.
    pub(super) async fn add_dependent_rows(
        &self,
        tx: &mut Transaction<'_>,
        columns: &Columns,
        numbers: &HashMap<i64, i64>,
        owners: Option<&Owners>,
    ) -> Result<()> {
        let Some((first, last)) = numbers.keys().min().zip(numbers.keys().max()) else {
            return Ok(());
        };
        let lead = columns.position("lead")?;
        let owners = owners.filter(|_| columns.position("client").is_ok());
        let condition = format!("lead BETWEEN {first} AND {last}");
        let mut pages = columns.pages(&self.copy().source, &condition);
        while let Some(page) = pages.next().await? {
            let mut rows = Vec::new();
            for mut row in page {
                if let Some(number) = numbers.get(&columns.get(&row, "lead")?) {
                    row[lead] = (*number).into();
                    if let Some(owners) = owners {
                        owners.apply(columns, &mut row, "form")?;
                    }
                    rows.push(row);
                }
            }
            for insert in columns.inserts(rows) {
                tx.run(insert.then(UNLESS_THERE)).await?;
            }
        }
        Ok(())
    }

    /// Makes an erasure of whatever the store has under these keys.
    async fn erase(&self, tx: &mut Transaction<'_>, keys: &[Key]) -> Result<()> {
        let found: Vec<Found> = tx.fetch(find(keys)).await?;
        let expired = with_presence(&found, Presence::Expired);
        if !expired.is_empty() {
            let for_good =
                sql!("UPDATE leads SET state = 'erased', forget_from = NULL WHERE number IN ");
            tx.run(for_good.list(expired)).await?;
        }
        let stored = with_presence(&found, Presence::Stored);
        if remove(tx, &stored, Removal::Erasure).await? > 0 {
            self.store.note_erasure(tx).await?;
        }
        Ok(())
    }
}

fn with_presence(leads: &[Found], presence: Presence) -> Vec<i64> {
    let leads = leads.iter().filter(|lead| lead.presence == presence);
    leads.map(|lead| lead.number).collect()
}
