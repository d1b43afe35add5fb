//! A lead that never arrived is entered by hand, and takes the usual path.

use serde_json::json;

use crate::console::pages::{as_admin, click, page, submit};
use crate::support::*;

on_both_databases!(an_added_lead_is_its_clients_and_its_months_and_is_never_held);

async fn an_added_lead_is_its_clients_and_its_months_and_is_never_held(db: Db) {
    let crm = Mock::answering(200).await;
    let site = Site::new(
        db,
        "[smtp]\nurl = 'smtp://localhost:1'\nfrom = 'a@example.com'",
    );
    let hotel = format!(
        "[forms.contact]\nsecret = '{SECRET}'\ndeliver_to = ['crm', 'vip', 'thanks']\nhold_when = 'true'
         [destinations.vip]\ntype = 'log'\nwhen = 'fields.vip'
         [destinations.thanks]\ntype = 'email'\nto_visitor = true\nsubject = 'Hi'\ntext = 'Thanks'{}",
        crm.as_destination("crm")
    );
    site.write("config/clients/hotel.toml", hotel);
    let _server = site.start().await;
    let add = "leads add --form Contact --id p1 --at 2026-07-15T10:30 --field email=ola@example.com \
               --field vip=false --field room=1 --field room=2 --field note=";
    assert_has(&site.cli(add).await, &["Added the lead p1"]);
    let sent = crm.wait_for(1).await[0].json();
    assert_eq!(
        sent["fields"],
        json!({"email": "ola@example.com", "vip": false, "room": ["1", "2"]})
    );
    assert_eq!(sent["meta"]["added"], true);
    site.deliveries_reach("skipped", 2).await;
    assert_has(
        &site.cli("leads show p1").await,
        &["Added by hand", "gets no confirmation"],
    );
    assert_has(&site.cli("leads list").await, &["real, added"]);
    let report = site
        .cli("leads export --report --format csv --client hotel --month 2026-07")
        .await;
    assert_has(&report, &["ola@example.com", "added by hand", "Unknown"]);
    assert_lacks(&report, &["direct"]);

    assert_has(&site.cli(add).await, &["Nothing was added"]);
    assert_eq!(site.post(&lead("p1")).await.1["status"], "duplicate");
    site.cli("leads add --form contact --field name=Ewa --no-deliver")
        .await;
    assert_eq!(site.deliveries().await, 3);
    assert!(site.is_well().await);
    assert_eq!(site.json("status").await[0]["lastLead"], json!(null));
    assert_has(
        &site.cli("leads erase --person ola@example.com --yes").await,
        &["Erased 1 lead"],
    );

    let pretender = json!({"id": "v", "fields": {"added": true}, "meta": {"added": true}});
    site.accept(&pretender.to_string()).await;
    site.deliveries_reach("held", 3).await;
}

#[tokio::test]
async fn an_added_lead_has_numbers_where_its_form_does_and_is_told_of_its_retention() {
    let site = Site::with_form(Db::Sqlite, &["log"], "retention = '30d'");
    let _server = site.start().await;
    site.accept(&lead_with("1", json!({"budget": 12000, "zip": "00950"})))
        .await;
    let add = "leads add --form contact --field budget=15000 --field zip=30950";
    assert_lacks(&site.cli(add).await, &["retention"]);
    assert_eq!(
        site.json("leads list").await[0]["fields"],
        json!({"budget": 15000, "zip": "30950"})
    );
    let said = site.cli(&format!("{add} --at 40d")).await;
    assert_has(&said, &["older than its form's retention"]);
}

#[tokio::test]
async fn what_cannot_be_added_is_refused_with_its_cause() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let _server = site.start().await;
    site.post_as("contact", "guess", now(), &lead("kept")).await;
    for (flags, cause) in [
        (
            "--form contact --field a=b --id kept",
            "refused request 1 has this id",
        ),
        (
            "--form contact --field a=b --at 2099-01-01",
            "in the future",
        ),
        ("--form contact --field a=b --at 0026-12-15", "four digits"),
        ("--form contact --field a=b --at yesterday", "--at takes"),
        ("--form contact --field a=b --id=", "1 to 255 bytes"),
        ("--form kontakt --field a=b", "no form `kontakt`"),
        ("--form contact --field a=", "no fields"),
        ("--form contact --field =b", "no field's name"),
        ("--form contact", "no fields"),
    ] {
        assert_has(
            &site.cli_error(&format!("leads add {flags}")).await,
            &[cause],
        );
    }
    assert_eq!(site.leads_stored().await, 0);
}

#[tokio::test]
async fn a_problem_leads_to_a_page_with_the_forms_own_fields_that_keeps_what_was_typed() {
    let site = Site::with_form(
        Db::Sqlite,
        &["log"],
        "labels = { zgoda = 'Zgoda na kontakt' }",
    )
    .with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    post(&site.url("/webhooks/contact"), None, &lead("lost"))
        .await
        .unwrap();
    eventually("the problem has its link", async || {
        page(&site, "/").await.contains("add?form=contact")
    })
    .await;
    assert_has(
        &page(&site, "/leads/add").await,
        &["Zgoda na kontakt", "<select name=\"field:zgoda\""],
    );

    let form = "form=contact&once=1&field:name=Ola+%3Cb%3E&field:zgoda=true&field:email=&id=&at=";
    let (_, again) = as_admin(submit(
        &site,
        "/leads/add",
        &format!("{form}2099-01-01T10:00"),
    ))
    .await;
    assert_has(
        &again,
        &[
            "in the future",
            "Ola &lt;b&gt;</textarea>",
            "\"true\" selected",
        ],
    );
    for _ in 0..2 {
        let after = page(&site, &click(&site, "/leads/add", form).await).await;
        assert_has(&after, &["Added the lead", "added by hand", "2 leads"]);
    }
    assert_eq!(
        site.json("leads list").await[0]["fields"],
        json!({"name": "Ola <b>", "zgoda": true})
    );
}
