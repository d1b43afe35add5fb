//! What became of every lead that was offered, as its sender and its destination saw it.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

use crate::support::{heavy_lead, lead};

/// A body has its id twice.
const ID_TO_FILL: &str = "ID-TO-FILL";

/// Since the run began.
pub type Time = Duration;

#[derive(Clone, Copy, Debug)]
pub enum Answer {
    Acknowledged(Time),
    /// None of the four tries got a 200.
    GaveUp(Time),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeadKind {
    Usual,
    Heavy,
    /// Signed with a secret that the servers do not have yet.
    NewlySigned,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub offered: Time,
    pub kind: LeadKind,
    pub answer: Option<Answer>,
    pub delivered: Option<Time>,
    /// Whether it was in the last copy of a machine that was lost.
    pub is_backed_up: bool,
}

#[derive(Default)]
pub struct Records {
    /// A lead's number is its place here.
    pub entries: Vec<Entry>,
    /// When a lead was delivered that was later delivered again.
    pub repeated: Vec<Time>,
    /// When a try was refused for its signature.
    pub refused: Vec<Time>,
    pub deliveries: usize,
    pub answers: usize,
    /// What the next leads will be, before the usual ones go on.
    pub wanted: Vec<LeadKind>,
}

pub struct LeadLog {
    began: Instant,
    began_at: Timestamp,
    /// Built once: building one stalls the destination, so that attempts time out and repeat.
    heavy_body: String,
    records: Mutex<Records>,
}

impl LeadLog {
    pub fn new() -> Self {
        Self {
            heavy_body: heavy_lead(ID_TO_FILL),
            began: Instant::now(),
            began_at: Timestamp::now(),
            records: Mutex::default(),
        }
    }

    pub fn now(&self) -> Time {
        self.began.elapsed()
    }

    /// A moment before the run counts as its beginning.
    pub fn time_of(&self, at: Timestamp) -> Time {
        Time::try_from(at.duration_since(self.began_at)).unwrap_or_default()
    }

    pub fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock()
    }

    pub fn offered(&self) -> usize {
        self.records().entries.len()
    }

    /// Returns the new lead's number.
    pub fn offer(&self) -> usize {
        let mut records = self.records();
        let kind = records.wanted.pop().unwrap_or(LeadKind::Usual);
        records.entries.push(Entry {
            offered: self.now(),
            kind,
            answer: None,
            delivered: None,
            is_backed_up: false,
        });
        records.entries.len() - 1
    }

    /// Its id is padded, so that ids rise as real ones do.
    pub fn body(&self, number: usize) -> String {
        let id = format!("{number:09}");
        let is_heavy = self.records().entries[number].kind == LeadKind::Heavy;
        if is_heavy {
            self.heavy_body.replacen(ID_TO_FILL, &id, 2)
        } else {
            lead(&id)
        }
    }

    pub fn answer(&self, number: usize, answer: Answer) {
        let mut records = self.records();
        records.entries[number].answer = Some(answer);
        records.answers += 1;
    }

    /// A body that is not a lead's own, byte for byte, delivers nothing.
    pub fn deliver(&self, body: &[u8]) {
        let body = str::from_utf8(body).unwrap();
        let number = body.split('"').nth(3).unwrap().parse().unwrap();
        assert!(body == self.body(number), "lead {number} was altered");
        let mut records = self.records();
        records.deliveries += 1;
        let first = &mut records.entries[number].delivered;
        match *first {
            Some(at) => records.repeated.push(at),
            None => *first = Some(self.now()),
        }
    }
}
