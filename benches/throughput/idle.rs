//! The share of a core that a server uses while nothing arrives. The stores are filled through HTTP.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::support::{Db, Site, run};
use crate::{GIVE_UP_AFTER, configure, empty_site, send_leads, sql, status_total};

/// For what comes only after a start: counting, planning statements, and the first probes.
const SETTLES_FOR: Duration = Duration::from_secs(10);
/// Long enough for several tries of a destination that is down.
const IDLE_FOR: Duration = Duration::from_secs(30);
/// The unit of `/proc/PID/stat`.
pub const TICKS_A_SECOND: f64 = 100.0;

pub async fn measure(leads: u64) {
    println!("\n| Idle | Server, % of a core | PostgreSQL, % of a core |\n|---|--:|--:|");
    for (name, db) in [("SQLite", Db::Sqlite), ("PostgreSQL", Db::Postgres)] {
        let site = empty_site(db, "hold_when = 'true'").await;
        print_row(&site, &format!("{name}, empty")).await;
        let held = leads / 5;
        fill(&site, held, "held").await;
        print_row(&site, &format!("{name}, {held} held")).await;
        drop(site);

        let site = empty_site(db, "").await;
        fill(&site, leads, "pending").await;
        print_row(&site, &format!("{name}, {leads} waiting, paused")).await;
        configure(&site, "", false);
        print_row(&site, &format!("{name}, {leads} waiting, destination down")).await;
    }
}

async fn fill(site: &Site, leads: u64, state: &str) {
    let server = site.start().await;
    send_leads(site, leads).await;
    let started = Instant::now();
    while status_total(site, "destination", state).await < leads {
        assert!(started.elapsed() < GIVE_UP_AFTER, "not all are {state}");
        sleep(Duration::from_secs(1)).await;
    }
    server.stop().await;
}

async fn print_row(site: &Site, case: &str) {
    let mut postmaster = None;
    if site.postgres.is_some() {
        sql::settle_postgres(site).await;
        postmaster = Some(sql::postmaster(site).await);
    }
    let server = site.start().await;
    sleep(SETTLES_FOR).await;
    let read = || {
        let of_postgres = postmaster.map_or(0.0, ticks_with_children);
        (ticks(server.0.child.id()), of_postgres)
    };
    let before = read();
    let started = Instant::now();
    sleep(IDLE_FOR).await;
    let after = read();
    let percent = |ticks: f64| ticks / TICKS_A_SECOND / started.elapsed().as_secs_f64() * 100.0;
    println!(
        "| {case} | {:.2} | {:.2} |",
        percent(after.0 - before.0),
        percent(after.1 - before.1)
    );
    server.stop().await;
}

fn ticks_with_children(parent: u32) -> f64 {
    let children = run(Command::new("pgrep").args(["--parent", &parent.to_string()]));
    let of_children = children.lines().map(|child| ticks(child.parse().unwrap()));
    of_children.sum::<f64>() + ticks(parent)
}

/// Includes the threads and the children that have ended, such as a query's parallel workers.
pub fn ticks(process: u32) -> f64 {
    let Ok(stat) = fs::read_to_string(format!("/proc/{process}/stat")) else {
        return 0.0;
    };
    let (_, after_name) = stat.rsplit_once(") ").unwrap();
    // `utime`, `stime`, `cutime` and `cstime`.
    let times = after_name.split(' ').skip(11).take(4);
    times.map(|time| time.parse::<f64>().unwrap()).sum()
}
