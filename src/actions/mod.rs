//! What the commands and the console both do.

pub mod erase;
pub mod kept;
pub mod leads;
pub mod reference;
pub mod selection;
pub mod status;
pub mod waiting;
