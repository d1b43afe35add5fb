//! A private folder in which a copy is unpacked. One that stayed would keep erased leads.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::support::disk;

const PREFIX: &str = ".restoring-";

/// Removed when it is dropped. Its lock tells it from one that a killed process left.
pub struct Scratch {
    folder: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn new(parent: &Path) -> io::Result<Self> {
        disk::create_folder(parent)?;
        Self::remove_leftovers(parent)?;
        let folder = parent.join(format!("{PREFIX}{:016x}", fastrand::u64(..)));
        DirBuilder::new().mode(0o700).create(&folder)?;
        let lock = File::open(&folder)?;
        lock.lock()?;
        Ok(Self {
            folder,
            _lock: lock,
        })
    }

    pub fn database(&self) -> PathBuf {
        self.folder.join("leads.db")
    }

    pub fn create_database(&self) -> io::Result<File> {
        create(&self.database())
    }

    pub fn create_log(&self) -> io::Result<File> {
        create(&self.folder.join("leads.db-wal"))
    }

    pub fn remove_leftovers(parent: &Path) -> io::Result<()> {
        if !parent.is_dir() {
            return Ok(());
        }
        for entry in fs::read_dir(parent)? {
            let entry = entry?;
            if !entry.file_name().to_string_lossy().starts_with(PREFIX) {
                continue;
            }
            match remove_unless_locked(&entry.path()) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                removed => removed?,
            }
        }
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What stays is a leftover.
        let _ = fs::remove_dir_all(&self.folder);
    }
}

fn create(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true).mode(0o600).open(path)
}

fn remove_unless_locked(folder: &Path) -> io::Result<()> {
    match File::open(folder)?.try_lock() {
        Ok(()) => fs::remove_dir_all(folder),
        Err(fs::TryLockError::WouldBlock) => Ok(()),
        Err(fs::TryLockError::Error(error)) => Err(error),
    }
}
