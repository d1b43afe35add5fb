//! A seeded run of faults against the real binary, audited against a log of every lead.
//!
//! Here each kind of fault happens once. `scripts/faults` runs it at length, through `FAULTS`,
//! `FAULT_LEADS`, `FAULT_RATE`, `FAULT_SEED` and `FAULT_WITHOUT`.

mod audit;
mod crm;
mod lead_log;
mod plan;
mod sender;
mod servers;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::sleep;

use self::audit::{Audit, Check, History, Violations};
use self::lead_log::LeadLog;
use self::plan::{Fault, LONG, Step};
use self::sender::Sender;
use self::servers::{CONCURRENCY, Servers};
use crate::support::*;

const SETTLE_EVERY: usize = 40;
/// All that these faults may leave behind. Any other problem must end by itself.
const LOSSES: [&str; 3] = ["receiver_was_down", "requests_refused", "store_replaced"];

// The faults block their own thread, so the sender and the destination get another.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
async fn every_lead_arrives_or_is_reported_whatever_goes_wrong_on_sqlite() {
    run_faults(Db::Sqlite).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn every_lead_arrives_or_is_reported_whatever_goes_wrong_on_replicas() {
    run_faults(Db::Postgres).await;
}

fn setting<T: std::str::FromStr>(name: &str, default: T) -> T {
    std::env::var(name).map_or(default, |value| value.parse().ok().unwrap())
}

async fn run_faults(db: Db) {
    let leads: usize = setting("FAULT_LEADS", 2000);
    let seed = setting("FAULT_SEED", 1);
    let without = setting("FAULT_WITHOUT", String::new());
    let mut random = fastrand::Rng::with_seed(seed);
    let mut steps = plan::plan(db, setting("FAULTS", 1), &mut random);
    if without == "spool" {
        let needs_it = [Fault::KillWhileSpooling, Fault::KillWhileDraining];
        steps.retain(|step| !needs_it.contains(&step.fault));
    }

    let mut run = Run::start(db, &without).await;
    let watcher = tokio::spawn(watch(
        run.servers.sites.clone(),
        run.log.clone(),
        run.history.clone(),
    ));
    for (done, step) in (1..).zip(&steps) {
        if step.fault == Fault::FileDeleted {
            run.settle().await;
            run.check_store().await;
        }
        // The leads are spread over the faults, and each fault comes while leads arrive.
        sleep(Duration::from_millis(random.u64(100..400))).await;
        let due = leads * done / steps.len();
        eventually("more leads are offered", async || run.log.offered() >= due).await;
        run.inject(step, random.usize(..run.servers.sites.len()))
            .await;
        if done % SETTLE_EVERY == 0 || step.lasting == LONG || step.fault == Fault::AllDown {
            run.settle().await;
        }
    }
    run.sender.pause().await;
    run.mend_and_dismiss().await;
    watcher.abort();
    run.check_store().await;
    let replicas = run.servers.sites.len();
    run.servers.stop().await;

    let audit = Audit::of(&run.log.records(), &run.history.lock());
    let minutes = run.log.now().as_secs_f64() / 60.0;
    println!(
        "seed {seed}, {} faults in {minutes:.1} minutes\n{audit}",
        steps.len()
    );
    assert_eq!(audit.violations, Violations::default());
    assert!(
        audit.checks_in_trouble > 0,
        "`status` was never put to the test"
    );
    assert!(audit.repeats <= steps.len() * CONCURRENCY * replicas);
}

/// Runs `status --check` over and over, as a monitor would, on each replica in turn.
async fn watch(sites: Arc<Vec<Site>>, log: Arc<LeadLog>, history: Arc<Mutex<History>>) {
    for site in sites.iter().cycle() {
        let began = log.now();
        let has_passed = site.is_well().await;
        history.lock().checks.push(Check {
            began,
            ended: log.now(),
            has_passed,
        });
        sleep(Duration::from_millis(500)).await;
    }
}

struct Run {
    servers: Servers,
    log: Arc<LeadLog>,
    sender: Arc<Sender>,
    history: Arc<Mutex<History>>,
    /// The leads before this one have been accounted for.
    settled: usize,
}

impl Run {
    async fn start(db: Db, without: &str) -> Self {
        let log = Arc::new(LeadLog::new());
        let servers = Servers::start(db, log.clone(), without).await;
        let urls = servers
            .sites
            .iter()
            .map(|site| site.url("/webhooks"))
            .collect();
        Self {
            servers,
            sender: Sender::start(log.clone(), urls, setting("FAULT_RATE", 100)),
            log,
            history: Arc::default(),
            settled: 0,
        }
    }

    async fn inject(&mut self, step: &Step, replica: usize) {
        let began = self.log.now();
        println!("{began:.1?}: {:?} for {:?}", step.fault, step.lasting);
        self.servers.inject(step, replica).await;
        let mut history = self.history.lock();
        history.faults.push((step.fault, began..=self.log.now()));
        if step.fault == Fault::FileDeleted {
            let settled_at = *history.dismissals.last().unwrap();
            history.deleted_with_the_file.push(settled_at..=began);
        }
    }

    async fn settle(&mut self) {
        self.sender.pause().await;
        self.mend_and_dismiss().await;
        self.sender.resume();
    }

    /// Once nothing waits, `status` must fail if a lead is missing, and pass after `dismiss`.
    async fn mend_and_dismiss(&mut self) {
        let site = &self.servers.sites[0];
        let mut losses = Vec::new();
        // A long backlog gets more time for as long as it moves.
        let mut is_mended = false;
        while !is_mended {
            let deliveries = self.log.records().deliveries;
            eventually("the backlog moves", async || {
                if self.log.records().deliveries > deliveries {
                    return true;
                }
                let lines = site.json("status").await;
                is_mended = lines.iter().all(is_at_rest);
                losses = lines
                    .iter()
                    .filter_map(|line| line["kind"].as_str())
                    .map(str::to_owned)
                    .collect();
                is_mended
            })
            .await;
            sleep(Duration::from_millis(200)).await;
        }
        let missing = {
            let records = self.log.records();
            let fresh = &records.entries[self.settled..];
            self.settled = records.entries.len();
            fresh
                .iter()
                .filter(|entry| entry.delivered.is_none())
                .count()
        };
        println!(
            "{:.1?}: {missing} leads missing, reported as {losses:?}",
            self.log.now()
        );
        assert!(
            missing == 0 || !losses.is_empty(),
            "all is well, with leads missing"
        );
        self.history.lock().dismissals.push(self.log.now());
        for kind in losses {
            site.cli(&format!("dismiss {kind}")).await;
        }
        for site in self.servers.sites.iter() {
            site.becomes_well().await;
        }
    }

    async fn check_store(&self) {
        let site = &self.servers.sites[0];
        let twice = "(SELECT id FROM leads GROUP BY form, id HAVING COUNT(*) > 1) AS twice";
        assert_eq!(site.count(twice).await, 0, "leads are stored twice");
        if site.postgres.is_none() {
            let whole = "pragma_integrity_check WHERE integrity_check = 'ok'";
            assert_eq!(site.count(whole).await, 1);
        }
    }
}

/// Whether this line of `status --json` shows nothing that is still to end by itself.
fn is_at_rest(line: &serde_json::Value) -> bool {
    match line["type"].as_str().unwrap() {
        "problem" => LOSSES.contains(&line["kind"].as_str().unwrap()),
        "destination" => line["pending"] == 0,
        "form" => line["rejected"] == 0,
        "spool" => false,
        _ => true,
    }
}
