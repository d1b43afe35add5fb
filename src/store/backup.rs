//! A consistent copy of a SQLite store, made while the server runs.

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Store;
use super::sql::sql;
use crate::config::Location;
use crate::disk::folder_of;

impl Store {
    pub async fn backup(&self, path: &Path) -> Result<File> {
        self.sqlite_file()?;
        let file = OpenOptions::new()
            .read(true)
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(path);
        let file = file.with_context(|| {
            format!(
                "cannot create {}; name a new file in a writable folder",
                path.display()
            )
        })?;
        let copy = async {
            let target = std::path::absolute(path)?;
            let mut connection = self.connector.connect().await?;
            connection
                .run(sql!("VACUUM INTO $1", &*target.to_string_lossy()))
                .await?;
            file.sync_all()?;
            anyhow::Ok(File::open(folder_of(path))?.sync_all()?)
        };
        // Half a backup must not be mistaken for a whole one.
        copy.await
            .inspect_err(|_| drop(fs::remove_file(path)))
            .context("the backup failed")?;
        Ok(file)
    }

    /// A backup that is gone once it is closed. It is made beside the store, since it is as large
    /// and as private.
    pub async fn nameless_backup(&self) -> Result<File> {
        let store = self.sqlite_file()?;
        // One at a time and under one name, so that each clears away one that was cut short.
        let folder = File::open(folder_of(store))?;
        folder.lock()?;
        let path = store.with_added_extension("outgoing");
        for leftover in [&path, &store.with_added_extension("outgoing-journal")] {
            if leftover.try_exists()? {
                fs::remove_file(leftover)?;
            }
        }
        let file = self.backup(&path).await?;
        fs::remove_file(path)?;
        Ok(file)
    }

    fn sqlite_file(&self) -> Result<&Path> {
        match &self.location {
            Location::Sqlite(path) => Ok(path),
            _ => bail!("`backup` copies SQLite; for PostgreSQL use pg_dump"),
        }
    }
}
