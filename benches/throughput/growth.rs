//! The costs that must not grow with the store.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::support::{CLIENT, Db, Site};
use crate::{GIVE_UP_AFTER, REPEATS, empty_site, median, ms_since};

const FIVE_YEARS_MS: u64 = 5 * 365 * 86_400_000;

pub async fn measure(leads: u64) {
    println!("\n| Cost | Measured | Compared with | Ratio |\n|---|--:|--:|--:|");
    routing(leads / 5, leads / 200).await;
    pages(leads).await;
}

fn print_row(cost: &str, unit: &str, measured: f64, base: f64) {
    let ratio = measured / base;
    println!("| {cost} | {measured:.1} {unit} | {base:.1} {unit} | {ratio:.2} |");
}

/// Side by side, so that a change in the machine's speed touches both alike.
async fn routing(many: u64, few: u64) {
    let is_done = Cell::new(false);
    let once = async {
        let cost = microseconds_to_route(many).await;
        is_done.set(true);
        cost
    };
    let meanwhile = async {
        let mut costs = Vec::new();
        while !is_done.get() {
            costs.push(microseconds_to_route(few).await);
        }
        costs
    };
    let (of_many, of_few) = tokio::join!(once, meanwhile);
    let cost = format!("CPU to route a lead with {many} waiting, against {few}");
    print_row(&cost, "µs", of_many, median(of_few));
}

/// From the server's start until none waits.
async fn microseconds_to_route(leads: u64) -> f64 {
    let site = empty_site(Db::Sqlite, "hold_repeats = '10m'\nhold_above = 100").await;
    site.add_undecided("contact", 1..=leads).await;
    let server = site.start().await;
    let mut threads = HashMap::new();
    let started = Instant::now();
    let mut is_done = false;
    while !is_done {
        assert!(started.elapsed() < GIVE_UP_AFTER, "not all were routed");
        sleep(Duration::from_millis(50)).await;
        is_done = site.screenings_of((leads) as i64).await == 1;
        threads.extend(nanoseconds_by_thread(server.0.child.id()));
    }
    threads.values().sum::<u64>() as f64 / 1000.0 / leads as f64
}

/// A process's own total is in ticks of 10 ms, which is too coarse.
fn nanoseconds_by_thread(process: u32) -> HashMap<std::path::PathBuf, u64> {
    let mut times = HashMap::new();
    let threads = fs::read_dir(format!("/proc/{process}/task")).unwrap();
    for thread in threads.flatten() {
        // It may have ended meanwhile.
        if let Ok(figures) = fs::read_to_string(thread.path().join("schedstat")) {
            let on_cpu = figures.split(' ').next().unwrap();
            times.insert(thread.path(), on_cpu.parse().unwrap());
        }
    }
    times
}

async fn pages(leads: u64) {
    let site = empty_site(Db::Sqlite, "").await;
    site.fill(
        "contact",
        1..=leads,
        FIVE_YEARS_MS / leads,
        "crm",
        "delivered",
    )
    .await;
    let _server = site.start().await;
    let search = milliseconds_for(&site, "/leads?search=nobody").await;
    for (page, path) in [("The first page", "/"), ("A page of leads", "/leads")] {
        let cost = format!("{page} at {leads} leads, against a search that finds nothing");
        print_row(&cost, "ms", milliseconds_for(&site, path).await, search);
    }
}

async fn milliseconds_for(site: &Site, path: &str) -> f64 {
    let mut times = Vec::new();
    for _ in 0..REPEATS {
        let started = Instant::now();
        let response = crate::support::send_as_admin(CLIENT.get(site.admin_url(path))).await;
        assert_eq!(response.status(), 200, "{path}");
        response.bytes().await.unwrap();
        times.push(ms_since(started));
    }
    median(times)
}
