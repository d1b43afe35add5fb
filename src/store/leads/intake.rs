//! Storing new leads together with their deliveries.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use bytes::Bytes;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::removal::{RequestRemoval, remove_requests};
use crate::lead::Lead;
use crate::lead::search::Haystack;
use crate::problem::incident::Outcome;
use crate::store::db::connections::Transaction;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::store::endings;
use crate::store::origins::{Origin, add_missing};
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
    is_added: bool,
    /// Its deliveries have then been waiting since it arrived.
    pub was_spooled: bool,
    haystack: Haystack,
    /// Of the body, by which an erased request is known.
    digest: [u8; 32],
}

impl NewLead {
    pub fn new(lead: &Lead, received_at: Timestamp, body: Bytes, deliver_to: Vec<Name>) -> Self {
        Self {
            form: lead.form.clone(),
            client: None,
            aliases: Vec::new(),
            id: lead.id.clone(),
            received_at,
            digest: Sha256::digest(&body).into(),
            body,
            deliver_to,
            is_test: lead.is_test(),
            is_added: lead.is_added,
            was_spooled: false,
            haystack: Haystack::of(lead),
        }
    }

    fn origin(&self) -> Origin {
        Origin {
            form: self.form.clone(),
            client: self.client.clone(),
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
    id: String,
    number: i64,
}

from_row!(Inserted { form, id, number });

/// A transaction on receiving's own connection.
pub struct IntakeTransaction<'a> {
    store: &'a Store,
    tx: Transaction<'a>,
    /// When the request came that this takes in. Its tries still count from now.
    waiting_since: Option<Timestamp>,
}

impl Store {
    pub async fn begin_intake(&self) -> Result<IntakeTransaction<'_>> {
        Ok(IntakeTransaction {
            store: self,
            tx: self.begin_for_intake().await?,
            waiting_since: None,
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
        let request = sql!("number = $1", kept.number);
        let ending = endings::of_requests(Outcome::Recovered, request);
        intake.tx.run(ending).await?;
        let removed = if kept.form == lead.form {
            let delete = sql!("DELETE FROM rejected WHERE number = $1", kept.number);
            intake.tx.run(delete).await?
        } else {
            // A restore could not tell by the form and the id that this request has become a lead.
            remove_requests(&mut intake.tx, &[kept.number], RequestRemoval::Clearing).await?
        };
        if removed == 0 {
            return intake.tx.commit().await.map(|()| Stored::Duplicate);
        }
        intake.waiting_since = Some(kept.received_at);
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
        let mut numbers = self.insert_leads(&unknown).await?;
        // A number is taken once, so of two equal ids in a batch only the first is accepted.
        let mut results = Vec::new();
        let mut accepted = Vec::new();
        for &lead in leads {
            let number = numbers.remove(&(lead.form.key().to_owned(), lead.id.clone()));
            accepted.extend(number.map(|number| (number, lead)));
            results.push(number.map_or(Stored::Duplicate, |_| Stored::Accepted));
        }
        self.insert_the_rest(&accepted).await?;
        self.store.commit_counted(self.tx, commits).await?;
        let destinations = accepted.iter().flat_map(|(_, lead)| &lead.deliver_to);
        for destination in HashSet::<&Name>::from_iter(destinations) {
            self.store.waker(destination).notify_one();
        }
        Ok(results)
    }

    /// Returns the numbers of the leads that are new, by form and id.
    async fn insert_leads(&mut self, leads: &[&NewLead]) -> Result<HashMap<(String, String), i64>> {
        let rows = leads.iter().map(|lead| {
            [
                (&lead.form).into(),
                lead.client.as_ref().into(),
                lead.id.as_bytes().into(),
                lead.received_at.into(),
                lead.is_test.into(),
                lead.is_added.into(),
                lead.digest[..].into(),
            ]
        });
        let insert = sql!("WITH arrived (form, client, id, received_at, is_test, is_added, body_digest)")
            .nest(" AS ", sql!("").values(rows))
            .then(
                " INSERT INTO leads (form, client, id, received_at, is_test, is_added)
                  SELECT form, client, id, received_at, is_test, is_added FROM arrived
                  WHERE COALESCE((SELECT is_erased FROM removed_requests WHERE digest = body_digest), 0) = 0
                  ON CONFLICT (form, id) DO NOTHING RETURNING form, id, number",
            );
        let inserted: Vec<Inserted> = self.tx.fetch(insert).await?;
        let by_key = |row: Inserted| ((row.form, row.id), row.number);
        Ok(inserted.into_iter().map(by_key).collect())
    }

    /// Adds the origins, bodies and deliveries of the leads that have these numbers.
    async fn insert_the_rest(&mut self, leads: &[(i64, &NewLead)]) -> Result<()> {
        let Some((_, first)) = leads.first() else {
            return Ok(());
        };
        let origins: Vec<Origin> = leads.iter().map(|(_, lead)| lead.origin()).collect();
        add_missing(&mut self.tx, &origins, first.received_at).await?;

        let bodies = leads.iter().map(|&(number, lead)| {
            [
                number.into(),
                lead.haystack.as_bytes().into(),
                lead.body[..].into(),
            ]
        });
        let insert = sql!("INSERT INTO bodies (lead, search, body)").values(bodies);
        self.tx.run(insert).await?;

        let now = Timestamp::now();
        let waiting_since = self.waiting_since;
        let mut deliveries = Vec::new();
        for &(number, lead) in leads {
            let queued_at = if lead.was_spooled {
                lead.received_at
            } else {
                now
            };
            deliveries.extend(lead.deliver_to.iter().map(|to| {
                [
                    number.into(),
                    to.into(),
                    (&lead.form).into(),
                    lead.client.as_ref().into(),
                    queued_at.into(),
                    waiting_since.into(),
                ]
            }));
        }
        let mut rows = deliveries.into_iter();
        while rows.len() > 0 {
            let insert = "INSERT INTO deliveries (lead, destination, form, client, queued_at, waiting_since)";
            let insert = sql!(insert).values(rows.by_ref().take(ROWS_PER_STATEMENT));
            self.tx.run(insert).await?;
        }
        Ok(())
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
