//! Leads that reached nobody: missed with a 503, skipped by all, or sent while no server was up.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::connections::Transaction;
use super::row::from_row;
use super::sql::sql;
use crate::name::Name;
use crate::problem::uptime::{LONGEST_BRIDGED, Span};

const BATCH_ROWS: usize = 500;

const IS_STORED: &str = "EXISTS (SELECT 1 FROM leads WHERE form = missed.form AND id = missed.id)";
/// `|| ''` prevents a plan that goes through the index on `state`, and not by the lead.
const IS_ROUTED: &str =
    "EXISTS (SELECT 1 FROM deliveries WHERE lead = skips.lead AND state || '' <> 'skipped')";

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

from_row!(Span { since, until });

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
        self.losses("missed", "id", IS_STORED).await
    }

    pub async fn unrouted(&self) -> Result<Vec<Loss>> {
        self.losses("skips", "lead", IS_ROUTED).await
    }

    async fn losses(&self, table: &str, lead: &str, is_overtaken: &str) -> Result<Vec<Loss>> {
        let query = format!(
            "SELECT form, COUNT(DISTINCT lost) AS count, MIN(at) AS since, MAX(at) AS until,
                 COUNT(*) - COUNT(lost) AS overtaken
             FROM (SELECT form, at, CASE WHEN NOT {is_overtaken} THEN {lead} END AS lost
                   FROM {table}) AS judged
             GROUP BY form"
        );
        self.read(sql!(query)).await
    }

    /// Or they would count again once retention has removed their leads.
    pub async fn drop_overtaken_losses(&self) -> Result<()> {
        let tables = [
            ("missed", "form, id", IS_STORED),
            ("skips", "lead, destination", IS_ROUTED),
        ];
        for (table, key, is_overtaken) in tables {
            let batch =
                format!("SELECT {key} FROM {table} WHERE {is_overtaken} LIMIT {BATCH_ROWS}");
            let delete =
                sql!(format!("DELETE FROM {table} WHERE ({key})")).nest(" IN ", sql!(batch));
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

    pub async fn uptime(&self) -> Result<Vec<Span>> {
        self.read(sql!("SELECT since, until FROM uptime")).await
    }

    pub async fn dismiss_gap(&self, gap: Span) -> Result<()> {
        let mut tx = self.begin().await?;
        note_uptime(&mut tx, gap).await?;
        tx.commit().await
    }
}

/// Lengthens a span that this one continues, so that only a gap adds a row.
pub(super) async fn note_uptime(tx: &mut Transaction<'_>, span: Span) -> Result<()> {
    let lengthen = "UPDATE uptime SET until = CASE WHEN until < $2 THEN $2 ELSE until END
                    WHERE since <= $1 AND until + $3 >= $1";
    if tx
        .run(sql!(lengthen, span.since, span.until, LONGEST_BRIDGED))
        .await?
        == 0
    {
        let insert = "INSERT INTO uptime (since, until) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.run(sql!(insert, span.since, span.until)).await?;
    }
    Ok(())
}
