//! The errors that people read. They are found in a chain by their types, and worded when shown.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Error, Result};

use super::{Phrase, phrase};

/// What could not be done, above the error that says why.
#[derive(Debug, thiserror::Error)]
#[error("{what}")]
struct Explained {
    what: Phrase,
    #[source]
    cause: Error,
}

/// Takes the place of anyhow's `context` for a phrase, whose type `context` would hide.
pub trait Explain<T>: Sized {
    fn explain_with(self, what: impl FnOnce() -> Phrase) -> Result<T>;

    fn explain(self, what: Phrase) -> Result<T> {
        self.explain_with(|| what)
    }
}

impl<T, E: Into<Error>> Explain<T> for Result<T, E> {
    fn explain_with(self, what: impl FnOnce() -> Phrase) -> Result<T> {
        self.map_err(|cause| {
            Error::new(Explained {
                what: what(),
                cause: cause.into(),
            })
        })
    }
}

impl<T> Explain<T> for Option<T> {
    fn explain_with(self, what: impl FnOnce() -> Phrase) -> Result<T> {
        self.ok_or_else(|| what().into())
    }
}

/// The store's errors that call for more than trying again.
#[derive(Debug, thiserror::Error)]
pub enum StoreFault {
    /// Has the database's own words.
    Damaged(String),
    /// Its file or its tables went while it was open.
    Replaced,
    /// Another program keeps SQLite's write lock.
    Locked,
    /// The database has none of our tables, as these words of its own say.
    NoStore(String),
    /// A command cannot reach a store in a server's memory.
    InMemory,
    Absent(PathBuf),
    NewerFormat {
        version: usize,
        ours: usize,
    },
    /// Says which folder, and what to do about it.
    Unwritable(Phrase),
}

impl StoreFault {
    pub fn of(error: &Error) -> Option<&Self> {
        error.chain().find_map(|cause| cause.downcast_ref())
    }

    /// Whether only the operator can mend it, so that trying again is no use.
    pub fn is_final(&self) -> bool {
        matches!(
            self,
            Self::InMemory | Self::Absent(_) | Self::NewerFormat { .. }
        )
    }

    fn phrase(&self) -> Phrase {
        match self {
            Self::Damaged(cause) => phrase!("db-damaged", cause = Phrase::quotation(cause)),
            Self::Replaced => phrase!("db-replaced"),
            Self::Locked => phrase!("db-locked"),
            Self::NoStore(error) => phrase!("db-holds-no-store", error = Phrase::quotation(error)),
            Self::InMemory => phrase!("db-in-memory"),
            Self::Absent(path) => phrase!("db-absent", path = Phrase::verbatim(path.display())),
            Self::NewerFormat { version, ours } => phrase!("db-schema-newer", version, ours),
            Self::Unwritable(phrase) => phrase.clone(),
        }
    }
}

impl fmt::Display for StoreFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.phrase().fmt(f)
    }
}

impl From<&Error> for Phrase {
    /// In English it reads like `{error:#}`.
    fn from(error: &Error) -> Self {
        let join = |what, cause| match (what, cause) {
            (Self::Quotation(what), Self::Quotation(cause)) => {
                Self::Quotation(format!("{what}: {cause}"))
            }
            (what, cause) => Self::because(what, cause),
        };
        let causes = error.chain().rev().map(phrase_of);
        causes
            .reduce(|cause, what| join(what, cause))
            .unwrap_or_else(|| Self::quotation(error))
    }
}

/// An error of any other type is another system's, and is quoted.
fn phrase_of(error: &(dyn std::error::Error + 'static)) -> Phrase {
    if let Some(phrase) = error.downcast_ref::<Phrase>() {
        phrase.clone()
    } else if let Some(explained) = error.downcast_ref::<Explained>() {
        explained.what.clone()
    } else if let Some(fault) = error.downcast_ref::<StoreFault>() {
        fault.phrase()
    } else {
        Phrase::Quotation(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;
    use crate::words::{Language, Locale};

    const POLISH: Locale = Locale {
        language: Language::Polish,
        timezone: jiff::tz::TimeZone::UTC,
    };

    #[test]
    fn only_another_systems_words_are_quoted_from_a_chain_of_errors() {
        let path = "a.jsonl";
        let theirs = Error::new(io::Error::other(r#"{"count":1}"#)).context("theirs");
        let error = Err::<(), _>(theirs)
            .explain(phrase!("file-unwritable", path))
            .explain(phrase!("request-failed"))
            .unwrap_err();
        let phrase = Phrase::from(&error);
        assert_eq!(phrase.to_string(), format!("{error:#}"));
        assert_eq!(
            phrase.word(&POLISH),
            r#"żądanie nie powiodło się: nie można zapisać a.jsonl: „theirs: {"count":1}”"#
        );
    }

    #[test]
    fn a_fault_is_found_and_translated_under_any_explanation() {
        let error = Err::<(), _>(StoreFault::Locked)
            .explain(phrase!("request-failed"))
            .unwrap_err();
        assert!(matches!(StoreFault::of(&error), Some(StoreFault::Locked)));
        let expected = phrase!("request-failed").because(phrase!("db-locked"));
        assert_eq!(Phrase::from(&error).word(&POLISH), expected.word(&POLISH));
    }
}
