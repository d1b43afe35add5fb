//! Deliveries that the store has not made, and that a later copy of it has made or cancelled.

use anyhow::Result;
use jiff::Timestamp;

use super::Restore;
use super::rows::Columns;
use crate::store::db::connections::let_others_write;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::leads::verdict::end_holds;

const BATCH_ROWS: usize = 200;

struct Unsent {
    lead: i64,
    destination: String,
    round: i64,
    queued_at: Timestamp,
    form: String,
    id: Vec<u8>,
    received_at: Timestamp,
}

from_row!(Unsent {
    lead,
    destination,
    round,
    queued_at,
    form,
    id,
    received_at
});

struct Ended {
    lead: i64,
    round: i64,
    state: String,
    cancelled_as_junk: bool,
    ended_at: Option<i64>,
    attempts: i64,
}

from_row!(Ended {
    lead,
    round,
    state,
    cancelled_as_junk,
    ended_at,
    attempts
});

impl Restore<'_> {
    /// The store has these from an older copy, and would send them again. A lead that came to each
    /// store by itself has another time, and a resend that the copy lacks has a later round.
    /// Returns the leads of those that it finished.
    pub(super) async fn finish_deliveries(&self) -> Result<Vec<i64>> {
        let unsent = "SELECT lead, destination, round, queued_at, form,
                           (SELECT id FROM leads WHERE number = lead) AS id,
                           (SELECT received_at FROM leads WHERE number = lead) AS received_at
                       FROM deliveries WHERE state || '' IN ('pending', 'failed', 'held', 'cancelled') AND (lead, destination) > ($1, $2)
                           AND (SELECT received_at FROM leads WHERE number = lead) <= $4
                       ORDER BY lead, destination LIMIT $3";
        let ended = "SELECT lead, round, state, cancelled_as_junk, ended_at, attempts FROM deliveries
                         WHERE destination = $1 AND round >= $2
                             AND (state || '' = 'delivered' OR state || '' = 'cancelled' AND ended_at > $6) AND lead = (
                             SELECT number FROM leads WHERE form = $3 AND id = $4 AND received_at = $5)";
        // Without this bound, leads that keep arriving could keep the loop going.
        let as_of = self.copy().as_of;
        let mut next = sql!(unsent, 0_i64, "", BATCH_ROWS, as_of);
        let mut leads = Vec::new();
        loop {
            let page: Vec<Unsent> = self.store.read(next).await?;
            let Some(last) = page.last() else {
                return Ok(leads);
            };
            next = sql!(unsent, last.lead, &*last.destination, BATCH_ROWS, as_of);
            let mut finished = Vec::new();
            for ours in &page {
                let query = sql!(
                    ended,
                    &*ours.destination,
                    ours.round,
                    &*ours.form,
                    &*ours.id,
                    ours.received_at,
                    ours.queued_at
                );
                let theirs = self.copy().source.read(query).await?.pop();
                finished.extend(theirs.map(|theirs| (ours, theirs)));
            }
            if !finished.is_empty() {
                leads.extend(self.finish(&finished).await?);
                let_others_write().await;
            }
        }
    }

    async fn finish(&self, finished: &[(&Unsent, Ended)]) -> Result<Vec<i64>> {
        let source = &self.copy().source;
        let attempts = Columns::of(source, "attempts").await?;
        let update = "UPDATE deliveries
                      SET state = $6, cancelled_as_junk = $7, ended_at = $4, round = $8, lease_token = NULL, error = NULL,
                          attempts = CASE WHEN attempts < $5 THEN $5 ELSE attempts END
                      WHERE lead = $1 AND destination = $2 AND round = $3
                          AND state || '' IN ('pending', 'failed', 'held', 'cancelled')
                          AND (state <> $6 OR cancelled_as_junk > $7)";
        let mut leads = Vec::new();
        let mut tx = self.store.begin().await?;
        for (ours, theirs) in finished {
            let update = sql!(
                update,
                ours.lead,
                &*ours.destination,
                ours.round,
                theirs.ended_at,
                theirs.attempts,
                &*theirs.state,
                theirs.cancelled_as_junk,
                theirs.round
            );
            if tx.run(update).await? > 0 {
                let numbers = [(theirs.lead, ours.lead)].into();
                self.add_dependent_rows(&mut tx, &attempts, &numbers, None)
                    .await?;
                leads.push(ours.lead);
            }
        }
        tx.commit().await.map(|()| leads)
    }

    /// For a copy of an older format, which may not say when a lead was released. It comes after
    /// the copy's verdicts, since a decision made now would beat them.
    pub(super) async fn end_holds(&self, leads: &[i64]) -> Result<()> {
        for batch in leads.chunks(BATCH_ROWS) {
            let mut tx = self.store.begin().await?;
            end_holds(&mut tx, batch).await?;
            tx.commit().await?;
            let_others_write().await;
        }
        Ok(())
    }
}
