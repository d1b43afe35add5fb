//! What an operator does to deliveries: retrying, cancelling and resending.

use anyhow::Result;
use jiff::Timestamp;

use super::State;
use crate::problem::incident::Outcome;
use crate::store::db::connections::let_others_write;
use crate::store::db::sql::{Sql, sql};
use crate::store::endings;
use crate::store::leads::IS_STORED;
use crate::store::leads::verdict::{end_holds, unmark};
use crate::store::{DeliveryFilter, Store};
use crate::support::name::Name;

const BATCH_ROWS: usize = 1000;

/// The start of a statement that cancels at the time `$1`. An attempt that is running keeps its lease,
/// so that its outcome is recorded.
pub(in crate::store) const CANCEL: &str =
    "UPDATE deliveries SET state = 'cancelled', ended_at = $1";

/// The start of a statement that queues afresh at the time `$1`. An attempt that is still running
/// keeps its lease, so that no second one starts beside it.
pub(in crate::store) const REQUEUE: &str = "UPDATE deliveries
    SET state = 'pending', queued_at = $1, waiting_since = NULL, ended_at = NULL, cancelled_as_junk = 0,
        attempts_before = attempts, next_at = CASE WHEN lease_token IS NULL THEN 0 ELSE next_at END";

impl Store {
    /// Queues failed deliveries again and makes waiting ones due. Each starts its backoff and its
    /// `give_up_after` afresh. A cancelled one is taken only if its lead is named.
    pub async fn retry(&self, filter: &DeliveryFilter) -> Result<u64> {
        let mut states = vec![State::Pending, State::Failed];
        if !filter.leads.is_empty() || filter.lead_id.is_some() {
            states.push(State::Cancelled);
        }
        let requeue = format!("{REQUEUE}, error = CASE WHEN state <> 'cancelled' THEN error END");
        let now = Timestamp::now();
        let mut total = 0;
        for (state, destination) in self.ranges(&states, filter).await? {
            // What this call has queued has `queued_at = now`, and is not taken a second time.
            let mut condition = sql!("queued_at <> $1", now);
            if state == State::Pending {
                condition = condition.then(" AND lease_token IS NULL AND next_at > 0");
            }
            let update = sql!(requeue.as_str(), now);
            total += self
                .edit(update, state, &destination, filter.narrow(condition))
                .await?;
            let nudge = "UPDATE destinations SET nudged = 1, paused_until = NULL WHERE name = $1";
            self.write(sql!(nudge, &destination)).await?;
            self.waker(&destination).notify_one();
        }
        Ok(total)
    }

    /// Gives up on pending, failed and held deliveries. An attempt that is running may still
    /// arrive.
    pub async fn cancel(&self, filter: &DeliveryFilter) -> Result<u64> {
        let cancel =
            format!("{CANCEL}, cancelled_as_junk = CASE WHEN state = 'held' THEN 1 ELSE 0 END");
        let mut total = 0;
        for (state, destination) in self.ranges(&State::UNFINISHED, filter).await? {
            let range = sql!(
                "state = $1 AND destination = $2",
                state.as_str(),
                &destination
            );
            self.write(endings::of_deliveries(
                Outcome::GaveUp,
                filter.narrow(range),
            ))
            .await?;
            let update = sql!(cancel.as_str(), Timestamp::now());
            total += self
                .edit(update, state, &destination, filter.narrow(sql!("TRUE")))
                .await?;
        }
        Ok(total)
    }

    /// Queues `leads` for `destination` as new messages, except those already pending there.
    /// None of them is junk afterwards. A confirmation does not make a lead routed.
    pub async fn resend(
        &self,
        leads: &[i64],
        destination: &Name,
        is_confirmation: bool,
    ) -> Result<u64> {
        let now = Timestamp::now();
        let of_leads = |statement: Sql| statement.list(leads.iter().copied());
        // An attempt that is still running is this resend, and goes on under its own message's id.
        let again = format!(
            "{REQUEUE}, error = NULL,
                 round = CASE WHEN lease_token IS NULL THEN round + 1 ELSE round END,
                 progress = CASE WHEN lease_token IS NOT NULL THEN progress END
             WHERE destination = $2 AND state <> 'pending' AND lead IN "
        );
        let first = format!(
            "INSERT INTO deliveries (lead, destination, form, client, queued_at)
             SELECT number, $2, form, client, $1 FROM leads WHERE {IS_STORED} AND number IN "
        );
        // The lock keeps a replica from removing a lead without its new delivery.
        let first = of_leads(sql!(first, now, destination))
            .then(self.connector.dialect.for_update)
            .then(" ON CONFLICT DO NOTHING");
        let mut tx = self.begin().await?;
        self.lock_deliveries(&mut tx, leads).await?;
        let queued = tx.run(of_leads(sql!(again, now, destination))).await? + tx.run(first).await?;
        unmark(&mut tx, leads).await?;
        end_holds(&mut tx, leads).await?;
        if !is_confirmation {
            let routed =
                "UPDATE leads SET unrouted_at = NULL WHERE unrouted_at + 0 > 0 AND number IN ";
            tx.run(of_leads(sql!(routed))).await?;
        }
        tx.commit().await?;
        self.waker(destination).notify_one();
        let_others_write().await;
        Ok(queued)
    }

    /// Work goes one state and one destination at a time, so that each search is a range of the index.
    async fn ranges(
        &self,
        states: &[State],
        filter: &DeliveryFilter,
    ) -> Result<Vec<(State, Name)>> {
        let mut ranges = Vec::new();
        for &state in states {
            if filter.state.is_some_and(|wanted| wanted != state) {
                continue;
            }
            // It is listed even if it is empty, since a delivery may fail into it meanwhile.
            if let Some(destination) = &filter.destination {
                ranges.push((state, destination.clone()));
                continue;
            }
            let query = "SELECT DISTINCT destination FROM deliveries WHERE state = $1";
            let destinations: Vec<Name> = self.read(sql!(query, state.as_str())).await?;
            ranges.extend(destinations.into_iter().map(|to| (state, to)));
        }
        Ok(ranges)
    }

    /// Applies `update` in batches, and keeps each lead's verdict true. It waits for rows that a
    /// worker has locked. Returns how many deliveries it changed.
    async fn edit(
        &self,
        update: Sql,
        state: State,
        destination: &Name,
        condition: Sql,
    ) -> Result<u64> {
        let batch = "SELECT lead FROM deliveries WHERE state = $1 AND destination = $2";
        let batch = sql!(batch, state.as_str(), destination)
            .nest(" AND ", condition)
            .bind(" LIMIT ", BATCH_ROWS)
            .then(self.connector.dialect.for_update);
        let update = update
            .bind(" WHERE destination = ", destination)
            .nest(" AND lead IN ", batch)
            .then(" RETURNING lead");
        let mut total = 0;
        loop {
            let mut tx = self.begin().await?;
            let leads: Vec<i64> = tx.fetch(update.clone()).await?;
            if leads.is_empty() {
                return tx.commit().await.map(|()| total);
            }
            match state {
                State::Held => end_holds(&mut tx, &leads).await?,
                State::Cancelled => drop(unmark(&mut tx, &leads).await?),
                _ => {}
            }
            tx.commit().await?;
            total += leads.len() as u64;
            let_others_write().await;
        }
    }
}
