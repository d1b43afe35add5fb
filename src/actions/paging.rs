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
    /// Where the page before this one ends.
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
    let count = if has_more || after.is_some() {
        store.count_matching(filter).await?
    } else {
        leads.len() as i64
    };
    Ok(LeadPage {
        next: leads.last().filter(|_| has_more).map(Place::unranked),
        leads,
        count,
        after,
        is_ranked: false,
    })
}
