//! The store's errors that call for more than trying again.

use std::fmt;

use crate::words::{Phrase, phrase};

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// In the database's own words.
    Damaged(String),
    Replaced,
    Locked,
    /// The database is there, and has none of our tables.
    NoStore(Phrase),
    /// Nothing but the operator can mend this, so a server does not start on it.
    Unusable(Phrase),
    Unwritable(Phrase),
}

impl fmt::Display for Fault {
    /// Passes the formatter on, so that the phrase can be had back from a chain of errors.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(cause) => phrase!("db-damaged", cause = Phrase::quotation(cause)).fmt(f),
            Self::Replaced => phrase!("db-replaced").fmt(f),
            Self::Locked => phrase!("db-locked").fmt(f),
            Self::NoStore(phrase) | Self::Unusable(phrase) | Self::Unwritable(phrase) => {
                phrase.fmt(f)
            }
        }
    }
}
