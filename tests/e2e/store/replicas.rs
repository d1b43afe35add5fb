//! Several replicas on one PostgreSQL, and moving there.

use std::collections::HashSet;

use futures_util::future::join_all;
use rustix::process::Signal;

use crate::support::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_that_start_together_accept_deliver_and_alert_once() {
    let crm = Mock::answering(200).await;
    let ops = Mock::answering(200).await;
    let first = Site::with_form(
        Db::Postgres,
        &["crm"],
        &(crm.as_destination("crm") + &ops.as_alerts()),
    );
    let over_tls = first
        .replica()
        .with("STORAGE__URL", &first.postgres.as_ref().unwrap().tls_url());
    let sites = [first.replica(), over_tls, first];
    let servers = join_all(sites.iter().map(Site::start)).await;
    assert!(sites[0].connections_over_tls().await > 0);

    // Each replica gets the ids in another order, which is what would deadlock unsorted batches.
    let requests = (0..150).flat_map(|id| [(0, id), (1, 149 - id), (2, id * 7 % 150)]);
    let answers =
        join_all(requests.map(async |(site, id)| sites[site].post(&lead(&id.to_string())).await))
            .await;
    let count = |status: &str| {
        answers
            .iter()
            .filter(|answer| answer.1["status"] == status)
            .count()
    };
    assert_eq!((count("accepted"), count("duplicate")), (150, 300));
    sites[0].deliveries_reach("delivered", 150).await;
    assert_eq!(
        (
            crm.count(),
            crm.seen()
                .iter()
                .map(|seen| seen.body.clone())
                .collect::<HashSet<_>>()
                .len()
        ),
        (150, 150)
    );

    join_all(
        sites
            .iter()
            .map(async |site| site.post_as("contact", "guess", now(), &lead("x")).await),
    )
    .await;
    ops.alert("requests_refused").await;
    join_all(servers.into_iter().map(Server::stop)).await;
    assert_eq!(ops.count(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_replica_frozen_past_its_lease_cannot_overwrite_the_newer_outcome() {
    let crm = Mock::start(|_| None).await;
    let site = Site::with_form(
        Db::Postgres,
        &["crm"],
        &(crm.as_destination("crm") + "timeout = '2s'"),
    );
    let frozen = site.start().await;
    site.accept(&lead("1")).await;
    crm.wait_for(1).await;
    frozen.0.signal(Signal::STOP);
    crm.answer(200);
    let other = site.replica();
    let _server = other.start().await;
    other.deliveries_reach("delivered", 1).await;

    frozen.0.signal(Signal::CONT);
    site.logs("attempt failed").await;
    frozen.stop().await;
    assert_eq!((other.delivered_without_error().await, crm.count()), (1, 2));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and libfaketime"]
async fn a_replica_whose_clock_is_ahead_takes_no_lease_early() {
    let crm = Mock::start(|seen| {
        if seen.body.contains("held") {
            None
        } else {
            reply(200, "")
        }
    })
    .await;
    let site = Site::with_form(
        Db::Postgres,
        &["crm"],
        &(crm.as_destination("crm") + "timeout = '5m'\nconcurrency = 1"),
    );
    let _holder = site.start().await;
    site.accept(&lead("held")).await;
    crm.wait_for(1).await;

    let library =
        run(std::process::Command::new("faketime").args(["-m", "now", "printenv", "LD_PRELOAD"]));
    let ahead = site
        .replica()
        .with_variable("LD_PRELOAD", library.trim())
        .with_variable("FAKETIME", "+1h");
    let ahead = ahead.with_variable("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    let _server = ahead.start().await;
    assert_eq!(
        ahead
            .post_as("contact", SECRET, now() + 3600, &lead("later"))
            .await
            .0,
        200
    );
    site.deliveries_reach("delivered", 1).await;
    assert_eq!(crm.count(), 2);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn copy_store_moves_everything_into_an_empty_database_only() {
    let crm = Mock::start(|seen| {
        reply(
            if seen.body.contains("pending") {
                500
            } else {
                200
            },
            "\0",
        )
    })
    .await;
    let old = Site::with_form(Db::Sqlite, &["crm"], &crm.as_destination("crm"));
    let new = Site::with_form(Db::Postgres, &["crm"], &crm.as_destination("crm"));
    let server = old.start().await;
    join_all((0..300).map(async |id| old.accept(&lead(&format!("{id}\0"))).await)).await;
    old.accept(&lead("erased")).await;
    old.deliveries_reach("delivered", 301).await;
    old.accept(&lead("pending")).await;
    old.post_as("contact", "guess", now(), &lead("refused"))
        .await;
    old.cli("leads erase --id erased --yes").await;
    server.stop().await;

    let copy = format!("copy-store --to {}", new.postgres.as_ref().unwrap().url());
    assert_has(&old.cli(&copy).await, &["302", "the counts agree"]);
    assert_has(&old.cli_error(&copy).await, &["not empty"]);
    for command in [
        "leads list",
        "deliveries list",
        "rejected list",
        "leads show pending",
    ] {
        assert_eq!(old.json(command).await, new.json(command).await);
    }
    crm.answer(200);
    let _server = new.start().await;
    assert_eq!(new.post(&lead("erased")).await.1["status"], "duplicate");
    new.accept(&lead("new")).await;
    new.post_as("contact", "guess", now(), &lead("refused too"))
        .await;
    new.deliveries_reach("delivered", 302).await;
    assert_eq!(new.requests_kept().await, 2);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn pgbouncer_in_session_mode_works_and_keeps_our_timeouts() {
    let site = Site::with_form(Db::Postgres, &["log"], "").with("STORAGE__SPOOL", "off");
    let (_pgbouncer, url) = site.postgres.as_ref().unwrap().pgbouncer("session").await;
    let site = site.with("STORAGE__URL", &url);
    site.start().await.stop().await;
    site.require_timeouts("8s", "5s").await;

    // Each server gets the connections that PgBouncer has kept from the one before.
    for count in 1..=2 {
        let server = site.start().await;
        site.accept(&lead(&count.to_string())).await;
        site.deliveries_reach("delivered", count).await;
        assert_eq!(site.json("leads list").await.len() as i64, count);
        server.stop().await;
    }
    assert_lacks(&site.log(), &["prepared statement"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn pgbouncer_in_transaction_mode_keeps_our_timeouts_or_is_named_as_too_old() {
    let site = Site::with_form(Db::Postgres, &["log"], "").with("STORAGE__SPOOL", "off");
    site.start().await.stop().await;
    site.require_timeouts("8s", "5s").await;
    let (_pgbouncer, url) = site
        .postgres
        .as_ref()
        .unwrap()
        .pgbouncer("transaction")
        .await;
    let site = site.with("STORAGE__URL", &url);
    let version = run(std::process::Command::new("pgbouncer").arg("--version"));
    let minor: u32 = version.split('.').nth(1).unwrap().parse().unwrap();
    if minor < 24 {
        let _server = site.spawn(&mut site.binary());
        return site.logs("PgBouncer 1.24").await;
    }
    let _server = site.start().await;
    for id in 0..20 {
        site.accept(&lead(&id.to_string())).await;
    }
    site.deliveries_reach("delivered", 20).await;
    assert_eq!(site.json("leads list").await.len(), 20);
    assert_lacks(&site.log(), &["prepared statement"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_user_who_does_not_own_the_database_is_told_the_remedy() {
    let site = Site::with_form(Db::Postgres, &[], "");
    let url = site.url_of_a_stranger().await;
    let site = site.with("STORAGE__URL", &url);
    let _server = site.spawn(&mut site.binary());
    site.logs("OWNER TO").await;
}
