//! Bringing one store's rows into another: a restore adds what is missing, and a move copies all.
//!
//! A restore writes a page at a time, so it can run beside a server and be run again.

mod deliveries;
mod leads;
mod losses;
mod moving;
mod origins;
mod requests;
mod rows;
pub mod salvage;
mod sibling;
mod source;
mod tables;
mod verdicts;

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use self::origins::Owners;
use self::rows::Columns;
pub use self::source::OpenCopy;
use self::source::Source;
use self::tables::{TABLES, Table, Travel};
use super::state::want_backup;
use crate::config::Location;
use crate::problem::incident::{Event, Incident};
use crate::problem::uptime;
use crate::store::Store;
use crate::store::db::connections::let_others_write;
use crate::store::db::row::FromRow;
use crate::store::db::sql::{Sql, sql};
use crate::support::name::Name;

const UNLESS_THERE: &str = " ON CONFLICT DO NOTHING";

/// What the configuration says about a restore.
pub struct RestoreRules<'a> {
    /// Each form's finished leads from before this time are past their retention.
    pub leads_from: HashMap<Name, Timestamp>,
    /// The same for the ids of leads that retention has removed.
    pub ids_from: Timestamp,
    pub requests_from: Timestamp,
    /// The forms whose lead a request to this name may have become.
    pub forms_at: &'a (dyn Fn(&Name) -> Vec<Name> + Sync),
}

/// What a restore of one copy does, or would do.
#[derive(Default)]
pub struct Restored {
    pub leads: u64,
    /// Of those leads' deliveries.
    pub pending: u64,
    pub requests: u64,
    /// That the store did not know of.
    pub erasures: u64,
    /// What the store had, and the copy has erased.
    pub erased_leads: u64,
    pub erased_requests: u64,
    /// Skipped, being past their retention.
    pub old_leads: u64,
    pub old_requests: u64,
}

/// The restore of one copy among those that are restored together.
pub struct Restore<'a> {
    pub store: &'a Store,
    /// Newest first: of two that have a lead, the first one brings it.
    pub copies: &'a [OpenCopy],
    pub index: usize,
    pub rules: &'a RestoreRules<'a>,
    /// If not, it only counts.
    pub writes: bool,
    /// Hears of each page of leads.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// The store or a copy, to ask what it has.
#[derive(Clone, Copy)]
enum Side<'a> {
    Store(&'a Store),
    Copy(&'a OpenCopy),
}

impl Side<'_> {
    async fn read<T: FromRow>(self, sql: Sql) -> Result<Vec<T>> {
        match self {
            Self::Store(store) => store.read(sql).await,
            Self::Copy(copy) => copy.source.read(sql).await,
        }
    }
}

impl Restore<'_> {
    pub async fn run(&self) -> Result<Restored> {
        let mut restored = Restored::default();
        if self.copy().is_siblings {
            return self.add_siblings_leads().await;
        }
        let is_seen = self.store.has_seen(self.copy()).await?;
        self.erase_requests(&mut restored).await?;
        if self.writes {
            let leads = self.finish_deliveries().await?;
            self.take_later_verdicts().await?;
            self.end_holds(&leads).await?;
        }
        let owners = self.owners().await?;
        if self.writes {
            self.add_origins(&owners, is_seen).await?;
        }
        self.add_leads(is_seen, &owners, &mut restored).await?;
        self.add_requests(&owners, &mut restored).await?;
        if !self.writes {
            return Ok(restored);
        }
        // A server that saw no lead to lose meanwhile has put a shorter retention in force again.
        self.add_origins(&owners, is_seen).await?;
        if self.copy().has_all_leads() {
            self.narrow_loss().await?;
        }
        if !is_seen {
            self.store.add_to_history(&[self.receipt()]).await?;
        }
        for table in TABLES {
            self.add_rows(table, is_seen, &owners).await?;
        }
        self.note_restored(restored.leads + restored.requests + restored.erasures > 0)
            .await?;
        if restored.leads > 0 {
            self.store.note_growth().await?;
        }
        Ok(restored)
    }

    fn copy(&self) -> &OpenCopy {
        &self.copies[self.index]
    }

    /// The store and the copies before this one. What they have wins.
    fn earlier(&self) -> Vec<Side<'_>> {
        let copies = self.copies[..self.index].iter().map(Side::Copy);
        copies.chain([Side::Store(self.store)]).collect()
    }

    /// Only their erasures win.
    fn later(&self) -> Vec<Side<'_>> {
        self.copies[self.index + 1..]
            .iter()
            .map(Side::Copy)
            .collect()
    }

    /// All runs on one copy add up to one incident.
    fn receipt(&self) -> Incident {
        let copy = self.copy();
        let subject = copy.id.as_deref().unwrap_or("store");
        Incident {
            until: Timestamp::now(),
            ..Incident::new(Event::Restored, subject, copy.as_of)
        }
    }

    /// Lets the copy's store's backups expire, and asks for one that has what they had.
    async fn note_restored(&self, has_added: bool) -> Result<()> {
        let copy = self.copy();
        let mut tx = self.store.begin().await?;
        let mut is_new = false;
        // If it has lost leads, those backups are still needed.
        if copy.has_all_leads()
            && let Some(named) = &copy.last_named
        {
            let id = named.store.as_str();
            let of_another = "INSERT INTO stores (id, restored_at, restored_number, restored_up_to)
                              SELECT $1, $2, $3, $4 FROM state WHERE id <> $1
                              ON CONFLICT (id) DO UPDATE
                              SET restored_at = $2, restored_number = $3, restored_up_to = $4
                              WHERE (stores.restored_number, COALESCE(stores.restored_up_to, -1)) < ($3, $4)";
            let of_another = sql!(
                of_another,
                id,
                Timestamp::now(),
                named.number,
                named.made_at
            );
            is_new = tx.run(of_another).await? > 0;
            let of_its_own = "UPDATE state SET backup_number = $2, backup_named_at = $3
                              WHERE id = $1 AND (backup_number, COALESCE(backup_named_at, 0)) < ($2, $3)";
            tx.run(sql!(of_its_own, id, named.number, named.made_at))
                .await?;
        }
        if is_new || has_added {
            want_backup(&mut tx).await?;
        }
        tx.commit().await
    }

    async fn add_rows(&self, table: &Table, is_seen: bool, owners: &Owners) -> Result<()> {
        let source = &self.copy().source;
        let mut columns = Columns::of(source, table.name).await?;
        let (condition, on_conflict) = match table.travel {
            Travel::Greater(column) => ("TRUE", columns.replacing_lesser(column)),
            Travel::Part {
                columns: names,
                rows,
            } => {
                columns.keep_only(names);
                (rows, columns.replacing_lesser(names[0]))
            }
            Travel::Once(condition) if !is_seen => (condition, UNLESS_THERE.to_owned()),
            Travel::Once(_)
            | Travel::Origins
            | Travel::Leads
            | Travel::WithLead
            | Travel::Requests
            | Travel::MoveOnly
            | Travel::Never => return Ok(()),
        };
        let mut pages = columns.pages(source, condition);
        while let Some(mut page) = pages.next().await? {
            if columns.position("client").is_ok() {
                for row in &mut page {
                    owners.rename(&columns, row)?;
                }
            }
            let mut tx = self.store.begin().await?;
            for insert in columns.inserts(page) {
                tx.run(insert.then(&on_conflict)).await?;
            }
            tx.commit().await?;
            let_others_write().await;
        }
        Ok(())
    }
}

impl Store {
    /// Whether this store is a later state of the copy, or has restored it or a later one.
    pub async fn has_seen(&self, copy: &OpenCopy) -> Result<bool> {
        let own = self.uptime().await?;
        Ok(uptime::continues(&own, &copy.uptime().await?))
    }

    /// PostgreSQL would go on planning for the small tables that it knew.
    async fn note_growth(&self) -> Result<()> {
        if !matches!(self.location, Location::Postgres(_)) {
            return Ok(());
        }
        let mut connection = self.connector.connect().await?;
        connection
            .script("ANALYZE leads, bodies, deliveries, attempts")
            .await
    }
}
