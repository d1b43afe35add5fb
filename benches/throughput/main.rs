//! The figures in docs/performance.md. `scripts/bench` runs this; name parts to run only those.

#![allow(
    clippy::unwrap_used,
    reason = "a benchmark stops at the first surprise"
)]

mod backup;
mod load;
mod rivals;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;
mod trouble;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::load::{Load, Measured};
use self::support::{
    CLIENT, Db, LAST_RELEASE, Mock, Postgres, Server, Site, free_port, lead, released_binary,
};

const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_secs(3);
const MILLION: u64 = 1_000_000;

struct Contender {
    name: &'static str,
    site: Site,
    server: Server,
    load: Load,
    rounds: Vec<Measured>,
}

fn main() {
    match std::env::var("CEILING_PORT") {
        Ok(port) => rivals::serve_ceiling(port.parse().unwrap()),
        Err(_) => measure(),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn measure() {
    let parts: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    if parts != ["backup"] {
        compare(wants).await;
    }
    if wants("backup") {
        backup::measure().await;
    }
}

/// The parts that are measured against Express.
async fn compare(wants: impl Fn(&str) -> bool) {
    let mut all = vec![Contender::new("Express", rivals::express().await)];
    all.push(Contender::of("SQLite", site_with_dead_destination(None)).await);
    let site = site_with_dead_destination(None);
    let server = site
        .ready(site.spawn(&mut site.command(&released_binary(LAST_RELEASE, "release"))))
        .await;
    all.push(Contender::new(
        "SQLite, the previous release",
        (site, server),
    ));
    if wants("trouble") {
        let away = format!("postgres://nobody@127.0.0.1:{}/away", free_port());
        let site = site_with_dead_destination(None).with("STORAGE__URL", &away);
        all.push(Contender::of("The spool, with the database away", site).await);
    }
    if wants("others") {
        all.push(Contender::new(
            "axum, verify and parse only",
            rivals::ceiling().await,
        ));
        let webhook = Contender::new("webhook", rivals::webhook().await);
        all.push(Contender {
            load: Load {
                sign_body_only: true,
                ..webhook.load
            },
            ..webhook
        });
        let site = site_with_dead_destination(None).with_variable("SYNC_DELAY_US", "2000");

        all.push(Contender::of("SQLite, 2 ms more each sync", site.with_disk_shim()).await);
        all.push(
            Contender::of(
                "PostgreSQL",
                site_with_dead_destination(Some(Postgres::start(true))),
            )
            .await,
        );
        // A day of ids at this rate would not fit under the memory cap.
        let site = Site::with_form(Db::Memory, &[], "").with("STORAGE__DEDUPE_TTL", "5s");
        all.push(Contender::of("memory, no destination, ids kept 5 s", site).await);
    }
    if wants("million") {
        for (name, random_ids) in [
            ("SQLite, 1,000,000 pending", false),
            ("SQLite, 1,000,000 pending, random ids", true),
        ] {
            all.push(Contender::full(name, random_ids).await);
        }
    }
    let express = race(&mut all).await;
    drop(all);
    if wants("delivery") {
        println!();
        idle().await;
        sustained("SQLite", express, |url| site_with(url, None)).await;
        let on_postgres = |url: &str| site_with(url, Some(Postgres::start(true)));
        sustained("PostgreSQL", express, on_postgres).await;
        sustained("PostgreSQL, 64 at once", express, |url| {
            on_postgres(url).with("DELIVERY__CONCURRENCY", "64")
        })
        .await;
    }
    if wants("trouble") {
        println!();
        trouble::idle_destinations().await;
        trouble::heavy_leads().await;
        trouble::outage().await;
    }
    if wants("million") {
        operate(Contender::full("SQLite", false).await, express).await;
    }
}

fn site_with(url: &str, postgres: Option<Postgres>) -> Site {
    let site = Site::on(postgres.map(Arc::new), "").with("ADMIN__PASSWORD", "bench");
    site.configure_form(
        &["crm"],
        &format!("[destinations.crm]\ntype = 'http'\nurl = '{url}'"),
    );
    site
}

fn site_with_dead_destination(postgres: Option<Postgres>) -> Site {
    site_with(&format!("http://127.0.0.1:{}", free_port()), postgres)
}

impl Contender {
    fn new(name: &'static str, (site, server): (Site, Server)) -> Self {
        Self {
            name,
            load: Load::on(site.port, ROUND),
            site,
            server,
            rounds: Vec::new(),
        }
    }

    async fn of(name: &'static str, site: Site) -> Self {
        let server = site.start().await;
        Self::new(name, (site, server))
    }

    async fn full(name: &'static str, random_ids: bool) -> Self {
        let mut full = Self::of(name, site_with_dead_destination(None)).await;
        full.load.random_ids = random_ids;
        Load {
            most: MILLION,
            duration: Duration::from_mins(15),
            ..full.load
        }
        .run()
        .await;
        full
    }

    fn median(&self, of: fn(&Measured) -> f64) -> f64 {
        median(self.rounds.iter().map(of).collect())
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn ms_since(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1000.0
}

/// Takes turns, so that the machine's moods touch all alike. Returns Express's rate.
async fn race(all: &mut [Contender]) -> f64 {
    for round in 0..=ROUNDS {
        for contender in all.iter_mut() {
            let measured = contender.load.run().await;
            // The first round warms up.
            contender.rounds.extend((round > 0).then_some(measured));
        }
    }
    let express = all[0].median(|round| round.per_second);
    let empty = all[1].median(|round| round.per_second);
    println!(
        "| Receiver | Leads/s | Range | × Express | × empty SQLite | p99, ms | Peak, MB \
         |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for contender in all {
        let rate = contender.median(|round| round.per_second);
        let p99 = contender.median(|round| round.p99_ms);
        let rates = contender.rounds.iter().map(|round| round.per_second as u64);
        let low = rates.clone().min().unwrap();
        let high = rates.max().unwrap();
        let peak = contender.server.0.megabytes("VmHWM");
        let name = contender.name;
        let to_express = rate / express;
        let to_empty = rate / empty;
        println!(
            "| {name} | {rate:.0} | {low}–{high} | {to_express:.2} | {to_empty:.2} | {p99:.1} | \
             {peak:.0} |"
        );
    }
    express
}

async fn idle() {
    let crm = Mock::answering(200).await;
    let site = site_with(&crm.url, None);
    let server = site.start().await;
    let mut waits = Vec::new();
    for number in 0..100 {
        site.accept(&lead(&number.to_string())).await;
        let answered = Instant::now();
        waits.push(
            crm.wait_for(number + 1).await[number]
                .at
                .saturating_duration_since(answered)
                .as_secs_f64()
                * 1000.0,
        );
    }
    println!(
        "Idle: {:.1} ms from the answer to the destination's request, {:.1} MB",
        median(waits),
        server.0.megabytes("VmRSS")
    );
}

/// Raises the rate of arrival until delivery no longer keeps up with it.
async fn sustained(name: &str, express: f64, site_for: impl Fn(&str) -> Site) {
    for factor in [0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0] {
        let sink = load::Sink::start().await;
        let rate = express * factor;
        let site = site_for(&sink.url);
        let server = site.start().await;
        let measured = Load {
            rate: Some(rate),
            ..Load::on(site.port, Duration::from_secs(10))
        }
        .run()
        .await;
        let backlog = measured.count.saturating_sub(sink.count());
        let keeps_up = measured.per_second > rate * 0.98 && (backlog as f64) < rate / 10.0;
        let verdict = if keeps_up { "keeps up" } else { "falls behind" };
        let peak = server.0.megabytes("VmHWM");
        println!(
            "{name} delivering at {factor} × Express: {:.0}/s in, backlog {backlog} after 10 s, \
             {peak:.0} MB: {verdict}",
            measured.per_second
        );
        if !keeps_up {
            break;
        }
    }
}

/// The operator's commands on a full store, each while leads arrive at Express's rate.
async fn operate(
    Contender {
        site,
        mut server,
        load,
        ..
    }: Contender,
    rate: f64,
) {
    let mut starts = Vec::new();
    for _ in 0..ROUNDS {
        server.stop().await;
        let started = Instant::now();
        server = site.start().await;
        starts.push(ms_since(started));
    }
    println!(
        "\nWith {} leads: {:.0} ms from start to ready",
        site.count("leads").await,
        median(starts)
    );
    println!(
        "\n| Operation | Median, ms | Slowest, ms | Slowest answer meanwhile, ms \
         |\n|---|--:|--:|--:|"
    );
    for task in [
        "/",
        "/leads",
        "/leads?search=nobody",
        "/metrics",
        "status",
        "leads list --search nobody",
    ] {
        let run_once = async || {
            let started = Instant::now();
            if task.starts_with('/') {
                let request = CLIENT
                    .get(site.admin_url(task))
                    .basic_auth("admin", Some("bench"));
                request
                    .send()
                    .await
                    .unwrap()
                    .error_for_status()
                    .unwrap()
                    .bytes()
                    .await
                    .unwrap();
            } else {
                site.cli(task).await;
            }
            ms_since(started)
        };
        let mut times = Vec::new();
        let mut slowest = 0.0_f64;
        for _ in 0..3 {
            let (took, meanwhile) = tokio::join!(
                run_once(),
                Load {
                    rate: Some(rate),
                    duration: Duration::from_secs(2),
                    ..load
                }
                .run()
            );
            times.push(took);
            slowest = slowest.max(meanwhile.max_ms);
        }
        let longest = times.iter().copied().fold(0.0, f64::max);
        println!(
            "| `{task}` | {:.0} | {longest:.0} | {slowest:.0} |",
            median(times)
        );
    }
    site.accept(&lead("erased")).await;
    let stored = site.count("leads").await;
    let erase = async {
        let started = Instant::now();
        site.cli("leads erase --id erased --yes").await;
        started.elapsed().as_secs_f64()
    };
    let meanwhile = Load {
        rate: Some(200.0),
        duration: Duration::from_secs(40),
        ..load
    };
    let (took, meanwhile) = tokio::join!(erase, meanwhile.run());
    println!(
        "\nAn erasure among {stored} leads: {took:.1} s; slowest answer meanwhile {:.0} ms",
        meanwhile.max_ms
    );
    println!("Peak during these: {:.0} MB", server.0.megabytes("VmHWM"));
}
