//! Telling a lead's first try from the sender's three others, so that it is counted once.

use std::collections::HashSet;
use std::time::{Duration, Instant};

/// This is longer than the sender's four tries take if each times out.
const REMEMBER_FOR: Duration = Duration::from_mins(1);
const MAX_REMEMBERED: usize = 50_000;

/// Hashes, of which the older half is forgotten when the newer is full or old.
#[derive(Default)]
pub struct Tries {
    older: HashSet<u64>,
    newer: HashSet<u64>,
    newer_since: Option<Instant>,
}

impl Tries {
    pub fn is_first(&mut self, hash: u64, now: Instant) -> bool {
        let age = now - *self.newer_since.get_or_insert(now);
        if age > REMEMBER_FOR * 2 {
            self.newer.clear();
        }
        if age > REMEMBER_FOR || self.newer.len() >= MAX_REMEMBERED {
            self.older = std::mem::take(&mut self.newer);
            self.newer_since = Some(now);
        }
        !self.older.contains(&hash) && self.newer.insert(hash)
    }
}
