//! The filter `mentions`.

use minijinja::value::{Rest, ValueKind};
use minijinja::{Error, State, Value};

use crate::support::text::{fold, has_whole};

/// Whether any of `phrases` is anywhere in `value`, as whole words.
pub fn mentions(state: &State, value: &Value, phrases: Rest<Value>) -> Result<bool, Error> {
    let phrases = folded_texts(state, phrases.0)?;
    for text in folded_texts(state, vec![value.clone()])? {
        for phrase in &phrases {
            state.consume_fuel(text.len() as u64 / 64)?;
            if has_whole(&text, phrase) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Collects the texts at any depth. A table's keys are not the visitor's words, and are left out.
fn folded_texts(state: &State, mut unvisited: Vec<Value>) -> Result<Vec<String>, Error> {
    let mut texts = Vec::new();
    while let Some(value) = unvisited.pop() {
        state.consume_fuel(1 + value.as_str().map_or(0, str::len) as u64 / 64)?;
        match value.kind() {
            ValueKind::Seq | ValueKind::Iterable => unvisited.extend(value.try_iter()?),
            ValueKind::Map => {
                for name in value.try_iter()? {
                    unvisited.push(value.get_item(&name)?);
                }
            }
            ValueKind::None | ValueKind::Bool => {}
            _ => texts.push(fold(&value.to_string())),
        }
    }
    texts.retain(|text| !text.is_empty());
    Ok(texts)
}
