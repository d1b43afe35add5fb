//! A form submission, read from the body that OctaForms sent.

pub mod address;
pub mod contact;
mod dial_code;
mod digit_groups;
pub mod field;
mod json;
pub mod matching;
pub mod message;
mod name_fields;
pub mod person;
pub mod phone;
mod platform;
pub mod sample;
pub mod search;
pub mod sender_name;
pub mod source;

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::support::name::Name;
use crate::words::Language;

const MAX_ID_BYTES: usize = 255;

/// The one shape that files, commands, templates and exports see.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lead {
    pub id: String,
    pub form: Name,
    /// The client that the lead arrived under, which the body does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<Name>,
    pub form_id: Option<String>,
    pub overview_url: Option<String>,
    pub created: Option<Timestamp>,
    pub received_at: Timestamp,
    pub fields: Map<String, Value>,
    pub meta: Map<String, Value>,
    /// A person entered it. A visitor can set `meta.added`, but not the body's own `added`.
    #[serde(skip)]
    pub is_added: bool,
}

/// Why a body is no lead. The text never quotes the body.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error("the body is not a JSON object")]
    NotAnObject,
    #[error("the body has no `id` of 1 to {MAX_ID_BYTES} bytes")]
    NoId,
    #[error("the body nests deeper than {} levels", json::MAX_DEPTH)]
    TooDeep,
    #[error("the body has more JSON values than `server.max_values`")]
    TooManyValues,
}

impl Lead {
    /// Only `id` is required; any other part that cannot be read is left empty.
    pub fn parse(form: Name, received_at: Timestamp, body: &[u8]) -> Result<Self, Unreadable> {
        let lead = Self::parse_parts(form, received_at, body)?;
        if lead.id.is_empty() {
            return Err(Unreadable::NoId);
        }
        Ok(lead)
    }

    /// Reads what it can of a refused body. With no id and no fields, the text becomes its one
    /// field.
    pub fn salvage(form: Name, received_at: Timestamp, body: &[u8]) -> Self {
        match Self::parse_parts(form.clone(), received_at, body) {
            Ok(lead) if !lead.id.is_empty() || !lead.fields.is_empty() => lead,
            _ => {
                let words = String::from_utf8_lossy(body).replace('"', " ");
                Self {
                    id: peek_id(body).unwrap_or_default(),
                    form,
                    client: None,
                    form_id: None,
                    overview_url: None,
                    created: None,
                    received_at,
                    fields: Map::from_iter([("body".into(), words.into())]),
                    meta: Map::new(),
                    is_added: false,
                }
            }
        }
    }

    /// A missing id is left empty.
    fn parse_parts(form: Name, received_at: Timestamp, body: &[u8]) -> Result<Self, Unreadable> {
        // The strict check is several times as fast as the lossy one.
        let text = str::from_utf8(body).map_or_else(|_| String::from_utf8_lossy(body), Cow::from);
        let members = json::members(&text)?;
        let part = |key: &str| {
            members
                .get(key)
                .map_or(Ok(Value::Null), |raw| json::value(raw))
        };
        let string = |key: &str| members.get(key).and_then(|raw| json::string(raw));
        Ok(Self {
            id: read_id(members.get("id").copied()).unwrap_or_default(),
            form,
            client: None,
            form_id: read_id(members.get("formId").copied()),
            overview_url: string("overviewUrl"),
            created: string("created").and_then(|created| created.trim().parse().ok()),
            received_at: Timestamp::from_second(received_at.as_second()).unwrap_or(received_at),
            fields: into_object(part("fields")?),
            meta: into_object(part("meta")?),
            is_added: members.get("added").is_some_and(|raw| raw.get() == "true"),
        })
    }

    /// Parses an arriving body. A stored one is read whole, whatever the limit is now.
    pub fn parse_within(
        max_values: usize,
        form: Name,
        received_at: Timestamp,
        body: &[u8],
    ) -> Result<Self, Unreadable> {
        // A value takes at least a byte.
        if body.len() > max_values
            && json::count_values(&String::from_utf8_lossy(body)) > max_values
        {
            return Err(Unreadable::TooManyValues);
        }
        Self::parse(form, received_at, body)
    }

    /// Returns `overviewUrl`, if it is safe to offer as a link.
    pub fn link(&self) -> Option<String> {
        let url = url::Url::parse(self.overview_url.as_deref()?).ok()?;
        matches!(url.scheme(), "http" | "https").then(|| url.into())
    }

    /// Whether `send` or `check` made the lead, and not a visitor.
    pub fn is_test(&self) -> bool {
        self.meta.get("test") == Some(&Value::Bool(true))
    }

    pub fn submitted_at(&self) -> Timestamp {
        self.created.unwrap_or(self.received_at)
    }

    pub fn meta_text(&self, key: &str) -> Option<&str> {
        self.meta.get(key)?.as_str().filter(|text| !text.is_empty())
    }
}

/// Returns the id of a body that looks like a lead. It takes one pass, so it suits unverified
/// input.
pub fn peek_id(body: &[u8]) -> Option<String> {
    read_id(
        json::members(&String::from_utf8_lossy(body))
            .ok()?
            .get("id")
            .copied(),
    )
}

/// A value on one line of a table: a string as it is, `null` as nothing, the rest as JSON.
pub fn as_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}

/// A value as people read it: `tak`, or `Spa, Basen`.
pub(crate) fn spell(value: &Value, language: Language) -> String {
    let mut text = String::new();
    spell_into(&mut text, value, language);
    text.replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}")
}

/// Appends to one text, so that a deep value is not copied once for each level.
fn spell_into(text: &mut String, value: &Value, language: Language) {
    let separator = |index| if index == 0 { "" } else { ", " };
    match value {
        Value::Bool(true) => text.push_str(&language.word("yes")),
        Value::Bool(false) => text.push_str(&language.word("no")),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                text.push_str(separator(index));
                spell_into(text, item, language);
            }
        }
        Value::Object(members) => {
            for (index, (name, item)) in members.iter().enumerate() {
                text.extend([separator(index), name, ": "]);
                spell_into(text, item, language);
            }
        }
        other => text.push_str(&as_text(other)),
    }
}

fn read_id(raw: Option<&RawValue>) -> Option<String> {
    let raw = raw?;
    let is_number = raw
        .get()
        .starts_with(|c: char| c == '-' || c.is_ascii_digit());
    let id = if is_number {
        raw.get().to_owned()
    } else {
        json::string(raw)?
    };
    (1..=MAX_ID_BYTES).contains(&id.len()).then_some(id)
}

/// PHP writes an empty map, and one keyed 0, 1, …, as a list.
fn into_object(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(members) => members,
        Value::Array(items) => (0_usize..)
            .map(|index| index.to_string())
            .zip(items)
            .collect(),
        _ => Map::new(),
    }
}

/// A value as it is typed for `send` and `leads add`: `true` and `false` are checkboxes.
pub fn typed_value(text: &str) -> Value {
    text.parse().map_or_else(|_| text.into(), Value::Bool)
}
