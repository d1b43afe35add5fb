//! The filters, tests and printing rules that every template has.

use std::sync::LazyLock;

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Error, Output, State, UndefinedBehavior, Value};
use minijinja_contrib::filters;
use sha2::{Digest, Sha256};

use super::compare;
use super::json::{as_number, is_null};
use super::mentions::mentions;

/// A timeout cannot interrupt a template, so fuel does. One unit is a step or about 64 bytes.
const FUEL: u64 = 3_000_000;

/// The built-in filters that would fail on a missing field.
const STRICT: [&str; 28] = [
    "abs",
    "attr",
    "batch",
    "count",
    "dictsort",
    "first",
    "float",
    "groupby",
    "int",
    "items",
    "join",
    "last",
    "length",
    "lines",
    "list",
    "split",
    "map",
    "max",
    "min",
    "reject",
    "rejectattr",
    "reverse",
    "round",
    "select",
    "selectattr",
    "sort",
    "sum",
    "unique",
];

static BUILT_IN: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_debug(false);
    engine.set_fuel(Some(FUEL));
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_undefined_behavior(UndefinedBehavior::Chainable);
    engine.set_formatter(print);
    engine.add_test("none", is_null);
    engine.add_test("checked", is_checked);
    engine.add_filter("mentions", mentions);
    engine.add_filter("sha256", sha256);
    compare::add_to(&mut engine);
    engine
});

pub static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = BUILT_IN.clone();
    for name in STRICT {
        let built_in = move |state: &State, value: &Value, rest: Rest<ValueOrKwargs>| {
            let value = match name {
                "join" => as_list(value),
                _ => value.clone(),
            };
            apply_in(&BUILT_IN, state, name, value, rest)
        };
        add_lenient(&mut engine, name, Value::from_function(built_in));
    }
    add_lenient(
        &mut engine,
        "truncate",
        Value::from_function(filters::truncate),
    );
    add_lenient(
        &mut engine,
        "dateformat",
        Value::from_function(filters::dateformat),
    );
    add_lenient(
        &mut engine,
        "timeformat",
        Value::from_function(filters::timeformat),
    );
    add_lenient(
        &mut engine,
        "datetimeformat",
        Value::from_function(filters::datetimeformat),
    );
    engine
});

/// Another engine's filter runs on fuel of its own, so the template pays for the size of its input.
pub fn apply_in(
    engine: &Environment<'static>,
    state: &State,
    filter: &str,
    value: Value,
    rest: Rest<ValueOrKwargs>,
) -> Result<Value, Error> {
    state.consume_fuel(value.len().unwrap_or(0) as u64 / 64)?;
    let mut arguments = vec![value];
    arguments.extend(rest.into_values());
    engine.empty_state().apply_filter(filter, &arguments)
}

/// A single choice is sent bare, and is then a list of one and not of its letters.
pub fn as_list(value: &Value) -> Value {
    if matches!(value.kind(), ValueKind::String | ValueKind::Bool) || as_number(value).is_some() {
        Value::from(vec![value.clone()])
    } else {
        value.clone()
    }
}

/// Where `filter` fails on a field that is missing or was left empty, the result is empty.
fn add_lenient(engine: &mut Environment<'static>, name: &'static str, filter: Value) {
    let is_missing =
        |value: &Value| value.is_undefined() || is_null(value) || value.as_str() == Some("");
    let lenient = move |state: &mut State<'_, '_>, arguments: Rest<ValueOrKwargs>| {
        let arguments = arguments.into_values();
        match filter.call(state, &arguments) {
            Err(_) if arguments.first().is_some_and(is_missing) => Ok(Value::UNDEFINED),
            result => result,
        }
    };
    engine.add_filter(name, lenient);
}

/// Jinja would print Python's `None` and `True`.
fn print(out: &mut Output<'_>, state: &mut State<'_, '_>, value: &Value) -> Result<(), Error> {
    match value.kind() {
        ValueKind::None => Ok(()),
        ValueKind::Bool => Ok(write!(out, "{}", value.is_true())?),
        _ => minijinja::escape_formatter(out, state, value),
    }
}

/// A missing value has no digest, since that of an empty text would make such leads one person.
fn sha256(state: &State, value: &Value) -> Result<Value, Error> {
    let text = value.to_string();
    if text.is_empty() || value.is_undefined() || is_null(value) {
        return Ok(Value::UNDEFINED);
    }
    state.consume_fuel(text.len() as u64 / 64)?;
    Ok(hex::encode(Sha256::digest(text)).into())
}

/// Only a plain yes counts: consent must not be read into a masked or unexpected value.
fn is_checked(value: &Value) -> bool {
    let text = value.to_string().trim().to_lowercase();
    matches!(text.as_str(), "true" | "tak" | "yes" | "on" | "1")
}

/// A value is true as in Jinja, except that text which says no, or is masked, is false.
pub fn holds(value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default().trim().to_lowercase();
    let is_masked = !text.is_empty() && text.chars().all(|c| c == '*');
    value.is_true() && !is_masked && !matches!(text.as_str(), "nie" | "no" | "false" | "0")
}
