//! A visitor's values mean what the visitor meant, wherever they go.

use std::sync::{Arc, Mutex};

use octaforms_receiver::lead::Lead;
use octaforms_receiver::lead::contact::Contact;
use octaforms_receiver::lead::person::Person;
use octaforms_receiver::name::Name;
use serde_json::{Value, json};

use crate::support::*;

const TWO_PHONES: &str = "labels = { tel1 = 'Telefon', tel2 = 'Telefon' }";

#[test]
fn an_address_is_taken_whole_or_not_at_all() {
    let cases: Value = serde_json::from_str(include_str!("../../cases/values.json")).unwrap();
    for case in cases["address"].as_array().unwrap() {
        let body = lead_with("1", json!({"email": case["typed"]}));
        let lead = Lead::parse(Name::new("contact"), jiff::Timestamp::MIN, body.as_bytes());
        let lead = lead.unwrap();
        let found = Contact::find(&lead).usable().email;
        assert_eq!(json!(found), case["is"], "{case}");
        let person = Person::parse(case["typed"].as_str().unwrap());
        let owns = person.map(|person| person.owns(&lead));
        assert_eq!(owns, found.map(|_| true), "{case}");
    }
}

#[tokio::test]
async fn a_chat_gets_words_and_a_program_gets_values_of_the_leads_that_pass() {
    let chat = Mock::start(|_| reply(200, "ok")).await;
    let program = Mock::answering(200).await;
    let rest = format!(
        "hold_when = \"fields | mentions('cialis')\"
         [destinations.chat]\ntype = 'slack'\nurl = '{}'\nwhen = 'fields.budzet > 10000'
         text = '{{{{ fields.co }}}}: {{{{ fields.zgoda }}}}'
         [destinations.program]\ntype = 'http'\nurl = '{}'\nwhen = 'fields.budzet > 10000'
         json = {{ list = '{{{{ fields.co }}}}', text = 'z: {{{{ fields.zgoda }}}}' }}",
        chat.url, program.url
    );
    let site = Site::with_form(Db::Sqlite, &["chat", "program"], &rest).with("LANGUAGE", "pl");
    let _server = site.start().await;
    let choices = json!(["Żaluzje", "Rolety"]);
    for (id, fields) in [
        ("small", json!({"budzet": "500"})),
        ("junk", json!({"budzet": "20 000", "co": "CIALIS!"})),
        (
            "large",
            json!({"budzet": "20 000 zł", "co": choices, "zgoda": true, "kto": "specialist"}),
        ),
    ] {
        site.accept(&lead_with(id, fields)).await;
    }
    for state in ["held", "skipped", "delivered"] {
        site.deliveries_reach(state, 2).await;
    }
    assert_has(&chat.seen()[0].body, &["Żaluzje, Rolety: tak"]);
    let sent = program.seen()[0].json();
    assert_eq!(sent, json!({"list": choices, "text": "z: true"}));
}

#[tokio::test]
async fn in_a_report_only_fields_of_different_forms_share_a_column() {
    let rest =
        format!("{TWO_PHONES}\n[forms.other]\nsecret = 'other'\nlabels = {{ t = 'Telefon' }}");
    let site = Site::with_form(Db::Sqlite, &[], &rest);
    let _server = site.start().await;
    site.accept(&lead_with("1", json!({"tel2": "c"}))).await;
    let other = lead_with("2", json!({"t": "d"}));
    site.post_as("other", "other", now(), &other).await;
    let both = lead_with("3", json!({"tel1": "a", "tel2": "b"}));
    site.accept(&both).await;
    assert_has(
        &site.cli("leads export --report --format csv").await,
        &[
            "Form,Telefon,Telefon (tel2),Source",
            ",contact,a,b,",
            ",contact,,c,",
            ",other,d,,",
        ],
    );
}

#[tokio::test]
async fn a_sheet_keeps_its_columns_and_gains_one_for_a_second_field_with_the_same_label() {
    let old = json!(["ID", "Time", "Form", "Source", "Telefon"]);
    let grid = Arc::new(Mutex::new(vec![old.as_array().unwrap().clone()]));
    let shared = grid.clone();
    let google = Mock::start(move |seen| {
        let mut grid = shared.lock().unwrap();
        let row = || seen.json()["values"][0].as_array().unwrap().clone();
        match seen.method.as_str() {
            _ if seen.uri == "/token" => {
                return reply(200, json!({"access_token": "A", "expires_in": 3599}));
            }
            "PUT" => grid[0].extend(row().into_iter().filter(|cell| !cell.is_null())),
            "POST" => grid.push(row()),
            _ => {
                let range =
                    json!({"range": "A1:Z1", "majorDimension": "ROWS", "values": grid[..1]});
                return reply(200, range);
            }
        }
        let updates = json!({"spreadsheetId": "1A", "updatedRange": "A1:F1", "updatedRows": 1});
        match seen.method.as_str() {
            "PUT" => reply(200, updates),
            _ => reply(200, json!({"spreadsheetId": "1A", "updates": updates})),
        }
    })
    .await;
    let rest = format!(
        "{TWO_PHONES}\n[destinations.out]\ntype = 'sheets'\ncredentials_file = 'key.json'
         spreadsheet = '1A'\napi_url = '{}'",
        google.url
    );
    let site = Site::with_form(Db::Sqlite, &["out"], &rest);
    let key = service_account(&format!("{}/token", google.url));
    site.write("key.json", key.to_string());
    let _server = site.start().await;
    let leads = [json!({"tel2": "c"}), json!({"tel1": "a", "tel2": "b"})];
    for (number, fields) in (1..).zip(leads) {
        site.accept(&lead_with(&format!("{number}"), fields)).await;
        site.deliveries_reach("delivered", number).await;
    }
    let grid = grid.lock().unwrap();
    let phones: Vec<&[Value]> = grid.iter().map(|row| &row[4..]).collect();
    assert_eq!(
        json!(phones),
        json!([["Telefon", "Telefon (tel2)"], ["", "c"], ["a", "b"]])
    );
}
