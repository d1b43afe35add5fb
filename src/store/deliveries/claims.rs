//! The workers' side of deliveries: claims and leases.

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::{NOW, State};
use crate::store::Store;
use crate::store::db::connections::Transaction;
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

/// Selects the pending deliveries of the destination `$1`.
const PENDING: &str = "SELECT lead FROM deliveries WHERE state = 'pending' AND destination = $1";
const SWEEP_ROWS: usize = 2000;
/// A larger body is read after the claim, so that it does not lengthen the transaction.
const MAX_CLAIMED_BYTES: usize = 16 << 10;

/// What a lane asks for.
pub struct Claim<'a> {
    pub pick: Pick,
    pub lease: Duration,
    /// No further lead is taken once the bodies add up to this.
    pub bytes: usize,
    /// The leads that the lane is still running, though their leases may have ended.
    pub overdue: &'a [i64],
    /// Earlier deliveries are left alone.
    pub queued_from: Option<Timestamp>,
}

#[derive(Clone, Copy)]
pub enum Pick {
    /// Up to this many: those never tried in order of arrival, then retries in order of due time.
    Due(usize),
    NewestUntried,
}

/// A delivery that a worker holds until its lease ends.
pub struct Claimed {
    pub lead: i64,
    pub form: Name,
    pub client: Option<Name>,
    pub id: String,
    pub received_at: Timestamp,
    /// Left out if it is large.
    pub body: Option<Vec<u8>>,
    pub bytes: i64,
    pub token: i64,
    /// The lease of `attempt` ended with no outcome, and this claim is only to record that.
    pub is_cut_off: bool,
    pub attempt: i64,
    /// The attempts since it was queued, retried by hand or resent; this one included.
    pub tries: i64,
    pub round: i64,
    pub queued_at: Timestamp,
    pub progress: Option<String>,
}

from_row!(Claimed {
    lead,
    form,
    client,
    id,
    received_at,
    body,
    bytes,
    token,
    is_cut_off,
    attempt,
    tries,
    round,
    queued_at,
    progress
});

/// A destination that has pending deliveries.
pub struct Waiting {
    pub destination: Name,
    pub is_due: bool,
}

from_row!(Waiting {
    destination,
    is_due
});

struct Waits {
    until_due: Option<Duration>,
    until_resumed: Option<Duration>,
}

from_row!(Waits {
    until_due,
    until_resumed
});

/// One transaction on one destination's queue, so that finishing and claiming share a commit.
pub struct QueueTransaction<'a> {
    pub(in crate::store) store: &'a Store,
    pub(in crate::store) tx: Transaction<'a>,
    pub(in crate::store) destination: &'a Name,
}

impl Store {
    pub async fn begin_on_queue<'a>(
        &'a self,
        destination: &'a Name,
    ) -> Result<QueueTransaction<'a>> {
        Ok(QueueTransaction {
            store: self,
            tx: self.begin().await?,
            destination,
        })
    }

    /// Steps through the index from one destination to the next, so a long queue costs no more.
    pub async fn waiting_destinations(&self) -> Result<Vec<Waiting>> {
        let pending = "FROM deliveries WHERE state = 'pending'";
        let query = format!(
            "WITH RECURSIVE found (name) AS (
                 SELECT (SELECT destination {pending} ORDER BY destination LIMIT 1)
                 UNION ALL
                 SELECT (SELECT destination {pending} AND destination > name ORDER BY destination LIMIT 1)
                 FROM found WHERE name IS NOT NULL)
             SELECT found.name AS destination,
                 CASE WHEN COALESCE(paused_until, 0) <= {NOW}
                     AND (SELECT next_at {pending} AND destination = found.name
                          ORDER BY next_at LIMIT 1) <= {NOW}
                 THEN 1 ELSE 0 END AS is_due
             FROM found LEFT JOIN destinations ON destinations.name = found.name
             WHERE found.name IS NOT NULL"
        );
        self.read(sql!(query)).await
    }

    pub async fn save_progress(
        &self,
        destination: &Name,
        lead: i64,
        token: i64,
        progress: &str,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        let update = "UPDATE deliveries SET progress = $1
                      WHERE lead = $2 AND destination = $3 AND lease_token = $4 RETURNING state";
        let update = sql!(update, progress, lead, destination, token);
        let state: Option<State> = tx.fetch(update).await?.pop();
        tx.commit().await?;
        // A cancelled delivery keeps the step that it has taken, and takes no further one.
        ensure!(state == Some(State::Pending), phrase!("queue-taken-over"));
        Ok(())
    }
}

impl QueueTransaction<'_> {
    pub async fn commit(self) -> Result<()> {
        self.tx.commit().await
    }

    /// Takes a lease on each, and counts an attempt for those that nobody had begun.
    pub async fn claim(&mut self, claim: Claim<'_>) -> Result<Vec<Claimed>> {
        let picked = sql!(PENDING, self.destination);
        let mut picked = picked.filter(" AND queued_at >= ", claim.queued_from);
        if !claim.overdue.is_empty() {
            let overdue = claim.overdue.iter().copied();
            picked = picked.then(" AND lead NOT IN ").list(overdue);
        }
        let (due_in_order, limit) = match claim.pick {
            Pick::Due(limit) => (
                format!("next_at <= {NOW} ORDER BY next_at, queued_at, lead"),
                limit,
            ),
            Pick::NewestUntried => ("next_at = 0 ORDER BY queued_at DESC, lead DESC".into(), 1),
        };
        let unless_paused = format!(
            " AND {due_in_order}
              LIMIT CASE WHEN (SELECT paused_until FROM destinations WHERE name = $1) > {NOW}
              THEN 0 ELSE "
        );
        let picked = picked
            .bind(&unless_paused, limit)
            .then(" END")
            .then(self.store.connector.dialect.skip_locked);

        // RETURNING sees only new values, so a negative token says that there was one before.
        let update = format!(
            ", sized AS (
                 SELECT lead, COALESCE((SELECT length(body) FROM bodies WHERE bodies.lead = picked.lead), 0) AS bytes
                 FROM picked),
              summed AS (SELECT lead, SUM(bytes) OVER (ORDER BY lead) - bytes AS earlier FROM sized)
              UPDATE deliveries SET next_at = {NOW} + $3,
                  lease_token = CASE WHEN lease_token IS NULL THEN $2 ELSE 0 - $2 END,
                  attempts = CASE WHEN lease_token IS NULL THEN attempts + 1 ELSE attempts END
              WHERE destination = $1 AND lead IN (SELECT lead FROM summed WHERE earlier < $5)
              RETURNING lead, form, client, lease_token AS token,
                  CASE WHEN lease_token < 0 THEN 1 ELSE 0 END AS is_cut_off,
                  attempts AS attempt, attempts - attempts_before AS tries, round, queued_at, progress,
                  (SELECT id FROM leads WHERE number = lead) AS id,
                  (SELECT received_at FROM leads WHERE number = lead) AS received_at,
                  COALESCE((SELECT length(body) FROM bodies WHERE bodies.lead = deliveries.lead), 0) AS bytes,
                  (SELECT body FROM bodies
                   WHERE bodies.lead = deliveries.lead AND length(body) <= $4) AS body"
        );
        let token = fastrand::i64(1..);
        let with = "WITH picked AS MATERIALIZED ";
        let statement = sql!(
            with,
            self.destination,
            token,
            claim.lease,
            MAX_CLAIMED_BYTES,
            claim.bytes
        );
        let statement = statement.nest("", picked).then(&update);
        let mut claimed: Vec<Claimed> = self.tx.fetch(statement).await?;
        claimed.sort_by_key(|claimed| (claimed.queued_at, claimed.lead));
        Ok(claimed)
    }

    /// How long until a delivery can be claimed, if any is pending.
    pub async fn next_due(&mut self) -> Result<Option<Duration>> {
        let query = format!(
            "SELECT (SELECT next_at FROM deliveries WHERE state = 'pending' AND destination = $1
                     ORDER BY next_at LIMIT 1) - {NOW} AS until_due,
                    (SELECT paused_until FROM destinations WHERE name = $1) - {NOW} AS until_resumed"
        );
        let waits: Option<Waits> = self.tx.fetch(sql!(query, self.destination)).await?.pop();
        Ok(waits.and_then(|waits| {
            let until_resumed = waits.until_resumed.unwrap_or_default();
            Some(waits.until_due?.max(until_resumed))
        }))
    }

    /// Makes waiting retries due now: those of `leads`, or all.
    pub async fn hasten(&mut self, leads: Option<&[i64]>) -> Result<()> {
        let mut waiting = self.unclaimed().then(&format!(" AND next_at > {NOW}"));
        if let Some(leads) = leads {
            waiting = waiting.then(" AND lead IN ").list(leads.iter().copied());
        }
        let set = sql!(format!("UPDATE deliveries SET next_at = {NOW}"));
        self.update(set, waiting).await
    }

    /// Whatever is due in more than `longest` becomes due in `instead`, claimed or not.
    pub async fn shorten_waits(&mut self, longest: Duration, instead: Duration) -> Result<()> {
        let late = format!("{PENDING} AND next_at > {NOW} + $2");
        let set = format!("UPDATE deliveries SET next_at = {NOW} + $1");
        self.update(sql!(set, instead), sql!(late, self.destination, longest))
            .await
    }

    /// Fails a batch of the waiting deliveries that were queued by `cutoff`.
    pub async fn fail_queued_by(&mut self, cutoff: Timestamp, error: &Phrase) -> Result<()> {
        let set = format!("UPDATE deliveries SET state = 'failed', ended_at = {NOW}, error = $1");
        // Asked for apart, the untried ones are a short range of the index.
        for half in [" AND next_at = 0", " AND next_at > 0"] {
            let expired = self
                .unclaimed()
                .then(half)
                .bind(" AND queued_at <= ", cutoff)
                .bind(" LIMIT ", SWEEP_ROWS);
            self.update(sql!(set.as_str(), error), expired).await?;
        }
        Ok(())
    }

    fn unclaimed(&self) -> Sql {
        sql!(PENDING, self.destination).then(" AND lease_token IS NULL")
    }

    async fn update(&mut self, set: Sql, leads: Sql) -> Result<()> {
        let leads = leads.then(self.store.connector.dialect.skip_locked);
        let update = set
            .bind(" WHERE destination = ", self.destination)
            .nest(" AND lead IN ", leads);
        self.tx.run(update).await.map(drop)
    }
}
