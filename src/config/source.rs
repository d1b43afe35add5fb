//! Where settings come from: TOML files with the environment laid over them.

use std::ffi::OsString;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use config::{File, FileFormat, Map, Source, Value, ValueKind};

use super::client_files::{self, ClientFile};
use super::files::{ConfigFile, FilesRead};
use super::owners::TableKind;
use super::section::Section;
use crate::support::name::key_of;
use crate::words::{Phrase, phrase};

const DEFAULT_FILE: &str = "config/receiver.toml";

/// Tables whose keys are the operator's own and keep their letter case.
const FREE_FORM: [&str; 5] = ["json", "urlencoded", "headers", "labels", "routes"];

/// Compose gives an empty value for a variable that is unset, which must not empty one of these.
const LISTS: [&str; 9] = [
    "deliver_to",
    "aliases",
    "formerly",
    "report_to",
    "to",
    "cc",
    "bcc",
    "reply_to",
    "run",
];

pub struct Sources {
    file: Option<PathBuf>,
    variables: Vec<(String, OsString)>,
}

impl Sources {
    pub fn new(file: Option<PathBuf>) -> Self {
        let ours = |(name, value): (OsString, OsString)| {
            Some((
                name.into_string()
                    .ok()
                    .filter(|name| name.starts_with("OCTAFORMS_"))?,
                value,
            ))
        };
        Self {
            file,
            variables: std::env::vars_os().filter_map(ours).collect(),
        }
    }

    /// Once the default file has been in use, its absence is a fault and not an empty
    /// configuration.
    pub fn require_file_if_present(&mut self) {
        self.file = self.file.take().or_else(|| {
            Path::new(DEFAULT_FILE)
                .exists()
                .then(|| DEFAULT_FILE.into())
        });
    }

    /// Reads the `[server]` table, even from a file that is broken elsewhere.
    pub fn read_server_table(&self) -> Result<Section> {
        let files = FilesRead::default();
        self.read_main(&files, &mut [])
            .or_else(|_| {
                let text = files.read(self.path()).unwrap_or_default();
                let mut lines = text
                    .lines()
                    .map(str::trim)
                    .skip_while(|line| !line.starts_with("[server]"));
                let table: Vec<&str> = lines
                    .next()
                    .into_iter()
                    .chain(lines.take_while(|line| !line.starts_with('[')))
                    .collect();
                self.with_variables(
                    parse_toml(&table.join("\n"), self.path()).unwrap_or_default(),
                    &mut [],
                    &files,
                )
            })?
            .section("server")
    }

    fn path(&self) -> &Path {
        self.file.as_deref().unwrap_or(Path::new(DEFAULT_FILE))
    }

    pub(super) fn read(&self, files: &FilesRead) -> Result<(Section, Vec<ClientFile>)> {
        let mut clients = client_files::read(self.path(), files)?;
        Ok((self.read_main(files, &mut clients)?, clients))
    }

    fn read_main(&self, files: &FilesRead, clients: &mut [ClientFile]) -> Result<Section> {
        let path = self.path();
        let root = match files.read(path) {
            Ok(text) => parse_toml(&text, path)?,
            Err(error) if self.file.is_none() && error.kind() == io::ErrorKind::NotFound => {
                Map::new()
            }
            Err(error) => bail!(unreadable(path, error)),
        };
        self.with_variables(root, clients, files)
    }

    /// A variable for a named table goes to the file that has the table.
    fn with_variables(
        &self,
        mut root: Map<String, Value>,
        clients: &mut [ClientFile],
        files: &FilesRead,
    ) -> Result<Section> {
        let file = ConfigFile::new(self.path(), None);
        let mut as_written = Section::root(root.clone(), file.clone(), files.clone());
        for (variable, value) in &self.variables {
            let Some(keys) = keys_of(variable) else {
                continue;
            };
            let text = value
                .to_str()
                .ok_or_else(|| anyhow!(phrase!("variable-not-utf8", variable)))?;
            let mut entries = &mut root;
            if let [key, name, _, ..] = keys[..]
                && TableKind::ALL.iter().any(|kind| kind.key() == key_of(key))
                && !as_written.section(key).is_ok_and(|tables| tables.has(name))
                && let Some(client) = clients.iter_mut().find(|file| file.defines(key, name))
            {
                entries = &mut client.entries;
            }
            let folded = Vec::from_iter(keys.iter().map(|key| key_of(key)));
            let folded = Vec::from_iter(folded.iter().map(String::as_str));
            let setting = match folded[..] {
                _ if !text.trim().is_empty() => Setting::Text(text),
                ["forms", _, "deliver_to"] => Setting::EmptyOverList,
                ["destinations", _, "routes", _] => continue,
                [_, key] | [_, _, key] if LISTS.contains(&key) => continue,
                _ => Setting::Text(text),
            };
            overlay(entries, &keys, variable, setting, None)?;
        }
        Ok(Section::root(root, file, files.clone()))
    }
}

pub(super) fn unreadable(path: &Path, error: impl Display) -> Phrase {
    let path = path.display();
    phrase!("config-unreadable", error = Phrase::quotation(error), path)
}

pub(super) fn parse_toml(text: &str, path: &Path) -> Result<Map<String, Value>> {
    let message = match File::from_str(text, FileFormat::Toml).collect() {
        Ok(table) => return Ok(table),
        Err(error) => error.to_string(),
    };
    // The rest of the message quotes the line, which may hold a secret.
    let first_line = message.lines().next().unwrap_or_default();
    let place = first_line.split_once(" at line ").map(|(_, place)| place);
    let line = place
        .and_then(|place| line_at(text, place))
        .unwrap_or_default();
    let remedy = if line.contains('\r') {
        phrase!("toml-bare-cr")
    } else if line.contains('\u{a0}') {
        phrase!("toml-no-break-space")
    } else {
        phrase!("toml-syntax")
    };
    let path = path.display();
    let problem = match place.and_then(|place| place.split_once(", column ")) {
        Some((line, column)) => phrase!("toml-invalid-at", path, line, column),
        None => phrase!("toml-invalid", path),
    };
    bail!(problem.and(remedy))
}

/// `place` reads like `3, column 7`.
fn line_at<'a>(text: &'a str, place: &str) -> Option<&'a str> {
    let number: usize = place.split(',').next()?.parse().ok()?;
    text.lines().nth(number.checked_sub(1)?)
}

/// Other names without `__` are ignored: orchestrators inject `OCTAFORMS_RECEIVER_PORT` and more.
fn keys_of(variable: &str) -> Option<Vec<&str>> {
    match variable.strip_prefix("OCTAFORMS_")? {
        "WEBHOOK_SECRET" => Some(vec!["forms", "octaforms", "secret"]),
        "WEBHOOK_SECRET_FILE" => Some(vec!["forms", "octaforms", "secret_file"]),
        key @ ("TIMEZONE" | "LANGUAGE") => Some(vec![key]),
        keys if keys.contains("__") => Some(keys.split("__").collect()),
        _ => None,
    }
}

enum Setting<'a> {
    Text(&'a str),
    /// The file's list stays, marked with the variable so that its reader can refuse it.
    EmptyOverList,
}

/// A value from the environment has its variable as its origin; one from the file has none.
fn overlay(
    table: &mut Map<String, Value>,
    keys: &[&str],
    variable: &String,
    setting: Setting<'_>,
    parent: Option<&str>,
) -> Result<()> {
    let Some((key, deeper)) = keys.split_first() else {
        return Ok(());
    };
    let existing = table
        .keys()
        .find(|known| key_of(known) == key_of(key))
        .cloned();
    let key = existing.unwrap_or_else(|| match parent {
        Some("headers") => key.replace('_', "-"),
        Some(parent) if FREE_FORM.contains(&parent) => (*key).to_owned(),
        _ => key.to_lowercase(),
    });
    if deeper.is_empty() {
        let kind = match (setting, table.get(&key).cloned()) {
            (Setting::Text(text), _) => text.into(),
            (Setting::EmptyOverList, None) => ValueKind::Array(Vec::new()),
            (Setting::EmptyOverList, Some(written)) => ValueKind::Array(
                written
                    .clone()
                    .into_array()
                    .unwrap_or_else(|_| vec![written]),
            ),
        };
        let replaced = table.insert(key, Value::new(Some(variable), kind));
        if let Some(other) = replaced.as_ref().and_then(Value::origin) {
            bail!(phrase!("variables-collide", other, variable));
        }
        return Ok(());
    }
    let empty = || Value::new(Some(variable), ValueKind::Table(Map::new()));
    match &mut table.entry(key.clone()).or_insert_with(empty).kind {
        ValueKind::Table(inner) => {
            // A form may be called `json` without being such a table.
            let is_name = matches!(parent, Some("forms" | "destinations"));
            overlay(inner, deeper, variable, setting, (!is_name).then_some(&key))
        }
        _ => bail!(phrase!("variable-too-deep", variable, key)),
    }
}
