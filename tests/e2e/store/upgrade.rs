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
    if skips_earlier_releases() {
        return;
    }
    for release in [FIRST_RELEASE, LAST_RELEASE] {
        upgrade_a_filled_store(Db::Sqlite, release).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and the previous release"]
async fn an_upgrade_keeps_every_lead_and_each_webhook_id_on_postgres() {
    if skips_earlier_releases() {
        return;
    }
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
    if skips_earlier_releases() {
        return;
    }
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

/// The new replica has its form `contact` in a client's file, which the released one cannot know.
fn replica_with_a_client(old: &Site, crm: &Mock) -> Site {
    let new = old.replica();
    new.write("config/receiver.toml", crm.as_destination("crm"));
    new.write(
        "config/clients/hotel.toml",
        format!("[forms.contact]\nsecret = '{SECRET}'\ndeliver_to = ['crm']"),
    );
    new
}

#[tokio::test]
#[ignore = "needs PostgreSQL and the previous release"]
async fn a_released_replica_and_a_new_one_each_drain_what_the_other_has_spooled() {
    if skips_earlier_releases() {
        return;
    }
    let crm = Mock::answering(200).await;
    let old = Site::with_form(Db::Postgres, &["crm"], &crm.as_destination("crm"));
    let spool = old.path("data/spool");
    let new = replica_with_a_client(&old, &crm).with("STORAGE__SPOOL", spool.to_str().unwrap());
    let spool_and_kill = async |site: &Site, server: Server, id: &str| {
        let _lock = site.lock_leads().await;
        site.accept(&lead(id)).await;
        drop(server);
        assert_eq!(old.spool_files(".leads").len(), 1);
    };
    let is_drained = async || old.spool_files(".leads").is_empty();

    let old_server = start_released(&old, LAST_RELEASE).await;
    let new_server = new.start().await;
    new.accept(&lead("stored")).await;
    new.deliveries_reach("delivered", 1).await;
    spool_and_kill(&new, new_server, "from-new").await;
    old.deliveries_reach("delivered", 2).await;
    eventually("the released one has drained it", is_drained).await;

    spool_and_kill(&old, old_server, "from-old").await;
    let _new_server = new.start().await;
    new.deliveries_reach("delivered", 3).await;
    eventually("the new one has drained it", is_drained).await;
    let sent: Vec<String> = crm.seen().into_iter().map(|seen| seen.body).collect();
    assert_eq!(sent, ["stored", "from-new", "from-old"].map(lead));
    assert_eq!(new.json("leads list --client hotel").await.len(), 3);
    assert_eq!(old.spool_files(".damaged").len(), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and the previous release"]
async fn rows_that_a_released_replica_writes_without_the_new_columns_are_read_rightly() {
    if skips_earlier_releases() {
        return;
    }
    let crm = Mock::answering(400).await;
    let old = Site::with_form(Db::Postgres, &[], "");
    let new = replica_with_a_client(&old, &crm);
    let old_server = start_released(&old, LAST_RELEASE).await;
    let new_server = new.start().await;
    new.accept(&lead("new")).await;
    new.deliveries_reach("failed", 1).await;
    new_server.stop().await;

    // It overwrites the error's text, and leaves the phrase that stood for the earlier one.
    crm.answer(422);
    old.configure_form(&["crm"], &crm.as_destination("crm"));
    old.reload(&old_server).await;
    new.cli("deliveries retry").await;
    eventually("it has failed again", async || {
        new.count("deliveries WHERE state = 'failed' AND error LIKE '%422%'")
            .await
            == 1
    })
    .await;
    let problem = new.problem("delivery_failed").await;
    assert_has(&problem, &["HTTP 422"]);
    assert_lacks(&problem, &["HTTP 400"]);

    old.accept(&lead("old")).await;
    old.post_as("contact", "rotated", now(), &lead("refused"))
        .await;
    eventually("the request is kept", async || {
        new.count("rejected").await == 1
    })
    .await;
    assert_eq!(new.count("leads WHERE client IS NULL").await, 1);
    assert_eq!(new.json("leads list --client hotel").await.len(), 2);
    assert_eq!(new.json("rejected list --client hotel").await.len(), 1);
}
