//! The four kinds of file in which version 0.3 kept its state. A starting server turns them into
//! state files and removes them. A file that a running 0.3 server has locked waits for a later start.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use super::state::SlotContents;
use super::{Spool, files};
use crate::problem::format3;
use crate::problem::uptime::Span;

#[derive(Default)]
pub struct LegacyState {
    /// In the order of their numbers. The first also has all journals and all uptime.
    pub slots: Vec<SlotContents>,
    damaged_journals: Vec<Vec<u8>>,
    paths: Vec<PathBuf>,
}

/// The caller must hold the lock on the state folder.
pub fn convert(spool: &Spool) -> io::Result<()> {
    let legacy = read(spool)?;
    let mut number = 1;
    for contents in &legacy.slots {
        while spool.slot_path(number).try_exists()? {
            number += 1;
        }
        files::write(&spool.slot_path(number), &contents.to_bytes()?)?;
    }
    for bytes in &legacy.damaged_journals {
        spool.set_aside(bytes)?;
    }
    for path in &legacy.paths {
        files::unless_gone(fs::remove_file(path))?;
    }
    let journals = spool.state_folder().join("journals");
    files::remove_partial(&journals)?;
    // The folder stays if a running 0.3 server has a journal in it.
    let _ = fs::remove_dir(journals);
    Ok(())
}

/// Reads without creating or changing anything.
pub fn read(spool: &Spool) -> io::Result<LegacyState> {
    let mut legacy = LegacyState::default();
    let mut slots: BTreeMap<u32, SlotContents> = BTreeMap::new();
    for path in files::list(&spool.state_folder())? {
        if let Some(number) = number_in(&path, "mark-", "")
            && let Some((_lock, bytes)) = files::lock_and_read(&path)?
        {
            slots.entry(number).or_default().count = serde_json::from_slice(&bytes).ok();
            legacy.paths.push(path);
        } else if let Some(number) = number_in(&path, "alerts-", ".lock")
            && files::lock_and_read(&path)?.is_some()
        {
            let log_path = path.with_extension("json");
            let bytes = files::unless_gone(fs::read(&log_path))?.unwrap_or_default();
            let log = serde_json::from_slice(&bytes).unwrap_or_default();
            let ledger = serde_json::to_value(format3::ledger(log, Timestamp::now()))?;
            slots.entry(number).or_default().state.ledger = Some(ledger);
            legacy.paths.extend([log_path, path]);
        }
    }
    let mut journal = Vec::new();
    for path in files::list(&spool.state_folder().join("journals"))? {
        if let Some((_lock, bytes)) = files::lock_and_read(&path)? {
            match serde_json::from_slice::<Vec<Value>>(&bytes) {
                Ok(batches) => journal.extend(batches),
                Err(_) => legacy.damaged_journals.push(bytes),
            }
            legacy.paths.push(path);
        }
    }
    journal.iter_mut().for_each(format3::upgrade_parts);
    let mut uptime = Vec::new();
    for path in files::list(&spool.folder)? {
        if let Some(span) = uptime_span(&path) {
            uptime.push(span);
            legacy.paths.push(path);
        }
    }
    if !journal.is_empty() || !uptime.is_empty() {
        let first = &mut slots.entry(1).or_default().state;
        first.journal = journal;
        first.uptime = uptime;
    }
    legacy.slots = slots.into_values().collect();
    Ok(legacy)
}

fn number_in<T: std::str::FromStr>(path: &Path, prefix: &str, suffix: &str) -> Option<T> {
    let number = files::name_of(path).strip_prefix(prefix)?;
    number.strip_suffix(suffix)?.parse().ok()
}

/// The span began at the time in the file's name, and ended when the file was last modified.
fn uptime_span(path: &Path) -> Option<Span> {
    Some(Span {
        since: Timestamp::from_microsecond(number_in(path, "", "-0-0-0.uptime")?).ok()?,
        until: path.metadata().ok()?.modified().ok()?.try_into().ok()?,
    })
}
