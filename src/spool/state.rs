//! What a server must remember from one run to the next, in one file for each process.
//!
//! A process locks the first free slot, `state/server-N`, and inherits what its last owner left. The
//! file's head is two lines, the commit count and the tail of the uptime, which are overwritten in
//! place and never synced. The rest is a [`ServerState`] as JSON, which changes only when a synced
//! file replaces the whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tracing::warn;

use super::{Spool, files, legacy};
use crate::problem::uptime::Span;
use crate::store::{CommitCount, CommitCounter};
use crate::support::disk;

const SLOT_PREFIX: &str = "server-";
/// Each line of the head is padded to this length, so that one write replaces both whole.
const LINE_BYTES: usize = 128;

/// The journal's batches and the ledger are opaque here: their owners give them meaning.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerState {
    /// The batches that the store may not have yet.
    pub journal: Vec<Value>,
    /// The spans that are over, and that the store may not have yet.
    pub uptime: Vec<Span>,
    pub ledger: Option<Value>,
}

/// All that one file holds.
#[derive(Default)]
pub struct SlotContents {
    pub count: Option<CommitCount>,
    /// When the server was receiving after it last told the store so.
    pub tail: Option<Span>,
    pub state: ServerState,
    is_damaged: bool,
}

impl SlotContents {
    /// A new file is empty, and then has only its head until the state is saved.
    fn parse(bytes: &[u8]) -> Self {
        let (count, rest) = bytes.split_at(LINE_BYTES.min(bytes.len()));
        let (tail, json) = rest.split_at(LINE_BYTES.min(rest.len()));
        let state = match json {
            [] => Some(ServerState::default()),
            json => serde_json::from_slice(json).ok(),
        };
        Self {
            count: serde_json::from_slice(count).ok(),
            tail: serde_json::from_slice(tail).ok(),
            is_damaged: state.is_none(),
            state: state.unwrap_or_default(),
        }
    }

    pub(super) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        file_bytes(head(self.count, self.tail)?, &self.state)
    }

    fn needs_adopting(&self) -> bool {
        let has_uptime = self.tail.is_some() || !self.state.uptime.is_empty();
        self.is_damaged || !self.state.journal.is_empty() || has_uptime
    }
}

fn head(count: Option<CommitCount>, tail: Option<Span>) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    for mut line in [serde_json::to_vec(&count)?, serde_json::to_vec(&tail)?] {
        line.resize(LINE_BYTES - 1, b' ');
        line.push(b'\n');
        head.extend(line);
    }
    Ok(head)
}

fn file_bytes(head: Vec<u8>, state: &ServerState) -> io::Result<Vec<u8>> {
    Ok([head, serde_json::to_vec(state)?].concat())
}

/// This process's file. Every method blocks, and only `write_head` may run beside another.
pub struct StateFile {
    spool: Arc<Spool>,
    counter: Arc<CommitCounter>,
    /// It is not held while the state is synced, so that the count never waits for that.
    slot: Mutex<Option<Slot>>,
}

struct Slot {
    path: PathBuf,
    /// Its lock tells other processes that this one lives.
    file: File,
    /// A server whose store is in memory counts nothing, and passes this on unchanged.
    inherited_count: Option<CommitCount>,
    tail: Option<Span>,
    /// What the file holds. It is `None` if the file is damaged, or may not be synced.
    saved: Option<ServerState>,
}

/// The slots of dead processes, locked while this one adopts their journals and uptime.
#[derive(Default)]
pub struct DeadSlots {
    slots: Vec<DeadSlot>,
    _folder_lock: Option<File>,
}

struct DeadSlot {
    path: PathBuf,
    contents: SlotContents,
    _lock: File,
}

impl StateFile {
    pub fn new(spool: Arc<Spool>, counter: Arc<CommitCounter>) -> Self {
        Self {
            spool,
            counter,
            slot: Mutex::default(),
        }
    }

    /// Takes a slot and returns what was left in it, unless this process still has one.
    pub fn claim(&self) -> io::Result<Option<SlotContents>> {
        let mut slot = self.slot.lock();
        if let Some(slot) = &*slot
            && disk::is_at(&slot.file, &slot.path)?
        {
            return Ok(None);
        }
        *slot = None;
        self.spool.hold_folder()?;
        let folder = self.spool.state_folder();
        disk::create_folder(&folder)?;
        // A slot that is locked only while it is being adopted must not be taken for a live one.
        let folder_lock = File::open(&folder)?;
        folder_lock.lock()?;
        files::remove_partial(&folder)?;
        legacy::convert(&self.spool)?;
        let (path, mut file) = self.spool.lock_first_free_slot()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let left = self.spool.parse_or_set_aside(&bytes)?;
        *slot = Some(Slot {
            path,
            file,
            inherited_count: left.count,
            tail: left.tail,
            saved: (!left.is_damaged).then(|| left.state.clone()),
        });
        Ok(Some(left))
    }

    /// It needs no sync: an older count still shows every loss up to it, and an older tail only
    /// makes a stop seem longer.
    pub fn write_head(&self, tail: Option<Span>) -> io::Result<()> {
        match &mut *self.slot.lock() {
            Some(slot) => {
                slot.tail = tail;
                slot.file.write_all_at(&self.head(slot)?, 0)
            }
            None => Ok(()),
        }
    }

    /// Returns once `state` is synced. It writes nothing if the file holds that already.
    pub fn save(&self, state: ServerState) -> io::Result<()> {
        let lost = || io::Error::other("its state file was deleted or replaced");
        let bytes = match &*self.slot.lock() {
            Some(slot) if slot.saved.as_ref() == Some(&state) => return Ok(()),
            Some(slot) => file_bytes(self.head(slot)?, &state)?,
            None => return Err(lost()),
        };
        let folder = self.spool.state_folder();
        let partial = files::Partial::write(&folder, &bytes)?;
        match &mut *self.slot.lock() {
            Some(slot) if disk::is_at(&slot.file, &slot.path)? => {
                // The count may have moved during the sync. If this fails, the next commit mends it.
                let _ = partial.file.write_all_at(&self.head(slot)?, 0);
                slot.file = partial.rename(&slot.path)?;
                slot.saved = None;
            }
            _ => return Err(lost()),
        }
        File::open(folder)?.sync_all()?;
        if let Some(slot) = &mut *self.slot.lock() {
            slot.saved = Some(state);
        }
        Ok(())
    }

    fn head(&self, slot: &Slot) -> io::Result<Vec<u8>> {
        head(self.counter.current().or(slot.inherited_count), slot.tail)
    }
}

impl DeadSlots {
    pub fn contents(&self) -> impl Iterator<Item = &SlotContents> {
        self.slots.iter().map(|slot| &slot.contents)
    }

    /// Call this once the adopter has saved them. The count and the ledger stay for the next
    /// process that takes the slot.
    pub fn clear_adopted(self) -> io::Result<()> {
        for mut slot in self.slots {
            slot.contents.state.journal.clear();
            slot.contents.state.uptime.clear();
            slot.contents.tail = None;
            files::write(&slot.path, &slot.contents.to_bytes()?)?;
        }
        Ok(())
    }
}

impl Spool {
    /// Locks the slots in which a dead process has left something that the store should be told.
    pub fn lock_dead_slots(&self) -> io::Result<DeadSlots> {
        let mut dead = DeadSlots::default();
        let mut candidates = self.read_slots()?;
        candidates.retain(|(_, contents)| contents.needs_adopting());
        if candidates.is_empty() {
            return Ok(dead);
        }
        let folder = self.state_folder();
        let Some(folder_lock) = files::try_lock(File::open(&folder)?, &folder)? else {
            return Ok(dead);
        };
        for (path, _) in candidates {
            if let Some((lock, bytes)) = files::lock_and_read(&path)? {
                dead.slots.push(DeadSlot {
                    path,
                    contents: self.parse_or_set_aside(&bytes)?,
                    _lock: lock,
                });
            }
        }
        dead._folder_lock = (!dead.slots.is_empty()).then_some(folder_lock);
        Ok(dead)
    }

    /// The journal batches of all servers. It creates nothing: a command may run as another user.
    pub fn read_journals(&self) -> io::Result<Vec<Value>> {
        let slots = self.read_slots()?.into_iter().map(|(_, contents)| contents);
        let all = legacy::read(self)?.slots.into_iter().chain(slots);
        Ok(all.flat_map(|contents| contents.state.journal).collect())
    }

    /// The count that the next server will go on from, or `None` while a server runs. It creates
    /// nothing either.
    pub fn count_of_stopped_server(&self) -> Option<CommitCount> {
        let first = self.slot_path(1);
        if !first.exists() {
            return legacy::read(self).ok()?.slots.first()?.count;
        }
        let (_lock, bytes) = files::lock_and_read(&first).ok()??;
        SlotContents::parse(&bytes).count
    }

    fn read_slots(&self) -> io::Result<Vec<(PathBuf, SlotContents)>> {
        let mut slots = Vec::new();
        for path in files::list(&self.state_folder())? {
            if files::name_of(&path).starts_with(SLOT_PREFIX)
                && let Some(bytes) = files::unless_gone(fs::read(&path))?
            {
                slots.push((path, SlotContents::parse(&bytes)));
            }
        }
        Ok(slots)
    }

    fn lock_first_free_slot(&self) -> io::Result<(PathBuf, File)> {
        let mut options = OpenOptions::new();
        options.read(true).write(true).create(true).mode(0o600);
        let mut number = 1;
        loop {
            let path = self.slot_path(number);
            if let Some(file) = files::try_lock(options.open(&path)?, &path)? {
                return Ok((path, file));
            }
            number += 1;
        }
    }

    fn parse_or_set_aside(&self, bytes: &[u8]) -> io::Result<SlotContents> {
        let contents = SlotContents::parse(bytes);
        if contents.is_damaged {
            warn!("a state file in the spool at {self} cannot be read, and is set aside");
            self.set_aside(bytes)?;
        }
        Ok(contents)
    }

    pub(super) fn state_folder(&self) -> PathBuf {
        self.folder.join("state")
    }

    pub(super) fn slot_path(&self, number: u32) -> PathBuf {
        self.state_folder().join(format!("{SLOT_PREFIX}{number}"))
    }
}
