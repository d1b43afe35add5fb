//! A seeded run of faults against the real binary, audited against a log of every lead.
//!
//! Here each kind of fault happens once. `scripts/faults` runs it at length, through `FAULTS`,
//! `FAULT_LEADS`, `FAULT_RATE`, `FAULT_SEED` and `FAULT_WITHOUT`. `FAULT_ONLY` picks faults by name.

mod audit;
mod copy;
mod crm;
mod lead_log;
mod plan;
mod proxy;
mod sender;
mod servers;
mod store_faults;
mod wrong_clock;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::sleep;

use self::audit::{Audit, Check, History, Report, STORE_REPLACED, Violations, WAS_DOWN};
use self::lead_log::{LeadLog, Time};
use self::plan::{Fault, LONG, Step};
use self::sender::Sender;
use self::servers::Servers;
use crate::support::*;

const SETTLE_EVERY: usize = 40;
/// All that these faults may leave behind. Any other problem must end by itself.
const LOSSES: [&str; 3] = [WAS_DOWN, "requests_refused", STORE_REPLACED];
const SHOW_WAIT_EVERY: Duration = Duration::from_secs(30);
const ALWAYS_REPORTED_OVER: Duration = Duration::from_secs(7);
const NEVER_REPORTED_UNDER: Duration = Duration::from_secs(3);

// The faults block their own thread, so the sender and the destination get another.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs libfaketime"]
async fn every_lead_arrives_or_is_reported_whatever_goes_wrong_on_sqlite() {
    run_faults(Db::Sqlite).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL and libfaketime"]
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
        let needs_it = [
            Fault::KillWhileSpooling,
            Fault::KillWhileDraining,
            Fault::RolledBack,
            Fault::RestartDuringOutage,
        ];
        steps.retain(|step| !needs_it.contains(&step.fault));
    }
    let only = setting("FAULT_ONLY", String::new());
    steps.retain(|step| {
        let name = format!("{:?}", step.fault);
        only.split(',').any(|part| name.contains(part))
    });

    let mut run = Run::start(db, &without).await;
    let watcher = tokio::spawn(watch(
        run.servers.sites.clone(),
        run.log.clone(),
        run.history.clone(),
    ));
    for (done, step) in (1..).zip(&steps) {
        if run.servers.prepare_for(step.fault).await {
            run.note_disturbance();
        }
        if step.fault.is_judged_alone() && run.unsettled > 0 {
            run.settle().await;
        }
        if must_not_be_reported(step.fault, step.lasting) {
            run.outlast_earlier_stops().await;
        }
        if step.fault.loses_stored_leads() {
            run.check_store().await;
        }
        // The leads are spread over the faults, and each fault comes while leads arrive.
        sleep(Duration::from_millis(random.u64(100..400))).await;
        let due = leads * done / steps.len();
        eventually("more leads are offered", async || run.log.offered() >= due).await;
        let target = random.usize(..run.servers.sites.len());
        let first = run.log.offered();
        let took = run.inject(step, target).await;
        if step.fault.is_judged_alone() {
            check_gaps(step, took, &run.settle().await);
            run.check_missed(step.fault, first);
        } else if run.unsettled >= SETTLE_EVERY || step.lasting == LONG {
            run.settle().await;
        }
        if run.servers.clean_up_after(step.fault).await {
            run.note_disturbance();
        }
    }
    run.sender.pause().await;
    run.mend_and_dismiss().await;
    watcher.abort();
    run.check_store().await;
    let replicas = run.servers.sites.len();
    run.servers.stop().await;

    let audit = Audit::of(&run.log.records(), &run.history.lock(), replicas);
    let minutes = run.log.now().as_secs_f64() / 60.0;
    println!(
        "seed {seed}, {} faults in {minutes:.1} minutes\n{audit}",
        steps.len()
    );
    assert_eq!(audit.violations, Violations::default());
    assert!(
        audit.checks_in_trouble > 0 || !only.is_empty(),
        "`status` was never put to the test"
    );
}

fn must_not_be_reported(fault: Fault, took: Duration) -> bool {
    matches!(fault, Fault::Restart | Fault::AllDown | Fault::ProxyStopped)
        && took < NEVER_REPORTED_UNDER
}

/// `took` is the whole time of the fault, with that of starting the servers again.
fn check_gaps(step: &Step, took: Duration, reports: &[Report]) {
    let expected = match step.fault {
        fault if must_not_be_reported(fault, took) => 0,
        Fault::ShortStops | Fault::ProxyStoppedUnderDefaults => 1,
        Fault::AllDown | Fault::CrashLoop if step.lasting > ALWAYS_REPORTED_OVER => 1,
        Fault::ClockStep { .. }
        | Fault::WrongClock {
            at_start: false, ..
        } => 0,
        _ => return,
    };
    let gaps = reports.iter().filter(|report| report.kind == WAS_DOWN);
    assert_eq!(
        gaps.count(),
        expected,
        "{:?} for {took:.1?} was reported as {reports:.1?}",
        step.fault
    );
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
    /// How many faults and restarts there have been since then.
    unsettled: usize,
    /// When the last of them ended.
    disturbed_at: Time,
}

impl Run {
    async fn start(db: Db, without: &str) -> Self {
        let log = Arc::new(LeadLog::new());
        let servers = Servers::start(db, log.clone(), without).await;
        let proxies = servers.proxies.iter();
        let urls = proxies.map(|proxy| proxy.url() + "/webhooks").collect();
        Self {
            servers,
            sender: Sender::start(log.clone(), urls, setting("FAULT_RATE", 100)),
            log,
            history: Arc::default(),
            settled: 0,
            // The start counts as one.
            unsettled: 1,
            disturbed_at: Time::ZERO,
        }
    }

    /// Returns how long it took.
    async fn inject(&mut self, step: &Step, replica: usize) -> Duration {
        let began = self.log.now();
        println!("{began:.1?}: {:?} for {:?}", step.fault, step.lasting);
        // The store must not grow by much while it is copied and restored.
        let is_copied = matches!(step.fault, Fault::WrongClock { .. });
        self.sender.set_slow(is_copied);
        self.servers.inject(step, replica).await;
        self.sender.set_slow(false);
        self.note_disturbance();
        let ended = self.log.now();
        let mut history = self.history.lock();
        history.faults.push((*step, began..=ended));
        if step.fault.loses_stored_leads() {
            let settled_at = *history.dismissals.last().unwrap();
            history
                .lost_by_the_store
                .push((step.fault, settled_at..=ended));
        }
        ended.saturating_sub(began)
    }

    fn note_disturbance(&mut self) {
        self.unsettled += 1;
        self.disturbed_at = self.log.now();
    }

    /// A short stop is harmless only if no earlier one can have taken a lead's first tries.
    async fn outlast_earlier_stops(&self) {
        let calm_at = self.disturbed_at + ALWAYS_REPORTED_OVER;
        sleep(calm_at.saturating_sub(self.log.now())).await;
    }

    /// A fault that is there to lose leads proves nothing if it lost none from `first` on.
    fn check_missed(&self, fault: Fault, first: usize) {
        if matches!(fault, Fault::ShortStops | Fault::ProxyStoppedUnderDefaults) {
            let records = self.log.records();
            let mut fresh = records.entries[first..self.settled].iter();
            assert!(
                fresh.any(|entry| entry.delivered.is_none()),
                "{fault:?} lost no lead"
            );
        }
    }

    async fn settle(&mut self) -> Vec<Report> {
        self.sender.pause().await;
        let reports = self.mend_and_dismiss().await;
        self.unsettled = 0;
        self.sender.resume();
        reports
    }

    /// Once nothing waits, `status` must fail if a lead is missing, and pass after `dismiss`.
    async fn mend_and_dismiss(&mut self) -> Vec<Report> {
        let reports = self.losses_at_rest().await;
        let missing = {
            let records = self.log.records();
            let fresh = &records.entries[self.settled..];
            self.settled = records.entries.len();
            fresh
                .iter()
                .filter(|entry| entry.delivered.is_none())
                .count()
        };
        let now = self.log.now();
        println!("{now:.1?}: {missing} leads missing, reported as {reports:.1?}");
        assert!(
            missing == 0 || !reports.is_empty(),
            "all is well, with leads missing"
        );
        for span in reports.iter().filter_map(|report| report.span.as_ref()) {
            let is_past = *span.end() <= now + Duration::from_secs(1);
            assert!(is_past, "a loss ends in the future");
        }
        self.history.lock().dismissals.push(now);
        self.history.lock().reported.extend(reports.clone());
        let site = &self.servers.sites[0];
        for report in &reports {
            site.cli_with(&["dismiss", &report.kind, &report.subject])
                .await;
        }
        for site in self.servers.sites.iter() {
            site.becomes_well().await;
        }
        reports
    }

    /// Waits until no replica shows anything that is still to end by itself.
    async fn losses_at_rest(&self) -> Vec<Report> {
        let mut lines = Vec::new();
        // A long backlog gets more time for as long as it moves.
        let mut is_mended = false;
        let mut show_at = self.log.now() + SHOW_WAIT_EVERY;
        while !is_mended {
            let deliveries = self.log.records().deliveries;
            eventually("the backlog moves", async || {
                if self.log.records().deliveries > deliveries {
                    return true;
                }
                for site in self.servers.sites.iter() {
                    lines = site.json("status").await;
                    if let Some(line) = lines.iter().find(|line| !is_at_rest(line)) {
                        if self.log.now() > show_at {
                            show_at += SHOW_WAIT_EVERY;
                            println!("still waiting for {line}");
                        }
                        return false;
                    }
                }
                is_mended = true;
                true
            })
            .await;
            sleep(Duration::from_millis(200)).await;
        }
        let problems = lines.iter().filter(|line| line["type"] == "problem");
        problems.map(|problem| self.report_of(problem)).collect()
    }

    fn report_of(&self, problem: &serde_json::Value) -> Report {
        let time = |key: &str| Some(self.log.time_of(problem[key].as_str()?.parse().unwrap()));
        let span = time("since").zip(time("until"));
        Report {
            kind: problem["kind"].as_str().unwrap().to_owned(),
            subject: problem["subject"].as_str().unwrap().to_owned(),
            span: span.map(|(since, until)| since..=until),
        }
    }

    async fn check_store(&self) {
        let site = &self.servers.sites[0];
        assert_eq!(site.ids_stored_twice().await, 0, "leads are stored twice");
        if site.postgres.is_none() {
            assert!(site.file().is_whole());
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
