//! Leads that were stored before their destinations could be chosen, and those that are held.
//!
//! Each has one pending delivery to [`Name::undecided`], so that it waits, shows and outlasts
//! retention like any other that is not delivered yet.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::columns::Hold;
use crate::store::db::connections::Transaction;
use crate::store::db::sql::sql;
use crate::store::leads::clients::{LEAD_CLIENT, key_or_empty};
use crate::store::leads::find::LeadKey;
use crate::store::upkeep::removal::{Remember, remove};
use crate::store::{State, Store, Stored};
use crate::support::name::Name;

/// How long a renamed lead's id stays under its old name, since a backup may be of any age.
const OLD_KEY_STAYS: Duration = Duration::from_hours(24 * 365 * 100);

/// What can be told from a lead alone.
pub struct Screened {
    pub number: i64,
    pub received_at: Timestamp,
    /// Of its fields.
    pub digest: String,
    pub matches_hold_when: bool,
    /// It was stored before its form was renamed.
    pub is_under_alias: bool,
}

/// One transaction on one form's undecided leads.
pub struct ScreeningTransaction<'a> {
    store: &'a Store,
    tx: Transaction<'a>,
    form: &'a Name,
    client: Option<&'a Name>,
    now: Timestamp,
}

/// Of a row that has the column `lead`; empty for none.
fn client_of_lead() -> String {
    format!("COALESCE((SELECT {LEAD_CLIENT} FROM leads WHERE number = lead), '')")
}

impl Store {
    pub async fn begin_screening<'a>(
        &'a self,
        form: &'a Name,
        client: Option<&'a Name>,
    ) -> Result<ScreeningTransaction<'a>> {
        let now = Timestamp::now();
        let mut tx = self.begin().await?;
        // Holding the form's row makes replicas decide one after another, each seeing the last.
        let lock = "INSERT INTO forms (name, heard_at) VALUES ($1, $2)
                    ON CONFLICT (name) DO UPDATE SET heard_at = forms.heard_at";
        tx.run(sql!(lock, form, now)).await?;
        Ok(ScreeningTransaction {
            store: self,
            tx,
            form,
            client,
            now,
        })
    }
}

impl ScreeningTransaction<'_> {
    pub async fn commit(self) -> Result<()> {
        self.tx.commit().await
    }

    /// Those of `leads` that no other replica has decided meanwhile.
    pub async fn take_undecided<'l>(&mut self, leads: &'l [Screened]) -> Result<Vec<&'l Screened>> {
        let take = "DELETE FROM deliveries
                    WHERE state || '' = 'pending' AND destination = $1 AND lead IN ";
        let take = sql!(take, &Name::undecided()).list(leads.iter().map(|lead| lead.number));
        let taken: Vec<i64> = self.tx.fetch(take.then(" RETURNING lead")).await?;
        Ok(leads
            .iter()
            .filter(|lead| taken.contains(&lead.number))
            .collect())
    }

    /// Moves a lead to this form, or removes it if the form has had its id.
    pub async fn rename(&mut self, lead: &Screened) -> Result<Stored> {
        let key = sql!(
            "SELECT number, form, id FROM leads WHERE number = $1",
            lead.number
        );
        let Some(old) = self.tx.fetch::<LeadKey>(key).await?.pop() else {
            return Ok(Stored::Duplicate);
        };
        let id = old.id.as_bytes();
        let same = sql!(
            "SELECT 1 FROM leads WHERE form = $1 AND id = $2",
            self.form,
            id
        );
        if self.tx.exists(same).await? {
            remove(&mut self.tx, &[old.number], Remember::ForDedupeTtl).await?;
            self.store.mark_unscrubbed(&mut self.tx).await?;
            return Ok(Stored::Duplicate);
        }
        let update = "UPDATE leads SET form = $1, client = $2 WHERE number = $3";
        let update = sql!(update, self.form, self.client, old.number);
        self.tx.run(update).await?;
        // Or a restore would bring the lead back under its old name.
        let seen = "INSERT INTO leads (form, id, received_at, forget_from) VALUES ($1, $2, $3, $4)";
        let seen = sql!(
            seen,
            &old.form,
            id,
            lead.received_at,
            self.now + OLD_KEY_STAYS
        );
        self.tx.run(seen).await?;
        Ok(Stored::Accepted)
    }

    /// Whether a lead of the same client with the same fields came within `window` of this one.
    pub async fn has_same_within(&mut self, lead: &Screened, window: Duration) -> Result<bool> {
        let at = lead.received_at;
        let same = format!(
            "SELECT 1 FROM screenings
             WHERE form = $1 AND digest = $2 AND at BETWEEN $3 AND $4 AND {} = $5 LIMIT 1",
            client_of_lead()
        );
        let client = key_or_empty(self.client);
        let same = sql!(
            same,
            self.form,
            &*lead.digest,
            at - window,
            at + window,
            client
        );
        self.tx.exists(same).await
    }

    /// The times of up to `limit` leads on each side of `at` that count towards `hold_above`, or
    /// none if there cannot be that many.
    /// Junk that another rule has caught does not count, so it makes no real lead wait.
    pub async fn nearest_counted(
        &mut self,
        at: Timestamp,
        window: Duration,
        limit: usize,
    ) -> Result<Vec<Timestamp>> {
        // In the text and not an argument, or the partial index would not be used.
        let flood = Hold::Flood.key();
        let counted = format!(
            "SELECT at FROM screenings WHERE form = $1 AND COALESCE(reason, '{flood}') = '{flood}'
             AND {} = $6",
            client_of_lead()
        );
        // A limit that all screened leads together do not reach would have them all read for each.
        let limit_if_reachable = "LIMIT CASE
            WHEN (SELECT MAX(lead) FROM screenings) - (SELECT MIN(lead) FROM screenings) + 1 < $5
            THEN 0 ELSE $5 END";
        let nearest = format!(
            "SELECT at FROM (
                 {counted} AND at > $2 AND at <= $3 ORDER BY at DESC {limit_if_reachable}) AS earlier
             UNION ALL
             SELECT at FROM (
                 {counted} AND at > $3 AND at < $4 ORDER BY at {limit_if_reachable}) AS later"
        );
        let client = key_or_empty(self.client);
        let nearest = sql!(
            nearest,
            self.form,
            at - window,
            at,
            at + window,
            limit,
            client
        );
        self.tx.fetch(nearest).await
    }

    /// Keeps the lead for the screening of later ones.
    pub async fn note(&mut self, lead: &Screened, hold: Option<Hold>) -> Result<()> {
        let insert = "INSERT INTO screenings (lead, form, at, digest, reason)
                      VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        let at = lead.received_at;
        let reason = hold.map(Hold::key);
        let insert = sql!(insert, lead.number, self.form, at, &*lead.digest, reason);
        self.tx.run(insert).await.map(drop)
    }

    pub async fn add_deliveries(
        &mut self,
        lead: &Screened,
        destinations: &[Name],
        hold: Option<Hold>,
    ) -> Result<()> {
        if destinations.is_empty() {
            return Ok(());
        }
        let state = match hold {
            Some(_) => State::Held,
            None => State::Pending,
        };
        let rows = destinations.iter().map(|to| {
            [
                lead.number.into(),
                to.into(),
                self.now.into(),
                state.as_str().into(),
                hold.map(Hold::key).into(),
            ]
        });
        let insert = sql!("INSERT INTO deliveries (lead, destination, queued_at, state, error)");
        // A resend may have come first.
        let insert = insert.values(rows).then(" ON CONFLICT DO NOTHING");
        self.tx.run(insert).await.map(drop)
    }
}
