//! Text for people, in which a list and a checkbox read as in the built-in message.

use std::sync::LazyLock;

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, State, Value};

use super::engine::{ENGINE, apply_in, as_list};
use super::json::into_json;
use crate::lead::spell;
use crate::words::Language;

/// The filter behind the operator `~`.
pub const CONCATENATE: &str = "(~)";
/// The filters that make text of whatever they are given.
const OF_TEXT: [&str; 11] = [
    "capitalize",
    "e",
    "escape",
    "indent",
    "lower",
    "replace",
    "string",
    "title",
    "trim",
    "truncate",
    "upper",
];

pub fn engine(language: Language) -> &'static Environment<'static> {
    static ENGLISH: LazyLock<Environment<'static>> = LazyLock::new(|| build(Language::English));
    static POLISH: LazyLock<Environment<'static>> = LazyLock::new(|| build(Language::Polish));
    match language {
        Language::English => &ENGLISH,
        Language::Polish => &POLISH,
    }
}

pub fn word(value: &Value, language: Language) -> Value {
    match value.kind() {
        ValueKind::None
        | ValueKind::Bool
        | ValueKind::Seq
        | ValueKind::Iterable
        | ValueKind::Map => Value::from(spell(&into_json(value), language)),
        _ => value.clone(),
    }
}

fn build(language: Language) -> Environment<'static> {
    let word = move |value: &Value| word(value, language);
    let mut engine = ENGINE.clone();
    engine.set_formatter(move |out, state, value| {
        minijinja::escape_formatter(out, state, &word(value))
    });
    engine.add_filter(CONCATENATE, move |a: &Value, b: &Value| {
        format!("{}{}", word(a), word(b))
    });
    for name in OF_TEXT {
        let filter = move |state: &State, value: &Value, rest: Rest<ValueOrKwargs>| {
            apply_in(&ENGINE, state, name, word(value), rest)
        };
        engine.add_filter(name, filter);
    }
    let join = move |state: &State, value: &Value, rest: Rest<ValueOrKwargs>| {
        // A table stays a table, so that `join` can read an `attribute` of it.
        let word_item = |item: Value| match item.kind() {
            ValueKind::Map if rest.len() > 1 || rest.iter().any(|one| one.is_kwargs()) => item,
            _ => word(&item),
        };
        let worded = match as_list(value).try_iter() {
            Ok(items) => items.map(word_item).collect(),
            Err(_) => value.clone(),
        };
        apply_in(&ENGINE, state, "join", worded, rest)
    };
    engine.add_filter("join", join);
    engine
}
