//! What became of every lead that was offered, as its sender and its destination saw it.

use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use crate::support::{heavy_lead, lead};

/// Since the run began.
pub type Time = Duration;

#[derive(Clone, Copy)]
pub enum Answer {
    Acknowledged(Time),
    /// None of the four tries got a 200.
    GaveUp(Time),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub offered: Time,
    pub is_heavy: bool,
    pub answer: Option<Answer>,
    pub delivered: Option<Time>,
}

#[derive(Default)]
pub struct Records {
    /// A lead's number is its place here.
    pub entries: Vec<Entry>,
    /// When a lead was delivered that was later delivered again.
    pub repeated: Vec<Time>,
    pub deliveries: usize,
    pub answers: usize,
    pub heavy_wanted: usize,
}

pub struct LeadLog {
    began: Instant,
    records: Mutex<Records>,
}

impl LeadLog {
    pub fn new() -> Self {
        Self {
            began: Instant::now(),
            records: Mutex::default(),
        }
    }

    pub fn now(&self) -> Time {
        self.began.elapsed()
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
        let is_heavy = records.heavy_wanted > 0;
        records.heavy_wanted = records.heavy_wanted.saturating_sub(1);
        records.entries.push(Entry {
            offered: self.now(),
            is_heavy,
            answer: None,
            delivered: None,
        });
        records.entries.len() - 1
    }

    /// Its id is padded, so that ids rise as real ones do.
    pub fn body(&self, number: usize) -> String {
        let id = format!("{number:09}");
        let is_heavy = self.records().entries[number].is_heavy;
        if is_heavy { heavy_lead(&id) } else { lead(&id) }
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
