//! Creating and migrating the schema. A released migration is never edited; a change adds one.

mod format4;

use anyhow::{Result, bail, ensure};

use super::db::driver::Connection;
use super::db::sql::sql;
use super::file::copies::{keep_temporary_files_in, require_room};
use crate::config::Location;
use crate::store::Store;
use crate::support::disk::folder_of;
use crate::words::{Explain, StoreFault, phrase};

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
    Migration {
        sqlite: include_str!("4.sqlite.sql"),
        postgres: include_str!("4.postgres.sql"),
        common: include_str!("4.common.sql"),
    },
];

const CREATE_VERSIONS: &str =
    "CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)";
const VERSION: &str = "SELECT COALESCE(MAX(version), 0) FROM schema_versions";

impl Store {
    /// One transaction, so that a failure at any point leaves the old format as it was.
    pub(in crate::store) async fn migrate(&self) -> Result<()> {
        // This has a connection of its own, because it may take longer than a write is allowed.
        let mut connection = self.connector.connect().await?;
        if let Location::Sqlite(path) = &self.location {
            keep_temporary_files_in(&mut connection, folder_of(path)).await?;
        }
        connection.begin().await?;
        let dialect = self.connector.dialect;
        connection.script(dialect.begin_migration).await?;
        connection.script(CREATE_VERSIONS).await?;
        let version = known_version(&connection.fetch(sql!(VERSION)).await?)?;
        if let Location::Sqlite(path) = &self.location
            && (1..MIGRATIONS.len()).contains(&version)
        {
            require_room(&mut connection, folder_of(path))
                .await
                .explain(phrase!("db-cannot-migrate"))?;
        }
        for (number, migration) in (1..).zip(MIGRATIONS).skip(version) {
            self.apply(&mut connection, number, migration).await?;
        }
        connection.commit().await
    }

    async fn apply(
        &self,
        connection: &mut Connection,
        number: usize,
        migration: &Migration,
    ) -> Result<()> {
        let own = match self.location {
            Location::Postgres(_) => migration.postgres,
            Location::Sqlite(_) | Location::Memory => migration.sqlite,
        };
        connection.script(own).await?;
        connection.script(migration.common).await?;
        if number == 4 {
            format4::finish(connection).await?;
        }
        let note = sql!("INSERT INTO schema_versions VALUES ($1)", number);
        connection.run(note).await.map(drop)
    }

    pub(in crate::store) async fn schema_version(&self) -> Result<usize> {
        let mut connection = self.connector.connect().await?;
        match connection.read(sql!(VERSION)).await {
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

/// Makes an empty SQLite store of this version.
pub(in crate::store) async fn create_sqlite(store: &Store, version: i64) -> Result<()> {
    let mut connection = store.connector.connect().await?;
    connection.begin().await?;
    connection.script(CREATE_VERSIONS).await?;
    for (number, migration) in (1..=known_version(&[version])?).zip(MIGRATIONS) {
        store.apply(&mut connection, number, migration).await?;
    }
    connection.commit().await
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
