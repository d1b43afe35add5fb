//! Talking to a database: one interface over the two drivers.

pub mod attachment;
mod deadline;
mod dialect;
mod postgres;
mod sqlite;

use anyhow::Result;

pub(in crate::store) use self::deadline::within;
use self::dialect::Dialect;
pub use self::sqlite::own_thread;
use super::row::{FromRow, Output};
use super::sql::Sql;
use crate::config::Location;

/// For each connection. A multi-row statement is a different one for each number of rows.
const CACHED_STATEMENTS: usize = 256;

pub(in crate::store) struct Connector {
    target: Target,
    pub dialect: &'static Dialect,
}

enum Target {
    Sqlite(Box<sqlite::Target>),
    Postgres(Box<postgres::Target>),
}

pub(in crate::store) enum Connection {
    Sqlite(sqlite::Connection),
    Postgres(postgres::Connection),
}

impl Connector {
    pub fn new(location: &Location) -> Result<Self> {
        let (target, dialect) = match location {
            Location::Memory => (
                Target::Sqlite(sqlite::Target::in_memory()?.into()),
                &sqlite::DIALECT,
            ),
            Location::Sqlite(path) => (
                Target::Sqlite(sqlite::Target::file(path)?.into()),
                &sqlite::DIALECT,
            ),
            Location::Postgres(url) => (
                Target::Postgres(Box::new(postgres::Target::new(url)?)),
                &postgres::DIALECT,
            ),
        };
        Ok(Self { target, dialect })
    }

    /// The files behind the database, where they are ours to look after.
    pub fn sqlite(&self) -> Option<&sqlite::Target> {
        match &self.target {
            Target::Sqlite(target) => Some(target),
            Target::Postgres(_) => None,
        }
    }

    pub async fn connect(&self) -> Result<Connection> {
        match &self.target {
            Target::Sqlite(target) => target.connect().await.map(Connection::Sqlite),
            Target::Postgres(target) => target.connect().await.map(Connection::Postgres),
        }
    }
}

impl Connection {
    /// Begins a transaction that writes.
    pub async fn begin(&mut self) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.begin().await,
            Self::Postgres(connection) => connection.begin().await,
        }
    }

    pub async fn commit(&mut self) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.commit().await,
            Self::Postgres(connection) => connection.script("COMMIT").await,
        }
    }

    pub async fn fetch<T: FromRow>(&mut self, sql: Sql) -> Result<Vec<T>> {
        self.execute(sql).await?.read()
    }

    /// A query by itself. PostgreSQL has our settings only within a transaction.
    pub async fn read<T: FromRow>(&mut self, sql: Sql) -> Result<Vec<T>> {
        let Self::Postgres(connection) = self else {
            return self.fetch(sql).await;
        };
        connection.begin().await?;
        let output = connection.execute(sql).await?;
        connection.script("COMMIT").await?;
        output.read()
    }

    /// Returns the number of rows changed.
    pub async fn run(&mut self, sql: Sql) -> Result<u64> {
        Ok(self.execute(sql).await?.changed)
    }

    async fn execute(&mut self, sql: Sql) -> Result<Output> {
        match self {
            Self::Sqlite(connection) => connection.execute(sql).await,
            Self::Postgres(connection) => connection.execute(sql).await,
        }
    }

    /// Runs statements that take no arguments.
    pub async fn script(&mut self, text: &str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.script(text).await,
            Self::Postgres(connection) => connection.script(text).await,
        }
    }
}
