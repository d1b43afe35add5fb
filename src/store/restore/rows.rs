//! Any table's rows: read from a source a page at a time, and written to a store.

use anyhow::Result;

use super::Source;
use crate::store::db::row::{from_row, unexpected};
use crate::store::db::sql::{Sql, sql};
use crate::store::db::value::{Column, Value};
use crate::words::{Explain, Phrase, phrase};

/// A page is written in one transaction, which arriving leads wait for.
const PAGE_ROWS: usize = 1000;
const PAGE_BYTES: i64 = 4 << 20;
/// Each number of rows makes another prepared statement, and those stay in memory.
pub const STATEMENT_ROWS: usize = 100;

pub type Values = Vec<Value>;

struct Declared {
    name: String,
    declared_type: String,
    is_key: bool,
}

from_row!(Declared {
    name,
    declared_type,
    is_key
});

/// A table's columns, those of the primary key first.
pub struct Columns {
    table: &'static str,
    declared: Vec<Declared>,
}

impl Columns {
    pub async fn of(source: &Source, table: &'static str) -> Result<Self> {
        let describe = "SELECT name, type AS declared_type, pk AS is_key
                        FROM pragma_table_info($1) ORDER BY pk = 0, pk";
        let declared = source.read(sql!(describe, table)).await?;
        Ok(Self { table, declared })
    }

    /// Leaves the key and these columns.
    pub fn keep_only(&mut self, names: &[&str]) {
        self.declared
            .retain(|column| column.is_key || names.contains(&column.name.as_str()));
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        let position = self.declared.iter().position(|column| column.name == name);
        position.explain_with(|| phrase!("db-no-column", column = Phrase::verbatim(name)))
    }

    pub fn get<T: Column>(&self, row: &Values, name: &str) -> Result<T> {
        T::read(row[self.position(name)?].clone()).explain_with(|| unexpected(name))
    }

    fn key(&self) -> &[Declared] {
        let length = self.declared.partition_point(|column| column.is_key);
        &self.declared[..length]
    }

    pub fn inserts(&self, rows: Vec<Values>) -> Vec<Sql> {
        self.inserts_from(0, rows)
    }

    /// Leaves out the key, so that the store gives each row its next number.
    pub fn renumbering_inserts(&self, rows: Vec<Values>) -> Vec<Sql> {
        self.inserts_from(self.key().len(), rows)
    }

    fn inserts_from(&self, first: usize, rows: Vec<Values>) -> Vec<Sql> {
        let names = names(&self.declared[first..]);
        let insert = sql!(format!("INSERT INTO {} ({names})", self.table));
        let mut rows = rows.into_iter().map(|row| {
            let values = self.declared.iter().zip(row).skip(first);
            values.map(|(column, value)| column.typed(value))
        });
        let mut inserts = Vec::new();
        while rows.len() > 0 {
            inserts.push(insert.clone().values(rows.by_ref().take(STATEMENT_ROWS)));
        }
        inserts
    }

    /// Ends an insert, so that it replaces a row that has less in `column`.
    pub fn replacing_lesser(&self, column: &str) -> String {
        let others = self.declared.iter().filter(|column| !column.is_key);
        let set: Vec<String> = others
            .map(|Declared { name, .. }| format!("{name} = excluded.{name}"))
            .collect();
        format!(
            " ON CONFLICT ({}) DO UPDATE SET {} WHERE COALESCE({}.{column}, -1) < excluded.{column}",
            names(self.key()),
            set.join(", "),
            self.table
        )
    }

    /// `condition` is SQL.
    pub fn pages<'a>(&'a self, source: &'a Source, condition: &str) -> Pages<'a> {
        let lengths: Vec<String> = self
            .declared
            .iter()
            .map(|column| format!("COALESCE(octet_length({}), 0)", column.name))
            .collect();
        Pages {
            source,
            columns: self,
            condition: condition.to_owned(),
            size: lengths.join(" + "),
            after: Vec::new(),
        }
    }
}

impl Declared {
    /// SQLite's NULL has no type, and PostgreSQL asks for one.
    fn typed(&self, value: Value) -> Value {
        match (value, self.declared_type.as_str()) {
            (Value::Integer(None), "TEXT") => Value::Text(None),
            (Value::Integer(None), "BLOB" | "BYTEA") => Value::Bytes(None),
            (value, _) => value,
        }
    }
}

fn names(columns: &[Declared]) -> String {
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    names.join(", ")
}

/// In the order of the key.
pub struct Pages<'a> {
    source: &'a Source,
    columns: &'a Columns,
    condition: String,
    /// Of one row, as SQL.
    size: String,
    after: Values,
}

impl Pages<'_> {
    /// Counts these bytes too, which are SQL, in each row's size.
    pub fn heavier_by(mut self, bytes: &str) -> Self {
        self.size = format!("{} + {bytes}", self.size);
        self
    }

    pub async fn next(&mut self) -> Result<Option<Vec<Values>>> {
        let sizes: Vec<i64> = self.source.read(self.select(&self.size, PAGE_ROWS)).await?;
        let mut total = 0;
        let has_room = |size: &&i64| {
            let had_room = total < PAGE_BYTES;
            total += *size;
            had_room
        };
        let count = sizes.iter().take_while(has_room).count();
        let select = self.select(&names(&self.columns.declared), count);
        let rows: Vec<Values> = self.source.read(select).await?;
        let Some(last) = rows.last() else {
            return Ok(None);
        };
        self.after = last[..self.columns.key().len()].to_vec();
        Ok(Some(rows))
    }

    fn select(&self, what: &str, limit: usize) -> Sql {
        let table = self.columns.table;
        let key = names(self.columns.key());
        let mut select = sql!(format!("SELECT {what} FROM {table} WHERE "));
        if !self.after.is_empty() {
            select = select.then(&format!("({key}) > "));
            select = select.list(self.after.iter().cloned()).then(" AND ");
        }
        let rest = format!("({}) ORDER BY {key} LIMIT ", self.condition);
        select.bind(&rest, limit)
    }
}
