//! Finding the undecided leads. No index has them by form.

use anyhow::Result;

use super::ranges::{EDITS, QueuePlace};
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::store::leads::clients::LEAD_CLIENT;
use crate::store::leads::find::select_leads;
use crate::store::{Origin, Store, StoredLead};
use crate::support::name::Name;
use crate::words::{Explain, phrase};

/// `|| ''` keeps the search on the lead, and off the index on `state`.
const IS_UNDECIDED: &str = "state || '' = 'pending' AND destination || '' = $1";

pub struct UndecidedLead {
    pub origin: Origin,
    pub place: QueuePlace,
}

impl FromRow for UndecidedLead {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let origin = Origin {
            form: row.take("form")?,
            client: row.take("client")?,
        };
        let place = QueuePlace::from_row(row)?;
        Ok(Self { origin, place })
    }
}

/// Tells whether there can be other undecided leads than before.
pub struct Progress {
    pub edits: i64,
    pub newest_lead: i64,
}

from_row!(Progress { edits, newest_lead });

fn select(condition: &str) -> Sql {
    let select = format!(
        "SELECT (SELECT form FROM leads WHERE number = lead) AS form,
             (SELECT {LEAD_CLIENT} FROM leads WHERE number = lead) AS client, due_at, queued_at, lead
         FROM deliveries WHERE {condition}"
    );
    sql!(select, &Name::undecided())
}

impl Store {
    pub async fn progress(&self) -> Result<Progress> {
        let query = format!(
            "SELECT {EDITS} AS edits, (SELECT COALESCE(MAX(number), 0) FROM leads) AS newest_lead"
        );
        let progress = self.read(sql!(query)).await?.pop();
        progress.explain(phrase!("db-no-answer"))
    }

    /// In the queue's order.
    pub async fn undecided_after(
        &self,
        after: Option<QueuePlace>,
        limit: usize,
    ) -> Result<Vec<UndecidedLead>> {
        let mut query = select("state = 'pending' AND destination = $1");
        if let Some(after) = after {
            query = after.bound(query, ">");
        }
        self.read(query.bind(" ORDER BY due_at, queued_at, lead LIMIT ", limit))
            .await
    }

    /// By the leads' numbers.
    pub async fn undecided_between(&self, after: i64, up_to: i64) -> Result<Vec<UndecidedLead>> {
        let query = select(IS_UNDECIDED).bind(" AND lead > ", after);
        self.read(query.bind(" AND lead <= ", up_to)).await
    }

    /// Those that still are, oldest first. `leads` must not be empty.
    pub async fn undecided_leads(&self, leads: &[QueuePlace]) -> Result<Vec<StoredLead>> {
        let query = format!(
            "{} AND (SELECT COUNT(*) FROM deliveries WHERE lead = number AND {IS_UNDECIDED}) > 0
             AND number IN ",
            select_leads()
        );
        let query = sql!(query, &Name::undecided()).list(leads.iter().map(|place| place.lead));
        let mut leads: Vec<StoredLead> = self.read(query).await?;
        // Not in SQL, where a plan made for an empty store would go through the index by time.
        leads.sort_by_key(StoredLead::cursor);
        Ok(leads)
    }
}
