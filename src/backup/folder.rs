//! Copies in a folder. Each is private, and synced before it gets its name. All functions block.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use super::CopyName;
use crate::support::disk::create_folder;
use crate::support::units::elapsed;

const PARTIAL: &str = ".partial";
/// A younger partial file may still be being written by another store's server.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

/// Lists the names of the plain files. A folder that does not exist yet has none.
pub fn list(folder: &Path) -> io::Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut names = Vec::new();
    for entry in entries {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            names.extend(entry.file_name().into_string());
        }
    }
    Ok(names)
}

pub fn put(folder: &Path, name: &CopyName, from: File) -> io::Result<()> {
    create_folder(folder)?;
    remove_abandoned(folder, name)?;
    let partial = folder.join(format!("{name}{PARTIAL}"));
    write(from, &partial)
        .and_then(|()| fs::rename(&partial, folder.join(name.to_string())))
        .inspect_err(|_| drop(fs::remove_file(&partial)))?;
    File::open(folder)?.sync_all()
}

fn write(mut from: File, path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)?;
    io::copy(&mut from, &mut file)?;
    file.sync_all()
}

/// Removes files that a crash left half written, which would keep erased leads for ever.
fn remove_abandoned(folder: &Path, next: &CopyName) -> io::Result<()> {
    let is_abandoned = |name: CopyName| {
        name.store == next.store || elapsed(name.made_at, next.made_at) > ABANDONED_AFTER
    };
    for file in list(folder)? {
        let partial = file.strip_suffix(PARTIAL).and_then(CopyName::parse);
        if partial.is_some_and(is_abandoned) {
            remove(folder, &file)?;
        }
    }
    Ok(())
}

pub fn remove(folder: &Path, file: &str) -> io::Result<()> {
    match fs::remove_file(folder.join(file)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
