//! Restoring adds what a copy has and the store lacks, and replaces nothing.

use std::fs;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::*;

on_both_databases!(
    a_restore_beside_a_live_server_adds_what_is_missing_and_a_second_one_nothing,
    an_erasure_on_either_side_wins,
    a_server_removes_what_a_killed_restore_has_left,
    each_released_format_is_restored_onto_an_empty_machine,
    an_interrupted_restore_is_finished_by_the_next,
    a_delivery_that_a_later_copy_has_made_is_not_sent_again,
);

/// Returns the file's path.
async fn back_up(site: &Site, name: &str) -> String {
    site.cli(&format!("backup {name}")).await;
    site.path(name).to_str().unwrap().to_owned()
}

async fn restore(site: &Site, file: &str) -> String {
    site.cli_with(&["restore", file, "--yes"]).await
}

async fn ids(site: &Site) -> Vec<String> {
    let leads = site.json("leads list").await;
    let id = |lead: &Value| lead["id"].as_str().unwrap().to_owned();
    let mut ids: Vec<String> = leads.iter().map(id).collect();
    ids.sort();
    ids
}

async fn of_kind(site: &Site, command: &str, kind: &str) -> Vec<Value> {
    let mut lines = site.json(command).await;
    lines.retain(|line| line["kind"] == kind);
    lines
}

async fn refuse(site: &Site, body: &str) {
    assert_eq!(site.post_as("contact", "guess", now(), body).await.0, 400);
}

/// It answers 500 to leads whose id begins with `pending`.
async fn failing_crm() -> Mock {
    Mock::start(|seen| match seen.json()["id"].as_str()? {
        id if id.starts_with("pending") => reply(500, ""),
        _ => reply(200, ""),
    })
    .await
}

fn delivering_to(crm: &Mock, db: Db, rules: &str) -> Site {
    let rest = rules.to_owned() + &crm.as_destination("crm");
    Site::with_form(db, &["crm"], &rest).with_fast_retries()
}

async fn a_restore_beside_a_live_server_adds_what_is_missing_and_a_second_one_nothing(db: Db) {
    let old_crm = failing_crm().await;
    let old = delivering_to(&old_crm, Db::Sqlite, "hold_when = \"id == 'held'\"\n");
    let old_server = old.start().await;
    for id in ["delivered", "both", "held", "pending"] {
        old.accept(&lead(id)).await;
    }
    refuse(&old, &lead("refused")).await;
    old.deliveries_reach("delivered", 2).await;
    old_crm.wait_for(3).await;
    let file = back_up(&old, "copy.db").await;
    old_server.stop().await;

    let crm = Mock::answering(200).await;
    let new = delivering_to(&crm, db, "");
    let _server = new.start().await;
    new.accept(&lead("new")).await;
    new.accept(&lead_with("both", json!({"name": "Ours"})))
        .await;
    refuse(&new, &lead("refused later")).await;
    new.deliveries_reach("delivered", 2).await;
    assert_has(
        &new.cli_with(&["restore", &file]).await,
        &[
            "contact  4",
            "would add 3 leads, 1 refused request",
            "--yes",
        ],
    );
    assert_eq!(ids(&new).await, ["both", "new"]);

    assert_has(&restore(&new, &file).await, &["Added 3 leads"]);
    new.deliveries_reach("delivered", 4).await;
    let first_try = old_crm
        .seen()
        .into_iter()
        .find(|seen| seen.json()["id"] == "pending");
    assert_eq!(crm.count(), 3);
    assert_eq!(
        crm.seen()[2].header("webhook-id"),
        first_try.unwrap().header("webhook-id")
    );
    for command in ["leads show delivered", "leads show held"] {
        let [was, is] = [old.json(command).await, new.json(command).await];
        for part in ["fields", "deliveries", "attempts"] {
            assert_eq!(was[0][part], is[0][part]);
        }
    }
    assert_eq!(
        new.json("leads show both").await[0]["fields"]["name"],
        "Ours"
    );
    assert_eq!(new.requests_kept().await, 2);
    let entries = of_kind(&new, "history", "restored").await;
    assert_has(&entries[0].to_string(), &["3 leads and 1 kept request"]);

    assert_has(&restore(&new, &file).await, &["Added 0 leads, 0 refused"]);
    assert_eq!(of_kind(&new, "history", "restored").await, entries);
    assert_eq!(new.stores_restored().await, 1);
}

async fn an_erasure_on_either_side_wins(db: Db) {
    let old = Site::with_form(Db::Sqlite, &[], "");
    let new = Site::with_form(db, &[], "");
    let _servers = (old.start().await, new.start().await);
    let personal = |id: &str| lead_with(id, json!({"name": format!("Zofia-{id}")}));
    for site in [&old, &new] {
        for id in ["a", "b", "stays"] {
            site.accept(&personal(id)).await;
            refuse(site, &personal(&format!("request-{id}"))).await;
        }
    }
    old.cli("leads erase --id a --id request-a --yes").await;
    new.cli("leads erase --id b --id request-b --yes").await;
    // A stranger's request that was erased blocks no lead with its id.
    old.accept(&lead("request-b")).await;

    let said = restore(&new, &back_up(&old, "copy.db").await).await;
    assert_has(&said, &["Erased 1 lead and 1 refused request"]);
    assert_eq!(ids(&new).await, ["request-b", "stays"]);
    assert_eq!(new.requests_kept().await, 1);
    assert_eq!(new.requests_removed().await, 2);
    assert_eq!(new.post(&personal("a")).await.1["status"], "duplicate");
    let files = new.read("data/leads.db") + &new.read("data/leads.db-wal");
    assert_lacks(&files, &["Zofia-a", "Zofia-b", "Zofia-request-a"]);
}

async fn each_released_format_is_restored_onto_an_empty_machine(db: Db) {
    for (format, leads) in [(1, 3), (2, 6), (3, 24)] {
        let crm = Mock::answering(200).await;
        let site = delivering_to(&crm, db, "").with("STORAGE__KEEP_REJECTED", "36000d");
        StoreFile::of_format(&site.path("old.db"), format);
        let before = fs::read(site.path("old.db")).unwrap();

        assert_has(
            &site.cli("restore old.db").await,
            &[&format!("add {leads} leads")],
        );
        assert!(!site.path("data/leads.db").exists());
        restore(&site, "old.db").await;
        restore(&site, "old.db").await;
        assert_eq!(fs::read(site.path("old.db")).unwrap(), before);
        assert_eq!(of_kind(&site, "history", "restored").await.len(), 1);
        assert_eq!(site.json("leads list --search łucja").await.len(), 3);
        assert_eq!(site.requests_kept().await, 1);

        let _server = site.start().await;
        eventually("all is delivered", async || {
            site.deliveries_to_in("crm", "delivered").await == 2
        })
        .await;
        assert_eq!(crm.count(), 1);
        assert_eq!(site.post(&lead("erased")).await.1["status"], "duplicate");
        site.problem("receiver_was_down").await;
    }
}

async fn an_interrupted_restore_is_finished_by_the_next(db: Db) {
    let old = Site::with_form(Db::Sqlite, &["log"], "");
    let server = old.start().await;
    let filler = "x".repeat(100_000);
    let large = async |id: i64| {
        let body = lead_with(&id.to_string(), json!({"message": filler}));
        old.accept(&body).await;
    };
    join_all((0..45).map(large)).await;
    old.accept(&lead("last")).await;
    old.deliveries_reach("delivered", 46).await;
    server.stop().await;
    let file = back_up(&old, "copy.db").await;

    let new = Site::with_form(db, &["log"], "");
    new.start().await.stop().await;
    new.refuse_id("last").await;
    new.cli_error(&format!("restore {file} --yes")).await;
    assert!((1..46).contains(&new.leads_stored().await));
    assert_eq!(new.stores_restored().await, 0);
    new.stop_refusing().await;
    restore(&new, &file).await;
    assert_eq!(
        [
            new.leads_stored().await,
            new.deliveries().await,
            new.attempts().await
        ],
        [46; 3]
    );
    let entries = of_kind(&new, "history", "restored").await;
    assert_has(&entries[0].to_string(), &["46 leads"]);
}

async fn a_server_removes_what_a_killed_restore_has_left(db: Db) {
    let site = Site::with_form(db, &[], "");
    let left = match db {
        Db::Postgres => "data/spool/.restoring-killed/leads.db",
        _ => "data/.restoring-killed/leads.db",
    };
    site.write(left, "Zofia");
    let _server = site.start().await;
    eventually("it is gone", async || !site.path(left).exists()).await;
}

async fn a_delivery_that_a_later_copy_has_made_is_not_sent_again(db: Db) {
    let crm = failing_crm().await;
    let old = delivering_to(&crm, Db::Sqlite, "");
    let server = old.start().await;
    old.accept(&lead("pending")).await;
    let earlier = back_up(&old, "earlier.db").await;
    crm.answer(200);
    old.deliveries_reach("delivered", 1).await;
    let later = back_up(&old, "later.db").await;
    server.stop().await;

    let new = delivering_to(&crm, db, "");
    restore(&new, &earlier).await;
    new.deliveries_reach("pending", 1).await;
    restore(&new, &later).await;
    assert_eq!(new.deliveries_in("delivered").await, 1);
    assert_eq!(new.attempts_ending_in("delivered").await, 1);
}

#[tokio::test]
async fn what_has_expired_been_recovered_or_been_dismissed_does_not_come_back() {
    let crm = failing_crm().await;
    let old = delivering_to(&crm, Db::Sqlite, "retention = '1h'\n");
    let server = old.start().await;
    old.accept(&lead("delivered")).await;
    old.accept(&lead("pending")).await;
    let stale = old
        .post_as("contact", SECRET, now() - 3600, &lead("stale"))
        .await;
    assert_ne!(stale.0, 200);
    post(&old.url("/webhooks/contact"), None, &lead("unsigned"))
        .await
        .unwrap();
    old.deliveries_reach("delivered", 1).await;
    let losses = async |site: &Site| site.problems_stored_of("requests_refused").await;
    eventually("the loss is stored", async || losses(&old).await == 1).await;
    eventually("it is in force", async || {
        old.retentions_in_force().await == 1
    })
    .await;
    server.stop().await;
    old.age_leads(7_200_000).await;
    let file = back_up(&old, "copy.db").await;

    old.cli("rejected accept 1").await;
    old.cli("dismiss requests_refused").await;
    restore(&old, &file).await;
    assert_eq!([old.requests_kept().await, losses(&old).await], [0, 0]);

    let new = delivering_to(&crm, Db::Sqlite, "retention = '1h'\n");
    assert_has(&new.cli_with(&["restore", &file]).await, &["skip 1 lead"]);
    restore(&new, &file).await;
    assert_eq!(ids(&new).await, ["pending"]);
    assert_eq!(losses(&new).await, 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_switch_to_postgres_and_a_restore_of_the_old_file_lose_nothing() {
    let postgres = Postgres::start(false);
    let site = Site::with_form(Db::Sqlite, &[], "");
    let server = site.start().await;
    site.accept(&lead("before")).await;
    // Killed, so that the lead is only in the log.
    drop(server);
    let log = fs::read(site.path("data/leads.db-wal")).unwrap();

    let site = site.with("STORAGE__URL", &postgres.url());
    let _server = site.start().await;
    site.accept(&lead("after")).await;
    site.problem("store_replaced").await;
    restore(&site, "data/leads.db").await;
    assert_eq!(ids(&site).await, ["after", "before"]);
    assert!(of_kind(&site, "status", "store_replaced").await.is_empty());
    assert_eq!(fs::read(site.path("data/leads.db-wal")).unwrap(), log);
}

#[tokio::test]
async fn after_a_lost_store_only_the_time_since_the_copy_is_reported() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let _server = site.start().await;
    let before_copy = jiff::Timestamp::now() - std::time::Duration::from_millis(1);
    site.accept(&lead("copied")).await;
    // Until the server has first looked into its spool, the store vouches for no time.
    eventually("the store has every lead so far", async || {
        site.servers_complete_after(before_copy.as_millisecond())
            .await
            == 1
    })
    .await;
    let file = back_up(&site, "copy.db").await;
    let after_copy = jiff::Timestamp::now();
    site.accept(&lead("lost")).await;
    fs::remove_dir_all(site.path("data")).unwrap();
    site.accept(&lead("later")).await;
    site.logs("gone back in time").await;

    restore(&site, &file).await;
    eventually("the spool is drained", async || {
        ids(&site).await == ["copied", "later"]
    })
    .await;
    let mut problems = of_kind(&site, "status", "store_replaced").await;
    problems.retain(|problem| problem["subject"] == "store");
    let since = problems[0]["since"].as_str().unwrap().parse().unwrap();
    assert!((before_copy..=after_copy).contains(&since), "{problems:?}");
    assert_lacks(&problems[0].to_string(), &["was deleted"]);
}

#[tokio::test]
async fn a_file_that_is_cut_off_or_no_store_changes_nothing_and_leaves_nothing() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    site.start().await.stop().await;
    let whole = fs::read(back_up(&site, "copy.db").await).unwrap();
    fs::remove_dir_all(site.path("data")).unwrap();
    site.write("data/.restoring-killed/leads.db", &whole);
    site.write("cut.db", &whole[..whole.len() / 2]);
    site.write("empty.db", "");
    StoreFile::of_another_program(&site.path("foreign.db"));
    StoreFile::open(&site.path("copy.db")).claim_format(999);
    for (file, cause) in [
        ("cut.db", "cut off"),
        ("empty.db", "not a store"),
        ("foreign.db", "not a store"),
        ("copy.db", "is newer than this program"),
        ("absent.db", "cannot be read"),
    ] {
        let error = site.cli_error(&format!("restore {file} --yes")).await;
        assert_has(&error, &[file, cause]);
        assert_eq!(fs::read_dir(site.path("data")).unwrap().count(), 0);
    }
}
