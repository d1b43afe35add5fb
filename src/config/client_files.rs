//! `clients/NAME.toml`, as far as each can be read.

use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Error, Result, bail, ensure};
use config::{Map, Value, ValueKind};
use indexmap::IndexMap;

use super::files::{ConfigFile, FilesRead, MAX_CLIENT_FILE_MIB, as_typed};
use super::owners::{Definition, Owners, TableKind};
use super::section::{NAME_RULE, Section};
use super::smtp::has_default_account;
use super::source::{parse_toml, unreadable};
use crate::support::name::{Name, key_of};
use crate::words::{Phrase, phrase};

/// Each of them has the file parsed again.
const MAX_LOOKALIKES: usize = 20;

pub(super) struct ClientFile {
    pub name: Name,
    pub file: ConfigFile,
    /// After an error this holds only empty tables, one for each header that could be read.
    pub entries: Map<String, Value>,
    /// The value of `smtp = "NAME"`, kept apart because its key would clash with `[smtp.NAME]`.
    account: Option<Value>,
    pub error: Option<Error>,
    files: FilesRead,
}

pub(super) fn read(main: &Path, files: &FilesRead) -> Result<Vec<ClientFile>> {
    let folder = main.with_file_name("clients");
    let listing = match files.read_folder(&folder) {
        Ok(listing) => listing,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Vec::new()
        }
        Err(error) => bail!(unreadable(&folder, error)),
    };
    let mut clients: Vec<ClientFile> = Vec::new();
    for (path, bytes) in listing {
        let mut client = ClientFile::read(&path, &bytes, files);
        if let Some(twin) = clients.iter().find(|other| other.name == client.name) {
            let other = &twin.file.path;
            let path = path.display();
            client.error = Some(phrase!("client-file-collides", path, other).into());
        }
        clients.push(client);
    }
    Ok(clients)
}

impl ClientFile {
    fn read(path: &Path, bytes: &io::Result<Vec<u8>>, files: &FilesRead) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = Name::sanitized(&stem);
        let mut client = Self {
            file: ConfigFile::new(path, Some(name.clone())),
            name,
            entries: Map::new(),
            account: None,
            error: None,
            files: files.clone(),
        };
        if let Err(error) = client.parse(path, bytes) {
            let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
            client.entries = headers_in(&as_typed(&text), path);
            client.error = Some(error);
        }
        client
    }

    fn parse(&mut self, path: &Path, bytes: &io::Result<Vec<u8>>) -> Result<()> {
        ensure!(
            Name::checked(&self.name.to_string()).is_some(),
            phrase!(
                "client-file-bad-name",
                path = Phrase::verbatim(path.display()),
                rule = NAME_RULE
            )
        );
        let bytes = bytes.as_ref().map_err(|error| why_unread(path, error))?;
        let text = as_typed(str::from_utf8(bytes).map_err(|error| unreadable(path, error))?);
        let mut lines: Vec<&str> = text.split('\n').collect();
        if let Some((index, account)) = find_account(&lines, path) {
            self.account = Some(account);
            lines[index] = "";
        }
        self.entries = parse_toml(&lines.join("\n"), path)?;
        let mut root = self.root();
        for kind in TableKind::ALL {
            root.section(kind.key())?;
        }
        if has_default_account(&root.section("smtp")?) {
            let client = &self.name;
            return Err(root.error("smtp", phrase!("setting-account-needs-name", client)));
        }
        Ok(())
    }

    fn root(&self) -> Section {
        Section::root(self.entries.clone(), self.file.clone(), self.files.clone())
    }

    /// Returns the client's own keys, with `smtp` as the name of an account.
    pub fn settings(&self) -> Section {
        let mut entries = self.entries.clone();
        entries.retain(|key, _| key_of(key) != "smtp");
        entries.extend(self.account.clone().map(|name| ("smtp".to_owned(), name)));
        Section::root(entries, self.file.clone(), self.files.clone())
    }

    fn tables(&self, key: &str) -> IndexMap<Name, Result<Section>> {
        // If the key is not a table, `self.error` already says so.
        self.root().named_sections(key).unwrap_or_default()
    }

    pub fn defines(&self, key: &str, name: &str) -> bool {
        self.tables(key).contains_key(&Name::new(name))
    }

    /// A file with an error is assumed to still define the tables that it had.
    pub fn definitions(&self, kind: TableKind, running: &Owners) -> Vec<Definition> {
        let define = |name, section| Definition {
            name,
            file: self.file.clone(),
            section,
        };
        let tables = self.tables(kind.key());
        if self.error.is_none() {
            let tables = tables.into_iter();
            return tables
                .map(|(name, section)| define(name, Some(section)))
                .collect();
        }
        let earlier = running.defined_by(kind, &self.name).cloned();
        let names = earlier.chain(tables.into_keys());
        names.map(|name| define(name, None)).collect()
    }
}

fn why_unread(file: &Path, error: &io::Error) -> Phrase {
    let path = file.display();
    match error.kind() {
        ErrorKind::InvalidInput => phrase!("client-file-is-no-file", path),
        ErrorKind::FileTooLarge => phrase!(
            "client-file-too-large",
            path,
            size = Phrase::verbatim(MAX_CLIENT_FILE_MIB)
        ),
        _ => unreadable(file, error),
    }
}

fn is_header(line: &str) -> bool {
    line.trim_start().starts_with('[')
}

/// Finds the line of a top-level `smtp = "NAME"`. The lines up to it say where it stands: they
/// do not parse if it is inside a text, and have no such key if it is inside a table.
fn find_account(lines: &[&str], path: &Path) -> Option<(usize, Value)> {
    let is_account = |(key, value): &(String, Value)| {
        key_of(key) == "smtp" && matches!(value.kind, ValueKind::String(_))
    };
    let account_in = |entries: Map<String, Value>| entries.into_iter().find(is_account);
    let looks_like_it = |index: &usize| {
        let line = lines[*index];
        line.to_lowercase().contains("smtp")
            && parse_toml(line, path).is_ok_and(|it| account_in(it).is_some())
    };
    let mut candidates = (0..lines.len()).filter(looks_like_it).take(MAX_LOOKALIKES);
    let (index, entries) = candidates
        .find_map(|index| Some((index, parse_toml(&lines[..=index].join("\n"), path).ok()?)))?;
    Some((index, account_in(entries)?.1))
}

/// Returns an empty table for each line such as `[forms.NAME]`.
fn headers_in(text: &str, path: &Path) -> Map<String, Value> {
    let mut tables: Map<String, Map<String, Value>> = Map::new();
    let headers = text.split(['\n', '\r']).filter(|line| is_header(line));
    for header in headers.filter_map(|line| parse_toml(line, path).ok()) {
        for (key, names) in header {
            let known = tables.entry(key_of(&key)).or_default();
            known.extend(names.into_table().unwrap_or_default());
        }
    }
    let table = |names| Value::new(None, ValueKind::Table(names));
    let tables = tables.into_iter();
    tables.map(|(key, names)| (key, table(names))).collect()
}
