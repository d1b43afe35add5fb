//! What the console remembers between requests: recent clicks, notices, searches and previews.

use std::hash::Hash;

use futures_util::future::{BoxFuture, Shared};
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::error::PageError;
use crate::actions::accept::Report;
use crate::actions::reference::Reference;
use crate::setup::Setup;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

pub const REMEMBERED: usize = 256;
/// Fewer, since each may hold a million references.
const REMEMBERED_BATCHES: usize = 16;

pub type Outcome = Result<Notice, PageError>;

#[derive(Clone)]
pub struct Notice {
    pub text: Phrase,
    /// A notice is shown as a success only if something changed.
    pub has_changed: bool,
}

impl Notice {
    pub fn changed(text: Phrase) -> Self {
        Self {
            text,
            has_changed: true,
        }
    }

    pub fn unchanged(text: Phrase) -> Self {
        Self {
            text,
            has_changed: false,
        }
    }

    /// `id` says what was done to `count` things of `name`.
    pub fn new(id: &'static str, count: u64, name: impl Into<Phrase>) -> Self {
        let mut notice = Self::counted(id, count);
        notice.text = notice.text.with("name", name);
        notice
    }

    pub fn counted(id: &'static str, count: u64) -> Self {
        match count {
            0 => Self::unchanged(phrase!("done-nothing")),
            _ => Self::changed(Phrase::message(id).with("count", Phrase::count(count))),
        }
    }

    pub fn queued(count: u64, to: &Name, setup: &Setup) -> Self {
        match (setup.is_paused(to), count) {
            (true, 0) => Self::unchanged(phrase!("done-nothing-paused", name = to)),
            (true, _) => Self::new("done-queued-paused", count, to),
            (false, _) => Self::new("done-queued", count, to),
        }
    }

    pub fn of_report(report: &Report) -> Self {
        Self {
            text: report.phrase(),
            has_changed: report.has_changed_any(),
        }
    }
}

/// Leads and kept requests that are ticked together.
#[derive(Clone, Default)]
pub struct Batch {
    pub leads: Vec<Reference>,
    pub requests: Vec<Reference>,
}

impl Batch {
    pub fn count(&self) -> usize {
        self.leads.len() + self.requests.len()
    }
}

#[derive(Default)]
pub struct Memory {
    pub actions: Mutex<IndexMap<[u8; 32], Shared<BoxFuture<'static, Outcome>>>>,
    notices: Mutex<IndexMap<u64, Notice>>,
    searches: Mutex<IndexMap<u64, String>>,
    batches: Mutex<IndexMap<u64, Batch>>,
    /// A download has no page of its own, so its notice waits here for the next page.
    pub for_next_page: Mutex<Option<Notice>>,
}

impl Memory {
    pub fn keep_search(&self, text: &str) -> u64 {
        keep(&self.searches, REMEMBERED, text.to_owned())
    }

    pub fn search(&self, token: u64) -> Option<String> {
        self.searches.lock().get(&token).cloned()
    }

    /// A page carries only the token, so that it stays small however many there are.
    pub fn keep_batch(&self, batch: Batch) -> u64 {
        keep(&self.batches, REMEMBERED_BATCHES, batch)
    }

    pub fn batch(&self, token: u64) -> Option<Batch> {
        self.batches.lock().get(&token).cloned()
    }

    pub fn keep_notice(&self, notice: Notice) -> u64 {
        keep(&self.notices, REMEMBERED, notice)
    }

    pub fn take_notice(&self, id: u64) -> Option<Notice> {
        self.notices.lock().shift_remove(&id)
    }
}

fn keep<V>(map: &Mutex<IndexMap<u64, V>>, most: usize, value: V) -> u64 {
    let token = fastrand::u64(..);
    remember(&mut map.lock(), most, token, value);
    token
}

pub fn remember<K: Hash + Eq, V>(map: &mut IndexMap<K, V>, most: usize, key: K, value: V) {
    if map.len() == most {
        map.shift_remove_index(0);
    }
    map.insert(key, value);
}
