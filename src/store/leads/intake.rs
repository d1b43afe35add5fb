//! Storing new leads together with their deliveries.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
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

const DELIVERIES_PER_STATEMENT: usize = 64;

pub struct NewLead {
    pub form: Name,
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
        result.context("the database gave no result for a lead")
    }

    /// The leads are numbered, and so delivered, in the order given.
    pub async fn commit(mut self, leads: &[&NewLead]) -> Result<Vec<Stored>> {
        if leads.is_empty() {
            return self.tx.commit().await.map(|()| Vec::new());
        }
        self.store.make_room(&mut self.tx).await?;
        let commits = self.store.move_mark(&mut self.tx).await?;
        let rows = leads.iter().map(|lead| {
            [
                (&lead.form).into(),
                lead.id.as_bytes().into(),
                lead.received_at.into(),
                lead.haystack.plain.as_bytes().into(),
                lead.haystack.folded.as_bytes().into(),
                lead.body[..].into(),
            ]
        });
        let insert = sql!("INSERT INTO leads (form, id, received_at, search, folded, body)")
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
        for chunk in deliveries.chunks(DELIVERIES_PER_STATEMENT) {
            let rows = chunk
                .iter()
                .map(|&(number, to, queued_at)| [number.into(), to.into(), queued_at.into()]);
            let insert = sql!("INSERT INTO deliveries (lead, destination, queued_at)").values(rows);
            self.tx.run(insert).await?;
        }
        self.store.commit_marked(self.tx, commits).await?;
        let destinations: HashSet<&Name> = deliveries.iter().map(|&(_, to, _)| to).collect();
        for destination in destinations {
            self.store.waker(destination).notify_one();
        }
        Ok(results)
    }
}
