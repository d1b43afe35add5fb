//! Names of forms and destinations.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

const MAX_LENGTH: usize = 64;

/// A name that is shown as it was written and compared by its [`key`](Name::key).
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct Name {
    written: Arc<str>,
    key: Arc<str>,
}

/// A name that the store, JSON and the metrics use, but the configuration does not define. People
/// are shown words in its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Placeholder {
    /// All unconfigured forms share this name, which keeps counts and labels bounded.
    UnknownForms,
    /// This stands for a lead's destinations until they can be chosen.
    Undecided,
}

impl Placeholder {
    /// No configured name has brackets.
    fn spelling(self) -> &'static str {
        match self {
            Self::UnknownForms => "(unknown)",
            Self::Undecided => "(undecided)",
        }
    }
}

impl Name {
    pub fn new(written: &str) -> Self {
        Self {
            written: written.into(),
            key: key_of(written).into(),
        }
    }

    /// A name must be fit for a URL path and a log line.
    pub fn checked(written: &str) -> Option<Self> {
        let valid =
            written.chars().all(is_allowed) && (1..=MAX_LENGTH).contains(&written.chars().count());
        valid.then(|| Self::new(written))
    }

    /// Makes a stranger's text safe. A text that had to be changed equals no configured name.
    pub fn sanitized(written: &str) -> Self {
        let safe = written
            .chars()
            .map(|c| if is_allowed(c) || c == '/' { c } else { '?' });
        Self::new(&safe.take(MAX_LENGTH + 1).collect::<String>())
    }

    /// The destination that every configuration has.
    pub fn log() -> Self {
        Self::new("log")
    }

    pub fn unknown_forms() -> Self {
        Self::new(Placeholder::UnknownForms.spelling())
    }

    pub fn undecided() -> Self {
        Self::new(Placeholder::Undecided.spelling())
    }

    pub fn placeholder(&self) -> Option<Placeholder> {
        [Placeholder::UnknownForms, Placeholder::Undecided]
            .into_iter()
            .find(|placeholder| placeholder.spelling() == self.key())
    }

    /// The store holds the key, so that respelling a name orphans nothing.
    pub fn key(&self) -> &str {
        &self.key
    }
}

fn is_allowed(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

/// Folds away what an environment variable cannot spell: letter case and `-`.
pub fn key_of(written: &str) -> String {
    written.to_lowercase().replace('-', "_")
}

impl From<String> for Name {
    fn from(written: String) -> Self {
        Self::new(written.trim())
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.written)
    }
}
