//! The one list of problems, and telling people of them.

pub mod alerts;
pub mod detect;
pub mod dismiss;
pub mod ping;
pub mod watch;
