//! The newest backup of a lost machine, read without the receiver's help.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use rusqlite::Connection;

use super::lead_log::LeadLog;
use crate::support::{Site, run};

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
        let copy = Connection::open(&self.path).unwrap();
        let numbers = "SELECT CAST(id AS INTEGER) FROM leads WHERE form <> 'stored'";
        let mut numbers = copy.prepare(numbers).unwrap();
        let mut undelivered = 0;
        for number in numbers.query_map([], |row| row.get::<_, u32>(0)).unwrap() {
            let entry = &mut log.records().entries[number.unwrap() as usize];
            entry.is_backed_up = true;
            undelivered += usize::from(entry.delivered.is_none());
        }
        assert!(undelivered > 0, "nothing depends on the copy");
    }

    pub fn leads_missing_from(&self, site: &Site) -> i64 {
        let store = site.sqlite();
        let path = self.path.to_str().unwrap();
        store.execute("ATTACH ?1 AS copy", [path]).unwrap();
        let missing = "SELECT COUNT(*) FROM copy.leads AS old WHERE NOT EXISTS (
                           SELECT 1 FROM main.leads
                           WHERE form = old.form AND id = old.id AND body IS old.body)";
        store.query_one(missing, [], |row| row.get(0)).unwrap()
    }
}

fn newest(folder: &Path) -> Option<PathBuf> {
    let files = fs::read_dir(folder).ok()?.flatten();
    files
        .map(|file| file.path())
        .filter(|path| path.to_str().unwrap().ends_with(".db.gz"))
        .max()
}
