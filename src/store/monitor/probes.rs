//! What the probes of the public URL share among replicas and across restarts.

use anyhow::Result;
use jiff::Timestamp;

use crate::store::Store;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::words::{Explain, phrase};

pub(super) const PROBE_KEY: &str = "SELECT secret FROM probe_key";

/// Whether a URL leads to this receiver.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub worked_at: Option<Timestamp>,
    /// Since then.
    pub failures: i64,
}

from_row!(Reach {
    worked_at,
    failures
});

impl Store {
    /// The first key to be offered is everyone's.
    pub async fn probe_key(&self, offered: &str) -> Result<String> {
        let select = || sql!(PROBE_KEY);
        if let Some(key) = self.read(select()).await?.pop() {
            return Ok(key);
        }
        let insert = "INSERT INTO probe_key (id, secret) VALUES (1, $1) ON CONFLICT DO NOTHING";
        self.write(sql!(insert, offered)).await?;
        let key = self.read(select()).await?.pop();
        key.explain(phrase!("db-lost-probe-key"))
    }

    pub async fn reach(&self, url: &str) -> Result<Reach> {
        let select = sql!("SELECT worked_at, failures FROM probes WHERE url = $1", url);
        Ok(self.read(select).await?.pop().unwrap_or_default())
    }

    /// A failure does not replace another replica's later success.
    pub async fn note_reach(&self, url: &str, reach: Reach) -> Result<()> {
        let upsert = "INSERT INTO probes (url, worked_at, failures) VALUES ($1, $2, $3)
                      ON CONFLICT (url) DO UPDATE SET worked_at = $2, failures = $3
                      WHERE $3 = 0 OR probes.worked_at IS NULL OR probes.worked_at <= $2";
        let upsert = sql!(upsert, url, reach.worked_at, reach.failures);
        self.write(upsert).await.map(drop)
    }
}
