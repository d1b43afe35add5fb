//! Leads that were stored before their destinations could be chosen.
//!
//! Each has one pending delivery to [`Name::undecided`], so that it waits, shows and outlasts
//! retention like any other that is not delivered yet.

use anyhow::Result;

use super::Store;
use super::row::from_row;
use super::sql::sql;
use crate::config::Form;
use crate::name::Name;

const BATCH_ROWS: usize = 200;

struct Queued {
    lead: i64,
    destination: Name,
}

from_row!(Queued { lead, destination });

impl Store {
    pub async fn forms_with_undecided_leads(&self) -> Result<Vec<Name>> {
        let query = "SELECT DISTINCT (SELECT form FROM leads WHERE number = lead) FROM deliveries
                     WHERE state = 'pending' AND destination = $1";
        self.read(sql!(query, &Name::undecided())).await
    }

    /// Queues the oldest of the form's undecided leads for its destinations. Returns how many.
    pub async fn route(&self, form: &Form) -> Result<usize> {
        let undecided = Name::undecided();
        let oldest = "SELECT lead FROM deliveries
                      WHERE state = 'pending' AND destination = $1
                          AND (SELECT form FROM leads WHERE number = lead) = $2
                      ORDER BY due_at, queued_at, lead LIMIT $3";
        let oldest = sql!(oldest, &undecided, &form.name, BATCH_ROWS)
            .then(self.connector.dialect.skip_locked);
        let take = sql!("DELETE FROM deliveries WHERE destination = $1", &undecided)
            .nest(" AND lead IN ", oldest);
        let mut tx = self.begin().await?;
        let leads: Vec<i64> = tx.fetch(take.then(" RETURNING lead")).await?;
        let mut deliveries = Vec::new();
        for &lead in &leads {
            deliveries.extend(form.deliver_to.iter().map(|to| (lead, to)));
        }
        if !leads.is_empty() {
            // A resend may have come first.
            let resent = sql!("SELECT lead, destination FROM deliveries WHERE lead IN ");
            for resent in tx
                .fetch::<Queued>(resent.list(leads.iter().copied()))
                .await?
            {
                deliveries.retain(|&(lead, to)| lead != resent.lead || *to != resent.destination);
            }
        }
        self.commit_with_deliveries(tx, &deliveries).await?;
        Ok(leads.len())
    }
}
