//! Leads and kept requests that go no further by themselves, counted by where they have stopped.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::columns::TRIED;
use crate::problem::{Misdirection, Reason};
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::store::leads::clients::{LEAD_CLIENT, REQUEST_CLIENT, has_client};
use crate::store::leads::verdict::{has_hold, verdict};
use crate::store::{Hold, State, Store};
use crate::support::name::Name;

/// Fewer deliveries than this are counted afresh each time.
const LARGE: i64 = 1000;
/// A form's leads may get their first client while no delivery changes.
const REUSED_FOR: Duration = Duration::from_mins(5);

/// Where a lead has stopped. A hold and a mark are the whole lead's, and the rest one destination's.
#[derive(Clone, PartialEq)]
pub enum Stop {
    /// `None` for a reason that only a newer version knows.
    Held(Option<Hold>),
    Failed(Name),
    Pending(Name),
    /// Of a lead that is not junk.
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

    pub fn destination(&self) -> Option<&Name> {
        match self {
            Self::Failed(name) | Self::Pending(name) | Self::Cancelled(name) => Some(name),
            Self::Held(_) | Self::Junk => None,
        }
    }
}

/// One client's leads at one stop, as a condition.
#[derive(Clone)]
pub struct Stopped {
    pub stop: Stop,
    pub client: Option<Name>,
    pub last_number: i64,
    /// Leaves out what has stopped later.
    pub as_of: Option<Timestamp>,
    /// Only pending deliveries that wait for a retry.
    pub awaits_retry: bool,
}

impl Stopped {
    /// Of a row of `leads`.
    pub(in crate::store) fn in_sql(&self) -> Sql {
        // `+ 0` keeps the search in the index by form and time.
        let lead = sql!("number + 0 <= $1", self.last_number)
            .nest(" AND ", has_client(self.client.as_ref()));
        // `|| ''` prevents a plan that goes through the index on `state` for each lead.
        let delivery = "SELECT 1 FROM deliveries WHERE lead = number AND state || '' = $1";
        let mut delivery = sql!(delivery, self.stop.state().as_str())
            .filter(" AND destination = ", self.stop.destination());
        if let Some(as_of) = self.as_of {
            let shown = "queued_at <= $1 AND (state = 'pending' OR due_at <= $1)";
            delivery = delivery.nest(" AND ", sql!(shown, as_of));
        }
        let delivery = match &self.stop {
            Stop::Held(Some(hold)) => delivery.bind(" AND error = ", hold.key()),
            Stop::Held(None) => delivery.then(&format!(" AND ({}) IS NOT TRUE", has_hold())),
            Stop::Pending(_) if self.awaits_retry => {
                delivery.then(&format!(" AND claim IS NULL AND {TRIED}"))
            }
            Stop::Failed(_) | Stop::Pending(_) => delivery,
            Stop::Cancelled(_) => {
                let lead = lead.nest(" AND EXISTS ", delivery);
                return lead.then(&format!(" AND {} <> 'junk'", verdict()));
            }
            Stop::Junk => {
                let later = "SELECT 1 FROM junk WHERE lead = number AND at > $1";
                let lead = lead.nest(" AND NOT EXISTS ", sql!(later, self.as_of));
                return lead.then(&format!(" AND {} = 'junk'", verdict()));
            }
        };
        lead.nest(" AND EXISTS ", delivery)
    }
}

/// The leads of one form and client that have stopped for one cause.
#[derive(Clone)]
pub struct Backlog {
    pub form: Name,
    pub client: Option<Name>,
    /// A hold's key, or a destination.
    cause: String,
    pub count: i64,
    pub oldest: Timestamp,
    pub newest: Timestamp,
    pub last_number: i64,
}

from_row!(Backlog {
    form,
    client,
    cause,
    count,
    oldest,
    newest,
    last_number
});

/// The kept requests of one URL and client that share a cause.
pub struct KeptBacklog {
    pub form: Name,
    pub client: Option<Name>,
    pub reason: Reason,
    pub verified: bool,
    pub misdirection: Option<Misdirection>,
    pub count: i64,
    pub first_number: i64,
    pub last_number: i64,
}

from_row!(KeptBacklog {
    form,
    client,
    reason,
    verified,
    misdirection,
    count,
    first_number,
    last_number
});

/// Changes when a delivery enters or leaves a state, and takes only an index to read.
#[derive(PartialEq)]
struct Checksum {
    count: i64,
    sum: i64,
}

from_row!(Checksum { count, sum });

pub(in crate::store) struct CountedBacklogs {
    state: State,
    checksum: Checksum,
    at: Instant,
    backlogs: Vec<Backlog>,
}

/// `stopped` selects `lead` and `cause`.
fn count_by_origin(stopped: &str, condition: &str) -> Sql {
    sql!(format!(
        "SELECT form, {LEAD_CLIENT} AS client, cause, COUNT(*) AS count, MIN(received_at) AS oldest,
             MAX(received_at) AS newest, MAX(number) AS last_number
         FROM ({stopped}) AS stopped CROSS JOIN leads
         WHERE number = stopped.lead AND body IS NOT NULL AND {condition} GROUP BY 1, 2, 3"
    ))
}

fn at_destinations(state: State) -> String {
    let state = state.as_str();
    format!("SELECT lead, destination AS cause FROM deliveries WHERE state = '{state}'")
}

fn with_stops(backlogs: Vec<Backlog>, stop: fn(&str) -> Stop) -> Vec<(Stop, Backlog)> {
    let with_stop = |backlog: Backlog| (stop(&backlog.cause), backlog);
    backlogs.into_iter().map(with_stop).collect()
}

impl Store {
    /// What is failed, held or pending.
    pub async fn open_backlogs(&self) -> Result<Vec<(Stop, Backlog)>> {
        let holds = "SELECT DISTINCT lead, COALESCE(error, '') AS cause FROM deliveries
                     WHERE state = 'held'";
        let failures = at_destinations(State::Failed);
        let queues = at_destinations(State::Pending);
        let (failed, held, pending) = tokio::try_join!(
            self.backlogs_in(State::Failed, &failures),
            self.backlogs_in(State::Held, holds),
            self.backlogs_in(State::Pending, &queues)
        )?;
        let mut all = with_stops(failed, |name| Stop::Failed(Name::new(name)));
        all.extend(with_stops(held, |key| Stop::Held(key.parse().ok())));
        all.extend(with_stops(pending, |name| Stop::Pending(Name::new(name))));
        Ok(all)
    }

    /// What is junk or cancelled.
    pub async fn closed_backlogs(&self) -> Result<Vec<(Stop, Backlog)>> {
        let verdict = verdict();
        let marks = "SELECT lead, CAST('' AS TEXT) AS cause FROM junk
                     UNION SELECT lead, '' FROM deliveries WHERE state = 'cancelled'";
        let junk = count_by_origin(marks, &format!("{verdict} = 'junk'"));
        let cancelled = at_destinations(State::Cancelled);
        let cancelled = count_by_origin(&cancelled, &format!("{verdict} <> 'junk'"));
        let (junk, cancelled) = tokio::try_join!(self.read(junk), self.read(cancelled))?;
        let mut all = with_stops(junk, |_| Stop::Junk);
        all.extend(with_stops(cancelled, |to| Stop::Cancelled(Name::new(to))));
        Ok(all)
    }

    /// Counting reads every lead, so a large backlog is counted again only when it has changed.
    async fn backlogs_in(&self, state: State, stopped: &str) -> Result<Vec<Backlog>> {
        let query = "SELECT COUNT(*) AS count, CAST(COALESCE(SUM(lead), 0) AS BIGINT) AS sum
                     FROM deliveries WHERE state = $1";
        let checksum: Option<Checksum> = self.read(sql!(query, state.as_str())).await?.pop();
        let Some(checksum) = checksum.filter(|checksum| checksum.count > 0) else {
            return Ok(Vec::new());
        };
        let count = count_by_origin(stopped, "TRUE");
        if checksum.count < LARGE {
            return self.read(count).await;
        }
        // Held while counting, so that pages which come together share one count.
        let mut counted = self.counted_backlogs.lock().await;
        let is_current = |last: &&CountedBacklogs| {
            last.state == state && last.checksum == checksum && last.at.elapsed() < REUSED_FOR
        };
        if let Some(last) = counted.iter().find(is_current) {
            return Ok(last.backlogs.clone());
        }
        let backlogs: Vec<Backlog> = self.read(count).await?;
        counted.retain(|last| last.state != state);
        counted.push(CountedBacklogs {
            state,
            checksum,
            at: Instant::now(),
            backlogs: backlogs.clone(),
        });
        Ok(backlogs)
    }

    pub async fn kept_backlogs(&self) -> Result<Vec<KeptBacklog>> {
        let query = format!(
            "SELECT form, {REQUEST_CLIENT} AS client, reason, verified, misdirection,
                 COUNT(*) AS count, MIN(number) AS first_number, MAX(number) AS last_number
             FROM rejected GROUP BY 1, 2, 3, 4, 5"
        );
        self.read(sql!(query)).await
    }
}
