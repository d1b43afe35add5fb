//! The operator's templates and conditions, compiled at load. A visitor's text is only ever a
//! value.

use std::fmt;
use std::sync::{Arc, LazyLock};

use minijinja::machinery::{Instruction, get_compiled_template};
use minijinja::value::{Object, ObjectRepr, ValueKind};
use minijinja::{AutoEscape, Environment, ErrorKind, Expression, UndefinedBehavior, Value};
use serde_json::Value as Json;

use crate::lead::contact::Contact;
use crate::lead::{Lead, as_text};

const VARIABLES: [&str; 9] = [
    "id",
    "form",
    "formId",
    "overviewUrl",
    "created",
    "receivedAt",
    "fields",
    "meta",
    "contact",
];

/// A timeout cannot interrupt a template, so this does. One unit is a step or about 64 bytes.
const FUEL: u64 = 3_000_000;

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_debug(false);
    engine.set_fuel(Some(FUEL));
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_undefined_behavior(UndefinedBehavior::Chainable);
    engine.add_test("none", |value: &Value| {
        !value.is_undefined() && into_json(value).is_null()
    });
    // Jinja would print Python's `None` and `True`.
    engine.set_formatter(|out, state, value| match value.kind() {
        ValueKind::None => Ok(()),
        ValueKind::Bool => Ok(write!(out, "{}", value.is_true())?),
        _ => minijinja::escape_formatter(out, state, value),
    });
    engine
});

/// What templates see of one lead.
pub struct Scope(Value);

impl Scope {
    pub fn of(lead: &Lead) -> Self {
        let mut scope = serde_json::json!(lead);
        let Contact { name, email, phone } = Contact::find(lead);
        let found = [("name", name), ("email", email), ("phone", phone)];
        scope["contact"] = found
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
            .collect();
        Self(from_json(&scope))
    }
}

pub struct Template {
    compiled: Environment<'static>,
    /// Set when the whole template is one `{{ expression }}`.
    expression: Option<Expression<'static, 'static>>,
}

impl Template {
    /// The error says what is wrong with `source`.
    pub fn compile(source: &str) -> Result<Self, String> {
        let mut compiled = ENGINE.clone();
        compiled
            .add_template_owned("template", source.to_owned())
            .map_err(|e| e.to_string())?;
        check_names(
            &compiled
                .get_template("template")
                .map_err(|e| e.to_string())?,
        )?;
        let inner = source
            .trim()
            .strip_prefix("{{")
            .and_then(|rest| rest.strip_suffix("}}"));
        let expression = inner
            .filter(|inner| !inner.starts_with(['-', '+']) && !inner.contains("{{"))
            .and_then(|inner| ENGINE.compile_expression_owned(inner.to_owned()).ok());
        Ok(Self {
            compiled,
            expression,
        })
    }

    /// A condition is one expression, with or without its braces.
    pub fn compile_condition(source: &str) -> Result<Self, String> {
        let braced = source.trim_start().starts_with("{{");
        let template = Self::compile(&if braced {
            source.into()
        } else {
            format!("{{{{ {source} }}}}")
        })?;
        match template.expression {
            Some(_) => Ok(template),
            None => Err("write one expression, such as `fields.zgoda`".into()),
        }
    }

    pub fn render(&self, scope: &Scope) -> Result<String, minijinja::Error> {
        self.compiled
            .get_template("template")?
            .render(scope.0.clone())
    }

    /// Like `render`, except that a lone expression keeps its type.
    pub fn to_json(&self, scope: &Scope) -> Result<Json, minijinja::Error> {
        self.evaluate(scope).map(|value| into_json(&value))
    }

    pub fn is_true(&self, scope: &Scope) -> Result<bool, minijinja::Error> {
        self.evaluate(scope).map(|value| value.is_true())
    }

    fn evaluate(&self, scope: &Scope) -> Result<Value, minijinja::Error> {
        match &self.expression {
            Some(expression) => expression.eval(scope.0.clone()),
            None => self.render(scope).map(Value::from),
        }
    }
}

/// minijinja looks names up only when it reaches them, which would be on a real lead.
fn check_names(template: &minijinja::Template<'_, '_>) -> Result<(), String> {
    let known =
        |name: &str| VARIABLES.contains(&name) || ENGINE.globals().any(|(known, _)| known == name);
    if let Some(name) = template
        .undeclared_variables(false)
        .into_iter()
        .find(|name| !known(name))
    {
        return Err(format!(
            "`{name}` is unknown; write `fields.{name}`, or one of {}",
            VARIABLES.join(", ")
        ));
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

fn from_json(json: &Json) -> Value {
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

fn into_json(value: &Value) -> Json {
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lead::sample::with_fields;

    fn scope() -> Scope {
        let fields = r#"{"imię":"{{ 7*7 }}","zgoda":true,"none":null,"sum":1500.5,
            "long":[123456789012345678901234567890.5,18446744073709551615]}"#;
        Scope::of(&with_fields(&serde_json::from_str(fields).unwrap()))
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
            let value = Template::compile(source)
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
            let found = Template::compile_condition(source)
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
        ] {
            let error = Template::compile(source).err().unwrap();
            assert!(error.contains(named), "{error}");
        }
    }
}
