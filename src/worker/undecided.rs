//! Which leads wait for screening. A long backlog is listed once and remembered, so that a lead
//! costs the same however many wait.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use indexmap::IndexMap;

use crate::store::{Origin, QueuePlace, Store, UndecidedLead};

/// Fewer are listed afresh each time.
const MANY: usize = 256;
const PAGE: u16 = 2000;
/// For what an earlier release changes beside this one.
const REMEMBERED_PER_LEAD: Duration = Duration::from_millis(2);
/// Replicas commit their leads out of order, so the latest numbers are read again this often.
const REREAD_EVERY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Undecided {
    of_origins: IndexMap<Origin, BTreeSet<QueuePlace>>,
    listing: Option<Listing>,
}

struct Listing {
    edits: i64,
    expires_at: Instant,
    /// The number of the last lead that was looked at.
    seen: i64,
    /// That number at the last two rereadings, the earlier first.
    seen_before: [i64; 2],
    reread_at: Instant,
}

impl Undecided {
    pub async fn refresh(&mut self, store: &Store) -> Result<()> {
        let progress = store.progress().await?;
        let newest = progress.newest_lead;
        let is_many = self.is_remembered();
        let listing = self.listing.take().filter(|listing| {
            let is_same_store = listing.edits == progress.edits && listing.seen <= newest;
            is_many && is_same_store && Instant::now() < listing.expires_at
        });
        let Some(mut listing) = listing else {
            self.list_all(store).await?;
            let count = u32::try_from(self.count()).unwrap_or(u32::MAX);
            self.listing = Some(Listing {
                edits: progress.edits,
                expires_at: Instant::now() + REMEMBERED_PER_LEAD * count,
                seen: newest,
                seen_before: [newest - i64::from(PAGE); 2],
                reread_at: Instant::now(),
            });
            return Ok(());
        };
        if listing.reread_at.elapsed() >= REREAD_EVERY {
            let [earlier, later] = listing.seen_before;
            listing.seen = earlier;
            listing.seen_before = [later, newest];
            listing.reread_at = Instant::now();
        }
        while listing.seen < newest {
            let up_to = newest.min(listing.seen + i64::from(PAGE));
            self.add(store.undecided_between(listing.seen, up_to).await?);
            listing.seen = up_to;
        }
        self.listing = Some(listing);
        Ok(())
    }

    /// Whether the next round goes on from this list, in which another replica may have decided some.
    pub fn is_remembered(&self) -> bool {
        self.count() >= MANY
    }

    /// The oldest few of each origin.
    pub fn first(&self, most: usize) -> Vec<(Origin, Vec<QueuePlace>)> {
        let first = |(origin, places): (&Origin, &BTreeSet<QueuePlace>)| {
            (origin.clone(), places.iter().copied().take(most).collect())
        };
        self.of_origins.iter().map(first).collect()
    }

    pub fn remove(&mut self, origin: &Origin, decided: &[QueuePlace]) {
        if let Some(places) = self.of_origins.get_mut(origin) {
            for place in decided {
                places.remove(place);
            }
            if places.is_empty() {
                self.of_origins.swap_remove(origin);
            }
        }
    }

    async fn list_all(&mut self, store: &Store) -> Result<()> {
        self.of_origins.clear();
        let mut after = None;
        loop {
            let page = store.undecided_after(after, PAGE.into()).await?;
            let is_last = page.len() < usize::from(PAGE);
            after = page.last().map(|lead| lead.place);
            self.add(page);
            if is_last {
                return Ok(());
            }
        }
    }

    fn add(&mut self, leads: Vec<UndecidedLead>) {
        for lead in leads {
            let places = self.of_origins.entry(lead.origin).or_default();
            places.insert(lead.place);
        }
    }

    fn count(&self) -> usize {
        self.of_origins.values().map(BTreeSet::len).sum()
    }
}
