//! The servers under test, and how each fault is done to them and mended.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, prlimit};
use serde_json::json;
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::crm::{Behaviour, Crm};
use super::lead_log::LeadLog;
use super::plan::{Fault, Step};
use super::sender::RARE_SECRET;
use crate::support::*;

pub const CONCURRENCY: usize = 8;
pub const FAILING_FOR: Duration = Duration::from_secs(2);

pub struct Servers {
    /// One on SQLite; on PostgreSQL two, which share a spool.
    pub sites: Arc<Vec<Site>>,
    processes: Vec<Server>,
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
        let mut processes = Vec::new();
        for site in [first].into_iter().chain(second) {
            let site = site
                .with_fast_retries()
                .with_disk_shim()
                .with_variable("RUST_LOG", "warn")
                .with("STORAGE__SPOOL", &spool)
                .with("ALERTS__FAILING_FOR", &failing_for);
            site.write("rare", RARE_SECRET);
            processes.push(site.start().await);
            sites.push(site);
        }
        Self {
            sites: Arc::new(sites),
            processes,
            crm,
            log,
        }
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
            Fault::AllDown => {
                self.processes.clear();
                sleep(lasting).await;
                let spawn = |site: &Site| site.spawn(&mut site.binary());
                self.processes = sites.iter().map(spawn).collect();
            }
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
            Fault::FewFiles => self.limit_files(target, lasting).await,
            Fault::Reload => self.processes[target].0.signal(Signal::HUP),
            Fault::BrokenSecret => self.break_secret(lasting).await,
            Fault::Erasure => self.erase(&sites[target]).await,
            Fault::HeavyLeads => self.log.records().heavy_wanted = 4,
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
        let setting = format!("ALTER SYSTEM SET default_transaction_read_only = {is_read_only}");
        site.sql(&setting).await;
        site.sql("SELECT pg_reload_conf()").await;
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
