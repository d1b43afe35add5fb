//! Whole copies of SQLite's file, made beside it. One that is cut short would keep erased leads.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::config::Location;
use crate::store::db::driver::Connection;
use crate::store::db::sql::sql;
use crate::store::{Scratch, Store};
use crate::support::disk::folder_of;
use crate::words::{Explain, Phrase, phrase};

/// Held by whoever copies or rebuilds the file. So any copy that its holder finds is left over.
pub(in crate::store) struct CopyLock {
    _folder: File,
    /// The name to give a copy.
    pub outgoing: PathBuf,
}

impl CopyLock {
    pub async fn take(store: &Path, patience: Duration) -> Result<Self> {
        let started = Instant::now();
        loop {
            if let Some(lock) = Self::try_take(store)? {
                return Ok(lock);
            }
            ensure!(started.elapsed() < patience, phrase!("copy-under-way"));
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }

    /// Removes what earlier holders left. `None` if there is a holder now.
    fn try_take(store: &Path) -> Result<Option<Self>> {
        let folder = File::open(folder_of(store))?;
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        let outgoing = store.with_added_extension("outgoing");
        remove_copy(&outgoing).explain_with(|| {
            phrase!(
                "copy-cannot-remove",
                path = Phrase::verbatim(outgoing.display())
            )
        })?;
        Scratch::remove_leftovers(folder_of(store)).explain_with(|| {
            let folder = Phrase::verbatim(folder_of(store).display());
            phrase!("restore-leftover", folder = folder)
        })?;
        Ok(Some(Self {
            _folder: folder,
            outgoing,
        }))
    }
}

impl Drop for CopyLock {
    fn drop(&mut self) {
        // The next holder reports a copy that cannot be removed.
        let _ = remove_copy(&self.outgoing);
    }
}

/// What SQLite sorts or rebuilds is as large and as private as the store, so it goes in the store's
/// folder.
pub(in crate::store) async fn keep_temporary_files_in(
    connection: &mut Connection,
    folder: &Path,
) -> Result<()> {
    let folder = folder.to_string_lossy().replace('\'', "''");
    let script = format!("PRAGMA temp_store_directory = '{folder}'; PRAGMA temp_store = FILE");
    connection.script(&script).await
}

/// Fails unless the disk has room for twice the store's size.
pub(in crate::store) async fn require_room(
    connection: &mut Connection,
    folder: &Path,
) -> Result<()> {
    let in_use = "SELECT (page_count - freelist_count) * page_size
                  FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()";
    let in_use: Vec<i64> = connection.fetch(sql!(in_use)).await?;
    let needed = in_use.iter().sum::<i64>().unsigned_abs() * 2;
    let disk = rustix::fs::statvfs(folder)?;
    // Running out halfway would leave no room for arriving leads either.
    ensure!(
        disk.f_bavail.saturating_mul(disk.f_frsize) > needed,
        phrase!(
            "scrub-needs-space",
            size = Phrase::verbatim(needed.div_ceil(1_000_000))
        )
    );
    Ok(())
}

/// With its journal, if they are there.
pub(in crate::store) fn remove_copy(path: &Path) -> io::Result<()> {
    let mut journal = path.as_os_str().to_owned();
    journal.push("-journal");
    for file in [path, journal.as_ref()] {
        match fs::remove_file(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed?,
        }
    }
    Ok(())
}

impl Store {
    /// Returns false, and removes nothing, while the file is being copied or rebuilt.
    pub async fn remove_leftover_copies(&self) -> Result<bool> {
        let Location::Sqlite(path) = self.location.clone() else {
            return Ok(true);
        };
        let lock = tokio::task::spawn_blocking(move || CopyLock::try_take(&path)).await??;
        Ok(lock.is_some())
    }
}
