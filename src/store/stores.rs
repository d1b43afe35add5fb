//! Other stores: those that have copies at `backup.url`, and those that were restored into this one.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::db::row::from_row;
use super::db::sql::sql;

/// Another store that has copies at `backup.url`.
pub struct OtherStore {
    pub id: String,
    pub copies: i64,
    pub oldest_at: Timestamp,
    pub newest_at: Timestamp,
    pub newest_number: i64,
}

from_row!(OtherStore {
    id,
    copies,
    oldest_at,
    newest_at,
    newest_number
});

/// Another store that was restored into this one.
pub struct RestoredStore {
    pub id: String,
    /// Its copies after the one with this number and time were not restored.
    pub number: i64,
    pub up_to: Timestamp,
}

from_row!(RestoredStore { id, number, up_to });

impl Store {
    /// Records what is at `backup.url`. A store that was dismissed stays so.
    pub async fn note_copies(
        &self,
        own_newest: Option<Timestamp>,
        others: &[OtherStore],
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.run(sql!("UPDATE state SET backup_newest_at = $1", own_newest))
            .await?;
        tx.run(sql!("UPDATE state SET backups_listed = 1")).await?;
        tx.run(sql!("UPDATE stores SET copies = 0")).await?;
        let upsert =
            "INSERT INTO stores (id, copies, oldest_at, newest_at, found_at, newest_number)
                      VALUES ($1, $2, $3, $4, $5, $6)
                      ON CONFLICT (id) DO UPDATE SET copies = $2, oldest_at = $3, newest_at = $4,
                          found_at = COALESCE(stores.found_at, $5), newest_number = $6";
        for other in others {
            tx.run(sql!(
                upsert,
                other.id.as_str(),
                other.copies,
                other.oldest_at,
                other.newest_at,
                Timestamp::now(),
                other.newest_number
            ))
            .await?;
        }
        let gone = "DELETE FROM stores WHERE copies = 0 AND dismissed = 0 AND restored_at IS NULL";
        tx.run(sql!(gone)).await?;
        tx.commit().await
    }

    pub async fn has_listed_copies(&self) -> Result<bool> {
        let listed = sql!("SELECT 1 FROM state WHERE backups_listed = 1");
        Ok(!self.read::<i64>(listed).await?.is_empty())
    }

    /// Those whose copies are neither restored nor dismissed, oldest first.
    pub async fn unrestored_stores(&self) -> Result<Vec<OtherStore>> {
        let query = "SELECT id, copies, oldest_at, newest_at, newest_number FROM stores
                     WHERE copies > 0 AND dismissed = 0
                         AND (newest_number, newest_at) > (restored_number, COALESCE(restored_up_to, 0))
                     ORDER BY oldest_at";
        self.read(sql!(query)).await
    }

    pub async fn dismiss_other_stores(&self, as_of: Timestamp) -> Result<u64> {
        let update = "UPDATE stores SET dismissed = 1
                      WHERE copies > 0 AND dismissed = 0 AND found_at <= $1";
        self.write(sql!(update, as_of)).await
    }

    pub async fn restored_stores(&self) -> Result<Vec<RestoredStore>> {
        let query = "SELECT id, restored_number AS number, restored_up_to AS up_to FROM stores
                     WHERE restored_at IS NOT NULL";
        self.read(sql!(query)).await
    }
}
