//! The operator's side of deliveries: looking at them, retrying and resending.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::columns::{AttemptOutcome, Schedule, StoredPhrase, TRIED};
use super::ranges::note_edit;
use crate::store::db::connections::let_others_write;
use crate::store::db::row::{FromRow, Row, unexpected};
use crate::store::db::sql::{Sql, sql};
use crate::store::db::value::{Column, Value};
use crate::store::leads::clients::LEAD_CLIENT;
use crate::store::leads::verdict::{has_hold, remove_marks};
use crate::store::monitor::counts::select_groups;
use crate::store::{DeliveryGroup, Store};
use crate::support::name::Name;
use crate::words::{Explain, Phrase, as_english, as_optional_english};

const BATCH_ROWS: usize = 1000;

#[derive(
    Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantNames, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Pending,
    Delivered,
    Skipped,
    Failed,
    Held,
    Cancelled,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<Name>,
    pub destination: Name,
    pub state: State,
    pub attempts: i64,
    pub queued_at: Timestamp,
    /// Or why it is held.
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
}

impl FromRow for Delivery {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let state = row.take("state")?;
        Ok(Self {
            lead_number: row.take("lead_number")?,
            lead: row.take("lead")?,
            form: row.take("form")?,
            client: row.take("client")?,
            destination: row.take("destination")?,
            state,
            attempts: row.take("attempts")?,
            queued_at: row.take("queued_at")?,
            error: StoredPhrase::take(&mut row, "error")?.into_hold_or_phrase(),
            schedule: Schedule::read(&mut row, state)?,
        })
    }
}

impl FromRow for Attempt {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let summary = StoredPhrase::take(&mut row, "summary")?.into_phrase();
        Ok(Self {
            number: row.take("number")?,
            at: row.take("at")?,
            duration_ms: row.take("duration_ms")?,
            outcome: row.take("outcome")?,
            summary: summary.explain_with(|| unexpected("summary"))?,
            reply: row.take("reply")?,
        })
    }
}

#[derive(Clone, Default)]
pub struct DeliveryFilter {
    pub state: Option<State>,
    /// Of the lead. Empty for all.
    pub clients: Vec<Name>,
    pub form: Option<Name>,
    pub destination: Option<Name>,
    /// Their numbers. Empty for all.
    pub leads: Vec<i64>,
    pub lead_id: Option<String>,
    /// Leaves out what was queued, or has failed, after a page was shown.
    pub as_of: Option<Timestamp>,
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
    fn narrow(&self, query: Sql) -> Sql {
        // Taken apart by name, so that a new field cannot be left out here.
        let Self {
            state,
            clients,
            form,
            destination,
            leads,
            lead_id,
            as_of,
        } = self;
        // `|| ''` prevents a plan that goes through the index on `state`, and so sorts every match
        // for each page. Failed deliveries are few, and there that plan wins.
        let state_is = if *state == Some(State::Failed) {
            " AND state = "
        } else {
            " AND state || '' = "
        };
        let of_lead = "FROM leads WHERE number = deliveries.lead";
        let mut query = query
            .filter(state_is, state.map(State::as_str))
            .filter(" AND destination = ", destination.as_ref())
            .filter(&format!(" AND (SELECT form {of_lead}) = "), form.as_ref())
            .filter(
                &format!(" AND (SELECT id {of_lead}) = "),
                lead_id.as_deref().map(str::as_bytes),
            );
        if !leads.is_empty() {
            query = query
                .then(" AND deliveries.lead IN ")
                .list(leads.iter().copied());
        }
        if !clients.is_empty() {
            let client_in = format!(" AND (SELECT {LEAD_CLIENT} {of_lead}) IN ");
            query = query.then(&client_in).list(clients);
        }
        if let Some(as_of) = as_of {
            // Once a delivery has ended, `due_at` says when.
            let shown = "queued_at <= $1 AND (state = 'pending' OR due_at <= $1)";
            query = query.nest(" AND ", sql!(shown, *as_of));
        }
        query
    }

    /// Those of `states` that the filter lets through.
    fn among(&self, states: &[State]) -> Vec<State> {
        let mut states = states.to_vec();
        states.retain(|&state| self.state.is_none_or(|wanted| wanted == state));
        states
    }
}

/// What `cancel` gives up on.
const UNFINISHED: [State; 3] = [State::Pending, State::Failed, State::Held];

fn select() -> Sql {
    sql!(format!(
        "SELECT lead AS lead_number, id AS lead, form, {LEAD_CLIENT} AS client, destination, state,
             attempts, queued_at, error, error_phrase, due_at, claim
         FROM deliveries JOIN leads ON number = deliveries.lead WHERE TRUE"
    ))
}

impl Store {
    /// Newest lead first, continuing after `last`.
    pub async fn deliveries(
        &self,
        filter: &DeliveryFilter,
        last: Option<(i64, &Name)>,
        limit: usize,
    ) -> Result<Vec<Delivery>> {
        let mut query = filter.narrow(select());
        if let Some((lead, destination)) = last {
            let place = sql!("$1, $2", lead, destination);
            query = query.nest(" AND (deliveries.lead, destination) < ", place);
        }
        self.read(query.bind(" ORDER BY lead_number DESC, destination DESC LIMIT ", limit))
            .await
    }

    pub async fn deliveries_of(&self, leads: &[i64]) -> Result<Vec<Delivery>> {
        if leads.is_empty() {
            return Ok(Vec::new());
        }
        let query = select()
            .then(" AND deliveries.lead IN ")
            .list(leads.iter().copied());
        self.read(query.then(" ORDER BY lead_number, destination"))
            .await
    }

    pub async fn attempts(&self, delivery: &Delivery) -> Result<Vec<Attempt>> {
        let query =
            "SELECT number, at, duration AS duration_ms, outcome, summary, summary_phrase, reply
                     FROM attempts WHERE lead = $1 AND destination = $2 ORDER BY number";
        self.read(sql!(query, delivery.lead_number, &delivery.destination))
            .await
    }

    /// Queues failed deliveries again and makes waiting ones due. Each starts its backoff and its
    /// `give_up_after` afresh. A cancelled one is taken only if its lead is named.
    pub async fn retry(&self, filter: &DeliveryFilter) -> Result<u64> {
        let mut states = vec![State::Pending, State::Failed];
        if !filter.leads.is_empty() || filter.lead_id.is_some() {
            states.push(State::Cancelled);
        }
        let now = Timestamp::now();
        let mut total = 0;
        for state in filter.among(&states) {
            for destination in self.destinations_in(state, filter).await? {
                // What this call has queued has `queued_at = now`, and is not taken a second time.
                let rows = rows_of(state, &destination, filter).bind(" AND queued_at <> ", now);
                let mut rows = rows.then(" AND claim IS NULL");
                if state == State::Pending {
                    rows = rows.then(" AND ").then(TRIED);
                }
                let set = format!(
                    "SET state = 'pending', due_at = 0, attempts_before = attempts,
                         error = CASE WHEN NOT {} THEN error END, queued_at = ",
                    has_hold()
                );
                total += self
                    .update_deliveries(
                        sql!("UPDATE deliveries ").bind(&set, now),
                        &destination,
                        rows,
                    )
                    .await?;
                let nudge =
                    "UPDATE destinations SET nudged = 1, paused_until = NULL WHERE name = $1";
                self.write(sql!(nudge, &destination)).await?;
                self.waker(&destination).notify_one();
            }
        }
        Ok(total)
    }

    /// Gives up on pending, failed and held deliveries. An attempt that is running may still
    /// arrive.
    pub async fn cancel(&self, filter: &DeliveryFilter) -> Result<u64> {
        let mut total = 0;
        for state in filter.among(&UNFINISHED) {
            for destination in self.destinations_in(state, filter).await? {
                let update = "UPDATE deliveries SET state = 'cancelled', claim = NULL, due_at = $1";
                let rows = rows_of(state, &destination, filter);
                total += self
                    .update_deliveries(sql!(update, Timestamp::now()), &destination, rows)
                    .await?;
            }
        }
        Ok(total)
    }

    /// How many deliveries `cancel` would take.
    pub async fn count_unfinished(&self, filter: &DeliveryFilter) -> Result<i64> {
        let states = UNFINISHED.map(State::as_str);
        let query = sql!("SELECT COUNT(*) FROM deliveries WHERE state IN ").list(states);
        Ok(self.read(filter.narrow(query)).await?.pop().unwrap_or(0))
    }

    /// The same, by destination and origin.
    pub async fn group_unfinished(&self, filter: &DeliveryFilter) -> Result<Vec<DeliveryGroup>> {
        let states = UNFINISHED.map(State::as_str);
        let query = sql!(select_groups()).then(" state IN ").list(states);
        self.read(filter.narrow(query).then(" GROUP BY 1, 2, 3"))
            .await
    }

    /// Work goes one destination at a time, so that each search is a short range of the index.
    async fn destinations_in(&self, state: State, filter: &DeliveryFilter) -> Result<Vec<Name>> {
        match &filter.destination {
            Some(destination) => Ok(vec![destination.clone()]),
            None => Ok(self.count_deliveries(state).await?.into_keys().collect()),
        }
    }

    async fn update_deliveries(&self, update: Sql, destination: &Name, rows: Sql) -> Result<u64> {
        let batch = rows
            .bind(" LIMIT ", BATCH_ROWS)
            .then(self.connector.dialect.skip_locked);
        let update = update
            .bind(" WHERE destination = ", destination)
            .nest(" AND lead IN ", batch);
        let changed = self.write_in_batches(update).await?;
        if changed > 0 {
            let mut tx = self.begin().await?;
            note_edit(&mut tx).await?;
            tx.commit().await?;
        }
        Ok(changed)
    }

    /// Queues `leads` for `destination` as new messages, except those already pending there.
    /// None of them is junk afterwards.
    pub async fn resend(&self, leads: &[i64], destination: &Name) -> Result<u64> {
        let upsert = "INSERT INTO deliveries (lead, destination, queued_at)
                      SELECT number, $1, $2 FROM leads WHERE body IS NOT NULL AND number IN ";
        let upsert = sql!(upsert, destination, Timestamp::now())
            .list(leads.iter().copied())
            .then(
                " ON CONFLICT (lead, destination) DO UPDATE SET state = 'pending', due_at = 0, \
                 queued_at = $2,
                  attempts_before = deliveries.attempts, round = deliveries.round + 1, progress = NULL, error = NULL
              WHERE deliveries.state <> 'pending'",
            );
        let mut tx = self.begin().await?;
        let queued = tx.run(upsert).await?;
        remove_marks(&mut tx, leads).await?;
        note_edit(&mut tx).await?;
        tx.commit().await?;
        self.waker(destination).notify_one();
        let_others_write().await;
        Ok(queued)
    }
}

fn rows_of(state: State, destination: &Name, filter: &DeliveryFilter) -> Sql {
    let select = "SELECT lead FROM deliveries WHERE state = $1 AND destination = $2";
    filter.narrow(sql!(select, state.as_str(), destination))
}
