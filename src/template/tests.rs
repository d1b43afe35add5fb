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
        (
            "{{ fields.x | map('uper') }}",
            "`map` wrongly: unknown filter",
        ),
        ("{{ fields.x | select('od') }}", "select"),
        ("{{ fields.x | truncate(20) }}", "truncate"),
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

const FILTERS: &str = "abs attr('a') batch(2) bool capitalize chain([1]) count d dateformat datetimeformat \
    default dictsort e escape first float format(1) groupby('a') indent int items join last length lines list \
    lower map('upper') map('truncate') map('dateformat') map(attribute='a') max mentions('a') min number pprint \
    reject rejectattr('a') replace('a','b') reverse round safe select selectattr('a') sha256 slice(2) sort \
    split string sum timeformat title tojson trim truncate(length=9) unique upper urlencode zip([1])";

fn typed(random: &mut fastrand::Rng, depth: u8) -> Json {
    let pieces = [
        "<x y=\"",
        "%s%",
        "jeszcze nie wiem",
        "****",
        "2027-05-14",
        "T25:61",
        "-",
        "1e999",
        "ż\n",
        " ",
        "9",
    ];
    match random.u8(..if depth == 0 { 5 } else { 7 }) {
        0 => json!([null, true, 0, -1.5, i64::MIN, u64::MAX, 1e300])[random.usize(..7)].clone(),
        1..5 => {
            String::from_iter((0..random.u8(..4)).map(|_| random.choice(pieces).unwrap())).into()
        }
        5 => (0..random.u8(..4))
            .map(|_| typed(random, depth - 1))
            .collect(),
        _ => json!({"a": typed(random, depth - 1), "<x y=\"": 1}),
    }
}

#[test]
fn no_filter_fails_on_what_a_visitor_typed_or_lets_it_into_the_markup() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut leads = Vec::from_iter((0..80).map(|_| json!({"x": typed(&mut random, 2)})));
    leads.push(json!({}));
    for filter in FILTERS.split(' ') {
        let template = Template::compile("key", &format!("{{{{ fields.x | {filter} }}}}")).unwrap();
        for fields in &leads {
            let variables = Variables::of(&with_fields(fields), &jiff::tz::TimeZone::UTC);
            let case = format!("{fields} | {filter}");
            template.to_json(&variables).expect(&case);
            template
                .render_for_people(&variables, Language::Polish)
                .expect(&case);
            let html = template
                .render_html(&variables, Language::Polish)
                .expect(&case);
            assert!(
                !html.replace("<br>", "").contains(['<', '"']),
                "{case}: {html}"
            );
        }
    }
}

#[test]
fn what_is_no_date_comes_back_as_it_was_typed() {
    let cases: Json =
        serde_json::from_str(include_str!("../../tests/cases/contacts.json")).unwrap();
    let filter = "dateformat(format='%d.%m.%Y')";
    let template = Template::compile("key", &format!("{{{{ fields.x | {filter} }}}}")).unwrap();
    for case in cases[filter].as_array().unwrap() {
        assert_eq!(
            template.render(&variables_with(&case["value"])).unwrap(),
            case["is"]
        );
    }
}

#[test]
fn map_reaches_every_filter() {
    let source = "{{ fields.x | map('truncate') | map('dateformat', format='%d.%m') | join('/') }}";
    let text = Template::compile("key", source)
        .unwrap()
        .render(&variables_with(&json!(["2027-05-14", "?"])));
    assert_eq!(text.unwrap(), "14.05/?");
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
