//! What this server has seen of its store and of itself.

pub mod journal;
mod mark;
pub mod store;
pub mod store_check;
pub mod uptime;
