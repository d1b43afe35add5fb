//! Removing and copying what is stored.

pub mod backup;
pub mod backup_state;
pub mod copies;
mod expiry;
pub mod merge;
pub mod removal;
pub mod reports;
pub mod retentions;
pub mod salvage;
pub mod scratch;
pub mod scrub;
