//! Every command and every page, at an agency's usual size and at ten times that.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use tokio::time::sleep;

use crate::agency::{Agency, KNOWN_ID, PERSON};
use crate::idle::{TICKS_A_SECOND, ticks};
use crate::load::Sink;
use crate::support::{CLIENT, Postgres, Server, Site, send_as_admin};
use crate::{GIVE_UP_AFTER, median, ms_since, sql};

/// A task is run up to three times, but not again once it has taken this long.
const ENOUGH: Duration = Duration::from_millis(1500);
/// For what a server does only after its start.
const SETTLES_FOR: Duration = Duration::from_secs(4);

/// These leave the store as it is, or nearly. A page begins with `/`.
const TASKS: &str = "/
/clients/k1
/forms/k1-kontakt
/history
/decisions
/decisions?client=k1
/decisions?decided=true
/rejected
/leads
/leads?client=k1&month=last
/leads?state=failed
/leads?search=zenobia
/leads/LEAD
/leads/LEAD/person
/leads/add
/person?person=PERSON
/erase?client=k1&month=last
/report?client=k1
/metrics
check
check --destination k1-crm
health
send --form k1-kontakt
status
history
leads list
leads list --client k1 --month last
leads list --state held
leads list --search zenobia
leads list --person PERSON
leads show ID
leads add --form k1-kontakt --field name=Jan
leads export --client k1 --month last --report --format xlsx
leads export --month last --format csv
leads export --format jsonl
leads erase --person PERSON
leads junk --state held
leads release --client k1
leads resend --form k1-kontakt --to k1-crm
deliveries list
deliveries retry --id ID
deliveries cancel --state failed
rejected list
rejected show 1
rejected clear
reports send --client k1";
/// These run once, after the others. The first two are for SQLite alone.
const LAST_TASKS: [&str; 4] = [
    "backup copy.db",
    "restore copy.db",
    "leads junk --state held --yes",
    "leads erase --person PERSON --yes",
];

#[derive(Clone, Copy)]
struct Cost {
    ms: f64,
    peak_mb: f64,
    kilobytes: f64,
}

struct Row {
    task: &'static str,
    usual: Cost,
    tenfold: Cost,
}

pub async fn measure(most_leads: usize) {
    let seed = std::env::var("BENCH_SEED").map_or(fastrand::u64(..1000), |it| it.parse().unwrap());
    let crm = Sink::start().await;
    let mut agencies = Vec::new();
    let mut on_postgres = Vec::new();
    for (clients, leads) in [(12, most_leads / 10), (120, most_leads)] {
        let agency = Agency::generate(clients, leads, seed, &crm).await;
        on_postgres.push(copy_to_postgres(&agency.site).await);
        agencies.push(agency);
    }
    println!("\nSQLite, seed {seed}");
    let on_sqlite = Vec::from_iter(agencies.iter().map(|agency| &agency.site));
    compare(&agencies, &on_sqlite, &LAST_TASKS).await;
    println!("\nPostgreSQL, seed {seed}");
    compare(&agencies, &Vec::from_iter(&on_postgres), &LAST_TASKS[2..]).await;
}

async fn copy_to_postgres(from: &Site) -> Site {
    let postgres = Arc::new(Postgres::start(true));
    let copied = command(from, &format!("copy-store --to {}", postgres.url())).await;
    println!(
        "`copy-store`: {:.0} ms, {:.0} MB",
        copied.ms, copied.peak_mb
    );
    let site = Site::on(Some(postgres), "").with("ADMIN__PASSWORD", "sesame");
    crate::support::run(
        site.command("cp")
            .arg("-r")
            .arg(from.path("config"))
            .arg("."),
    );
    sql::settle_postgres(&site).await;
    site
}

/// Each task runs on both sizes in turn, so that a change in the machine's speed touches both alike.
async fn compare(agencies: &[Agency], sites: &[&Site], last_tasks: &[&'static str]) {
    let servers = [sites[0].start().await, sites[1].start().await];
    sleep(SETTLES_FOR).await;
    let mut rows = Vec::new();
    for task in TASKS.lines().chain(last_tasks.iter().copied()) {
        let times = if last_tasks.contains(&task) { 1 } else { 3 };
        rows.push(Row {
            task,
            usual: repeat(sites[0], &servers[0], task, times).await,
            tenfold: repeat(sites[1], &servers[1], task, times).await,
        });
    }
    rows.push(Row {
        task: "All monthly reports, by the server (CPU)",
        usual: reports(&agencies[0], sites[0], &servers[0]).await,
        tenfold: reports(&agencies[1], sites[1], &servers[1]).await,
    });

    let growth = |row: &Row| row.tenfold.ms / row.usual.ms;
    rows.sort_by(|a, b| growth(b).total_cmp(&growth(a)));
    println!(
        "\n| Task | Growth | Usual, ms | Tenfold, ms | Peak, MB | Size, KB |\n|---|--:|--:|--:|--:|--:|"
    );
    for row @ Row {
        task,
        usual,
        tenfold,
    } in &rows
    {
        println!(
            "| `{task}` | {:.1} | {:.0} | {:.0} | {:.0}, {:.0} | {:.0}, {:.0} |",
            growth(row),
            usual.ms,
            tenfold.ms,
            usual.peak_mb,
            tenfold.peak_mb,
            usual.kilobytes,
            tenfold.kilobytes
        );
    }
}

async fn repeat(site: &Site, server: &Server, task: &str, times: usize) -> Cost {
    let mut task = task
        .replace("PERSON", PERSON)
        .replace(" ID", &format!(" {KNOWN_ID}"));
    if task.contains("LEAD") {
        task = task.replace("/leads/LEAD", &known_leads_page(site).await);
    }
    let started = Instant::now();
    let mut costs = Vec::new();
    while costs.len() < times && started.elapsed() < ENOUGH {
        costs.push(match task.starts_with('/') {
            true => page(site, server, &task).await,
            false => command(site, &task).await,
        });
    }
    Cost {
        ms: median(costs.iter().map(|cost| cost.ms).collect()),
        ..costs[0]
    }
}

async fn known_leads_page(site: &Site) -> String {
    let list = site.admin_url(&format!("/leads?id={KNOWN_ID}"));
    let list = send_as_admin(CLIENT.get(list)).await.text().await.unwrap();
    let list = list.replace("&#x2f;", "/");
    let mut links = list
        .split("href=\"")
        .filter_map(|rest| rest.split(['"', '?']).next());
    let is_a_leads = |link: &&str| link.starts_with("/leads/") && link.contains(char::is_numeric);
    links.find(is_a_leads).unwrap().to_owned()
}

/// The peak is the server's.
async fn page(site: &Site, server: &Server, path: &str) -> Cost {
    forget_peak(server);
    let started = Instant::now();
    let response = send_as_admin(CLIENT.get(site.admin_url(path))).await;
    assert_eq!(response.status(), 200, "{path}");
    let kilobytes = response.bytes().await.unwrap().len() as f64 / 1000.0;
    Cost {
        ms: ms_since(started),
        peak_mb: server.0.megabytes("VmHWM"),
        kilobytes,
    }
}

async fn command(site: &Site, arguments: &str) -> Cost {
    let mut command = tokio::process::Command::from(site.command("time"));
    command.args([
        "--format=%M",
        "--output=peak",
        env!("CARGO_BIN_EXE_octaforms-receiver"),
    ]);
    let started = Instant::now();
    let output = command.args(arguments.split(' ')).output().await.unwrap();
    let ms = ms_since(started);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{arguments}: {errors}");
    let kibibytes: f64 = site.read("peak").trim().parse().unwrap();
    Cost {
        ms,
        peak_mb: kibibytes * 1024.0 / 1e6,
        kilobytes: output.stdout.len() as f64 / 1000.0,
    }
}

async fn reports(agency: &Agency, site: &Site, server: &Server) -> Cost {
    let mails = || {
        agency
            .mail
            .seen()
            .iter()
            .filter(|seen| seen.uri.ends_with("sendMail"))
            .count()
    };
    let all = mails() + agency.clients;
    forget_peak(server);
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    let month = today.checked_sub(2.months()).unwrap();
    sql::plan_reports(site, &month.strftime("%Y-%m").to_string()).await;
    let (started, before) = (Instant::now(), ticks(server.0.child.id()));
    while mails() < all {
        assert!(
            started.elapsed() < GIVE_UP_AFTER,
            "not all reports were sent"
        );
        sleep(Duration::from_millis(100)).await;
    }
    Cost {
        ms: (ticks(server.0.child.id()) - before) / TICKS_A_SECOND * 1000.0,
        peak_mb: server.0.megabytes("VmHWM"),
        kilobytes: 0.0,
    }
}

fn forget_peak(server: &Server) {
    fs::write(format!("/proc/{}/clear_refs", server.0.child.id()), "5").unwrap();
}
