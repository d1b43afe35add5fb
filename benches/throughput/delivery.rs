//! How soon a lead reaches its destination, and how many a second can.

use std::time::{Duration, Instant};

use crate::load::{Load, Sink};
use crate::support::{Mock, Postgres, lead};
use crate::{REPEATS, ROUND, median, site_with, site_with_dead_destination};

const TRIAL: Duration = Duration::from_secs(5);
/// Of the rate stored, in twentieths.
const SHARES: std::ops::Range<u32> = 1..16;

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

/// Finds by halving the largest share of the rate stored that delivery keeps up with. It
/// measures that rate before each trial, on a server that delivers nothing.
pub async fn sustained(name: &str, database: impl Fn() -> Option<Postgres>) {
    let site = site_with_dead_destination(database());
    let _server = site.start().await;
    let storing = Load::on(site.port, ROUND);
    let mut untried = SHARES;
    let mut best_share = 0.0;
    let mut best_rate = 0.0;
    while !untried.is_empty() {
        let middle = untried.start.midpoint(untried.end);
        let share = f64::from(middle) / 20.0;
        let mut rates = Vec::new();
        for _ in 0..REPEATS {
            rates.push(storing.run().await.per_second);
        }
        let stored = median(rates);
        print!("{name} at {share:.2} of {stored:.0}/s stored: ");
        if keeps_up(stored * share, database()).await {
            best_share = share;
            best_rate = stored * share;
            untried.start = middle + 1;
        } else {
            untried.end = middle;
        }
    }
    println!(
        "Sustained delivery on {name}: {best_share:.2} of the rate stored, {best_rate:.0} leads/s"
    );
}

/// Whether the backlog ends under 0.1 s of arrivals.
async fn keeps_up(rate: f64, postgres: Option<Postgres>) -> bool {
    let sink = Sink::start().await;
    let site = site_with(&sink.url, postgres);
    let server = site.start().await;
    let load = Load {
        rate: Some(rate),
        ..Load::on(site.port, TRIAL)
    };
    let measured = load.run().await;
    let backlog = measured.count.saturating_sub(sink.count());
    println!(
        "{:.0}/s in, backlog {backlog} after {TRIAL:?}, peak {:.0} MB",
        measured.per_second,
        server.0.megabytes("VmHWM")
    );
    measured.per_second > rate * 0.98 && (backlog as f64) < rate / 10.0
}
