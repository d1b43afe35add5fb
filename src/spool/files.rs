//! Writing, locking and listing files in folders that several processes share.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::support::disk;

const PARTIAL: &str = "partial";

/// A synced and locked file under a temporary name, which is removed unless it is renamed.
pub struct Partial {
    pub file: File,
    path: TemporaryPath,
}

struct TemporaryPath(PathBuf);

impl Drop for TemporaryPath {
    fn drop(&mut self) {
        // After a rename nothing is there. Whatever else stays, `remove_partial` gets later.
        let _ = fs::remove_file(&self.0);
    }
}

impl Partial {
    pub fn write(folder: &Path, bytes: &[u8]) -> io::Result<Self> {
        let path = TemporaryPath(folder.join(format!("{}.{PARTIAL}", fastrand::u64(..))));
        let mut file = create_private(&path.0)?;
        file.lock()?;
        file.write_all(bytes)?;
        file.sync_data()?;
        Ok(Self { file, path })
    }

    /// The file stays locked for as long as the result is kept.
    pub fn rename(self, path: &Path) -> io::Result<File> {
        fs::rename(&self.path.0, path)?;
        Ok(self.file)
    }
}

pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true).mode(0o600).open(path)
}

/// Creates or replaces a file, so that a power cut leaves all of it or none.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = disk::folder_of(path);
    let _lock = Partial::write(folder, bytes)?.rename(path)?;
    File::open(folder)?.sync_all()
}

/// Gives `None` for what is not there, since another process may remove a file at any time.
pub fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// Gives `None` if somebody else has the lock, or if `path` no longer names the file.
pub fn try_lock(file: File, path: &Path) -> io::Result<Option<File>> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        locked => locked?,
    }
    Ok(disk::is_at(&file, path)?.then_some(file))
}

/// Gives `None` if the file has gone, or somebody else has its lock.
pub fn lock_and_read(path: &Path) -> io::Result<Option<(File, Vec<u8>)>> {
    // NFS grants an exclusive lock only on a file that is open for writing.
    let opened = OpenOptions::new().read(true).append(true).open(path);
    let Some(file) = unless_gone(opened.or_else(|_| File::open(path)))? else {
        return Ok(None);
    };
    let Some(mut file) = try_lock(file, path)? else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Some((file, bytes)))
}

/// Lists all but the files that are being written.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = list_all(folder)?;
    paths.retain(|path| !is_partial(path));
    Ok(paths)
}

/// Removes what a crash has left half written.
pub fn remove_partial(folder: &Path) -> io::Result<()> {
    for path in list_all(folder)? {
        if is_partial(&path)
            && let Some(_locked) = lock_and_read(&path)?
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

fn is_partial(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == PARTIAL)
}

pub fn list_all(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listing = unless_gone(folder.read_dir())?.into_iter().flatten();
    listing.map(|file| Ok(file?.path())).collect()
}
