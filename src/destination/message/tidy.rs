//! A lead's values without what would only slow a reader down.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::fit::one_line;
use crate::lead::spell;
use crate::words::Language;

const MAX_PAGE_CHARACTERS: usize = 80;

/// Returns `None` for a field that was left empty. Each table in a list gets its own line.
pub fn value(value: &Value, language: Language) -> Option<String> {
    let line = |item: &Value| one_line(&spell(item, language), usize::MAX);
    let lines: Vec<String> = match filled(value)? {
        Value::Array(items) if items.iter().any(has_parts) => items.iter().map(line).collect(),
        // PHP writes a list that has a gap as a table.
        Value::Object(members) if members.values().any(has_parts) => members
            .iter()
            .map(|(name, item)| format!("{}: {}", one_line(name, 200), line(item)))
            .collect(),
        other => return Some(spell(&other, language).trim().to_owned()),
    };
    Some(lines.join("\n"))
}

fn has_parts(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn filled(value: &Value) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::String(text) if text.trim().is_empty() => None,
        Value::Array(items) => {
            let items: Vec<Value> = items.iter().filter_map(filled).collect();
            (!items.is_empty()).then_some(Value::Array(items))
        }
        Value::Object(members) => {
            let member = |(name, item): (&String, &Value)| Some((name.clone(), filled(item)?));
            let members: serde_json::Map<_, _> = members.iter().filter_map(member).collect();
            (!members.is_empty()).then_some(Value::Object(members))
        }
        other => Some(other.clone()),
    }
}

/// Shortens an address to its host and path.
pub fn page(address: &str) -> String {
    let start = address.split(['?', '#']).next().unwrap_or_default();
    let bare = start.split_once("://").map_or(start, |(_, rest)| rest);
    let decoded = percent_decode_str(bare.trim_end_matches('/')).decode_utf8_lossy();
    one_line(&decoded, MAX_PAGE_CHARACTERS)
}
