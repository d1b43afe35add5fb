//! Finding what has outlived its time, and removing the kept requests that have.

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::Store;
use crate::store::db::connections::let_others_write;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::monitor::problems::record;
use crate::support::name::Name;

struct Expired {
    bucket: Name,
    verified: bool,
    received_at: Timestamp,
}

from_row!(Expired {
    bucket,
    verified,
    received_at
});

/// The time of the oldest of each thing that expires, besides leads.
#[derive(Default)]
pub struct Oldest {
    pub confirmation: Option<Timestamp>,
    pub removed_id: Option<Timestamp>,
    pub refusal_count: Option<Timestamp>,
    pub kept_request: Option<Timestamp>,
}

from_row!(Oldest {
    confirmation,
    removed_id,
    refusal_count,
    kept_request
});

impl Store {
    pub async fn oldest(&self) -> Result<Oldest> {
        let query = "SELECT (SELECT MIN(at) FROM confirmations) AS confirmation,
                         (SELECT MIN(forget_from) FROM leads WHERE forget_from IS NOT NULL) AS removed_id,
                         (SELECT MIN(last_at) FROM refusals) AS refusal_count,
                         (SELECT MIN(received_at) FROM rejected) AS kept_request";
        Ok(self.read(sql!(query)).await?.pop().unwrap_or_default())
    }

    /// Records each loss in the transaction that causes it. `spell` gives a form's present name.
    pub async fn expire_kept(
        &self,
        before: Timestamp,
        spell: impl Fn(&Name) -> Name,
    ) -> Result<()> {
        let delete = "DELETE FROM rejected WHERE number IN (
                          SELECT number FROM rejected WHERE received_at < $1
                          ORDER BY received_at LIMIT 50)
                      RETURNING bucket, verified, received_at";
        loop {
            let mut tx = self.begin().await?;
            let mut expired: Vec<Expired> = tx.fetch(sql!(delete, before)).await?;
            expired.sort_by_key(|request| request.received_at);
            for request in &expired {
                let finding = if request.verified {
                    Finding::ExpiredGenuine
                } else {
                    Finding::ExpiredUnverified
                };
                let at = request.received_at;
                let part = Part::new(finding).count(1).during(at, at);
                let problem = Problem::new(Kind::RejectedExpired, spell(&request.bucket), part);
                record(&mut tx, &problem).await?;
                self.mark_unscrubbed(&mut tx).await?;
            }
            tx.commit().await?;
            if expired.is_empty() {
                return Ok(());
            }
            let_others_write().await;
        }
    }
}
