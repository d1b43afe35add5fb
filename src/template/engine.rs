//! The filters, tests and printing rules that every template has.

use std::sync::LazyLock;

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{
    AutoEscape, Environment, Error, ErrorKind, Output, State, UndefinedBehavior, Value,
};
use minijinja_contrib::filters;
use sha2::{Digest, Sha256};

use super::compare;
use super::json::{as_number, is_null};
use super::mentions::mentions;

/// A timeout cannot interrupt a template, so fuel does. One unit is a step or about 64 bytes.
const FUEL: u64 = 3_000_000;

/// The built-in filters that can fail on a value.
const STRICT: &str = "abs attr batch chain count dictsort first float format groupby indent int items \
                      join last length lines list max min reverse round slice sort split sum tojson \
                      unique urlencode zip";
/// The text would be no answer to these.
const COUNTING: [&str; 3] = ["count", "length", "sum"];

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
    for name in STRICT.split(' ') {
        let built_in = move |state: &State, value: &Value, rest: Rest<ValueOrKwargs>| {
            let value = match name {
                "join" => as_list(value),
                _ => value.clone(),
            };
            apply_in(&BUILT_IN, state, name, value, rest)
        };
        add_lenient(&mut engine, name, Value::from_function(built_in));
    }
    // The first five call a filter or a test by its name, and so must run in this engine.
    for (name, filter) in [
        ("map", Value::from_function(map)),
        ("select", Value::from_function(minijinja::filters::select)),
        ("reject", Value::from_function(minijinja::filters::reject)),
        (
            "selectattr",
            Value::from_function(minijinja::filters::selectattr),
        ),
        (
            "rejectattr",
            Value::from_function(minijinja::filters::rejectattr),
        ),
        ("truncate", Value::from_function(filters::truncate)),
        ("dateformat", Value::from_function(filters::dateformat)),
        ("timeformat", Value::from_function(filters::timeformat)),
        (
            "datetimeformat",
            Value::from_function(filters::datetimeformat),
        ),
    ] {
        add_lenient(&mut engine, name, filter);
    }
    engine
});

/// minijinja's own drops named arguments, as in `map('truncate', length=9)`.
fn map(state: &mut State, value: Value, rest: Rest<ValueOrKwargs>) -> Result<Vec<Value>, Error> {
    let Some(filter) = rest
        .first()
        .and_then(|name| name.as_str())
        .map(str::to_owned)
    else {
        return minijinja::filters::map(state, value, rest);
    };
    let mut arguments = rest.into_values();
    let mut mapped = Vec::new();
    for item in value.try_iter()? {
        state.consume_fuel(1)?;
        arguments[0] = item;
        mapped.push(state.apply_filter(&filter, &arguments)?);
    }
    Ok(mapped)
}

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

/// Whether a filter was called wrongly, so that it would fail on any lead.
pub fn is_misuse(error: &Error) -> bool {
    use ErrorKind::{MissingArgument, TooManyArguments, UnknownFilter, UnknownTest};
    matches!(
        error.kind(),
        MissingArgument | TooManyArguments | UnknownFilter | UnknownTest
    )
}

/// Where `filter` fails on a value, the value comes back as it was. A missing one is empty.
fn add_lenient(engine: &mut Environment<'static>, name: &'static str, filter: Value) {
    let is_missing =
        |value: &Value| value.is_undefined() || is_null(value) || value.as_str() == Some("");
    let lenient = move |state: &mut State<'_, '_>, arguments: Rest<ValueOrKwargs>| {
        let arguments = arguments.into_values();
        match (filter.call(state, &arguments), arguments.first()) {
            (Err(_), Some(value)) if is_missing(value) => Ok(Value::UNDEFINED),
            (Err(error), _) if is_misuse(&error) || error.kind() == ErrorKind::OutOfFuel => {
                Err(error)
            }
            (Err(_), _) if COUNTING.contains(&name) => Ok(Value::UNDEFINED),
            (Err(_), Some(value)) => Ok(value.clone()),
            (result, _) => result,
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
