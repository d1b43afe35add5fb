//! Whether a lead is real, held or junk.
//!
//! The verdict is read from the lead's deliveries and its row in `junk`, and is not stored itself.
//! So it is right for whatever an earlier release has written, or writes beside this one.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::store::db::connections::{Transaction, let_others_write};
use crate::store::db::sql::{Sql, sql};
use crate::store::db::value::{Column, Value};
use crate::store::queue::ranges::note_edit;
use crate::store::{Hold, Store};
use crate::support::name::Name;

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

/// The verdict of a row of `leads`, as an expression.
pub(in crate::store) fn verdict() -> String {
    let has_hold = has_hold();
    format!(
        "(SELECT CASE
              WHEN COUNT(CASE WHEN state = 'held' THEN 1 END) > 0 THEN 'held'
              WHEN MIN(CASE WHEN state = 'cancelled' AND {has_hold} THEN 1 ELSE 0 END) = 1
                  OR COALESCE(MAX(queued_at), 0)
                      <= (SELECT at FROM junk WHERE junk.lead = leads.number) THEN 'junk'
              ELSE 'real' END
          FROM deliveries WHERE deliveries.lead = leads.number)"
    )
}

/// Of a delivery. One that is cancelled while it is held keeps the reason in `error`.
pub(in crate::store) fn has_hold() -> String {
    let keys: Vec<&str> = Hold::VARIANTS.iter().map(|hold| hold.key()).collect();
    format!("error IN ('{}')", keys.join("', '"))
}

impl Store {
    /// Marks the leads and cancels what is unsent. Returns how many were not junk before.
    /// An attempt that is running may still arrive.
    pub async fn mark_junk(&self, leads: &[i64]) -> Result<u64> {
        let mut tx = self.begin().await?;
        let leads = with_verdict(&mut tx, leads, "<> 'junk'").await?;
        if leads.is_empty() {
            return tx.commit().await.map(|()| 0);
        }
        let of_leads = |query: Sql| query.then(" lead IN ").list(leads.iter().copied());
        // Waits for a screening that is under way, so that the deliveries it adds are seen below.
        let lock = "UPDATE deliveries SET claim = NULL WHERE destination = $1 AND";
        tx.run(of_leads(sql!(lock, &Name::undecided()))).await?;
        // Another replica's clock may be ahead.
        let newest = of_leads(sql!("SELECT MAX(queued_at) FROM deliveries WHERE"));
        let newest: Option<Timestamp> = tx.fetch(newest).await?.pop().flatten();
        let at = Timestamp::now().max(newest.unwrap_or_default());

        let cancel = "UPDATE deliveries SET state = 'cancelled', claim = NULL, due_at = $1
                      WHERE state || '' IN ('pending', 'failed', 'held') AND";
        tx.run(of_leads(sql!(cancel, at))).await?;
        tx.run(of_leads(sql!("DELETE FROM skips WHERE"))).await?;
        let marks = leads.iter().map(|&lead| [lead.into(), at.into()]);
        let mark = sql!("INSERT INTO junk (lead, at)")
            .values(marks)
            .then(" ON CONFLICT (lead) DO UPDATE SET at = excluded.at");
        let marked = tx.run(mark).await?;
        note_edit(&mut tx).await?;
        tx.commit().await?;
        let_others_write().await;
        Ok(marked)
    }

    /// Makes the leads real, and queues what their hold or their mark had stopped. Returns how many
    /// were held or junk.
    pub async fn release(&self, leads: &[i64]) -> Result<u64> {
        let queue = "UPDATE deliveries SET state = 'pending', due_at = 0, queued_at = $1,
                         attempts_before = attempts, error = NULL";
        let queue = sql!(queue, Timestamp::now());
        let mut tx = self.begin().await?;
        let junk = with_verdict(&mut tx, leads, "= 'junk'").await?;
        if !junk.is_empty() {
            let stopped = format!(" WHERE ({}) AND lead IN ", stopped_as_junk());
            let stopped = queue.clone().then(&stopped).list(junk.iter().copied());
            tx.run(stopped).await?;
            remove_marks(&mut tx, &junk).await?;
        }
        let held = queue
            .then(" WHERE state || '' = 'held' AND lead IN ")
            .list(leads.iter().copied());
        let held: Vec<i64> = tx.fetch(held.then(" RETURNING lead")).await?;
        note_edit(&mut tx).await?;
        tx.commit().await?;
        let_others_write().await;
        let released: HashSet<i64> = junk.into_iter().chain(held).collect();
        Ok(released.len() as u64)
    }

    /// Queues nothing. `leads` must not be empty.
    pub async fn unmark_junk(&self, leads: &[i64]) -> Result<()> {
        let mut tx = self.begin().await?;
        remove_marks(&mut tx, leads).await?;
        tx.commit().await
    }
}

pub(in crate::store) async fn remove_marks(tx: &mut Transaction<'_>, leads: &[i64]) -> Result<()> {
    let delete = sql!("DELETE FROM junk WHERE lead IN ").list(leads.iter().copied());
    tx.run(delete).await.map(drop)
}

/// Of a junk lead's delivery. One that was cancelled before the mark stays so, and so does a
/// resend of what had arrived. A lead that nobody got is routed afresh, since its mark had ended
/// `lead_unrouted`.
fn stopped_as_junk() -> String {
    let has_hold = has_hold();
    let arrivals = "SELECT COUNT(*) FROM attempts
                    WHERE attempts.lead = deliveries.lead AND outcome = 'delivered'";
    format!(
        "CASE state
             WHEN 'cancelled' THEN
                 ({has_hold} OR due_at >= (SELECT at FROM junk WHERE junk.lead = deliveries.lead))
                 AND ({arrivals} AND attempts.destination = deliveries.destination) = 0
             WHEN 'skipped' THEN ({arrivals}) = 0
         END"
    )
}

async fn with_verdict(
    tx: &mut Transaction<'_>,
    leads: &[i64],
    comparison: &str,
) -> Result<Vec<i64>> {
    let query = format!(
        "SELECT number FROM leads WHERE body IS NOT NULL AND {} {comparison} AND number IN ",
        verdict()
    );
    tx.fetch(sql!(query).list(leads.iter().copied())).await
}
