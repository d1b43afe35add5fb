//! Deliveries that the store has as pending, and that a later copy of it has made.

use anyhow::Result;
use jiff::Timestamp;

use super::Restore;
use super::rows::Columns;
use crate::store::db::connections::let_others_write;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;

const BATCH_ROWS: usize = 200;

struct Pending {
    lead: i64,
    destination: String,
    round: i64,
    form: String,
    id: Vec<u8>,
    received_at: Timestamp,
}

from_row!(Pending {
    lead,
    destination,
    round,
    form,
    id,
    received_at
});

struct Delivered {
    lead: i64,
    ended_at: Option<i64>,
    attempts: i64,
}

from_row!(Delivered {
    lead,
    ended_at,
    attempts
});

impl Restore<'_> {
    /// The store has these from an older copy, and would send them again. A lead that came to each
    /// store by itself has another time, and a resend has another round.
    pub(super) async fn finish_deliveries(&self) -> Result<()> {
        let pending = "SELECT lead, destination, round, form,
                           (SELECT id FROM leads WHERE number = lead) AS id,
                           (SELECT received_at FROM leads WHERE number = lead) AS received_at
                       FROM deliveries WHERE state || '' = 'pending' AND (lead, destination) > ($1, $2)
                           AND (SELECT received_at FROM leads WHERE number = lead) <= $4
                       ORDER BY lead, destination LIMIT $3";
        let delivered = "SELECT lead, ended_at, attempts FROM deliveries
                         WHERE destination = $1 AND round = $2 AND state || '' = 'delivered' AND lead = (
                             SELECT number FROM leads WHERE form = $3 AND id = $4 AND received_at = $5)";
        // Without this bound, leads that keep arriving could keep the loop going.
        let as_of = self.copy().as_of;
        let mut next = sql!(pending, 0_i64, "", BATCH_ROWS, as_of);
        loop {
            let page: Vec<Pending> = self.store.read(next).await?;
            let Some(last) = page.last() else {
                return Ok(());
            };
            next = sql!(pending, last.lead, &*last.destination, BATCH_ROWS, as_of);
            let mut finished = Vec::new();
            for ours in &page {
                let query = sql!(
                    delivered,
                    &*ours.destination,
                    ours.round,
                    &*ours.form,
                    &*ours.id,
                    ours.received_at
                );
                let theirs = self.copy().source.read(query).await?.pop();
                finished.extend(theirs.map(|theirs| (ours, theirs)));
            }
            if !finished.is_empty() {
                self.finish(&finished).await?;
                let_others_write().await;
            }
        }
    }

    async fn finish(&self, finished: &[(&Pending, Delivered)]) -> Result<()> {
        let source = &self.copy().source;
        let attempts = Columns::of(source, "attempts").await?;
        let update = "UPDATE deliveries
                      SET state = 'delivered', ended_at = $4, lease_token = NULL, error = NULL,
                          attempts = CASE WHEN attempts < $5 THEN $5 ELSE attempts END
                      WHERE lead = $1 AND destination = $2 AND round = $3 AND state || '' = 'pending'";
        let mut tx = self.store.begin().await?;
        for (ours, theirs) in finished {
            let update = sql!(
                update,
                ours.lead,
                &*ours.destination,
                ours.round,
                theirs.ended_at,
                theirs.attempts
            );
            if tx.run(update).await? > 0 {
                let numbers = [(theirs.lead, ours.lead)].into();
                self.add_dependent_rows(&mut tx, &attempts, &numbers, None)
                    .await?;
            }
        }
        tx.commit().await
    }
}
