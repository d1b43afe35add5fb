//! SQLite's file as a whole: copying it, and clearing deleted text out of it.

pub mod backup;
pub mod copies;
pub mod scratch;
pub mod scrub;
