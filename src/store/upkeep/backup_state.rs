//! What the store knows of its backups.

use anyhow::{Context, Result};

use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::sql::sql;

impl Store {
    /// Tells this store's copies from any other's.
    pub async fn id(&self) -> Result<String> {
        let id = self
            .read(sql!("SELECT id FROM store_identity"))
            .await?
            .pop();
        id.context("the store has lost its id")
    }
}

/// Belongs in each transaction whose change the newest backup must not lack for long: an erasure or
/// a restore.
pub(in crate::store) async fn want_backup(tx: &mut Transaction<'_>) -> Result<()> {
    let want = sql!("UPDATE backups SET wanted = wanted + 1");
    tx.run(want).await.map(drop)
}
