//! `[storage]`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use secrecy::ExposeSecret;
use url::Url;

use super::retention::Lifetime;
use super::section::Section;
use crate::support::disk::folder_of;
use crate::words::{Phrase, phrase};

pub struct Storage {
    pub location: Location,
    /// The folder for leads that the store cannot take at once.
    pub spool: Option<PathBuf>,
    pub dedupe_ttl: Duration,
    /// As it is set. `Config::keep_rejected` has the default.
    pub keep_rejected: Option<Duration>,
    pub retention: Lifetime,
}

impl Storage {
    /// Returns where to unpack a copy, which is as large and as private as the store.
    pub fn scratch_folder(&self) -> PathBuf {
        match &self.location {
            Location::Sqlite(path) => folder_of(path).to_owned(),
            _ => self.spool.clone().unwrap_or_else(std::env::temp_dir),
        }
    }
}

/// This does not implement `Debug`, since a URL may hold a password.
#[derive(Clone, PartialEq)]
pub enum Location {
    Memory,
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Location {
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once(':').unwrap_or((text, ""));
        match (
            scheme.to_lowercase().as_str(),
            rest.strip_prefix("//").unwrap_or(rest),
        ) {
            ("memory", "") | ("sqlite", ":memory:") => Some(Self::Memory),
            ("sqlite", path) if !path.is_empty() && !path.contains('?') => {
                Some(Self::Sqlite(path.into()))
            }
            ("postgres" | "postgresql", _) => Url::parse(text).ok().map(Self::Postgres),
            _ => None,
        }
    }
}

impl From<&Location> for Phrase {
    fn from(location: &Location) -> Self {
        match location {
            Location::Memory => phrase!("location-memory"),
            Location::Sqlite(path) => {
                phrase!("location-sqlite", path = Self::verbatim(path.display()))
            }
            Location::Postgres(url) => {
                let host = url.host_str().unwrap_or("localhost");
                phrase!("location-postgres", host)
            }
        }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", Phrase::from(self))
    }
}

pub(super) fn read(mut section: Section) -> Result<Storage> {
    let expected = phrase!("a-storage-url");
    let folder = PathBuf::from(section.text("folder")?.unwrap_or_else(|| "data".into()));
    let location = match section.secret("url")? {
        Some(url) => {
            Location::parse(url.expose_secret()).ok_or_else(|| section.must_be("url", expected))?
        }
        None => Location::Sqlite(folder.join("leads.db")),
    };
    let spool = match (section.text("spool")?, &location) {
        (Some(text), _) if text.eq_ignore_ascii_case("off") => None,
        (Some(folder), _) => Some(folder.into()),
        (None, Location::Memory) => None,
        (None, Location::Sqlite(file)) => Some(file.with_file_name("spool")),
        (None, Location::Postgres(_)) => Some(folder.join("spool")),
    };
    let storage = Storage {
        location,
        spool,
        dedupe_ttl: section
            .duration("dedupe_ttl")?
            .unwrap_or(Duration::from_hours(24)),
        keep_rejected: section.duration_or_zero("keep_rejected")?,
        retention: Lifetime::read(&mut section)?,
    };
    section.finish()?;
    Ok(storage)
}
