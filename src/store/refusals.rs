//! The refusals of which nothing but a count is kept.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::problem::Reason;
use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::db::value::{Column, Value};
use crate::support::name::Name;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RefusalCount {
    pub form: Name,
    pub reason: Reason,
    pub count: i64,
    pub last_at: Timestamp,
}

from_row!(RefusalCount {
    form,
    reason,
    count,
    last_at
});

impl Column for Reason {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }
}

impl Store {
    pub async fn refusal_counts(&self) -> Result<Vec<RefusalCount>> {
        let query = "SELECT bucket AS form, reason, count, last_at FROM refusals
                     ORDER BY bucket, reason";
        self.read(sql!(query)).await
    }

    /// Leaves the counts that have grown after `as_of`.
    pub async fn clear_refusal_counts(&self, form: Option<&Name>, as_of: Timestamp) -> Result<()> {
        let delete =
            sql!("DELETE FROM refusals WHERE last_at <= $1", as_of).filter(" AND bucket = ", form);
        self.write(delete).await.map(drop)
    }

    pub async fn expire_refusal_counts(&self, before: Timestamp) -> Result<()> {
        self.write(sql!("DELETE FROM refusals WHERE last_at < $1", before))
            .await
            .map(drop)
    }
}

/// `counts` must be sorted, so that replicas take their locks in one order.
pub(in crate::store) async fn add_counts(
    tx: &mut Transaction<'_>,
    counts: &[RefusalCount],
) -> Result<()> {
    let rows = counts.iter().map(|new| {
        [
            (&new.form).into(),
            new.reason.code().into(),
            new.count.into(),
            new.last_at.into(),
        ]
    });
    let upsert = sql!("INSERT INTO refusals (bucket, reason, count, last_at)")
        .values(rows)
        .then(
            " ON CONFLICT (bucket, reason) DO UPDATE
                  SET count = refusals.count + excluded.count, last_at = excluded.last_at",
        );
    tx.run(upsert).await.map(drop)
}
