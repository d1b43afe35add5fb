//! Removing the kept requests that have outlived their time.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::db::connections::let_others_write;
use super::db::row::from_row;
use super::db::sql::sql;
use super::problems::record;
use crate::problem::incident::Outcome;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::endings;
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

impl Store {
    /// Records each loss in the transaction that causes it. `spell` gives a form's present name.
    pub async fn expire_kept(
        &self,
        before: Timestamp,
        spell: impl Fn(&Name) -> Name,
    ) -> Result<()> {
        let oldest = "number IN (SELECT number FROM rejected
                                 WHERE received_at < $1 AND COALESCE(kept_from, 0) < $1
                                 ORDER BY received_at LIMIT 50)";
        let oldest = sql!(oldest, before);
        let delete = sql!("DELETE FROM rejected")
            .nest(" WHERE ", oldest.clone())
            .then(" RETURNING bucket, verified, received_at");
        loop {
            let mut tx = self.begin().await?;
            tx.run(endings::of_requests(Outcome::Expired, oldest.clone()))
                .await?;
            let mut expired: Vec<Expired> = tx.fetch(delete.clone()).await?;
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
                self.note_deletion(&mut tx).await?;
            }
            tx.commit().await?;
            if expired.is_empty() {
                return Ok(());
            }
            let_others_write().await;
        }
    }
}
