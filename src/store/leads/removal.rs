//! Removing leads: on request, by age, and to stay within the memory cap.

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::IS_STORED;
use crate::config::Location;
use crate::lead::peek_id;
use crate::problem::incident::Outcome;
use crate::problem::incident::{Event, Incident};
use crate::store::db::connections::{Transaction, let_others_write};
use crate::store::db::sql::{Sql, sql};
use crate::store::endings;
use crate::store::state::want_backup;
use crate::store::{KeptRequest, Origin, Store, incidents};
use crate::words::{Explain, Phrase, phrase};

const BATCH_ROWS: usize = 200;
const MEMORY_CAP_MIB: i64 = 64;

/// A condition on a lead: it waits for an attempt or for a person, as a held repeat does not.
/// `|| ''` prevents a plan that reads all such deliveries, by the index on `state`, for each lead.
pub(in crate::store) const IS_OPEN: &str = "(leads.state = 'held' AND hold <> 'repeat' OR EXISTS (
    SELECT 1 FROM deliveries WHERE lead = number AND deliveries.state || '' IN ('pending', 'failed')))";

#[derive(Clone, Copy)]
pub(in crate::store) enum Removal {
    /// The id stays a duplicate for good.
    Erasure,
    /// The id stays a duplicate for `dedupe_ttl`.
    Expiry,
}

/// How many were still there.
#[derive(Default)]
pub struct ErasedCounts {
    pub leads: u64,
    pub requests: u64,
}

impl Store {
    /// Removes leads with their deliveries and attempts, and kept requests. Their ids stay
    /// duplicates.
    pub async fn erase(&self, leads: &[i64], requests: &[KeptRequest]) -> Result<ErasedCounts> {
        let mut erased = ErasedCounts::default();
        let receipt = Incident::new(Event::Erased, "leads", Timestamp::now());
        for batch in leads.chunks(BATCH_ROWS) {
            let mut tx = self.begin().await?;
            for ending in endings::of_removed_leads(batch) {
                tx.run(ending).await?;
            }
            let removed = remove(&mut tx, batch, Removal::Erasure).await?;
            let incident = Incident {
                count: removed.cast_signed(),
                ..receipt.clone()
            };
            incidents::add_up(&mut tx, &incident).await?;
            erased.leads += removed;
            self.note_erasure(&mut tx).await?;
            tx.commit().await?;
            let_others_write().await;
        }
        for kept in requests {
            let mut tx = self.begin().await?;
            // An unverified request must not be able to block an id.
            if let Some(id) = peek_id(&kept.body).filter(|_| kept.verified) {
                let block =
                    "INSERT INTO leads (form, id, received_at, state) VALUES ($1, $2, $3, 'erased')
                             ON CONFLICT DO NOTHING";
                tx.run(sql!(block, &kept.form, id.as_bytes(), kept.received_at))
                    .await?;
            }
            let request = sql!("number = $1", kept.number);
            tx.run(endings::of_requests(Outcome::Removed, request))
                .await?;
            let removed = remove_requests(&mut tx, &[kept.number], RequestRemoval::Erasure).await?;
            erased.requests += removed;
            let incident = Incident {
                requests: removed.cast_signed(),
                ..receipt.clone()
            };
            incidents::add_up(&mut tx, &incident).await?;
            self.note_erasure(&mut tx).await?;
            tx.commit().await?;
        }
        // Also finishes an earlier erasure that stopped halfway.
        self.scrub().await.explain(phrase!("scrub-left-bytes"))?;
        Ok(erased)
    }

    /// Returns how many requests it removed.
    pub async fn remove_kept(&self, numbers: &[i64]) -> Result<u64> {
        let mut total = 0;
        for batch in numbers.chunks(BATCH_ROWS) {
            let mut tx = self.begin().await?;
            let requests = sql!("number IN ").list(batch.iter().copied());
            tx.run(endings::of_requests(Outcome::Removed, requests))
                .await?;
            total += remove_requests(&mut tx, batch, RequestRemoval::Clearing).await?;
            self.note_deletion(&mut tx).await?;
            want_backup(&mut tx).await?;
            tx.commit().await?;
            let_others_write().await;
        }
        Ok(total)
    }

    /// Removes the origin's leads from before `cutoff` that wait for nothing and nobody.
    pub async fn remove_older(&self, origin: &Origin, cutoff: Timestamp) -> Result<usize> {
        let mut total = 0;
        loop {
            // The search may pass many unfinished leads, so it is done outside the transaction.
            let old = finished_before(origin, cutoff);
            let old: Vec<i64> = self.read(old.bind(" LIMIT ", BATCH_ROWS)).await?;
            if old.is_empty() {
                return Ok(total);
            }
            let mut tx = self.begin().await?;
            let still = finished()
                .then(" AND number IN ")
                .list(old)
                .then(self.connector.dialect.skip_locked);
            let still: Vec<i64> = tx.fetch(still).await?;
            let removed = remove(&mut tx, &still, Removal::Expiry).await?;
            let incident = Incident::expired(
                &origin.form,
                origin.client.as_ref(),
                removed.cast_signed(),
                Timestamp::now(),
            );
            incidents::add_up(&mut tx, &incident).await?;
            self.note_deletion(&mut tx).await?;
            tx.commit().await?;
            total += still.len();
            let_others_write().await;
        }
    }

    /// How many leads `remove_older` would take.
    pub async fn count_older(&self, origin: &Origin, cutoff: Timestamp) -> Result<i64> {
        let count = sql!("SELECT COUNT(*)").nest(" FROM ", finished_before(origin, cutoff));
        Ok(self.read(count.then(" AS old")).await?.pop().unwrap_or(0))
    }

    /// Counts unfinished leads too.
    pub async fn has_leads_before(&self, origin: &Origin, cutoff: Timestamp) -> Result<bool> {
        let any = format!("SELECT 1 FROM leads WHERE {IS_STORED} AND received_at < $1");
        let any = sql!(any, cutoff).nest(" AND ", origin.in_sql());
        Ok(!self.read::<i64>(any.then(" LIMIT 1")).await?.is_empty())
    }

    /// Forgets the ids of removed leads that arrived before `cutoff`, except erased ones.
    pub async fn forget_ids(&self, cutoff: Timestamp) -> Result<()> {
        let delete = "DELETE FROM leads WHERE number IN (
                          SELECT number FROM leads WHERE forget_from < $1 AND unrouted_at IS NULL LIMIT $2)";
        self.write_in_batches(sql!(delete, cutoff, BATCH_ROWS))
            .await
            .map(drop)
    }

    /// In memory, keeps under the cap: finished leads go first, then unverified requests.
    pub(in crate::store) async fn make_room(&self, tx: &mut Transaction<'_>) -> Result<()> {
        if self.location != Location::Memory {
            return Ok(());
        }
        let full = "SELECT 1 FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()
                    WHERE (page_count - freelist_count) * page_size >= $1";
        while tx.exists(sql!(full, MEMORY_CAP_MIB << 20)).await? {
            let oldest: Vec<i64> = tx
                .fetch(finished().bind(" ORDER BY received_at LIMIT ", BATCH_ROWS))
                .await?;
            remove(tx, &oldest, Removal::Expiry).await?;
            if oldest.is_empty()
                && tx
                    .run(sql!("DELETE FROM rejected WHERE verified = 0"))
                    .await?
                    == 0
            {
                bail!(phrase!(
                    "db-memory-full",
                    size = Phrase::verbatim(MEMORY_CAP_MIB)
                ));
            }
        }
        Ok(())
    }
}

fn finished() -> Sql {
    sql!(format!(
        "SELECT number FROM leads WHERE {IS_STORED} AND NOT {IS_OPEN}"
    ))
}

/// Leaves out those that nobody got, which are still to be resent.
fn finished_before(origin: &Origin, cutoff: Timestamp) -> Sql {
    finished()
        .then(" AND unrouted_at IS NULL")
        .nest(" AND ", origin.in_sql())
        .bind(" AND received_at < ", cutoff)
}

#[derive(PartialEq)]
pub(in crate::store) enum RequestRemoval {
    /// It is never kept again.
    Erasure,
    /// It is kept again if it is sent again.
    Clearing,
}

/// Remembers each by its body's digest, since a stranger can choose its id. Returns how many were
/// still there.
pub(in crate::store) async fn remove_requests(
    tx: &mut Transaction<'_>,
    numbers: &[i64],
    removal: RequestRemoval,
) -> Result<u64> {
    let remember = "INSERT INTO removed_requests (digest, at, is_erased)
                    SELECT DISTINCT digest, CAST($1 AS BIGINT), CAST($2 AS BIGINT) FROM rejected WHERE number IN ";
    let remember = sql!(
        remember,
        Timestamp::now(),
        removal == RequestRemoval::Erasure
    )
    .list(numbers.iter().copied())
    .then(
        " ON CONFLICT (digest) DO UPDATE SET at = excluded.at, is_erased = $2
                WHERE removed_requests.is_erased <= $2",
    );
    tx.run(remember).await?;
    let delete = sql!("DELETE FROM rejected WHERE number IN ");
    tx.run(delete.list(numbers.iter().copied())).await
}

/// Returns how many of the leads were still there.
pub(in crate::store) async fn remove(
    tx: &mut Transaction<'_>,
    leads: &[i64],
    removal: Removal,
) -> Result<u64> {
    if leads.is_empty() {
        return Ok(0);
    }
    let of_leads = |statement: String| sql!(statement).list(leads.iter().copied());
    // Deliveries go first: a worker that is finishing one then cannot add an attempt behind us.
    for table in ["deliveries", "attempts", "bodies"] {
        tx.run(of_leads(format!("DELETE FROM {table} WHERE lead IN ")))
            .await?;
    }
    tx.run(note_newest("heard_at", "is_added = 0", leads))
        .await?;
    let state = match removal {
        Removal::Erasure => {
            tx.run(of_leads("DELETE FROM confirmations WHERE lead IN ".into()))
                .await?;
            "state = 'erased', unrouted_at = NULL"
        }
        // A lead that nobody got is still a loss when the memory cap has taken it.
        Removal::Expiry => {
            tx.run(note_newest("expired_up_to", "TRUE", leads)).await?;
            "state = 'expired', forget_from = received_at"
        }
    };
    let strip = format!(
        "UPDATE leads SET {state}, client = NULL, is_test = 0, decided_at = NULL, hold = NULL,
             digest = NULL
         WHERE {IS_STORED} AND number IN "
    );
    let removed = tx.run(of_leads(strip)).await?;
    // A replica may have queued one of them while this waited for its row.
    tx.run(of_leads("DELETE FROM deliveries WHERE lead IN ".into()))
        .await?;
    Ok(removed)
}

/// Moves a column of each of these leads' origins up to the newest that meets the condition.
fn note_newest(column: &str, condition: &str, leads: &[i64]) -> Sql {
    let newest = "SELECT form AS name, COALESCE(client, '') AS owner, MAX(received_at) AS newest
                  FROM leads WHERE state || '' IN ('real', 'held', 'junk') AND number IN ";
    let newest = sql!(newest)
        .list(leads.iter().copied())
        .nest(" AND ", sql!(condition));
    sql!(format!("UPDATE origins SET {column} = newest"))
        .nest(" FROM ", newest.then(" GROUP BY 1, 2"))
        .then(&format!(
            " AS removed WHERE form = name AND client = owner AND COALESCE({column}, 0) < newest"
        ))
}
