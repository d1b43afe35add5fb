//! HubSpot and Pipedrive, against mocks of their documented contracts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::response::Response;
use serde_json::{Value, json};

use crate::support::*;

/// Objects by kind. An object's id is its place, from 1.
#[derive(Default)]
pub struct Account {
    objects: HashMap<&'static str, Vec<Value>>,
    /// Kinds whose next creation gets a 502: before it happens (false) or after (true).
    pub mishaps: HashMap<&'static str, bool>,
}

impl Account {
    pub fn all(&mut self, kind: &'static str) -> &mut Vec<Value> {
        self.objects.entry(kind).or_default()
    }

    fn create(
        &mut self,
        kind: &'static str,
        object: Value,
        answer: impl Fn(usize) -> Value,
    ) -> Option<Response> {
        let mishap = self.mishaps.remove(kind);
        self.all(kind)
            .extend((mishap != Some(false)).then_some(object));
        if mishap.is_some() {
            reply(502, "")
        } else {
            reply(201, answer(self.all(kind).len()))
        }
    }
}

pub fn hubspot(account: &mut Account, seen: &Seen) -> Option<Response> {
    if seen.header("authorization") != "Bearer token" {
        return reply(401, json!({"category": "INVALID_AUTHENTICATION"}));
    }
    let path = seen.uri.strip_prefix("/crm/objects/2026-09/")?;
    let id = |id: usize| json!({"id": id.to_string()});
    for (name, value) in [("email", "jan@gmail.con"), ("industry", "Unknown")] {
        if seen.body.contains(&format!("\"{name}\":\"{value}\"")) {
            let invalid = json!([{"isValid": false, "error": "INVALID", "name": name}]);
            let message = format!("Property values were not valid: {invalid}");
            return reply(
                400,
                json!({"category": "VALIDATION_ERROR", "message": message}),
            );
        }
    }
    let mut by_email = |email: &str| {
        account
            .all("contacts")
            .iter()
            .position(|contact| contact["email"] == email)
    };
    match (seen.method.as_str(), path) {
        ("POST", "contacts") => {
            let properties = seen.json()["properties"].clone();
            match properties["email"].as_str().and_then(by_email) {
                Some(index) => reply(
                    409,
                    json!({
                        "category": "CONFLICT",
                        "message": format!("Contact already exists. Existing ID: {}", index + 1),
                    }),
                ),
                None if ["email", "firstname", "lastname"]
                    .iter()
                    .all(|key| properties[key].is_null()) =>
                {
                    reply(400, "{}")
                }
                None => account.create("contacts", properties, id),
            }
        }
        ("POST", "notes") => {
            let note = seen.json();
            let valid = note["properties"]["hs_timestamp"].is_string()
                && note["properties"]["hs_note_body"].as_str()?.chars().count() <= 65_536;
            if valid && note["associations"][0]["types"][0]["associationTypeId"] == 202 {
                account.create("notes", note, id)
            } else {
                reply(400, "{}")
            }
        }
        (method, path) => {
            let index = by_email(
                path.strip_prefix("contacts/")?
                    .split_once("?idProperty=email")?
                    .0,
            )?;
            let contact = &mut account.all("contacts")[index];
            if method == "PATCH" {
                contact
                    .as_object_mut()?
                    .extend(seen.json()["properties"].as_object()?.clone());
            }
            reply(
                200,
                json!({"id": (index + 1).to_string(), "properties": contact}),
            )
        }
    }
}

pub fn pipedrive(account: &mut Account, seen: &Seen) -> Option<Response> {
    if seen.header("x-api-token") != "token" {
        return reply(
            401,
            json!({"success": false, "error": "unauthorized access"}),
        );
    }
    let (path, query) = seen.uri.split_once('?').unwrap_or((&seen.uri, ""));
    let query: HashMap<String, String> = url::form_urlencoded::parse(query.as_bytes())
        .into_owned()
        .collect();
    let success = |data: Value| json!({"success": true, "data": data});
    match (seen.method.as_str(), path) {
        ("GET", "/api/v2/persons/search") if query["exact_match"] == "true" => {
            let is_hit = |person: &Value| {
                person[format!("{}s", query["fields"])][0]["value"] == query["term"]
            };
            let hit = account
                .all("persons")
                .iter()
                .position(is_hit)
                .map(|index| json!({"item": {"id": index + 1}}));
            reply(200, success(json!({"items": Vec::from_iter(hit)})))
        }
        ("POST", "/api/v2/persons") if seen.json()["name"].is_string() => {
            account.create("persons", seen.json(), |id| success(json!({"id": id})))
        }
        ("POST", "/v1/leads")
            if seen.json()["person_id"].is_u64() && seen.json()["title"].is_string() =>
        {
            account.create("leads", seen.json(), |id| {
                success(json!({"id": format!("uuid-{id}")}))
            })
        }
        ("POST", "/v1/notes")
            if seen.json()["lead_id"].is_string()
                && seen.json()["content"].as_str()?.len() < 100_000 =>
        {
            account.create("notes", seen.json(), |id| success(json!({"id": id})))
        }
        ("GET", "/v1/leads" | "/v1/notes") => {
            let mut listed = account
                .all(if path == "/v1/leads" {
                    "leads"
                } else {
                    "notes"
                })
                .clone();
            (1..)
                .zip(&mut listed)
                .for_each(|(id, item)| item["id"] = format!("uuid-{id}").into());
            let start = query.get("start").map_or(0, |start| start.parse().unwrap());
            let has_more = listed.len() > start + 100;
            let items: Vec<Value> = listed.into_iter().skip(start).take(100).collect();
            let mut page = success(json!((!items.is_empty()).then_some(items)));
            page["additional_data"] = json!({"pagination": {"more_items_in_collection": has_more}});
            reply(200, page)
        }
        _ => reply(400, json!({"success": false, "error": "bad request"})),
    }
}

/// Delivers the leads one after another, and returns the account and the requests.
async fn deliver(
    db: Db,
    kind: &str,
    keys: &str,
    account: Account,
    bodies: &[String],
) -> (Account, Vec<Seen>) {
    let account = Arc::new(Mutex::new(account));
    let service = if kind == "hubspot" {
        hubspot
    } else {
        pipedrive
    };
    let shared = account.clone();
    let crm = Mock::start(move |seen| {
        service(&mut shared.lock().unwrap(), seen).or_else(|| reply(400, "not in the contract"))
    })
    .await;
    let config = format!(
        "[destinations.crm]\ntype = '{kind}'\ntoken = 'token'\napi_url = '{}'\n{keys}",
        crm.url
    );
    let site = Site::with_form(db, &["crm"], &config).with_fast_retries();
    let _server = site.start().await;
    for (count, body) in (1..).zip(bodies) {
        site.accept(body).await;
        site.deliveries_reach("delivered", count).await;
    }
    (std::mem::take(&mut account.lock().unwrap()), crm.seen())
}

fn visitors() -> [String; 5] {
    let masked = json!({"name": "J** K***", "email": "j**@***.com", "phone": "+48*******00"});
    [
        lead_with(
            "1",
            json!({"imię": "Jan", "nazwisko": "Kowalski", "E-mail": "jan@example.com"}),
        ),
        hostile_lead("2").replace("😀", "<😀>"),
        lead_with("3", json!({"telefon": "600 700 800"})),
        lead_with("4", masked.clone()),
        lead_with("5", masked),
    ]
}

fn assert_is_inert_html(note: &Value) {
    let note = note.as_str().unwrap();
    assert_has(
        note,
        &[
            "&lt;script&gt;",
            "{{ 7*7 }}",
            "phone: 500 600 700<br>",
            "ID: 2",
            "<a href=\"https://panel.octaforms.pl/leads/2\">",
        ],
    );
    assert_lacks(note, &["<script", "<!channel"]);
}

#[tokio::test]
async fn hubspot_fills_only_blanks_and_matches_nobody_on_a_masked_address() {
    let (mut account, _) =
        deliver(Db::Sqlite, "hubspot", "", Account::default(), &visitors()).await;
    let contacts = account.all("contacts").clone();
    assert_eq!(
        contacts[0],
        json!({
            "email": "jan@example.com",
            "firstname": "Jan",
            "lastname": "Kowalski",
            "phone": "+48500600700",
        })
    );
    assert_eq!(
        contacts[1],
        json!({"firstname": "+48600700800", "phone": "+48600700800"})
    );
    let owners: Vec<&Value> = account
        .all("notes")
        .iter()
        .map(|note| &note["associations"][0]["to"]["id"])
        .collect();
    assert_eq!(json!(owners), json!(["1", "1", "2", "3", "4"]));
    assert_is_inert_html(&account.all("notes")[1]["properties"]["hs_note_body"]);
}

#[tokio::test]
async fn pipedrive_finds_or_creates_the_person_and_matches_nobody_on_a_masked_address() {
    let (mut account, seen) =
        deliver(Db::Sqlite, "pipedrive", "", Account::default(), &visitors()).await;
    assert_eq!(
        account.all("persons")[0],
        json!({"name": "Jan Kowalski", "emails": [{"value": "jan@example.com", "primary": true}]})
    );
    assert_eq!(
        account.all("persons")[1],
        json!({"name": "+48600700800", "phones": [{"value": "+48600700800", "primary": true}]})
    );
    let owners: Vec<&Value> = account
        .all("leads")
        .iter()
        .map(|lead| &lead["person_id"])
        .collect();
    assert_eq!(json!(owners), json!([1, 1, 2, 3, 4]));
    assert_eq!(
        seen.iter()
            .filter(|request| request.uri.contains("search"))
            .count(),
        3
    );
    assert_is_inert_html(&account.all("notes")[1]["content"]);
}

#[tokio::test]
async fn map_overrides_the_usual_field_names() {
    let keys = "map = { email = 'kontakt', name = '{{ fields.a }} {{ fields.b }}', company = '{{ \
                fields.firma }}', city = '{{ fields.nope }}' }";
    let body = lead_with(
        "1",
        json!({
            "email": "other@example.com",
            "kontakt": "ewa@example.com",
            "a": "Ewa",
            "b": "Lis",
            "firma": "Lisy 4*4",
        }),
    );
    let (mut account, _) = deliver(Db::Sqlite, "hubspot", keys, Account::default(), &[body]).await;
    assert_eq!(
        account.all("contacts")[0],
        json!({
            "email": "ewa@example.com",
            "firstname": "Ewa",
            "lastname": "Lis",
            "company": "Lisy 4*4",
        })
    );
}

on_both_databases!(a_retry_repeats_no_finished_step);

async fn a_retry_repeats_no_finished_step(db: Db) {
    let phone_only = [lead_with("1", json!({"phone": "500600700"}))];
    let account = Account {
        mishaps: [("notes", false)].into(),
        ..Account::default()
    };
    let (mut account, seen) = deliver(db, "hubspot", "", account, &phone_only).await;
    assert_eq!(
        (
            ["contacts", "notes"].map(|kind| account.all(kind).len()),
            seen.len()
        ),
        ([1, 1], 3)
    );

    let account = Account {
        mishaps: [("persons", true), ("leads", true), ("notes", true)].into(),
        ..Account::default()
    };
    let (mut account, _) = deliver(db, "pipedrive", "", account, &phone_only).await;
    assert_eq!(
        ["persons", "leads", "notes"].map(|kind| account.all(kind).len()),
        [1, 1, 1]
    );
}

#[tokio::test]
async fn each_crms_odd_replies_are_retried_after_the_wait_they_name() {
    use axum::response::IntoResponse;
    for (kind, status, header, paused) in [
        ("hubspot", 207, "x-none", 0),
        ("hubspot", 423, "x-none", 1),
        ("hubspot", 477, "retry-after", 1),
        ("pipedrive", 200, "x-none", 0),
        ("pipedrive", 402, "x-none", 0),
        ("pipedrive", 429, "x-ratelimit-reset", 1),
    ] {
        let status = axum::http::StatusCode::from_u16(status).unwrap();
        let crm = Mock::start(move |_| {
            Some((status, [(header, "60")], r#"{"id":"1","success":false}"#).into_response())
        })
        .await;
        let site = Site::with_form(
            Db::Sqlite,
            &["crm"],
            &format!(
                "[destinations.crm]\ntype = '{kind}'\ntoken = 't'\napi_url = '{}'",
                crm.url
            ),
        );
        let _server = site.start().await;
        site.accept(&lead("1")).await;
        eventually("a retry is recorded", async || {
            site.attempts_ending_in("retry").await > 0
        })
        .await;
        assert_eq!(site.destinations_paused().await, paused, "{kind} {status}");
    }
}

#[tokio::test]
async fn hubspot_gets_the_contact_and_the_note_without_a_property_that_it_refuses() {
    let keys = "map = { industry = '{{ fields.industry }}', company = 'Firma' }";
    let bodies = [
        lead_with(
            "1",
            json!({"name": "Jan Kot", "email": "jan@gmail.con", "industry": "Unknown"}),
        ),
        lead_with("2", json!({"email": "jan@gmail.con"})),
    ];
    let (mut account, _) = deliver(Db::Sqlite, "hubspot", keys, Account::default(), &bodies).await;
    assert_eq!(
        json!(account.all("contacts")),
        json!([
            {"firstname": "Jan", "lastname": "Kot", "company": "Firma"},
            {"company": "Firma", "firstname": "jan@gmail.con"},
        ])
    );
    assert_has(
        &account.all("notes")[0].to_string(),
        &["jan@gmail.con", "Unknown"],
    );
}

#[tokio::test]
async fn pipedrive_finds_its_earlier_lead_past_the_first_page() {
    let account = Account {
        objects: [("leads", vec![json!({"origin_id": null}); 150])].into(),
        mishaps: [("leads", true)].into(),
    };
    let (mut account, _) = deliver(Db::Sqlite, "pipedrive", "", account, &[lead("1")]).await;
    assert_eq!(account.all("leads").len(), 151);
    assert_eq!(account.all("notes")[0]["lead_id"], "uuid-151");
}

#[tokio::test]
async fn hubspot_loses_no_property_to_a_refusal_that_names_none() {
    let refusal = json!({"category": "VALIDATION_ERROR", "message": "Invalid input"});
    let crm = Mock::start(move |_| reply(400, &refusal)).await;
    let table = format!(
        "[destinations.crm]\ntype = 'hubspot'\ntoken = 't'\napi_url = '{}'",
        crm.url
    );
    let site = Site::with_form(Db::Sqlite, &["crm"], &table);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("failed", 1).await;
    assert_eq!(crm.count(), 1);
}

#[tokio::test]
async fn hubspot_gets_the_parts_of_a_name_as_they_were_typed() {
    let cases = contact_cases("a CRM's first and last name");
    let body = |(id, case): (usize, &Value)| lead_with(&id.to_string(), case["fields"].clone());
    let bodies = Vec::from_iter(cases.iter().enumerate().map(body));
    let (mut account, _) = deliver(Db::Sqlite, "hubspot", "", Account::default(), &bodies).await;
    assert_eq!(account.all("contacts").len(), cases.len());
    for (contact, case) in account.all("contacts").iter().zip(&cases) {
        assert_eq!(
            [&contact["firstname"], &contact["lastname"]],
            [&case["first"], &case["last"]]
        );
    }
}
