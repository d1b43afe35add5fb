//! Typed reading of one table of settings.
//!
//! Every error names the file or variable, the key and the remedy. None shows a value, since a
//! secret may have been typed anywhere.

mod secrets;

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use config::{Map, Value, ValueKind};
use indexmap::IndexMap;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

use super::files::{ConfigFile, FilesRead};
use crate::support::name::{Name, key_of};
use crate::support::units::parse_duration;
use crate::template::{self, Template};
use crate::words::{Phrase, phrase};

pub(super) const NAME_RULE: Phrase = phrase!("name-rule");

/// A digest, equal for two sections exactly when their settings and credentials are.
#[derive(Clone, Default, PartialEq)]
pub struct Fingerprint([u8; 32]);

#[derive(Clone)]
pub struct Section {
    /// The table's dotted path, with a final dot unless this is the root.
    prefix: String,
    /// The file, or the variable that brought this table into being.
    origin: Arc<str>,
    file: ConfigFile,
    entries: Map<String, Value>,
    asked: Vec<String>,
    files: FilesRead,
    /// Every credential handed out, so that callers can hide them.
    credentials: Vec<SecretString>,
}

impl Section {
    pub(super) fn root(entries: Map<String, Value>, file: ConfigFile, files: FilesRead) -> Self {
        Self {
            prefix: String::new(),
            origin: file.path.clone(),
            file,
            entries,
            asked: Vec::new(),
            files,
            credentials: Vec::new(),
        }
    }

    pub fn file(&self) -> &ConfigFile {
        &self.file
    }

    /// The table's dotted path, under its client if it is one that every file may have.
    pub(super) fn table(&self) -> Name {
        let path = self.prefix.trim_end_matches('.');
        match &self.file.client {
            Some(client) if !path.contains('.') => Name::new(&format!("clients.{client}.{path}")),
            _ => Name::new(path),
        }
    }

    /// Sets `key` to this value, unless it is set already.
    pub(super) fn inherit(&mut self, key: &str, value: &Value) {
        if !self.has(key) {
            self.entries.insert(key.to_owned(), value.clone());
        }
    }

    pub fn error(&self, key: &str, problem: Phrase) -> Error {
        let value = self.find(key).or_else(|| self.find(&format!("{key}_file")));
        let origin = value.and_then(Value::origin).unwrap_or(&self.origin);
        let key = format!("{}{key}", self.prefix);
        phrase!("setting", origin, key, problem = problem).into()
    }

    pub fn missing(&self, key: &str, what: Phrase) -> Error {
        self.error(key, phrase!("setting-missing", what = what))
    }

    pub fn must_be(&self, key: &str, what: Phrase) -> Error {
        self.error(key, phrase!("setting-must-be", what = what))
    }

    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    pub fn has_table(&self, key: &str) -> bool {
        self.find(key)
            .is_some_and(|value| matches!(value.kind, ValueKind::Table(_)))
    }

    pub fn keys(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    pub fn credentials(&self) -> &[SecretString] {
        &self.credentials
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let credentials: Vec<&str> = self
            .credentials
            .iter()
            .map(ExposeSecret::expose_secret)
            .collect();
        Fingerprint(Sha256::digest(format!("{:?}{credentials:?}", self.entries)).into())
    }

    fn find(&self, key: &str) -> Option<&Value> {
        let respelt = || {
            self.entries
                .iter()
                .find(|(known, _)| key_of(known) == key_of(key))
        };
        self.entries.get(key).or_else(|| Some(respelt()?.1))
    }

    /// Returns the raw value, for keys that take several types.
    pub fn any(&mut self, key: &str) -> Option<Value> {
        self.asked.push(key.to_owned());
        self.find(key).cloned()
    }

    /// An absent table reads as an empty one.
    pub fn section(&mut self, key: &str) -> Result<Self> {
        let value = self
            .any(key)
            .unwrap_or_else(|| Value::new(None, ValueKind::Table(Map::new())));
        let origin = value
            .origin()
            .map_or_else(|| self.origin.clone(), Arc::from);
        let ValueKind::Table(entries) = value.kind else {
            return Err(self.error(
                key,
                phrase!(
                    "setting-not-a-table",
                    key,
                    prefix = Phrase::verbatim(&self.prefix)
                ),
            ));
        };
        let prefix = format!("{}{key}.", self.prefix);
        let files = self.files.clone();
        Ok(Self {
            prefix,
            origin,
            file: self.file.clone(),
            entries,
            asked: Vec::new(),
            files,
            credentials: Vec::new(),
        })
    }

    /// The tables under `key`, such as each `[forms.NAME]`. Each is usable or not by itself.
    pub fn named_sections(&mut self, key: &str) -> Result<IndexMap<Name, Result<Self>>> {
        let mut parent = self.section(key)?;
        let mut sections = IndexMap::new();
        for written in parent.keys() {
            let name = Name::sanitized(&written);
            let section = if Name::checked(&written).is_none() {
                Err(parent.error(&written, phrase!("setting-bad-name", rule = NAME_RULE)))
            } else if let Some((twin, _)) = sections.get_key_value(&name) {
                Err(parent.collision(&written, twin))
            } else {
                parent.section(&written)
            };
            sections.insert(name, section);
        }
        Ok(sections)
    }

    fn collision(&self, key: &str, twin: &impl Display) -> Error {
        self.error(key, phrase!("setting-collides", twin))
    }

    /// Reads plain text, and refuses a template.
    pub fn text(&mut self, key: &str) -> Result<Option<String>> {
        self.refuse_templates(key)?;
        self.source(key)
    }

    /// Refuses template braces, which here would be sent as they are.
    pub fn refuse_templates(&self, key: &str) -> Result<()> {
        match self.find(key) {
            Some(value) if template::looks_like_one(&value.to_string()) => {
                Err(self.no_templates(key))
            }
            _ => Ok(()),
        }
    }

    pub fn no_templates(&self, key: &str) -> Error {
        self.error(key, phrase!("setting-no-templates"))
    }

    /// Reads text that may be a template.
    pub fn source(&mut self, key: &str) -> Result<Option<String>> {
        match self.any(key).map(|value| value.kind) {
            None => Ok(None),
            Some(ValueKind::String(text)) if text.trim().is_empty() => {
                Err(self.error(key, phrase!("setting-empty")))
            }
            Some(ValueKind::String(text)) => Ok(Some(text.trim().to_owned())),
            Some(_) => Err(self.error(key, phrase!("setting-not-text"))),
        }
    }

    /// Reads text, or a bare integer, through `parse`. `expected` completes "must be …".
    pub fn parsed<T>(
        &mut self,
        key: &str,
        expected: Phrase,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        self.refuse_templates(key)?;
        let Some(value) = self.any(key) else {
            return Ok(None);
        };
        let parsed = match value.kind {
            ValueKind::String(text) => parse(text.trim()),
            ValueKind::I64(number) => parse(&number.to_string()),
            _ => None,
        };
        parsed.map(Some).ok_or_else(|| self.must_be(key, expected))
    }

    pub fn choice<T: Clone>(&mut self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        self.parsed(
            key,
            phrase!("a-choice", choices = Phrase::verbatim(names.join(", "))),
            |text| {
                choices
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(text))
                    .map(|choice| choice.1.clone())
            },
        )
    }

    pub fn count(&mut self, key: &str) -> Result<Option<usize>> {
        self.parsed(key, phrase!("a-count"), |text| {
            text.parse().ok().filter(|count| *count > 0)
        })
    }

    pub fn duration_or_zero(&mut self, key: &str) -> Result<Option<Duration>> {
        self.parsed(key, phrase!("a-duration"), parse_duration)
    }

    pub fn duration(&mut self, key: &str) -> Result<Option<Duration>> {
        match self.duration_or_zero(key)? {
            Some(Duration::ZERO) => Err(self.error(key, phrase!("setting-zero"))),
            duration => Ok(duration),
        }
    }

    /// Whether an empty variable was laid over this list. The list itself is as the file has it.
    pub(super) fn has_empty_variable(&self, key: &str) -> bool {
        self.find(key).is_some_and(|value| {
            value.origin().is_some() && matches!(value.kind, ValueKind::Array(_))
        })
    }

    /// One text counts as a list of one. Only a variable's is split at commas, and `[]` is none.
    pub fn list(&mut self, key: &str) -> Result<Option<Vec<String>>> {
        match self
            .find(key)
            .filter(|value| value.origin().is_some())
            .map(|value| value.kind.clone())
        {
            Some(ValueKind::String(text)) => {
                self.any(key);
                let items = text
                    .split(',')
                    .map(str::trim)
                    .filter(|item| !matches!(*item, "" | "[]"));
                Ok(Some(items.map(str::to_owned).collect()))
            }
            _ => self.unsplit_list(key),
        }
    }

    fn unsplit_list(&mut self, key: &str) -> Result<Option<Vec<String>>> {
        let Some(value) = self.any(key) else {
            return Ok(None);
        };
        let items = if let ValueKind::Array(items) = value.kind {
            items
        } else {
            vec![value]
        };
        let text = |item: Value| match item.kind {
            ValueKind::String(text) => Ok(text),
            _ => Err(self.error(key, phrase!("setting-not-texts"))),
        };
        items.into_iter().map(text).collect::<Result<_>>().map(Some)
    }

    pub fn flag(&mut self, key: &str) -> Result<bool> {
        if let Some(ValueKind::Boolean(flag)) = self.any(key).map(|value| value.kind) {
            return Ok(flag);
        }
        Ok(self
            .choice(key, &[("true", true), ("false", false)])?
            .unwrap_or(false))
    }

    fn read_file(&self, key: &str, path: &str) -> Result<String> {
        self.files.read(Path::new(path)).map_err(|error| {
            let problem = phrase!("setting-file-unreadable", error = Phrase::quotation(error));
            self.error(key, problem)
        })
    }

    /// For a text that may be given as `key_file`: puts the file's text in place of its path, where
    /// the fingerprint covers it. Returns the key that has the text.
    pub fn inline_file(&mut self, key: &str) -> Result<String> {
        let file_key = format!("{key}_file");
        let Some(path) = self.text(&file_key)? else {
            return Ok(key.to_owned());
        };
        if self.has(key) {
            return Err(self.error(key, phrase!("setting-and-its-file", file_key)));
        }
        let text = self.read_file(&file_key, &path)?;
        for (known, value) in &mut self.entries {
            if key_of(known) == file_key {
                value.kind = ValueKind::String(text.clone());
            }
        }
        Ok(file_key)
    }

    pub fn template(&mut self, key: &str) -> Result<Option<Template>> {
        self.source(key)?
            .map(|source| self.compile(key, &source))
            .transpose()
    }

    /// Reads a condition or another single expression over these variables.
    pub fn expression(&mut self, key: &str, variables: &[&str]) -> Result<Option<Template>> {
        let Some(source) = self.source(key)? else {
            return Ok(None);
        };
        let compiled = Template::compile_expression(variables, key, &source);
        compiled
            .map(Some)
            .map_err(|problem| self.error(key, phrase!("setting-bad-condition", problem = problem)))
    }

    pub fn compile(&self, key: &str, source: &str) -> Result<Template> {
        Template::compile(key, source)
            .map_err(|problem| self.error(key, phrase!("setting-bad-template", problem = problem)))
    }

    /// Refuses a key that nothing asked for, and two spellings of one key.
    pub fn finish(&self) -> Result<()> {
        for (index, key) in self.entries.keys().enumerate() {
            let same = |other: &&String| key_of(other) == key_of(key);
            if let Some(twin) = self.entries.keys().take(index).find(same) {
                return Err(self.collision(key, twin));
            }
            if !self.asked.iter().any(|asked| same(&asked)) {
                let known: indexmap::IndexSet<&str> =
                    self.asked.iter().map(String::as_str).collect();
                let known = Vec::from_iter(known).join(", ");
                return Err(self.error(key, phrase!("setting-unknown", known)));
            }
        }
        Ok(())
    }

    /// Ends a section that needs `key`. A misspelt key explains a missing one, so it is told first.
    pub fn finish_with<T>(&self, value: Option<T>, key: &str, what: Phrase) -> Result<T> {
        self.finish()?;
        value.ok_or_else(|| self.missing(key, what))
    }
}
