//! A lead is real, held or junk, and every feature goes by that.

use serde_json::json;

use crate::console::pages::{click, form_of, page};
use crate::support::*;

on_both_databases!(
    junk_and_held_leads_stay_out_of_reports_charts_and_resends,
    a_release_sends_only_what_the_mark_had_stopped,
    retention_spares_only_what_waits_for_a_person,
    verdicts_travel_with_a_restore,
);

const RULES: &str = "hold_when = 'fields.spam'\nhold_repeats = '10m'\n";

async fn send(site: &Site, id: &str, is_spam: bool) {
    let fields = json!({"name": format!("Name of {id}"), "spam": is_spam});
    site.accept(&lead_with(id, fields)).await;
}

/// As `id:verdict`, sorted.
async fn verdicts(site: &Site) -> Vec<String> {
    let leads = site.json("leads list").await;
    let both = leads.iter().map(|lead| {
        let text = |key: &str| lead[key].as_str().unwrap();
        format!("{}:{}", text("id"), text("verdict"))
    });
    let mut both: Vec<String> = both.collect();
    both.sort();
    both
}

/// The leads `real`, `held`, `cancelled` while it was held, and `marked` after it was delivered.
async fn one_of_each(site: &Site) {
    for (id, is_spam) in [
        ("real", false),
        ("marked", false),
        ("held", true),
        ("cancelled", true),
    ] {
        send(site, id, is_spam).await;
    }
    site.deliveries_reach("delivered", 2).await;
    site.deliveries_reach("held", 2).await;
    site.cli("deliveries cancel --id cancelled --yes").await;
    site.cli("leads junk --id marked --yes").await;
}

const ONE_OF_EACH: [&str; 4] = ["cancelled:junk", "held:held", "marked:junk", "real:real"];

async fn junk_and_held_leads_stay_out_of_reports_charts_and_resends(db: Db) {
    let new = Mock::answering(200).await;
    let site = Site::with_form(
        db,
        &["log"],
        &(RULES.to_owned() + &new.as_destination("new")),
    );
    let _server = site.start().await;
    one_of_each(&site).await;
    assert_eq!(verdicts(&site).await, ONE_OF_EACH);
    assert_eq!(site.json("leads list --junk").await.len(), 2);
    assert_has(
        &site.cli_error("leads junk --yes").await,
        &["say which leads"],
    );
    assert_has(
        &site.cli("leads junk --id marked --yes").await,
        &["Marked 0 leads"],
    );

    let left_out = ["Left out: 1 lead held; 2 leads marked as junk."];
    let report = site
        .output(&["leads", "export", "--report", "--format", "csv"])
        .await;
    assert_has(&String::from_utf8_lossy(&report.stderr), &left_out);
    let report = String::from_utf8(report.stdout).unwrap();
    assert_eq!(report.lines().count(), 2);
    assert_has(&report, &["Name of real"]);
    let raw = site.cli("leads export --format csv").await;
    assert_eq!(raw.lines().count(), 5);
    assert_lacks(&raw, &["verdict"]);

    let status = site.json("status").await;
    let form = status.iter().find(|line| line["type"] == "form").unwrap();
    let days = form["perDay"].as_array().unwrap().iter();
    assert_eq!(
        days.map(|day| day["leads"].as_i64().unwrap()).sum::<i64>(),
        1
    );

    let resend = "leads resend --form contact --to new";
    assert_has(&site.cli(resend).await, &left_out);
    assert_has(
        &site.cli(&format!("{resend} --yes")).await,
        &["Queued 1 lead"],
    );
    assert_eq!(new.wait_for(1).await[0].json()["id"], "real");

    assert_has(
        &site.cli("leads release --yes").await,
        &["Released 1 lead", "2 leads marked as junk"],
    );
    for id in ["marked", "cancelled"] {
        let said = site.cli(&format!("deliveries retry --id {id}")).await;
        assert_has(&said, &["No longer junk"]);
    }
    site.deliveries_reach("delivered", 5).await;
    assert!(site.json("leads list --junk").await.is_empty());
}

async fn a_release_sends_only_what_the_mark_had_stopped(db: Db) {
    let crm = Mock::answering(200).await;
    let rest = |paused: bool| {
        let tables = ["done", "paused", "given-up"].map(|name| {
            let is_paused = paused && name != "done";
            format!("{}paused = {is_paused}\n", crm.as_destination(name))
        });
        tables.concat()
    };
    let all = ["done", "paused", "given-up"];
    let site = Site::with_form(db, &all, &rest(true)).with("ADMIN__PASSWORD", "sesame");
    let server = site.start().await;
    send(&site, "1", false).await;
    site.deliveries_reach("delivered", 1).await;
    site.cli("deliveries cancel --destination given-up --yes")
        .await;
    // A second message to a destination that has had the lead.
    site.fail_as_resent("done").await;
    assert_eq!(verdicts(&site).await, ["1:real"]);

    let button = form_of(&page(&site, "/leads/1").await, ">Junk<");
    click(&site, "/leads/1/junk", &button).await;
    site.deliveries_reach("cancelled", 3).await;
    assert_has(
        &page(&site, "/leads?junk=true").await,
        &["Name of 1", "tag junk"],
    );
    assert_has(
        &site.cli("leads release --form contact --yes").await,
        &["Released 0 leads"],
    );

    site.configure_form(&all, &rest(false));
    site.reload(&server).await;
    let button = form_of(&page(&site, "/leads/1").await, "Not junk");
    click(&site, "/leads/1/release", &button).await;
    site.deliveries_reach("delivered", 1).await;
    let cancelled = site.deliveries_in("cancelled").await;
    assert_eq!(
        cancelled - site.deliveries_to_in("paused", "cancelled").await,
        2
    );
    assert_eq!(verdicts(&site).await, ["1:real"]);
    assert_eq!(crm.count(), 2);
}

async fn retention_spares_only_what_waits_for_a_person(db: Db) {
    let rest = format!(
        "{RULES}retention = '4s'\n[destinations.picky]\ntype = 'log'\nwhen = 'fields.name'"
    );
    let site = Site::with_form(db, &["picky"], &rest);
    let _server = site.start().await;
    send(&site, "held", true).await;
    send(&site, "junk", true).await;
    site.accept(&lead_with("unrouted", json!({}))).await;
    site.accept(&lead_with("repeat", json!({}))).await;
    send(&site, "delivered", false).await;
    site.problem("lead_unrouted").await;
    site.cli("leads junk --id junk --yes").await;
    eventually("the others are gone", async || {
        verdicts(&site).await == ["held:held", "unrouted:real"]
    })
    .await;
    assert_eq!(site.leads_marked_as_junk().await, 0);

    site.cli("leads junk --id unrouted --yes").await;
    assert!(site.is_well().await);
    eventually("it is gone too", async || {
        verdicts(&site).await == ["held:held"]
    })
    .await;
}

async fn verdicts_travel_with_a_restore(db: Db) {
    let old = Site::with_form(Db::Sqlite, &["log"], RULES);
    let _old_server = old.start().await;
    one_of_each(&old).await;
    old.cli("backup copy.db").await;

    let new = Site::with_form(db, &["log"], RULES);
    let _server = new.start().await;
    send(&new, "since", false).await;
    let copy = old.path("copy.db");
    new.cli_with(&["restore", copy.to_str().unwrap(), "--yes"])
        .await;
    assert_eq!(
        verdicts(&new).await,
        [&ONE_OF_EACH[..], &["since:real"]].concat()
    );
}

#[tokio::test]
async fn a_resend_says_that_it_undoes_junk_and_that_when_will_skip_it() {
    let rest =
        "[destinations.vip]\ntype = 'log'\nwhen = 'fields.vip'\n[forms.other]\nsecret = 'other'";
    let site = Site::with_form(Db::Sqlite, &["log"], rest).with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    send(&site, "1", false).await;
    site.cli("leads junk --id 1 --yes").await;
    assert_lacks(&page(&site, "/leads/1").await, &["Resend to"]);
    let effects = ["takes the junk mark off 1 lead", "is false for 1 lead"];
    assert_has(&site.cli("leads resend --id 1 --to vip").await, &effects);
    assert_has(
        &page(&site, &click(&site, "/leads/1/resend", "to=vip").await).await,
        &effects,
    );

    site.post_as("other", "other", now(), &lead("1")).await;
    for command in ["retry --id 1", "cancel --id 1 --yes"] {
        assert_has(
            &site.cli_error(&format!("deliveries {command}")).await,
            &["(contact, other)"],
        );
    }
}
