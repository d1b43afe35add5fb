//! What the store knows of its backups, and of other stores' beside them.

use anyhow::Result;
use jiff::Timestamp;

use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::sql;
use crate::words::{Explain, Phrase, phrase};

pub(super) const ID: &str = "SELECT id FROM store_identity";
pub(in crate::store) const BACKUP_STATE: &str =
    "SELECT wanted, named_at, newest_at, trying_since, error FROM backups";
pub(in crate::store) const OTHER_STORES: &str =
    "SELECT id, copies, oldest_at, newest_at FROM other_stores WHERE dismissed = 0";
pub(in crate::store) const RESTORED_STORES: &str = "SELECT id, at, up_to FROM restored_stores";

pub struct BackupState {
    /// How many changes cannot wait for the next regular copy.
    pub wanted: i64,
    /// No copy of this store has a later time in its name.
    pub named_at: Option<Timestamp>,
    /// Of this store's copies at `backup.url`.
    pub newest_at: Option<Timestamp>,
    /// Until a try succeeds.
    pub trying_since: Option<Timestamp>,
    /// Why the last try failed.
    pub error: Option<Phrase>,
}

impl FromRow for BackupState {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let error: Option<String> = row.take("error")?;
        let read = |text: String| serde_json::from_str(&text).unwrap_or(Phrase::Quotation(text));
        Ok(Self {
            wanted: row.take("wanted")?,
            named_at: row.take("named_at")?,
            newest_at: row.take("newest_at")?,
            trying_since: row.take("trying_since")?,
            error: error.map(read),
        })
    }
}

/// Another store that has copies at `backup.url`.
pub struct OtherStore {
    pub id: String,
    pub copies: i64,
    pub oldest_at: Timestamp,
    pub newest_at: Timestamp,
}

from_row!(OtherStore {
    id,
    copies,
    oldest_at,
    newest_at
});

/// Another store that was restored into this one.
pub struct RestoredStore {
    pub id: String,
    pub at: Timestamp,
    /// Its copies with a later name were not.
    pub up_to: Timestamp,
}

from_row!(RestoredStore { id, at, up_to });

impl RestoredStore {
    pub fn covers(&self, store: &str, copy_made_at: Timestamp) -> bool {
        self.id == store && copy_made_at <= self.up_to
    }
}

impl Store {
    /// Tells this store's copies from any other's.
    pub async fn id(&self) -> Result<String> {
        let id = self.read(sql!(ID)).await?.pop();
        id.explain(phrase!("db-lost-id"))
    }

    pub async fn take_new_id(&self) -> Result<()> {
        let id = format!("{:016x}", fastrand::u64(..));
        let update = sql!("UPDATE store_identity SET id = $1", id.as_str());
        self.write(update).await.map(drop)
    }

    pub async fn backup_state(&self) -> Result<BackupState> {
        let state = self.read(sql!(BACKUP_STATE)).await?.pop();
        state.explain(phrase!("db-lost-backup-state"))
    }

    pub async fn note_backup_try(&self, now: Timestamp) -> Result<()> {
        let update = "UPDATE backups SET trying_since = $1 WHERE trying_since IS NULL";
        self.write(sql!(update, now)).await.map(drop)
    }

    /// Comes before the copy is taken, so that the copy knows of itself.
    pub async fn note_copy_named(&self, at: Timestamp) -> Result<()> {
        let update = "UPDATE backups SET named_at = $1 WHERE COALESCE(named_at, 0) < $1";
        self.write(sql!(update, at)).await.map(drop)
    }

    /// `wanted` is as it was before the copy was taken.
    pub async fn note_copy_made(&self, wanted: i64) -> Result<()> {
        let update = "UPDATE backups SET wanted = wanted - $1 WHERE wanted >= $1";
        self.write(sql!(update, wanted)).await.map(drop)
    }

    pub async fn note_backup_success(&self) -> Result<()> {
        let update = sql!("UPDATE backups SET trying_since = NULL, error = NULL");
        self.write(update).await.map(drop)
    }

    pub async fn note_backup_failure(&self, error: &Phrase) -> Result<()> {
        let error = serde_json::to_string(error)?;
        let update = sql!("UPDATE backups SET error = $1", error.as_str());
        self.write(update).await.map(drop)
    }

    /// Records what is at `backup.url`. A store that was dismissed stays so.
    pub async fn note_copies(
        &self,
        own_newest: Option<Timestamp>,
        others: &[OtherStore],
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.run(sql!("UPDATE backups SET newest_at = $1", own_newest))
            .await?;
        tx.run(sql!("UPDATE other_stores SET copies = 0")).await?;
        let upsert = "INSERT INTO other_stores (id, copies, oldest_at, newest_at, found_at)
                      VALUES ($1, $2, $3, $4, $5)
                      ON CONFLICT (id) DO UPDATE SET copies = $2, oldest_at = $3, newest_at = $4";
        for other in others {
            tx.run(sql!(
                upsert,
                other.id.as_str(),
                other.copies,
                other.oldest_at,
                other.newest_at,
                Timestamp::now()
            ))
            .await?;
        }
        let gone = sql!("DELETE FROM other_stores WHERE copies = 0 AND dismissed = 0");
        tx.run(gone).await?;
        tx.commit().await
    }

    pub async fn dismiss_other_stores(&self, as_of: Timestamp) -> Result<u64> {
        let update = "UPDATE other_stores SET dismissed = 1 WHERE dismissed = 0 AND found_at <= $1";
        self.write(sql!(update, as_of)).await
    }

    pub async fn restored_stores(&self) -> Result<Vec<RestoredStore>> {
        self.read(sql!(RESTORED_STORES)).await
    }
}

/// Belongs in each transaction whose change the newest backup must not lack for long: an erasure or
/// a restore.
pub(in crate::store) async fn want_backup(tx: &mut Transaction<'_>) -> Result<()> {
    let want = sql!("UPDATE backups SET wanted = wanted + 1");
    tx.run(want).await.map(drop)
}
