//! Planning an erasure. The plan is the preview, and exactly what is then erased.

mod group;
mod requests;
mod senders;
mod survey;

use std::mem;
use std::sync::Arc;

use anyhow::{Result, ensure};
use indexmap::IndexSet;
use jiff::Timestamp;

pub use self::group::{FoundLead, Group};
pub use self::requests::{FoundRequest, as_lead};
use self::senders::Sender;
use self::survey::Survey;
use super::reference::{self, Reference};
use super::selection::{Key, Selection};
use super::{Invalid, clients, kept, leads};
use crate::config::Config;
use crate::lead::Lead;
use crate::lead::sender_name::SenderName;
use crate::problem::Kind;
use crate::problem::incident::{Event, Incident};
use crate::setup::Setup;
use crate::spool::Spool;
use crate::store::{Condition, LeadFilter, Store};
use crate::words::{Phrase, phrase};

/// Each lead and kept request is in one group at most. Only `going` is erased.
#[derive(Default)]
pub struct Plan {
    pub going: Group,
    /// Found by a further address or number of the same person.
    pub linked: Group,
    /// Sent from the same address or number under another name.
    pub others: Group,
    /// Other people's, which name the person.
    pub mentions: Group,
    /// `going` is from more than one person, so none of it may go unless it is picked.
    pub is_ambiguous: bool,
    /// There were too many addresses and numbers to follow them all.
    pub has_unfollowed_links: bool,
}

/// What a plan is made from. It empties the spool first, and so sees all that is on this machine.
pub struct Planner<'a> {
    pub store: &'a Store,
    pub spool: Option<&'a Arc<Spool>>,
    pub setup: &'a Setup,
}

impl Planner<'_> {
    /// `picked` are the numbers of kept requests that go whichever group they are in.
    pub async fn plan(&self, selection: &Selection, limit: usize, picked: &[i64]) -> Result<Plan> {
        self.empty_spool().await?;
        let has_filters = selection.pairs().next().is_some();
        let mut plan = Plan::default();
        if has_filters || picked.is_empty() {
            let config = &self.setup.config;
            let filter = selection.resolve_narrow(self.store, config).await?;
            leads::require_one_form_each(self.store, selection).await?;
            plan = self.survey(&filter, limit, None).await?;
        }
        if picked.is_empty() {
            return Ok(plan);
        }
        // Beside ids, or alone, a number is not a choice from a list.
        let must_be_listed = has_filters && !selection.has(Key::Id);
        let requests = self.take_picked(&mut plan, picked, must_be_listed).await?;
        let named = selection.values(Key::Client);
        let named = clients::named(self.store, &self.setup.config, named).await?;
        for request in &requests {
            let number = request.number;
            ensure!(
                clients::is_among(request.client.as_ref(), &named),
                Invalid(phrase!("request-is-not-listed", number))
            );
        }
        let is_about_someone = [Key::Id, Key::Person, Key::Search]
            .into_iter()
            .any(|key| selection.has(key));
        if mem::take(&mut plan.is_ambiguous) {
            plan.others.append(mem::take(&mut plan.going));
        } else if !is_about_someone {
            // `--form F --request N` must not take the whole form.
            plan.going = Group::default();
        }
        plan.going.requests.extend(requests);
        Ok(plan)
    }

    /// For everything from the addresses and numbers of this lead's sender, in all forms of its
    /// client.
    pub async fn plan_for_sender(&self, lead: &Lead) -> Result<Plan> {
        self.empty_spool().await?;
        let Sender { name, contacts, .. } = Sender::of(lead, &[]);
        let filter = if contacts.is_empty() {
            LeadFilter::of(Condition::Forms(vec![lead.form.clone()]))
                .and(Condition::Ids(vec![lead.id.clone()]))
        } else {
            LeadFilter::of(Condition::SentBy(contacts))
        };
        let filter = filter.within(lead.client.as_slice());
        self.survey(&filter, usize::MAX, name).await
    }

    /// The same groups, for an answer to a request for access.
    pub async fn plan_for_export(&self, filter: &LeadFilter, limit: usize) -> Result<Plan> {
        self.empty_spool().await?;
        self.survey(filter, limit, None).await
    }

    async fn empty_spool(&self) -> Result<()> {
        match self.spool {
            Some(spool) => spool.empty_into(self.store, &self.setup.config).await,
            None => Ok(()),
        }
    }

    async fn survey(
        &self,
        filter: &LeadFilter,
        limit: usize,
        name: Option<SenderName>,
    ) -> Result<Plan> {
        let survey = Survey::new(self.store, self.setup, filter, name);
        survey.run(limit).await
    }

    async fn take_picked(
        &self,
        plan: &mut Plan,
        numbers: &[i64],
        must_be_listed: bool,
    ) -> Result<Vec<FoundRequest>> {
        let mut picked = Vec::new();
        for &number in numbers.iter().collect::<IndexSet<_>>() {
            let groups = [
                &mut plan.going,
                &mut plan.linked,
                &mut plan.others,
                &mut plan.mentions,
            ];
            if let Some(listed) = groups.into_iter().find_map(|group| group.take(number)) {
                picked.push(listed);
                continue;
            }
            let kept = kept::find(self.store, number).await?;
            let number = Phrase::verbatim(number);
            ensure!(
                !must_be_listed,
                Invalid(phrase!("request-is-not-listed", number = number))
            );
            let lead = requests::as_lead(&kept, &self.setup.config);
            picked.push(FoundRequest::new(&kept, &lead, &[]));
        }
        Ok(picked)
    }
}

pub struct Erased {
    pub leads: u64,
    pub requests: u64,
    /// Requests that were no longer kept. They may have become leads, which were not previewed.
    pub missed_requests: u64,
    /// The store may lack leads, which a restore would bring back.
    pub is_partial: bool,
}

/// Whether `store_replaced` stands.
pub async fn may_lack_leads(store: &Store, config: &Config) -> Result<bool> {
    let recorded = store.recorded_problems().await?;
    let has_backups = config.backups_to_make().is_some();
    Ok(recorded.iter().any(|it| it.kind == Kind::StoreReplaced)
        || (has_backups && !store.unrestored_stores().await?.is_empty()))
}

/// Erases nothing if any reference is outdated.
pub async fn carry_out(
    store: &Store,
    config: &Config,
    leads: &[Reference],
    requests: &[Reference],
) -> Result<Erased> {
    let leads = reference::lead_numbers(store, leads).await?;
    let still_kept = reference::requests(store, requests).await?;
    let is_partial = may_lack_leads(store, config).await?;
    if is_partial {
        let incident = Incident::new(Event::ErasedInPart, "leads", Timestamp::now());
        store.add_to_history(&[incident]).await?;
    }
    let erased = store.erase(&leads, &still_kept).await?;
    Ok(Erased {
        is_partial,
        leads: erased.leads,
        requests: erased.requests,
        missed_requests: requests.len() as u64 - erased.requests,
    })
}
