//! Removing and copying what is stored.

pub mod backup;
pub mod backup_state;
pub mod copies;
pub mod removal;
pub mod retentions;
pub mod scrub;
pub mod transfer;
