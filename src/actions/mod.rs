//! What the commands and the console both do.

pub mod erase;
pub mod leads;
pub mod reference;
pub mod rejected;
pub mod selection;
pub mod status;
pub mod waiting;
