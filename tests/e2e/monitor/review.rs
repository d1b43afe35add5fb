//! No held or paused lead waits unseen.

use serde_json::json;

use crate::console::pages::page;
use crate::support::*;

on_both_databases!(held_and_paused_leads_are_counted_and_then_due_for_review,);

async fn held_and_paused_leads_are_counted_and_then_due_for_review(db: Db) {
    let rest = |review_after: &str| {
        format!(
            "hold_when = 'fields.spam'\nhold_repeats = '10m'
             [destinations.a]\ntype = 'log'\npaused = true
             [destinations.b]\ntype = 'log'\npaused = true
             [alerts]\nreview_after = '{review_after}'"
        )
    };
    let site = Site::with_form(db, &["a", "b"], &rest("24h")).with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    assert_has(&site.cli("status").await, &["No lead is held or paused."]);
    site.accept(&lead_with("held", json!({"spam": true}))).await;
    site.accept(&lead("paused")).await;
    site.accept(&lead("repeat")).await;
    site.deliveries_reach("held", 4).await;

    let counts = [
        "All is well",
        "2 leads held, including 1 repeat",
        "1 lead paused at a, b",
    ];
    assert_has(&site.cli("status").await, &counts);
    let first_page = page(&site, "/").await;
    assert_has(
        &first_page,
        &["All is well", "2 leads held", "2 deliveries waiting"],
    );
    assert_lacks(&first_page, &["No lead is stuck"]);
    let row =
        json!({"type": "waiting", "held": 2, "repeats": 1, "paused": 1, "pausedAt": ["a", "b"]});
    assert!(site.json("status").await.contains(&row));

    site.age_deliveries(86_400_000).await;
    assert_has(
        &site.problem("review_due").await,
        &[
            "1 lead held for review",
            "1 lead waiting for the paused destination b",
        ],
    );
    site.configure_form(&["a", "b"], &rest("Off"));
    assert!(site.is_well().await);
    site.configure_form(&["a", "b"], &rest("never"));
    assert_has(&site.cli_error("check").await, &["review_after", "\"off\""]);
    site.configure_form(&["a", "b"], &rest("24h"));

    site.cli("leads junk --id held --yes").await;
    assert_lacks(&site.problem("review_due").await, &["held for review"]);
    site.cli("deliveries cancel --id paused --yes").await;
    assert!(site.is_well().await);
}

#[tokio::test]
async fn a_review_ends_at_once_beside_a_large_backlog_of_another_form() {
    let rest = "hold_when = 'true'\n[alerts]\nreview_after = '1ms'";
    let site = Site::with_form(Db::Sqlite, &["log"], rest);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("held", 1).await;
    // So many that their count is reused for longer than a test waits.
    site.add_long_held("flooded", "other", 100_000).await;
    site.logs("99999 leads held").await;
    site.cli("leads junk --id 1 --yes").await;
    eventually("the review has ended", async || {
        site.history_entries("review_due", "contact").await == 1
    })
    .await;
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_review_is_told_once_a_day_even_over_a_restart() {
    let ops = Mock::answering(200).await;
    let rest = "hold_when = 'true'".to_owned() + &ops.as_alerts();
    let site = Site::with_form(Db::Sqlite, &["log"], &rest)
        .with("ALERTS__REVIEW_AFTER", "1s")
        .with_movable_clock();
    let server = site.start().await;
    site.accept(&lead("1")).await;
    ops.alert("review_due").await;
    server.stop().await;
    site.move_clock("+23h");
    let _server = site.start().await;
    ops.alert("receiver_was_down").await;
    assert_eq!(ops.alerts("review_due").len(), 1);
    site.move_clock("+25h");
    eventually("it is told again", async || {
        ops.alerts("review_due").len() == 2
    })
    .await;
    assert_has(&ops.alerts("review_due")[1].to_string(), &["25 h"]);
}

#[tokio::test]
async fn a_review_that_nobody_is_told_of_does_not_stop_the_heartbeat() {
    let site = Site::with_form(Db::Sqlite, &["log"], "hold_when = 'true'")
        .with("ALERTS__REVIEW_AFTER", "1ms");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.logs("review_due").await;
    let switch = Mock::answering(200).await;
    let rest = format!(
        "hold_when = 'true'\n[alerts]\nheartbeat_url = '{}'",
        switch.url
    );
    site.configure_form(&["log"], &rest);
    site.reload(&server).await;
    switch.wait_for(1).await;
    site.problem("review_due").await;
}
