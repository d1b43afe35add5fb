//! Verified leads that got a 503. Each is a loss, unless another of its tries was stored.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::db::row::from_row;
use super::db::sql::sql;
use crate::support::name::Name;

const BATCH_ROWS: usize = 500;
const IS_STORED: &str = "EXISTS (SELECT 1 FROM leads WHERE form = missed.form AND id = missed.id)";

#[derive(Clone)]
pub struct Missed {
    pub form: Name,
    pub id: String,
    pub at: Timestamp,
}

/// One form's leads that reached nobody.
pub struct Loss {
    pub form: Name,
    pub count: i64,
    pub since: Timestamp,
    pub until: Timestamp,
}

from_row!(Loss {
    form,
    count,
    since,
    until
});

impl Store {
    pub async fn note_missed(&self, missed: &[Missed]) -> Result<()> {
        for batch in missed.chunks(BATCH_ROWS) {
            let rows = batch.iter().map(|lead| {
                [
                    (&lead.form).into(),
                    lead.id.as_bytes().into(),
                    lead.at.into(),
                ]
            });
            let insert = sql!("INSERT INTO missed (form, id, at)").values(rows);
            self.write(insert.then(" ON CONFLICT DO NOTHING")).await?;
        }
        Ok(())
    }

    pub async fn missed(&self) -> Result<Vec<Loss>> {
        let query = format!(
            "SELECT form, COUNT(*) AS count, MIN(at) AS since, MAX(at) AS until FROM missed
             WHERE NOT {IS_STORED} GROUP BY form"
        );
        self.read(sql!(query)).await
    }

    /// Without this, they would count again once their leads' ids are forgotten.
    pub async fn forget_missed_that_arrived(&self) -> Result<()> {
        let delete = format!(
            "DELETE FROM missed WHERE (form, id) IN (
                 SELECT form, id FROM missed WHERE {IS_STORED} LIMIT $1)"
        );
        self.write_in_batches(sql!(delete, BATCH_ROWS))
            .await
            .map(drop)
    }

    pub async fn dismiss_missed(&self, form: &Name, as_of: Timestamp) -> Result<u64> {
        let delete = "DELETE FROM missed WHERE form = $1 AND at <= $2";
        self.write(sql!(delete, form, as_of)).await
    }
}
