//! From an earlier release to this one, with the real binaries of both.

use std::collections::HashSet;

use futures_util::future::join_all;
use serde_json::json;

use crate::support::*;

async fn start_released(site: &Site, release: &str) -> Server {
    let mut released = site.command(&released_binary(release, "dev"));
    site.ready(site.spawn(&mut released)).await
}

#[tokio::test]
#[ignore = "needs the previous release"]
async fn an_upgrade_keeps_every_lead_and_each_webhook_id_on_sqlite() {
    for release in [FIRST_RELEASE, LAST_RELEASE] {
        upgrade_a_filled_store(Db::Sqlite, release).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and the previous release"]
async fn an_upgrade_keeps_every_lead_and_each_webhook_id_on_postgres() {
    for release in [FIRST_RELEASE, LAST_RELEASE] {
        upgrade_a_filled_store(Db::Postgres, release).await;
    }
}

async fn upgrade_a_filled_store(db: Db, release: &str) {
    let crm = Mock::start(|seen| match seen.json()["id"].as_str().unwrap() {
        "delivered" | "erased" => reply(200, ""),
        "failed" => reply(400, "no"),
        _ => reply(500, ""),
    })
    .await;
    let site = Site::with_form(db, &["crm"], &crm.as_destination("crm")).with_fast_retries();
    let released = |arguments: &str| {
        run(site
            .command(&released_binary(release, "dev"))
            .args(arguments.split(' ')))
    };
    let old_server = start_released(&site, release).await;
    for id in ["delivered", "erased", "failed", "pending", "waiting"] {
        site.accept(&lead_with(id, json!({"name": "Łukasz Żółć"})))
            .await;
    }
    site.post_as("contact", "rotated", now(), &lead("refused"))
        .await;
    site.deliveries_reach("delivered", 2).await;
    site.deliveries_reach("failed", 1).await;
    released("leads erase --id erased --yes");
    eventually("each has been tried", async || {
        webhook_ids(&crm.seen(), &["pending", "waiting"]).len() == 2
    })
    .await;
    old_server.stop().await;
    let export = released("leads export --format jsonl");
    let before = crm.seen();

    crm.answer(200);
    let _server = site.start().await;
    site.cli("deliveries retry").await;
    site.deliveries_reach("delivered", 4).await;
    let unfinished = ["failed", "pending", "waiting"];
    let after = crm.seen().split_off(before.len());
    assert_eq!(
        webhook_ids(&after, &unfinished),
        webhook_ids(&before, &unfinished)
    );
    assert_eq!(after.len(), unfinished.len());
    assert_eq!(site.cli("leads export --format jsonl").await, export);
    assert_eq!(site.json("leads list --search zolc").await.len(), 4);
    assert_eq!(site.post(&lead("erased")).await.1["status"], "duplicate");
    assert_eq!(site.json("rejected list").await.len(), 1);
}

fn webhook_ids(requests: &[Seen], leads: &[&str]) -> HashSet<String> {
    requests
        .iter()
        .filter(|seen| leads.contains(&seen.json()["id"].as_str().unwrap()))
        .map(|seen| seen.header("webhook-id").to_owned())
        .collect()
}

#[tokio::test]
#[ignore = "needs PostgreSQL and the previous release"]
async fn a_released_replica_goes_on_working_beside_a_new_one() {
    let crm = Mock::answering(200).await;
    let old = Site::with_form(Db::Postgres, &["crm"], &crm.as_destination("crm"));
    let new = old.replica();
    let old_server = start_released(&old, LAST_RELEASE).await;
    assert_eq!(old.count("schema_versions").await, 2);
    let mut new_server = None;
    let upgrade = async {
        crm.wait_for(10).await;
        new_server = Some(new.start().await);
        crm.wait_for(crm.count() + 10).await;
    };
    let sent = send_during(&old.url("/webhooks/contact"), upgrade).await;
    let to_both = async |id: i64| {
        let body = lead(&id.to_string());
        let (first, second) = tokio::join!(old.post(&body), new.post(&body));
        assert_eq!((first.0, second.0), (200, 200));
    };
    join_all((0..50).map(to_both)).await;
    new.deliveries_reach("delivered", sent + 50).await;

    // The released replica alone delivers, on the migrated database.
    new_server.unwrap().stop().await;
    old.accept(&lead("last")).await;
    old.deliveries_reach("delivered", sent + 51).await;
    old_server.stop().await;
    let bodies: HashSet<String> = crm.seen().into_iter().map(|seen| seen.body).collect();
    assert_eq!([crm.count(), bodies.len()], [sent as usize + 51; 2]);
}
