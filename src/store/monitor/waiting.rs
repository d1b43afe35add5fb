//! Counting the leads that wait for a person: held ones, and those at a paused destination.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use crate::store::db::row::{FromRow, Row, from_row};
use crate::store::db::sql::{Sql, sql};
use crate::store::leads::clients::LEAD_CLIENT;
use crate::store::{Hold, Store};
use crate::support::name::Name;

/// A smaller backlog is counted at each look.
const LARGE: u32 = 1000;
/// Counting a lead takes a few microseconds, so any backlog costs the same small share of a core.
const REUSED_PER_LEAD: Duration = Duration::from_millis(1);

#[derive(Clone, Default)]
pub struct WaitingLeads {
    /// In the order of their forms, like `paused`.
    pub held: Vec<HeldGroup>,
    pub paused: Vec<PausedGroup>,
}

/// One form's leads that are held for one reason.
#[derive(Clone)]
pub struct HeldGroup {
    pub form: Name,
    pub client: Option<Name>,
    /// `None` for a reason that only a newer version knows.
    pub hold: Option<Hold>,
    pub count: i64,
    pub since: Timestamp,
}

impl HeldGroup {
    pub fn needs_review(&self) -> bool {
        self.hold != Some(Hold::Repeat)
    }
}

impl FromRow for HeldGroup {
    fn from_row(mut row: Row<'_>) -> Result<Self> {
        let key: Option<String> = row.take("error")?;
        Ok(Self {
            form: row.take("form")?,
            client: row.take("client")?,
            hold: key.and_then(|key| key.parse().ok()),
            count: row.take("count")?,
            since: row.take("since")?,
        })
    }
}

/// One form's leads at one paused destination.
#[derive(Clone)]
pub struct PausedGroup {
    pub form: Name,
    pub client: Option<Name>,
    pub destination: Name,
    pub count: i64,
    pub since: Timestamp,
}

from_row!(PausedGroup {
    form,
    client,
    destination,
    count,
    since
});

/// The first and the last lead that wait for one destination.
#[derive(PartialEq)]
struct Ends {
    destination: Name,
    first_lead: i64,
    last_lead: i64,
}

from_row!(Ends {
    destination,
    first_lead,
    last_lead
});

pub(in crate::store) struct LastCount {
    waiting: WaitingLeads,
    ends: Vec<Ends>,
    reused_until: Instant,
}

impl Store {
    /// Reads every lead that waits.
    pub async fn waiting_leads(&self, paused: &[&Name]) -> Result<WaitingLeads> {
        let ends = self.read(ends_of_backlogs(paused)).await?;
        self.count_waiting(paused, ends).await
    }

    /// For looking each second. A large backlog is read again when one of its ends has moved, and
    /// otherwise seldom, so its counts may be late.
    pub async fn recent_waiting_leads(&self, paused: &[&Name]) -> Result<WaitingLeads> {
        let ends: Vec<Ends> = self.read(ends_of_backlogs(paused)).await?;
        if let Some(last) = &*self.last_count.lock()
            && last.ends == ends
            && Instant::now() < last.reused_until
        {
            return Ok(last.waiting.clone());
        }
        self.count_waiting(paused, ends).await
    }

    async fn count_waiting(&self, paused: &[&Name], ends: Vec<Ends>) -> Result<WaitingLeads> {
        let grouped = |column: &str, rows: Sql| {
            let select = format!(
                "SELECT (SELECT form FROM leads WHERE number = lead) AS form,
                     (SELECT {LEAD_CLIENT} FROM leads WHERE number = lead) AS client, {column},
                     COUNT(DISTINCT lead) AS count, MIN(queued_at) AS since
                 FROM deliveries WHERE "
            );
            let query = sql!(select).nest("", rows);
            query.then(" GROUP BY 1, 2, 3 ORDER BY 1, 2, 3")
        };
        let mut waiting = WaitingLeads::default();
        if !ends.is_empty() {
            waiting.held = self.read(grouped("error", sql!("state = 'held'"))).await?;
            if !paused.is_empty() {
                waiting.paused = self
                    .read(grouped("destination", pending_at(paused)))
                    .await?;
            }
        }
        let held = waiting.held.iter().map(|group| group.count);
        let paused = waiting.paused.iter().map(|group| group.count);
        let total = u32::try_from(held.chain(paused).sum::<i64>()).unwrap_or(u32::MAX);
        *self.last_count.lock() = (total >= LARGE).then(|| LastCount {
            waiting: waiting.clone(),
            ends,
            reused_until: Instant::now() + REUSED_PER_LEAD * total,
        });
        Ok(waiting)
    }

    /// A lead that waits for several of them counts once.
    pub async fn count_pending_leads(
        &self,
        destinations: &[&Name],
        clients: &[Name],
    ) -> Result<i64> {
        if destinations.is_empty() {
            return Ok(0);
        }
        let count = sql!("SELECT COUNT(DISTINCT lead) FROM deliveries");
        let mut count = count.nest(" WHERE ", pending_at(destinations));
        if !clients.is_empty() {
            let client_in =
                format!(" AND (SELECT {LEAD_CLIENT} FROM leads WHERE number = lead) IN ");
            count = count.then(&client_in).list(clients);
        }
        Ok(self.read(count).await?.pop().unwrap_or(0))
    }
}

fn pending_at(destinations: &[&Name]) -> Sql {
    sql!("state = 'pending' AND destination IN ").list(destinations.iter().copied())
}

/// Takes a few steps in the index for each destination, however many leads wait.
fn ends_of_backlogs(paused: &[&Name]) -> Sql {
    let held = "WITH RECURSIVE found (name) AS (
                    SELECT MIN(destination) FROM deliveries WHERE state = 'held'
                    UNION ALL
                    SELECT (SELECT MIN(destination) FROM deliveries
                            WHERE state = 'held' AND destination > name)
                    FROM found WHERE name IS NOT NULL),
                backlogs (name, waits_as) AS (SELECT name, 'held' FROM found";
    let mut query = sql!(held);
    for &name in paused {
        query = query.bind(" UNION ALL SELECT ", name).then(", 'pending'");
    }
    let end = |order: &str| {
        format!(
            "(SELECT lead FROM deliveries WHERE state = waits_as AND destination = name
              ORDER BY due_at {order}, queued_at {order}, lead {order} LIMIT 1)"
        )
    };
    let first = end("ASC");
    let last = end("DESC");
    query.then(&format!(
        ") SELECT name AS destination, {first} AS first_lead, {last} AS last_lead
          FROM backlogs WHERE {first} IS NOT NULL"
    ))
}
