//! Wiring the server together, and taking it apart in the right order.

mod logging;
mod reload;
mod tasks;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::net::TcpListener;
use tokio::runtime::{self, Handle};
use tokio::signal::unix::{SignalKind, signal};

use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

pub use self::logging::init as init_logging;
use self::tasks::Tasks;
use crate::config::{FilesRead, Sources};
use crate::context::Context;
use crate::delivery::{self, screening};
use crate::intake::spool::Spool;
use crate::intake::{self, Intake, Queues, store_check, uptime};
use crate::monitor::ping;
use crate::monitor::watch::{Place, watch};
use crate::setup::Setup;
use crate::store::{self, Store};
use crate::webhook::Receiver;
use crate::{console, server, upkeep};

const ADMIN_CONNECTIONS: usize = 64;
/// So that after an ordinary start, commands work as soon as the server is ready.
const STORE_OPENS_WITHIN: Duration = Duration::from_secs(2);
/// The 5 s that running deliveries get, and time to record them.
const WORKERS_STOP_WITHIN: Duration = Duration::from_millis(6500);
const ALERTS_STOP_WITHIN: Duration = Duration::from_secs(1);
/// Short, because the port is closed by then. What is left drains at the next start.
const SPOOL_DRAINS_WITHIN: Duration = Duration::from_secs(2);

pub async fn serve(mut sources: Sources) -> Result<()> {
    sources.require_file_if_present();
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let hangup = signal(SignalKind::hangup())?;
    let files = FilesRead::default();
    let setup = Setup::load(&sources, &files, None)?;
    setup.require_forms()?;
    let config = &setup.config;
    init_logging(config.json_logs)?;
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
    let store = Store::new(&config.storage.location)?;
    let (intake, queues) = Intake::new(Spool::of(&config.storage), config.storage.dedupe_ttl);

    let context = Arc::new(Context::new(setup, store, intake));

    let mut tasks = Tasks::default();
    start_intake(&mut tasks, &context, queues, &receiving).await?;

    announce(&context, &listener, admin_listener.as_ref())?;

    let stop_listening = CancellationToken::new();
    let receiver = Receiver::new(context.clone());
    let serving = server::serve(
        listener,
        receiver.clone().router(),
        max_connections,
        stop_listening.clone(),
    );
    let public = tasks.spawn_on(&receiving, "server", serving.map(Ok));
    let stop_working = CancellationToken::new();
    let deliverer = Arc::new(delivery::Deliverer {
        store: context.store.clone(),
        setup: context.live.clone(),
        metrics: context.metrics.clone(),
        journal: context.journal.clone(),
    });
    let delivering = delivery::deliver(
        deliverer.clone(),
        store::own_thread("queue")?,
        stop_working.clone(),
    );
    let workers = tasks.spawn("delivery", delivering);
    let stop_alerting = CancellationToken::new();
    let watchers = [Place::Store, Place::Machine]
        .map(|place| watch(context.clone(), place, stop_alerting.clone()));
    let alerts = tasks.spawn("alert", join_all(watchers).map(drop));
    tasks.spawn("uptime", uptime::note(context.clone()));
    tasks.spawn("heartbeat", ping::ping(context.clone()));
    tasks.spawn("waking", delivery::wake_due_lanes(deliverer.clone()));
    tasks.spawn("screening", screening::route(deliverer.clone()));
    tasks.spawn("refusal counting", receiver.save_refusal_counts());

    tasks.spawn("recovery", upkeep::reconcile(context.clone()));
    tasks.spawn("indexing", upkeep::index(context.clone()));
    tasks.spawn("scrubbing", upkeep::scrub(context.clone()));
    tasks.spawn("retention", upkeep::remove_expired(context.clone()));
    tasks.spawn(
        "reload",
        reload::run(context.clone(), sources, files, hangup),
    );
    if let Some(listener) = admin_listener {
        let router = console::router(console::Console::new(
            context.store.clone(),
            context.live.clone(),
            context.intake.spool.clone(),
            context.metrics.clone(),
            context.clone(),
        ));
        tasks.spawn(
            "admin",
            server::serve(
                listener,
                router,
                ADMIN_CONNECTIONS,
                CancellationToken::new(),
            ),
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
    stop_listening.cancel();
    tasks.run_until(Some(public)).await?;
    tasks.abort_all();
    close_store(&context).await;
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

/// Starts what takes leads to a disk, and gives the store a moment to open.
async fn start_intake(
    tasks: &mut Tasks,
    context: &Arc<Context>,
    queues: Queues,
    receiving: &Handle,
) -> Result<()> {
    let writing = intake::write_to_store(context.store.clone(), queues.to_store);
    tasks.spawn_on(&store::own_thread("writer")?, "writer", writing.map(Ok));
    let spooler = context.clone();
    let spooling = async move { spooler.intake.write_to_spool(queues.to_spool).await };
    tasks.spawn_on(receiving, "spool", spooling.map(Ok));
    tasks.spawn_on(
        &Handle::current(),
        "store check",
        store_check::run(context.clone()),
    );
    tokio::select! {
        _ = timeout(STORE_OPENS_WITHIN, context.until_store_works()) => Ok(()),
        died = tasks.run_until(None) => died,
    }
}

fn announce(context: &Context, public: &TcpListener, admin: Option<&TcpListener>) -> Result<()> {
    let config = &context.setup().config;
    if let Some(admin) = admin {
        let console = config.admin.password.is_some();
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

async fn close_store(context: &Context) {
    let last_words = async {
        store_check::probe(context).await?;
        context.journal.save(&context.store).await
    };
    if !matches!(
        timeout(Duration::from_millis(500), last_words).await,
        Ok(Ok(()))
    ) {
        warn!("the store is away, so the problems since it went are only in this log");
    }
    if let Some(spool) = &context.intake.spool {
        let draining = spool.drain(&context.store, Instant::now() + SPOOL_DRAINS_WITHIN);
        // Whatever became of that, the listing below tells what is left.
        let _ = timeout(SPOOL_DRAINS_WITHIN, draining).await;
        let listing = timeout(Duration::from_millis(500), spool.blocking(Spool::contents)).await;
        if let Ok(Ok(left)) = listing
            && left.leads > 0
        {
            warn!(
                leads = left.leads,
                "leads stay in the spool at {spool}; keep that folder"
            );
        }
    }
    // If this is cut short, SQLite replays its log at the next start.
    let _ = timeout(Duration::from_millis(500), context.store.close()).await;
}
