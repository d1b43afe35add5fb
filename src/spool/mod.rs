//! A folder of verified leads that the store could not take at once.
//!
//! Each batch is one file, synced before it gets its final name and never changed afterwards.
//! Whoever writes or drains a file holds a lock on it, so processes may share the folder.

mod drain;
mod files;
mod legacy;
mod name;
pub mod record;
mod refused;
mod state;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;

use self::name::{FileName, Stage};
use self::record::Record;
pub(crate) use self::state::{ServerState, SlotContents, StateFile};
use crate::config::Storage;
use crate::store::NewLead;
use crate::support::disk;

const CAP_BYTES: u64 = 1 << 30;
/// A folder that is being deleted loses its files first, so a listing may find it empty. Leads that
/// were seen this recently count as lost with it.
const DELETING_TAKES: Duration = Duration::from_secs(2);

pub(crate) struct Spool {
    folder: PathBuf,
    /// The folder as it was opened, which shows if another has taken its place.
    held: Mutex<Option<Arc<File>>>,
    /// The size of the waiting leads at the last listing, plus what this process has written since.
    bytes: AtomicU64,
    /// When leads were last known to be there, unless this process has drained them since.
    leads_seen_at: Mutex<Option<Instant>>,
    was_lost: AtomicBool,
    added: AtomicU64,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct SpoolContents {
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
        })
    }

    /// Blocks until the leads are synced. Given none, it tests whether a lead could be written.
    pub fn append(&self, leads: &[Arc<NewLead>]) -> io::Result<()> {
        if leads.is_empty() {
            self.list()?;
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
        let name = FileName::new(written_at, leads.len() as u64, text.len(), Stage::Leads);
        self.write(name, text.as_bytes())?;
        *self.leads_seen_at.lock() = Some(Instant::now());
        Ok(())
    }

    /// Leaves an unreadable record for the operator.
    pub fn set_aside(&self, bytes: &[u8]) -> io::Result<()> {
        let name = FileName::new(Timestamp::now(), 1, bytes.len(), Stage::Damaged);
        self.write(name, bytes)
    }

    fn probe(&self) -> io::Result<()> {
        self.hold_folder()?;
        let name = FileName::new(Timestamp::now(), 0, 1, Stage::Partial);
        let _locked = self.write_partial(name, b"\n")?;
        fs::remove_file(self.path(name))
    }

    fn write(&self, name: FileName, bytes: &[u8]) -> io::Result<()> {
        let folder = self.hold_folder()?;
        let partial = name.at_stage(Stage::Partial);
        let file = self.write_partial(partial, bytes)?;
        fs::rename(self.path(partial), self.path(name))?;
        folder.sync_all()?;
        if !disk::is_at(&file, &self.path(name))? || !disk::is_at(&folder, &self.folder)? {
            return Err(io::Error::other("its folder was deleted or replaced"));
        }
        self.bytes.fetch_add(name.bytes, Ordering::Relaxed);
        Ok(())
    }

    /// The file stays locked for as long as it is kept open.
    fn write_partial(&self, name: FileName, bytes: &[u8]) -> io::Result<File> {
        let path = self.path(name);
        let file = files::create_private(&path)?;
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

    /// Returns the open folder, and creates it if it is missing.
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

    /// Counts the files by their names. Blocks.
    pub fn contents(&self) -> io::Result<SpoolContents> {
        let mut contents = SpoolContents::default();
        for name in self.list()? {
            match name.stage {
                Stage::Leads => {
                    contents.leads = contents.leads.saturating_add(name.leads);
                    contents.oldest.get_or_insert(name.written_at);
                }
                Stage::Damaged => {
                    contents.damaged = contents.damaged.saturating_add(name.leads);
                    contents.damaged_since.get_or_insert(name.written_at);
                }
                Stage::Partial => {}
            }
        }
        Ok(contents)
    }

    /// Lists the files of leads, oldest first, and brings `bytes` up to date.
    fn list(&self) -> io::Result<Vec<FileName>> {
        files::unless_gone(self.folder_if_in_place())?;
        let mut names = Vec::new();
        for path in files::list_all(&self.folder)? {
            names.extend(FileName::parse(files::name_of(&path)));
        }
        names.sort();
        let waiting = names.iter().filter(|name| name.stage == Stage::Leads);
        let bytes = waiting.map(|name| name.bytes.min(CAP_BYTES)).sum();
        if self.bytes.swap(bytes, Ordering::Relaxed) > 0 || bytes > 0 {
            *self.leads_seen_at.lock() = Some(Instant::now());
        }
        Ok(names)
    }

    fn path(&self, name: FileName) -> PathBuf {
        self.folder.join(name.to_string())
    }
}

impl std::fmt::Display for Spool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.folder.display().fmt(f)
    }
}
