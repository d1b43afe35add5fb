//! What the probes of the public URL share among replicas and across restarts.

use anyhow::Result;
use jiff::Timestamp;

use crate::store::Store;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;

/// Whether a URL leads to this receiver.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub worked_at: Option<Timestamp>,
    /// How many probes have failed since then.
    pub failures: i64,
}

from_row!(Reach {
    worked_at,
    failures
});

impl Store {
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
