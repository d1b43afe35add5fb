//! A statement with its arguments.

use std::fmt::Write;

use super::value::Value;

/// `sql!("… $1 … $2", first, second)`. The text must be the program's own; values go in arguments.
macro_rules! sql {
    ($text:expr $(, $argument:expr)* $(,)?) => {
        $crate::store::db::sql::Sql { text: $text.into(), arguments: vec![$($argument.into()),*] }
    };
}
pub(in crate::store) use sql;

#[derive(Clone)]
pub(in crate::store) struct Sql {
    pub text: String,
    pub arguments: Vec<Value>,
}

impl Sql {
    pub fn then(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    /// Appends `text` and a placeholder for `argument`.
    pub fn bind(mut self, text: &str, argument: impl Into<Value>) -> Self {
        self.arguments.push(argument.into());
        // Writing to a String cannot fail.
        let _ = write!(self.text, "{text}${}", self.arguments.len());
        self
    }

    /// Like `bind`, and nothing without an argument.
    pub fn filter(self, text: &str, argument: Option<impl Into<Value>>) -> Self {
        match argument {
            Some(argument) => self.bind(text, argument),
            None => self,
        }
    }

    /// Appends `text` and then `inner` in parentheses, with its placeholders renumbered.
    pub fn nest(mut self, text: &str, inner: Self) -> Self {
        let mut pieces = inner.text.split('$');
        self = self
            .then(text)
            .then("(")
            .then(pieces.next().unwrap_or_default());
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let position: usize = piece[..piece.len() - rest.len()].parse().unwrap_or(0);
            // Writing to a String cannot fail.
            let _ = write!(self.text, "${}{rest}", self.arguments.len() + position);
        }
        self.arguments.extend(inner.arguments);
        self.then(")")
    }

    /// Appends `($1, $2, …)`; the list must not be empty.
    pub fn list(mut self, items: impl IntoIterator<Item: Into<Value>>) -> Self {
        for (index, item) in items.into_iter().enumerate() {
            self = self.bind(if index == 0 { "(" } else { "," }, item);
        }
        self.then(")")
    }

    /// Appends `VALUES (…), (…)`; there must be a row.
    pub fn values(mut self, rows: impl IntoIterator<Item: IntoIterator<Item = Value>>) -> Self {
        for (index, row) in rows.into_iter().enumerate() {
            self = self
                .then(if index == 0 { " VALUES " } else { "," })
                .list(row);
        }
        self
    }
}
