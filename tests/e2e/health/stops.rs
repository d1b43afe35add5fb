//! Every lead that a stop loses lies in a reported span, and an ordinary restart is not reported.

use std::time::Duration;

use jiff::Timestamp;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::time::sleep;

use crate::support::*;

on_both_databases!(
    a_series_of_short_stops_is_one_problem_that_spans_every_lost_lead,
    old_uptime_is_folded_and_keeps_its_undismissed_gap
);

/// The start and the end of the only `receiver_was_down`.
async fn reported_span(site: &Site) -> [Timestamp; 2] {
    site.problem("receiver_was_down").await;
    let mut lines = site.json("status").await;
    lines.retain(|line| line["kind"] == "receiver_was_down");
    assert_eq!(lines.len(), 1, "{lines:?}");
    ["since", "until"].map(|key| lines[0][key].as_str().unwrap().parse().unwrap())
}

async fn a_series_of_short_stops_is_one_problem_that_spans_every_lost_lead(db: Db) {
    let site = Site::with_form(db, &[], "");
    let mut server = site.start().await;
    let mut stops = Vec::new();
    for _ in 0..3 {
        sleep(Duration::from_millis(400)).await;
        drop(server);
        let since = Timestamp::now();
        sleep(Duration::from_millis(3500)).await;
        stops.push(since..Timestamp::now());
        server = site.start().await;
    }
    let is_stopped = |at| stops.iter().any(|stop| stop.contains(&at));
    let is_lost = |first: &Timestamp| {
        let tries = [0, 1, 3, 7].map(|after| *first + Duration::from_secs(after));
        tries.into_iter().all(is_stopped)
    };
    let first_tries = (0..2000).map(|n| stops[0].start + Duration::from_millis(10) * n);
    let [since, until] = reported_span(&site).await;
    for lost in first_tries.filter(is_lost) {
        assert!((since..=until).contains(&lost), "{lost}: {since} {until}");
    }
    site.cli("dismiss receiver_was_down").await;
    site.becomes_well().await;
}

#[tokio::test]
async fn a_process_that_is_killed_between_two_checks_of_the_store_has_its_time_counted() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    // Were their lives not counted, these would add up to one stop of over 7 s.
    for _ in 0..3 {
        let _server = site.start().await;
        sleep(Duration::from_millis(2600)).await;
    }
    let _server = site.start().await;
    assert!(site.is_well().await, "{}", site.cli("status").await);
}

#[tokio::test]
async fn a_stop_begins_when_the_port_closes_though_a_slow_request_keeps_the_process() {
    let site = Site::with_form(Db::Sqlite, &[], "").with_movable_clock();
    let mut server = site.start().await;
    let address = ("127.0.0.1", site.port);
    let mut slow = TcpStream::connect(address).await.unwrap();
    let head = "POST /webhooks/contact HTTP/1.1\r\nhost: a\r\ncontent-length: 9\r\n\r\n";
    slow.write_all(head.as_bytes()).await.unwrap();
    site.accept(&lead("1")).await;
    server.0.signal(rustix::process::Signal::TERM);
    eventually("the port is closed", async || {
        TcpStream::connect(address).await.is_err()
    })
    .await;
    let first_try = Timestamp::now();
    drop(slow);
    server.0.exit_code().await;
    site.move_clock("+30");
    let _server = site.start().await;
    let [since, _] = reported_span(&site).await;
    assert!(since <= first_try, "{since} is after {first_try}");
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
async fn with_no_spool_a_full_disk_is_down_from_the_last_write_that_worked() {
    let site = Site::with_form(Db::Sqlite, &[], "")
        .with("STORAGE__SPOOL", "off")
        .with_disk_shim();
    let _server = site.start().await;
    assert_has(&site.metrics().await, &["octaforms_store_up 1"]);
    site.write("disk-full", "");
    let full_since = Timestamp::now();
    eventually("it is not ready", async || !site.is_ready().await).await;
    assert_has(&site.metrics().await, &["octaforms_store_up 0"]);
    assert_eq!(site.post(&lead("lost")).await.0, 503);
    site.remove("disk-full");
    let [since, _] = reported_span(&site).await;
    assert!(since <= full_since, "{since} is after {full_since}");
}

async fn old_uptime_is_folded_and_keeps_its_undismissed_gap(db: Db) {
    let site = Site::with_form(db, &[], "");
    site.start().await.stop().await;
    let hour = 3_600_000;
    let first_start = now() * 1000;
    site.set_uptime(first_start, first_start).await;
    site.add_hourly_restarts(first_start - 300 * hour, 300)
        .await;
    site.add_hourly_restarts(first_start - 601 * hour, 300)
        .await;
    let _server = site.start().await;
    eventually("it is folded", async || {
        site.uptimes_ending_after(0).await <= 102
    })
    .await;
    let span = reported_span(&site).await.map(Timestamp::as_millisecond);
    assert_eq!(
        span,
        [first_start - 301 * hour - 500, first_start - 300 * hour]
    );
    site.cli("dismiss receiver_was_down").await;
    site.becomes_well().await;
}
