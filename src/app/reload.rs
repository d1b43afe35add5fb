//! Applying a changed configuration while running.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::signal::unix::Signal;
use tokio::task::block_in_place;
use tokio::time::sleep;
use tracing::{error, info, warn};

use crate::config::{FilesRead, Sources};
use crate::context::Context;
use crate::problem::{Kind, Part};
use crate::setup::Setup;

const SUBJECT: &str = "configuration";

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A file that is being written may be valid and still lack half its forms.
const STILL_FOR: Duration = Duration::from_secs(1);

pub async fn run(
    context: Arc<Context>,
    mut sources: Sources,
    mut files: FilesRead,
    mut hangup: Signal,
) {
    // This process has started on the files as they are.
    context.journal.end(Kind::ReloadFailed, SUBJECT);
    loop {
        sources.require_file_if_present();
        tokio::select! {
            _ = hangup.recv() => {}
            () = changed_and_still(&files) => {}
        }
        files = FilesRead::default();
        match block_in_place(|| load(&sources, &files, &context.setup())) {
            Ok(setup) => {
                let forms = setup.config.forms.len();
                let destinations = setup.destinations_in_use().count();
                context.journal.end(Kind::ReloadFailed, SUBJECT);
                context.replace_setup(setup);
                info!(forms, destinations, "configuration reloaded");
            }
            Err(problem) => {
                error!("keeping the old configuration: {problem:#}");
                let part = Part::new("reload-failed").detail(format!("{problem:#}"));
                context.journal.record(Kind::ReloadFailed, SUBJECT, part);
            }
        }
    }
}

async fn changed_and_still(files: &FilesRead) {
    let mut seen = files.as_read();
    let mut changed_at = None;
    while changed_at.is_none_or(|at: Instant| at.elapsed() < STILL_FOR) {
        sleep(LOOK_EVERY).await;
        let watched = files.clone();
        if let Ok(now) = tokio::task::spawn_blocking(move || watched.as_now()).await
            && now != seen
        {
            seen = now;
            changed_at = Some(Instant::now());
        }
    }
}

fn load(sources: &Sources, files: &FilesRead, running: &Setup) -> Result<Setup> {
    let mut setup = Setup::load(sources, files, Some(running))?;
    setup.require_forms()?;
    let new = &mut setup.config;
    let running = &running.config;
    keep(
        "storage.spool",
        &mut new.storage.spool,
        &running.storage.spool,
    );
    keep(
        "server.listen",
        &mut new.server.listen,
        &running.server.listen,
    );
    keep("admin.listen", &mut new.admin.listen, &running.admin.listen);
    keep(
        "storage.url",
        &mut new.storage.location,
        &running.storage.location,
    );
    keep(
        "storage.dedupe_ttl",
        &mut new.storage.dedupe_ttl,
        &running.storage.dedupe_ttl,
    );
    keep("log.format", &mut new.json_logs, &running.json_logs);
    for warning in new.warnings() {
        warn!("{warning}");
    }
    Ok(setup)
}

fn keep<T: PartialEq + Clone>(key: &str, new: &mut T, running: &T) {
    if new != running {
        warn!("`{key}` has changed, which takes a restart; the old value stays until then");
        new.clone_from(running);
    }
}
