//! Names, numbers and sources as visitors really give them.

use octaforms_receiver::lead::Lead;
use octaforms_receiver::lead::contact::Contact;
use octaforms_receiver::lead::person::Person;
use octaforms_receiver::lead::search::{Haystack, needles};
use octaforms_receiver::lead::source::Source;
use octaforms_receiver::name::Name;
use serde_json::{Value, json};

use crate::support::*;

fn parse(fields: &Value, meta: &Value) -> Lead {
    let body = json!({"id": "1", "fields": fields, "meta": meta}).to_string();
    Lead::parse(
        Name::new("contact"),
        jiff::Timestamp::UNIX_EPOCH,
        body.as_bytes(),
    )
    .unwrap()
}

#[test]
fn a_number_is_right_or_absent_and_its_owner_is_found_by_the_right_one() {
    for case in contact_cases("phone_e164") {
        let lead = parse(&case["fields"], &Value::Null);
        assert_eq!(
            json!(Contact::find(&lead).phone_e164()),
            case["is"],
            "{case}"
        );
        let Some(number) = case["is"].as_str() else {
            continue;
        };
        let (person, haystack) = (Person::parse(number).unwrap(), Haystack::of(&lead));
        assert!(
            person.owns(&lead) && haystack.has(&person.needle()),
            "{case}"
        );
        assert!(
            needles(number).iter().all(|it| it.is_in(&haystack)),
            "{case}"
        );
    }
}

#[test]
fn the_name_is_the_senders_or_absent() {
    for case in contact_cases("name") {
        let name = Contact::find(&parse(&case["fields"], &Value::Null)).name;
        assert_eq!(json!(name), case["is"], "{case}");
    }
}

#[test]
fn only_a_search_is_organic() {
    for case in contact_cases("source") {
        let source = Source::of(&parse(&Value::Null, &case));
        assert_eq!(json!(source.get("channel")), case["channel"], "{case}");
    }
}

#[tokio::test]
async fn an_erasure_takes_a_number_that_is_not_valid_and_spares_the_same_digits_of_another_country()
{
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    for (id, fields) in [
        (
            "czech",
            json!({"dial_code": "+420", "phone": "601 123 456"}),
        ),
        ("polish", json!({"phone": "0601123456"})),
        ("mistyped", json!({"phone": "6011234"})),
    ] {
        site.accept(&lead_with(id, fields)).await;
    }
    for (person, left) in [
        ("601123456", json!(["mistyped", "czech"])),
        ("6011234", json!(["czech"])),
        ("+420601123456", json!([])),
    ] {
        site.cli(&format!("leads erase --person {person} --yes"))
            .await;
        let leads = site.json("leads list").await;
        assert_eq!(
            Value::from_iter(leads.iter().map(|lead| lead["id"].clone())),
            left
        );
    }
}
