//! Leaving no byte of a deleted row in SQLite's files.
//!
//! `secure_delete` zeroes the row itself, but not the stale copies left where SQLite once moved it
//! between pages, nor those in the log. So the file is rebuilt and the log emptied.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::Store;
use super::connections::Transaction;
use super::driver::Connection;
use super::row::from_row;
use super::sql::sql;
use crate::config::Location;
use crate::disk::folder_of;

/// About 20 s of tries.
const MAX_READERS_MET: usize = 400;
const WAIT_FOR_ANOTHER: Duration = Duration::from_mins(5);

/// What `wal_checkpoint` answers.
struct Checkpoint {
    busy: bool,
    /// The pages in the log, or -1 if another checkpoint kept this one from starting.
    log: i64,
}

from_row!(Checkpoint { busy, log });

impl Store {
    /// Belongs in each transaction that deletes what a visitor wrote. The mark is a new one each
    /// time, so a scrub that began earlier cannot clear it.
    pub(super) async fn mark_unscrubbed(&self, tx: &mut Transaction<'_>) -> Result<()> {
        if matches!(self.location, Location::Sqlite(_)) {
            tx.run(sql!(
                "UPDATE heartbeat SET unscrubbed = $1",
                fastrand::i64(1..)
            ))
            .await?;
        }
        Ok(())
    }

    pub async fn is_unscrubbed(&self) -> Result<bool> {
        Ok(self.scrub_mark().await? != 0)
    }

    async fn scrub_mark(&self) -> Result<i64> {
        Ok(self
            .read(sql!("SELECT unscrubbed FROM heartbeat"))
            .await?
            .pop()
            .unwrap_or(0))
    }

    /// Does nothing unless something was deleted. Leads are spooled meanwhile.
    pub async fn scrub(&self) -> Result<()> {
        let Location::Sqlite(path) = &self.location else {
            return Ok(());
        };
        let mark = self.scrub_mark().await?;
        if mark == 0 {
            return Ok(());
        }
        let mut connection = self.connector.connect().await?;
        // The copy is as large and as private as the store, so it goes beside it.
        let folder = folder_of(path).to_string_lossy().replace('\'', "''");
        let patience = WAIT_FOR_ANOTHER.as_millis();
        let rebuild = format!(
            "PRAGMA temp_store_directory = '{folder}'; PRAGMA temp_store = FILE;
             PRAGMA busy_timeout = {patience}; VACUUM"
        );
        connection
            .script(&rebuild)
            .await
            .context("cannot rebuild the database file")?;
        empty_log(&mut connection).await?;
        self.write(sql!(
            "UPDATE heartbeat SET unscrubbed = 0 WHERE unscrubbed = $1",
            mark
        ))
        .await
        .map(drop)
    }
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
    bail!("the database is being read or copied, so its log cannot be emptied")
}
