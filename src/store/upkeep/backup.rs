//! A consistent copy of a SQLite store, made while the server runs.

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::copies::{CopyLock, remove_copy};
use crate::config::Location;
use crate::store::Store;
use crate::store::db::sql::sql;
use crate::support::disk::folder_of;

const WAIT_FOR_ANOTHER: Duration = Duration::from_hours(1);

impl Store {
    /// Half a backup must not be mistaken for a whole one, so it gets its name last.
    pub async fn backup(&self, path: &Path) -> Result<()> {
        let _lock = CopyLock::take(self.sqlite_file()?, WAIT_FOR_ANOTHER).await?;
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists; name a new file",
            path.display()
        );
        let partial = path.with_added_extension("partial");
        remove_copy(&partial)?;
        self.copy_to(&partial).await?;
        fs::rename(partial, path)?;
        Ok(File::open(folder_of(path))?.sync_all()?)
    }

    /// A backup that is gone once it is closed. It is made beside the store, since it is as large
    /// and as private.
    pub async fn nameless_backup(&self) -> Result<File> {
        let lock = CopyLock::take(self.sqlite_file()?, WAIT_FOR_ANOTHER).await?;
        let file = self.copy_to(&lock.outgoing).await?;
        remove_copy(&lock.outgoing)?;
        Ok(file)
    }

    async fn copy_to(&self, path: &Path) -> Result<File> {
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
            anyhow::Ok(file.sync_all()?)
        };
        copy.await
            .inspect_err(|_| drop(remove_copy(path)))
            .context("the backup failed")?;
        Ok(file)
    }

    fn sqlite_file(&self) -> Result<&Path> {
        match &self.location {
            Location::Sqlite(path) => Ok(path),
            _ => bail!("`backup` copies SQLite; for PostgreSQL use pg_dump"),
        }
    }
}
