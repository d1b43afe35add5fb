//! Leads that were stored before their destinations could be chosen, and holding them.
//!
//! Each has one pending delivery to [`Name::undecided`], so that it waits, shows and outlasts
//! retention like any other that is not delivered yet.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::config::{Form, Holding};
use crate::store::db::connections::Transaction;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::{State, Store, StoredLead};
use crate::support::name::Name;

const BATCH_ROWS: usize = 32;
const HOUR: Duration = Duration::from_hours(1);

const MATCH: &str = "`hold_when` is true";
const REPEAT: &str = "it repeats an earlier lead";
pub const FLOOD: &str = "more leads came than `hold_above`";

/// What can be told from a lead alone.
pub struct Screened {
    pub number: i64,
    pub received_at: Timestamp,
    /// Of its fields.
    pub digest: String,
    pub matches_hold_when: bool,
}

struct HeldForm {
    form: Name,
    count: i64,
}

from_row!(HeldForm { form, count });

impl Store {
    pub async fn forms_with_undecided_leads(&self) -> Result<Vec<Name>> {
        let query = "SELECT DISTINCT (SELECT form FROM leads WHERE number = lead) FROM deliveries
                     WHERE state = 'pending' AND destination = $1";
        self.read(sql!(query, &Name::undecided())).await
    }

    /// The oldest few.
    pub async fn undecided_leads(&self, form: &Name) -> Result<Vec<StoredLead>> {
        let query = "SELECT number, form, received_at, body FROM leads WHERE number IN (
                         SELECT lead FROM deliveries
                         WHERE state = 'pending' AND destination = $1
                             AND (SELECT form FROM leads WHERE number = lead) = $2
                         ORDER BY due_at, queued_at, lead LIMIT $3)
                     ORDER BY received_at, number";
        self.read(sql!(query, &Name::undecided(), form, BATCH_ROWS))
            .await
    }

    /// Queues or holds each lead for the form's destinations, unless another replica has done so.
    pub async fn route(&self, form: &Form, leads: &[Screened]) -> Result<()> {
        let now = Timestamp::now();
        let mut tx = self.begin().await?;
        // Holding the form's row makes replicas decide one after another, each seeing the last.
        let lock = "INSERT INTO forms (name, heard_at) VALUES ($1, $2)
                    ON CONFLICT (name) DO UPDATE SET heard_at = forms.heard_at";
        tx.run(sql!(lock, &form.name, now)).await?;
        let take = "DELETE FROM deliveries WHERE state || '' = 'pending' AND destination = $1 AND lead IN ";
        let take = sql!(take, &Name::undecided()).list(leads.iter().map(|lead| lead.number));
        let ours: Vec<i64> = tx.fetch(take.then(" RETURNING lead")).await?;
        for lead in leads.iter().filter(|lead| ours.contains(&lead.number)) {
            let reason = match &form.holding {
                Some(rules) => judge(&mut tx, &form.name, rules, lead).await?,
                None => None,
            };
            let state = if reason.is_some() {
                State::Held
            } else {
                State::Pending
            };
            if !form.deliver_to.is_empty() {
                let rows = form.deliver_to.iter().map(|to| {
                    [
                        lead.number.into(),
                        to.into(),
                        now.into(),
                        state.as_str().into(),
                        reason.into(),
                    ]
                });
                let insert =
                    sql!("INSERT INTO deliveries (lead, destination, queued_at, state, error)");
                // A resend may have come first.
                tx.run(insert.values(rows).then(" ON CONFLICT DO NOTHING"))
                    .await?;
            }
        }
        tx.commit().await?;
        for destination in &form.deliver_to {
            self.waker(destination).notify_one();
        }
        Ok(())
    }

    /// How many leads each form has held: for one reason, or for any.
    pub async fn count_held(&self, reason: Option<&str>) -> Result<Vec<(Name, i64)>> {
        let held = sql!("SELECT lead FROM deliveries WHERE state = 'held'")
            .filter(" AND error = ", reason);
        let query =
            sql!("SELECT form, COUNT(*) AS count FROM leads").nest(" WHERE number IN ", held);
        let rows: Vec<HeldForm> = self
            .read(query.then(" GROUP BY form ORDER BY form"))
            .await?;
        Ok(rows.into_iter().map(|row| (row.form, row.count)).collect())
    }

    /// Queues the held deliveries of these leads. Returns how many leads had any.
    pub async fn release(&self, leads: &[i64]) -> Result<u64> {
        let update = "UPDATE deliveries SET state = 'pending', queued_at = $1, error = NULL
                      WHERE state || '' = 'held' AND lead IN ";
        let update = sql!(update, Timestamp::now()).list(leads.iter().copied());
        let mut tx = self.begin().await?;
        let mut released: Vec<i64> = tx.fetch(update.then(" RETURNING lead")).await?;
        tx.commit().await?;
        released.sort_unstable();
        released.dedup();
        Ok(released.len() as u64)
    }
}

/// Why the lead is to be held, if it is.
async fn judge(
    tx: &mut Transaction<'_>,
    form: &Name,
    rules: &Holding,
    lead: &Screened,
) -> Result<Option<&'static str>> {
    let at = lead.received_at;
    let mut reason = lead.matches_hold_when.then_some(MATCH);
    if reason.is_none()
        && let Some(window) = rules.repeats
    {
        let same = "SELECT 1 FROM screenings
                    WHERE form = $1 AND digest = $2 AND at BETWEEN $3 AND $4 LIMIT 1";
        let is_repeat = tx
            .exists(sql!(same, form, &*lead.digest, at - window, at + window))
            .await?;
        reason = is_repeat.then_some(REPEAT);
    }
    if reason.is_none()
        && let Some(most) = rules.above
    {
        let is_flood = is_in_a_flood(tx, form, at, most).await?;
        reason = is_flood.then_some(FLOOD);
    }
    let insert =
        "INSERT INTO screenings (lead, form, at, digest, reason) VALUES ($1, $2, $3, $4, $5)
                  ON CONFLICT DO NOTHING";
    tx.run(sql!(insert, lead.number, form, at, &*lead.digest, reason))
        .await?;
    Ok(reason)
}

/// Whether a lead that came `at` makes more than `most` within some hour. Replicas drain their
/// spools in any order, so leads that came after it may have been screened before it.
async fn is_in_a_flood(
    tx: &mut Transaction<'_>,
    form: &Name,
    at: Timestamp,
    most: usize,
) -> Result<bool> {
    // Junk that another rule has caught does not make real leads wait.
    let counted = format!(
        "SELECT at FROM screenings WHERE form = $1 AND COALESCE(reason, '{FLOOD}') = '{FLOOD}'"
    );
    // If any hour has too many, so has one that takes only the nearest on each side.
    let nearest = format!(
        "SELECT at FROM ({counted} AND at > $2 AND at <= $3 ORDER BY at DESC LIMIT $5) AS earlier
         UNION ALL
         SELECT at FROM ({counted} AND at > $3 AND at < $4 ORDER BY at LIMIT $5) AS later"
    );
    let nearest = sql!(nearest, form, at - HOUR, at, at + HOUR, most);
    let mut times: Vec<i64> = tx.fetch(nearest).await?;
    times.push(at.as_millisecond());
    times.sort_unstable();
    let mut spans = times.iter().zip(times.iter().skip(most));
    Ok(spans.any(|(first, last)| u128::from(first.abs_diff(*last)) < HOUR.as_millis()))
}
