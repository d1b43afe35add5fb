//! The newest backup of a lost machine, read without the receiver's help.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::lead_log::LeadLog;
use crate::support::{Site, StoreFile, run};

pub struct LastCopy {
    path: PathBuf,
}

impl LastCopy {
    pub fn exists(folder: &Path) -> bool {
        newest(folder).is_some()
    }

    pub fn unpack(folder: &Path, path: PathBuf) -> Self {
        run(Command::new("gunzip")
            .stdin(File::open(newest(folder).unwrap()).unwrap())
            .stdout(File::create(&path).unwrap()));
        Self { path }
    }

    /// From then on, no report excuses their loss.
    pub fn mark_leads(&self, log: &LeadLog) {
        let mut undelivered = 0;
        for number in StoreFile::open(&self.path).ids_outside(["stored", "hotel"]) {
            let entry = &mut log.records().entries[number as usize];
            entry.is_backed_up = true;
            undelivered += usize::from(entry.delivered.is_none());
        }
        assert!(undelivered > 0, "nothing depends on the copy");
    }

    pub fn leads_missing_from(&self, site: &Site) -> i64 {
        site.file().leads_lacking_from(&self.path)
    }
}

fn newest(folder: &Path) -> Option<PathBuf> {
    copies_in(folder).pop_last()
}

pub fn copies_in(folder: &Path) -> BTreeSet<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files
        .map(|file| file.path())
        .filter(|path| path.to_str().unwrap().ends_with(".db.gz"))
        .collect()
}
