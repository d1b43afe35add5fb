//! Whether a lead is real, held or junk, and changing that.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

use crate::store::Store;
use crate::store::db::connections::{Transaction, let_others_write};
use crate::store::db::sql::{Sql, sql};
use crate::store::db::value::{Column, Value};
use crate::store::deliveries::edits::{CANCEL, REQUEUE};
use crate::store::endings;
use crate::words::{Phrase, phrase};

/// A query's text goes on with a condition on the attempts that reached a destination.
const ARRIVALS: &str =
    "SELECT 1 FROM attempts WHERE attempts.lead = deliveries.lead AND outcome = 'delivered'";

#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Real,
    /// It has a held delivery.
    Held,
    /// It was marked, or all its deliveries were cancelled while they were held.
    Junk,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Column for Verdict {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }
}

/// Why a lead is held.
#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Hold {
    Match,
    Repeat,
    Flood,
    Damage,
    /// It was restored from another installation's copy.
    Sibling,
}

impl Hold {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn phrase(self) -> Phrase {
        match self {
            Self::Match => phrase!("hold-match"),
            Self::Repeat => phrase!("hold-repeat"),
            Self::Flood => phrase!("hold-flood"),
            Self::Sibling => phrase!("hold-sibling"),
            Self::Damage => phrase!("hold-damage"),
        }
    }
}

impl Column for Hold {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }
}

impl Store {
    /// Marks the leads and cancels what is unsent. Returns how many were not junk before.
    /// An attempt that is running may still arrive.
    pub async fn mark_junk(&self, leads: &[i64]) -> Result<u64> {
        let now = Timestamp::now();
        let mut tx = self.begin().await?;
        self.lock_deliveries(&mut tx, leads).await?;
        for ending in endings::of_removed_leads(leads) {
            tx.run(ending).await?;
        }
        let mark = "UPDATE leads SET state = 'junk', decided_at = $1, unrouted_at = NULL
                    WHERE state || '' IN ('real', 'held') AND number IN ";
        let marked = tx.run(sql!(mark, now).list(leads.iter().copied())).await?;
        // A resend of what had arrived is not sent again when the lead is released.
        let cancel = format!(
            "{CANCEL}, cancelled_as_junk = CASE
                 WHEN EXISTS ({ARRIVALS} AND attempts.destination = deliveries.destination)
                 THEN 0 ELSE 1 END
             WHERE state || '' IN ('pending', 'failed', 'held') AND lead IN "
        );
        tx.run(sql!(cancel, now).list(leads.iter().copied()))
            .await?;
        tx.commit().await?;
        let_others_write().await;
        Ok(marked)
    }

    /// Makes the leads real, and queues what their hold or their mark had stopped. A junk lead that
    /// nobody got is routed afresh. Returns how many were held or junk.
    pub async fn release(&self, leads: &[i64]) -> Result<u64> {
        let queue = format!(
            "{REQUEUE}, error = NULL
             WHERE (state || '' = 'held'
                    OR (SELECT state FROM leads WHERE number = lead) = 'junk'
                        AND (cancelled_as_junk = 1 OR state || '' = 'skipped' AND NOT EXISTS ({ARRIVALS})))
                 AND lead IN "
        );
        let mut tx = self.begin().await?;
        self.lock_deliveries(&mut tx, leads).await?;
        tx.run(sql!(queue, Timestamp::now()).list(leads.iter().copied()))
            .await?;
        let released = make_real(&mut tx, leads, sql!("state || '' IN ('held', 'junk')")).await?;
        tx.commit().await?;
        let_others_write().await;
        Ok(released)
    }

    /// Queues nothing. Returns how many were junk.
    pub async fn unmark_junk(&self, leads: &[i64]) -> Result<u64> {
        let mut tx = self.begin().await?;
        let unmarked = unmark(&mut tx, leads).await?;
        tx.commit().await.map(|()| unmarked)
    }

    /// Waits for any replica that is screening these leads, so that the next statement sees the
    /// deliveries that it adds. Every transaction locks deliveries before their leads.
    pub(in crate::store) async fn lock_deliveries(
        &self,
        tx: &mut Transaction<'_>,
        leads: &[i64],
    ) -> Result<()> {
        let lock = sql!("SELECT lead FROM deliveries WHERE lead IN ").list(leads.iter().copied());
        let lock = lock.then(self.connector.dialect.for_update);
        tx.run(lock).await.map(drop)
    }
}

pub(in crate::store) async fn unmark(tx: &mut Transaction<'_>, leads: &[i64]) -> Result<u64> {
    make_real(tx, leads, sql!("state || '' = 'junk'")).await
}

/// For held leads that may just have lost their last held delivery. One whose deliveries were all
/// cancelled while they were held becomes junk, and any other real.
pub(in crate::store) async fn end_holds(tx: &mut Transaction<'_>, leads: &[i64]) -> Result<()> {
    let to_junk = "UPDATE leads SET state = 'junk', decided_at = $1
                   WHERE state || '' = 'held'
                       AND NOT EXISTS (SELECT 1 FROM deliveries WHERE lead = number AND cancelled_as_junk = 0)
                       AND number IN ";
    tx.run(sql!(to_junk, Timestamp::now()).list(leads.iter().copied()))
        .await?;
    let is_free = "state || '' = 'held' AND NOT EXISTS (
                       SELECT 1 FROM deliveries WHERE lead = number AND deliveries.state || '' = 'held')";
    make_real(tx, leads, sql!(is_free)).await.map(drop)
}

/// Returns how many of `leads` met the condition. What stays cancelled of them stays so for good.
async fn make_real(tx: &mut Transaction<'_>, leads: &[i64], condition: Sql) -> Result<u64> {
    let update = "UPDATE leads SET state = 'real', decided_at = $1 WHERE number IN ";
    let update = sql!(update, Timestamp::now()).list(leads.iter().copied());
    let update = update.nest(" AND ", condition).then(" RETURNING number");
    let real: Vec<i64> = tx.fetch(update).await?;
    let count = real.len() as u64;
    if count > 0 {
        let forget =
            "UPDATE deliveries SET cancelled_as_junk = 0 WHERE cancelled_as_junk = 1 AND lead IN ";
        tx.run(sql!(forget).list(real)).await?;
    }
    Ok(count)
}
