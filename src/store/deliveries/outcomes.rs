//! Recording what became of attempts.

use std::time::Duration;

use anyhow::Result;

use super::claims::QueueTransaction;
use super::{AttemptOutcome, NOW};
use crate::store::Attempt;
use crate::store::db::sql::sql;
use crate::support::name::Name;

/// Of each delivery.
const KEPT_ATTEMPTS: i64 = 20;

pub struct Finished {
    pub lead: i64,
    pub id: String,
    pub token: i64,
    pub round: i64,
    /// `when` has skipped it.
    pub is_unwanted: bool,
    /// Until the next attempt, if there is one.
    pub wait: Duration,
    pub attempt: Attempt,
}

impl QueueTransaction<'_> {
    /// Records each attempt, unless its lead is gone. `confirmations` are the destinations that write
    /// to the visitor.
    pub async fn finish(&mut self, finished: &[&Finished], confirmations: &[&Name]) -> Result<()> {
        if finished.is_empty() {
            return Ok(());
        }
        let settled = self.settle(finished).await?;
        let mut recorded = Vec::new();
        let mut unwanted = Vec::new();
        for &done in finished {
            let is_settled = settled.contains(&done.lead);
            if is_settled && done.is_unwanted {
                unwanted.push(done.lead);
            }
            if is_settled || self.settle_overtaken(done).await? {
                recorded.push(done);
            }
        }
        self.store
            .note_unrouted(&mut self.tx, &unwanted, confirmations)
            .await?;
        self.add_attempts(&recorded).await
    }

    /// Gives each delivery that is pending under its attempt's lease that attempt's outcome. Returns
    /// their leads.
    async fn settle(&mut self, finished: &[&Finished]) -> Result<Vec<i64>> {
        let rows = finished.iter().map(|done| {
            let Attempt {
                outcome, summary, ..
            } = &done.attempt;
            [
                done.lead.into(),
                done.token.into(),
                outcome.state().as_str().into(),
                done.wait.into(),
                outcome.is_error().then_some(summary).into(),
            ]
        });
        let update = format!(
            " UPDATE deliveries
              SET state = outcome, error = summary, lease_token = NULL, next_at = {NOW} + wait,
                  ended_at = CASE WHEN outcome <> 'pending' THEN {NOW} END
              FROM done WHERE lead = number AND lease_token = token AND state || '' = 'pending'"
        );
        let update = sql!("WITH done (number, token, outcome, wait, summary)")
            .nest(" AS ", sql!("").values(rows))
            .then(&update)
            .bind(" AND destination = ", self.destination)
            // Repeating the keys prevents a plan, cached while the queue was empty, that reads all
            // of the destination's rows for the join.
            .then(" AND lead IN ")
            .list(finished.iter().map(|done| done.lead))
            .then(" RETURNING lead");
        self.tx.fetch(update).await
    }

    /// For an attempt whose delivery was cancelled while it ran, or whose lease ran out. A success
    /// still makes it delivered, and nothing else changes its state. Returns whether it is still there.
    async fn settle_overtaken(&mut self, done: &Finished) -> Result<bool> {
        // In a store that was replaced meanwhile, the number may be another lead's.
        let delivery =
            "lead = $1 AND destination = $2 AND (SELECT id FROM leads WHERE number = $1) = $3";
        let delivery = sql!(delivery, done.lead, self.destination, done.id.as_bytes());
        let end_lease = "UPDATE deliveries SET lease_token = NULLIF(lease_token, $1)";
        let end_lease = sql!(end_lease, done.token).nest(" WHERE ", delivery.clone());
        let is_there = self.tx.run(end_lease).await? > 0;
        if done.attempt.outcome == AttemptOutcome::Delivered {
            let deliver = format!(
                "UPDATE deliveries SET state = 'delivered', ended_at = {NOW}, error = NULL,
                     lease_token = NULL, cancelled_as_junk = 0
                 WHERE round = $1 AND state <> 'held'"
            );
            let deliver = sql!(deliver, done.round).nest(" AND ", delivery);
            self.tx.run(deliver).await?;
        }
        Ok(is_there)
    }

    /// A success replaces the note that its attempt was cut off.
    async fn add_attempts(&mut self, finished: &[&Finished]) -> Result<()> {
        if finished.is_empty() {
            return Ok(());
        }
        let rows = finished.iter().map(|Finished { lead, attempt, .. }| {
            [
                (*lead).into(),
                self.destination.into(),
                attempt.number.into(),
                attempt.at.into(),
                attempt.duration_ms.into(),
                attempt.outcome.as_str().into(),
                (&attempt.summary).into(),
                attempt.reply.as_bytes().into(),
                attempt.trace.as_ref().into(),
            ]
        });
        let insert = "INSERT INTO attempts (lead, destination, number, at, duration, outcome, summary, reply, trace)";
        let insert = sql!(insert).values(rows).then(
            " ON CONFLICT (lead, destination, number) DO UPDATE
              SET at = excluded.at, duration = excluded.duration, outcome = excluded.outcome,
                  summary = excluded.summary, reply = excluded.reply, trace = excluded.trace
              WHERE excluded.outcome = 'delivered'",
        );
        self.tx.run(insert).await?;
        for Finished { lead, attempt, .. } in finished {
            if attempt.number > KEPT_ATTEMPTS {
                // A success is evidence that the lead has arrived, which junk and a release go by.
                let delete =
                    "DELETE FROM attempts WHERE lead = $1 AND destination = $2 AND number <= $3
                                  AND outcome <> 'delivered'";
                let last = attempt.number - KEPT_ATTEMPTS;
                self.tx
                    .run(sql!(delete, *lead, self.destination, last))
                    .await?;
            }
        }
        Ok(())
    }
}
