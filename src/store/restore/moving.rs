//! Moving a whole SQLite store into an empty PostgreSQL database.

use anyhow::{Result, ensure};

use super::Source;
use super::rows::Columns;
use super::tables::{TABLES, Table, Travel};
use crate::store::Store;
use crate::store::db::sql::{Sql, sql};
use crate::store::state::set_trusted_time;

pub struct TableCount {
    pub table: &'static str,
    pub rows: i64,
}

impl Store {
    pub async fn count_rows(&self) -> Result<u64> {
        let counts: Vec<i64> = self.read(count_tables()).await?;
        Ok(counts.iter().sum::<i64>().unsigned_abs())
    }

    /// Copies everything in one transaction, and returns each table's verified count of rows.
    pub async fn copy_into(
        &self,
        target: &Self,
        progress: impl Fn(u64),
    ) -> Result<Vec<TableCount>> {
        let source = Source::of(self).await?;
        let mut to = target.connector.connect().await?;
        to.begin().await?;
        to.script("SET LOCAL idle_in_transaction_session_timeout = 0")
            .await?;
        let any_row = sql!("SELECT 1 FROM leads UNION ALL SELECT 1 FROM rejected LIMIT 1");
        let used: Vec<i64> = to.fetch(any_row).await?;
        ensure!(
            used.is_empty(),
            "the target is not empty; give a database that has received nothing, or point \
             storage.url at it and `restore` the old file"
        );
        let names: Vec<&str> = moved().map(|table| table.name).collect();
        to.script(&format!("TRUNCATE {}", names.join(", "))).await?;
        let data_version = async || source.read::<i64>(sql!("PRAGMA data_version")).await;
        let before = data_version().await?;
        source.script("BEGIN").await?;
        for Table { name, travel } in moved() {
            let columns = Columns::of(&source, name).await?;
            let mut pages = columns.pages(&source, "TRUE");
            while let Some(page) = pages.next().await? {
                for insert in columns.inserts(page) {
                    progress(to.run(insert).await?);
                }
            }
            if matches!(travel, Travel::Leads | Travel::Requests) {
                let next = format!(
                    "SELECT setval(pg_get_serial_sequence('{name}', 'number'), MAX(number))
                     FROM {name}"
                );
                to.run(sql!(next)).await?;
            }
        }
        source.script("COMMIT").await?;
        let copied: Vec<i64> = to.fetch(count_tables()).await?;
        ensure!(
            copied == source.read::<i64>(count_tables()).await? && before == data_version().await?,
            "the store changed while it was being copied, so nothing was kept; stop the server \
             and run this again"
        );
        if let Some(time) = self.trusted_time().await? {
            to.run(set_trusted_time(time)).await?;
        }
        to.script("COMMIT").await?;
        target.note_growth().await?;
        let counts = names.into_iter().zip(copied);
        Ok(counts
            .map(|(table, rows)| TableCount { table, rows })
            .collect())
    }
}

fn moved() -> impl Iterator<Item = &'static Table> {
    let once_each = TABLES
        .chunk_by(|a, b| a.name == b.name)
        .map(|alike| &alike[0]);
    once_each.filter(|table| table.travel != Travel::Never)
}

/// A row for each moved table, in their order.
fn count_tables() -> Sql {
    let counts: Vec<String> = moved()
        .enumerate()
        .map(|(place, Table { name, .. })| {
            format!("SELECT {place} AS place, COUNT(*) AS count FROM {name}")
        })
        .collect();
    let counts = counts.join(" UNION ALL ");
    sql!(format!(
        "SELECT count FROM ({counts}) AS counts ORDER BY place"
    ))
}
