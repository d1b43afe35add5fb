//! The servers under test, and how each fault is done to them and mended.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, prlimit};
use serde_json::json;
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::copy::LastCopy;
use super::crm::{Behaviour, Crm};
use super::lead_log::{Answer, LeadKind, LeadLog};
use super::plan::{Fault, SHORT_STOP, Step};
use super::proxy::Proxy;
use super::sender::{NEW_RARE_SECRET, RARE_SECRET};
use crate::support::*;

pub const CONCURRENCY: usize = 8;
pub const FAILING_FOR: Duration = Duration::from_secs(2);
const CONFIG: &str = "config/receiver.toml";
const LIFE_IN_A_CRASH_LOOP: Duration = Duration::from_secs(3);

pub struct Servers {
    /// One on SQLite; on PostgreSQL two, which share a spool.
    pub sites: Arc<Vec<Site>>,
    pub proxies: Vec<Proxy>,
    processes: Vec<Server>,
    /// Lends its movable clock to the replicas, as one machine has one clock.
    clock: Site,
    crm: Arc<Crm>,
    log: Arc<LeadLog>,
}

impl Servers {
    /// `without` turns off the `spool` or the `backlog` problem, which must fail the run.
    pub async fn start(db: Db, log: Arc<LeadLog>, without: &str) -> Self {
        let crm = Crm::start(log.clone()).await;
        let config = format!(
            "[forms.rare]\nsecret_file = 'rare'\ndeliver_to = ['crm']\n\
             [forms.stored]\nsecret = 'stored'\ndeliver_to = []\n\
             [destinations.crm]\ntype = 'http'\nurl = '{}'\ntimeout = '2s'\n\
             concurrency = {CONCURRENCY}",
            crm.url
        );
        let first = Site::with_form(db, &["crm"], &config);
        let spool = match without {
            "spool" => "off".to_owned(),
            _ => first.path("data/spool").display().to_string(),
        };
        let failing_for = match without {
            "backlog" => "1d".to_owned(),
            _ => format!("{}s", FAILING_FOR.as_secs()),
        };
        let second = (db == Db::Postgres).then(|| first.replica());
        let mut sites = Vec::new();
        let mut proxies = Vec::new();
        let mut processes = Vec::new();
        for site in [first].into_iter().chain(second) {
            let proxy = Proxy::before(site.port).await;
            let site = site
                .with("SERVER__PUBLIC_URL", &proxy.url())
                .with("SERVER__PROBE_EVERY", "1s")
                .with_fast_retries()
                .with_disk_shim()
                .with_variable("RUST_LOG", "warn")
                .with("STORAGE__SPOOL", &spool)
                .with("ALERTS__FAILING_FOR", &failing_for);
            site.write("rare", RARE_SECRET);
            processes.push(site.start().await);
            sites.push(site);
            proxies.push(proxy);
        }
        Self {
            sites: Arc::new(sites),
            proxies,
            processes,
            clock: Site::new(Db::Sqlite, "").with_movable_clock(),
            crm,
            log,
        }
    }

    /// Starts the replicas anew where a fault needs them to run otherwise. Returns whether it did.
    pub async fn prepare_for(&mut self, fault: Fault) -> bool {
        let sites = self.sites.clone();
        for (replica, site) in sites.iter().enumerate() {
            match fault {
                Fault::ClockStep { .. } => {
                    let variables = self.clock.env.iter().cloned();
                    let mut command = site.binary();
                    command.envs(variables.filter(|(name, _)| !name.starts_with("OCTAFORMS_")));
                    // A lead refused for its time would wait for `rejected accept`.
                    command.env("OCTAFORMS_SERVER__TOLERANCE", "3h");
                    drop(self.processes.remove(replica));
                    let server = site.ready(site.spawn(&mut command)).await;
                    self.processes.insert(replica, server);
                }
                Fault::RestartDuringOutage => {
                    site.write("rare", RARE_SECRET);
                    self.restart(replica).await;
                }
                _ => return false,
            }
        }
        true
    }

    /// The movable clock is slow, and takes the place of the library that fails the disk.
    pub async fn clean_up_after(&mut self, fault: Fault) -> bool {
        if !matches!(fault, Fault::ClockStep { .. }) {
            return false;
        }
        for replica in 0..self.sites.len() {
            self.restart(replica).await;
        }
        true
    }

    /// `target` is the replica that a fault of one process affects.
    pub async fn inject(&mut self, &Step { fault, lasting }: &Step, target: usize) {
        let sites = self.sites.clone();
        let site = &sites[0];
        match fault {
            Fault::Kill => self.restart(target).await,
            Fault::KillWhileSpooling => {
                let lock = self.fill_spool(lasting).await;
                self.restart(target).await;
                drop(lock);
            }
            Fault::KillWhileDraining => {
                let lock = self.fill_spool(lasting).await;
                let oldest = site.spool_files(".leads").remove(0);
                drop(lock);
                eventually("draining begins", async || !oldest.exists()).await;
                self.restart(target).await;
            }
            Fault::AllDown => self.stop_all_for(lasting).await,
            Fault::CrashLoop => {
                self.stop_all_for(SHORT_STOP).await;
                for _ in 1..lasting.as_secs() / SHORT_STOP.as_secs() {
                    sleep(LIFE_IN_A_CRASH_LOOP).await;
                    self.stop_all_for(SHORT_STOP).await;
                }
            }
            Fault::ProxyStopped => {
                join_all(self.proxies.iter_mut().map(Proxy::stop)).await;
                sleep(lasting).await;
                join_all(self.proxies.iter_mut().map(Proxy::start)).await;
            }
            Fault::ClockStep { hours } => {
                self.clock.move_clock(&format!("{hours:+}h"));
                sleep(lasting).await;
                self.clock.move_clock("+0");
            }
            Fault::RolledBack => self.roll_back(lasting).await,
            Fault::RestartDuringOutage => self.restart_during_outage().await,
            Fault::Locked => {
                let _lock = site.lock_leads().await;
                sleep(lasting).await;
            }
            Fault::ReadOnly if site.postgres.is_some() => {
                self.set_read_only(true).await;
                sleep(lasting).await;
                self.set_read_only(false).await;
            }
            Fault::ReadOnly => self.fail_disk("store-read-only", lasting).await,
            Fault::DiskFull => self.fail_disk("disk-full", lasting).await,
            Fault::SyncFails => self.fail_disk("sync-fails", lasting).await,
            Fault::DatabaseStopped => {
                let postgres = site.postgres.as_ref().unwrap();
                postgres.crash();
                sleep(lasting).await;
                postgres.resume();
            }
            Fault::DatabaseFrozen => {
                let postgres = site.postgres.as_ref().unwrap();
                postgres.signal(Signal::STOP);
                sleep(lasting).await;
                postgres.signal(Signal::CONT);
            }
            Fault::FileDeleted => {
                site.remove("data/leads.db");
                eventually("there is a new store", async || {
                    let said = site.output(&["status", "--json"]).await.stdout;
                    String::from_utf8(said).unwrap().contains("store_replaced")
                })
                .await;
            }
            Fault::MachineLost => self.lose_machine(lasting).await,
            Fault::FewFiles => self.limit_files(target, lasting).await,
            Fault::Reload => self.processes[target].0.signal(Signal::HUP),
            Fault::BrokenSecret => self.break_secret(lasting).await,
            Fault::Erasure => self.erase(&sites[target]).await,
            Fault::HeavyLeads => self.log.records().wanted.extend([LeadKind::Heavy; 4]),
            Fault::Destination(behaviour) => {
                *self.crm.behaviour.lock() = behaviour;
                sleep(lasting).await;
                *self.crm.behaviour.lock() = Behaviour::Works;
            }
        }
        for (site, server) in sites.iter().zip(&mut self.processes) {
            eventually("the server is ready", async || {
                let exit = server.0.child.try_wait().unwrap();
                assert!(exit.is_none(), "the server died of {fault:?}");
                site.is_ready().await
            })
            .await;
        }
    }

    async fn restart(&mut self, replica: usize) {
        // Dropping a server is `kill -9`.
        drop(self.processes.remove(replica));
        let server = self.sites[replica].start().await;
        self.processes.insert(replica, server);
    }

    async fn start_all(&mut self) {
        let start = self.sites.iter().map(Site::start);
        self.processes = join_all(start).await;
    }

    async fn stop_all_for(&mut self, lasting: Duration) {
        self.processes.clear();
        sleep(lasting).await;
        self.start_all().await;
    }

    /// SQLite's file is swapped for an older one. PostgreSQL fails over under the running replicas.
    async fn roll_back(&mut self, lasting: Duration) {
        let sites = self.sites.clone();
        let site = &sites[0];
        match &site.postgres {
            Some(postgres) => postgres.copy_to_standby(),
            None => drop(site.cli("backup earlier.db").await),
        }
        // So that the store has leads which nobody else has.
        *self.crm.behaviour.lock() = Behaviour::Resets;
        let body = lead(&format!("sent-again-{}", self.log.offered()));
        let send = async || site.post_as("stored", "stored", now(), &body).await.1;
        assert_eq!(send().await["status"], "accepted");
        sleep(lasting).await;
        if let Some(postgres) = &site.postgres {
            postgres.fail_over();
        } else {
            self.processes.clear();
            site.remove("data/leads.db-wal");
            site.remove("data/leads.db-shm");
            fs::rename(site.path("earlier.db"), site.path("data/leads.db")).unwrap();
            self.start_all().await;
        }
        *self.crm.behaviour.lock() = Behaviour::Works;
        site.problem("store_replaced").await;
        eventually("a lost lead is taken again", async || {
            send().await["status"] == "accepted"
        })
        .await;
    }

    /// Leads arrive for `lasting` after the last copy. Then a server starts on an empty disk.
    async fn lose_machine(&mut self, lasting: Duration) {
        let sites = self.sites.clone();
        let site = &sites[0];
        // So that only the copy can bring some leads back, and nothing the later ones.
        *self.crm.behaviour.lock() = Behaviour::Resets;
        self.lead_is_acknowledged().await;
        // Only now, as copying a long run's store after every erasure would take all the time.
        let usual = site.read(CONFIG);
        let folder = site.path("copies");
        site.write(CONFIG, format!("{usual}\n[backup]\nurl = {folder:?}"));
        self.restart(0).await;
        eventually("there is a copy", async || LastCopy::exists(&folder)).await;
        self.lead_is_acknowledged().await;
        sleep(lasting).await;

        self.processes.clear();
        fs::remove_dir_all(site.path("data")).unwrap();
        *self.crm.behaviour.lock() = Behaviour::Works;
        let copy = LastCopy::unpack(&folder, site.path("last.db"));
        copy.mark_leads(&self.log);
        self.start_all().await;
        assert_has(&site.problem("store_replaced").await, &["restore"]);
        site.cli("restore --yes").await;
        assert_eq!(copy.leads_missing_from(site), 0);

        site.write(CONFIG, usual);
        self.restart(0).await;
        fs::remove_dir_all(folder).unwrap();
    }

    /// Waits for one that is offered from now on.
    async fn lead_is_acknowledged(&self) {
        let first = self.log.offered();
        eventually("a lead gets a 200", async || {
            let records = self.log.records();
            let mut answers = records.entries[first..].iter().map(|entry| entry.answer);
            answers.any(|answer| matches!(answer, Some(Answer::Acknowledged(_))))
        })
        .await;
    }

    /// With the store away, some leads are refused for a secret that the servers get only later.
    async fn restart_during_outage(&mut self) {
        let sites = self.sites.clone();
        let site = &sites[0];
        match &site.postgres {
            Some(postgres) => postgres.crash(),
            None => site.write("store-read-only", ""),
        }
        let first = self.log.offered();
        let newly_signed = [LeadKind::NewlySigned; 5];
        self.log.records().wanted.extend(newly_signed);
        eventually("their sender has given up", async || {
            let records = self.log.records();
            let answered = records.entries[first..]
                .iter()
                .filter(|entry| entry.kind == LeadKind::NewlySigned && entry.answer.is_some());
            answered.count() == newly_signed.len()
        })
        .await;
        self.stop_all_for(Duration::ZERO).await;
        site.problem("requests_refused").await;
        match &site.postgres {
            Some(postgres) => postgres.resume(),
            None => site.remove("store-read-only"),
        }
        for site in sites.iter() {
            site.write("rare", format!("{RARE_SECRET}\n{NEW_RARE_SECRET}"));
        }
    }

    /// Leads go to the spool until the result is dropped.
    async fn fill_spool(&self, lasting: Duration) -> Box<dyn Send> {
        let site = &self.sites[0];
        let lock = site.lock_leads().await;
        // Files from before the lock may be on their way out.
        let earlier = site.spool_files(".leads").pop();
        eventually("a lead is spooled", async || {
            site.spool_files(".leads").pop() > earlier
        })
        .await;
        sleep(lasting).await;
        lock
    }

    async fn set_read_only(&self, is_read_only: bool) {
        let site = &self.sites[0];
        site.configure_postgres("default_transaction_read_only", &is_read_only.to_string())
            .await;
    }

    async fn fail_disk(&self, flag: &str, lasting: Duration) {
        let site = &self.sites[0];
        site.write(flag, "");
        eventually("the fault takes effect", async || {
            !site.is_ready().await || !site.spool_files(".leads").is_empty()
        })
        .await;
        sleep(lasting).await;
        site.remove(flag);
    }

    async fn limit_files(&self, replica: usize, lasting: Duration) {
        let pid = Some(Pid::from_child(&self.processes[replica].0.child));
        let few = Rlimit {
            current: Some(12),
            maximum: getrlimit(Resource::Nofile).maximum,
        };
        let usual = prlimit(pid, Resource::Nofile, few).unwrap();
        let address = ("127.0.0.1", self.sites[replica].port);
        let _connections = join_all((0..20).map(|_| TcpStream::connect(address))).await;
        sleep(lasting).await;
        prlimit(pid, Resource::Nofile, usual).unwrap();
    }

    /// A running server would keep the secret that it has, so each starts anew without it.
    async fn break_secret(&mut self, lasting: Duration) {
        for replica in 0..self.sites.len() {
            self.sites[replica].remove("rare");
            self.restart(replica).await;
        }
        sleep(lasting).await;
        for site in self.sites.iter() {
            site.write("rare", RARE_SECRET);
        }
    }

    async fn erase(&self, site: &Site) {
        let id = format!("erased-{}", self.log.offered());
        let address = format!("{id}@example.com");
        let body = lead_with(&id, json!({"email": address}));
        assert_eq!(site.post_as("stored", "stored", now(), &body).await.0, 200);
        let said = site
            .cli(&format!("leads erase --person {address} --yes"))
            .await;
        assert_has(&said, &["Erased 1 lead "]);
    }

    pub async fn stop(self) {
        for server in self.processes {
            server.stop().await;
        }
    }
}
