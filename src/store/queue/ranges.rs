//! The ranges of the queue's index that hold unfinished deliveries. Their ends take a few steps to
//! read however long they are, and nearly every change moves one.

use anyhow::Result;
use jiff::Timestamp;

use super::columns::StoredPhrase;
use crate::store::db::connections::Transaction;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::store::{State, Store};
use crate::support::name::Name;
use crate::words::Phrase;

const FRONT_ROWS: i64 = 100;

/// One destination's deliveries in one state: either those that were tried, or the others.
pub struct QueueRange {
    pub state: State,
    pub destination: Name,
    pub(in crate::store) is_tried: bool,
    pub(in crate::store) front: Front,
    pub(in crate::store) last: QueuePlace,
    /// Of the last delivery.
    pub error: Option<Phrase>,
    /// As [`note_edit`] counts them.
    pub(in crate::store) edits: i64,
}

/// Sums up the first deliveries of a range.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::store) struct Front {
    pub count: i64,
    sum_of_leads: i64,
    pub oldest: Timestamp,
}

/// In the order of the index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueuePlace {
    due_at: i64,
    queued_at: i64,
    pub lead: i64,
}

from_row!(QueuePlace {
    due_at,
    queued_at,
    lead
});

impl FromRow for QueueRange {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        Ok(Self {
            state: row.take("state")?,
            destination: row.take("destination")?,
            is_tried: row.take("is_tried")?,
            front: Front {
                count: row.take("count")?,
                sum_of_leads: row.take("sum_of_leads")?,
                oldest: row.take("oldest")?,
            },
            error: StoredPhrase::take(&mut row, "error")?.into_phrase(),
            edits: row.take("edits")?,
            last: QueuePlace::from_row(row)?,
        })
    }
}

impl QueuePlace {
    /// Narrows a query on `deliveries`, as in `> place`.
    pub(in crate::store) fn bound(self, query: Sql, comparison: &str) -> Sql {
        let place = sql!("$1, $2, $3", self.due_at, self.queued_at, self.lead);
        let columns = format!(" AND (due_at, queued_at, lead) {comparison} ");
        query.nest(&columns, place)
    }
}

impl QueueRange {
    /// Whether it may go on past its front.
    pub(in crate::store) fn is_long(&self) -> bool {
        self.front.count == FRONT_ROWS
    }

    /// Just before its first delivery.
    pub(in crate::store) fn start(&self) -> QueuePlace {
        QueuePlace {
            due_at: i64::from(self.is_tried),
            queued_at: i64::MIN,
            lead: 0,
        }
    }
}

impl Store {
    pub async fn queue_ranges(&self) -> Result<Vec<QueueRange>> {
        let ranges = self.read(select_ranges()).await?;
        self.counts.keep_only(&ranges);
        Ok(ranges)
    }
}

/// For `MIN`, PostgreSQL may keep a plan from when the range was empty, which reads all of it.
pub(in crate::store) fn select_ranges() -> Sql {
    let rows = "FROM deliveries
                WHERE state = waits_as AND destination = name AND due_at BETWEEN low AND high";
    let of_front = |sum: &str| {
        format!(
            "(SELECT {sum} FROM (SELECT queued_at, lead {rows}
                  ORDER BY due_at, queued_at, lead LIMIT {FRONT_ROWS}) AS front)"
        )
    };
    let of_last = |column: &str| {
        format!("(SELECT {column} {rows} ORDER BY due_at DESC, queued_at DESC, lead DESC LIMIT 1)")
    };
    let columns = ["due_at", "queued_at", "lead", "error", "error_phrase"];
    let columns = columns.map(|column| format!("{} AS {column}", of_last(column)));
    sql!(format!(
        "WITH RECURSIVE states (waits_as) AS (VALUES ('pending'), ('held'), ('failed')),
             halves (is_tried, low, high) AS (VALUES (0, 0, 0), (1, 1, {latest})),
             found (waits_as, name) AS (
                 SELECT waits_as, (SELECT destination FROM deliveries WHERE state = waits_as
                                   ORDER BY destination LIMIT 1)
                 FROM states
                 UNION ALL
                 SELECT waits_as, (SELECT destination FROM deliveries
                                   WHERE state = waits_as AND destination > name
                                   ORDER BY destination LIMIT 1)
                 FROM found WHERE name IS NOT NULL)
         SELECT waits_as AS state, name AS destination, is_tried, {count} AS count,
             {sum_of_leads} AS sum_of_leads, {oldest} AS oldest, {columns}, {EDITS} AS edits
         FROM found CROSS JOIN halves WHERE name IS NOT NULL AND {last_lead} IS NOT NULL",
        latest = i64::MAX,
        count = of_front("COUNT(*)"),
        sum_of_leads = of_front("CAST(SUM(lead) AS BIGINT)"),
        oldest = of_front("MIN(queued_at)"),
        columns = columns.join(", "),
        last_lead = of_last("lead"),
    ))
}

pub(super) const EDITS: &str = "(SELECT COALESCE(MAX(count), 0) FROM edits)";

/// Comes last in each transaction that may change the middle of a range, or whose its leads are.
pub(in crate::store) async fn note_edit(tx: &mut Transaction<'_>) -> Result<()> {
    let update = sql!("UPDATE edits SET count = count + 1");
    tx.run(update).await.map(drop)
}
