//! The work that the server, the command line and the console have in common.

pub mod admission;
pub mod erase;
pub mod export;
pub mod leads;
pub mod problems;
pub mod reference;
pub mod rejected;
pub mod retention;
pub mod selection;
pub mod status;
pub mod waiting;
