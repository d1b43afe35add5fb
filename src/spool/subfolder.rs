//! Files in the spool's subfolders, where no version looks for verified leads.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::support::disk;

const PARTIAL: &str = "partial";

/// `None` for what is not there: another process may remove a file at any time.
pub fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// Synced before it gets its name. The file stays locked for as long as it is kept open.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    disk::create_folder(folder)?;
    let partial = folder.join(format!("{}.{PARTIAL}", fastrand::u64(..)));
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(&partial)?;
    let mut write = || {
        file.lock()?;
        file.write_all(bytes)?;
        file.sync_data()?;
        fs::rename(&partial, path)?;
        File::open(folder)?.sync_all()
    };
    if let Err(error) = write() {
        // If this fails too, `remove_partial` gets it.
        let _ = fs::remove_file(&partial);
        return Err(error);
    }
    Ok(file)
}

/// Opens a file to read and append. `None` if it has gone, or somebody else has it.
pub fn lock(path: &Path) -> io::Result<Option<File>> {
    let Some(file) = unless_gone(OpenOptions::new().read(true).append(true).open(path))? else {
        return Ok(None);
    };
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        locked => locked?,
    }
    Ok(disk::is_at(&file, path)?.then_some(file))
}

/// All but the files that are being written.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = list_all(folder)?;
    paths.retain(|path| !is_partial(path));
    Ok(paths)
}

/// Removes what a crash has left half written.
pub fn remove_partial(folder: &Path) -> io::Result<()> {
    for path in list_all(folder)? {
        if is_partial(&path)
            && let Some(_locked) = lock(&path)?
        {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn is_partial(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == PARTIAL)
}

fn list_all(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listing = unless_gone(folder.read_dir())?.into_iter().flatten();
    listing.map(|file| Ok(file?.path())).collect()
}
