//! A wrong clock removes nothing, and leaves no copy that misleads later.

use std::fs;

use serde_json::json;

use super::backups::{copies, copies_reach};
use crate::support::*;

const DAY: i64 = 86_400;

fn site(rest: &str) -> Site {
    Site::with_form(Db::Sqlite, &[], rest).with_movable_clock()
}

fn backing_up(settings: &str) -> Site {
    site(&format!(
        "retention = '30d'\n[backup]\nurl = 'copies'\n{settings}"
    ))
}

/// Posts a lead as a sender would whose clock is so many days ahead of the real one.
async fn post_on_day(site: &Site, day: i64, body: &str) -> u16 {
    site.post_as("contact", SECRET, now() + day * DAY, body)
        .await
        .0
}

async fn is_doubted(site: &Site) -> bool {
    site.cli("status --json").await.contains("clock_untrusted")
}

/// Waits for a copy of the store as it is now, and for the rotation after it.
async fn copy_now(site: &Site) {
    eventually("no copy is under way", async || {
        site.backups_being_tried().await == 0
    })
    .await;
    site.want_backup().await;
    eventually("the copy is made", async || {
        site.backups_wanted().await + site.backups_being_tried().await == 0
    })
    .await;
}

async fn ids(site: &Site) -> Vec<String> {
    let leads = site.json("leads list").await;
    let mut ids = Vec::from_iter(
        leads
            .iter()
            .map(|lead| lead["id"].to_string().replace('"', "")),
    );
    ids.sort();
    ids
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_start_a_year_ahead_removes_nothing_and_its_copy_wins_no_restore() {
    let site = backing_up("");
    let server = site.start().await;
    site.accept(&lead("before")).await;
    let first = copies_reach(&site, 1).await.remove(0);
    server.stop().await;

    site.move_clock("+365d");
    let server = site.start().await;
    copies_reach(&site, 2).await;
    eventually("it has rotated", async || {
        site.backups_being_tried().await == 0
    })
    .await;
    assert!(copies(&site).contains(&first));
    assert_has(
        &site.problem("clock_untrusted").await,
        &["nothing is removed"],
    );
    assert_eq!(ids(&site).await, ["before"]);
    server.stop().await;

    site.move_clock("+0");
    let server = site.start().await;
    site.accept(&lead("after")).await;
    assert!(!is_doubted(&site).await);
    copy_now(&site).await;
    server.stop().await;
    fs::remove_dir_all(site.path("data")).unwrap();
    let said = site.cli("restore --yes").await;
    assert_eq!(said.matches("as of").count(), 1, "{said}");
    assert_eq!(ids(&site).await, ["after", "before"]);
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_start_a_year_ahead_does_not_hide_the_time_that_a_later_copy_lacks() {
    let site = site("");
    site.start().await.stop().await;
    site.move_clock("+365d");
    site.start().await.stop().await;
    assert_eq!(site.uptimes_ending_after((now() + DAY) * 1000).await, 1);
    site.move_clock("+0");
    let server = site.start().await;
    site.accept(&lead("copied")).await;
    site.cli("backup copy.db").await;
    site.accept(&lead("lost")).await;
    drop(server);

    fs::remove_dir_all(site.path("data")).unwrap();
    let _server = site.start().await;
    site.cli("restore copy.db --yes").await;
    assert_eq!(ids(&site).await, ["copied"]);
    site.problem("receiver_was_down").await;
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_copy_dated_in_the_future_expires() {
    let site = backing_up("keep = '1d'");
    site.move_clock("+365d");
    let server = site.start().await;
    let future = copies_reach(&site, 1).await.remove(0);
    server.stop().await;
    site.move_clock("+0");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    eventually("it expires", async || !copies(&site).contains(&future)).await;
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_long_stop_counts_as_one_day_of_keep() {
    let site = backing_up("");
    let server = site.start().await;
    let first = copies_reach(&site, 1).await.remove(0);
    server.stop().await;
    site.move_clock("+60d");
    let _server = site.start().await;
    assert_eq!(post_on_day(&site, 60, &lead("1")).await, 200);
    copy_now(&site).await;
    assert!(copies(&site).contains(&first));
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn only_a_real_new_lead_vouches_for_the_clock() {
    let site = site("retention = '30d'");
    let _server = site.start().await;
    site.accept(&lead("old")).await;
    site.move_clock("+400d");
    site.problem("clock_untrusted").await;

    site.write("real.json", lead("from-a-file"));
    site.cli("send --form contact").await;
    site.cli("send --form contact --file real.json").await;
    let test = json!({"id": "test", "fields": {}, "meta": {"test": true}});
    assert_eq!(post_on_day(&site, 400, &test.to_string()).await, 200);
    assert_eq!(post_on_day(&site, 400, &lead("old")).await, 200);
    assert_eq!(post_on_day(&site, -1, &lead("replayed")).await, 400);
    assert_has(
        &site.problem("clock_untrusted").await,
        &["next real lead, or in a day"],
    );
    assert_eq!(post_on_day(&site, 0, &lead("refused")).await, 400);
    assert_has(&site.problem("clock_untrusted").await, &["disagrees"]);
    assert!(ids(&site).await.contains(&"old".into()));

    assert_eq!(post_on_day(&site, 400, &lead("new")).await, 200);
    assert!(!is_doubted(&site).await);
    site.logs("removed leads past their retention").await;
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn what_came_while_the_clock_was_behind_does_not_expire_when_it_is_set() {
    let site = site("retention = '30d'\n[forms.brief]\nsecret = 'brief'\nretention = '1s'");
    site.move_clock("-400d");
    let _server = site.start().await;
    for id in ["accepted", "kept"] {
        assert_eq!(site.post(&lead(id)).await.0, 400);
    }
    site.cli("rejected accept 1").await;
    site.move_clock("+0");
    // The second is removed by a later sweep, so by then the first sweep has ended.
    for id in ["1", "2"] {
        site.post_as("brief", "brief", now(), &lead(id)).await;
        eventually("a sweep has run", async || {
            !ids(&site).await.contains(&id.into())
        })
        .await;
    }
    assert_eq!(ids(&site).await, ["accepted"]);
    assert_eq!(site.requests_kept().await, 1);
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn an_unverified_request_that_came_while_the_clock_was_behind_is_kept_as_long_as_any() {
    let site = site("[forms.brief]\nsecret = 'brief'\nretention = '1s'")
        .with("STORAGE__KEEP_REJECTED", "7d");
    let _server = site.start().await;
    site.accept(&lead("proof")).await;
    eventually("the clock is proven", async || {
        site.clocks_proven().await == 1
    })
    .await;
    site.move_clock("-400d");
    site.post_as("contact", "wrong", now(), &lead("kept")).await;
    site.move_clock("+0");
    for id in ["1", "2"] {
        site.post_as("brief", "brief", now(), &lead(id)).await;
        eventually("a sweep has run", async || {
            !ids(&site).await.contains(&id.into())
        })
        .await;
    }
    assert_eq!(site.requests_kept().await, 1);
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_new_machine_with_a_wrong_clock_restores_every_lead_and_keeps_it() {
    let site = site("retention = '30d'");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    server.stop().await;
    site.cli("backup copy.db").await;
    fs::remove_dir_all(site.path("data")).unwrap();
    site.move_clock("+365d");
    let server = site.start().await;
    site.cli("restore copy.db --yes").await;
    assert_eq!(ids(&site).await, ["1"]);
    site.reload(&server).await;
    site.problem("clock_untrusted").await;
    assert_eq!(ids(&site).await, ["1"]);
}

#[tokio::test]
async fn copies_with_no_number_are_restored_and_rotated_before_counted_ones() {
    let site = Site::with_form(Db::Sqlite, &[], "[backup]\nurl = 'copies'\nkeep = '1s'");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    copy_now(&site).await;
    server.stop().await;
    let counted = copies(&site).pop().unwrap();
    let (_, ending) = counted.rsplit_once('-').unwrap();
    let future = format!("leads-29990101T000000.000Z-{ending}");
    site.write(&format!("copies/{future}"), "never opened");
    fs::remove_dir_all(site.path("data")).unwrap();
    site.cli("restore --yes").await;
    assert_eq!(ids(&site).await, ["1"]);

    let _server = site.start().await;
    eventually("it expires", async || !copies(&site).contains(&future)).await;
    let counted = site.path("copies").join(copies(&site).pop().unwrap());
    let other = Site::with_form(Db::Sqlite, &[], "[backup]\nurl = 'copies'");
    let past = format!("copies/leads-20200101T000000.000Z-{ending}");
    other.write(&past, fs::read(counted).unwrap());
    other.cli("restore --yes").await;
    assert_eq!(ids(&other).await, ["1"]);
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn what_came_while_the_clock_was_ahead_is_dated_by_its_signature_once_it_is_set() {
    let site = site("");
    site.move_clock("+400d");
    let _server = site.start().await;
    assert_eq!(site.post(&lead("early")).await.0, 400);
    site.logs("alert=\"requests_refused\"").await;
    site.move_clock("+0");
    site.cli("rejected accept 1").await;
    assert_eq!(ids(&site).await, ["early"]);
    let tomorrow = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24);
    let later = format!("leads list --since {}", tomorrow.strftime("%FT%R"));
    assert!(site.json(&later).await.is_empty());
    eventually("the history has it", async || {
        site.cli("history").await.contains("recovered as leads")
    })
    .await;
}
