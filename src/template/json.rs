//! JSON into the values of templates, and back.

use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Object, ObjectRepr, ValueKind};
use serde_json::Value as Json;

use crate::lead::as_text;

/// What minijinja's own types would spoil: a number with more digits than they keep, and `null`,
/// which they turn into the word "None".
#[derive(Debug)]
struct Exact(Json);

impl Object for Exact {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&as_text(&self.0))
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.0.is_null()
    }
}

pub fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::from_object(Exact(Json::Null)),
        Json::Bool(flag) => Value::from(*flag),
        Json::String(text) => Value::from(text.as_str()),
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Object(members) => Value::from_pairs(
            members
                .iter()
                .map(|(key, value)| (key.as_str(), from_json(value))),
        ),
        Json::Number(number) => {
            let exact =
                |float: &f64| number.as_str().len() <= 15 || float.to_string() == number.as_str();
            let integer = number.as_i64().map(Value::from);
            let float = || number.as_f64().filter(exact).map(Value::from);
            integer
                .or_else(float)
                .unwrap_or_else(|| Value::from_object(Exact(json.clone())))
        }
    }
}

pub fn into_json(value: &Value) -> Json {
    if let Some(Exact(json)) = value.downcast_object_ref() {
        return json.clone();
    }
    let items = || value.try_iter().into_iter().flatten();
    match value.kind() {
        ValueKind::Undefined => Json::from(""),
        ValueKind::Seq | ValueKind::Iterable => items().map(|item| into_json(&item)).collect(),
        ValueKind::Map => items()
            .map(|key| {
                (
                    key.to_string(),
                    into_json(&value.get_item(&key).unwrap_or_default()),
                )
            })
            .collect(),
        _ => serde_json::to_value(value).unwrap_or_default(),
    }
}

/// A number with more digits than minijinja keeps is rounded.
pub fn as_number(value: &Value) -> Option<Value> {
    match value.downcast_object_ref() {
        Some(Exact(json)) => json.as_f64().map(Value::from),
        None => value.is_number().then(|| value.clone()),
    }
}

pub fn is_null(value: &Value) -> bool {
    value.is_none() || matches!(value.downcast_object_ref(), Some(Exact(Json::Null)))
}
