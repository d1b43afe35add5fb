//! Receiving while the store is away.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;

use crate::support::*;

on_both_databases!(
    spooled_leads_outlive_a_kill_and_arrive_once_in_order_and_on_time,
    a_lead_that_the_store_refuses_waits_and_holds_up_no_other,
    erasure_takes_in_the_spool_first,
);

/// Leaves these leads in the spool of a killed server, a file each.
async fn spool_and_kill(site: &Site, ids: &[&str]) {
    let server = site.start().await;
    let _lock = site.lock_leads().await;
    for id in ids {
        site.accept(&lead(id)).await;
    }
    drop(server);
    assert_eq!(site.spool_files(".leads").len(), ids.len());
}

async fn spooled_leads_outlive_a_kill_and_arrive_once_in_order_and_on_time(db: Db) {
    let crm = Mock::answering(200).await;
    let site = Site::with_form(
        db,
        &["crm"],
        &(crm.as_destination("crm") + "concurrency = 1"),
    );
    let ids = ["c", "a", "b"];
    spool_and_kill(&site, &ids).await;
    let spooled_by = jiff::Timestamp::now().as_millisecond();
    for (path, mode) in [
        (site.path("data/spool"), 0o700),
        (site.spool_files(".leads").remove(0), 0o600),
    ] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
    assert_has(
        &site.cli("status --json").await,
        &[r#""type":"spool","leads":3"#],
    );

    // A record carries its destinations, and is not verified again.
    let other_settings = "[forms.contact]\nsecret = 'other'\ndeliver_to = []".to_owned();
    site.write(
        "config/receiver.toml",
        other_settings + &crm.as_destination("crm") + "concurrency = 1",
    );
    let _server = site.start().await;
    site.deliveries_reach("delivered", 3).await;
    let sent: Vec<String> = crm.seen().into_iter().map(|seen| seen.body).collect();
    assert_eq!(sent, ids.map(lead));
    assert_eq!(site.leads_received_by(spooled_by).await, 3);
    eventually("the spool is empty", async || {
        site.spool_files("").is_empty()
    })
    .await;
}

#[tokio::test]
async fn a_lead_both_spooled_and_committed_late_is_delivered_once() {
    let crm = Mock::answering(200).await;
    let site = Site::with_form(Db::Sqlite, &["crm"], &crm.as_destination("crm"));
    spool_and_kill(&site, &["twice"]).await;
    let file = site.spool_files(".leads").remove(0);
    let bytes = fs::read(&file).unwrap();
    for _ in 0..2 {
        fs::write(&file, &bytes).unwrap();
        let server = site.start().await;
        eventually("it has drained", async || !file.exists()).await;
        site.deliveries_reach("delivered", 1).await;
        server.stop().await;
    }
    assert_eq!(crm.count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn no_lead_is_lost_while_postgresql_is_stopped_for_longer_than_the_sender_tries() {
    let ops = Mock::answering(200).await;
    let site = Site::with_form(Db::Postgres, &["log"], &ops.as_alerts());
    let postgres = site.postgres.clone().unwrap();
    let server = site.start().await;
    let mut restarted = None;
    let outage = async {
        postgres.crash();
        let began = Instant::now();
        assert_has(&ops.alert("store_unavailable").await, &["cannot write"]);
        server.stop().await;
        restarted = Some(site.start().await);
        assert_has(
            &site.problem("leads_spooled").await,
            &["waiting for the store"],
        );
        assert_lacks(&site.metrics().await, &["octaforms_spooled_leads 0"]);
        eventually("the sender would have given up", async || {
            began.elapsed().as_secs() > 9
        })
        .await;
        postgres.resume();
    };
    let sent = send_during(&site.url("/webhooks/contact"), outage).await;
    site.deliveries_reach("delivered", sent).await;
    eventually("the spool is empty", async || {
        site.metrics().await.contains("octaforms_spooled_leads 0")
    })
    .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn two_replicas_share_one_spool_while_the_network_to_the_database_hangs() {
    let crm = Mock::answering(200).await;
    let first = Site::with_form(Db::Postgres, &["crm"], &crm.as_destination("crm"));
    let link = Link::to(first.postgres.as_ref().unwrap(), Duration::ZERO);
    let shared = first.path("data/spool");
    let second = first
        .replica()
        .with("STORAGE__SPOOL", shared.to_str().unwrap());
    let sites = [first, second].map(|site| site.with("STORAGE__URL", &link.url));
    let _servers = join_all(sites.iter().map(Site::start)).await;
    link.freeze(true);
    for id in 0..100 {
        let body = lead(&id.to_string());
        join_all(sites.iter().map(|site| site.accept(&body))).await;
    }
    assert_eq!(sites[0].post(&lead("7")).await.1["status"], "duplicate");
    link.freeze(false);
    sites[0].deliveries_reach("delivered", 100).await;
    eventually("the spool is empty", async || {
        sites[0].spool_files("").is_empty()
    })
    .await;
    assert_eq!(crm.count(), 100);
}

async fn a_lead_that_the_store_refuses_waits_and_holds_up_no_other(db: Db) {
    let site = Site::with_form(db, &["log"], "");
    site.start().await.stop().await;
    site.refuse_id("13").await;
    spool_and_kill(&site, &["12", "13", "14"]).await;
    let _server = site.start().await;
    site.deliveries_reach("delivered", 2).await;
    assert_has(&site.problem("leads_spooled").await, &["1 lead"]);
    assert_has(
        &site.cli_error("leads erase --id 12 --yes").await,
        &["cannot empty the spool"],
    );
    site.stop_refusing().await;
    site.deliveries_reach("delivered", 3).await;
}

async fn erasure_takes_in_the_spool_first(db: Db) {
    let site = Site::with_form(db, &[], "");
    spool_and_kill(&site, &["1"]).await;
    let said = site.cli("leads erase --person jan@example.com --yes").await;
    assert_has(&said, &["Erased 1 lead"]);
    assert_eq!(said.contains("other machines' spools"), db == Db::Postgres);
    assert_eq!(site.spool_files("").len(), 0);
}

#[tokio::test]
async fn a_backup_has_the_spooled_leads() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    spool_and_kill(&site, &["1"]).await;
    site.cli("backup copy.db").await;
    assert_has(&site.read("copy.db"), &["Kowalski"]);
}

#[tokio::test]
async fn an_unreadable_record_is_set_aside_and_costs_no_other() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    spool_and_kill(&site, &["flipped", "neighbour", "cut", "whole"]).await;
    let files = site.spool_files(".leads");
    let read = |index: usize| fs::read_to_string(&files[index]).unwrap();
    let two_in_one = read(0).replacen("contact", "kontact", 1) + &read(1);
    fs::write(files[0].to_str().unwrap().replace("-1-", "-2-"), two_in_one).unwrap();
    fs::write(&files[2], "").unwrap();
    fs::rename(&files[0], files[0].with_extension("partial")).unwrap();
    fs::remove_file(&files[1]).unwrap();

    let _server = site.start().await;
    site.deliveries_reach("delivered", 2).await;
    eventually("both are set aside", async || {
        site.spool_files("").len() == 2
    })
    .await;
    assert_has(
        &site.problem("spool_damaged").await,
        &["2 unreadable records"],
    );
    let ids: Vec<_> = site
        .json("leads list")
        .await
        .iter()
        .map(|lead| lead["id"].clone())
        .collect();
    assert_eq!(json!(ids), json!(["whole", "neighbour"]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn with_the_spool_off_full_or_unwritable_the_store_is_tried_until_it_is_back() {
    let off = Site::with_form(Db::Postgres, &[], "");
    let full = off.replica();

    let unwritable = off
        .replica()
        .with("STORAGE__SPOOL", "config/receiver.toml/spool");
    let off = off.with("STORAGE__SPOOL", "off");
    let sites = [off, full, unwritable];
    let _servers = join_all(sites.iter().map(Site::start)).await;
    sites[2].logs("cannot take leads").await;
    let postgres = sites[0].postgres.clone().unwrap();
    postgres.crash();
    sites[1].write("data/spool/1-1-1-1073741824.leads", "");
    for site in &sites {
        eventually("it is not ready", async || !site.is_ready().await).await;
    }
    let bodies = ["0", "1", "2"].map(lead);
    let statuses = join_all(
        sites
            .iter()
            .zip(&bodies)
            .map(async |(site, body)| site.post(body).await.0),
    );
    assert_eq!(statuses.await, [503; 3]);

    let accepted = join_all(
        sites
            .iter()
            .zip(&bodies)
            .map(|(site, body)| site.accept(body)),
    );
    let resumed = tokio::task::spawn_blocking(move || postgres.resume());
    tokio::join!(accepted, resumed).1.unwrap();
}

#[tokio::test]
async fn a_stopping_server_drains_its_spool() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let server = site.start().await;
    let lock = site.lock_leads().await;
    site.accept(&lead("1")).await;
    server.0.signal(rustix::process::Signal::STOP);
    drop(lock);
    server.0.signal(rustix::process::Signal::TERM);
    server.0.signal(rustix::process::Signal::CONT);
    server.stop().await;
    assert_eq!(
        (site.leads_stored().await, site.spool_files("").len()),
        (1, 0)
    );
}
