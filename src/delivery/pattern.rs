//! Noticing that failures which each look final are the destination's and not the leads'.

use std::collections::HashSet;

/// After this many different leads in a row have failed alike, the next ones wait.
const ALIKE: usize = 3;
const MAX_REMEMBERED: usize = 10_000;

#[derive(Default)]
pub struct Pattern {
    error: String,
    failed: HashSet<i64>,
    /// The leads that were kept waiting since the last success.
    spared: HashSet<i64>,
    /// Those that were spared before it. Their failures are their own after all.
    overtaken: HashSet<i64>,
}

impl Pattern {
    /// Notes a failure that looks final, and says whether its lead is to wait instead.
    pub fn spares(&mut self, lead: i64, error: &str) -> bool {
        if self.overtaken.remove(&lead) {
            return false;
        }
        if self.error != error {
            error.clone_into(&mut self.error);
            self.failed.clear();
        }
        if self.failed.len() < ALIKE {
            self.failed.insert(lead);
            return false;
        }
        if self.spared.len() < MAX_REMEMBERED {
            self.spared.insert(lead);
        }
        true
    }

    pub fn succeeded(&mut self) {
        self.failed.clear();
        if self.overtaken.len() > MAX_REMEMBERED {
            self.overtaken.clear();
        }
        self.overtaken.extend(self.spared.drain());
    }
}
