//! A server's hold on SQLite's files.
//!
//! SQLite goes on committing to a file that was deleted or replaced, and would replay the old
//! file's log into the new one. This notices, and clears the way for a fresh start.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

use crate::support::disk::{self, Identity, folder_of};
use crate::words::{Phrase, StoreFault, phrase};

/// Where the header says which journal is in use, and what it says for a write-ahead log.
pub const JOURNAL_OFFSET: u64 = 18;
pub const WRITE_AHEAD: [u8; 2] = [2, 2];

pub struct Attachment {
    path: PathBuf,
    /// While this is open, SQLite keeps the same log and index, whichever other connections close.
    anchor: Mutex<rusqlite::Connection>,
    companions: Vec<Companion>,
    /// Closing any descriptor of a file drops the process's locks on it, so this goes last.
    database: File,
}

/// The log or its index.
struct Companion {
    path: PathBuf,
    identity: Identity,
}

impl Attachment {
    /// `anchor` must have read from `database`, in write-ahead mode.
    pub fn new(path: &Path, database: File, anchor: rusqlite::Connection) -> io::Result<Self> {
        let mut companions = Vec::new();
        for suffix in ["-wal", "-shm"] {
            // SQLite puts them beside the file that a link leads to.
            let path = with_suffix(&path.canonicalize()?, suffix);
            let identity = Identity::of(&path.metadata()?);
            companions.push(Companion { path, identity });
        }
        Ok(Self {
            path: path.to_owned(),
            anchor: Mutex::new(anchor),
            companions,
            database,
        })
    }

    /// Whether what is committed now will be there after a restart.
    pub fn is_in_place(&self) -> io::Result<bool> {
        for companion in &self.companions {
            if !companion.identity.is_at(&companion.path)? {
                return Ok(false);
            }
        }
        Ok(disk::is_at(&self.database, &self.path)? && !self.is_overwritten()?)
    }

    /// A backup uses no log, so one that was copied over the file shows in the header.
    fn is_overwritten(&self) -> io::Result<bool> {
        let mut journal = [0; 2];
        self.database.read_at(&mut journal, JOURNAL_OFFSET)?;
        Ok(journal != WRITE_AHEAD)
    }

    /// Leaves at the path nothing that the old connections could still write to.
    pub fn release(&self) -> io::Result<()> {
        if !self.is_overwritten()? {
            // A file that was only moved gets its last leads. A deleted one is past caring.
            let _ = self
                .anchor
                .lock()
                .execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        }
        if disk::is_at(&self.database, &self.path)? {
            self.replace_with_copy()?;
        }
        for companion in &self.companions {
            if companion.identity.is_at(&companion.path)? {
                fs::remove_file(&companion.path)?;
            }
        }
        Ok(())
    }

    fn replace_with_copy(&self) -> io::Result<()> {
        let path = self.path.canonicalize()?;
        wait_until_still(&path)?;
        let copy = with_suffix(&path, "-copy");
        fs::copy(&path, &copy)?;
        File::open(&copy)?.sync_all()?;
        fs::rename(copy, path)
    }
}

/// A restore may still be writing the file.
pub fn wait_until_still(path: &Path) -> io::Result<()> {
    let modified = || match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        metadata => metadata?.modified().map(Some),
    };
    loop {
        let before = modified()?;
        std::thread::sleep(Duration::from_secs(1));
        if modified()? == before {
            return Ok(());
        }
    }
}

/// Opens or creates the file, for its owner's eyes only, where SQLite can write beside it.
pub fn open_file(path: &Path) -> Result<File> {
    let folder = folder_of(path);
    let open = || -> io::Result<File> {
        disk::create_folder(folder)?;
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?;
        OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path)
    };
    let error = match open() {
        Ok(file) => return Ok(file),
        Err(error) => error,
    };
    let user = rustix::process::getuid().as_raw();
    let group = rustix::process::getgid().as_raw();
    let folder = folder.display();
    let remedy = match error.kind() {
        ErrorKind::PermissionDenied => phrase!("db-change-owner", user, group, folder),
        _ => phrase!("db-change-folder"),
    };
    let path = path.display();
    let message = phrase!(
        "db-unwritable",
        user,
        path,
        folder,
        error = Phrase::quotation(error),
        remedy = remedy
    );
    Err(StoreFault::Unwritable(message).into())
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
