//! Applying a changed configuration while running.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::signal::unix::Signal;
use tokio::sync::watch;
use tokio::task::block_in_place;
use tokio::time::{sleep, timeout};
use tracing::{error, info, warn};

use crate::adoption::tell_clients_once;
use crate::config::{Config, FilesRead, Location, Sources};
use crate::health::journal::Journal;
use crate::problem::{Finding, Kind};
use crate::setup::Setup;
use crate::store::Store;
use crate::words::Phrase;

const SUBJECT: &str = "configuration";
const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A file that is being written may be valid and still lack half its forms.
const STILL_FOR: Duration = Duration::from_secs(1);
const VOUCH_EVERY: Duration = Duration::from_secs(3);
const REPLICA_IS_GONE_AFTER: Duration = Duration::from_secs(20);

pub struct Reloader {
    pub sources: Sources,
    pub setup: watch::Sender<Arc<Setup>>,
    pub journal: Arc<Journal>,
    pub store: Arc<Store>,
}

impl Reloader {
    pub async fn run(self, files: FilesRead, hangup: Signal) {
        let replica = replica_name(&self.setup.borrow().config);
        let sweeping = end_failures_of_gone_replicas(self.store.clone(), replica.clone());
        // Reloading blocks its task for a while, which is far less than a replica may be silent.
        tokio::join!(sweeping, self.keep_reloading(replica, files, hangup));
    }

    async fn keep_reloading(
        mut self,
        replica: Option<String>,
        mut files: FilesRead,
        mut hangup: Signal,
    ) {
        // This process has started on the files as they are, so an earlier failure to load them is over.
        self.end_failure(&replica);
        loop {
            self.sources.require_file_if_present();
            tokio::select! {
                _ = hangup.recv() => {}
                () = changed_and_still(&files) => {}
            }
            files = FilesRead::default();
            let running = self.setup.borrow().clone();
            // The store must learn of the clients in order. If it is away, the reload goes on.
            let _ = timeout(STILL_FOR, tell_clients_once(&self.store, &running)).await;
            match block_in_place(|| load(&self.sources, &files, &running)) {
                Ok(setup) => {
                    let forms = setup.config.forms.len();
                    let destinations = setup.destinations_in_use().count();
                    self.end_failure(&replica);
                    self.setup.send_replace(Arc::new(setup));
                    info!(forms, destinations, "configuration reloaded");
                }
                Err(error) => {
                    error!("keeping the old configuration: {error:#}");
                    let finding = Finding::ReloadFailed {
                        replica: replica.clone(),
                        error: Phrase::from(&error),
                    };
                    self.journal.record(Kind::ReloadFailed, SUBJECT, finding);
                }
            }
        }
    }

    /// It also ends a failure with no replica's name, which a store from version 0.2 may hold.
    fn end_failure(&self, replica: &Option<String>) {
        for replica in [replica.clone(), None] {
            let own = failure_of(replica);
            self.journal.mend(Kind::ReloadFailed, SUBJECT, Some(&own));
        }
    }
}

/// It stands for any failure of that replica, since the error is no part of its code.
fn failure_of(replica: Option<String>) -> Finding {
    let error = Phrase::verbatim("");
    Finding::ReloadFailed { replica, error }
}

/// A container that is replaced comes back under another name, and cannot end its own failure.
async fn end_failures_of_gone_replicas(store: Arc<Store>, replica: Option<String>) {
    if replica.is_none() {
        return;
    }
    let own = failure_of(replica).code();
    // Time in which the store was away does not count, because no replica could vouch then.
    let mut works_for = Duration::ZERO;
    loop {
        sleep(VOUCH_EVERY).await;
        let now = Timestamp::now();
        let vouching = timeout(VOUCH_EVERY, store.vouch_for_failed_reload(&own, now));
        works_for = match vouching.await {
            Ok(Ok(())) => works_for + VOUCH_EVERY,
            _ => Duration::ZERO,
        };
        if works_for > REPLICA_IS_GONE_AFTER {
            let ending = store.end_failed_reloads_unseen_since(now - REPLICA_IS_GONE_AFTER);
            // If this fails, the next round tries again.
            let _ = timeout(VOUCH_EVERY, ending).await;
        }
    }
}

/// A name for this replica that stays the same after a restart. Only PostgreSQL has replicas.
fn replica_name(config: &Config) -> Option<String> {
    let system = rustix::system::uname();
    let host = system.nodename().to_string_lossy();
    let has_replicas = matches!(config.storage.location, Location::Postgres(_));
    has_replicas.then(|| format!("{host}:{}", config.server.listen.port()))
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
    let has_own_forms = |setup: &Setup| {
        setup
            .config
            .forms
            .values()
            .any(|form| form.client.is_none())
    };
    // Removing the last client's file may leave no form at all, and that is no mistake.
    if has_own_forms(running) || has_own_forms(&setup) {
        setup.require_forms()?;
    }
    let new = &mut setup.config;
    // The warnings are about the files as written, so they come before any old value is put back.
    for warning in new.warnings() {
        warn!("{warning}");
    }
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
    Ok(setup)
}

fn keep<T: PartialEq + Clone>(key: &str, new: &mut T, running: &T) {
    if new != running {
        warn!("`{key}` has changed, which takes a restart; the old value stays until then");
        new.clone_from(running);
    }
}
