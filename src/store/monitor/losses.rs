//! Leads that reached nobody: missed with a 503, or skipped by all.

use anyhow::Result;
use jiff::Timestamp;

use crate::store::Store;
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::support::name::Name;

const BATCH_ROWS: usize = 500;

/// Finds what overtakes a row of `missed`: another try of the lead was stored.
fn stored() -> Sql {
    sql!("SELECT 1 FROM leads WHERE form = missed.form AND id = missed.id")
}

/// Finds what overtakes a row of `skips`: a delivery to somebody other than the visitor.
fn routed(confirmations: &[&Name]) -> Sql {
    // `|| ''` prevents a plan that goes through the index on `state`, and not by the lead.
    let mut query =
        sql!("SELECT 1 FROM deliveries WHERE lead = skips.lead AND state || '' <> 'skipped'");
    for &name in confirmations {
        query = query.bind(" AND deliveries.destination <> ", name);
    }
    query
}

#[derive(Clone)]
pub struct Missed {
    pub form: Name,
    pub id: String,
    pub at: Timestamp,
}

/// One form's leads that are lost in one way.
pub struct Loss {
    pub form: Name,
    /// Zero if all its rows have been overtaken.
    pub count: i64,
    pub since: Timestamp,
    pub until: Timestamp,
    /// Rows that later events have made untrue.
    pub overtaken: i64,
}

from_row!(Loss {
    form,
    count,
    since,
    until,
    overtaken
});

pub(super) fn select_missed() -> Sql {
    select_losses("missed", "id", stored())
}

pub(super) fn select_unrouted(confirmations: &[&Name]) -> Sql {
    select_losses("skips", "lead", routed(confirmations))
}

fn select_losses(table: &str, lead: &str, overtaking: Sql) -> Sql {
    let judged = sql!("SELECT form, at, CASE")
        .nest(" WHEN NOT EXISTS ", overtaking)
        .then(&format!(" THEN {lead} END AS lost FROM {table}"));
    let totals = "SELECT form, COUNT(DISTINCT lost) AS count, MIN(at) AS since,
                      MAX(at) AS until, COUNT(*) - COUNT(lost) AS overtaken";
    let query = sql!(totals).nest(" FROM ", judged);
    query.then(" AS judged GROUP BY form")
}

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
        self.read(select_missed()).await
    }

    pub async fn unrouted(&self, confirmations: &[&Name]) -> Result<Vec<Loss>> {
        self.read(select_unrouted(confirmations)).await
    }

    /// Or they would count again once retention has removed their leads.
    pub async fn drop_overtaken_losses(&self, confirmations: &[&Name]) -> Result<()> {
        let tables = [
            ("missed", "form, id", stored()),
            ("skips", "lead, destination", routed(confirmations)),
        ];
        for (table, key, overtaking) in tables {
            let batch = sql!(format!("SELECT {key} FROM {table}"))
                .nest(" WHERE EXISTS ", overtaking)
                .bind(" LIMIT ", BATCH_ROWS);
            let delete = sql!(format!("DELETE FROM {table} WHERE ({key})")).nest(" IN ", batch);
            self.write_in_batches(delete).await?;
        }
        Ok(())
    }

    pub async fn dismiss_missed(&self, form: &Name, as_of: Timestamp) -> Result<u64> {
        self.write(sql!(
            "DELETE FROM missed WHERE form = $1 AND at <= $2",
            form,
            as_of
        ))
        .await
    }

    pub async fn dismiss_unrouted(&self, form: &Name, as_of: Timestamp) -> Result<u64> {
        self.write(sql!(
            "DELETE FROM skips WHERE form = $1 AND at <= $2",
            form,
            as_of
        ))
        .await
    }
}
