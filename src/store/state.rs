//! What the store knows of itself: its id, its backups, the trusted time, and when a server last wrote to it.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::db::connections::Transaction;
use super::db::row::{FromRow, from_row};
use super::db::sql::{Sql, sql};
use crate::support::clock::TrustedTime;
use crate::words::{Explain, Phrase, phrase};

pub(super) const ID: &str = "SELECT id FROM state";
pub(super) const TRUSTED_TIME: &str =
    "SELECT trusted_at AS at, clock_is_proven AS is_proven FROM state WHERE trusted_at IS NOT NULL";

from_row!(TrustedTime { at, is_proven });

pub struct BackupState {
    /// How many changes cannot wait for the next regular copy.
    pub wanted: i64,
    /// No copy of this store has a higher number.
    pub number: i64,
    /// No copy of this store has a later time in its name.
    pub named_at: Option<Timestamp>,
    /// The time of this store's newest copy at `backup.url`.
    pub newest_at: Option<Timestamp>,
    /// It is cleared when a try succeeds.
    pub trying_since: Option<Timestamp>,
    /// Why the last try failed.
    pub error: Option<Phrase>,
}

from_row!(BackupState {
    wanted,
    number,
    named_at,
    newest_at,
    trying_since,
    error
});

impl Store {
    /// Takes no time unless the database hangs, or a table that the pages read is locked.
    pub async fn touch_tables(&self) -> Result<()> {
        let query = "SELECT 1 FROM leads, bodies, deliveries, attempts, destinations, rejected, origins, incidents
                     WHERE FALSE";
        self.read::<i64>(sql!(query)).await.map(drop)
    }

    async fn read_state<T: FromRow>(&self, query: Sql) -> Result<T> {
        let row = self.read(query).await?.pop();
        row.explain(phrase!("db-lost-id"))
    }

    /// Tells this store's copies from any other's.
    pub async fn id(&self) -> Result<String> {
        self.read_state(sql!(ID)).await
    }

    /// When a server last showed that it can write.
    pub async fn last_check(&self) -> Result<Timestamp> {
        self.read_state(sql!("SELECT checked_at FROM state")).await
    }

    /// It is `None` in a new store.
    pub async fn trusted_time(&self) -> Result<Option<TrustedTime>> {
        Ok(self.read(sql!(TRUSTED_TIME)).await?.pop())
    }

    /// If an assumed time turns out to have been wrong, so were the months for which it planned
    /// reports.
    pub async fn note_trusted_time(&self, time: TrustedTime) -> Result<()> {
        let mut tx = self.begin().await?;
        let stored: Option<TrustedTime> = tx.fetch(sql!(TRUSTED_TIME)).await?.pop();
        if stored.is_some_and(|stored| !stored.is_proven && !stored.admits(time.at)) {
            tx.run(sql!("DELETE FROM reports WHERE sent_at = 0"))
                .await?;
        }
        tx.run(set_trusted_time(time)).await?;
        tx.commit().await
    }

    /// The first key to be offered is everyone's.
    pub async fn probe_key(&self, offered: &str) -> Result<String> {
        let select = || sql!("SELECT probe_key FROM state");
        if let Some(key) = self.read_state(select()).await? {
            return Ok(key);
        }
        let update = "UPDATE state SET probe_key = $1 WHERE probe_key IS NULL";
        self.write(sql!(update, offered)).await?;
        self.read_state(select()).await
    }

    pub async fn backup_state(&self) -> Result<BackupState> {
        let query =
            "SELECT backups_wanted AS wanted, backup_number AS number, backup_named_at AS named_at,
                         backup_newest_at AS newest_at, backup_trying_since AS trying_since,
                         backup_error AS error
                     FROM state";
        self.read_state(sql!(query)).await
    }

    pub async fn note_backup_try(&self, now: Timestamp) -> Result<()> {
        let update = "UPDATE state SET backup_trying_since = $1 WHERE backup_trying_since IS NULL";
        self.write(sql!(update, now)).await.map(drop)
    }

    /// Returns the next copy's number. It comes before the copy is taken, so that the copy knows of
    /// itself.
    pub async fn number_copy(&self, at: Timestamp) -> Result<i64> {
        let update = "UPDATE state SET backup_number = backup_number + 1,
                          backup_named_at = CASE WHEN backup_named_at > $1 THEN backup_named_at ELSE $1 END
                      RETURNING backup_number";
        let mut tx = self.begin().await?;
        let number = tx.fetch(sql!(update, at)).await?.pop();
        tx.commit().await?;
        number.explain(phrase!("db-lost-id"))
    }

    /// `wanted` is as it was before the copy was taken.
    pub async fn note_copy_made(&self, wanted: i64) -> Result<()> {
        let update =
            "UPDATE state SET backups_wanted = backups_wanted - $1 WHERE backups_wanted >= $1";
        self.write(sql!(update, wanted)).await.map(drop)
    }

    pub async fn note_backup_success(&self) -> Result<()> {
        let update = sql!("UPDATE state SET backup_trying_since = NULL, backup_error = NULL");
        self.write(update).await.map(drop)
    }

    pub async fn note_backup_failure(&self, error: &Phrase) -> Result<()> {
        let update = sql!("UPDATE state SET backup_error = $1", error);
        self.write(update).await.map(drop)
    }
}

/// A time that is only assumed never replaces a proven one.
pub(super) fn set_trusted_time(time: TrustedTime) -> Sql {
    let update =
        "UPDATE state SET trusted_at = $1, clock_is_proven = $2 WHERE clock_is_proven <= $2";
    sql!(update, time.at, time.is_proven)
}

/// Belongs in each transaction whose change the newest backup must not lack for long: an erasure or
/// a restore.
pub(super) async fn want_backup(tx: &mut Transaction<'_>) -> Result<()> {
    let want = sql!("UPDATE state SET backups_wanted = backups_wanted + 1");
    tx.run(want).await.map(drop)
}
