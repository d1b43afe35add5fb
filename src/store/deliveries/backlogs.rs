//! Counting deliveries and the leads that wait. Every count is a query on an index, and none is
//! remembered.

use anyhow::Result;
use jiff::Timestamp;

use super::State;
use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::store::origins::client_is;
use crate::store::{DeliveryFilter, Hold, Origin, Store};
use crate::support::name::Name;

/// Where a lead has stopped. A hold and junk are the whole lead's, and the rest one destination's.
#[derive(Clone, PartialEq)]
pub enum Stop {
    Held(Hold),
    Failed(Name),
    Pending(Name),
    /// The lead is not junk.
    Cancelled(Name),
    Junk,
}

impl Stop {
    pub fn state(&self) -> State {
        match self {
            Self::Held(_) => State::Held,
            Self::Failed(_) => State::Failed,
            Self::Pending(_) => State::Pending,
            Self::Cancelled(_) | Self::Junk => State::Cancelled,
        }
    }

    /// How many leads are at this stop, of whichever origin.
    pub fn count_in(&self, backlogs: &[Backlog]) -> i64 {
        let here = backlogs.iter().filter(|backlog| backlog.stop == *self);
        here.map(|backlog| backlog.count).sum()
    }

    pub fn destination(&self) -> Option<&Name> {
        match self {
            Self::Failed(name) | Self::Pending(name) | Self::Cancelled(name) => Some(name),
            Self::Held(_) | Self::Junk => None,
        }
    }
}

/// One origin's leads at one stop.
pub struct Backlog {
    pub stop: Stop,
    pub origin: Origin,
    pub count: i64,
    /// When the first of them was queued or held.
    pub since: Timestamp,
    /// Earlier than `since` if one of them had waited before, as a kept request or undecided.
    pub waiting_since: Timestamp,
    pub last_number: i64,
}

/// One origin's deliveries to one destination that are in one state.
pub struct DeliveryCount {
    pub state: State,
    pub destination: Name,
    pub origin: Origin,
    pub count: i64,
    since: Timestamp,
    waiting_since: Option<Timestamp>,
    last_number: i64,
}

impl FromRow for DeliveryCount {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        Ok(Self {
            state: row.take("state")?,
            destination: row.take("destination")?,
            count: row.take("count")?,
            since: row.take("since")?,
            waiting_since: row.take("waiting_since")?,
            last_number: row.take("last_number")?,
            origin: Origin::from_row(row)?,
        })
    }
}

impl DeliveryCount {
    fn at(self, stop: fn(Name) -> Stop) -> Backlog {
        Backlog {
            stop: stop(self.destination),
            origin: self.origin,
            count: self.count,
            waiting_since: self
                .waiting_since
                .map_or(self.since, |at| at.min(self.since)),
            since: self.since,
            last_number: self.last_number,
        }
    }
}

/// One origin's held or junk leads.
struct LeadCount {
    form: Name,
    client: Option<Name>,
    hold: Option<Hold>,
    count: i64,
    since: Timestamp,
    last_number: i64,
}

from_row!(LeadCount {
    form,
    client,
    hold,
    count,
    since,
    last_number
});

impl LeadCount {
    fn at(self, stop: Stop) -> Backlog {
        Backlog {
            stop,
            origin: Origin {
                form: self.form,
                client: self.client,
            },
            count: self.count,
            waiting_since: self.since,
            since: self.since,
            last_number: self.last_number,
        }
    }
}

impl Store {
    /// Counts the deliveries that the filter lets through. `states` must not be empty.
    pub async fn count_deliveries(
        &self,
        states: &[State],
        filter: &DeliveryFilter,
    ) -> Result<Vec<DeliveryCount>> {
        self.count_where(filter.narrow(in_states(states))).await
    }

    /// What is pending, failed or held. Everything that shows the queue shows this.
    pub async fn backlogs(&self) -> Result<Vec<Backlog>> {
        let mut backlogs = Vec::new();
        for count in self
            .count_where(in_states(&[State::Pending, State::Failed]))
            .await?
        {
            backlogs.push(match count.state {
                State::Failed => count.at(Stop::Failed),
                _ => count.at(Stop::Pending),
            });
        }
        for count in self.count_leads_where("state = 'held'").await? {
            let hold = count.hold.unwrap_or(Hold::Damage);
            backlogs.push(count.at(Stop::Held(hold)));
        }
        Ok(backlogs)
    }

    pub async fn pending_backlogs(&self) -> Result<Vec<Backlog>> {
        let counts = self.count_where(in_states(&[State::Pending])).await?;
        Ok(Vec::from_iter(
            counts.into_iter().map(|count| count.at(Stop::Pending)),
        ))
    }

    /// What is junk or cancelled.
    pub async fn closed_backlogs(&self) -> Result<Vec<Backlog>> {
        let junk = self.count_leads_where("state = 'junk'").await?;
        let mut backlogs: Vec<Backlog> =
            junk.into_iter().map(|count| count.at(Stop::Junk)).collect();
        let not_junk = " AND (SELECT state FROM leads WHERE number = lead) <> 'junk'";
        let cancelled = self
            .count_where(in_states(&[State::Cancelled]).then(not_junk))
            .await?;
        backlogs.extend(cancelled.into_iter().map(|count| count.at(Stop::Cancelled)));
        Ok(backlogs)
    }

    /// A lead that waits for several of the destinations counts once.
    pub async fn count_pending_leads(
        &self,
        destinations: &[&Name],
        clients: &[Name],
    ) -> Result<i64> {
        if destinations.is_empty() {
            return Ok(0);
        }
        let count = "SELECT COUNT(DISTINCT lead) FROM deliveries
                     WHERE state = 'pending' AND destination IN ";
        let mut count = sql!(count).list(destinations.iter().copied());
        if !clients.is_empty() {
            count = count.then(" AND client IN ").list(clients);
        }
        Ok(self.read(count).await?.pop().unwrap_or(0))
    }

    async fn count_where(&self, condition: Sql) -> Result<Vec<DeliveryCount>> {
        let count = "SELECT state, destination, form, client, COUNT(*) AS count,
                         MIN(queued_at) AS since, MIN(waiting_since) AS waiting_since,
                         MAX(lead) AS last_number
                     FROM deliveries";
        let count = sql!(count).nest(" WHERE ", condition);
        self.read(count.then(" GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"))
            .await
    }

    async fn count_leads_where(&self, condition: &str) -> Result<Vec<LeadCount>> {
        let count = format!(
            "SELECT form, client, hold, COUNT(*) AS count,
                 COALESCE(MIN(decided_at), 0) AS since, MAX(number) AS last_number
             FROM leads WHERE {condition} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"
        );
        self.read(sql!(count)).await
    }
}

fn in_states(states: &[State]) -> Sql {
    sql!("state IN ").list(states.iter().map(|state| state.as_str()))
}

/// One client's leads at one stop, as a condition.
#[derive(Clone)]
pub struct Stopped {
    pub stop: Stop,
    pub client: Option<Name>,
    pub last_number: i64,
    /// Takes only the pending deliveries that wait for a retry.
    pub awaits_retry: bool,
}

impl Stopped {
    /// Selects the numbers of all leads that may be among them.
    pub(in crate::store) fn shortlist(&self) -> Sql {
        match &self.stop {
            Stop::Held(_) => sql!("SELECT number FROM leads WHERE state = 'held'"),
            Stop::Junk => sql!("SELECT number FROM leads WHERE state = 'junk'"),
            Stop::Failed(to) | Stop::Pending(to) | Stop::Cancelled(to) => {
                let query = "SELECT lead FROM deliveries WHERE state = $1 AND destination = $2";
                sql!(query, self.stop.state().as_str(), to)
            }
        }
    }

    /// A condition on a lead.
    pub(in crate::store) fn in_sql(&self) -> Sql {
        // `+ 0` and `|| ''` keep the search in the index by form and time.
        let lead = sql!("number + 0 <= $1", self.last_number)
            .nest(" AND ", client_is(self.client.as_ref()));
        let to = match &self.stop {
            Stop::Held(hold) => {
                return lead.bind(" AND state || '' = 'held' AND hold = ", hold.as_str());
            }
            Stop::Junk => return lead.then(" AND state || '' = 'junk'"),
            Stop::Failed(to) | Stop::Pending(to) | Stop::Cancelled(to) => to,
        };
        let delivery = "SELECT 1 FROM deliveries
                        WHERE lead = number AND destination = $1 AND deliveries.state || '' = $2";
        let mut delivery = sql!(delivery, to, self.stop.state().as_str());
        if self.awaits_retry && self.stop.state() == State::Pending {
            delivery = delivery.then(" AND lease_token IS NULL AND next_at > 0");
        }
        lead.then(" AND state <> 'junk'")
            .nest(" AND EXISTS ", delivery)
    }
}
