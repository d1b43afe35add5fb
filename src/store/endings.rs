//! How leads and requests have left a problem. The transaction that takes them out says so, and the
//! monitor makes the incident's outcome of it.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::db::row::from_row;
use super::db::sql::{Sql, sql};
use crate::problem::Kind;
use crate::problem::incident::Outcome;
use crate::support::name::{Name, key_of};

pub struct Ending {
    pub kind: Kind,
    /// As it is stored, so perhaps a form's former name.
    pub subject: Name,
    pub outcome: Outcome,
    /// The last time.
    pub at: Timestamp,
}

from_row!(Ending {
    kind,
    subject,
    outcome,
    at
});

impl Store {
    pub async fn endings(&self) -> Result<Vec<Ending>> {
        self.read(sql!("SELECT * FROM endings")).await
    }

    /// It must come first, since the monitor may see the problem gone at any moment after.
    pub async fn note_ending(&self, kind: Kind, subject: &str, outcome: Outcome) -> Result<()> {
        let row = "SELECT CAST($1 AS TEXT) AS kind, CAST($2 AS TEXT) AS subject";
        let row = sql!(row, kind.as_str(), &*key_of(subject));
        self.write(note(outcome, row)).await.map(drop)
    }

    pub async fn forget_endings_before(&self, time: Timestamp) -> Result<()> {
        let delete = sql!("DELETE FROM endings WHERE at < $1", time);
        self.write(delete).await.map(drop)
    }
}

/// For the kept requests that meet `condition`. One is listed under its form once that is
/// configured, and until then under its bucket.
pub(super) fn of_requests(outcome: Outcome, condition: Sql) -> Sql {
    let select = |column: &str| {
        let select =
            format!("SELECT 'requests_refused' AS kind, {column} AS subject FROM rejected");
        sql!(select).nest(" WHERE ", condition.clone())
    };
    note(
        outcome,
        select("form")
            .nest(" UNION SELECT * FROM ", select("bucket"))
            .then(" AS more"),
    )
}

/// For the unfinished deliveries that meet `condition`.
pub(super) fn of_deliveries(outcome: Outcome, condition: Sql) -> Sql {
    let select =
        "SELECT CASE state WHEN 'held' THEN 'leads_held' WHEN 'failed' THEN 'delivery_failed'
                             ELSE 'destination_failing' END AS kind,
                         CASE state WHEN 'held' THEN form ELSE destination END AS subject
                  FROM deliveries WHERE state || '' IN ('pending', 'failed', 'held')";
    note(outcome, sql!(select).nest(" AND ", condition))
}

/// For leads that are about to be erased or marked as junk.
pub(super) fn of_removed_leads(leads: &[i64]) -> [Sql; 2] {
    let listed = |start: &str| sql!(start).list(leads.iter().copied());
    let unrouted = "SELECT 'lead_unrouted' AS kind, form AS subject FROM leads
                    WHERE unrouted_at + 0 > 0 AND number IN ";
    [
        of_deliveries(Outcome::Removed, listed("lead IN ")),
        note(Outcome::Removed, listed(unrouted)),
    ]
}

/// `rows` selects a `kind` and a `subject`. They are sorted, so that all take their locks in one order.
fn note(outcome: Outcome, rows: Sql) -> Sql {
    let insert = "INSERT INTO endings
                  SELECT DISTINCT kind, subject, CAST($1 AS TEXT), CAST($2 AS BIGINT)";
    sql!(insert, outcome, Timestamp::now())
        .nest(" FROM ", rows)
        .then(
            " AS ended WHERE TRUE ORDER BY 1, 2
             ON CONFLICT (kind, subject, outcome) DO UPDATE SET at = excluded.at",
        )
}
