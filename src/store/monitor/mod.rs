//! What problems are found from, and what is recorded of them.

pub mod commits;
pub mod counts;
pub mod history;
pub mod losses;
pub mod probes;
pub mod problems;
pub mod snapshot;
pub mod uptime;
pub mod waiting;
