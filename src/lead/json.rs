//! JSON, read one level at a time.
//!
//! Parsing straight into a `serde_json::Value` would refuse a signed lead for half an emoji or for
//! a key that serde_json reserves, and would stop one level short of our nesting limit.

use std::borrow::Borrow;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::Unreadable;

pub const MAX_DEPTH: usize = 128;

pub fn members(text: &str) -> Result<IndexMap<Text, &RawValue>, Unreadable> {
    parse(text.trim_start_matches('\u{feff}'))
}

pub fn string(raw: &RawValue) -> Option<String> {
    raw.get()
        .starts_with('"')
        .then(|| parse(raw.get()).ok())
        .flatten()
        .map(|Text(text)| text)
}

/// `depth` counts the objects and lists around `raw`.
pub fn value(raw: &RawValue, depth: usize) -> Result<Value, Unreadable> {
    let text = raw.get();
    match text.as_bytes().first() {
        Some(b'{' | b'[') if depth >= MAX_DEPTH => Err(Unreadable::TooDeep),
        Some(b'{') => members(text)?
            .into_iter()
            .map(|(Text(key), raw)| Ok((key, value(raw, depth + 1)?)))
            .collect::<Result<_, _>>()
            .map(Value::Object),
        Some(b'[') => parse::<Vec<&RawValue>>(text)?
            .into_iter()
            .map(|raw| value(raw, depth + 1))
            .collect(),
        Some(b'"') => parse(text).map(|Text(text)| Value::String(text)),
        _ => parse(text),
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Unreadable> {
    serde_json::from_str(text).map_err(|_| Unreadable::NotAnObject)
}

/// A string in which a lone surrogate escape becomes U+FFFD.
#[derive(PartialEq, Eq, Hash)]
pub struct Text(String);

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(TextVisitor)
    }
}

struct TextVisitor;

impl Visitor<'_> for TextVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
        Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
    }
}
