//! What happened while nobody looked leaves a trace.

use std::time::Duration;

use serde_json::Value;

use crate::console::pages::page;
use crate::support::*;

on_both_databases!(
    erasures_and_removals_are_counted_and_name_nobody,
    a_problem_gets_one_entry_though_it_ends_unseen_and_pushes_out_only_its_own,
);

async fn entries(site: &Site, kind: &str) -> Vec<Value> {
    let mut entries = site.json("history").await;
    entries.retain(|entry| entry["kind"] == kind);
    entries
}

async fn entry_says(site: &Site, kind: &str, text: &str) {
    eventually(text, async || {
        let entries = entries(site, kind).await;
        entries.iter().any(|entry| entry.to_string().contains(text))
    })
    .await;
}

async fn erasures_and_removals_are_counted_and_name_nobody(db: Db) {
    let site = Site::with_form(db, &[], "").with("STORAGE__RETENTION", "1h");
    let server = site.start().await;
    for id in ["lead-a", "lead-b", "lead-c"] {
        site.accept(&lead(id)).await;
    }
    site.cli("leads erase --id lead-a --yes").await;
    for removed in ["1 lead ", "2 leads "] {
        site.age_oldest_lead(7_200_000).await;
        site.reload(&server).await;
        entry_says(&site, "expired", removed).await;
    }
    let history = site.cli("history --since 1h").await;
    assert_has(&history, &["Erased 1 lead."]);
    assert_lacks(&history, &["lead-a", "@"]);
    assert_eq!(history.lines().count(), 2, "{history}");
    assert!(site.json("history --since 2999-01-01").await.is_empty());
    assert_has(&site.cli_error("history --since soon").await, &["since"]);
}

async fn a_problem_gets_one_entry_though_it_ends_unseen_and_pushes_out_only_its_own(db: Db) {
    let site = Site::with_form(db, &[], "");
    let server = site.start().await;
    site.add_history("requests_refused", "other", 1).await;
    site.add_history("requests_refused", "contact", 20).await;
    site.post_as("contact", "wrong", now(), &lead("1")).await;
    site.problem("requests_refused").await;
    server.stop().await;
    site.cli("rejected clear --yes").await;
    let _server = site.start().await;
    entry_says(&site, "requests_refused", "1 request").await;
    assert_eq!(
        site.history_entries("requests_refused", "contact").await,
        20
    );
    assert_eq!(site.history_entries("requests_refused", "other").await, 1);
    assert_eq!(site.json("history --since 1h").await.len(), 1);
}

#[tokio::test]
async fn an_outage_with_a_restart_in_it_is_one_alert_and_one_entry() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &[], &ops.as_alerts());
    let server = site.start().await;
    let lock = site.lock_leads().await;
    site.accept(&lead("1")).await;
    ops.alert("store_unavailable").await;
    server.stop().await;
    let _server = site.start().await;
    site.accept(&lead("2")).await;
    eventually("both lives have seen it", async || {
        site.log().matches("The store cannot write").count() >= 2
    })
    .await;
    drop(lock);
    entry_says(&site, "store_unavailable", "2 leads waited and were stored").await;
    assert_eq!(entries(&site, "store_unavailable").await.len(), 1);
    assert_eq!(ops.alerts("store_unavailable").len(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_first_page_comes_while_the_database_hangs_and_later_tells_of_it() {
    let site = Site::with_form(Db::Postgres, &[], "").with("ADMIN__PASSWORD", "sesame");
    let link = Link::to(site.postgres.as_ref().unwrap(), Duration::ZERO);
    let site = site.with("STORAGE__URL", &link.url);
    let _server = site.start().await;
    link.freeze(true);
    let shown = page(&site, "/").await;
    assert_has(&shown, &["store unavailable", "New leads are safe"]);
    site.accept(&lead("1")).await;
    site.logs("The store cannot write").await;
    link.freeze(false);
    eventually("the page has the outage", async || {
        page(&site, "/")
            .await
            .contains("1 lead waited and was stored")
    })
    .await;
}
