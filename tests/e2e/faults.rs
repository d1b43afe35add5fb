//! A seeded run of faults against the real binary, with a sender that keeps a ledger.
//!
//! `scripts/faults` runs it at length, through `FAULT_KILLS`, `FAULT_LEADS` and `FAULT_SEED`.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, prlimit};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;

use crate::support::*;

const CONCURRENCY: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Kill,
    DiskFull,
    SyncFails,
    Locked,
    FewFiles,
    Reload,
    DestinationHangs,
    DestinationResets,
    DestinationBabbles,
}

/// A destination that notes when it took each lead, and misbehaves on demand.
#[derive(Default)]
struct Crm {
    fault: AtomicU8,
    taken: Mutex<HashMap<u64, Vec<Instant>>>,
}

impl Crm {
    async fn converse(self: Arc<Self>, stream: TcpStream) -> Option<()> {
        let mut stream = BufReader::new(stream);
        loop {
            let mut line = String::new();
            let mut length = 0;
            while line != "\r\n" {
                length = line
                    .strip_prefix("content-length: ")
                    .map_or(Some(length), |value| value.trim().parse().ok())?;
                line.clear();
                stream
                    .read_line(&mut line)
                    .await
                    .ok()
                    .filter(|read| *read > 0)?;
            }
            let mut body = vec![0; length];
            stream.read_exact(&mut body).await.ok()?;
            let fault = self.fault.load(Ordering::Relaxed);
            if fault == Fault::DestinationHangs as u8 {
                return stream.read_u8().await.ok().map(drop);
            } else if fault == Fault::DestinationResets as u8 {
                return stream.get_ref().set_zero_linger().ok();
            }
            let id: u64 = serde_json::from_slice::<serde_json::Value>(&body).unwrap()["id"]
                .as_str()
                .unwrap()
                .parse()
                .unwrap();
            assert_eq!(body, lead(&id.to_string()).as_bytes());
            self.taken
                .lock()
                .unwrap()
                .entry(id)
                .or_default()
                .push(Instant::now());
            if fault == Fault::DestinationBabbles as u8 {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
                loop {
                    stream.write_all(&[b'x'; 16384]).await.ok()?;
                }
            }
            stream
                .write_all(b"HTTP/1.1 204 No Content\r\n\r\n")
                .await
                .ok()?;
        }
    }
}

#[derive(Default)]
struct Ledger {
    next: Cell<u64>,
    /// The senders stop when they reach this, until it is raised.
    allowed: Cell<u64>,
    finished: Cell<bool>,
    acknowledged: RefCell<Vec<u64>>,
    refusals: Cell<u64>,
}

impl Ledger {
    /// Tries each lead four times at most, like OctaForms, but with short waits.
    async fn send(&self, url: &str, client: &reqwest::Client) {
        while !self.finished.get() {
            if self.next.get() >= self.allowed.get() {
                sleep(Duration::from_millis(2)).await;
                continue;
            }
            let id = self.next.replace(self.next.get() + 1);
            let body = lead(&id.to_string());
            for _ in 0..4 {
                let request = client
                    .post(url)
                    .header("x-octaforms-signature", sign(SECRET, now(), &body))
                    .body(body.clone());
                match request
                    .send()
                    .await
                    .map(|response| response.status().as_u16())
                {
                    Ok(200) => {
                        self.acknowledged.borrow_mut().push(id);
                        break;
                    }
                    Ok(status) => assert_eq!(status, 503),
                    Err(_) => {}
                }
                self.refusals.set(self.refusals.get() + 1);
                sleep(Duration::from_millis(50)).await;
            }
        }
    }

    fn count(&self) -> u64 {
        self.acknowledged.borrow().len() as u64
    }
}

async fn inject(fault: Fault, lasting: Duration, site: &Site, server: &mut Server, crm: &Crm) {
    let pid = Pid::from_child(&server.0.child);
    match fault {
        Fault::Kill => {
            kill_process(pid, Signal::KILL).unwrap();
            server.0.child.wait().unwrap();
            *server = site.spawn(&mut site.binary());
        }
        Fault::DiskFull | Fault::SyncFails => {
            let flag = if fault == Fault::DiskFull {
                "disk-full"
            } else {
                "sync-fails"
            };
            site.write(flag, "");
            eventually("the fault bites", async || !site.is_ready().await).await;
            sleep(lasting).await;
            std::fs::remove_file(site.path(flag)).unwrap();
        }
        Fault::Locked => {
            let locker = site.sqlite();
            locker.execute_batch("BEGIN IMMEDIATE").unwrap();
            sleep(lasting).await;
            drop(locker);
        }
        Fault::FewFiles => {
            let few = Rlimit {
                current: Some(12),
                maximum: getrlimit(Resource::Nofile).maximum,
            };
            let usual = prlimit(Some(pid), Resource::Nofile, few).unwrap();
            let _connections =
                join_all((0..20).map(|_| TcpStream::connect(("127.0.0.1", site.port)))).await;
            sleep(lasting).await;
            prlimit(Some(pid), Resource::Nofile, usual).unwrap();
        }
        Fault::Reload => site.reload(server).await,
        Fault::DestinationHangs | Fault::DestinationResets | Fault::DestinationBabbles => {
            crm.fault.store(fault as u8, Ordering::Relaxed);
            sleep(lasting).await;
            crm.fault.store(0, Ordering::Relaxed);
        }
    }
    eventually("the server is ready", async || {
        assert!(
            server.0.child.try_wait().unwrap().is_none(),
            "the server died of {fault:?}"
        );
        site.is_ready().await
    })
    .await;
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
async fn every_lead_that_got_a_200_is_delivered_whatever_goes_wrong() {
    let kills = setting("FAULT_KILLS", 6);
    let leads = setting("FAULT_LEADS", 3000);
    let seed = setting("FAULT_SEED", 1);
    let crm = Arc::new(Crm::default());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = format!(
        "[destinations.crm]\ntype = 'http'\nurl = 'http://{}'\ntimeout = '2s'\nconcurrency = \
         {CONCURRENCY}",
        listener.local_addr().unwrap()
    );
    let site = Site::with_form(Db::Sqlite, &["crm"], &config)
        .with_fast_retries()
        .with_disk_shim();
    let shared = crm.clone();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(shared.clone().converse(stream));
        }
    });

    use Fault::*;
    let others = [
        DiskFull,
        SyncFails,
        Locked,
        FewFiles,
        Reload,
        DestinationHangs,
        DestinationResets,
        DestinationBabbles,
    ];
    let mut plan: Vec<Fault> = (0..kills)
        .map(|_| Kill)
        .chain(others.into_iter().cycle().take(8.max(kills as usize / 2)))
        .collect();
    let mut random = fastrand::Rng::with_seed(seed);
    random.shuffle(&mut plan);

    let mut server = site.start().await;
    let ledger = Ledger::default();
    let mut windows = Vec::new();
    let share = leads.div_ceil(plan.len() as u64);
    let conduct = async {
        for (step, &fault) in (1..).zip(&plan) {
            // The fault strikes at a random point of its share of the leads, with the senders in
            // full flow.
            let strike_at = ledger.count() + share / 4 + random.u64(..=share / 2);
            ledger.allowed.set(u64::MAX);
            while ledger.count() < strike_at.max(share * step) {
                assert!(
                    server.0.child.try_wait().unwrap().is_none(),
                    "the server died"
                );
                sleep(Duration::from_millis(1)).await;
            }
            ledger.allowed.set(ledger.next.get() + share);
            let lasting = Duration::from_millis(random.u64(50..600));
            let began = Instant::now();
            inject(fault, lasting, &site, &mut server, &crm).await;
            windows.push((began, Instant::now()));
        }
        ledger.finished.set(true);
    };
    let client = reqwest::Client::builder()
        .no_proxy()
        .timeout(Duration::from_secs(10))
        .build()
        .unwrap();
    let url = site.url("/webhooks/contact");
    let whole_run = async {
        tokio::join!(
            conduct,
            join_all((0..32).map(|_| ledger.send(&url, &client)))
        )
    };
    tokio::time::timeout(Duration::from_secs(120 + kills * 10), whole_run)
        .await
        .unwrap();

    eventually("the spool is empty", async || {
        site.spool_files(".leads").is_empty()
    })
    .await;
    let mut pending = i64::MAX;
    while pending > 0 {
        let before = pending;
        eventually("the backlog shrinks", async || {
            pending = site.count("deliveries WHERE state = 'pending'").await;
            pending < before
        })
        .await;
        sleep(Duration::from_millis(200)).await;
    }
    server.stop().await;
    let stored = site.count("leads").await;
    assert_eq!(
        site.count("(SELECT DISTINCT id FROM leads)").await,
        stored,
        "no lead is stored twice"
    );
    assert_eq!(
        site.count("pragma_integrity_check WHERE integrity_check = 'ok'")
            .await,
        1
    );

    let taken = crm.taken.lock().unwrap();
    let lost = ledger
        .acknowledged
        .borrow()
        .iter()
        .filter(|id| !taken.contains_key(id))
        .count();
    // A try that was repeated must have been made in a fault, or just before one.
    let is_near_a_fault = |at: &Instant| {
        windows
            .iter()
            .any(|&(began, ended)| *at + Duration::from_secs(1) >= began && *at <= ended)
    };
    let repeated: Vec<&Instant> = taken
        .values()
        .flat_map(|times| &times[..times.len() - 1])
        .collect();
    let unexplained = repeated.iter().filter(|at| !is_near_a_fault(at)).count();
    println!(
        "seed {seed}: {kills} kills and {} other faults; {} leads got a 200, {} tries did not; \
         {stored} stored, {lost} lost, {} repeats ({unexplained} away from a fault)",
        plan.len() as u64 - kills,
        ledger.count(),
        ledger.refusals.get(),
        repeated.len(),
    );
    assert_eq!(
        (lost, unexplained),
        (0, 0),
        "leads lost, and repeats away from a fault"
    );
    assert!(ledger.count() >= leads && repeated.len() <= plan.len() * CONCURRENCY);
}

/// `kill -9` leaves the page cache alone, so only the order of system calls speaks for power loss.
#[tokio::test]
#[ignore = "needs strace"]
async fn the_sync_has_finished_before_the_200_is_written() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let mut strace = site.command("strace");
    // With -D the server is our child, and the tracer ends with it.
    strace.args([
        "-D",
        "-f",
        "-y",
        "-s",
        "5000",
        "-o",
        "trace",
        "-e",
        "trace=pwrite64,fsync,fdatasync,write,sendto,writev",
    ]);
    let server = site
        .ready(site.spawn(strace.arg(env!("CARGO_BIN_EXE_octaforms-receiver"))))
        .await;
    let ids: Vec<String> = (10..40).map(|n| format!("traced-{n}")).collect();
    join_all(ids.iter().map(async |id| site.accept(&lead(id)).await)).await;
    server.stop().await;
    eventually("the trace is whole", async || {
        site.read("trace").contains("stopped")
    })
    .await;

    let trace = site.read("trace");
    let calls: Vec<&str> = trace.lines().collect();
    let after = |from: usize, parts: &[&str]| {
        from + calls[from..]
            .iter()
            .position(|call| parts.iter().all(|part| call.contains(part)))
            .unwrap()
    };
    for id in &ids {
        let written = after(0, &["pwrite64(", "leads.db-wal>", id]);
        let sync_began = after(written, &["sync(", "leads.db-wal>"]);
        let thread = calls[sync_began].split(' ').next().unwrap();
        let synced = after(sync_began, &[&format!("{thread} "), "sync", "= 0"]);
        assert!(
            synced < after(0, &["HTTP/1.1 200", id]),
            "{id} was answered before its sync ended"
        );
    }
}
