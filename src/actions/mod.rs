//! What the commands and the console both do.

pub mod accept;
pub mod action;
pub mod activity;
pub mod add;
pub mod awaiting;
pub mod chosen;
pub mod clients;
pub mod decisions;
pub mod deliveries;
pub mod erase;
pub mod kept;
pub mod leads;
pub mod overview;
pub mod paging;
pub mod reference;
pub mod restore;
pub mod selection;
pub mod status;
pub mod waiting;

use crate::words::Phrase;

/// An error in what was asked for, which the person who asked can correct.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub Phrase);
