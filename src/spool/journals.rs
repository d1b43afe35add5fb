//! One file for each process's journal. A process holds a lock on its own for as long as it lives.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use super::Spool;
use super::subfolder::{self, unless_gone};

const FOLDER: &str = "state/journals";

/// The journal of a process that has ended, locked by this one.
pub struct Abandoned {
    pub bytes: Vec<u8>,
    path: PathBuf,
    _lock: File,
}

impl Abandoned {
    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }
}

impl Spool {
    /// The file stays locked for as long as it is kept open.
    pub fn write_journal(&self, writer: i64, bytes: &[u8]) -> io::Result<File> {
        self.hold_folder()?;
        subfolder::write(&self.journal_path(writer), bytes)
    }

    pub fn remove_journal(&self, writer: i64) -> io::Result<()> {
        unless_gone(fs::remove_file(self.journal_path(writer))).map(drop)
    }

    pub fn journals(&self) -> io::Result<Vec<Vec<u8>>> {
        let mut journals = Vec::new();
        for path in subfolder::list(&self.folder.join(FOLDER))? {
            journals.extend(unless_gone(fs::read(path))?);
        }
        Ok(journals)
    }

    pub fn abandoned_journals(&self) -> io::Result<Vec<Abandoned>> {
        let folder = self.folder.join(FOLDER);
        subfolder::remove_partial(&folder)?;
        let mut abandoned = Vec::new();
        for path in subfolder::list(&folder)? {
            if let Some(mut file) = subfolder::lock(&path)? {
                let mut bytes = Vec::new();
                file.read_to_end(&mut bytes)?;
                abandoned.push(Abandoned {
                    bytes,
                    path,
                    _lock: file,
                });
            }
        }
        Ok(abandoned)
    }

    fn journal_path(&self, writer: i64) -> PathBuf {
        self.folder.join(FOLDER).join(format!("{writer}.json"))
    }
}
