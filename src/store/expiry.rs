//! Removing the kept requests that have outlived their time.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::db::connections::let_others_write;
use super::db::row::from_row;
use super::db::sql::{Sql, sql};
use super::origins::{Origin, client_is};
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

/// Which kept requests have had their time.
pub enum Outlived<'a> {
    /// Those that have been kept since before this time.
    Life(Timestamp),
    /// This origin's that came before this time.
    Retention(&'a Origin, Timestamp),
}

impl Outlived<'_> {
    fn in_sql(&self) -> Sql {
        match *self {
            Self::Life(before) => sql!("received_at < $1 AND COALESCE(kept_from, 0) < $1", before),
            Self::Retention(origin, before) => {
                sql!("received_at < $1 AND bucket = $2", before, &origin.form)
                    .nest(" AND ", client_is(origin.client.as_ref()))
            }
        }
    }
}

impl Store {
    /// All unknown forms are one origin.
    pub async fn origins_of_kept(&self) -> Result<Vec<Origin>> {
        self.read(sql!("SELECT DISTINCT bucket AS form, client FROM rejected"))
            .await
    }

    /// Begins anew the life of the requests that have been kept since `before`.
    pub async fn renew_kept(&self, before: Timestamp, now: Timestamp) -> Result<()> {
        let update = sql!("UPDATE rejected SET kept_from = $1", now);
        let update = update.nest(" WHERE ", oldest_of(&Outlived::Life(before)));
        self.write_in_batches(update).await.map(drop)
    }

    /// Records each loss in the transaction that causes it. `spell` gives a form's present name.
    pub async fn expire_kept(
        &self,
        outlived: Outlived<'_>,
        spell: impl Fn(&Name) -> Name,
    ) -> Result<()> {
        let oldest = oldest_of(&outlived);
        let any = sql!("SELECT number FROM rejected").nest(" WHERE ", oldest.clone());
        if self.read::<i64>(any).await?.is_empty() {
            return Ok(());
        }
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

fn oldest_of(outlived: &Outlived<'_>) -> Sql {
    let oldest = sql!("SELECT number FROM rejected").nest(" WHERE ", outlived.in_sql());
    sql!("").nest("number IN ", oldest.then(" ORDER BY received_at LIMIT 50"))
}
