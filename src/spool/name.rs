//! The name of a file in the spool. It says enough that counting the spool opens no file.

use std::fmt;

use jiff::Timestamp;
use strum::{Display, EnumString};

/// A file takes at least this much of the disk.
const BLOCK_BYTES: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    /// It is being written, or was left by a crash. None of its leads has had a 200.
    Partial,
    Leads,
    /// It could not be read, and is set aside for the operator.
    Damaged,
}

/// A file's name, which sorts oldest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileName {
    pub written_at: Timestamp,
    /// Keeps two processes' names apart.
    random: u32,
    pub leads: u64,
    pub bytes: u64,
    pub stage: Stage,
}

impl FileName {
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

    pub fn at_stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (stem, stage) = name.split_once('.')?;
        let mut parts = stem.split('-');
        let parsed = Self {
            written_at: Timestamp::from_microsecond(parts.next()?.parse().ok()?).ok()?,
            random: parts.next()?.parse().ok()?,
            leads: parts.next()?.parse().ok()?,
            bytes: parts.next()?.parse().ok()?,
            stage: stage.parse().ok()?,
        };
        (parsed.to_string() == name).then_some(parsed)
    }
}

impl fmt::Display for FileName {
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
