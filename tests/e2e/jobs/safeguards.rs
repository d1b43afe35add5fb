//! An operator's slip, or a clock's, destroys nothing.

use serde_json::json;

use crate::console::pages::{click, form_of, page};
use crate::support::*;

const DAY_MS: i64 = 86_400_000;

on_both_databases!(
    a_shortened_retention_waits_a_day_across_restarts_and_can_be_taken_back,
    every_filter_narrows_a_release
);

async fn a_shortened_retention_waits_a_day_across_restarts_and_can_be_taken_back(db: Db) {
    let site = Site::with_form(db, &[], "retention = '24 months'");
    let server = site.start().await;
    for id in ["1", "2", "33"] {
        site.accept(&lead(id)).await;
    }
    for id in ["1", "2"] {
        site.age_lead(id, 700 * DAY_MS).await;
    }
    assert_lacks(&site.cli("check").await, &["warning"]);

    site.configure_form(&[], "retention = '24min'");
    assert_has(&site.cli("check").await, &["warning", "24 min"]);
    assert_has(&site.problem("retention_shortened").await, &["3 leads"]);
    site.configure_form(&[], "retention = '2y'");
    site.becomes_well().await;

    site.configure_form(&[], "retention = '1y'");
    let message = site.problem("retention_shortened").await;
    assert_has(&message, &["2 leads"]);
    server.stop().await;
    let server = site.start().await;
    site.reload(&server).await;
    assert_eq!(site.problem("retention_shortened").await, message);
    assert_eq!(site.leads_stored().await, 3);

    site.hasten_wanted_retention(DAY_MS).await;
    site.reload(&server).await;
    site.logs("removed leads past their retention form=contact leads=2")
        .await;
    assert_eq!(site.json("leads list").await[0]["id"], "33");
    site.becomes_well().await;
}

#[tokio::test]
async fn a_retention_that_takes_no_stored_lead_is_in_force_at_once() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.configure_form(&[], "retention = '30d'");
    eventually("it is in force", async || {
        site.retentions_in_force().await == 1
    })
    .await;
    assert!(site.is_well().await);
    site.age_lead("1", 31 * DAY_MS).await;
    site.reload(&server).await;
    eventually("it is applied", async || site.leads_stored().await == 0).await;
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_clock_that_jumps_ahead_for_a_moment_removes_nothing() {
    let rest = "retention = '30d'\n[forms.brief]\nsecret = 'brief'\nretention = '2s'";
    let site = Site::with_form(Db::Sqlite, &[], rest).with_movable_clock();
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.post_as("contact", "rotated", now(), &lead("2")).await;
    site.post_as("brief", "brief", now(), &lead("3")).await;
    site.move_clock("+400d");
    site.problem("clock_untrusted").await;
    site.move_clock("+0");
    eventually("a sweep has run since", async || {
        site.leads_stored().await < 2
    })
    .await;
    assert_eq!(site.json("leads list").await[0]["id"], "1");
    assert_eq!(site.requests_kept().await, 1);
}

async fn every_filter_narrows_a_release(db: Db) {
    let site = Site::with_form(db, &["log"], "hold_when = 'true'");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("held", 1).await;
    for filter in [
        "--state failed",
        "--person ewa@example.com",
        "--search nowak",
        "--since 2999-01-01",
        "--until 2001-01-01",
        "--month 2001-01",
        "--limit 0",
    ] {
        let said = site.cli(&format!("leads release {filter} --yes")).await;
        assert_has(&said, &["Released 0 leads"]);
    }
    let said = site.cli("leads release --state held --yes").await;
    assert_has(&said, &["Released 1 lead"]);
}

#[tokio::test]
async fn a_page_left_open_over_a_restore_touches_nobody_elses_lead_or_request() {
    let crm = Mock::answering(400).await;
    let site = Site::with_form(Db::Sqlite, &["crm"], &crm.as_destination("crm"))
        .with("ADMIN__PASSWORD", "sesame");
    let arrive = async |id: &str| {
        site.accept(&lead_with(id, json!({"name": id}))).await;
        let stale = lead_with(&format!("stale {id}"), json!({"name": id}));
        site.post_as("contact", SECRET, now() - 900, &stale).await;
        site.deliveries_reach("failed", 1).await;
    };
    let server = site.start().await;
    site.cli("backup empty.db").await;
    arrive("Ewa").await;
    let erasure = page(&site, "/erase?search=ewa").await;
    let mut pages = vec![erasure.clone()];
    for path in ["/leads", "/leads/1", "/rejected"] {
        pages.push(page(&site, path).await);
    }
    server.stop().await;
    std::fs::rename(site.path("empty.db"), site.path("data/leads.db")).unwrap();
    let _server = site.start().await;
    arrive("Marek").await;
    assert_has(&page(&site, "/leads/1").await, &["Marek"]);

    let mut links = 0;
    let mut buttons = 0;
    for html in &pages {
        let html = html.replace("&#x2f;", "/").replace("&amp;", "&");
        for link in html.split("href=\"").skip(1) {
            let link = link.split('"').next().unwrap();
            if link.starts_with("/leads/1") || link.contains("lead=") {
                assert_has(&page(&site, link).await, &["for another lead"]);
                links += 1;
            }
        }
        for form in html.split("<form method=\"post\" action=\"").skip(1) {
            let path = form.split('"').next().unwrap();
            let mut parts = form.split("</form>").next().unwrap().split("<button");
            let fields = form_of(parts.next().unwrap(), "");
            for button in parts {
                let mut body = format!("{fields}&{}", form_of(button, ""));
                if path == "/decisions" {
                    body += "&count=1";
                }
                let request = CLIENT.post(site.admin_url(path));
                send_as_admin(request.body(body)).await;
                buttons += 1;
            }
        }
    }
    assert!(links >= 5 && buttons >= 10, "{links} {buttons}");
    assert_eq!(site.json("leads list").await.len(), 1);
    assert_eq!(site.deliveries_in("failed").await, 1);
    assert_eq!(site.requests_kept().await, 1);
    assert_eq!(crm.count(), 2);

    let fresh = page(&site, "/erase?search=marek").await;
    click(
        &site,
        "/erase",
        &(form_of(&fresh, "Erase for good") + "&count=2"),
    )
    .await;
    assert_eq!(
        [site.leads_stored().await, site.requests_kept().await],
        [0, 0]
    );
}

#[tokio::test]
async fn an_erasure_that_cannot_finish_is_a_problem_until_the_server_has_finished_it() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    let reader = site.file().keep_reading();
    assert_eq!(reader.leads_stored(), 1);
    let error = site.cli_error("leads erase --id 1 --yes").await;
    assert_has(&error, &["may remain on disk"]);
    assert!(!site.is_well().await);
    assert_has(&site.problem("erasure_unfinished").await, &["being read"]);
    drop(reader);
    site.becomes_well().await;
    let text = site.read("data/leads.db") + &site.read("data/leads.db-wal");
    assert_lacks(&text, &["Kowalski"]);
}

#[tokio::test]
async fn the_copy_of_an_interrupted_backup_goes_with_an_erasure_or_by_itself() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    site.start().await.stop().await;
    let leftover = "data/leads.db.outgoing";
    site.write(leftover, "Kowalski");
    site.cli("leads erase --person jan@example.com --yes").await;
    assert!(!site.path(leftover).exists());
    let _server = site.start().await;
    site.write(leftover, "Kowalski");
    eventually("it is gone", async || !site.path(leftover).exists()).await;
}

#[tokio::test]
async fn the_earlier_leads_of_a_renamed_form_follow_its_retention() {
    let site = Site::with_form(Db::Sqlite, &[], "retention = '30d'");
    let server = site.start().await;
    for id in ["younger", "older"] {
        site.accept(&lead(id)).await;
    }
    eventually("it is in force", async || {
        site.retentions_in_force().await == 1
    })
    .await;
    server.stop().await;
    let renamed = "[forms.enquiry]\nsecret = 's'\naliases = ['contact']\nretention = '1y'";
    site.write("config/receiver.toml", renamed);
    site.age_lead("younger", 100 * DAY_MS).await;
    site.age_lead("older", 400 * DAY_MS).await;
    let _server = site.start().await;
    site.logs("removed leads past their retention form=contact leads=1")
        .await;
    assert_eq!(site.json("leads list").await[0]["id"], "younger");
}
