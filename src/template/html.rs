//! HTML, in which every value is text: it is escaped, and its line breaks become `<br>`.

use std::sync::LazyLock;

use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, Error, Output, State, Value};

use super::engine::{ENGINE, apply_in};
use super::wording;
use crate::words::Language;

pub(super) fn engine(language: Language) -> &'static Environment<'static> {
    static ENGLISH: LazyLock<Environment<'static>> = LazyLock::new(|| build(Language::English));
    static POLISH: LazyLock<Environment<'static>> = LazyLock::new(|| build(Language::Polish));
    match language {
        Language::English => &ENGLISH,
        Language::Polish => &POLISH,
    }
}

fn build(language: Language) -> Environment<'static> {
    let mut engine = wording::engine(language).clone();
    engine.set_formatter(move |out, _, value| print(out, &wording::word(value, language)));
    // Only the template's own markup, as a macro gives it, is exempt from escaping.
    for name in ["safe", "e", "escape"] {
        engine.add_filter(name, |value: Value| value);
    }
    engine.add_filter(
        "tojson",
        |state: &State, value: Value, rest: Rest<ValueOrKwargs>| {
            apply_in(&ENGINE, state, "tojson", value, rest).map(|json| json.to_string())
        },
    );
    engine
}

pub fn print(out: &mut Output<'_>, value: &Value) -> Result<(), Error> {
    let text = value.to_string();
    let html = if value.is_safe() { text } else { escape(&text) };
    Ok(out.write_str(&html)?)
}

pub fn escape(text: &str) -> String {
    let mut html = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' => html.push_str("&quot;"),
            '\'' => html.push_str("&#39;"),
            '\n' | '\r' => html.push_str("<br>"),
            other => html.push(other),
        }
    }
    html
}
