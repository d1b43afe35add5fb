//! Copying a SQLite store into PostgreSQL.

use anyhow::{Result, ensure};

use crate::store::Store;
use crate::store::db::driver::Connection;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::db::value::Value;

const TABLES: &[&str] = &[
    "leads",
    "deliveries",
    "attempts",
    "rejected",
    "forms",
    "destinations",
    "refusals",
    "alerts",
    "problems",
    "newer_problems",
    "history",
    "journals",
    "missed",
    "skips",
    "uptime",
    "marks",
    "probes",
    "probe_key",
    "alert_book",
    "screenings",
    "confirmations",
    "retentions",
];
const BATCH_ROWS: usize = 200;

#[derive(PartialEq)]
pub struct TableCount {
    pub table: &'static str,
    pub rows: i64,
}

struct TableColumn {
    name: String,
    declared_type: String,
    is_key: bool,
}

from_row!(TableColumn {
    name,
    declared_type,
    is_key
});

impl Store {
    pub async fn count_rows(&self) -> Result<u64> {
        let counts = count_tables(&mut self.connector.connect().await?).await?;
        Ok(counts.iter().map(|count| count.rows.unsigned_abs()).sum())
    }

    /// Copies everything in one transaction, and returns each table's verified count of rows.
    pub async fn copy_into(
        &self,
        target: &Self,
        progress: impl Fn(u64),
    ) -> Result<Vec<TableCount>> {
        let mut from = self.connector.connect().await?;
        let mut to = target.connector.connect().await?;
        to.script("SET idle_in_transaction_session_timeout = 0; BEGIN")
            .await?;
        let any_row = sql!("SELECT 1 FROM leads UNION ALL SELECT 1 FROM rejected LIMIT 1");
        let used: Vec<i64> = to.fetch(any_row).await?;
        ensure!(
            used.is_empty(),
            "the target is not empty; give a database that has received nothing"
        );
        to.script(&format!("TRUNCATE {}", TABLES.join(", ")))
            .await?;
        let data_version = || sql!("PRAGMA data_version");
        let before: Vec<i64> = from.fetch(data_version()).await?;
        from.script("BEGIN").await?;
        for &table in TABLES {
            copy_table(table, &mut from, &mut to, &progress).await?;
        }
        for table in ["leads", "rejected"] {
            let next = format!(
                "SELECT setval(pg_get_serial_sequence('{table}', 'number'), MAX(number)) FROM \
                 {table}"
            );
            to.run(sql!(next)).await?;
        }
        from.script("COMMIT").await?;
        let source = count_tables(&mut from).await?;
        let copied = count_tables(&mut to).await?;
        ensure!(
            source == copied && before == from.fetch::<i64>(data_version()).await?,
            "the store changed while it was being copied, so nothing was kept; stop the server \
             and run this again"
        );
        to.script("COMMIT; ANALYZE leads, deliveries, attempts")
            .await?;
        Ok(copied)
    }
}

async fn count_tables(connection: &mut Connection) -> Result<Vec<TableCount>> {
    let mut counts = Vec::new();
    for &table in TABLES {
        let count: Vec<i64> = connection
            .fetch(sql!(format!("SELECT COUNT(*) FROM {table}")))
            .await?;
        counts.extend(count.into_iter().map(|rows| TableCount { table, rows }));
    }
    Ok(counts)
}

async fn copy_table(
    table: &str,
    from: &mut Connection,
    to: &mut Connection,
    progress: impl Fn(u64),
) -> Result<()> {
    // The columns of the primary key come first.
    let describe = "SELECT name, type AS declared_type, pk AS is_key
                    FROM pragma_table_info($1) ORDER BY pk = 0, pk";
    let columns: Vec<TableColumn> = from.fetch(sql!(describe, table)).await?;
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let key_length = columns.iter().filter(|column| column.is_key).count();
    let key = names[..key_length].join(", ");
    let names = names.join(", ");

    let select = sql!(format!("SELECT {names} FROM {table}"));
    let mut next = select.clone();
    loop {
        let page = next.bind(&format!(" ORDER BY {key} LIMIT "), BATCH_ROWS);
        let rows: Vec<Vec<Value>> = from.fetch(page).await?;
        let Some(last) = rows.last() else {
            return Ok(());
        };
        next = select
            .clone()
            .then(&format!(" WHERE ({key}) > "))
            .list(last.iter().take(key_length).cloned());
        let rows = rows.into_iter().map(|row| {
            columns
                .iter()
                .zip(row)
                .map(|(column, value)| column.typed(value))
        });
        let insert = sql!(format!("INSERT INTO {table} ({names})")).values(rows);
        progress(to.run(insert).await?);
    }
}

impl TableColumn {
    /// SQLite's NULL has no type, and PostgreSQL asks for one.
    fn typed(&self, value: Value) -> Value {
        match (value, self.declared_type.as_str()) {
            (Value::Integer(None), "TEXT") => Value::Text(None),
            (Value::Integer(None), "BLOB") => Value::Bytes(None),
            (value, _) => value,
        }
    }
}
