//! Wiring the server together, and taking it apart in the right order.

mod logging;
mod parts;
mod reload;
mod tasks;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::net::TcpListener;
use tokio::runtime::{self, Handle};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::Id;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

pub use self::logging::init as init_logging;
use self::parts::Parts;
use self::reload::Reloader;
use self::tasks::Tasks;
use crate::config::{Config, FilesRead, Sources};
use crate::console;
use crate::health::ServerHealth;
use crate::metrics::Metrics;
use crate::monitor::probe::{self, Probe};
use crate::monitor::watch::watch;
use crate::monitor::{Monitor, ping};
use crate::problem::Place;
use crate::receive::writer::Writer;
use crate::setup::{LiveSetup, Setup};
use crate::spool::Spool;
use crate::store::Store;
use crate::support::server;

const ADMIN_CONNECTIONS: usize = 64;
/// This covers the 5 s that running deliveries get, and the time to record them.
const WORKERS_STOP_WITHIN: Duration = Duration::from_millis(6500);
const ALERTS_STOP_WITHIN: Duration = Duration::from_secs(1);

pub async fn serve(mut sources: Sources) -> Result<()> {
    sources.require_file_if_present();
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let hangup = signal(SignalKind::hangup())?;
    let files = FilesRead::default();
    let setup = Setup::load(&sources, &files, None)?;
    setup.require_forms()?;
    let config = &setup.config;
    let _log = init_logging(config.json_logs)?;
    for warning in config.warnings() {
        warn!("{warning}");
    }

    // The port opens first: a sender then waits for the store to open, and is not turned away.
    let max_connections = server::room_for_connections();
    let receiving = receiving_runtime()?;
    let listener = {
        let _entered = receiving.enter();
        server::bind(config.server.listen, "server.listen")?
    };
    let admin_listener = config
        .admin
        .listen
        .map(|address| server::bind(address, "admin.listen"))
        .transpose()?;
    let store = Arc::new(Store::new(&config.storage.location)?);
    let spool = Spool::of(&config.storage);
    let health = Arc::new(ServerHealth::new(spool, store.commits.clone()));
    let (writer, queues) = Writer::new(health.clone());
    let (setup, replace_setup) = LiveSetup::new(setup);
    let parts = Parts {
        store,
        setup,
        health,
        metrics: Arc::new(Metrics::new()),
    };

    let mut tasks = Tasks::default();
    let probe = Probe::new()?;
    let probe_key = probe.key.clone();
    let monitor = parts.monitor(probe);
    parts.answer_commands(&mut tasks, &monitor);
    parts.start_writing(&mut tasks, queues, &receiving).await?;
    announce(
        &parts.setup.get().config,
        &listener,
        admin_listener.as_ref(),
    )?;

    let stop_listening = CancellationToken::new();
    // This is kept to the end, because the writer's tasks end when its queues are dropped.
    let receiver = parts.receiver(writer);
    let serving = server::serve(
        listener,
        receiver.clone().router(probe_key),
        max_connections,
        stop_listening.clone(),
    );
    let public = tasks.spawn_on(&receiving, "server", serving.map(Ok));
    let stop_working = CancellationToken::new();
    let workers = parts.start_delivery(&mut tasks, stop_working.clone())?;
    let stop_alerting = CancellationToken::new();
    let alerts = start_monitor(&mut tasks, &monitor, &stop_alerting);
    parts.start_jobs(&mut tasks);
    let reloader = Reloader {
        sources,
        setup: replace_setup,
        journal: parts.health.journal.clone(),
        store: parts.store.clone(),
    };
    tasks.spawn("reload", reloader.run(files, hangup));
    if let Some(listener) = admin_listener {
        let router = console::router(parts.console(monitor));
        let never = CancellationToken::new();
        tasks.spawn(
            "admin",
            server::serve(listener, router, ADMIN_CONNECTIONS, never),
        );
    }

    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        died = tasks.run_until(None) => return died,
    }
    info!("stopping: running deliveries may finish, and leads are still received meanwhile");
    stop_working.cancel();
    tasks.finish(workers, WORKERS_STOP_WITHIN).await?;
    stop_alerting.cancel();
    tasks.finish(alerts, ALERTS_STOP_WITHIN).await?;
    parts.health.end_uptime();
    stop_listening.cancel();
    tasks.run_until(Some(public)).await?;
    tasks.abort_all();
    parts.close_store().await;
    info!("stopped");
    Ok(())
}

/// Threads that do nothing but answer the public port, so that no other work can hold that up.
fn receiving_runtime() -> Result<Handle> {
    let runtime = runtime::Builder::new_multi_thread()
        .thread_name("receiving")
        .enable_all()
        .build()?;
    // It lasts as long as the process, and one runtime may not be dropped inside another.
    Ok(Box::leak(Box::new(runtime)).handle().clone())
}

/// Returns the task that sends alerts.
fn start_monitor(tasks: &mut Tasks, monitor: &Arc<Monitor>, stop: &CancellationToken) -> Id {
    tasks.spawn("ping", ping::ping(monitor.clone()));
    tasks.spawn("probe", probe::run(monitor.clone(), stop.clone()));
    let watchers =
        [Place::Store, Place::Machine].map(|place| watch(monitor.clone(), place, stop.clone()));
    tasks.spawn("alert", join_all(watchers).map(drop))
}

fn announce(config: &Config, public: &TcpListener, admin: Option<&TcpListener>) -> Result<()> {
    if let Some(admin) = admin {
        let console = config.admin.passwords.is_some();
        info!(address = %admin.local_addr()?, console, "admin port open");
    }
    let forms: Vec<String> = config
        .forms
        .keys()
        .map(|form| format!("/webhooks/{form}"))
        .collect();
    info!(address = %public.local_addr()?, store = %config.storage.location, ?forms, "listening");
    Ok(())
}
