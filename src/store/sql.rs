//! A statement with its arguments.

use std::fmt::Write;

use anyhow::Result;

use super::driver::Connection;
use super::value::{Row, Value};

/// `sql!("… $1 … $2", first, second)`. The text must be the program's own; values go in arguments.
macro_rules! sql {
    ($text:expr $(, $argument:expr)* $(,)?) => {
        $crate::store::sql::Sql { text: $text.into(), arguments: vec![$($argument.into()),*] }
    };
}
pub(super) use sql;

#[derive(Clone)]
pub(super) struct Sql {
    pub text: String,
    pub arguments: Vec<Value>,
}

impl Sql {
    pub fn then(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    /// Appends `text` and a placeholder for `argument`.
    pub fn bind(mut self, text: &str, argument: impl Into<Value>) -> Self {
        self.arguments.push(argument.into());
        let _infallible = write!(self.text, "{text}${}", self.arguments.len());
        self
    }

    /// Like `bind`, and nothing without an argument.
    pub fn filter(self, text: &str, argument: Option<impl Into<Value>>) -> Self {
        match argument {
            Some(argument) => self.bind(text, argument),
            None => self,
        }
    }

    /// Appends `($1, $2, …)`; the list must not be empty.
    pub fn list(self, items: impl IntoIterator<Item: Into<Value>>) -> Self {
        let separators = std::iter::once("(").chain(std::iter::repeat(","));
        separators
            .zip(items)
            .fold(self, |sql, (before, item)| sql.bind(before, item))
            .then(")")
    }

    /// Appends `VALUES (…), (…)`; there must be a row.
    pub fn values(self, rows: impl IntoIterator<Item: IntoIterator<Item = Value>>) -> Self {
        let separators = std::iter::once(" VALUES ").chain(std::iter::repeat(","));
        separators
            .zip(rows)
            .fold(self, |sql, (before, row)| sql.then(before).list(row))
    }

    pub async fn fetch<T: Row>(self, connection: &mut Connection) -> Result<Vec<T>> {
        connection
            .execute(self)
            .await?
            .rows
            .into_iter()
            .map(T::read)
            .collect()
    }

    /// Returns the number of rows changed.
    pub async fn run(self, connection: &mut Connection) -> Result<u64> {
        Ok(connection.execute(self).await?.changed)
    }
}
