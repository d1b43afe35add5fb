//! The operator's templates and conditions, compiled at load. A visitor's text is only ever a
//! value.

mod check;
mod compare;
mod engine;
pub mod html;
mod json;
mod mentions;
mod number;
mod program;
mod variables;
mod wording;

use minijinja::{Environment, Value};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;

use self::check::check_names;
use self::engine::ENGINE;
use self::json::into_json;
use self::program::Goal;
pub use self::variables::{OF_LEAD, OF_REPLY, Variables};
use crate::lead::as_text;
use crate::words::{Language, Phrase, phrase};

const RESERVED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
/// This precedes each value in a rendered URL, so that an empty value can be told from none.
pub const VALUE_PREFIX: char = '\0';

pub struct Template {
    /// The key of the setting that the template came from.
    key: String,
    compiled: Environment<'static>,
    /// The whole template is one `{{ expression }}`.
    is_expression: bool,
}

/// A template that could not be filled in.
#[derive(Debug)]
pub struct Unfilled {
    pub key: String,
    /// The error may quote the lead.
    pub error: minijinja::Error,
}

pub fn looks_like_one(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

impl Template {
    /// The error says what is wrong with `source`.
    pub fn compile(key: &str, source: &str) -> Result<Self, Phrase> {
        Self::compile_over(OF_LEAD, key, source)
    }

    fn compile_over(variables: &[&str], key: &str, source: &str) -> Result<Self, Phrase> {
        let mut compiled = ENGINE.clone();
        compiled
            .add_template_owned("template", source.to_owned())
            .map_err(quote)?;
        check_names(
            &compiled.get_template("template").map_err(quote)?,
            variables,
        )?;
        let inner = source
            .trim()
            .strip_prefix("{{")
            .and_then(|rest| rest.strip_suffix("}}"));
        let is_expression = inner
            .filter(|inner| !inner.starts_with(['-', '+']) && !inner.contains("{{"))
            .is_some_and(|inner| ENGINE.compile_expression(inner).is_ok());
        Ok(Self {
            key: key.to_owned(),
            compiled,
            is_expression,
        })
    }

    /// Compiles one expression, with or without its braces.
    pub fn compile_expression(variables: &[&str], key: &str, source: &str) -> Result<Self, Phrase> {
        let is_braced = source.trim_start().starts_with("{{");
        let braced = if is_braced {
            source.into()
        } else {
            format!("{{{{ {source} }}}}")
        };
        let template = Self::compile_over(variables, key, &braced)?;
        if template.is_expression {
            Ok(template)
        } else {
            Err(phrase!("template-not-one-expression"))
        }
    }

    /// Makes the template print each value percent-encoded, after a [`VALUE_PREFIX`].
    pub fn for_a_url(mut self) -> Self {
        self.compiled.set_formatter(|out, _, value| {
            let json = into_json(value);
            let text = as_text(&json);
            Ok(write!(
                out,
                "{VALUE_PREFIX}{}",
                utf8_percent_encode(&text, RESERVED_IN_URLS)
            )?)
        });
        // `urlencode` does nothing here, or its value would be encoded twice.
        self.compiled.add_filter("urlencode", |value: Value| value);
        self
    }

    pub fn render(&self, variables: &Variables) -> Result<String, Unfilled> {
        let text = self.run(&self.compiled, variables, Goal::Text)?;
        Ok(text.to_string())
    }

    /// Like `render`, except that lists and checkboxes read as in the built-in message.
    pub fn render_for_people(
        &self,
        variables: &Variables,
        language: Language,
    ) -> Result<String, Unfilled> {
        let text = self.run(wording::engine(language), variables, Goal::TextForPeople)?;
        Ok(text.to_string())
    }

    /// Like `render_for_people`, with every value escaped.
    pub fn render_html(
        &self,
        variables: &Variables,
        language: Language,
    ) -> Result<String, Unfilled> {
        let html = self.run(html::engine(language), variables, Goal::Html)?;
        Ok(html.to_string())
    }

    /// Like `render`, except that a lone expression keeps its type.
    pub fn to_json(&self, variables: &Variables) -> Result<Json, Unfilled> {
        self.evaluate(variables).map(|value| into_json(&value))
    }

    pub fn is_true(&self, variables: &Variables) -> Result<bool, Unfilled> {
        self.evaluate(variables).map(|value| engine::holds(&value))
    }

    fn evaluate(&self, variables: &Variables) -> Result<Value, Unfilled> {
        let goal = if self.is_expression {
            Goal::Value
        } else {
            Goal::Text
        };
        self.run(&self.compiled, variables, goal)
    }

    fn run(
        &self,
        engine: &Environment<'_>,
        variables: &Variables,
        goal: Goal,
    ) -> Result<Value, Unfilled> {
        self.compiled
            .get_template("template")
            .and_then(|template| program::run(engine, &template, &variables.0, goal))
            .map_err(|error| Unfilled {
                key: self.key.clone(),
                error,
            })
    }
}

/// Describes the error without minijinja's own name for the template.
pub fn describe(error: minijinja::Error) -> String {
    match error.detail() {
        Some(detail) => format!("{} ({detail})", error.kind()),
        None => error.kind().to_string(),
    }
}

fn quote(error: minijinja::Error) -> Phrase {
    Phrase::quotation(describe(error))
}

#[cfg(test)]
mod tests;
