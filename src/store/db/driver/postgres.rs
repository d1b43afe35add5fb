//! PostgreSQL, through sqlx.

use anyhow::{Result, anyhow, bail};
use futures_util::TryStreamExt;
use sqlx::postgres::{PgConnectOptions, PgConnection, PgRow};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Either, Executor, Row, TypeInfo};
use url::Url;

use super::CACHED_STATEMENTS;
use super::deadline::within;
use super::dialect::Dialect;
use crate::store::db::row::{Output, unexpected};
use crate::store::db::sql::Sql;
use crate::store::db::value::Value;
use crate::words::{Phrase, StoreFault, phrase};

pub const DIALECT: Dialect = Dialect {
    has_one_writer: false,
    // The lock makes replicas that start together migrate one after another.
    begin_migration: "SELECT pg_advisory_xact_lock(7318226151);
                      SET LOCAL idle_in_transaction_session_timeout = 0;
                      SET LOCAL enable_seqscan = on",
    lock_leads: "LOCK TABLE leads IN SHARE ROW EXCLUSIVE MODE",
    for_update: " FOR UPDATE",
    skip_locked: " FOR UPDATE SKIP LOCKED",
};

/// The timeouts free the rows that a frozen replica holds. `enable_seqscan` prevents a scan of the
/// whole table: that is the best plan for an empty queue, and stays cached once the queue has
/// grown. It does so by making such plans look costly, which would set off `jit` and parallel
/// workers for those that have no other way.
///
/// They are local to the transaction, because a pooler may give the session to anyone after it.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
                     SET LOCAL synchronous_commit = on; SET LOCAL client_min_messages = error;
                     SET LOCAL lock_timeout = '8s'; SET LOCAL idle_in_transaction_session_timeout = '5s';
                     SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
                     SET LOCAL max_parallel_workers_per_gather = 0";
const CONNECT_WITHIN: std::time::Duration = std::time::Duration::from_secs(5);

pub struct Target(PgConnectOptions);

pub struct Connection(PgConnection);

impl Target {
    pub fn new(url: &Url) -> Result<Self> {
        Ok(Self(
            PgConnectOptions::from_url(url)
                .map_err(plain)?
                .statement_cache_capacity(CACHED_STATEMENTS)
                // PgBouncer refuses this startup parameter, and we store no floats.
                .extra_float_digits(None)
                .disable_statement_logging(),
        ))
    }

    pub async fn connect(&self) -> Result<Connection> {
        let connect = async { self.0.connect().await.map(Connection).map_err(plain) };
        within(CONNECT_WITHIN, connect).await
    }
}

impl Connection {
    pub async fn begin(&mut self) -> Result<()> {
        self.script(BEGIN).await
    }

    pub async fn script(&mut self, text: &str) -> Result<()> {
        self.0
            .execute(sqlx::raw_sql(AssertSqlSafe(text)))
            .await
            .map(drop)
            .map_err(plain)
    }

    pub async fn execute(&mut self, sql: Sql) -> Result<Output> {
        let mut query = sqlx::query(AssertSqlSafe(sql.text));
        for argument in sql.arguments {
            query = match argument {
                Value::Integer(number) => query.bind(number),
                Value::Text(text) => query.bind(text),
                Value::Bytes(bytes) => query.bind(bytes),
            };
        }
        let mut results = self.0.fetch_many(query);
        let mut output = Output::default();
        while let Some(result) = results.try_next().await.map_err(plain)? {
            match result {
                Either::Left(done) => output.changed += done.rows_affected(),
                Either::Right(row) => {
                    if output.rows.is_empty() {
                        let names = row.columns().iter().map(|column| column.name().to_owned());
                        output.columns = names.collect();
                    }
                    output.rows.push(read(&row)?);
                }
            }
        }
        Ok(output)
    }
}

fn read(row: &PgRow) -> Result<Vec<Value>> {
    let mut values = Vec::with_capacity(row.len());
    for (index, column) in row.columns().iter().enumerate() {
        let value = match column.type_info().name() {
            "TEXT" => row.try_get(index).map(Value::Text),
            "BYTEA" => row.try_get(index).map(Value::Bytes),
            // Unchecked, so that it reads an integer of any width.
            "INT2" | "INT4" | "INT8" => row.try_get_unchecked(index).map(Value::Integer),
            _ => bail!(unexpected(column.name())),
        };
        values.push(value.map_err(plain)?);
    }
    Ok(values)
}

/// sqlx repeats its message in each of an error's sources.
fn plain(error: sqlx::Error) -> anyhow::Error {
    match error {
        // The codes of damaged data and of a damaged index.
        sqlx::Error::Database(error)
            if matches!(error.code().as_deref(), Some("XX001" | "XX002")) =>
        {
            StoreFault::Damaged(error.message().into()).into()
        }
        // A table is missing.
        sqlx::Error::Database(error) if error.code().as_deref() == Some("42P01") => {
            StoreFault::Replaced.into()
        }
        sqlx::Error::Database(error) => {
            let said = Phrase::quotation(error.message());
            match error.code().as_deref() {
                // A prepared statement is there twice, or not at all.
                Some("42P05" | "26000") => said.and(phrase!("db-pooler")).into(),
                Some("42501") if error.message().contains("public") => {
                    said.and(phrase!("db-no-right-to-create")).into()
                }
                _ => anyhow!("{}", error.message()),
            }
        }
        other => anyhow!("{other}"),
    }
}
