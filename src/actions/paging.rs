//! One page of the list of leads. In a search, leads whose sender matches by whole words come first.

use std::cmp::Reverse;

use anyhow::Result;
use futures_util::TryStreamExt;

use super::leads::pages;
use crate::config::Config;
use crate::lead::matching::sender_rank;
use crate::lead::search::Needle;
use crate::store::{Cursor, LeadFilter, Store, StoredLead};

const PAGE: usize = 50;
/// Ranking reads every match, so more than this many are listed by time alone.
const MAX_RANKED: usize = 50_000;
/// Counting stops here, so that a page costs the same in a store of any size.
const MAX_COUNTED: i64 = 10_000;

/// A place in the list, which runs from the highest rank down, and within one from the newest.
#[derive(Clone, Copy)]
pub struct Place {
    pub rank: usize,
    pub cursor: Cursor,
}

impl Place {
    fn unranked(lead: &StoredLead) -> Self {
        Self {
            rank: 0,
            cursor: lead.cursor(),
        }
    }

    /// The place after which this one comes first.
    fn just_before(mut self) -> Self {
        self.cursor.number += 1;
        self
    }

    fn order(&self) -> Reverse<(usize, i64, i64)> {
        Reverse((self.rank, self.cursor.received_at, self.cursor.number))
    }
}

#[derive(Clone, Copy)]
pub enum Turn {
    First,
    After(Place),
    /// The page before the one that starts after this place.
    Back(Place),
}

pub struct LeadPage {
    pub leads: Vec<StoredLead>,
    /// On all pages.
    pub count: i64,
    /// There are more than `count`.
    pub is_count_capped: bool,
    /// Of those that were counted.
    pub newest: Option<Cursor>,
    /// Leads back to this page, even after new leads have come.
    pub start: Option<Place>,
    /// Where the page before this one ends, if there is one.
    pub after: Option<Place>,
    /// Where this one ends, if there is another.
    pub next: Option<Place>,
    pub is_ranked: bool,
}

/// `needles` are those of the filter's search, if it has one.
pub async fn page(
    store: &Store,
    config: &Config,
    filter: &LeadFilter,
    needles: &[Needle],
    turn: Turn,
) -> Result<LeadPage> {
    let filter = &store.prepare_for_paging(filter.clone()).await?;
    if !needles.is_empty()
        && let Some(places) = rank(store, config, filter, needles).await?
    {
        return by_rank(store, &places, turn).await;
    }
    by_time(store, filter, turn).await
}

/// Every match, in order. `None` if there are too many.
async fn rank(
    store: &Store,
    config: &Config,
    filter: &LeadFilter,
    needles: &[Needle],
) -> Result<Option<Vec<Place>>> {
    let mut places = Vec::new();
    let mut pages = pages(store, filter, MAX_RANKED + 1);
    while let Some(page) = pages.try_next().await? {
        for stored in page {
            // A damaged lead is reported by the page that has it.
            let lead = stored.parse(config);
            places.push(Place {
                rank: lead.map_or(0, |lead| sender_rank(&lead, needles)),
                cursor: stored.cursor(),
            });
        }
    }
    places.sort_by_key(Place::order);
    Ok((places.len() <= MAX_RANKED).then_some(places))
}

async fn by_rank(store: &Store, places: &[Place], turn: Turn) -> Result<LeadPage> {
    let past = |last: Place| places.partition_point(|place| place.order() <= last.order());
    let start = match turn {
        Turn::First => 0,
        Turn::After(last) => past(last),
        Turn::Back(last) => past(last).saturating_sub(PAGE),
    };
    let (before, rest) = places.split_at(start);
    let (shown, later) = rest.split_at(PAGE.min(rest.len()));
    let mut leads = Vec::new();
    for place in shown {
        leads.extend(store.lead(place.cursor.number).await?);
    }
    Ok(LeadPage {
        leads,
        count: places.len() as i64,
        is_count_capped: false,
        newest: places.iter().map(|place| place.cursor).max(),
        start: shown.first().map(|first| first.just_before()),
        after: before.last().copied(),
        next: shown.last().filter(|_| !later.is_empty()).copied(),
        is_ranked: true,
    })
}

async fn by_time(store: &Store, filter: &LeadFilter, turn: Turn) -> Result<LeadPage> {
    let after = match turn {
        Turn::First => None,
        Turn::After(last) => Some(last),
        Turn::Back(last) => {
            let newer = store.newer_leads(filter, last.cursor, PAGE).await?;
            newer.get(PAGE - 1).map(Place::unranked)
        }
    };
    let cursor = after.map(|after| after.cursor);
    let mut leads = store.leads(filter, cursor, PAGE + 1).await?;
    let has_more = leads.len() > PAGE;
    leads.truncate(PAGE);
    let first = leads.first().map(Place::unranked);
    let newest = match after {
        None => first.map(|first| first.cursor),
        Some(_) => (store.leads(filter, None, 1).await?.first()).map(StoredLead::cursor),
    };
    let has_newer = newest > first.map(|first| first.cursor);
    let count = match newest {
        Some(newest) if has_more || has_newer => {
            store.count_at_most(filter, newest, MAX_COUNTED + 1).await?
        }
        _ => leads.len() as i64,
    };
    Ok(LeadPage {
        next: leads.last().filter(|_| has_more).map(Place::unranked),
        leads,
        count: count.min(MAX_COUNTED),
        is_count_capped: count > MAX_COUNTED,
        newest,
        start: first.map(Place::just_before),
        after: after.filter(|_| has_newer),
        is_ranked: false,
    })
}
