//! The servers under test, and how each fault is done to them and mended.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, prlimit};
use serde_json::json;
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::crm::{Behaviour, Crm};
use super::lead_log::{Answer, LeadKind, LeadLog};
use super::plan::{BRIDGED_STOP, Fault, SHORT_STOP, Step};
use super::proxy::Proxy;
use super::sender::RARE_SECRET;
use crate::support::*;

pub const CONCURRENCY: usize = 8;
pub const FAILING_FOR: Duration = Duration::from_secs(2);
pub const CONFIG: &str = "config/receiver.toml";
const LIFE_IN_A_CRASH_LOOP: Duration = Duration::from_secs(3);
const LIFE_BETWEEN_SHORT_STOPS: Duration = Duration::from_millis(300);

pub struct Servers {
    /// One on SQLite; on PostgreSQL two, which share a spool.
    pub sites: Arc<Vec<Site>>,
    pub proxies: Vec<Proxy>,
    pub(super) processes: Vec<Server>,
    /// Lends its movable clock to the replicas, as one machine has one clock.
    pub(super) clock: Site,
    /// Stands for the mail server, which nothing in the run has cause to call.
    pub(super) mail: TcpListener,
    /// The main file, as it is between faults.
    pub(super) usual_config: String,
    pub(super) crm: Arc<Crm>,
    pub(super) log: Arc<LeadLog>,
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
        let mail = TcpListener::bind("127.0.0.1:0").unwrap();
        mail.set_nonblocking(true).unwrap();
        Self {
            mail,
            usual_config: sites[0].read(CONFIG),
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
        match fault {
            Fault::ClockStep { .. } | Fault::ProxyStoppedUnderDefaults => {}
            Fault::WrongClock { .. } => self.add_what_a_clock_can_harm(),
            Fault::RestartDuringOutage => {
                for site in self.sites.iter() {
                    site.write("rare", RARE_SECRET);
                }
            }
            _ => return false,
        }
        self.restart_in_turn(Some(fault)).await;
        true
    }

    /// Undoes `prepare_for`. Returns whether it started the replicas anew.
    pub async fn clean_up_after(&mut self, fault: Fault) -> bool {
        match fault {
            Fault::ClockStep { .. } | Fault::ProxyStoppedUnderDefaults => {}
            Fault::WrongClock { .. } => self.remove_what_a_clock_can_harm(),
            _ => return false,
        }
        self.restart_in_turn(None).await;
        true
    }

    /// An orderly stop leaves no lease for the run to wait out.
    async fn restart_in_turn(&mut self, fault: Option<Fault>) {
        for replica in 0..self.sites.len() {
            self.processes.remove(replica).stop().await;
            let server = self.start_for(fault, &self.sites[replica]).await;
            self.processes.insert(replica, server);
        }
    }

    /// Starts a replica as this fault needs it to run.
    pub(super) async fn start_for(&self, fault: Option<Fault>, site: &Site) -> Server {
        let mut command = site.binary();
        // The movable clock is slow, and takes the place of the library that fails the disk.
        let clock = self.clock.env.iter().cloned();
        let clock = clock.filter(|(name, _)| !name.starts_with("OCTAFORMS_"));
        match fault {
            // These leads are to get in, and not to wait for `rejected accept`.
            Some(Fault::ClockStep { .. }) => {
                command.envs(clock).env("OCTAFORMS_SERVER__TOLERANCE", "3h");
            }
            Some(Fault::WrongClock { .. }) => {
                command.envs(clock);
            }
            // Replicas have one public address.
            Some(Fault::ProxyStoppedUnderDefaults) => {
                command.env_remove("OCTAFORMS_SERVER__PROBE_EVERY");
                command.env("OCTAFORMS_SERVER__PUBLIC_URL", self.proxies[0].url());
            }
            _ => {}
        }
        site.ready(site.spawn(&mut command)).await
    }

    /// `target` is the replica that a fault of one process affects.
    pub async fn inject(&mut self, step: &Step, target: usize) {
        let &Step { fault, lasting } = step;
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
            Fault::Restart => {
                self.stop_all().await;
                self.start_all().await;
            }
            Fault::CrashLoop => {
                self.crash_in_a_loop(step, SHORT_STOP, LIFE_IN_A_CRASH_LOOP)
                    .await
            }
            Fault::ShortStops => {
                self.crash_in_a_loop(step, BRIDGED_STOP, LIFE_BETWEEN_SHORT_STOPS)
                    .await
            }
            Fault::ProxyStopped | Fault::ProxyStoppedUnderDefaults => {
                join_all(self.proxies.iter_mut().map(Proxy::stop)).await;
                let first = self.log.offered();
                sleep(lasting).await;
                // On a busy machine the sender's tries come late.
                if fault == Fault::ProxyStoppedUnderDefaults {
                    self.lead_is_given_up(first).await;
                }
                join_all(self.proxies.iter_mut().map(Proxy::start)).await;
            }
            Fault::ClockStep { hours } => {
                self.clock.move_clock(&format!("{hours:+}h"));
                sleep(lasting).await;
                self.clock.move_clock("+0");
            }
            Fault::WrongClock { days, at_start } => {
                self.set_clock_wrong(days, at_start, lasting).await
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

    /// Waits until the sender has given up on a lead from `first` on.
    pub(super) async fn lead_is_given_up(&self, first: usize) {
        eventually("a lead has failed four times", async || {
            let records = self.log.records();
            let mut answers = records.entries[first..].iter().map(|entry| entry.answer);
            answers.any(|answer| matches!(answer, Some(Answer::GaveUp(_))))
        })
        .await;
    }

    pub(super) async fn restart(&mut self, replica: usize) {
        // Dropping a server is `kill -9`.
        drop(self.processes.remove(replica));
        let server = self.sites[replica].start().await;
        self.processes.insert(replica, server);
    }

    pub(super) async fn stop_all(&mut self) {
        join_all(self.processes.drain(..).map(Server::stop)).await;
    }

    pub(super) async fn start_all(&mut self) {
        let start = self.sites.iter().map(Site::start);
        self.processes = join_all(start).await;
    }

    async fn crash_in_a_loop(&mut self, step: &Step, stop: Duration, life: Duration) {
        self.stop_all_for(stop).await;
        for _ in 1..step.stops() {
            sleep(life).await;
            self.stop_all_for(stop).await;
        }
    }

    pub(super) async fn stop_all_for(&mut self, lasting: Duration) {
        self.processes.clear();
        sleep(lasting).await;
        self.start_all().await;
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
