//! Telling people of problems.

pub mod log;
pub mod sender;
