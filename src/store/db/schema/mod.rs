//! Creating and migrating the schema. A released migration is never edited; a change adds one.

use anyhow::{Result, bail, ensure};

use super::sql::sql;
use crate::config::Location;
use crate::store::Store;
use crate::words::{StoreFault, phrase};

struct Migration {
    sqlite: &'static str,
    postgres: &'static str,
    common: &'static str,
}

const MIGRATIONS: &[Migration] = &[
    Migration {
        sqlite: include_str!("1.sqlite.sql"),
        postgres: include_str!("1.postgres.sql"),
        common: include_str!("1.common.sql"),
    },
    Migration {
        sqlite: include_str!("2.sqlite.sql"),
        postgres: include_str!("2.postgres.sql"),
        common: include_str!("2.common.sql"),
    },
    Migration {
        sqlite: include_str!("3.sqlite.sql"),
        postgres: include_str!("3.postgres.sql"),
        common: include_str!("3.common.sql"),
    },
];

const CREATE_VERSIONS: &str =
    "CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)";
const VERSION: &str = "SELECT COALESCE(MAX(version), 0) FROM schema_versions";

impl Store {
    pub(in crate::store) async fn migrate(&self) -> Result<()> {
        let dialect = self.connector.dialect;
        // Not the writer: a migration may take longer than its statements are allowed.
        let mut connection = self.connector.connect().await?;

        connection.begin().await?;
        connection.script(dialect.lock_schema).await?;
        connection.script(CREATE_VERSIONS).await?;
        let version = known_version(&connection.fetch(sql!(VERSION)).await?)?;
        for (done, migration) in MIGRATIONS.iter().enumerate().skip(version) {
            let is_postgres = matches!(self.location, Location::Postgres(_));
            connection
                .script(if is_postgres {
                    migration.postgres
                } else {
                    migration.sqlite
                })
                .await?;
            connection.script(migration.common).await?;
            connection
                .run(sql!("INSERT INTO schema_versions VALUES ($1)", done + 1))
                .await?;
        }
        connection.commit().await
    }

    pub(in crate::store) async fn schema_version(&self) -> Result<usize> {
        let mut connection = self.connector.connect().await?;
        match connection.fetch(sql!(VERSION)).await {
            Ok(rows) => known_version(&rows),
            Err(error) if !matches!(StoreFault::of(&error), None | Some(StoreFault::Replaced)) => {
                Err(error)
            }
            Err(error) => bail!(StoreFault::NoStore(format!("{error:#}"))),
        }
    }

    pub(in crate::store) async fn require_current_schema(&self) -> Result<()> {
        let version = self.schema_version().await?;
        ensure!(version == MIGRATIONS.len(), phrase!("db-schema-older"));
        Ok(())
    }
}

/// Makes an empty SQLite store of this version, or of the current one.
pub(in crate::store) fn sqlite_script(version: Option<i64>) -> Result<String> {
    let version = version.map_or(Ok(MIGRATIONS.len()), |version| known_version(&[version]))?;
    let mut script = format!("{CREATE_VERSIONS};");
    for (number, migration) in (1..=version).zip(MIGRATIONS) {
        script += migration.sqlite;
        script += migration.common;
        script += &format!("INSERT INTO schema_versions VALUES ({number});");
    }
    Ok(script)
}

fn known_version(rows: &[i64]) -> Result<usize> {
    let version = usize::try_from(rows.first().copied().unwrap_or(0))?;
    ensure!(
        version <= MIGRATIONS.len(),
        StoreFault::NewerFormat {
            version,
            ours: MIGRATIONS.len()
        }
    );
    Ok(version)
}
