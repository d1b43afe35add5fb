//! Leads that were stored before their destinations could be chosen, and those that are held.
//!
//! Each has one pending delivery to [`Name::undecided`], so that it waits, shows and outlasts
//! retention like any other that is not delivered yet.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::find::{LeadKey, select_leads};
use super::removal::{Removal, remove};
use crate::store::db::connections::Transaction;
use crate::store::db::sql::sql;
use crate::store::origins::{add_missing, client_is};
use crate::store::{Hold, Origin, State, Store, Stored, StoredLead};
use crate::support::name::Name;

/// What can be told from a lead alone.
pub struct Screened {
    pub number: i64,
    pub received_at: Timestamp,
    /// Of its fields.
    pub digest: String,
    pub matches_hold_when: bool,
    /// It is never held, and waits only from now.
    pub is_added: bool,
    /// It was stored before its form was renamed.
    pub is_under_alias: bool,
}

/// One transaction on one origin's undecided leads.
pub struct ScreeningTransaction<'a> {
    store: &'a Store,
    tx: Transaction<'a>,
    origin: &'a Origin,
    now: Timestamp,
}

impl Store {
    /// The origins that have undecided leads. It looks up each origin in the index, and counts nothing.
    pub async fn undecided_origins(&self) -> Result<Vec<Origin>> {
        let any = "SELECT 1 FROM deliveries
                   WHERE state = 'pending' AND destination = $1 AND form = origins.form";
        let query = format!(
            "SELECT form, NULLIF(client, '') AS client FROM origins WHERE CASE WHEN client = ''
                 THEN ({any} AND client IS NULL ORDER BY client, queued_at LIMIT 1)
                 ELSE ({any} AND client = origins.client ORDER BY client, queued_at LIMIT 1) END = 1"
        );
        self.read(sql!(query, &Name::undecided())).await
    }

    /// The first few of an origin, oldest first.
    pub async fn undecided_leads(&self, origin: &Origin, limit: usize) -> Result<Vec<StoredLead>> {
        let first = "SELECT lead FROM deliveries WHERE state = 'pending' AND destination = $1";
        let first = sql!(first, &Name::undecided())
            .nest(" AND ", origin.in_sql())
            .bind(" ORDER BY client, queued_at, lead LIMIT ", limit);
        let numbers: Vec<i64> = self.read(first).await?;
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(select_leads()).then(" AND number IN ").list(numbers);
        let mut leads: Vec<StoredLead> = self.read(query).await?;
        // In SQL, a plan that was made for an empty store would go through the index by time.
        leads.sort_by_key(StoredLead::cursor);
        Ok(leads)
    }

    pub async fn begin_screening<'a>(
        &'a self,
        origin: &'a Origin,
    ) -> Result<ScreeningTransaction<'a>> {
        let now = Timestamp::now();
        let mut tx = self.begin().await?;
        add_missing(&mut tx, [origin], now).await?;
        // Holding the origin's row makes replicas decide one after another, each seeing the last.
        let lock = "SELECT 1 FROM origins WHERE form = $1 AND client = $2";
        let lock = sql!(lock, &origin.form, origin.client_key());
        tx.run(lock.then(self.connector.dialect.for_update)).await?;
        Ok(ScreeningTransaction {
            store: self,
            tx,
            origin,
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
            &self.origin.form,
            id
        );
        if self.tx.exists(same).await? {
            remove(&mut self.tx, &[old.number], Removal::Expiry).await?;
            self.store.note_deletion(&mut self.tx).await?;
            return Ok(Stored::Duplicate);
        }
        let Origin { form, client } = self.origin;
        for (table, key) in [("deliveries", "lead"), ("leads", "number")] {
            let update = format!("UPDATE {table} SET form = $1, client = $2 WHERE {key} = $3");
            self.tx
                .run(sql!(update, form, client.as_ref(), old.number))
                .await?;
        }
        // The id stays under the old name for good, or a restore would bring the lead back there.
        let seen =
            "INSERT INTO leads (form, id, received_at, state) VALUES ($1, $2, $3, 'expired')";
        self.tx
            .run(sql!(seen, &old.form, id, lead.received_at))
            .await?;
        Ok(Stored::Accepted)
    }

    /// Whether a lead of the same client with the same fields came within `window` of this one.
    pub async fn has_same_within(&mut self, lead: &Screened, window: Duration) -> Result<bool> {
        let at = lead.received_at;
        let same = "SELECT 1 FROM leads WHERE form = $1 AND digest = $2
                        AND received_at BETWEEN $3 AND $4 AND COALESCE(client, '') = $5 LIMIT 1";
        let origin = self.origin;
        let (from, to) = (at - window, at + window);
        let same = sql!(
            same,
            &origin.form,
            &*lead.digest,
            from,
            to,
            origin.client_key()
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
        // A limit that all leads together do not reach would have them all read for each.
        let newest = sql!("SELECT 1 FROM leads WHERE number >= $1 LIMIT 1", limit);
        if !self.tx.exists(newest).await? {
            return Ok(Vec::new());
        }
        let counted = "SELECT received_at FROM leads
                       WHERE digest IS NOT NULL AND COALESCE(hold, 'flood') = 'flood' AND form = $1";
        let counted =
            sql!(counted, &self.origin.form).nest(" AND ", client_is(self.origin.client.as_ref()));
        let earlier = (counted.clone())
            .bind(" AND received_at > ", at - window)
            .bind(" AND received_at <= ", at)
            .bind(" ORDER BY client DESC, received_at DESC LIMIT ", limit);
        let later = counted
            .bind(" AND received_at > ", at)
            .bind(" AND received_at < ", at + window)
            .bind(" ORDER BY client, received_at LIMIT ", limit);
        let both = sql!("SELECT received_at")
            .nest(" FROM ", earlier)
            .nest(" AS earlier UNION ALL SELECT received_at FROM ", later);
        self.tx.fetch(both.then(" AS later")).await
    }

    /// Keeps what the screening of later leads needs to know of this one.
    pub async fn note(&mut self, lead: &Screened, hold: Option<Hold>) -> Result<()> {
        let update = "UPDATE leads SET digest = $2, hold = $3 WHERE number = $1";
        let update = sql!(update, lead.number, &*lead.digest, hold.map(Hold::as_str));
        self.tx.run(update).await.map(drop)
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
        let state = hold.map_or(State::Pending, |_| State::Held);
        let why = hold.map(Hold::phrase);
        let rows = destinations.iter().map(|to| {
            [
                lead.number.into(),
                to.into(),
                (&self.origin.form).into(),
                self.origin.client.as_ref().into(),
                self.now.into(),
                (!lead.is_added).then_some(lead.received_at).into(),
                state.as_str().into(),
                why.as_ref().into(),
            ]
        });
        let insert = "INSERT INTO deliveries
                      (lead, destination, form, client, queued_at, waiting_since, state, error)";
        // A resend may have come first.
        let insert = sql!(insert).values(rows).then(" ON CONFLICT DO NOTHING");
        if self.tx.run(insert).await? > 0 && hold.is_some() {
            let update = "UPDATE leads SET state = 'held', decided_at = $2 WHERE number = $1";
            self.tx.run(sql!(update, lead.number, self.now)).await?;
        }
        Ok(())
    }
}
