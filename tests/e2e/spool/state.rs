//! The state file that each process keeps in the spool.

use std::fs;

use crate::support::*;

const FIRST_SLOT: &str = "data/spool/state/server-1";
const JOURNAL_OF_0_3: &str = r#"[{"id":{"writer":7,"number":0},"changes":{"mended":[],"found":[],
    "missed":[[["contact","gone"],"2026-01-01T00:00:00Z"]],"refusals":[]}}]"#;

#[tokio::test]
async fn what_version_0_3_left_is_read_once_and_removed() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    site.start().await.stop().await;
    site.remove(FIRST_SLOT);
    let count = r#"{"writer":7,"began":"2026-01-01T00:00:00Z","commits":5}"#;
    site.write("data/spool/state/mark-1", count);
    site.write("data/spool/state/journals/7.json", JOURNAL_OF_0_3);
    site.write("data/spool/state/alerts-1.lock", "");
    let alerts = r#"{"tallies":[],"outboxes":{}}"#;
    site.write("data/spool/state/alerts-1.json", alerts);
    site.write(&format!("data/spool/{}000000-0-0-0.uptime", now()), "");
    assert_has(&site.cli("status --json").await, &["requests_refused"]);
    assert!(!site.path(FIRST_SLOT).exists());

    let server = site.start().await;
    site.problem("store_replaced").await;
    site.problem("requests_refused").await;
    server.stop().await;
    let left = fs::read_dir(site.path("data/spool/state")).unwrap();
    let left: Vec<_> = left.map(|file| file.unwrap().path()).collect();
    assert_eq!(left, [site.path(FIRST_SLOT)]);
    assert_eq!(site.spool_files("").len(), 0);
}

#[tokio::test]
async fn the_journal_in_another_dead_slot_is_adopted_and_its_count_stays() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let count = r#"{"server":7,"began":"2026-01-01T00:00:00Z","commits":5}"#;
    let state = format!(r#"{{"journal":{JOURNAL_OF_0_3},"uptime":[],"ledger":null}}"#);
    site.write(
        "data/spool/state/server-2",
        format!("{count:127}\n{:127}\n{state}", "null"),
    );
    let server = site.start().await;
    site.problem("requests_refused").await;
    server.stop().await;
    let slot = site.read("data/spool/state/server-2");
    assert_has(&slot, &[count]);
    assert_lacks(&slot, &["gone"]);
}

#[tokio::test]
async fn a_damaged_state_file_is_set_aside_once() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    site.write(FIRST_SLOT, "This is no state. ".repeat(20));
    site.start().await.stop().await;
    let _server = site.start().await;
    site.problem("spool_damaged").await;
    assert_eq!(site.spool_files(".damaged").len(), 1);
}
