//! Removing leads: on request, by age, and to stay within the memory cap.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::backup_state::want_backup;
use super::retentions::note_expiry;
use crate::config::Location;
use crate::lead::peek_id;
use crate::problem::history::{Entry, Event};
use crate::store::db::connections::{Transaction, let_others_write};
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::store::monitor::history;
use crate::store::queue::columns::is_open;
use crate::store::queue::ranges::note_edit;
use crate::store::{KeptFilter, KeptRequest, Origin, Store};
use crate::words::{Explain, Phrase, phrase};

const BATCH_ROWS: usize = 200;
const MEMORY_CAP_MIB: i64 = 64;

/// How long the id of a removed lead stays a duplicate.
#[derive(Clone, Copy)]
pub(in crate::store) enum Remember {
    ForGood,
    ForDedupeTtl,
}

/// How many were still there.
#[derive(Default)]
pub struct ErasedCounts {
    pub leads: u64,
    pub requests: u64,
}

struct Removed {
    form: String,
    id: Vec<u8>,
    received_at: Timestamp,
}

from_row!(Removed {
    form,
    id,
    received_at
});

impl Store {
    /// Removes leads with their deliveries and attempts, and kept requests. Their ids stay
    /// duplicates.
    pub async fn erase(&self, leads: &[i64], requests: &[KeptRequest]) -> Result<ErasedCounts> {
        let mut erased = ErasedCounts::default();
        let receipt = Entry::new(Event::Erased, "leads", Timestamp::now());
        for batch in leads.chunks(BATCH_ROWS) {
            let mut tx = self.begin().await?;
            let removed = remove(&mut tx, batch, Remember::ForGood).await?;
            let entry = Entry {
                count: removed.cast_signed(),
                ..receipt.clone()
            };
            history::add_up(&mut tx, &entry).await?;
            erased.leads += removed;
            self.mark_erased(&mut tx).await?;
            note_edit(&mut tx).await?;
            tx.commit().await?;
            let_others_write().await;
        }
        for kept in requests {
            let mut tx = self.begin().await?;
            // An unverified request must not be able to block an id.
            if let Some(id) = peek_id(&kept.body).filter(|_| kept.verified) {
                let mark = "INSERT INTO leads (form, id, received_at) VALUES ($1, $2, $3) ON \
                            CONFLICT DO NOTHING";
                tx.run(sql!(mark, &kept.form, id.as_bytes(), kept.received_at))
                    .await?;
            }
            let removed = remove_requests(&mut tx, &[kept.number]).await?;
            erased.requests += removed;
            let entry = Entry {
                requests: removed.cast_signed(),
                ..receipt.clone()
            };
            history::add_up(&mut tx, &entry).await?;
            self.mark_erased(&mut tx).await?;
            tx.commit().await?;
        }
        // Also finishes an earlier erasure that stopped halfway.
        self.scrub().await.explain(phrase!("scrub-left-bytes"))?;
        Ok(erased)
    }

    /// Returns how many requests it removed.
    pub async fn remove_kept(&self, filter: &KeptFilter) -> Result<u64> {
        let batch = filter.apply("SELECT number FROM rejected");
        let batch = batch.bind(" LIMIT ", BATCH_ROWS);
        let mut total = 0;
        loop {
            let mut tx = self.begin().await?;
            let numbers: Vec<i64> = tx.fetch(batch.clone()).await?;
            if numbers.is_empty() {
                return tx.commit().await.map(|()| total);
            }
            total += remove_requests(&mut tx, &numbers).await?;
            self.mark_unscrubbed(&mut tx).await?;
            want_backup(&mut tx).await?;
            tx.commit().await?;
            let_others_write().await;
        }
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
            let removed = remove(&mut tx, &still, Remember::ForDedupeTtl).await?;
            let entry = Entry::expired(&origin.form, removed.cast_signed(), Timestamp::now());
            history::add_up(&mut tx, &entry).await?;
            self.mark_unscrubbed(&mut tx).await?;
            tx.commit().await?;
            total += still.len();
            let_others_write().await;
        }
    }

    /// How many leads `remove_older` would take. A large number is late.
    pub async fn count_older(&self, origin: &Origin, cutoff: Timestamp) -> Result<i64> {
        let count = sql!("SELECT COUNT(*) AS count, CAST(NULL AS BIGINT) AS oldest")
            .nest(" FROM ", finished_before(origin, cutoff));
        Ok(self.recent_total(count.then(" AS old")).await?.count)
    }

    /// Finished or not.
    pub async fn has_leads_before(&self, origin: &Origin, cutoff: Timestamp) -> Result<bool> {
        let any = "SELECT 1 FROM leads WHERE body IS NOT NULL AND received_at < $1";
        let any = sql!(any, cutoff).nest(" AND ", origin.in_sql());
        Ok(!self.read::<i64>(any.then(" LIMIT 1")).await?.is_empty())
    }

    /// Forgets the ids of removed leads that arrived before `cutoff`, except erased ones.
    pub async fn forget_ids(&self, cutoff: Timestamp) -> Result<()> {
        let delete = "DELETE FROM leads WHERE number IN (SELECT number FROM leads WHERE \
                      forget_from < $1 LIMIT $2)";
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
            remove(tx, &oldest, Remember::ForDedupeTtl).await?;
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
    let open = format!(
        "SELECT 1 FROM deliveries WHERE lead = number AND {}",
        is_open()
    );
    sql!("SELECT number FROM leads WHERE body IS NOT NULL").nest(" AND NOT EXISTS ", sql!(open))
}

/// Leaves out those that nobody got, which are still to be resent.
fn finished_before(origin: &Origin, cutoff: Timestamp) -> Sql {
    finished()
        .then(" AND NOT EXISTS (SELECT 1 FROM skips WHERE lead = number)")
        .nest(" AND ", origin.in_sql())
        .bind(" AND received_at < ", cutoff)
}

/// Remembers each by its body's digest, since a stranger can choose its id. Returns how many were
/// still there.
pub(in crate::store) async fn remove_requests(
    tx: &mut Transaction<'_>,
    numbers: &[i64],
) -> Result<u64> {
    let remember = "INSERT INTO removed_requests (digest, at)
                    SELECT DISTINCT digest, $1 FROM rejected WHERE number IN ";
    let remember = sql!(remember, Timestamp::now())
        .list(numbers.iter().copied())
        .then(" ON CONFLICT (digest) DO UPDATE SET at = excluded.at");
    tx.run(remember).await?;
    let delete = sql!("DELETE FROM rejected WHERE number IN ");
    tx.run(delete.list(numbers.iter().copied())).await
}

/// Returns how many of the leads were still there.
pub(in crate::store) async fn remove(
    tx: &mut Transaction<'_>,
    leads: &[i64],
    remember: Remember,
) -> Result<u64> {
    if leads.is_empty() {
        return Ok(0);
    }
    // Deliveries go first: a worker that is finishing one then cannot add an attempt behind us.
    let tables: &[&str] = match remember {
        Remember::ForGood => &[
            "deliveries",
            "attempts",
            "screenings",
            "junk",
            "confirmations",
            "skips",
        ],
        // A lead that nobody got is still a loss when the memory cap has taken it.
        Remember::ForDedupeTtl => &["deliveries", "attempts", "screenings", "junk"],
    };
    for table in tables {
        tx.run(sql!(format!("DELETE FROM {table} WHERE lead IN ")).list(leads.iter().copied()))
            .await?;
    }
    if matches!(remember, Remember::ForDedupeTtl) {
        note_expiry(tx, leads).await?;
    }
    // Deleted and inserted anew, because SQLite frees no page for rows that only shrink.
    let delete =
        sql!("DELETE FROM leads WHERE body IS NOT NULL AND number IN ").list(leads.iter().copied());
    let removed: Vec<Removed> = tx
        .fetch(delete.then(" RETURNING form, id, received_at"))
        .await?;
    if removed.is_empty() {
        return Ok(0);
    }
    let markers = removed.iter().map(|lead| {
        let forget_from = matches!(remember, Remember::ForDedupeTtl).then_some(lead.received_at);
        [
            lead.form.as_str().into(),
            lead.id.as_slice().into(),
            lead.received_at.into(),
            forget_from.into(),
        ]
    });
    tx.run(sql!("INSERT INTO leads (form, id, received_at, forget_from)").values(markers))
        .await?;

    let mut newest = BTreeMap::new();
    for lead in &removed {
        let known = newest.entry(lead.form.as_str()).or_insert(lead.received_at);
        *known = lead.received_at.max(*known);
    }
    for (form, at) in newest {
        tx.run(sql!(
            "UPDATE forms SET heard_at = $2 WHERE name = $1 AND heard_at < $2",
            form,
            at
        ))
        .await?;
    }
    Ok(removed.len() as u64)
}
