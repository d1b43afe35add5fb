//! What the probes of the public URL share among replicas and across restarts.

use anyhow::Result;
use jiff::Timestamp;

use crate::store::Store;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::words::Phrase;

/// Whether a URL leads to this receiver.
#[derive(Clone, Default)]
pub struct Reach {
    pub url: String,
    pub worked_at: Option<Timestamp>,
    /// The most probes that one server has lost since then.
    pub failures: i64,
    /// The step at which the last one failed.
    pub failure: Option<Phrase>,
    pub probed_at: Option<Timestamp>,
}

from_row!(Reach {
    url,
    worked_at,
    failures,
    failure,
    probed_at
});

impl Store {
    pub async fn reaches(&self) -> Result<Vec<Reach>> {
        let select = "SELECT url, worked_at, failures, failure, probed_at FROM probes ORDER BY url";
        self.read(sql!(select)).await
    }

    /// A failure does not replace another replica's later success.
    pub async fn note_reach(&self, reach: &Reach) -> Result<()> {
        let upsert = "INSERT INTO probes (url, worked_at, failures, failure, probed_at)
                      VALUES ($1, $2, $3, $4, $5)
                      ON CONFLICT (url) DO UPDATE
                      SET worked_at = $2, failures = $3, failure = $4, probed_at = $5
                      WHERE $3 = 0 OR probes.worked_at IS NULL OR probes.worked_at < $2
                          OR (probes.worked_at = $2 AND probes.failures <= $3)";
        let upsert = sql!(
            upsert,
            reach.url.as_str(),
            reach.worked_at,
            reach.failures,
            reach.failure.as_ref(),
            reach.probed_at
        );
        self.write(upsert).await.map(drop)
    }

    pub async fn forget_reach(&self, url: &str) -> Result<()> {
        let delete = sql!("DELETE FROM probes WHERE url = $1", url);
        self.write(delete).await.map(drop)
    }
}
