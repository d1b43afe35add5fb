//! The operator's side of deliveries: looking at them, retrying and resending.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::Store;
use super::connections::let_others_write;
use super::row::from_row;
use super::sql::sql;
use super::value::{Column, Value};
use crate::name::Name;

const BATCH_ROWS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantNames, Serialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(into = "&str")]
pub enum State {
    Pending,
    Delivered,
    Skipped,
    Failed,
}

impl State {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Column for State {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    #[serde(skip)]
    pub lead_number: i64,
    pub lead: String,
    pub form: Name,
    pub destination: Name,
    pub state: State,
    pub attempts: i64,
    pub queued_at: Timestamp,
    pub error: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub number: i64,
    pub at: Timestamp,
    pub duration_ms: i64,
    pub outcome: String,
    /// Our own words, fit for a log.
    pub summary: String,
    /// The destination's words, which may echo personal data.
    pub reply: String,
}

from_row!(Delivery {
    lead_number,
    lead,
    form,
    destination,
    state,
    attempts,
    queued_at,
    error
});

from_row!(Attempt {
    number,
    at,
    duration_ms,
    outcome,
    summary,
    reply
});

#[derive(Clone, Default)]
pub struct DeliveryFilter {
    pub state: Option<State>,
    pub form: Option<Name>,
    pub destination: Option<Name>,
    pub lead_number: Option<i64>,
}

const SELECT: &str = "SELECT lead AS lead_number, id AS lead, form, destination, state, attempts,
                             queued_at, error
                      FROM deliveries JOIN leads ON number = deliveries.lead WHERE TRUE";

impl Store {
    /// Newest lead first, continuing after `last`.
    pub async fn deliveries(
        &self,
        filter: &DeliveryFilter,
        last: Option<&Delivery>,
        limit: usize,
    ) -> Result<Vec<Delivery>> {
        // `|| ''` prevents a plan that goes through the index on `state` or `form`, and so sorts
        // every match for each page. Failed deliveries are few, and there that plan wins.
        let state_is = if filter.state == Some(State::Failed) {
            " AND state = "
        } else {
            " AND state || '' = "
        };
        let mut query = sql!(SELECT)
            .filter(state_is, filter.state.map(State::as_str))
            .filter(" AND form || '' = ", filter.form.as_ref())
            .filter(" AND destination = ", filter.destination.as_ref())
            .filter(" AND deliveries.lead = ", filter.lead_number);
        if let Some(last) = last {
            let place = sql!("$1, $2", last.lead_number, &last.destination);
            query = query.nest(" AND (deliveries.lead, destination) < ", place);
        }
        self.read(query.bind(" ORDER BY lead_number DESC, destination DESC LIMIT ", limit))
            .await
    }

    pub async fn deliveries_of(&self, leads: &[i64]) -> Result<Vec<Delivery>> {
        if leads.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(SELECT)
            .then(" AND deliveries.lead IN ")
            .list(leads.iter().copied());
        self.read(query.then(" ORDER BY lead_number, destination"))
            .await
    }

    pub async fn attempts(&self, delivery: &Delivery) -> Result<Vec<Attempt>> {
        let query = "SELECT number, at, duration AS duration_ms, outcome, summary, reply
                     FROM attempts WHERE lead = $1 AND destination = $2 ORDER BY number";
        self.read(sql!(query, delivery.lead_number, &delivery.destination))
            .await
    }

    /// Queues failed deliveries again and makes waiting ones due, each with a new `give_up_after`.
    pub async fn retry(&self, filter: &DeliveryFilter) -> Result<u64> {
        let now = Timestamp::now();
        let mut total = 0;
        for state in [State::Pending, State::Failed] {
            // One destination at a time, so that each search is a short range of the index.
            for destination in self.count_deliveries(state).await?.keys() {
                if filter
                    .destination
                    .as_ref()
                    .is_none_or(|wanted| wanted == destination)
                {
                    total += self.requeue(state, destination, filter, now).await?;
                }
            }
        }
        Ok(total)
    }

    async fn requeue(
        &self,
        state: State,
        destination: &Name,
        filter: &DeliveryFilter,
        now: Timestamp,
    ) -> Result<u64> {
        let tried = if state == State::Pending {
            " AND due_at > 0 AND claim IS NULL"
        } else {
            ""
        };
        // What this call has queued has `queued_at = now`, and is not taken a second time.
        let batch = "SELECT lead FROM deliveries
                     WHERE state = $1 AND destination = $2 AND queued_at <> $3";
        let batch = sql!(batch, state.as_str(), destination, now)
            .then(tried)
            .filter(
                " AND (SELECT form FROM leads WHERE number = lead) = ",
                filter.form.as_ref(),
            )
            .filter(" AND lead = ", filter.lead_number)
            .bind(" LIMIT ", BATCH_ROWS)
            .then(self.connector.dialect.skip_locked);
        let update = "UPDATE deliveries SET state = 'pending', due_at = 0, queued_at = $1
                      WHERE destination = $2";
        let update = sql!(update, now, destination).nest(" AND lead IN ", batch);
        let queued = self.write_in_batches(update).await?;
        self.write(sql!(
            "UPDATE destinations SET nudged = 1, paused_until = NULL WHERE name = $1",
            destination
        ))
        .await?;
        Ok(queued)
    }

    /// Queues `leads` for `destination` as new messages, except those already pending there.
    pub async fn resend(&self, leads: &[i64], destination: &Name) -> Result<u64> {
        let upsert = "INSERT INTO deliveries (lead, destination, queued_at)
                      SELECT number, $1, $2 FROM leads WHERE body IS NOT NULL AND number IN ";
        let upsert = sql!(upsert, destination, Timestamp::now())
            .list(leads.iter().copied())
            .then(
                " ON CONFLICT (lead, destination) DO UPDATE SET state = 'pending', due_at = 0, \
                 queued_at = $2,
                  round = deliveries.round + 1, progress = NULL, error = NULL
              WHERE deliveries.state <> 'pending'",
            );
        let queued = self.write(upsert).await?;
        self.waker(destination).notify_one();
        let_others_write().await;
        Ok(queued)
    }
}
