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
    pub is_sibling: bool,
}

from_row!(OtherStore {
    id,
    copies,
    oldest_at,
    newest_at,
    newest_number,
    is_sibling
});

/// Another store that was restored into this one.
pub struct RestoredStore {
    pub id: String,
    /// Its copies after the one with this number and time were not restored.
    pub number: i64,
    pub up_to: Timestamp,
}

from_row!(RestoredStore { id, number, up_to });

/// What is at `backup.url`.
pub struct Survey {
    pub own_newest: Option<Timestamp>,
    pub others: Vec<OtherStore>,
    /// This store's id is among `others`, since there are copies under it that it has not made.
    pub needs_new_id: bool,
    /// If the store has gone back, what was queued from this time on is new.
    pub since: Timestamp,
}

const IS_UNRESTORED: &str = "copies > 0 AND dismissed = 0 AND is_sibling = 0
    AND (newest_number, newest_at) > (restored_number, COALESCE(restored_up_to, 0))";
const OTHER: &str =
    "SELECT id, copies, oldest_at, newest_at, newest_number, is_sibling FROM stores";

impl Store {
    /// A store that was dismissed stays so, unless it turns out to be a sibling. A sibling stays one.
    pub async fn note_copies(&self, survey: &Survey) -> Result<()> {
        let now = Timestamp::now();
        let mut tx = self.begin().await?;
        let listed = "UPDATE state SET backup_newest_at = $1, backups_listed = 1,
                          watched_since = COALESCE(watched_since, $2), watched_until = checked_at";
        tx.run(sql!(listed, survey.own_newest, now)).await?;
        tx.run(sql!("UPDATE stores SET copies = 0")).await?;
        let upsert =
            "INSERT INTO stores (id, copies, oldest_at, newest_at, found_at, newest_number, is_sibling)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (id) DO UPDATE SET copies = $2, oldest_at = $3, newest_at = $4,
                 found_at = COALESCE(stores.found_at, $5), newest_number = $6,
                 dismissed = CASE WHEN stores.is_sibling < $7 THEN 0 ELSE stores.dismissed END,
                 is_sibling = CASE WHEN stores.is_sibling < $7 THEN $7 ELSE stores.is_sibling END";
        for other in &survey.others {
            tx.run(sql!(
                upsert,
                other.id.as_str(),
                other.copies,
                other.oldest_at,
                other.newest_at,
                now,
                other.newest_number,
                other.is_sibling
            ))
            .await?;
        }
        if survey.needs_new_id {
            let part = "UPDATE stores SET holds_before = $1, (restored_number, restored_up_to) = (
                            SELECT backup_number, backup_named_at FROM state)
                        WHERE id = (SELECT id FROM state)";
            tx.run(sql!(part, survey.since)).await?;
            let id = format!("{:016x}", fastrand::u64(..));
            tx.run(sql!("UPDATE state SET id = $1", id.as_str()))
                .await?;
        }
        let gone = "DELETE FROM stores
                    WHERE copies = 0 AND dismissed = 0 AND is_sibling = 0 AND restored_at IS NULL";
        tx.run(sql!(gone)).await?;
        tx.commit().await
    }

    pub async fn has_listed_copies(&self) -> Result<bool> {
        let listed = sql!("SELECT 1 FROM state WHERE backups_listed = 1");
        Ok(!self.read::<i64>(listed).await?.is_empty())
    }

    /// Those whose copies are neither restored nor dismissed, oldest first.
    pub async fn unrestored_stores(&self) -> Result<Vec<OtherStore>> {
        let query = format!("{OTHER} WHERE {IS_UNRESTORED} ORDER BY oldest_at");
        self.read(sql!(query)).await
    }

    /// Those that have not been dismissed.
    pub async fn siblings(&self) -> Result<Vec<OtherStore>> {
        let query =
            format!("{OTHER} WHERE is_sibling = 1 AND dismissed = 0 AND newest_at > 0 ORDER BY id");
        self.read(sql!(query)).await
    }

    /// A newer copy may know that the deliveries queued before this time must not go.
    pub async fn deliveries_wait_before(&self) -> Result<Option<Timestamp>> {
        let query = format!("SELECT MAX(holds_before) FROM stores WHERE {IS_UNRESTORED}");
        Ok(self.read(sql!(query)).await?.pop().flatten())
    }

    pub async fn dismiss_other_stores(&self, are_siblings: bool, as_of: Timestamp) -> Result<u64> {
        let update = "UPDATE stores SET dismissed = 1
                      WHERE (copies > 0 OR is_sibling = 1) AND is_sibling = $2 AND dismissed = 0 AND found_at <= $1";
        self.write(sql!(update, as_of, are_siblings)).await
    }

    pub async fn restored_stores(&self) -> Result<Vec<RestoredStore>> {
        let query = "SELECT id, restored_number AS number, restored_up_to AS up_to FROM stores
                     WHERE restored_at IS NOT NULL AND is_sibling = 0";
        self.read(sql!(query)).await
    }
}
