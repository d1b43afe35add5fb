//! Listing deliveries and their attempts.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::{AttemptOutcome, State};
use crate::destination::Trace;
use crate::store::Store;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::support::name::Name;
use crate::words::{Phrase, as_english, as_optional_english};

const SELECT: &str = "SELECT lead AS lead_number, (SELECT id FROM leads WHERE number = lead) AS id,
                          form, client, destination, state, attempts, queued_at, error, next_at, lease_token
                      FROM deliveries WHERE TRUE";

/// When a pending delivery is tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Schedule {
    Untried,
    RetryAt(Timestamp),
    Running,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    #[serde(skip)]
    pub lead_number: i64,
    pub lead: String,
    pub form: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<Name>,
    pub destination: Name,
    pub state: State,
    pub attempts: i64,
    pub queued_at: Timestamp,
    /// The last error, or why it is held.
    #[serde(serialize_with = "as_optional_english")]
    pub error: Option<Phrase>,
    #[serde(skip)]
    pub schedule: Schedule,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub number: i64,
    pub at: Timestamp,
    pub duration_ms: i64,
    pub outcome: AttemptOutcome,
    /// Our own words, fit for a log.
    #[serde(serialize_with = "as_english")]
    pub summary: Phrase,
    /// The destination's words, which may echo personal data.
    pub reply: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

impl FromRow for Delivery {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let next_at: Timestamp = row.take("next_at")?;
        let schedule = match row.take::<Option<i64>>("lease_token")? {
            Some(_) => Schedule::Running,
            None if next_at > Timestamp::UNIX_EPOCH => Schedule::RetryAt(next_at),
            None => Schedule::Untried,
        };
        Ok(Self {
            lead_number: row.take("lead_number")?,
            lead: row.take("id")?,
            form: row.take("form")?,
            client: row.take("client")?,
            destination: row.take("destination")?,
            state: row.take("state")?,
            attempts: row.take("attempts")?,
            queued_at: row.take("queued_at")?,
            error: row.take("error")?,
            schedule,
        })
    }
}

from_row!(Attempt {
    number,
    at,
    duration_ms,
    outcome,
    summary,
    reply,
    trace
});

#[derive(Clone, Default)]
pub struct DeliveryFilter {
    pub state: Option<State>,
    /// Empty for all.
    pub clients: Vec<Name>,
    pub form: Option<Name>,
    pub destination: Option<Name>,
    /// The leads' numbers. Empty for all.
    pub leads: Vec<i64>,
    pub lead_id: Option<String>,
    /// Leaves out the leads that came after the one with this number.
    pub last_lead: Option<i64>,
}

impl Delivery {
    /// One that has not been tried yet is as early in the queue as it can be.
    pub fn can_retry(&self) -> bool {
        match self.state {
            State::Failed | State::Cancelled => true,
            State::Pending => matches!(self.schedule, Schedule::RetryAt(_)),
            State::Delivered | State::Skipped | State::Held => false,
        }
    }
}

impl DeliveryFilter {
    /// Narrows a query on `deliveries`.
    pub(super) fn narrow(&self, query: Sql) -> Sql {
        // Taken apart by name, so that a new field cannot be left out here.
        let Self {
            state,
            clients,
            form,
            destination,
            leads,
            lead_id,
            last_lead,
        } = self;
        // `|| ''` prevents a plan that goes through the index on `state`, and so sorts every match
        // for each page. Failed deliveries are few, and there that plan wins.
        let state_is = if *state == Some(State::Failed) {
            " AND state = "
        } else {
            " AND state || '' = "
        };
        let mut query = query
            .filter(state_is, state.map(State::as_str))
            .filter(" AND destination = ", destination.as_ref())
            .filter(" AND form = ", form.as_ref())
            .filter(" AND lead + 0 <= ", *last_lead);
        if let Some(id) = lead_id {
            let with_id =
                "SELECT number FROM leads WHERE form IN (SELECT form FROM origins) AND id = $1";
            query = query.nest(" AND lead IN ", sql!(with_id, id.as_bytes()));
        }
        if !leads.is_empty() {
            query = query.then(" AND lead IN ").list(leads.iter().copied());
        }
        if !clients.is_empty() {
            query = query.then(" AND client IN ").list(clients);
        }
        query
    }
}

impl Store {
    /// Newest lead first, continuing after `last`.
    pub async fn deliveries(
        &self,
        filter: &DeliveryFilter,
        last: Option<(i64, &Name)>,
        limit: usize,
    ) -> Result<Vec<Delivery>> {
        let mut query = filter.narrow(sql!(SELECT));
        if let Some((lead, destination)) = last {
            let place = sql!("$1, $2", lead, destination);
            query = query.nest(" AND (lead, destination) < ", place);
        }
        self.read(query.bind(" ORDER BY lead_number DESC, destination DESC LIMIT ", limit))
            .await
    }

    pub async fn deliveries_of(&self, leads: &[i64]) -> Result<Vec<Delivery>> {
        if leads.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(SELECT)
            .then(" AND lead IN ")
            .list(leads.iter().copied());
        self.read(query.then(" ORDER BY lead_number, destination"))
            .await
    }

    pub async fn attempts(&self, delivery: &Delivery) -> Result<Vec<Attempt>> {
        let query = "SELECT number, at, duration AS duration_ms, outcome, summary, reply, trace
                     FROM attempts WHERE lead = $1 AND destination = $2 ORDER BY number";
        self.read(sql!(query, delivery.lead_number, &delivery.destination))
            .await
    }

    /// The error of the delivery that has failed last. The destination's own last error may be that of
    /// a delivery which is still being tried.
    pub async fn last_failure(&self, destination: &Name) -> Result<Option<Phrase>> {
        let query = "SELECT error FROM deliveries WHERE state = 'failed' AND destination = $1
                     ORDER BY ended_at DESC, queued_at DESC, lead DESC LIMIT 1";
        Ok(self.read(sql!(query, destination)).await?.pop().flatten())
    }
}
