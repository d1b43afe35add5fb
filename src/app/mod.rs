//! Wiring the server together, and taking it apart in the right order.

mod logging;
mod reload;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::runtime::Handle;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::{self, JoinSet};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

pub use self::logging::init as init_logging;
use crate::config::{FilesRead, Sources};
use crate::context::Context;
use crate::setup::Setup;
use crate::store::{self, Intake, Store};
use crate::webhook::Receiver;
use crate::worker::{self, upkeep};
use crate::{admin, server};

const ADMIN_CONNECTIONS: usize = 64;
/// The 5 s that running deliveries get, and time to record them.
const WORKERS_STOP_WITHIN: Duration = Duration::from_millis(6500);
const ALERTS_STOP_WITHIN: Duration = Duration::from_secs(1);

pub async fn serve(sources: Sources) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let hangup = signal(SignalKind::hangup())?;
    let files = FilesRead::default();
    let setup = Setup::load(&sources, &files)?;
    let config = &setup.config;
    config.require_forms()?;
    init_logging(config.json_logs)?;
    for warning in config.warnings() {
        warn!("{warning}");
    }

    // The port opens first: a sender then waits for the store to open, and is not turned away.
    let max_connections = server::room_for_connections();
    let listener = server::bind(config.server.listen, "server.listen")?;
    let admin_listener = config
        .admin
        .listen
        .map(|address| server::bind(address, "admin.listen"))
        .transpose()?;
    let store = Arc::new(Store::create(&config.storage.location).await?);
    reload::settle_events(&store).await;
    if let Some(listener) = &admin_listener {
        info!(
            address = %listener.local_addr()?,
            console = config.admin.password.is_some(),
            "admin port open"
        );
    }
    let forms: Vec<String> = config
        .forms
        .keys()
        .map(|form| format!("/webhooks/{form}"))
        .collect();
    info!(address = %listener.local_addr()?, store = %config.storage.location, ?forms, "listening");

    let (intake, writer) = Intake::new(store.clone(), config.storage.dedupe_ttl);
    let (alerts, raised) = mpsc::channel(1024);
    let context = Arc::new(Context::new(setup, store.clone(), alerts));
    let receiver = Receiver::new(context.clone(), intake);
    let stop_working = CancellationToken::new();
    let stop_alerting = CancellationToken::new();
    let stop_listening = CancellationToken::new();

    let mut core = Core::default();
    let store_thread = store::own_thread()?;
    core.spawn_on(&store_thread, "writer", writer);
    let public = core.spawn(
        "server",
        server::serve(
            listener,
            receiver.clone().router(),
            max_connections,
            stop_listening.clone(),
        ),
    );
    let workers = core.spawn(
        "delivery",
        worker::deliver(context.clone(), store_thread, stop_working.clone()),
    );
    let alerts = core.spawn(
        "alert",
        worker::alerts::send(context.clone(), raised, stop_alerting.clone()),
    );
    core.spawn("refusal counting", receiver.save_refusal_counts());
    core.spawn("store probing", upkeep::probe_store(context.clone()));
    core.spawn("watching", upkeep::watch(context.clone()));
    core.spawn("recovery", upkeep::reconcile(context.clone()));
    core.spawn("retention", upkeep::remove_expired(context.clone()));
    core.spawn(
        "reload",
        reload::run(context.clone(), sources, files, hangup),
    );
    if let Some(listener) = admin_listener {
        core.spawn(
            "admin",
            server::serve(
                listener,
                admin::router(context),
                ADMIN_CONNECTIONS,
                CancellationToken::new(),
            ),
        );
    }

    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        died = core.run_until(None) => return died,
    }
    info!("stopping: running deliveries may finish, and leads are still received meanwhile");
    for (stop, task, limit) in [
        (stop_working, workers, WORKERS_STOP_WITHIN),
        (stop_alerting, alerts, ALERTS_STOP_WITHIN),
    ] {
        stop.cancel();
        timeout(limit, core.run_until(Some(task)))
            .await
            .unwrap_or(Ok(()))?;
        core.names.remove(&task);
    }
    stop_listening.cancel();
    core.run_until(Some(public)).await?;
    core.tasks.shutdown().await;
    // If this is cut short, SQLite replays its log at the next start.
    let _ = timeout(Duration::from_millis(500), store.close()).await;
    info!("stopped");
    Ok(())
}

/// The tasks without which the promises do not hold. If one dies the process exits, to be
/// restarted.
#[derive(Default)]
struct Core {
    tasks: JoinSet<()>,
    names: HashMap<task::Id, &'static str>,
}

impl Core {
    fn spawn(
        &mut self,
        name: &'static str,
        task: impl Future<Output = ()> + Send + 'static,
    ) -> task::Id {
        self.spawn_on(&Handle::current(), name, task)
    }

    fn spawn_on(
        &mut self,
        runtime: &Handle,
        name: &'static str,
        task: impl Future<Output = ()> + Send + 'static,
    ) -> task::Id {
        let id = self.tasks.spawn_on(task, runtime).id();
        self.names.insert(id, name);
        id
    }

    /// Waits for `expected` to end. Any other named task that ends is an error.
    async fn run_until(&mut self, expected: Option<task::Id>) -> Result<()> {
        while let Some(ended) = self.tasks.join_next_with_id().await {
            let id = ended.map_or_else(|panic| panic.id(), |(id, ())| id);
            match self.names.get(&id) {
                _ if Some(id) == expected => break,
                Some(name) => {
                    return Err(anyhow!(
                        "the {name} task died; restart the server, and please report this"
                    ));
                }
                None => {}
            }
        }
        Ok(())
    }
}
