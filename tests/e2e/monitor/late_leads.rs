//! A late lead shows in `status` all the way, as it moves from one place to the next.

use crate::support::*;

const HOUR_MS: i64 = 3_600_000;

on_both_databases!(
    a_lead_that_was_kept_is_late_from_its_arrival_and_wakes_nobody,
    a_lead_that_was_undecided_is_late_from_its_arrival,
);

async fn kinds(site: &Site) -> Vec<String> {
    let lines = site.json("status").await;
    let kinds = lines.iter().filter_map(|line| line["kind"].as_str());
    kinds.map(str::to_owned).collect()
}

/// A destination that takes each request and never answers.
async fn hanging() -> Mock {
    Mock::start(|_| None).await
}

async fn a_lead_that_was_kept_is_late_from_its_arrival_and_wakes_nobody(db: Db) {
    let (crm, ops) = (hanging().await, Mock::answering(200).await);
    let rest = format!("{}\n{}", crm.as_destination("crm"), ops.as_alerts());
    let site = Site::with_form(db, &["crm"], &rest).with_fast_retries();
    let site = site.with("DESTINATIONS__CRM__TIMEOUT", "5s");
    let server = site.start().await;
    site.post_as("contact", "rotated", now(), &lead("1")).await;
    ops.alert("requests_refused").await;
    site.age_kept_requests(HOUR_MS).await;
    let config = site.read("config/receiver.toml");
    site.write("config/receiver.toml", config.replace(SECRET, "rotated"));
    site.reload(&server).await;
    crm.wait_for(1).await;
    assert_eq!(kinds(&site).await, ["destination_backlog"]);

    let gauge = "octaforms_problems{kind=\"destination_backlog\"} 1";
    eventually(gauge, async || site.metrics().await.contains(gauge)).await;
    crm.answer(200);
    site.deliveries_reach("delivered", 1).await;
    site.becomes_well().await;
    server.stop().await;
    assert_eq!(ops.alerts("destination_backlog").len(), 0);
    assert_eq!(ops.alerts("destination_failing").len(), 0);
}

async fn a_lead_that_was_undecided_is_late_from_its_arrival(db: Db) {
    let crm = hanging().await;
    let destination = crm.as_destination("crm");
    let site = Site::with_form(db, &["crm"], &format!("mistake = 1\n{destination}"));
    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.age_leads(HOUR_MS).await;
    site.age_deliveries(HOUR_MS).await;
    site.configure_form(&["crm"], &destination);
    site.reload(&server).await;
    crm.wait_for(1).await;
    assert_eq!(kinds(&site).await, ["destination_backlog"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_request_that_becomes_a_lead_while_status_reads_is_seen() {
    let site = Site::with_form(Db::Postgres, &["log"], "");
    let server = site.start().await;
    site.post_as("contact", SECRET, now() - 3600, &lead("1"))
        .await;
    server.stop().await;
    let lock = site.lock_destinations().await;
    let accept = async {
        eventually("status waits", async || site.locks_awaited().await > 0).await;
        site.cli("rejected accept 1").await;
        drop(lock);
    };
    let (kinds, ()) = tokio::join!(kinds(&site), accept);
    assert_eq!(kinds, ["requests_refused"]);
}
