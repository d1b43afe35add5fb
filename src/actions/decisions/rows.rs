//! Finding and counting the rows of one group.

use std::future::ready;

use anyhow::Result;
use futures_util::{Stream, StreamExt, TryStreamExt};
use jiff::Timestamp;

use super::{Group, Refusal, Why};
use crate::actions::kept;
use crate::actions::reference::Reference;
use crate::lead::Lead;
use crate::setup::Setup;
use crate::store::{
    Condition, Delivery, KeptFilter, KeptRequest, LeadFilter, Stop, Stopped, Store, StoredLead,
};

/// A group's rows, or those of them that a search finds and that a page could show.
pub struct Rows<'a> {
    pub store: &'a Store,
    pub setup: &'a Setup,
    pub group: &'a Group,
    pub search: Option<&'a str>,
    /// When the page was made, and the newest row that it knew of. What came later is left out.
    pub as_of: Option<Timestamp>,
    pub last_number: i64,
}

pub struct Row {
    pub number: i64,
    pub reference: Reference,
    pub received_at: Timestamp,
    /// `None` for a request that cannot be read as a lead.
    pub lead: Option<Lead>,
    /// The one that has stopped.
    pub delivery: Option<Delivery>,
    pub request: Option<kept::Explained>,
}

impl Rows<'_> {
    pub async fn count(&self) -> Result<i64> {
        if self.search.is_none() && self.as_of.is_none() {
            return Ok(self.group.count);
        }
        match &self.group.why {
            Why::Stopped(stop) => {
                self.store
                    .count_matching(&self.leads(stop, false).await?)
                    .await
            }
            Why::Refused(refusal) => {
                let requests = self.requests(refusal, 0);
                requests.try_fold(0, |count, _| ready(Ok(count + 1))).await
            }
        }
    }

    /// Leads come newest first. Requests come oldest first, as they expire.
    pub async fn list(&self, after: Option<i64>, limit: usize) -> Result<Vec<Row>> {
        match &self.group.why {
            Why::Stopped(stop) => self.list_leads(stop, after, limit).await,
            Why::Refused(refusal) => {
                let requests = self.requests(refusal, after.unwrap_or(0)).take(limit);
                let rows = requests.map_ok(|kept| self.request_row(&kept));
                rows.try_collect().await
            }
        }
    }

    async fn list_leads(&self, stop: &Stop, after: Option<i64>, limit: usize) -> Result<Vec<Row>> {
        let mut cursor = None;
        if let Some(number) = after {
            cursor = self.store.lead(number).await?.map(|lead| lead.cursor());
        }
        let filter = self.leads(stop, false).await?;
        let leads = self.store.leads(&filter, cursor, limit).await?;
        let numbers: Vec<i64> = leads.iter().map(|lead| lead.number).collect();
        let mut deliveries = self.store.deliveries_of(&numbers).await?;
        deliveries.retain(|delivery| {
            delivery.state == stop.state()
                && stop
                    .destination()
                    .is_none_or(|to| *to == delivery.destination)
        });
        let row = |stored: StoredLead| {
            let is_its = |delivery: &Delivery| delivery.lead_number == stored.number;
            let delivery = deliveries.iter().position(is_its);
            let delivery = delivery.map(|index| deliveries.swap_remove(index));
            // A damaged lead must not hide the others.
            let lead = Lead::salvage(stored.form.clone(), stored.received_at, &stored.body);
            let id = delivery.as_ref().map_or(&lead.id, |stopped| &stopped.lead);
            Row {
                number: stored.number,
                reference: Reference::to_lead(stored.number, &stored.form, id),
                received_at: stored.received_at,
                lead: Some(lead),
                delivery,
                request: None,
            }
        };
        Ok(leads.into_iter().map(row).collect())
    }

    fn request_row(&self, kept: &KeptRequest) -> Row {
        Row {
            number: kept.number,
            reference: Reference::to_request(kept),
            received_at: kept.received_at,
            lead: self.read(kept),
            delivery: None,
            request: Some(kept::Explained::new(kept, &self.setup.config)),
        }
    }

    fn read(&self, kept: &KeptRequest) -> Option<Lead> {
        let max_values = self.setup.config.server.max_values;
        Lead::parse_within(max_values, kept.form.clone(), kept.received_at, &kept.body).ok()
    }

    pub(super) async fn leads(&self, stop: &Stop, awaits_retry: bool) -> Result<LeadFilter> {
        let mut filter = LeadFilter::of(Condition::Forms(self.group.forms.clone()));
        if let Some(text) = self.search {
            filter = filter.and(Condition::Search(text.to_owned()));
        }
        let filter = filter.and(Condition::Stopped(Stopped {
            stop: stop.clone(),
            client: self.group.client.clone(),
            last_number: self.last_number,
            as_of: self.as_of,
            awaits_retry,
        }));
        self.store.prepare_for_paging(filter).await
    }

    pub(super) fn requests<'a>(
        &'a self,
        refusal: &'a Refusal,
        after: i64,
    ) -> impl Stream<Item = Result<KeptRequest>> + Unpin + Send + 'a {
        let filter = KeptFilter {
            forms: self.group.forms.clone(),

            after: after.max(self.group.first_number - 1),
            up_to: Some(self.last_number),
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
            && self.as_of.is_none_or(|as_of| kept.received_at <= as_of)
            && self.search.is_none_or(is_found)
    }
}
