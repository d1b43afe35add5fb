//! The operator's templates and conditions, compiled at load. A visitor's text is only ever a
//! value.

mod engine;
mod json;
mod scope;

use minijinja::machinery::{Instruction, get_compiled_template};
use minijinja::{Environment, ErrorKind, Expression, Value};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;

use self::engine::ENGINE;
use self::json::into_json;
pub use self::scope::{OF_LEAD, OF_REPLY, Scope};
use crate::lead::as_text;

const RESERVED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
/// Stands before each value in a rendered URL, so that an empty one can be told from none.
pub const VALUE_MARK: char = '\0';

pub struct Template {
    /// The setting that it came from.
    key: String,
    compiled: Environment<'static>,
    /// Set when the whole template is one `{{ expression }}`.
    expression: Option<Expression<'static, 'static>>,
}

/// A template that could not be filled in.
#[derive(Debug)]
pub struct Unfilled {
    pub key: String,
    /// May quote the lead.
    pub error: minijinja::Error,
}

pub fn looks_like_one(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

impl Template {
    /// The error says what is wrong with `source`.
    pub fn compile(key: &str, source: &str) -> Result<Self, String> {
        Self::compile_over(OF_LEAD, key, source)
    }

    fn compile_over(variables: &[&str], key: &str, source: &str) -> Result<Self, String> {
        let mut compiled = ENGINE.clone();
        compiled
            .add_template_owned("template", source.to_owned())
            .map_err(describe)?;
        check_names(
            &compiled.get_template("template").map_err(describe)?,
            variables,
        )?;
        let inner = source
            .trim()
            .strip_prefix("{{")
            .and_then(|rest| rest.strip_suffix("}}"));
        let expression = inner
            .filter(|inner| !inner.starts_with(['-', '+']) && !inner.contains("{{"))
            .and_then(|inner| ENGINE.compile_expression_owned(inner.to_owned()).ok());
        Ok(Self {
            key: key.to_owned(),
            compiled,
            expression,
        })
    }

    /// One expression, with or without its braces.
    pub fn compile_expression(variables: &[&str], key: &str, source: &str) -> Result<Self, String> {
        let is_braced = source.trim_start().starts_with("{{");
        let braced = if is_braced {
            source.into()
        } else {
            format!("{{{{ {source} }}}}")
        };
        let template = Self::compile_over(variables, key, &braced)?;
        match template.expression {
            Some(_) => Ok(template),
            None => Err("write one expression, such as `fields.zgoda`".into()),
        }
    }

    /// Makes it print each value percent-encoded, after a [`VALUE_MARK`].
    pub fn for_a_url(mut self) -> Self {
        self.compiled.set_formatter(|out, _, value| {
            let json = into_json(value);
            let text = as_text(&json);
            Ok(write!(
                out,
                "{VALUE_MARK}{}",
                utf8_percent_encode(&text, RESERVED_IN_URLS)
            )?)
        });
        // Or a value that the operator encodes would be encoded twice.
        self.compiled.add_filter("urlencode", |value: Value| value);
        self
    }

    pub fn render(&self, scope: &Scope) -> Result<String, Unfilled> {
        let template = self.compiled.get_template("template");
        template
            .and_then(|template| template.render(scope.0.clone()))
            .map_err(|error| self.unfilled(error))
    }

    /// Like `render`, except that a lone expression keeps its type.
    pub fn to_json(&self, scope: &Scope) -> Result<Json, Unfilled> {
        self.evaluate(scope).map(|value| into_json(&value))
    }

    pub fn is_true(&self, scope: &Scope) -> Result<bool, Unfilled> {
        self.evaluate(scope).map(|value| engine::holds(&value))
    }

    fn evaluate(&self, scope: &Scope) -> Result<Value, Unfilled> {
        match &self.expression {
            Some(expression) => expression
                .eval(scope.0.clone())
                .map_err(|error| self.unfilled(error)),
            None => self.render(scope).map(Value::from),
        }
    }

    fn unfilled(&self, error: minijinja::Error) -> Unfilled {
        Unfilled {
            key: self.key.clone(),
            error,
        }
    }
}

/// Without minijinja's own name for the template.
pub fn describe(error: minijinja::Error) -> String {
    match error.detail() {
        Some(detail) => format!("{} ({detail})", error.kind()),
        None => error.kind().to_string(),
    }
}

/// minijinja looks names up only when it reaches them, which would be on a real lead.
fn check_names(template: &minijinja::Template<'_, '_>, variables: &[&str]) -> Result<(), String> {
    let is_known =
        |name: &str| variables.contains(&name) || ENGINE.globals().any(|(known, _)| known == name);
    if let Some(name) = template
        .undeclared_variables(false)
        .into_iter()
        .find(|name| !is_known(name))
    {
        let all = variables.join(", ");
        return Err(match with_brackets(template.source(), &name) {
            Some(spelling) => format!("`-` is a minus here; write `{spelling}`"),
            None if variables == OF_LEAD => {
                format!("`{name}` is unknown; write `fields.{name}`, or one of {all}")
            }
            None => format!("`{name}` is unknown; write one of {all}"),
        });
    }
    let instructions = &get_compiled_template(template).instructions;
    let mut state = ENGINE.empty_state();
    for instruction in (0..).map_while(|index| instructions.get(index)) {
        let trial = match instruction {
            Instruction::ApplyFilter(name, ..) => {
                state.apply_filter(name, &[]).err().zip(Some(name))
            }
            Instruction::PerformTest(name, ..) => {
                state.perform_test(name, &[]).err().zip(Some(name))
            }
            Instruction::CallMethod(name, ..) if !["cycle", "changed"].contains(name) => {
                return Err(format!(
                    "values have no methods; in place of `.{name}()` use a filter, as in `| upper`"
                ));
            }
            _ => None,
        };
        if let Some((error, name)) = trial
            && matches!(
                error.kind(),
                ErrorKind::UnknownFilter | ErrorKind::UnknownTest
            )
        {
            return Err(format!("{} `{name}`; check its spelling", error.kind()));
        }
    }
    Ok(())
}

/// `meta['form-url']`, if `unknown` is the `url` of a `meta.form-url` in `source`.
fn with_brackets(source: &str, unknown: &str) -> Option<String> {
    let mut paths = source.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    let path = paths.find(|path| path.split('-').skip(1).any(|part| part == unknown))?;
    let (table, name) = path.rsplit_once('.')?;
    Some(format!("{table}['{name}']"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lead::sample::with_fields;

    fn scope() -> Scope {
        let fields = r#"{"imię":"{{ 7*7 }}","zgoda":true,"none":null,"sum":1500.5,
            "long":[123456789012345678901234567890.5,18446744073709551615]}"#;
        Scope::of(
            &with_fields(&serde_json::from_str(fields).unwrap()),
            &jiff::tz::TimeZone::get("Europe/Warsaw").unwrap(),
        )
    }

    #[test]
    fn a_lone_expression_keeps_its_type_and_every_digit() {
        for (source, expected) in [
            ("{{ fields.zgoda }}", "true"),
            ("{{ fields.sum }}", "1500.5"),
            (
                "{{ fields.long }}",
                "[123456789012345678901234567890.5,18446744073709551615]",
            ),
            ("{{ fields.zgoda }}/{{ fields.none }}", "\"true/\""),
            ("{{ fields.none }}", "null"),
            ("{{ fields.none is none }}", "true"),
            (
                "{{ 'a' ~ fields.none ~ contact.phone ~ fields.none | trim | upper }}",
                "\"a\"",
            ),
            ("{{ contact.phone | default('-') }}", "\"-\""),
            ("{{ fields.missing.deeper }}", "\"\""),
            ("{{ fields.imię }}", "\"{{ 7*7 }}\""),
        ] {
            let value = Template::compile("key", source)
                .unwrap()
                .to_json(&scope())
                .unwrap();
            assert_eq!(value.to_string(), expected, "{source}");
        }
    }

    #[test]
    fn a_missing_field_is_false() {
        for (source, expected) in [
            ("fields.missing", false),
            ("fields.missing > 100", false),
            ("'x' in fields.missing", false),
            ("{{ fields.sum > 1000 and fields.zgoda }}", true),
        ] {
            let found = Template::compile_expression(OF_LEAD, "when", source)
                .unwrap()
                .is_true(&scope());
            assert_eq!(json!(found.unwrap()), json!(expected), "{source}");
        }
    }

    #[test]
    fn mistakes_are_found_at_load_even_in_a_branch_not_taken() {
        for (source, named) in [
            ("{{ name }}", "fields.name"),
            ("{% if fields.x %}{{ fields.x | uper }}{% endif %}", "uper"),
            ("{{ fields.x is od }}", "od"),
            ("{{ fields.x.upper() }}", "no methods"),
            ("{{ fields.x", "syntax"),
            ("{{ meta.form-url }}", "`meta['form-url']`"),
        ] {
            let error = Template::compile("key", source).err().unwrap();
            assert!(error.contains(named), "{error}");
        }
    }

    fn judge(source: &str, value: &Json) -> bool {
        let scope = Scope::of(
            &with_fields(&json!({"zgoda": value})),
            &jiff::tz::TimeZone::UTC,
        );
        let condition = Template::compile_expression(OF_LEAD, "when", source).unwrap();
        condition.is_true(&scope).unwrap()
    }

    #[test]
    fn text_that_says_no_is_false_and_only_a_plain_yes_is_checked() {
        let cases: Json =
            serde_json::from_str(include_str!("../../tests/cases/people.json")).unwrap();
        for (answer, expected) in [("yes", true), ("no", false)] {
            for value in cases["checked"][answer].as_array().unwrap() {
                assert_eq!(judge("fields.zgoda is checked", value), expected, "{value}");
                assert_eq!(judge("fields.zgoda", value), expected, "{value}");
            }
        }
        assert!(!judge("fields.zgoda", &json!(" NIE ")));
        assert!(judge("fields.zgoda", &json!("nie wiem")));
        assert!(!judge("fields.zgoda is checked", &json!("nie wiem")));
    }

    #[test]
    fn no_filter_fails_on_a_missing_field() {
        let filters = "abs attr('a') batch(2) bool capitalize count dateformat datetimeformat default \
                       dictsort escape first float groupby('a') indent int items join last length \
                       lines list lower map('upper') max min reject rejectattr('a') replace('a','b') \
                       reverse round select selectattr('a') sort split string sum timeformat title \
                       tojson trim truncate(length=9) unique upper urlencode";
        for filter in filters.split(' ') {
            for field in ["missing", "none"] {
                let template =
                    Template::compile("key", &format!("{{{{ fields.{field} | {filter} }}}}"));
                assert!(
                    template.unwrap().render(&scope()).is_ok(),
                    "{field} | {filter}"
                );
            }
        }
    }

    #[test]
    fn times_are_local() {
        let source = "{{ local.date }} {{ local.time }} {{ local.hour }} {{ local.weekday }} \
                      {{ receivedAt | timeformat(format='%H') }} {{ source.name }} {{ test }}";
        let text = Template::compile("key", source)
            .unwrap()
            .render(&scope())
            .unwrap();
        assert_eq!(text, "1970-01-01 01:00 1 4 01 direct false");
    }
}
