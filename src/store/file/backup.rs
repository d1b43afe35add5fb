//! A consistent copy of a SQLite store, made while the server runs.

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::copies::{CopyLock, remove_copy, require_room};
use crate::config::Location;
use crate::store::Store;
use crate::store::db::driver::Connector;
use crate::store::db::sql::sql;
use crate::store::state::ID;
use crate::support::disk::folder_of;
use crate::words::{Explain, Phrase, phrase};

const WAIT_FOR_ANOTHER: Duration = Duration::from_hours(1);

/// Neither file has a name, so each is gone once it is closed.
pub struct CheckedCopy {
    pub store_id: String,
    pub file: File,
    /// Empty, for packing the copy into.
    pub scratch: File,
}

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
        let file = self.copy_to(&partial).await?;
        file.sync_all()
            .inspect_err(|_| drop(remove_copy(&partial)))?;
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

    /// A nameless backup in which SQLite finds no fault.
    pub async fn checked_copy(&self) -> Result<CheckedCopy> {
        let path = self.sqlite_file()?;
        let lock = CopyLock::take(path, WAIT_FOR_ANOTHER).await?;
        require_room(&mut self.connector.connect().await?, folder_of(path))
            .await
            .explain(phrase!("backup-cannot-copy"))?;
        let scratch = create_private(&lock.outgoing)?;
        remove_copy(&lock.outgoing)?;
        let file = self.copy_to(&lock.outgoing).await?;
        let location = Location::Sqlite(lock.outgoing.clone());
        let mut copy = Connector::new(&location)?.connect().await?;
        // Once it has begun to read, SQLite needs the name no more, and an erasure need not wait.
        copy.script("BEGIN").await?;
        let store_id = copy.fetch(sql!(ID)).await?.pop().unwrap_or_default();
        remove_copy(&lock.outgoing)?;
        drop(lock);
        let faults: Vec<String> = copy.fetch(sql!("PRAGMA quick_check(1)")).await?;
        ensure!(
            faults == ["ok"],
            phrase!(
                "backup-copy-damaged",
                error = Phrase::quotation(faults.concat())
            )
        );
        Ok(CheckedCopy {
            store_id,
            file,
            scratch,
        })
    }

    /// Does not sync the copy: that would hold up the syncs of arriving leads.
    async fn copy_to(&self, path: &Path) -> Result<File> {
        let file = create_private(path)?;
        let copy = async {
            let target = std::path::absolute(path)?;
            let mut connection = self.connector.connect().await?;
            connection.script("PRAGMA synchronous = OFF").await?;
            let copy = sql!("VACUUM INTO $1", &*target.to_string_lossy());
            let copied = connection.run(copy).await;
            // Closing the connection may fold the log into the store's own file.
            connection.script("PRAGMA synchronous = FULL").await?;
            copied
        };
        copy.await
            .inspect_err(|_| drop(remove_copy(path)))
            .explain(phrase!("backup-cannot-copy"))?;
        Ok(file)
    }

    fn sqlite_file(&self) -> Result<&Path> {
        match &self.location {
            Location::Sqlite(path) => Ok(path),
            _ => bail!("`backup` copies SQLite; for PostgreSQL use pg_dump"),
        }
    }
}

fn create_private(path: &Path) -> Result<File> {
    let file = OpenOptions::new()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path);
    let path = path.display();
    file.explain_with(|| phrase!("backup-cannot-create", path))
}
