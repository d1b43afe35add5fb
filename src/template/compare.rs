//! Comparisons that read text as a number where the other side is one. minijinja's own go by type,
//! so that any text is greater than any number.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::json::{as_number, is_null};
use super::number;

/// The test behind the operator `in`, which unlike `is in` fails on what can contain nothing.
pub const IN: &str = "(in)";
pub const NOT_IN: &str = "(not-in)";
/// A filter that makes `[result, right]` of `left`, `right` and the name of a test.
pub const LINK_OF_CHAIN: &str = "(link)";

const ORDER_TESTS: [(&[&str], &[Ordering]); 4] = [
    (&["<", "lt", "lessthan"], &[Less]),
    (&["<=", "le"], &[Less, Equal]),
    (&[">", "gt", "greaterthan"], &[Greater]),
    (&[">=", "ge"], &[Greater, Equal]),
];

pub fn add_to(engine: &mut Environment<'static>) {
    for (names, accepted) in ORDER_TESTS {
        for name in names {
            engine.add_test(*name, move |state: &State, a: &Value, b: &Value| {
                pay(state, a, b)?;
                Ok::<_, Error>(order(a, b).is_some_and(|order| accepted.contains(&order)))
            });
        }
    }
    for name in ["==", "eq", "equalto"] {
        engine.add_test(name, is_equal);
    }
    for name in ["!=", "ne"] {
        engine.add_test(name, |state: &State, a: &Value, b: &Value| {
            is_equal(state, a, b).map(|is_equal| !is_equal)
        });
    }
    engine.add_test("in", is_in);
    engine.add_test(IN, is_in_container);
    engine.add_test(NOT_IN, |state: &State, item: &Value, all: &Value| {
        is_in_container(state, item, all).map(|is_in| !is_in)
    });
    engine.add_filter(LINK_OF_CHAIN, link_of_chain);
    engine.add_filter("number", |value: &Value| {
        to_number(value).unwrap_or_default()
    });
}

fn to_number(value: &Value) -> Option<Value> {
    as_number(value).or_else(|| number::read(value.as_str()?))
}

/// Whether one is a number and neither a checkbox, which minijinja rightly takes for 0 or 1.
fn are_numeric(a: &Value, b: &Value) -> bool {
    let has_number = as_number(a).is_some() || as_number(b).is_some();
    has_number && a.kind() != ValueKind::Bool && b.kind() != ValueKind::Bool
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    let is_missing = |value: &Value| value.is_undefined() || is_null(value);
    if are_numeric(a, b) {
        Some(to_number(a)?.cmp(&to_number(b)?))
    } else if is_missing(a) || is_missing(b) {
        None
    } else {
        Some(a.cmp(b))
    }
}

fn is_equal(state: &State, a: &Value, b: &Value) -> Result<bool, Error> {
    pay(state, a, b)?;
    // Values of one kind are compared as they are, so numbers too long for a float keep every
    // digit.
    if a.kind() != b.kind() && are_numeric(a, b) {
        Ok(order(a, b) == Some(Equal))
    } else {
        Ok(a == b)
    }
}

fn is_in(state: &State, item: &Value, all: &Value) -> Result<bool, Error> {
    if !matches!(all.kind(), ValueKind::Seq | ValueKind::Iterable) {
        return minijinja::tests::is_in(state, item, all);
    }
    for other in all.try_iter()? {
        if is_equal(state, item, &other)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_in_container(state: &State, item: &Value, all: &Value) -> Result<bool, Error> {
    match all.kind() {
        ValueKind::None | ValueKind::Bool | ValueKind::Number => Err(Error::new(
            ErrorKind::InvalidOperation,
            "`in` needs a text, a list or a table after it",
        )),
        _ => is_in(state, item, all),
    }
}

fn link_of_chain(state: &mut State, left: Value, right: Value, test: &str) -> Result<Value, Error> {
    let result = state.perform_test(test, &[left, right.clone()])?;
    Ok(Value::from(vec![Value::from(result), right]))
}

fn pay(state: &State, a: &Value, b: &Value) -> Result<(), Error> {
    let size = |value: &Value| match value.as_str() {
        Some(text) => text.len() / 64,
        None => value.len().unwrap_or(0),
    };
    state.consume_fuel(1 + size(a).min(size(b)) as u64)
}
