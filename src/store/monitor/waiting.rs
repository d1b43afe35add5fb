//! Counting the leads that wait. That reads each of them, so a count is remembered, and a long range
//! that has grown is read only from where it ended.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::store::leads::clients::{LEAD_CLIENT, key_or_empty};
use crate::store::queue::columns::{TRIED, UNTRIED};
use crate::store::queue::ranges::{Front, QueuePlace, QueueRange};
use crate::store::{State, Stop, Store};
use crate::support::name::Name;

/// Fewer rows than this are counted again at each change.
const LARGE: u32 = 1000;
/// A row takes a few microseconds, so a backlog of any size costs the same small share of a core.
const LATE_PER_ROW: Duration = Duration::from_micros(300);
/// With no sign of a change. An earlier release gives none for one in the middle of a range.
const UNCHANGED_PER_ROW: Duration = Duration::from_millis(10);
const UNCHANGED_AT_LEAST: Duration = Duration::from_mins(1);

/// The leads of one form and client at one stop.
pub struct WaitingGroup {
    pub stop: Stop,
    pub form: Name,
    pub client: Option<Name>,
    pub count: i64,
    /// When the first was queued.
    pub since: Timestamp,
}

/// The same within a part of one range.
#[derive(Clone)]
struct Share {
    form: Name,
    client: Option<Name>,
    /// A hold's key, or a destination.
    cause: String,
    deliveries: i64,
    /// A lead that is held at several destinations counts at the first.
    leads: i64,
    since: Timestamp,
}

from_row!(Share {
    form,
    client,
    cause,
    deliveries,
    leads,
    since
});

struct CountedRange {
    edits: i64,
    front: Front,
    at: Instant,
    settled: Counted,
    /// Counted anew until it is large, since these may only be passing through.
    later: Option<Counted>,
}

struct Counted {
    up_to: QueuePlace,
    shares: Vec<Share>,
}

/// Of any rows.
#[derive(Clone, Copy, Default)]
pub(in crate::store) struct Total {
    pub count: i64,
    pub oldest: Option<Timestamp>,
}

from_row!(Total { count, oldest });

type RangeKey = (&'static str, Name, bool);
/// Locked while it is counted, so that nobody counts the same meanwhile.
type Slot = Arc<tokio::sync::Mutex<Option<CountedRange>>>;

#[derive(Default)]
pub(in crate::store) struct Counts {
    ranges: Mutex<HashMap<RangeKey, Slot>>,
    /// Each is used until its time.
    totals: Mutex<HashMap<Sql, (Total, Instant)>>,
}

fn key_of(range: &QueueRange) -> RangeKey {
    (
        range.state.as_str(),
        range.destination.clone(),
        range.is_tried,
    )
}

impl Counts {
    pub fn keep_only(&self, ranges: &[QueueRange]) {
        let mut slots = self.ranges.lock();
        let kept = ranges
            .iter()
            .filter_map(|range| slots.remove_entry(&key_of(range)));
        let kept = kept.collect();
        *slots = kept;
    }
}

impl Counted {
    fn rows(&self) -> u32 {
        let rows: i64 = self.shares.iter().map(|share| share.deliveries).sum();
        rows.try_into().unwrap_or(u32::MAX)
    }
}

impl CountedRange {
    fn serves_for(&self, range: &QueueRange) -> bool {
        let rows = self.settled.rows();
        let has_lost_none = self.front == range.front && self.settled.up_to <= range.last;
        let longest = match (has_lost_none, range.is_long()) {
            (true, false) => Duration::MAX,
            (true, true) => UNCHANGED_AT_LEAST.max(UNCHANGED_PER_ROW * rows),
            (false, true) if rows >= LARGE => LATE_PER_ROW * rows,
            (false, _) => Duration::ZERO,
        };
        self.edits == range.edits && self.at.elapsed() < longest
    }
}

impl Store {
    /// In the order of their forms and clients. While a large backlog shrinks, its counts are late.
    pub async fn waiting_groups(
        &self,
        ranges: &[QueueRange],
        is_wanted: impl Fn(&QueueRange) -> bool,
    ) -> Result<Vec<WaitingGroup>> {
        let mut groups = IndexMap::new();
        for range in ranges {
            if !is_wanted(range) {
                continue;
            }
            for share in self.shares_of(range).await? {
                let stop = match range.state {
                    State::Held => Stop::Held(share.cause.parse().ok()),
                    State::Failed => Stop::Failed(range.destination.clone()),
                    _ => Stop::Pending(range.destination.clone()),
                };
                let form = share.form.key().to_owned();
                let client = key_or_empty(share.client.as_ref()).to_owned();
                let key = (form, client, range.state.as_str(), share.cause);
                let group = groups.entry(key).or_insert(WaitingGroup {
                    stop,
                    form: share.form,
                    client: share.client,
                    count: 0,
                    since: share.since,
                });
                group.count += share.leads;
                group.since = group.since.min(share.since);
            }
        }
        groups.sort_keys();
        let groups = groups.into_values();
        Ok(groups.filter(|group| group.count > 0).collect())
    }

    async fn shares_of(&self, range: &QueueRange) -> Result<Vec<Share>> {
        let slot = Arc::clone(self.counts.ranges.lock().entry(key_of(range)).or_default());
        let mut slot = slot.lock().await;
        let counted = match slot.take().filter(|known| known.serves_for(range)) {
            Some(known) => slot.insert(known),
            None => slot.insert(CountedRange {
                edits: range.edits,
                front: range.front,
                settled: self.count_after(range.start(), range).await?,
                at: Instant::now(),
                later: None,
            }),
        };
        counted.later.take_if(|later| later.up_to != range.last);
        if counted.later.is_none() && counted.settled.up_to < range.last {
            counted.later = Some(self.count_after(counted.settled.up_to, range).await?);
        }
        if let Some(later) = counted.later.take_if(|later| later.rows() >= LARGE) {
            counted.settled.up_to = later.up_to;
            counted.settled.shares.extend(later.shares);
        }
        let later = counted.later.iter().flat_map(|later| &later.shares);
        Ok(counted
            .settled
            .shares
            .iter()
            .chain(later)
            .cloned()
            .collect())
    }

    async fn count_after(&self, after: QueuePlace, range: &QueueRange) -> Result<Counted> {
        let (cause, counted) = match range.state {
            State::Held => (
                "COALESCE(error, '')",
                "CASE WHEN (SELECT COUNT(*) FROM deliveries AS other
                            WHERE other.lead = deliveries.lead AND other.destination < $2
                                AND other.state || '' = 'held') = 0 THEN 1 END",
            ),
            _ => ("destination", "*"),
        };
        let select = format!(
            "SELECT (SELECT form FROM leads WHERE number = lead) AS form,
                 (SELECT {LEAD_CLIENT} FROM leads WHERE number = lead) AS client, {cause} AS cause,
                 COUNT(*) AS deliveries, COUNT({counted}) AS leads, MIN(queued_at) AS since
             FROM deliveries WHERE state = $1 AND destination = $2"
        );
        let query = after.bound(sql!(select, range.state.as_str(), &range.destination), ">");
        let query = range.last.bound(query, "<=").then(" GROUP BY 1, 2, 3");
        Ok(Counted {
            up_to: range.last,
            shares: self.read(query).await?,
        })
    }

    /// The number of a range's deliveries, and the oldest. Reads only the index.
    pub(in crate::store) async fn total_of(&self, range: &QueueRange) -> Result<Total> {
        if !range.is_long() {
            return Ok(Total {
                count: range.front.count,
                oldest: Some(range.front.oldest),
            });
        }
        let half = if range.is_tried { TRIED } else { UNTRIED };
        let query = format!(
            "SELECT COUNT(*) AS count, MIN(queued_at) AS oldest FROM deliveries
             WHERE state = $1 AND destination = $2 AND {half}"
        );
        self.recent_total(sql!(query, range.state.as_str(), &range.destination))
            .await
    }

    /// A large number is late.
    pub async fn count_pending(&self, ranges: &[QueueRange], destination: &Name) -> Result<i64> {
        let mut count = 0;
        for range in ranges {
            if range.state == State::Pending && range.destination == *destination {
                count += self.total_of(range).await?.count;
            }
        }
        Ok(count)
    }

    /// A large one is remembered for a time that grows with it.
    pub(in crate::store) async fn recent_total(&self, query: Sql) -> Result<Total> {
        let totals = &self.counts.totals;
        totals
            .lock()
            .retain(|_, (_, until)| Instant::now() < *until);
        if let Some(&(total, _)) = totals.lock().get(&query) {
            return Ok(total);
        }
        let total: Total = self.read(query.clone()).await?.pop().unwrap_or_default();
        let rows = u32::try_from(total.count).unwrap_or(u32::MAX);
        if rows >= LARGE {
            let until = Instant::now() + LATE_PER_ROW * rows;
            totals.lock().insert(query, (total, until));
        }
        Ok(total)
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
        let count = "SELECT COUNT(DISTINCT lead) FROM deliveries
                     WHERE state = 'pending' AND destination IN ";
        let mut count = sql!(count).list(destinations.iter().copied());
        if !clients.is_empty() {
            let client_in =
                format!(" AND (SELECT {LEAD_CLIENT} FROM leads WHERE number = lead) IN ");
            count = count.then(&client_in).list(clients);
        }
        Ok(self.read(count).await?.pop().unwrap_or(0))
    }
}
