//! Finding and erasing exactly one person's leads.

use octaforms_receiver::lead::Lead;
use octaforms_receiver::lead::contact::Contact;
use octaforms_receiver::lead::person::Person;
use octaforms_receiver::lead::search::{Haystack, needles};
use octaforms_receiver::name::Name;
use serde_json::{Value, json};

use crate::console::pages::{as_admin, click, form_of, link_of, page};
use crate::support::*;

on_both_databases!(
    each_case_is_found_and_erased,
    a_shared_number_erases_nobody_and_a_linked_lead_is_pointed_out,
    filters_pick_exactly_their_leads_and_an_empty_one_erases_nothing,
    the_console_erases_only_what_was_previewed_and_ticked,
);

fn cases(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../cases/people.json")).unwrap();
    all[kind].as_array().unwrap().clone()
}

fn body(id: &str, case: &Value) -> String {
    json!({"id": id, "fields": case["fields"], "meta": case["meta"]}).to_string()
}

fn parse(body: &str) -> Lead {
    Lead::parse(
        Name::new("contact"),
        jiff::Timestamp::UNIX_EPOCH,
        body.as_bytes(),
    )
    .unwrap()
}

async fn ids(site: &Site, filters: &[&str]) -> Vec<String> {
    let listed = site
        .cli_with(&[&["leads", "list", "--json"], filters].concat())
        .await;
    json_lines(&listed)
        .iter()
        .map(|lead| lead["id"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn each_contact_is_read_as_its_sender_meant_it() {
    for case in cases("contact") {
        let contact = json!(Contact::find(&parse(&body("1", &case))).usable());
        for key in ["email", "phone"] {
            assert_eq!(contact[key], case[key], "{case}");
        }
    }
}

async fn each_case_is_found_and_erased(db: Db) {
    let site = Site::with_form(db, &[], "");
    let server = site.start().await;
    for kind in ["search", "erase"] {
        for (number, case) in cases(kind).iter().enumerate() {
            site.accept(&body(&format!("{kind}{number}"), case)).await;
        }
    }
    server.stop().await;
    for (number, case) in cases("search").iter().enumerate() {
        for words in case["finds"].as_array().unwrap() {
            let found = ids(&site, &["--search", words.as_str().unwrap()]).await;
            assert_eq!(found, [format!("search{number}")], "{words}");
        }
    }
    for (number, case) in cases("erase").iter().enumerate() {
        let id = format!("erase{number}");
        let person = case["person"].as_str().unwrap();
        let said = site
            .cli_with(&["leads", "erase", "--person", person, "--id", &id, "--yes"])
            .await;
        assert_eq!(
            said.contains("Mentioned in 1 lead"),
            case["is"] == "a mention",
            "{case}"
        );
        assert_eq!(
            ids(&site, &["--id", &id]).await.is_empty(),
            case["is"] == "theirs",
            "{case}"
        );
    }
    assert_eq!(ids(&site, &["--search", "zolc"]).await, ["search0"]);
}

fn spelling(number: u32, random: &mut fastrand::Rng) -> String {
    let mut text = random
        .choice([
            "",
            "+48",
            "+48 ",
            "0048 ",
            "48",
            "0 ",
            "0",
            "(+48) ",
            "\u{202a}+48\u{a0}",
            "+48 (0) ",
        ])
        .unwrap()
        .to_owned();
    let separator = random
        .choice([" ", "-", ".", "\t", "\u{a0}", "\u{200b}", "‑"])
        .unwrap();
    let breaks = random
        .choice([&[][..], &[3, 6], &[2, 5, 7], &[3, 5, 7]])
        .unwrap();
    for (index, digit) in number.to_string().chars().enumerate() {
        text.extend(breaks.contains(&index).then_some(separator));
        text.push(digit);
    }
    text
}

#[test]
fn a_lead_is_found_under_any_spelling_of_its_number_and_under_no_other() {
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..5000 {
        let number = random.u32(120_000_000..=999_999_998);
        let remark = random
            .choice(["", " wew. 12", " (8-16)", " po 17", " 9-17", "\u{202c}"])
            .unwrap();
        let stored = spelling(number, &mut random) + remark;
        let lead = parse(&lead_with("1", json!({"Telefon": stored})));
        for (asked, expected) in [(number, true), (number + 1, false)] {
            let asked = spelling(asked, &mut random);
            let haystack = Haystack::of(&lead);
            let is_found = needles(&asked).iter().all(|needle| needle.is_in(&haystack));
            let person = Person::parse(&asked).unwrap();
            let is_erased = haystack.has(&person.needle()) && person.owns(&lead);
            assert_eq!(
                [is_found, is_erased],
                [expected; 2],
                "{asked:?} in {stored:?}"
            );
        }
    }
}

async fn with_family(db: Db) -> (Site, Server) {
    let site = Site::with_form(db, &[], "[forms.other]\nsecret = 'other'")
        .with("ADMIN__PASSWORD", "sesame");
    let server = site.start().await;
    for (id, fields) in [
        (
            "jan",
            json!({"name": "Jan Kot", "email": "jan@example.com", "tel": "500 600 700"}),
        ),
        (
            "ewa",
            json!({"name": "Ewa Kot", "email": "ewa@example.com", "tel": "0 500 600 700"}),
        ),
        (
            "anna",
            json!({"name": "Anna", "email": "anna@example.com", "tel": "601602603"}),
        ),
        ("callback", json!({"telefon": "+48 601 602 603"})),
        ("joanna", json!({"email": "joanna@example.com"})),
    ] {
        site.accept(&lead_with(id, fields)).await;
    }
    (site, server)
}

async fn a_shared_number_erases_nobody_and_a_linked_lead_is_pointed_out(db: Db) {
    let (site, _server) = with_family(db).await;
    let error = site.cli_error("leads erase --person 500600700 --yes").await;
    assert_has(&error, &["more than one person", "--id ewa --id jan"]);
    assert_eq!(
        ids(&site, &["--person", "anna@example.com"]).await,
        ["anna"]
    );
    for yes in ["", " --yes"] {
        let said = site
            .cli(&format!("leads erase --person anna@example.com{yes}"))
            .await;
        assert_has(&said, &["field email", "leads erase --id callback"]);
    }
    assert_eq!(ids(&site, &[]).await, ["joanna", "callback", "ewa", "jan"]);
}

async fn filters_pick_exactly_their_leads_and_an_empty_one_erases_nothing(db: Db) {
    let forms = "[forms.hotel-a]\nsecret = 'hotel-a'\n[forms.hotel-b]\nsecret = 'hotel-b'\nhold_when = 'true'";
    let site = Site::with_form(db, &[], forms).with("TIMEZONE", "Europe/Warsaw");
    let _server = site.start().await;
    let arrivals = [
        "2026-10-31T22:59:59Z",
        "2026-10-31T23:00:00Z",
        "2026-11-30T22:59:59Z",
        "2026-11-30T23:00:00Z",
    ];
    for (number, at) in (1..).zip(arrivals) {
        site.post_as("hotel-a", "hotel-a", now(), &lead(&number.to_string()))
            .await;
        let at = at.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        site.date_lead(number, at).await;
    }
    site.post_as("hotel-b", "hotel-b", now(), &lead("held"))
        .await;
    site.accept(&lead("contact")).await;
    site.deliveries_reach("held", 1).await;
    for (filters, expected) in [
        ("--month 2026-11", "3 2"),
        ("--since 2026-11-01 --until 2026-11-30", "3 2"),
        ("--until 2026-11-01T00:00", "1"),
        ("--form HOTEL-* --since 2026-12-01", "held 4"),
        ("--form contact --form *-b", "contact held"),
        ("--state held", "held"),
        ("--id 1 --id held", "held 1"),
    ] {
        let filters: Vec<&str> = filters.split(' ').collect();
        let mut found = ids(&site, &filters).await;
        let mut expected: Vec<&str> = expected.split(' ').collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{filters:?}");
    }
    for refused in [
        "",
        " --limit 5",
        " --form contact --search ",
        " --form contact --id ",
        " --form ",
        " --form contact --since ",
        " --form nobody*",
    ] {
        site.cli_error(&format!("leads erase --yes{refused}")).await;
    }
    assert_has(
        &site.cli("leads erase --state held --yes").await,
        &["Erased 1 lead"],
    );
    assert_has(
        &site.cli("leads erase --form hotel-* --yes").await,
        &["Erased 4 leads"],
    );
    assert_eq!(ids(&site, &[]).await, ["contact"]);
}

async fn the_console_erases_only_what_was_previewed_and_ticked(db: Db) {
    let (site, _server) = with_family(db).await;
    let hers = |id| lead_with(id, json!({"email": "anna@example.com"}));
    site.post_as("other", "other", now(), &hers("elsewhere"))
        .await;
    let list = click(&site, "/leads", "search=anna%40example.com&form=contact").await;
    assert_lacks(&list, &["anna"]);
    let person = link_of(&page(&site, &list).await, "All from this person");
    let erasure = link_of(&page(&site, &person).await, "Erase this person");
    let preview = page(&site, &erasure).await;
    assert_has(
        &preview,
        &[
            "Erase 2 leads?",
            "All forms were searched",
            "another address or number",
        ],
    );

    site.accept(&hers("meanwhile")).await;
    let ticked: String = preview
        .split("<input")
        .filter(|input| !input.contains("checkbox") || input.contains(" checked>"))
        .collect();
    let back = click(&site, "/erase", &form_of(&ticked, "name=\"preview\"")).await;
    assert!(back.starts_with(&list));
    assert_eq!(
        ids(&site, &[]).await,
        ["meanwhile", "joanna", "callback", "ewa", "jan"]
    );
}

#[tokio::test]
async fn an_empty_or_mistyped_parameter_does_not_widen_an_erasure() {
    let (site, _server) = with_family(Db::Sqlite).await;
    for query in [
        "form=contact&search=",
        "client=&person=jan@example.com",
        "form=contact&serach=anna",
    ] {
        let (status, page) = as_admin(CLIENT.get(site.admin_url(&format!("/erase?{query}")))).await;
        assert_eq!(status, 400);
        assert_has(&page, &["leave it out"]);
    }
    assert_eq!(ids(&site, &[]).await.len(), 5);
}

fn file_text(site: &Site) -> String {
    site.read("data/leads.db") + &site.read("data/leads.db-wal")
}

#[tokio::test]
async fn erasures_that_overlap_leave_no_byte_of_any() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    for id in 0..20 {
        site.accept(&(lead(&id.to_string()) + &" ".repeat(1_000_000)))
            .await;
    }
    let address = |person: u64| format!("person-{person}@example.com");
    for person in 0..6 {
        site.accept(&lead_with(
            &address(person),
            json!({"email": address(person), "name": format!("Zenobia{person}")}),
        ))
        .await;
    }
    let erase = async |person: u64| {
        tokio::time::sleep(std::time::Duration::from_millis(person * 150)).await;
        site.cli(&format!("leads erase --person {} --yes", address(person)))
            .await;
        assert_lacks(&file_text(&site), &[&format!("Zenobia{person}")]);
    };
    futures_util::future::join_all((0..6).map(erase)).await;
}

#[tokio::test]
async fn retention_leaves_no_text_and_gives_the_space_back() {
    let site = Site::with_form(Db::Sqlite, &[], "retention = '2s'");
    let _server = site.start().await;
    for id in 0..5 {
        site.accept(&(lead(&id.to_string()) + &" ".repeat(1_000_000)))
            .await;
    }
    assert_has(&file_text(&site), &["Kowalski"]);
    eventually("the file is small and clean", async || {
        let text = file_text(&site);
        text.len() < 1_000_000 && !text.contains("Kowalski")
    })
    .await;
}
