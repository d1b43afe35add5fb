//! What is refused or lost while the store is away.

use futures_util::future::join_all;

use crate::support::*;

/// Holds the store's lock until the result is dropped.
async fn start_with_the_store_away(site: &Site) -> (Server, Box<dyn Send>) {
    site.start().await.stop().await;
    let lock = site.lock_leads().await;
    (site.start().await, lock)
}

async fn refuse(site: &Site, secret: &str, body: &str) {
    assert_eq!(site.post_as("contact", secret, now(), body).await.0, 400);
}

async fn status_shows(site: &Site, text: &str) {
    eventually(text, async || site.cli("status").await.contains(text)).await;
}

#[tokio::test]
async fn leads_refused_during_an_outage_outlive_a_kill_and_only_the_genuine_are_recovered() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let (server, lock) = start_with_the_store_away(&site).await;
    for _ in 0..4 {
        let bodies = ["1", "2", "3", "4", "5"].map(lead);
        join_all(bodies.iter().map(|body| refuse(&site, "rotated", body))).await;
    }
    refuse(&site, "guess", &lead("forged")).await;
    status_shows(&site, "6 refused requests kept").await;
    drop(server);
    assert_has(&site.cli("status").await, &["6 refused requests kept"]);
    assert_eq!(site.spool_files(".leads").len(), 0);

    let rotated = site.read("config/receiver.toml").replace(SECRET, "rotated");
    site.write("config/receiver.toml", rotated);
    drop(lock);
    let _server = site.start().await;
    site.deliveries_reach("delivered", 5).await;
    status_shows(&site, "1 refused request kept").await;
    assert_eq!(site.leads_stored().await, 5);
}

#[tokio::test]
async fn an_erasure_sees_the_refused_requests_in_the_spool() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let (server, lock) = start_with_the_store_away(&site).await;
    refuse(&site, "rotated", &lead("1")).await;
    drop((server, lock));
    assert_has(&site.cli("status").await, &["1 refused request kept"]);
    site.cli("leads erase --person jan@example.com --yes").await;
    assert_lacks(&site.cli("status").await, &["refused request"]);
}

#[tokio::test]
async fn a_loss_outlives_a_restart_and_is_counted_once() {
    let site = Site::with_form(Db::Sqlite, &[], "").with("STORAGE__KEEP_REJECTED", "0s");
    let (server, lock) = start_with_the_store_away(&site).await;
    for id in ["1", "2"].repeat(4) {
        refuse(&site, "rotated", &lead(id)).await;
    }
    server.stop().await;
    assert_has(&site.cli("status").await, &["refused 2 requests"]);
    drop(lock);

    // The second round is a server that died between the commit and saving its state.
    let state_file = "data/spool/state/server-1";
    let with_journal = site.read(state_file);
    assert_has(&with_journal, &["changes"]);
    for _ in 0..2 {
        site.write(state_file, &with_journal);
        site.start().await.stop().await;
        assert_lacks(&site.read(state_file), &["changes"]);
        assert_eq!(site.problems_counting(2).await, 1);
        assert_eq!(site.refusal_tallies_at(8).await, 1);
    }
}

#[tokio::test]
async fn forgeries_in_the_spool_stay_within_their_cap_and_take_no_room_from_leads() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let (_server, lock) = start_with_the_store_away(&site).await;
    for id in (0..18).chain([17; 3]) {
        let heavy = lead(&id.to_string()) + &" ".repeat(1_000_000);
        refuse(&site, "guess", &heavy).await;
    }
    site.accept(&lead("real")).await;
    status_shows(&site, "16 refused requests kept").await;
    status_shows(&site, "so 2 were dropped").await;
    drop(lock);
    eventually("all have drained", async || {
        (site.requests_kept().await, site.leads_stored().await) == (16, 1)
    })
    .await;
}
