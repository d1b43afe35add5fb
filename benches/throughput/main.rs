//! The figures in docs/performance.md. `scripts/bench` runs this; name parts to run only those.
//! With `BASELINE=/path/to/binary`, receiving is also compared with that build.

#![allow(
    clippy::unwrap_used,
    reason = "a benchmark stops at the first surprise"
)]

mod agency;
mod backup;
mod delivery;
mod growth;
mod idle;
mod load;
mod rivals;
mod sql;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;
mod trouble;
mod wide;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::load::{Load, Measured};
use self::support::{CLIENT, Db, Postgres, Server, Site, free_port, lead_with};

/// The ceiling gets the same as the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const REPEATS: usize = 5;
/// Many and short, since a shared machine's speed changes within seconds.
const ROUNDS: usize = 15;
const ROUND: Duration = Duration::from_millis(700);
const WARM_UP: Duration = Duration::from_millis(500);
/// Leads a second that arrive beside an operator's commands.
const BUSY_RATE: f64 = 5000.0;
const MILLION: u64 = 1_000_000;
const GIVE_UP_AFTER: Duration = Duration::from_mins(15);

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
    let leads = std::env::var("BENCH_LEADS").map_or(MILLION, |leads| leads.parse().unwrap());
    if wants("wide") {
        wide::measure(leads as usize / 5).await;
    }
    if wants("growth") {
        growth::measure(leads).await;
    }
    if wants("idle") {
        idle::measure(leads).await;
    }
    let mut full = None;
    if wants("million") || wants("backup") {
        full = Some(Contender::full(leads).await);
    }
    if ["receiving", "others", "million", "trouble"]
        .into_iter()
        .any(wants)
    {
        compare(wants, full.as_mut()).await;
    }
    if wants("delivery") {
        println!();
        delivery::idle().await;
        delivery::backlog("SQLite", None).await;
        delivery::backlog("PostgreSQL", Some(Postgres::start(true))).await;
    }
    if wants("trouble") {
        println!();
        trouble::heavy_leads().await;
        trouble::outage().await;
    }
    if let Some(mut full) = full {
        if wants("million") {
            full = operate(full).await;
        }
        full.server.stop().await;
        if wants("backup") {
            backup::measure(full.site).await;
        }
    }
}

/// Storing against our own ceiling, and against the baseline if there is one.
async fn compare(wants: impl Fn(&str) -> bool, full: Option<&mut Contender>) {
    let mut ceiling = Contender::new(
        "The ceiling: verify and parse only",
        rivals::ceiling().await,
    );
    let mut sqlite = Contender::of("SQLite", site_with_dead_destination(None)).await;
    let site = site_with_dead_destination(Some(Postgres::start(true)));
    let mut postgres = Contender::of("PostgreSQL", site).await;
    let site = site_with_dead_destination(None).with_variable("RUST_LOG", "warn");
    let mut quiet = Contender::of("SQLite, only warnings logged", site).await;
    let site = site_with_dead_destination(Some(Postgres::start(true)));
    let site = site.with_variable("RUST_LOG", "warn");
    let mut quiet_postgres = Contender::of("PostgreSQL, only warnings logged", site).await;
    let mut baselines = baselines().await;
    let mut others = others(&wants).await;

    let mut all = vec![
        &mut ceiling,
        &mut sqlite,
        &mut postgres,
        &mut quiet,
        &mut quiet_postgres,
    ];
    all.extend(baselines.iter_mut().chain(&mut others).chain(full));
    race(&mut all).await;
    println!(
        "| Receiver | Leads/s | Range | × the ceiling | p99, ms | Peak, MB |\n|---|--:|--:|--:|--:|--:|"
    );
    for contender in &all {
        contender.print(all[0]);
    }
    println!();
    println!(
        "With the default log: {:.2} of that without",
        sqlite.ratio_to(&quiet)
    );
    if let Some(express) = others.iter().find(|other| other.name == "Express") {
        println!(
            "Stored on SQLite: {:.2} times Express",
            sqlite.ratio_to(express)
        );
    }
    for (own, baseline) in [quiet, quiet_postgres].iter().zip(&baselines) {
        let ratio = own.ratio_to(baseline);
        println!("Stored on {}: {ratio:.2} of the baseline", own.name);
    }
}

/// The build that `BASELINE` names, on SQLite and on PostgreSQL.
async fn baselines() -> Vec<Contender> {
    let Ok(binary) = std::env::var("BASELINE") else {
        return Vec::new();
    };
    let mut all = Vec::new();
    for (name, postgres) in [
        ("SQLite, the baseline", None),
        ("PostgreSQL, the baseline", Some(Postgres::start(true))),
    ] {
        let site = site_with_dead_destination(postgres).with_variable("RUST_LOG", "warn");
        let server = site.ready(site.spawn(&mut site.command(&binary))).await;
        all.push(Contender::new(name, (site, server)));
    }
    all
}

async fn others(wants: impl Fn(&str) -> bool) -> Vec<Contender> {
    let mut all = Vec::new();
    if wants("trouble") {
        let away = format!("postgres://nobody@127.0.0.1:{}/away", free_port());
        let site = site_with_dead_destination(None).with("STORAGE__URL", &away);
        all.push(Contender::of("The spool, with the database away", site).await);
    }
    if wants("others") {
        all.push(Contender::new("Express", rivals::express().await));
        let mut webhook = Contender::new("webhook", rivals::webhook().await);
        webhook.load.sign_body_only = true;
        all.push(webhook);
        let site = site_with_dead_destination(None).with_variable("SYNC_DELAY_US", "2000");
        all.push(Contender::of("SQLite, 2 ms more each sync", site.with_disk_shim()).await);
        // A day of ids at this rate would not fit under the memory cap.
        let site = Site::with_form(Db::Memory, &[], "").with("STORAGE__DEDUPE_TTL", "5s");
        all.push(Contender::of("Memory, no destination, ids kept 5 s", site).await);
    }
    all
}

fn site_with(url: &str, postgres: Option<Postgres>) -> Site {
    let site = Site::on(postgres.map(Arc::new), "").with("ADMIN__PASSWORD", "sesame");
    site.configure_form(
        &["crm"],
        &format!("[destinations.crm]\ntype = 'http'\nurl = '{url}'"),
    );
    site
}

fn site_with_dead_destination(postgres: Option<Postgres>) -> Site {
    site_with(&format!("http://127.0.0.1:{}", free_port()), postgres)
}

async fn send_leads(site: &Site, count: u64) {
    let filling = Load {
        most: count,
        ..Load::on(site.port, GIVE_UP_AFTER)
    };
    assert_eq!(filling.run().await.count as u64, count);
}

/// Adds up a figure of `status`, over its lines of one type.
async fn status_total(site: &Site, line_type: &str, figure: &str) -> u64 {
    let status = site.json("status").await;
    let lines = status.iter().filter(|line| line["type"] == line_type);
    lines.map(|line| line[figure].as_u64().unwrap()).sum()
}

async fn stored_leads(site: &Site) -> u64 {
    status_total(site, "form", "leads").await
}

/// Its destination is down, and is paused or not.
fn configure(site: &Site, rules: &str, is_paused: bool) {
    let url = format!("http://127.0.0.1:{}", free_port());
    let crm = format!("[destinations.crm]\ntype = 'http'\nurl = '{url}'\npaused = {is_paused}");
    site.configure_form(&["crm"], &format!("{rules}\n{crm}"));
}

async fn empty_site(db: Db, rules: &str) -> Site {
    let site = Site::new(db, "").with("ADMIN__PASSWORD", "sesame");
    configure(&site, rules, true);
    site.start().await.stop().await;
    site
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

    async fn full(leads: u64) -> Self {
        let full = Self::of(
            "SQLite, full of pending leads",
            site_with_dead_destination(None),
        )
        .await;
        send_leads(&full.site, leads).await;
        full
    }

    fn rate(&self) -> f64 {
        self.median(|round| round.per_second)
    }

    /// Round by round, so that both rates are from the same moment.
    fn ratio_to(&self, other: &Self) -> f64 {
        let pairs = self.rounds.iter().zip(&other.rounds);
        let ratios = pairs.map(|(own, other)| own.per_second / other.per_second);
        median(ratios.collect())
    }

    fn print(&self, ceiling: &Self) {
        let rates = self.rounds.iter().map(|round| round.per_second as u64);
        println!(
            "| {} | {:.0} | {}–{} | {:.2} | {:.1} | {:.0} |",
            self.name,
            self.rate(),
            rates.clone().min().unwrap(),
            rates.max().unwrap(),
            self.ratio_to(ceiling),
            self.median(|round| round.p99_ms),
            self.server.0.megabytes("VmHWM")
        );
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

/// Takes turns, so that a change in the machine's speed touches all alike.
async fn race(all: &mut [&mut Contender]) {
    for contender in all.iter() {
        let warming = Load {
            duration: WARM_UP,
            ..contender.load
        };
        warming.run().await;
    }
    for _ in 0..ROUNDS {
        for contender in all.iter_mut() {
            contender.rounds.push(contender.load.run().await);
        }
    }
}

/// The operator's commands on a full store, each while more leads arrive.
async fn operate(
    Contender {
        name,
        site,
        mut server,
        load,
        ..
    }: Contender,
) -> Contender {
    let mut starts = Vec::new();
    for _ in 0..REPEATS {
        server.stop().await;
        let started = Instant::now();
        server = site.start().await;
        starts.push(ms_since(started));
    }
    println!(
        "\nWith {} leads: {:.0} ms from start to ready",
        stored_leads(&site).await,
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
                support::send_as_admin(CLIENT.get(site.admin_url(task)))
                    .await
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
                    rate: Some(BUSY_RATE),
                    duration: Duration::from_secs(1),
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
    for id in ["a", "b", "c"] {
        let fields = serde_json::json!({"name": "Zenobia Gęś", "email": "zenobia@example.com"});
        site.accept(&lead_with(id, fields)).await;
    }
    let stored = stored_leads(&site).await;
    let erase = async {
        site.cli("leads erase --person zenobia@example.com --yes")
            .await;
    };
    let erasure = backup::while_leads_arrive(&site, erase).await;
    println!(
        "\nAn erasure among {stored} leads: {:.1} s; slowest answer meanwhile {:.0} ms",
        erasure.took.as_secs_f64(),
        erasure.slowest_ms
    );
    let mut search = site.command("grep");
    let found = search
        .args(["--recursive", "--quiet", "Zenobia", "data"])
        .status();
    assert_eq!(found.unwrap().code(), Some(1), "the name is still on disk");
    println!("Peak during these: {:.0} MB", server.0.megabytes("VmHWM"));
    Contender::new(name, (site, server))
}
