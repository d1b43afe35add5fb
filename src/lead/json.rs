//! JSON, checked by serde_json and then built in one pass.
//!
//! Parsing straight into a `serde_json::Value` would refuse a signed lead for half an emoji or for
//! a key that serde_json reserves, and would stop one level short of our nesting limit.

use std::borrow::Borrow;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Unreadable;

pub const MAX_DEPTH: usize = 128;

pub fn members(text: &str) -> Result<IndexMap<Text, &RawValue>, Unreadable> {
    parse(text.trim_start_matches('\u{feff}'))
}

pub fn string(raw: &RawValue) -> Option<String> {
    unquote(raw.get()).ok()
}

/// `token` has been checked, so without an escape it is its own text.
fn unquote(token: &str) -> Result<String, Unreadable> {
    let inside = token
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match inside {
        None => Err(Unreadable::NotAnObject),
        Some(text) if !text.contains('\\') => Ok(text.to_owned()),
        Some(_) => parse(token).map(|Text(text)| text),
    }
}

/// Builds the value of a member of the body's outer object.
pub fn value(raw: &RawValue) -> Result<Value, Unreadable> {
    let mut tokens = Tokens(raw.get());
    let first = tokens.next().unwrap_or_default();
    build(first, &mut tokens, 1)
}

/// Counts objects, lists and what they hold, but no names.
pub fn count_values(text: &str) -> usize {
    let mut count: usize = 0;
    for token in Tokens(text) {
        match token {
            // The token before it was a name.
            ":" => count = count.saturating_sub(1),
            "}" | "]" => {}
            _ => count += 1,
        }
    }
    count
}

/// `depth` counts the objects and lists around `token`.
fn build(token: &str, rest: &mut Tokens<'_>, depth: usize) -> Result<Value, Unreadable> {
    match token {
        "{" | "[" if depth >= MAX_DEPTH => Err(Unreadable::TooDeep),
        "{" => {
            let mut members = Map::new();
            while let Some(name) = rest.next().filter(|token| *token != "}") {
                let name = unquote(name)?;
                let after_colon = rest.nth(1).unwrap_or_default();
                members.insert(name, build(after_colon, rest, depth + 1)?);
            }
            Ok(Value::Object(members))
        }
        "[" => {
            let mut items = Vec::new();
            while let Some(first) = rest.next().filter(|token| *token != "]") {
                items.push(build(first, rest, depth + 1)?);
            }
            Ok(Value::Array(items))
        }
        _ if token.starts_with('"') => unquote(token).map(Value::String),
        _ => parse(token),
    }
}

/// The brackets, colons, strings and other scalars of a text. Commas are passed over.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start_matches([',', ' ', '\t', '\r', '\n']);
        let length = match text.as_bytes().first()? {
            b'{' | b'}' | b'[' | b']' | b':' => Some(1),
            b'"' => string_length(text.as_bytes()),
            _ => text.find([',', '{', '}', '[', ']', ' ', '\t', '\r', '\n']),
        };
        let (token, rest) = text.split_at(length.unwrap_or(text.len()));
        self.0 = rest;
        Some(token)
    }
}

/// Returns the length of the string at the start of `text`, with both its quotes.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut index = 1;
    loop {
        match text.get(index)? {
            b'"' => return Some(index + 1),
            b'\\' => index += 2,
            _ => index += 1,
        }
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
