//! How soon a lead reaches its destination, and how fast a backlog drains.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::load::Sink;
use crate::support::{Mock, Postgres, lead};
use crate::{GIVE_UP_AFTER, configure, median, send_leads, site_with};

const BACKLOG: usize = 20_000;

pub async fn idle() {
    let crm = Mock::answering(200).await;
    let site = site_with(&crm.url, None);
    let server = site.start().await;
    let mut waits = Vec::new();
    for number in 0..100 {
        site.accept(&lead(&number.to_string())).await;
        let answered = Instant::now();
        let arrived = crm.wait_for(number + 1).await[number].at;
        waits.push(arrived.saturating_duration_since(answered).as_secs_f64() * 1000.0);
    }
    println!(
        "Idle: {:.1} ms from the answer to the destination's request, {:.1} MB",
        median(waits),
        server.0.megabytes("VmRSS")
    );
}

pub async fn backlog(name: &str, postgres: Option<Postgres>) {
    let sink = Sink::start().await;
    let site = site_with(&sink.url, postgres);
    let working = site.read("config/receiver.toml");
    configure(&site, "", true);
    let server = site.start().await;
    send_leads(&site, BACKLOG as u64).await;
    site.write("config/receiver.toml", working);
    site.reload(&server).await;
    let (started, before) = (Instant::now(), sink.count());
    while sink.count() < BACKLOG {
        assert!(started.elapsed() < GIVE_UP_AFTER, "the backlog stays");
        sleep(Duration::from_millis(20)).await;
    }
    let rate = (BACKLOG - before) as f64 / started.elapsed().as_secs_f64();
    println!("A backlog on {name} drains at {rate:.0} leads/s");
}
