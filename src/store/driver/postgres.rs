//! PostgreSQL, through sqlx.

use anyhow::{Result, anyhow};
use futures_util::TryStreamExt;
use sqlx::postgres::{PgConnectOptions, PgConnection, PgRow};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Either, Executor, Row, TypeInfo};
use url::Url;

use super::{Dialect, Output};
use crate::store::sql::Sql;
use crate::store::value::Value;

pub const DIALECT: Dialect = Dialect {
    prepare: "SELECT 1",
    lock_schema: "SELECT pg_advisory_xact_lock(7318226151)",
    skip_locked: " FOR UPDATE SKIP LOCKED",
};

/// The timeouts free the rows that a frozen replica holds. Without the planner's settings, a plan
/// cached while the queue was empty goes on reading the whole table once it has grown.
const SETTINGS: &str = "SET synchronous_commit = on; SET client_min_messages = error;
                        SET lock_timeout = '8s'; SET idle_in_transaction_session_timeout = '5s';
                        SET enable_seqscan = off; SET jit = off";

const CONNECT_WITHIN: std::time::Duration = std::time::Duration::from_secs(5);

pub struct Target(PgConnectOptions);

pub struct Connection(PgConnection);

impl Target {
    pub fn new(url: &Url) -> Result<Self> {
        Ok(Self(
            PgConnectOptions::from_url(url)
                .map_err(plain)?
                .disable_statement_logging(),
        ))
    }

    pub async fn connect(&self) -> Result<Connection> {
        crate::store::within(CONNECT_WITHIN, async {
            let mut connection = Connection(self.0.connect().await.map_err(plain)?);
            connection.script(SETTINGS).await?;
            Ok(connection)
        })
        .await
    }
}

impl Connection {
    pub async fn script(&mut self, text: &str) -> Result<()> {
        self.0
            .execute(sqlx::raw_sql(AssertSqlSafe(text)))
            .await
            .map(drop)
            .map_err(plain)
    }

    pub async fn execute(&mut self, sql: Sql) -> Result<Output> {
        let query = sql.arguments.into_iter().fold(
            sqlx::query(AssertSqlSafe(sql.text)),
            |query, argument| match argument {
                Value::Integer(number) => query.bind(number),
                Value::Text(text) => query.bind(text),
                Value::Bytes(bytes) => query.bind(bytes),
            },
        );
        let mut results = self.0.fetch_many(query);
        let mut output = Output::default();
        while let Some(result) = results.try_next().await.map_err(plain)? {
            match result {
                Either::Left(done) => output.changed += done.rows_affected(),
                Either::Right(row) => output.rows.push(read(&row).map_err(plain)?),
            }
        }
        Ok(output)
    }
}

fn read(row: &PgRow) -> sqlx::Result<Vec<Value>> {
    let values =
        row.columns()
            .iter()
            .enumerate()
            .map(|(index, column)| match column.type_info().name() {
                "TEXT" => row.try_get(index).map(Value::Text),
                "BYTEA" => row.try_get(index).map(Value::Bytes),
                // Unchecked, so that it reads an integer of any width.
                _ => row.try_get_unchecked(index).map(Value::Integer),
            });
    values.collect()
}

/// sqlx repeats its message in each of an error's sources.
fn plain(error: sqlx::Error) -> anyhow::Error {
    match error {
        sqlx::Error::Database(error) => anyhow!("{}", error.message()),
        other => anyhow!("{other}"),
    }
}
