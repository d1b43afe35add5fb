//! Storing new leads together with their deliveries.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use bytes::Bytes;
use jiff::Timestamp;

use crate::lead::Lead;
use crate::lead::search::Haystack;
use crate::store::db::connections::Transaction;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::upkeep::removal::remove_requests;
use crate::store::{KeptRequest, Store};
use crate::support::name::Name;
use crate::words::{Explain, phrase};

const ROWS_PER_STATEMENT: usize = 64;

pub struct NewLead {
    pub form: Name,
    pub client: Option<Name>,
    /// The form may have had these names, so an id that is stored under one of them is a duplicate.
    pub aliases: Vec<Name>,
    pub id: String,
    pub received_at: Timestamp,
    pub body: Bytes,
    pub deliver_to: Vec<Name>,
    pub is_test: bool,
    /// Its deliveries have then been waiting since it arrived.
    pub was_spooled: bool,
    haystack: Haystack,
}

impl NewLead {
    pub fn new(lead: &Lead, received_at: Timestamp, body: Bytes, deliver_to: Vec<Name>) -> Self {
        Self {
            form: lead.form.clone(),
            client: None,
            aliases: Vec::new(),
            id: lead.id.clone(),
            received_at,
            body,
            deliver_to,
            is_test: lead.is_test(),
            was_spooled: false,
            haystack: Haystack::of(lead),
        }
    }

    /// What makes a lead the same as another.
    pub fn key(&self) -> (&str, &[u8]) {
        (self.form.key(), self.id.as_bytes())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    Accepted,
    Duplicate,
}

struct Inserted {
    form: String,
    id: Vec<u8>,
    number: i64,
}

from_row!(Inserted { form, id, number });

/// A transaction on receiving's own connection.
pub struct IntakeTransaction<'a> {
    store: &'a Store,
    tx: Transaction<'a>,
}

impl Store {
    pub async fn begin_intake(&self) -> Result<IntakeTransaction<'_>> {
        Ok(IntakeTransaction {
            store: self,
            tx: self.begin_for_intake().await?,
        })
    }

    /// Stores one lead in a transaction of its own.
    pub async fn insert(&self, lead: &NewLead) -> Result<Stored> {
        self.begin_intake().await?.commit_one(lead).await
    }

    /// Puts a lead in the place of its kept request. A request that has gone meanwhile was erased or
    /// taken in by another process, and makes no lead.
    pub async fn take_in(&self, kept: &KeptRequest, lead: &NewLead) -> Result<Stored> {
        let mut intake = self.begin_intake().await?;
        let removed = if kept.form == lead.form {
            let delete = sql!("DELETE FROM rejected WHERE number = $1", kept.number);
            intake.tx.run(delete).await?
        } else {
            // A restore could not tell by the form and the id that this request has become a lead.
            remove_requests(&mut intake.tx, &[kept.number]).await?
        };
        if removed == 0 {
            return intake.tx.commit().await.map(|()| Stored::Duplicate);
        }
        intake.commit_one(lead).await
    }
}

impl IntakeTransaction<'_> {
    async fn commit_one(self, lead: &NewLead) -> Result<Stored> {
        let result = self.commit(&[lead]).await?.pop();
        result.explain(phrase!("db-no-answer"))
    }

    /// The leads are numbered, and so delivered, in the order given.
    pub async fn commit(mut self, leads: &[&NewLead]) -> Result<Vec<Stored>> {
        let unknown = self.unknown_to_aliases(leads).await?;
        if unknown.is_empty() {
            self.tx.commit().await?;
            return Ok(vec![Stored::Duplicate; leads.len()]);
        }
        self.store.make_room(&mut self.tx).await?;
        let commits = self.store.count_commit(&mut self.tx).await?;
        let rows = unknown.iter().map(|lead| {
            [
                (&lead.form).into(),
                lead.client.as_ref().into(),
                lead.id.as_bytes().into(),
                lead.received_at.into(),
                lead.haystack.plain.as_bytes().into(),
                lead.haystack.folded.as_bytes().into(),
                lead.body[..].into(),
            ]
        });
        let insert =
            sql!("INSERT INTO leads (form, client, id, received_at, search, folded, body)")
                .values(rows)
                .then(" ON CONFLICT (form, id) DO NOTHING RETURNING form, id, number");
        let inserted: Vec<Inserted> = self.tx.fetch(insert).await?;

        // A number is taken once, so of two equal ids in a batch only the first is accepted.
        let mut numbers: HashMap<(&str, &[u8]), i64> = inserted
            .iter()
            .map(|row| ((row.form.as_str(), row.id.as_slice()), row.number))
            .collect();
        let mut results = Vec::new();
        let mut deliveries = Vec::new();
        let now = Timestamp::now();
        for lead in leads {
            let Some(number) = numbers.remove(&lead.key()) else {
                results.push(Stored::Duplicate);
                continue;
            };
            results.push(Stored::Accepted);
            let queued_at = if lead.was_spooled {
                lead.received_at
            } else {
                now
            };
            deliveries.extend(lead.deliver_to.iter().map(|to| (number, to, queued_at)));
        }
        for chunk in deliveries.chunks(ROWS_PER_STATEMENT) {
            let rows = chunk
                .iter()
                .map(|&(number, to, queued_at)| [number.into(), to.into(), queued_at.into()]);
            let insert = sql!("INSERT INTO deliveries (lead, destination, queued_at)").values(rows);
            self.tx.run(insert).await?;
        }
        self.store.commit_counted(self.tx, commits).await?;
        let destinations: HashSet<&Name> = deliveries.iter().map(|&(_, to, _)| to).collect();
        for destination in destinations {
            self.store.waker(destination).notify_one();
        }
        Ok(results)
    }

    /// Leaves out the leads whose id is stored under an alias of their form.
    async fn unknown_to_aliases<'l>(&mut self, leads: &[&'l NewLead]) -> Result<Vec<&'l NewLead>> {
        let mut keys = Vec::new();
        for (place, lead) in leads.iter().enumerate() {
            for alias in &lead.aliases {
                keys.push([place.into(), alias.into(), lead.id.as_bytes().into()]);
            }
        }
        let mut known: Vec<i64> = Vec::new();
        for keys in keys.chunks(ROWS_PER_STATEMENT) {
            let asked = sql!("").values(keys.iter().cloned());
            let query = sql!("WITH asked (place, form, id)")
                .nest(" AS ", asked)
                .then(
                    " SELECT place FROM asked WHERE
                      (SELECT number FROM leads WHERE form = asked.form AND id = asked.id) > 0",
                );
            known.extend(self.tx.fetch::<i64>(query).await?);
        }
        let places = (0..).zip(leads);
        let unknown = places.filter(|(place, _)| !known.contains(place));
        Ok(unknown.map(|(_, lead)| *lead).collect())
    }
}
