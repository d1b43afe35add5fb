//! The name of a file in the spool. It says enough that counting the spool opens no file.

use std::fmt;

use jiff::Timestamp;
use strum::{Display, EnumString};

/// A file takes at least this much of the disk.
const BLOCK_BYTES: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    /// Being written, or left by a crash. None of its leads has had a 200.
    Partial,
    Leads,
    /// Set aside for the operator.
    Damaged,
    /// Says that a server was receiving from `written_at` until the file was last modified.
    Uptime,
}

/// Sorts by age.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpoolFile {
    pub written_at: Timestamp,
    /// Keeps two processes' names apart.
    random: u32,
    pub leads: u64,
    pub bytes: u64,
    pub stage: Stage,
}

impl SpoolFile {
    pub fn new(written_at: Timestamp, leads: u64, bytes: usize, stage: Stage) -> Self {
        let bytes = (bytes as u64).next_multiple_of(BLOCK_BYTES);
        Self {
            written_at,
            random: fastrand::u32(..),
            leads,
            bytes,
            stage,
        }
    }

    /// The same span has the same name each time.
    pub fn of_uptime(since: Timestamp) -> Self {
        Self {
            written_at: since,
            random: 0,
            leads: 0,
            bytes: 0,
            stage: Stage::Uptime,
        }
    }

    pub fn at_stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (stem, stage) = name.split_once('.')?;
        let mut parts = stem.split('-');
        let entry = Self {
            written_at: Timestamp::from_microsecond(parts.next()?.parse().ok()?).ok()?,
            random: parts.next()?.parse().ok()?,
            leads: parts.next()?.parse().ok()?,
            bytes: parts.next()?.parse().ok()?,
            stage: stage.parse().ok()?,
        };
        (entry.to_string() == name).then_some(entry)
    }
}

impl fmt::Display for SpoolFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            random,
            leads,
            bytes,
            stage,
            ..
        } = self;
        let time = self.written_at.as_microsecond();
        write!(f, "{time}-{random}-{leads}-{bytes}.{stage}")
    }
}
