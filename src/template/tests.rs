use serde_json::json;

use super::*;
use crate::lead::sample::with_fields;

fn variables() -> Variables {
    let fields = r#"{"imię":"{{ 7*7 }}","zgoda":true,"none":null,"sum":1500.5,
        "long":[123456789012345678901234567890.5,18446744073709551615]}"#;
    Variables::of(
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
            .to_json(&variables())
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
            .is_true(&variables());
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
        assert!(error.to_string().contains(named), "{error}");
    }
}

fn judge(source: &str, value: &Json) -> bool {
    let variables = Variables::of(
        &with_fields(&json!({"zgoda": value})),
        &jiff::tz::TimeZone::UTC,
    );
    let condition = Template::compile_expression(OF_LEAD, "when", source).unwrap();
    condition.is_true(&variables).unwrap()
}

#[test]
fn text_that_says_no_is_false_and_only_a_plain_yes_is_checked() {
    let cases: Json = serde_json::from_str(include_str!("../../tests/cases/people.json")).unwrap();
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
                   lines list lower map('upper') max mentions('a') min number reject rejectattr('a') replace('a','b') \
                   reverse round select selectattr('a') sort split string sum timeformat title \
                   tojson trim truncate(length=9) unique upper urlencode";
    for filter in filters.split(' ') {
        for field in ["missing", "none"] {
            let template =
                Template::compile("key", &format!("{{{{ fields.{field} | {filter} }}}}"));
            assert!(
                template.unwrap().render(&variables()).is_ok(),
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
        .render(&variables())
        .unwrap();
    assert_eq!(text, "1970-01-01 01:00 1 4 01 direct false");
}

fn cases(kind: &str) -> Vec<Json> {
    let all: Json = serde_json::from_str(include_str!("../../tests/cases/values.json")).unwrap();
    all[kind].as_array().unwrap().clone()
}

fn variables_with(x: &Json) -> Variables {
    Variables::of(&with_fields(&json!({"x": x})), &jiff::tz::TimeZone::UTC)
}

#[test]
fn each_comparison_and_mention_holds_alike_in_a_condition_and_in_a_template() {
    for case in cases("condition") {
        let when = case["when"].as_str().unwrap();
        let condition = Template::compile_expression(OF_LEAD, "when", when).unwrap();
        let source = format!(
            "{{% macro m() %}}{{% if {when} %}}true{{% else %}}false{{% endif %}}{{% endmacro %}}\
             {{{{ m() }}}} {{{{ 'true' if {when} else 'false' }}}}"
        );
        let template = Template::compile("text", &source).unwrap();
        for expected in ["true", "false"] {
            for value in case[expected].as_array().unwrap() {
                let variables = variables_with(value);
                let found = condition.is_true(&variables).unwrap();
                assert_eq!(found.to_string(), expected, "{when} for {value}");
                let text = template.render(&variables).unwrap();
                assert_eq!(text, format!("{expected} {expected}"), "{when} for {value}");
            }
        }
    }
}

#[test]
fn a_number_is_read_as_typed_or_not_at_all() {
    let template = Template::compile("key", "{{ fields.x | number | default(none) }}").unwrap();
    for case in cases("number") {
        let found = template.to_json(&variables_with(&case["typed"])).unwrap();
        assert_eq!(found, case["is"], "{case}");
    }
}

#[test]
fn people_read_lists_and_checkboxes_in_their_language() {
    for case in cases("shown to people in Polish") {
        let source = case["template"].as_str().unwrap_or("{{ fields.x }}");
        let template = Template::compile("text", source).unwrap();
        let text = template.render_for_people(&variables_with(&case["value"]), Language::Polish);
        assert_eq!(text.unwrap(), case["is"], "{case}");
    }
}
