//! What comes out of a statement: rows, read by the names of their columns.

use anyhow::{Result, ensure};

use super::value::{Column, Value};
use crate::words::{Explain, Phrase, phrase};

/// Lets a struct be read from the columns that are named like its fields.
macro_rules! from_row {
    ($type:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::store::db::row::FromRow for $type {
            fn from_row(mut row: $crate::store::db::row::Row<'_>) -> anyhow::Result<Self> {
                Ok(Self { $($field: row.take(stringify!($field))?),+ })
            }
        }
    };
}
pub(in crate::store) use from_row;

#[derive(Default)]
pub(in crate::store) struct Output {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub changed: u64,
}

impl Output {
    pub fn read<T: FromRow>(self) -> Result<Vec<T>> {
        let columns = &self.columns;
        let read = |values| T::from_row(Row { columns, values });
        self.rows.into_iter().map(read).collect()
    }
}

pub(in crate::store) struct Row<'a> {
    columns: &'a [String],
    values: Vec<Value>,
}

impl Row<'_> {
    pub fn take<T: Column>(&mut self, column: &str) -> Result<T> {
        let index = self.columns.iter().position(|name| name == column);
        let value = index
            .and_then(|index| self.values.get_mut(index))
            .explain_with(|| phrase!("db-no-column", column))?;
        T::read(std::mem::replace(value, Value::Integer(None))).explain_with(|| unexpected(column))
    }
}

pub(in crate::store) fn unexpected(column: &str) -> Phrase {
    phrase!("db-unexpected-type", column)
}

pub(in crate::store) trait FromRow: Sized {
    fn from_row(row: Row<'_>) -> Result<Self>;
}

/// A row of one column needs no name.
impl<T: Column> FromRow for T {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let columns = row.columns;
        ensure!(columns.len() == 1, phrase!("db-several-columns"));
        row.take(&columns[0])
    }
}

/// The values as they came, for copying a table.
impl FromRow for Vec<Value> {
    fn from_row(row: Row<'_>) -> Result<Self> {
        Ok(row.values)
    }
}
