//! Leaving no byte of a deleted row in SQLite's files.
//!
//! `secure_delete` zeroes the row itself, but not the stale copies left where SQLite once moved it
//! between pages, nor those in the log. So the file is rebuilt and the log emptied.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::copies::{CopyLock, keep_temporary_files_in, require_room};
use crate::config::Location;
use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::driver::Connection;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::state::want_backup;
use crate::support::disk::folder_of;
use crate::words::{Explain, Phrase, phrase};

/// About 20 s of tries.
const MAX_READERS_MET: usize = 400;
const WAIT_FOR_ANOTHER: Duration = Duration::from_mins(5);

/// Deleted text may still be in the files.
pub struct Unscrubbed {
    token: i64,
    /// Of the last erasure, unless only retention has deleted anything.
    pub erased_at: Option<Timestamp>,
    /// Why the last try to scrub failed.
    pub error: Option<Phrase>,
}

from_row!(Unscrubbed {
    token,
    erased_at,
    error
});

/// What `wal_checkpoint` answers.
struct Checkpoint {
    busy: bool,
    /// The pages in the log, or -1 if another checkpoint kept this one from starting.
    log: i64,
}

from_row!(Checkpoint { busy, log });

impl Store {
    /// Belongs in each transaction that deletes what a visitor wrote. The token is a new one each
    /// time, so a scrub that began earlier cannot clear it.
    pub(in crate::store) async fn note_deletion(&self, tx: &mut Transaction<'_>) -> Result<()> {
        if matches!(self.location, Location::Sqlite(_)) {
            tx.run(sql!("UPDATE state SET unscrubbed = $1", fastrand::i64(1..)))
                .await?;
        }
        Ok(())
    }

    /// The same for an erasure, which cannot wait for the daily rebuild.
    pub(in crate::store) async fn note_erasure(&self, tx: &mut Transaction<'_>) -> Result<()> {
        if matches!(self.location, Location::Sqlite(_)) {
            tx.run(sql!("UPDATE state SET erased_at = $1", Timestamp::now()))
                .await?;
            want_backup(tx).await?;
        }
        self.note_deletion(tx).await
    }

    pub async fn unscrubbed(&self) -> Result<Option<Unscrubbed>> {
        if !matches!(self.location, Location::Sqlite(_)) {
            return Ok(None);
        }
        let query = "SELECT unscrubbed AS token, erased_at, scrub_error AS error FROM state
                     WHERE unscrubbed <> 0";
        Ok(self.read(sql!(query)).await?.pop())
    }

    /// Does nothing unless something was deleted. Leads are spooled meanwhile.
    pub async fn scrub(&self) -> Result<()> {
        let Location::Sqlite(path) = &self.location else {
            return Ok(());
        };
        let scrubbed = self.scrub_file(path).await;
        if let Err(error) = &scrubbed {
            let note = "UPDATE state SET scrub_error = $1 WHERE unscrubbed <> 0";

            // A store that cannot take even this has a problem of its own.
            let _ = self.write(sql!(note, &Phrase::from(error))).await;
        }
        scrubbed
    }

    async fn scrub_file(&self, path: &Path) -> Result<()> {
        let _lock = CopyLock::take(path, WAIT_FOR_ANOTHER).await?;
        let Some(unscrubbed) = self.unscrubbed().await? else {
            return Ok(());
        };
        let mut connection = self.connector.connect().await?;
        if unscrubbed.error.is_some() {
            // Beside a reader that stays, each rebuild would add the whole store to the log.
            empty_log(&mut connection).await?;
        }
        rebuild(&mut connection, folder_of(path))
            .await
            .explain(phrase!("scrub-cannot-rebuild"))?;
        empty_log(&mut connection).await?;
        let mut tx = self.begin().await?;
        tx.run(sql!("UPDATE state SET scrub_error = NULL")).await?;
        let clear = "UPDATE state SET unscrubbed = 0, erased_at = NULL WHERE unscrubbed = $1";
        tx.run(sql!(clear, unscrubbed.token)).await?;
        tx.commit().await
    }
}

async fn rebuild(connection: &mut Connection, folder: &Path) -> Result<()> {
    require_room(connection, folder).await?;
    keep_temporary_files_in(connection, folder).await?;
    let patience = WAIT_FOR_ANOTHER.as_millis();
    let script = format!("PRAGMA busy_timeout = {patience}; VACUUM");
    connection.script(&script).await
}

async fn empty_log(connection: &mut Connection) -> Result<()> {
    // A checkpoint that waits for a reader holds the write lock meanwhile, so none may wait.
    connection.script("PRAGMA busy_timeout = 0").await?;
    let started = Instant::now();
    let mut readers_met = 0;
    while readers_met < MAX_READERS_MET && started.elapsed() < WAIT_FOR_ANOTHER {
        let checkpoint = connection
            .fetch(sql!("PRAGMA wal_checkpoint(TRUNCATE)"))
            .await?;
        match checkpoint[..] {
            [Checkpoint { busy: false, .. }] => return Ok(()),
            // The server is copying the rebuilt file out of the log, which holds up no write.
            [Checkpoint { log: -1, .. }] => {}
            _ => readers_met += 1,
        }
        // Uneven, so that it does not keep step with a busy server's commits.
        tokio::time::sleep(Duration::from_millis(fastrand::u64(25..75))).await;
    }
    bail!(phrase!("scrub-log-in-use"))
}
