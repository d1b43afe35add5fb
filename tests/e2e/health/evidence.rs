//! The receiver does not vouch for itself: stops, clocks, and stores that went back in time.

use std::fs;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use tokio::time::sleep;

use crate::support::*;

on_both_databases!(
    a_store_restored_beside_its_spool_is_reported_with_the_span_to_look_up,
    a_short_stop_just_before_an_outage_is_reported_as_its_start,
    a_step_of_the_clock_is_no_gap_and_hides_none
);

async fn problems(site: &Site, kind: &str) -> Vec<Value> {
    let mut lines = site.json("status").await;
    lines.retain(|line| line["kind"] == kind);
    lines
}

fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

async fn a_store_restored_beside_its_spool_is_reported_with_the_span_to_look_up(db: Db) {
    let site = Site::with_form(db, &[], "");
    let server = site.start().await;
    let before_kept = Timestamp::now() - Duration::from_millis(1);
    site.accept(&lead("kept")).await;
    server.stop().await;
    let server = site.start().await;
    site.becomes_well().await;

    site.snapshot().await;
    let before_lost = Timestamp::now();
    site.accept(&lead("lost")).await;
    let after_lost = Timestamp::now();
    server.stop().await;
    site.roll_back().await;
    let _server = site.start().await;
    assert_has(&site.problem("store_replaced").await, &["OctaForms panel"]);
    let problem = &problems(&site, "store_replaced").await[0];
    assert!((before_kept..=before_lost).contains(&time(&problem["since"])));
    assert!(time(&problem["until"]) >= after_lost);
    site.cli("dismiss store_replaced").await;
    site.becomes_well().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn leads_that_a_lagging_standby_lacks_are_stored_when_sent_again_to_any_replica() {
    let site = Site::with_form(Db::Postgres, &[], "").with("STORAGE__SPOOL", "off");
    let other = site.replica();
    let _servers = (site.start().await, other.start().await);
    site.snapshot().await;
    site.accept(&lead("lost")).await;
    site.roll_back().await;
    for id in 0..25 {
        other.accept(&lead(&id.to_string())).await;
    }
    site.problem("store_replaced").await;
    site.accept(&lead("lost")).await;
    assert_eq!(site.leads_stored().await, 26);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_is_made_anew_is_used_and_reported_without_a_restart() {
    let site = Site::with_form(Db::Postgres, &[], "");
    let _server = site.start().await;
    site.accept(&lead("lost")).await;
    site.drop_all_tables().await;
    site.accept(&lead("later")).await;
    site.logs("store_replaced").await;
    site.accept(&lead("lost")).await;
    eventually("both are stored", async || site.leads_stored().await == 2).await;
}

#[tokio::test]
async fn a_database_file_that_is_lost_while_the_server_is_stopped_is_reported() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    site.start().await.stop().await;
    fs::remove_file(site.path("data/leads.db")).unwrap();
    let _server = site.start().await;
    assert_has(&site.problem("store_replaced").await, &["another one"]);
}

#[tokio::test]
async fn stops_of_over_7_s_are_reported_and_a_crash_loop_is_one_problem() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &ops.as_alerts());
    for _ in 0..2 {
        drop(site.start().await);
        // The stop itself.
        sleep(Duration::from_millis(7100)).await;
    }
    let _server = site.start().await;
    assert_has(
        &ops.alert("receiver_was_down").await,
        &["may have been missed"],
    );
    assert_has(
        &site.problem("receiver_was_down").await,
        &["stopped 2 times"],
    );
    assert_eq!(problems(&site, "receiver_was_down").await.len(), 1);
    site.cli("dismiss receiver_was_down").await;
    site.becomes_well().await;
}

async fn a_short_stop_just_before_an_outage_is_reported_as_its_start(db: Db) {
    let site = Site::with_form(db, &[], "").with_movable_clock();
    site.start().await.stop().await;
    let first_try = Timestamp::now();
    site.start().await.stop().await;
    site.move_clock("+30");
    let _server = site.start().await;
    site.problem("receiver_was_down").await;
    let problem = &problems(&site, "receiver_was_down").await[0];
    assert!(time(&problem["since"]) <= first_try);
    site.cli("dismiss receiver_was_down").await;
    site.becomes_well().await;
}

async fn a_step_of_the_clock_is_no_gap_and_hides_none(db: Db) {
    let site = Site::with_form(db, &[], "").with_movable_clock();
    let server = site.start().await;
    let ahead = (now() + 3600) * 1000;
    site.move_clock("+2h");
    eventually("the step is seen", async || {
        site.uptimes_ending_after(ahead).await > 0
    })
    .await;
    assert!(problems(&site, "receiver_was_down").await.is_empty());
    site.move_clock("+0");
    eventually("it is undone", async || {
        site.uptimes_ending_after(ahead).await == 0
    })
    .await;
    assert!(site.is_well().await);
    server.stop().await;
    site.move_clock("+30");
    let _server = site.start().await;
    site.problem("receiver_was_down").await;
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn an_attempt_cut_off_while_the_clock_ran_ahead_does_not_wait_for_that_time() {
    let crm = Mock::start(|_| None).await;
    let rest = crm.as_destination("crm") + "timeout = '2s'";
    let site = Site::with_form(Db::Sqlite, &["crm"], &rest)
        .with("SERVER__TOLERANCE", "3h")
        .with_fast_retries()
        .with_movable_clock();
    site.move_clock("+2h");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    crm.wait_for(1).await;
    drop(server);
    site.move_clock("+0");
    crm.answer(200);
    let _server = site.start().await;
    eventually("it is delivered", async || {
        site.deliveries_in("delivered").await == 1
    })
    .await;
}
