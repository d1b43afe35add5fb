//! The workers' side of deliveries: claims and leases.

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::columns::{StoredPhrase, TRIED, UNTRIED};
use crate::store::Store;
use crate::store::db::connections::{REST, Transaction};
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::store::leads::clients::LEAD_CLIENT;
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

pub(in crate::store) const NOW: &str = "(SELECT now FROM clock)";
/// `found` steps through the index from one destination with pending deliveries to the next.
const WITH_PENDING: &str = "WITH RECURSIVE found (name) AS (
    SELECT (SELECT destination FROM deliveries WHERE state = 'pending' ORDER BY destination LIMIT 1)
    UNION ALL
    SELECT (SELECT destination FROM deliveries WHERE state = 'pending' AND destination > name
            ORDER BY destination LIMIT 1)
    FROM found WHERE name IS NOT NULL)";
const SWEEP_ROWS: usize = 2000;

/// A larger body is read after the claim, so that it does not lengthen the transaction.
const MAX_CLAIMED_BYTES: usize = 16 << 10;

/// A delivery that was claimed ahead starts within this time or is given back. A command that erases,
/// junks or cancels rests for longer after its commit, so nothing that it stopped starts after it.
pub const START_WITHIN: Duration = Duration::from_millis(20);
const _: () = assert!(START_WITHIN.as_millis() < REST.as_millis());

/// Of a claimed delivery: it was claimed ahead, and its attempt is not known to have begun.
pub(super) const UNCOUNTED: &str = "attempts = attempts_before";

/// What a lane asks for.
pub struct Claim<'a> {
    pub pick: Pick,
    pub lease: Duration,
    /// The leads that the lane is still running, though their leases may have ended.
    pub overdue: &'a [i64],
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
    token,
    is_cut_off,
    attempt,
    tries,
    round,
    queued_at,
    progress
});

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClaimKey {
    pub lead: i64,
    pub(super) token: i64,
}

impl Claimed {
    pub fn key(&self) -> ClaimKey {
        ClaimKey {
            lead: self.lead,
            token: self.token,
        }
    }
}

/// A destination that has pending deliveries.
#[derive(Clone)]
pub struct Waiting {
    pub destination: Name,
    pub is_due: bool,
}

from_row!(Waiting {
    destination,
    is_due
});

pub(in crate::store) fn select_waiting() -> Sql {
    let query = format!(
        "{WITH_PENDING}
         SELECT found.name AS destination,
             CASE WHEN COALESCE(paused_until, 0) <= {NOW}
                 AND (SELECT due_at FROM deliveries
                      WHERE state = 'pending' AND destination = found.name
                      ORDER BY due_at LIMIT 1) <= {NOW}
             THEN 1 ELSE 0 END AS is_due
         FROM found LEFT JOIN destinations ON destinations.name = found.name
         WHERE found.name IS NOT NULL"
    );
    sql!(query)
}

struct Waits {
    until_due: Option<Duration>,
    until_resumed: Option<Duration>,
}

from_row!(Waits {
    until_due,
    until_resumed
});

#[derive(Clone, Copy)]
pub enum Pick {
    /// Up to this many: those never tried in order of arrival, then retries in order of due time.
    Due(usize),
    NewestUntried,
    /// Up to this many that were never tried, for slots that are not free yet.
    Ahead(usize),
}

/// One transaction on one destination's queue, so that finishing and claiming share a commit.
pub struct QueueTransaction<'a> {
    pub(in crate::store) tx: Transaction<'a>,
    pub(in crate::store) destination: &'a Name,
    skip_locked: &'static str,
}

impl Store {
    pub async fn begin_on_queue<'a>(
        &'a self,
        destination: &'a Name,
    ) -> Result<QueueTransaction<'a>> {
        Ok(QueueTransaction {
            tx: self.begin().await?,
            destination,
            skip_locked: self.connector.dialect.skip_locked,
        })
    }

    /// One statement for all destinations, so that an idle one costs nothing.
    pub async fn waiting_destinations(&self) -> Result<Vec<Waiting>> {
        self.read(select_waiting()).await
    }

    pub async fn save_progress(
        &self,
        destination: &Name,
        lead: i64,
        token: i64,
        progress: &str,
    ) -> Result<()> {
        let update = "UPDATE deliveries SET progress = $1 WHERE lead = $2 AND destination = $3 \
                      AND claim = $4";
        let saved = self
            .write(sql!(update, progress, lead, destination, token))
            .await?;
        ensure!(saved == 1, phrase!("queue-taken-over"));
        Ok(())
    }
}

impl QueueTransaction<'_> {
    pub async fn commit(self) -> Result<()> {
        self.tx.commit().await
    }

    /// Takes a lease on each, and counts an attempt for those that nobody had begun, unless it is
    /// claimed ahead.
    pub async fn claim(&mut self, claim: Claim<'_>) -> Result<Vec<Claimed>> {
        let pending = "SELECT lead FROM deliveries WHERE state = 'pending' AND destination = $1";
        let mut picked = sql!(pending, self.destination);
        if !claim.overdue.is_empty() {
            picked = picked
                .then(" AND lead NOT IN ")
                .list(claim.overdue.iter().copied());
        }
        let (due_in_order, limit) = match claim.pick {
            Pick::Due(limit) => (
                format!("due_at <= {NOW} ORDER BY due_at, queued_at, lead"),
                limit,
            ),
            Pick::Ahead(limit) => (format!("{UNTRIED} ORDER BY queued_at, lead"), limit),
            Pick::NewestUntried => (format!("{UNTRIED} ORDER BY queued_at DESC, lead DESC"), 1),
        };
        let unless_paused = format!(
            " AND {due_in_order}
              LIMIT CASE WHEN (SELECT paused_until FROM destinations WHERE name = $1) > {NOW}
              THEN 0 ELSE "
        );
        let picked = picked
            .bind(&unless_paused, limit)
            .then(" END")
            .then(self.skip_locked);

        let is_new = format!("claim IS NULL OR {UNCOUNTED}");
        let (count, uncounted) = match claim.pick {
            Pick::Ahead(_) => ("attempts_before = attempts".to_owned(), 1),
            _ => (
                format!("attempts = attempts + CASE WHEN {is_new} THEN 1 ELSE 0 END"),
                0,
            ),
        };
        // RETURNING sees only new values, so the sign of the token tells what the old one was.
        let update = format!(
            " UPDATE deliveries SET due_at = {NOW} + $3,
                  claim = CASE WHEN {is_new} THEN $2 ELSE 0 - $2 END, {count}
              WHERE destination = $1 AND lead IN (SELECT lead FROM picked)
              RETURNING lead, claim AS token, CASE WHEN claim < 0 THEN 1 ELSE 0 END AS is_cut_off,
                  attempts + {uncounted} AS attempt, attempts - attempts_before + {uncounted} AS tries,
                  round, queued_at, progress,
                  (SELECT form FROM leads WHERE number = lead) AS form,
                  (SELECT {LEAD_CLIENT} FROM leads WHERE number = lead) AS client,
                  (SELECT id FROM leads WHERE number = lead) AS id,
                  (SELECT received_at FROM leads WHERE number = lead) AS received_at,
                  (SELECT body FROM leads WHERE number = lead AND length(body) <= $4) AS body"
        );
        let token = fastrand::i64(1..);
        let statement = sql!(
            "WITH picked AS MATERIALIZED ",
            self.destination,
            token,
            claim.lease,
            MAX_CLAIMED_BYTES
        );
        let mut claimed: Vec<Claimed> = self
            .tx
            .fetch(statement.nest("", picked).then(&update))
            .await?;
        claimed.sort_by_key(|claimed| (claimed.queued_at, claimed.lead));
        Ok(claimed)
    }

    /// How long until a delivery can be claimed, if any is pending.
    pub async fn next_due(&mut self) -> Result<Option<Duration>> {
        let query = format!(
            "SELECT (SELECT MIN(due_at) FROM deliveries
                     WHERE state = 'pending' AND destination = $1) - {NOW} AS until_due,
                    (SELECT paused_until FROM destinations WHERE name = $1) - {NOW} AS \
             until_resumed"
        );
        let waits: Option<Waits> = self.tx.fetch(sql!(query, self.destination)).await?.pop();
        Ok(waits.and_then(|waits| {
            Some(
                waits
                    .until_due?
                    .max(waits.until_resumed.unwrap_or_default()),
            )
        }))
    }

    /// Makes waiting retries due now: those of `leads`, or all.
    pub async fn hasten(&mut self, leads: Option<&[i64]>) -> Result<()> {
        let mut waiting = self.unclaimed().then(&format!(" AND due_at > {NOW}"));
        if let Some(leads) = leads {
            waiting = waiting.then(" AND lead IN ").list(leads.iter().copied());
        }
        let set = sql!(format!("UPDATE deliveries SET due_at = {NOW}"));
        self.update(set, waiting).await
    }

    /// Whatever is due in more than `longest` becomes due in `instead`, claimed or not.
    pub async fn shorten_waits(&mut self, longest: Duration, instead: Duration) -> Result<()> {
        let select = format!(
            "SELECT lead FROM deliveries
             WHERE state = 'pending' AND destination = $1 AND due_at > {NOW} + $2"
        );
        let set = sql!(
            format!("UPDATE deliveries SET due_at = {NOW} + $1"),
            instead
        );
        self.update(set, sql!(select, self.destination, longest))
            .await
    }

    /// Fails a batch of the waiting deliveries that were queued by `cutoff`.
    pub async fn fail_queued_by(&mut self, cutoff: Timestamp, error: &Phrase) -> Result<()> {
        let error = StoredPhrase::of(error);
        let set = format!(
            "UPDATE deliveries SET state = 'failed', due_at = {NOW}, error = $1, error_phrase = $2"
        );
        let set = sql!(set, error.english(), error.json());
        // Apart, each half is a short range of the index.
        for half in [UNTRIED, TRIED] {
            let expired = self
                .unclaimed()
                .then(" AND ")
                .then(half)
                .bind(" AND queued_at <= ", cutoff)
                .bind(" LIMIT ", SWEEP_ROWS);
            self.update(set.clone(), expired).await?;
        }
        Ok(())
    }

    /// Selects the pending deliveries that no worker holds.
    fn unclaimed(&self) -> Sql {
        let select = "SELECT lead FROM deliveries
                      WHERE state = 'pending' AND destination = $1 AND claim IS NULL";
        sql!(select, self.destination)
    }

    async fn update(&mut self, set: Sql, leads: Sql) -> Result<()> {
        let update = set
            .bind(" WHERE destination = ", self.destination)
            .nest(" AND lead IN ", leads.then(self.skip_locked));
        self.tx.run(update).await.map(drop)
    }
}
