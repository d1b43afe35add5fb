//! A folder of verified leads that the store could not take at once.
//!
//! Each batch is one file, synced before it gets its final name and never changed afterwards.
//! Whoever writes or drains a file holds a lock on it, so processes may share the folder.

mod drain;
mod file;
mod journals;
mod mark;
pub mod record;
mod refused;
mod subfolder;
mod uptime;

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;

use self::file::{SpoolFile, Stage};
use self::mark::MarkFile;
use self::record::Record;
use crate::config::Storage;
use crate::store::NewLead;
use crate::support::disk;

const CAP_BYTES: u64 = 1 << 30;
/// A folder loses its files before it goes itself, and may be listed in between.
const DELETING_TAKES: Duration = Duration::from_secs(2);

pub(crate) struct Spool {
    folder: PathBuf,
    /// The folder as it was opened, which shows if another has taken its place.
    held: Mutex<Option<Arc<File>>>,
    /// As of the last listing, plus what this process has written since.
    bytes: AtomicU64,
    /// When leads were last known to be there, unless this process has drained them since.
    leads_seen_at: Mutex<Option<Instant>>,
    was_lost: AtomicBool,
    added: AtomicU64,
    mark_file: Mutex<Option<MarkFile>>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Contents {
    pub leads: u64,
    pub oldest: Option<Timestamp>,
    /// Records that could not be read, and were set aside.
    pub damaged: u64,
    #[serde(skip)]
    pub damaged_since: Option<Timestamp>,
}

impl Spool {
    pub fn of(storage: &Storage) -> Option<Self> {
        Some(Self {
            folder: storage.spool.clone()?,
            held: Mutex::default(),
            bytes: AtomicU64::new(0),
            leads_seen_at: Mutex::default(),
            was_lost: AtomicBool::new(false),
            added: AtomicU64::new(0),
            mark_file: Mutex::default(),
        })
    }

    /// Blocks until the leads are synced. With none, it finds out whether one could be.
    pub fn append(&self, leads: &[Arc<NewLead>]) -> io::Result<()> {
        if leads.is_empty() {
            self.entries()?;
        }
        if self.bytes.load(Ordering::Relaxed) >= CAP_BYTES {
            return Err(io::Error::other("it has reached its cap of 1 GiB"));
        }
        let write = || match leads {
            [] => self.probe(),
            _ => self.write_leads(Timestamp::now(), leads),
        };
        // The second try makes the folder anew, if it went during the first.
        write().or_else(|_| write())?;
        self.added.fetch_add(leads.len() as u64, Ordering::Relaxed);
        Ok(())
    }

    /// How many leads this process has appended since the last call.
    pub fn take_added(&self) -> i64 {
        self.added.swap(0, Ordering::Relaxed).cast_signed()
    }

    fn write_leads(&self, written_at: Timestamp, leads: &[Arc<NewLead>]) -> io::Result<()> {
        let mut text = String::new();
        for lead in leads {
            let record = Record {
                form: lead.form.clone(),
                client: lead.client.clone(),
                received_at: lead.received_at,
                deliver_to: lead.deliver_to.clone(),
                body: lead.body.to_vec(),
            };
            text.push_str(&record.to_line()?);
        }
        let entry = SpoolFile::new(written_at, leads.len() as u64, text.len(), Stage::Leads);
        self.write(entry, text.as_bytes())?;
        *self.leads_seen_at.lock() = Some(Instant::now());
        Ok(())
    }

    /// Leaves an unreadable record for the operator.
    pub fn set_aside(&self, bytes: &[u8]) -> io::Result<()> {
        let entry = SpoolFile::new(Timestamp::now(), 1, bytes.len(), Stage::Damaged);
        self.write(entry, bytes)
    }

    fn probe(&self) -> io::Result<()> {
        self.hold_folder()?;
        let entry = SpoolFile::new(Timestamp::now(), 0, 1, Stage::Partial);
        let _locked = self.write_partial(entry, b"\n")?;
        fs::remove_file(self.path(entry))
    }

    fn write(&self, entry: SpoolFile, bytes: &[u8]) -> io::Result<()> {
        let folder = self.hold_folder()?;
        let partial = entry.at_stage(Stage::Partial);
        let file = self.write_partial(partial, bytes)?;
        fs::rename(self.path(partial), self.path(entry))?;
        folder.sync_all()?;
        if !disk::is_at(&file, &self.path(entry))? || !disk::is_at(&folder, &self.folder)? {
            return Err(io::Error::other("its folder was deleted or replaced"));
        }
        self.bytes.fetch_add(entry.bytes, Ordering::Relaxed);
        Ok(())
    }

    /// The file stays locked for as long as it is kept open.
    fn write_partial(&self, entry: SpoolFile, bytes: &[u8]) -> io::Result<File> {
        let path = self.path(entry);
        let file = OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&path)?;
        let write = || {
            file.lock()?;
            file.write_all_at(bytes, 0)?;
            file.sync_data()
        };
        if let Err(error) = write() {
            // If this fails too, the next drain removes it.
            let _ = fs::remove_file(&path);
            return Err(error);
        }
        Ok(file)
    }

    fn hold_folder(&self) -> io::Result<Arc<File>> {
        if let Some(folder) = self.folder_if_in_place()? {
            return Ok(folder);
        }
        disk::create_folder(&self.folder)?;
        let folder = Arc::new(File::open(&self.folder)?);
        *self.held.lock() = Some(folder.clone());
        Ok(folder)
    }

    fn folder_if_in_place(&self) -> io::Result<Option<Arc<File>>> {
        let held = self.held.lock().clone();
        match held {
            Some(folder) if !disk::is_at(&folder, &self.folder)? => {
                *self.held.lock() = None;
                let seen_at = self.leads_seen_at.lock().take();
                let had_leads = self.bytes.swap(0, Ordering::Relaxed) > 0
                    || seen_at.is_some_and(|at| at.elapsed() < DELETING_TAKES);
                self.was_lost.fetch_or(had_leads, Ordering::Relaxed);
                Ok(None)
            }
            held => Ok(held),
        }
    }

    /// Counts what a drain has left against the cap.
    fn recount(&self) -> io::Result<()> {
        if self.contents()?.leads == 0 {
            *self.leads_seen_at.lock() = None;
        }
        Ok(())
    }

    /// Whether the folder has gone, with leads in it, since the last call.
    pub fn take_loss(&self) -> bool {
        self.was_lost.swap(false, Ordering::Relaxed)
    }

    /// Blocks.
    pub fn contents(&self) -> io::Result<Contents> {
        let mut contents = Contents::default();
        for entry in self.entries()? {
            match entry.stage {
                Stage::Leads => {
                    contents.leads = contents.leads.saturating_add(entry.leads);
                    contents.oldest.get_or_insert(entry.written_at);
                }
                Stage::Damaged => {
                    contents.damaged = contents.damaged.saturating_add(entry.leads);
                    contents.damaged_since.get_or_insert(entry.written_at);
                }
                Stage::Partial | Stage::Uptime => {}
            }
        }
        Ok(contents)
    }

    /// Oldest first.
    fn entries(&self) -> io::Result<Vec<SpoolFile>> {
        let mut entries = Vec::new();
        let listing = self
            .folder_if_in_place()
            .and_then(|_| self.folder.read_dir());
        match listing {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            listing => {
                for file in listing? {
                    entries.extend(file?.file_name().to_str().and_then(SpoolFile::parse));
                }
            }
        }
        entries.sort();
        let waiting = entries.iter().filter(|entry| entry.stage == Stage::Leads);
        let bytes = waiting.map(|entry| entry.bytes.min(CAP_BYTES)).sum();
        if self.bytes.swap(bytes, Ordering::Relaxed) > 0 || bytes > 0 {
            *self.leads_seen_at.lock() = Some(Instant::now());
        }
        Ok(entries)
    }

    fn path(&self, entry: SpoolFile) -> PathBuf {
        self.folder.join(entry.to_string())
    }
}

impl std::fmt::Display for Spool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.folder.display().fmt(f)
    }
}
