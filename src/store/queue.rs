//! The workers' side of deliveries: claims, leases and outcomes.

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::leads::StoredLead;
use super::sql::{Sql, sql};
use super::{Attempt, State, Store, Transaction};
use crate::name::Name;

const NOW: &str = "(SELECT now FROM clock)";
const SWEEP_ROWS: usize = 2000;

/// A delivery that a worker holds until its lease ends.
pub struct Claimed {
    pub lead: StoredLead,
    pub token: i64,
    pub attempt: i64,
    pub round: i64,
    pub queued_at: Timestamp,
    pub progress: Option<String>,
}

pub struct Finished {
    pub lead: i64,
    pub token: i64,
    pub state: State,
    /// Until the next attempt, if the state is pending.
    pub wait: Duration,
    pub attempt: Attempt,
}

#[derive(Clone, Copy)]
pub enum Pick {
    /// Up to this many: those never tried in order of arrival, then retries in order of due time.
    Due(usize),
    NewestUntried,
}

/// One transaction on one destination's queue, so that finishing and claiming share a commit.
pub struct Turn<'a> {
    tx: Transaction<'a>,
    destination: &'a Name,
    skip_locked: &'static str,
}

impl Store {
    pub async fn turn<'a>(&'a self, destination: &'a Name) -> Result<Turn<'a>> {
        Ok(Turn {
            tx: self.begin().await?,
            destination,
            skip_locked: self.connector.dialect.skip_locked,
        })
    }

    pub async fn save_progress(
        &self,
        destination: &Name,
        lead: i64,
        token: i64,
        progress: &str,
    ) -> Result<()> {
        let update = "UPDATE deliveries SET progress = $1 WHERE lead = $2 AND destination = $3 AND claim = $4";
        let saved = self
            .write(sql!(update, progress, lead, destination, token))
            .await?;
        ensure!(
            saved == 1,
            "the delivery was erased or taken over meanwhile"
        );
        Ok(())
    }
}

impl Turn<'_> {
    pub async fn commit(self) -> Result<()> {
        self.tx.commit().await
    }

    /// Counts an attempt for each and takes a lease. An expired lease is due like any retry.
    pub async fn claim(&mut self, pick: Pick, lease: Duration) -> Result<Vec<Claimed>> {
        let (due, order, limit) = match pick {
            Pick::Due(limit) => (format!("<= {NOW}"), "due_at, queued_at, lead", limit),
            Pick::NewestUntried => ("= 0".to_owned(), "queued_at DESC, lead DESC", 1),
        };
        let token = fastrand::i64(..);
        let skip_locked = self.skip_locked;
        let claim = format!(
            "WITH picked AS MATERIALIZED (
                 SELECT lead FROM deliveries
                 WHERE state = 'pending' AND destination = $1 AND due_at {due}
                 ORDER BY {order}
                 LIMIT CASE WHEN (SELECT paused_until FROM destinations WHERE name = $1) > {NOW} THEN 0 ELSE $2 END
                 {skip_locked})
             UPDATE deliveries SET claim = $3, attempts = attempts + 1, due_at = {NOW} + $4
             WHERE destination = $1 AND lead IN (SELECT lead FROM picked)
             RETURNING lead, attempts, round, queued_at, progress,
                 (SELECT form FROM leads WHERE number = lead),
                 (SELECT received_at FROM leads WHERE number = lead),
                 (SELECT body FROM leads WHERE number = lead)"
        );
        let rows = self
            .tx
            .fetch(sql!(claim, self.destination, limit, token, lease))
            .await?;
        let claimed = rows.into_iter().map(
            |(number, attempt, round, queued_at, progress, form, received_at, body)| {
                let lead = StoredLead::from_row((number, form, received_at, body));
                Claimed {
                    lead,
                    token,
                    attempt,
                    round,
                    queued_at,
                    progress,
                }
            },
        );
        let mut claimed: Vec<Claimed> = claimed.collect();
        claimed.sort_by_key(|claimed| (claimed.queued_at, claimed.lead.number));
        Ok(claimed)
    }

    /// Records the outcomes whose claim still stands. A worker that outlived its lease, or whose
    /// lead was erased, changes nothing.
    pub async fn finish(&mut self, finished: &[&Finished]) -> Result<()> {
        if finished.is_empty() {
            return Ok(());
        }
        let rows = finished.iter().map(|done| {
            let error = matches!(done.state, State::Pending | State::Failed)
                .then_some(done.attempt.summary.as_str());
            [
                done.lead.into(),
                done.token.into(),
                done.state.as_str().into(),
                done.wait.into(),
                error.into(),
            ]
        });
        let update = sql!("WITH done (number, token, outcome, wait, problem) AS (")
            .values(rows)
            .then(&format!(") UPDATE deliveries SET state = outcome, due_at = {NOW} + wait, claim = NULL, error = problem"))
            .bind(" FROM done WHERE lead = number AND claim = token AND destination = ", self.destination)
            // Said twice, or PostgreSQL reads the whole table for the join.
            .then(" AND lead IN ")
            .list(finished.iter().map(|done| done.lead))
            .then(" RETURNING lead");
        let standing: Vec<i64> = self.tx.fetch(update).await?;
        if standing.is_empty() {
            return Ok(());
        }
        let rows = finished
            .iter()
            .filter(|done| standing.contains(&done.lead))
            .map(|Finished { lead, attempt, .. }| {
                [
                    (*lead).into(),
                    self.destination.into(),
                    attempt.number.into(),
                    attempt.at.into(),
                    attempt.duration_ms.into(),
                    attempt.outcome.as_str().into(),
                    attempt.summary.as_str().into(),
                    attempt.reply.as_bytes().into(),
                ]
            });
        let insert = sql!(
            "INSERT INTO attempts (lead, destination, number, at, duration, outcome, summary, reply)"
        );
        self.tx
            .run(insert.values(rows).then(" ON CONFLICT DO NOTHING"))
            .await
            .map(drop)
    }

    /// How long until a delivery can be claimed, if any is pending.
    pub async fn next_due(&mut self) -> Result<Option<Duration>> {
        let query = format!(
            "SELECT (SELECT MIN(due_at) FROM deliveries WHERE state = 'pending' AND destination = $1) - {NOW},
                    (SELECT paused_until FROM destinations WHERE name = $1) - {NOW}"
        );
        let waits: Vec<(Option<Duration>, Option<Duration>)> =
            self.tx.fetch(sql!(query, self.destination)).await?;
        Ok(waits
            .first()
            .and_then(|&(due, paused)| due.and(due.max(paused))))
    }

    /// Makes waiting retries due now: those of `leads`, or all.
    pub async fn hasten(&mut self, leads: Option<&[i64]>) -> Result<()> {
        let update = self
            .update_pending(&format!("due_at = {NOW}"))
            .then(&format!(" AND due_at > {NOW}"));
        let update = match leads {
            Some(leads) => update.then(" AND lead IN ").list(leads.iter().copied()),
            None => update,
        };
        self.tx
            .run(update.then(self.skip_locked).then(")"))
            .await
            .map(drop)
    }

    /// Fails deliveries queued before `cutoff`, which a destination that is down keeps from their turn.
    pub async fn give_up(&mut self, cutoff: Timestamp) -> Result<u64> {
        let mut failed = 0;
        // Apart, each half is a short range of the index.
        for due in [" AND due_at = 0", " AND due_at > 0"] {
            let set = "state = 'failed', error = 'the destination was down until give_up_after'";
            let update = self
                .update_pending(set)
                .then(due)
                .bind(" AND queued_at <= ", cutoff);
            failed += self
                .tx
                .run(
                    update
                        .bind(" LIMIT ", SWEEP_ROWS)
                        .then(self.skip_locked)
                        .then(")"),
                )
                .await?;
        }
        Ok(failed)
    }

    /// Ends inside the subquery that picks the unclaimed rows.
    fn update_pending(&self, set: &str) -> Sql {
        let update = format!(
            "UPDATE deliveries SET {set} WHERE destination = $1 AND lead IN (
                 SELECT lead FROM deliveries WHERE state = 'pending' AND destination = $1 AND claim IS NULL"
        );
        sql!(update, self.destination)
    }

    /// `failing` is false for an error that was one lead's own.
    pub async fn note_error(&mut self, error: &str, at: Timestamp, failing: bool) -> Result<()> {
        let upsert = "INSERT INTO destinations (name, last_error, last_error_at, failing_since) VALUES ($1, $2, $3, $4)
                      ON CONFLICT (name) DO UPDATE SET last_error = $2, last_error_at = $3,
                          failing_since = COALESCE(destinations.failing_since, $4)";
        self.tx
            .run(sql!(
                upsert,
                self.destination,
                error,
                at,
                failing.then_some(at)
            ))
            .await
            .map(drop)
    }

    pub async fn note_success(&mut self) -> Result<()> {
        let update = "UPDATE destinations SET failing_since = NULL WHERE name = $1 AND failing_since IS NOT NULL";
        self.tx.run(sql!(update, self.destination)).await.map(drop)
    }

    /// Stops every replica's claims for `wait`, unless a longer pause stands.
    pub async fn pause(&mut self, wait: Duration) -> Result<()> {
        let update = format!(
            "INSERT INTO destinations (name, paused_until) VALUES ($1, {NOW} + $2)
             ON CONFLICT (name) DO UPDATE SET paused_until = excluded.paused_until
             WHERE COALESCE(destinations.paused_until, 0) < excluded.paused_until"
        );
        self.tx
            .run(sql!(update, self.destination, wait))
            .await
            .map(drop)
    }

    /// Whether the operator has asked for a retry since the last call.
    pub async fn take_nudge(&mut self) -> Result<bool> {
        Ok(self
            .tx
            .run(sql!(
                "UPDATE destinations SET nudged = 0 WHERE name = $1 AND nudged = 1",
                self.destination
            ))
            .await?
            > 0)
    }

    pub async fn resume(&mut self) -> Result<()> {
        self.tx
            .run(sql!(
                "UPDATE destinations SET paused_until = NULL WHERE name = $1",
                self.destination
            ))
            .await
            .map(drop)
    }
}
