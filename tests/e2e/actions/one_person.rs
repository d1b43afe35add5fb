//! One person's leads and kept requests, among those of people who share their contacts.

use serde_json::{Value, json};

use crate::console::pages::{click, form_of, page};
use crate::support::*;

on_both_databases!(
    a_kept_request_is_grouped_as_a_lead_and_an_unverified_one_proves_nothing,
    a_request_that_became_a_lead_after_the_preview_is_reported,
    a_request_that_became_a_lead_under_an_alias_stays_erased_after_a_rename,
);

async fn refuse(site: &Site, id: &str, fields: Value) {
    let body = lead_with(id, fields);
    assert_eq!(site.post_as("contact", "next", now(), &body).await.0, 400);
}

/// Jan has three leads and requests 1 and 2. Ewa shares his number, and sent request 3.
async fn with_jan(db: Db) -> (Site, Server) {
    let site = Site::with_form(db, &["log"], "hold_when = \"id == 'held'\"")
        .with("ADMIN__PASSWORD", "sesame");
    let server = site.start().await;
    let both = "689 000 001 / 689 000 002";
    for (id, fields) in [
        (
            "jan",
            json!({"name": "Jan Kot", "email": "jan@example.com", "tel": both}),
        ),
        (
            "held",
            json!({"name": "J. Kot", "email": "jan@example.com"}),
        ),
        ("callback", json!({"tel": "689000002"})),
        ("ewa", json!({"name": "Ewa Kot", "tel": "689000002"})),
        ("stranger", json!({"tel": "700800900"})),
    ] {
        site.accept(&lead_with(id, fields)).await;
    }
    refuse(
        &site,
        "r1",
        json!({"email": "jan@example.com", "tel": "700800900"}),
    )
    .await;
    refuse(&site, "r2", json!({"tel": "689000001"})).await;
    refuse(&site, "r3", json!({"name": "Ewa Kot", "tel": "689000001"})).await;
    site.deliveries_reach("held", 1).await;
    (site, server)
}

async fn ids(site: &Site) -> Vec<Value> {
    let leads = site.json("leads list").await;
    leads.iter().map(|lead| lead["id"].clone()).collect()
}

/// The form as a browser would send it, with no tick changed.
fn as_ticked(preview: &str) -> String {
    let inputs = preview.split("<input");
    let ticked = inputs.filter(|input| !input.contains("checkbox") || input.contains(" checked>"));
    form_of(&ticked.collect::<String>(), "name=\"preview\"")
}

async fn a_kept_request_is_grouped_as_a_lead_and_an_unverified_one_proves_nothing(db: Db) {
    let (site, _server) = with_jan(db).await;
    let by_address = site.cli("leads erase --person jan@example.com").await;
    assert_has(&by_address, &["would erase 2 leads and 1 refused request"]);
    assert_lacks(&by_address, &["stranger"]);
    let (others, linked) = by_address.split_once("the same person").unwrap();
    assert_has(
        others,
        &["someone else's", " ewa ", "request 3, unverified"],
    );
    assert_has(linked, &["leads erase --id callback --request 2\n"]);

    for (mistake, error) in [
        ("--person 689000001 --request 9", "no request 9"),
        (
            "--person ola@example.com --request 3",
            "not in this preview",
        ),
        ("--person 689000002", "more than one person"),
    ] {
        let command = format!("leads erase {mistake} --yes");
        assert_has(&site.cli_error(&command).await, &[error]);
    }
    for (filters, erased) in [
        ("--person 689000001", "1 lead and 1 refused request"),
        (
            "--form contact --request 3",
            "0 leads and 1 refused request",
        ),
        ("--request 1 --request 1", "0 leads and 1 refused request"),
    ] {
        let said = site.cli(&format!("leads erase {filters} --yes")).await;
        assert_has(&said, &[&format!("Erased {erased}")]);
    }
    assert_eq!(ids(&site).await, ["stranger", "ewa", "callback", "held"]);
    assert_eq!(site.requests_kept().await, 0);
}

#[tokio::test]
async fn two_names_on_one_mailbox_are_two_people() {
    let site = Site::with_form(Db::Sqlite, &[], "").with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    let from = |id, name| lead_with(id, json!({"name": name, "email": "biuro@example.com"}));
    site.accept(&from("anna", "Anna Nowak")).await;
    site.post_as("contact", SECRET, now() - 900, &from("piotr", "Piotr Bąk"))
        .await;
    let erase = "leads erase --person biuro@example.com --yes";
    assert_has(&site.cli_error(erase).await, &["--id anna --request 1"]);
    let preview = page(&site, "/erase?person=biuro@example.com").await;
    assert_has(&preview, &["more than one person", "Piotr Bąk"]);
    assert_lacks(&preview, &["checked"]);
    site.cli(&format!("{erase} --request 1")).await;
    assert_eq!(ids(&site).await, ["anna"]);
    assert_eq!(site.requests_kept().await, 0);
}

#[tokio::test]
async fn any_lead_leads_to_all_that_its_sender_has_sent() {
    let (site, _server) = with_jan(Db::Sqlite).await;
    for path in ["/erase?lead=1", "/erase?search=jan+kot"] {
        assert_has(&page(&site, path).await, &["the same person", "689000002"]);
    }
    assert_has(&page(&site, "/leads/1").await, &["/person?", "this person"]);
    let preview = page(&site, "/leads/1/person").await;
    let back = click(&site, "/erase", &as_ticked(&preview)).await;
    assert_has(
        &page(&site, &back).await,
        &["Erased 3 leads and 2 requests"],
    );
    assert_eq!(ids(&site).await, ["stranger", "ewa"]);
    assert_eq!(site.requests_numbered(3).await, 1);
}

#[tokio::test]
async fn an_export_for_a_person_has_all_their_leads_and_points_out_the_rest() {
    let (site, _server) = with_jan(Db::Sqlite).await;
    site.cli("deliveries cancel --id held --yes").await;
    for layout in ["--format jsonl", "--format csv", "--format csv --report"] {
        let command = format!("leads export --person jan@example.com {layout}");
        let output = site.output(&command.split(' ').collect::<Vec<_>>()).await;
        let [file, said] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_has(&file, &["Jan Kot", "J. Kot"]);
        assert_lacks(&file, &["Ewa", "callback"]);
        assert_has(
            &said,
            &["2 leads", "--id callback", "request 1,", "request 2,"],
        );
    }
}

async fn a_request_that_became_a_lead_after_the_preview_is_reported(db: Db) {
    let site = Site::with_form(db, &[], "").with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    site.post_as("contact", SECRET, now() - 900, &lead("1"))
        .await;
    let preview = page(&site, "/erase?person=jan@example.com").await;
    site.cli("rejected accept 1").await;
    let back = click(&site, "/erase", &as_ticked(&preview)).await;
    assert_has(&page(&site, &back).await, &["may have become leads"]);
}

async fn a_request_that_became_a_lead_under_an_alias_stays_erased_after_a_rename(db: Db) {
    let old = Site::with_form(Db::Sqlite, &[], "");
    let site = Site::with_form(db, &[], "");
    let (_old_server, server) = (old.start().await, site.start().await);
    for site in [&old, &site] {
        site.post_as("kontakt", SECRET, now(), &lead("1")).await;
        site.post_as("contact", SECRET, now() - 900, &lead("2"))
            .await;
    }
    old.cli("backup copy.db").await;
    site.cli("rejected accept 2").await;
    site.configure_form(&[], "aliases = ['kontakt']");
    site.reload(&server).await;
    eventually("it is recovered", async || site.requests_kept().await == 0).await;
    let said = site.cli("leads erase --person jan@example.com --yes").await;
    assert_has(&said, &["Erased 2 leads"]);

    let renamed = format!("[forms.sales]\nsecret = '{SECRET}'\naliases = ['contact']");
    site.write("config/receiver.toml", renamed);
    let copy = old.path("copy.db");
    site.cli_with(&["restore", copy.to_str().unwrap(), "--yes"])
        .await;
    assert_eq!(site.requests_kept().await, 0);
}
