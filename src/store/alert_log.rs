//! Who has been told of which problem. Replicas share it, so that each alert is sent once.

use anyhow::Result;

use super::Store;
use super::db::row::from_row;
use super::db::sql::sql;
use crate::words::{Explain, phrase};

pub struct StoredAlerts {
    pub version: i64,
    /// As JSON.
    pub log: String,
}

from_row!(StoredAlerts { version, log });

impl Store {
    pub async fn alert_log(&self) -> Result<StoredAlerts> {
        let row = self
            .read(sql!("SELECT version, log FROM alert_log"))
            .await?;
        row.into_iter().next().explain(phrase!("db-no-answer"))
    }

    /// False if another replica has written since `version` was read.
    pub async fn replace_alert_log(&self, version: i64, log: &str) -> Result<bool> {
        let update = "UPDATE alert_log SET version = version + 1, log = $1 WHERE version = $2";
        Ok(self.write(sql!(update, log, version)).await? == 1)
    }
}
