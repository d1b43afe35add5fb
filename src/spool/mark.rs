//! The file that keeps the store's mark between a server's lives.
//!
//! Servers that share the folder each lock a file of their own.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;

use super::{Spool, subfolder};
use crate::store::Mark;
use crate::support::disk;

/// A mark is padded to this, so that one write replaces it whole.
const FILE_BYTES: usize = 128;

pub(super) struct MarkFile {
    path: PathBuf,
    file: File,
}

impl Spool {
    /// `None` if no server has left one.
    pub fn read_mark(&self) -> io::Result<Option<Mark>> {
        self.with_mark_file(|file| match io::read_to_string(file)?.as_str() {
            "" => Ok(None),
            json => Ok(Some(serde_json::from_str(json)?)),
        })
    }

    /// What a stopped server has left. It creates nothing, since a command may run as another user.
    pub fn left_mark(&self) -> Option<Mark> {
        let file = subfolder::lock(&self.mark_path(1)).ok()??;
        serde_json::from_reader(file).ok()
    }

    /// Not synced: an older mark still shows every loss up to it.
    pub fn note_mark(&self, mark: Mark) -> io::Result<()> {
        let line = format!("{:FILE_BYTES$}\n", serde_json::to_string(&mark)?);
        self.with_mark_file(|file| file.write_all_at(line.as_bytes(), 0))
    }

    fn with_mark_file<T>(&self, work: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        let mut held = self.mark_file.lock();
        let own = match held.take() {
            Some(own) if disk::is_at(&own.file, &own.path)? => own,
            _ => self.lock_a_mark_file()?,
        };
        work(&held.insert(own).file)
    }

    fn mark_path(&self, number: u32) -> PathBuf {
        self.folder.join(format!("state/mark-{number}"))
    }

    fn lock_a_mark_file(&self) -> io::Result<MarkFile> {
        self.hold_folder()?;
        let mut number = 1;
        loop {
            let path = self.mark_path(number);
            disk::create_folder(disk::folder_of(&path))?;
            let file = OpenOptions::new()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .mode(0o600)
                .open(&path)?;
            match file.try_lock() {
                Ok(()) => return Ok(MarkFile { path, file }),
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }
}
