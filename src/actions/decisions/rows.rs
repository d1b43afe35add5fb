//! Finding and counting the rows of one group.

use std::future::ready;
use std::ops::RangeInclusive;

use anyhow::Result;
use futures_util::{Stream, StreamExt, TryStreamExt};
use jiff::Timestamp;

use super::likeness::{Likeness, MAX_RANKED, rank};
use super::{Group, Refusal, Why};
use crate::actions::reference::Reference;
use crate::actions::{kept, leads};
use crate::lead::Lead;
use crate::setup::Setup;
use crate::store::{
    Condition, Delivery, Hold, KeptFilter, KeptRequest, LeadFilter, Stop, Stopped, Store,
    StoredLead,
};

/// A group's rows, or some of them.
pub struct Rows<'a> {
    pub store: &'a Store,
    pub setup: &'a Setup,
    pub group: &'a Group,
    pub search: Option<&'a str>,
    pub(super) numbers: RangeInclusive<i64>,
    /// Takes only the pending deliveries that wait for a retry.
    pub(super) awaits_retry: bool,
}

pub struct Row {
    pub number: i64,
    pub reference: Reference,
    pub received_at: Timestamp,
    /// `None` for a request that cannot be read as a lead.
    pub lead: Option<Lead>,
    /// The one that has stopped.
    pub delivery: Option<Delivery>,
    /// What the destination last said to it.
    pub reply: Option<String>,
    pub request: Option<kept::Explained>,
}

impl<'a> Rows<'a> {
    pub fn new(
        store: &'a Store,
        setup: &'a Setup,
        group: &'a Group,
        search: Option<&'a str>,
    ) -> Self {
        Self {
            store,
            setup,
            group,
            search,
            numbers: 0..=group.last_number,
            awaits_retry: false,
        }
    }

    /// Leaves out the rows that came after the one with this number.
    pub fn up_to(self, number: i64) -> Self {
        Self {
            numbers: 0..=number,
            ..self
        }
    }

    /// Bounds an action on all of them. `None` if that lead or request is gone.
    pub async fn last(&self) -> Result<Option<Reference>> {
        let number = *self.numbers.end();
        Ok(match self.group.why {
            Why::Stopped(_) => {
                let key = self.store.lead_keys(&[number]).await?.pop();
                key.map(|key| Reference::to_lead(number, &key.form, &key.id))
            }
            Why::Refused(_) => self
                .store
                .kept_request(number)
                .await?
                .as_ref()
                .map(Reference::to_request),
        })
    }

    /// Whether the likeliest real leads come first. Otherwise the newest do.
    pub fn is_ranked(&self) -> bool {
        matches!(self.group.why, Why::Stopped(Stop::Held(hold)) if hold != Hold::Repeat)
    }

    pub async fn count(&self) -> Result<i64> {
        if self.search.is_none()
            && !self.awaits_retry
            && self.numbers == (0..=self.group.last_number)
        {
            return Ok(self.group.count);
        }
        match &self.group.why {
            Why::Stopped(stop) => self.store.count_matching(&self.leads(stop).await?).await,
            Why::Refused(refusal) => {
                let requests = self.requests(refusal);
                requests.try_fold(0, |count, _| ready(Ok(count + 1))).await
            }
        }
    }

    /// Requests come oldest first, as they expire.
    pub async fn list(&self, skip: usize, limit: usize) -> Result<Vec<Row>> {
        let stop = match &self.group.why {
            Why::Stopped(stop) => stop,
            Why::Refused(refusal) => {
                let requests = self.requests(refusal).skip(skip).take(limit);
                return requests
                    .map_ok(|kept| self.request_row(&kept))
                    .try_collect()
                    .await;
            }
        };
        let numbers = self.in_order(stop, skip.saturating_add(limit)).await?;
        let mut rows = Vec::new();
        for number in numbers.into_iter().skip(skip).take(limit) {
            if let Some(stored) = self.store.lead(number).await? {
                rows.push(self.lead_row(stop, &stored).await?);
            }
        }
        Ok(rows)
    }

    /// The numbers of at least the first `count` leads, if there are so many.
    async fn in_order(&self, stop: &Stop, count: usize) -> Result<Vec<i64>> {
        let most_ranked = if self.is_ranked() { MAX_RANKED } else { 0 };
        let filter = self.leads(stop).await?;
        let mut pages = leads::pages(self.store, &filter, count.max(most_ranked));
        let mut ranked = Vec::new();
        let mut rest = Vec::new();
        while let Some(page) = pages.try_next().await? {
            for stored in page {
                if ranked.len() < most_ranked {
                    ranked.push(Likeness::of(stored.number, &salvage(&stored)));
                } else {
                    rest.push(stored.number);
                }
            }
        }
        rank(&mut ranked);
        Ok(ranked.iter().map(|lead| lead.number).chain(rest).collect())
    }

    async fn lead_row(&self, stop: &Stop, stored: &StoredLead) -> Result<Row> {
        let deliveries = self.store.deliveries_of(&[stored.number]).await?;
        let delivery = deliveries.into_iter().find(|delivery| {
            delivery.state == stop.state()
                && stop
                    .destination()
                    .is_none_or(|to| *to == delivery.destination)
        });
        let mut reply = None;
        if let Some(tried) = delivery
            .as_ref()
            .filter(|it| it.attempts > 0 && it.error.is_some())
        {
            reply = self
                .store
                .attempts(tried)
                .await?
                .pop()
                .map(|last| last.reply);
        }
        let lead = salvage(stored);
        let id = delivery.as_ref().map_or(&lead.id, |stopped| &stopped.lead);
        Ok(Row {
            number: stored.number,
            reference: Reference::to_lead(stored.number, &stored.form, id),
            received_at: stored.received_at,
            lead: Some(lead),
            delivery,
            reply,
            request: None,
        })
    }

    fn request_row(&self, kept: &KeptRequest) -> Row {
        Row {
            number: kept.number,
            reference: Reference::to_request(kept),
            received_at: kept.received_at,
            lead: self.read(kept),
            delivery: None,
            reply: None,
            request: Some(kept::Explained::new(kept, &self.setup.config)),
        }
    }

    fn read(&self, kept: &KeptRequest) -> Option<Lead> {
        let max_values = self.setup.config.server.max_values;
        Lead::parse_within(max_values, kept.form.clone(), kept.received_at, &kept.body).ok()
    }

    pub(super) async fn leads(&self, stop: &Stop) -> Result<LeadFilter> {
        let mut filter = LeadFilter::of(Condition::Forms(self.group.forms.clone()));
        if let Some(text) = self.search {
            filter = filter.and(Condition::Search(text.to_owned()));
        }
        if self.numbers.start() == self.numbers.end() {
            filter = filter.and(Condition::Numbers(vec![*self.numbers.end()]));
        }
        let filter = filter.and(Condition::Stopped(Stopped {
            stop: stop.clone(),
            client: self.group.client.clone(),
            last_number: *self.numbers.end(),
            awaits_retry: self.awaits_retry,
        }));
        self.store.prepare_for_paging(filter).await
    }

    pub(super) fn requests(
        &'a self,
        refusal: &'a Refusal,
    ) -> impl Stream<Item = Result<KeptRequest>> + Unpin + Send + 'a {
        let filter = KeptFilter {
            forms: self.group.forms.clone(),
            after: self.group.first_number.max(*self.numbers.start()) - 1,
            up_to: Some(*self.numbers.end()),
        };
        kept::all(self.store, filter).try_filter(move |kept| ready(self.has(refusal, kept)))
    }

    fn has(&self, refusal: &Refusal, kept: &KeptRequest) -> bool {
        let is_found = |text: &str| {
            let search = Condition::Search(text.to_owned());
            self.read(kept)
                .is_some_and(|lead| search.admits_text(&lead))
        };
        kept.reason == refusal.reason
            && kept.verified == refusal.verified
            && kept.misdirection == refusal.misdirection
            && kept::owner(kept, &self.setup.config) == self.group.client.as_ref()
            && self.search.is_none_or(is_found)
    }
}

/// A damaged lead must not hide the others.
fn salvage(stored: &StoredLead) -> Lead {
    Lead::salvage(stored.form.clone(), stored.received_at, &stored.body)
}
