//! The costs that must not grow with the store. The stores are filled by SQL.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;
use std::time::{Duration, Instant};

use sqlx::{Connection, PgConnection};
use tokio::time::sleep;

use crate::support::{CLIENT, Db, Server, Site, free_port, idle_statements};
use crate::{REPEATS, median, ms_since};

const FIVE_YEARS_MS: u64 = 5 * 365 * 86_400_000;
/// For what comes only after a start: counting, planning statements, and the first probes.
const SETTLES_FOR: Duration = Duration::from_secs(10);
/// Three checks of the store. A thread that ends has been idle for longer, so its time is not missed.
const IDLE_FOR: Duration = Duration::from_secs(9);
/// A destination that is down is tried about once in each, so one alone may have no try or two.
const IDLE_PERIODS: u32 = 3;
const GIVE_UP_AFTER: Duration = Duration::from_mins(15);

const HELD: &str = "'crm', 'held', '`hold_when` is true'";
const PENDING: &str = "'crm', 'pending', NULL";

pub async fn measure(leads: u64) {
    println!("\n| Cost | Measured | Compared with | Ratio |\n|---|--:|--:|--:|");
    routing(leads / 5, leads / 200).await;
    let (statements, (), ()) = tokio::join!(
        idle_statements(10),
        idle("SQLite", Db::Sqlite, leads),
        idle("PostgreSQL", Db::Postgres, leads)
    );
    pages(leads).await;
    println!("\nAn idle PostgreSQL gets {statements:.1} statements a second.");
}

fn print_row(cost: &str, unit: &str, measured: f64, base: f64) {
    let ratio = measured / base;
    println!("| {cost} | {measured:.1} {unit} | {base:.1} {unit} | {ratio:.2} |");
}

/// Its destination is down, and is paused or not.
fn configure(site: &Site, rules: &str, is_paused: bool) {
    let url = format!("http://127.0.0.1:{}", free_port());
    let crm = format!("[destinations.crm]\ntype = 'http'\nurl = '{url}'\npaused = {is_paused}");
    site.configure_form(&["crm"], &format!("{rules}\n{crm}"));
}

async fn empty_site(db: Db, rules: &str) -> Site {
    let site = Site::new(db, "").with("ADMIN__PASSWORD", "bench");
    configure(&site, rules, true);
    site.start().await.stop().await;
    site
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
    site.fill("contact", 1..=leads, 1, "'(undecided)', 'pending', NULL")
        .await;
    let server = site.start().await;
    let mut threads = HashMap::new();
    let last = format!("screenings WHERE lead = {leads}");
    let started = Instant::now();
    let mut is_done = false;
    while !is_done {
        assert!(started.elapsed() < GIVE_UP_AFTER, "not all were routed");
        sleep(Duration::from_millis(50)).await;
        is_done = site.count(&last).await == 1;
        threads.extend(nanoseconds_by_thread(&[server.0.child.id()]));
    }
    threads.values().sum::<u64>() as f64 / 1000.0 / leads as f64
}

async fn idle(name: &str, db: Db, leads: u64) {
    let held = leads / 5;
    let empty = empty_site(db, "").await;
    let empty_server = empty.start().await;
    let full = empty_site(db, "").await;
    let compare = async |case: &str| {
        if db == Db::Postgres {
            full.sql("VACUUM ANALYZE").await;
        }
        let server = full.start().await;
        sleep(SETTLES_FOR).await;
        let mut measured = 0.0;
        let mut base = 0.0;
        for _ in 0..IDLE_PERIODS {
            let (of_full, of_empty) =
                tokio::join!(idle_cpu(&full, &server), idle_cpu(&empty, &empty_server));
            measured += of_full / f64::from(IDLE_PERIODS);
            base += of_empty / f64::from(IDLE_PERIODS);
        }
        let cost = format!("Idle CPU on {name} with {case}, against an empty store");
        print_row(&cost, "ms/s", measured, base);
        server.stop().await;
    };
    full.fill("contact", 1..=held, 1, HELD).await;
    compare(&format!("{held} held")).await;

    full.sql("UPDATE deliveries SET state = 'pending', error = NULL")
        .await;
    full.fill("contact", held + 1..=leads, 1, PENDING).await;
    compare(&format!("{leads} paused")).await;

    configure(&full, "", false);
    compare(&format!("{leads} at a destination that is down")).await;
}

/// Milliseconds a second, of the server and of the PostgreSQL processes that serve it.
async fn idle_cpu(site: &Site, server: &Server) -> f64 {
    let mut processes = vec![server.0.child.id()];
    if let Some(postgres) = &site.postgres {
        let mut connection = PgConnection::connect(&postgres.url()).await.unwrap();
        let others = "SELECT pid FROM pg_stat_activity
                      WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
        let backends = sqlx::query_scalar(others).fetch_all(&mut connection).await;
        processes.extend(backends.unwrap().into_iter().map(i32::cast_unsigned));
    }
    let before = nanoseconds_by_thread(&processes);
    let started = Instant::now();
    sleep(IDLE_FOR).await;
    let after = nanoseconds_by_thread(&processes);
    let used = after
        .iter()
        .map(|(thread, time)| time - before.get(thread).unwrap_or(&0));
    used.sum::<u64>() as f64 / 1e6 / started.elapsed().as_secs_f64()
}

/// A process's own total is in ticks of 10 ms, which is too coarse.
fn nanoseconds_by_thread(processes: &[u32]) -> HashMap<std::path::PathBuf, u64> {
    let mut times = HashMap::new();
    for process in processes {
        let threads = fs::read_dir(format!("/proc/{process}/task"));
        for thread in threads.into_iter().flatten().flatten() {
            // It may have ended meanwhile.
            if let Ok(figures) = fs::read_to_string(thread.path().join("schedstat")) {
                let on_cpu = figures.split(' ').next().unwrap();
                times.insert(thread.path(), on_cpu.parse().unwrap());
            }
        }
    }
    times
}

async fn pages(leads: u64) {
    let site = empty_site(Db::Sqlite, "").await;
    let delivered = "'crm', 'delivered', NULL";
    site.fill("contact", 1..=leads, FIVE_YEARS_MS / leads, delivered)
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
        let request = CLIENT.get(site.admin_url(path));
        let response = request.basic_auth("admin", Some("bench")).send().await;
        let response = response.unwrap();
        assert_eq!(response.status(), 200, "{path}");
        response.bytes().await.unwrap();
        times.push(ms_since(started));
    }
    median(times)
}
