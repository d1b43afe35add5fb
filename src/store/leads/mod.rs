//! Leads and refused requests: storing and finding them.

pub mod clients;
pub mod filter;
pub mod find;
pub mod forms;
pub mod indexing;
pub mod intake;
pub mod kept;
pub mod refusals;
pub mod verdict;
