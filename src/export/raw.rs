//! The table for programs: a column for each field, under its own name.

use std::borrow::Cow;

use indexmap::IndexSet;

use serde_json::Value;

use super::table::{Cell, Layout};
use crate::lead::Lead;

const BEFORE: [&str; 4] = ["id", "form", "receivedAt", "created"];
/// A visitor can invent `meta` keys without end, so only the usual two get columns of their own.
const AFTER: [&str; 5] = [
    "meta.form-url",
    "meta.referrer",
    "meta",
    "formId",
    "overviewUrl",
];

#[derive(Default)]
pub struct Columns {
    fields: IndexSet<String>,
}

impl Columns {
    /// Adds the lead's columns. Every lead must be added before any is written.
    pub fn add(&mut self, lead: &Lead) {
        for name in lead.fields.keys() {
            if !self.fields.contains(name) {
                self.fields.insert(name.clone());
            }
        }
    }
}

impl Layout for Columns {
    fn headers(&self) -> Vec<String> {
        let is_taken = |name: &str| BEFORE.contains(&name) || AFTER.contains(&name);
        let fields = self.fields.iter().map(|name| {
            if is_taken(name) {
                format!("fields.{name}")
            } else {
                name.clone()
            }
        });
        BEFORE
            .map(String::from)
            .into_iter()
            .chain(fields)
            .chain(AFTER.map(String::from))
            .collect()
    }

    fn cells<'a>(&'a self, lead: &'a Lead) -> Vec<Cell<'a>> {
        let owned = |value: Value| Cell::Value(Cow::Owned(value));
        let given =
            |value: Option<&'a Value>| Cell::Value(Cow::Borrowed(value.unwrap_or(&Value::Null)));
        let before = [
            owned(lead.id.as_str().into()),
            owned(lead.form.to_string().into()),
            Cell::Time(lead.received_at),
            lead.created.map_or(given(None), Cell::Time),
        ];
        let after = [
            given(lead.meta.get("form-url")),
            given(lead.meta.get("referrer")),
            owned(lead.meta.clone().into()),
            owned(lead.form_id.as_deref().into()),
            owned(lead.overview_url.as_deref().into()),
        ];
        before
            .into_iter()
            .chain(
                self.fields
                    .iter()
                    .map(move |name| given(lead.fields.get(name))),
            )
            .chain(after)
            .collect()
    }
}
