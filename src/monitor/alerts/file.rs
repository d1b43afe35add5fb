//! The log of a machine's own alerts, kept beside its spool so that a restart repeats none.
//!
//! Processes may share the folder. Each takes the first file that no running one has locked.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::timeout;
use tracing::warn;

use super::AlertLog;
use crate::support::disk;

const DISK_WITHIN: Duration = Duration::from_secs(2);

struct LogFile {
    path: PathBuf,
    _lock: File,
}

impl LogFile {
    /// Blocks.
    fn open(spool: &Path) -> io::Result<(Self, AlertLog)> {
        let folder = spool.join("state");
        disk::create_folder(&folder)?;
        let mut number = 1;
        let file = loop {
            let path = folder.join(format!("alerts-{number}.json"));
            let lock = File::create(path.with_extension("lock"))?;
            match lock.try_lock() {
                Ok(()) => break Self { path, _lock: lock },
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => return Err(error),
            }
        };
        let mut log = match fs::read(&file.path) {
            Ok(json) => serde_json::from_slice(&json).unwrap_or_else(|_| {
                warn!("the machine's log of alerts is damaged, so some may be sent again");
                AlertLog::default()
            }),
            Err(error) if error.kind() == ErrorKind::NotFound => AlertLog::default(),
            Err(error) => return Err(error),
        };
        log.release_claims();
        Ok((file, log))
    }

    /// Blocks.
    fn save(&self, log: &AlertLog) -> io::Result<()> {
        disk::create_folder(disk::folder_of(&self.path))?;
        let partial = self.path.with_extension("partial");
        let mut file = File::create(&partial)?;
        file.write_all(&serde_json::to_vec(log)?)?;
        file.sync_data()?;
        fs::rename(partial, &self.path)
    }
}

/// Saves the newest log on a thread of its own, so that a disk that hangs holds up no alert.
pub struct KeptLog {
    newest: watch::Sender<AlertLog>,
    saving: JoinHandle<()>,
}

impl KeptLog {
    /// `None` leaves the log in memory. A spool that cannot be used has its own problem.
    pub async fn open(spool: PathBuf) -> Option<(Self, AlertLog)> {
        let opening = spawn_blocking(move || LogFile::open(&spool));
        let (file, log) = timeout(DISK_WITHIN, opening).await.ok()?.ok()?.ok()?;
        let (newest, changes) = watch::channel(log.clone());
        let saving = tokio::spawn(save_each(Arc::new(file), changes));
        Some((Self { newest, saving }, log))
    }

    pub fn keep(&self, log: &AlertLog) {
        if *self.newest.borrow() != *log {
            self.newest.send_replace(log.clone());
        }
    }

    pub async fn close(self) {
        drop(self.newest);
        // At worst an alert is sent again.
        let _ = timeout(DISK_WITHIN, self.saving).await;
    }
}

async fn save_each(file: Arc<LogFile>, mut changes: watch::Receiver<AlertLog>) {
    let mut has_failed = false;
    while changes.changed().await.is_ok() {
        let log = changes.borrow_and_update().clone();
        let file = file.clone();
        let saved = spawn_blocking(move || file.save(&log)).await;
        let saved = saved.unwrap_or_else(|error| Err(error.into()));
        if let Err(error) = &saved
            && !has_failed
        {
            warn!("cannot save the machine's log of alerts, so a restart may repeat some: {error}");
        }
        has_failed = saved.is_err();
    }
}
