//! Sorting leads and kept requests into a plan's groups, by one rule for both.
//!
//! Only what is verified says who the person is. An unverified request is anyone's text: it is
//! judged by the rest, and changes nothing for them.

use std::collections::HashSet;
use std::mem;

use anyhow::Result;
use futures_util::TryStreamExt;

use super::Plan;
use super::group::{Group, reference_to};
use super::requests::{self, FoundRequest};
use super::senders::{Names, Sender};
use crate::actions::leads;
use crate::actions::reference::Reference;
use crate::lead::person::Person;
use crate::lead::sender_name::SenderName;
use crate::setup::Setup;
use crate::store::{Condition, LeadFilter, Store};

/// Each is looked for in every lead.
const MAX_LINKS: usize = 20;

pub(super) struct Survey<'a> {
    store: &'a Store,
    setup: &'a Setup,
    filter: &'a LeadFilter,
    /// The person's, if it is known beforehand.
    name: Option<SenderName>,
    plan: Plan,
    /// Of the verified senders who are taken for the person.
    names: Names,
    /// The same, for each id that was asked for.
    names_by_id: Vec<(String, SenderName)>,
    /// Their further addresses and numbers.
    links: Vec<Person>,
    /// All that is in a group other than the mentions.
    placed: HashSet<Reference>,
}

impl<'a> Survey<'a> {
    pub fn new(
        store: &'a Store,
        setup: &'a Setup,
        filter: &'a LeadFilter,
        name: Option<SenderName>,
    ) -> Self {
        Self {
            store,
            setup,
            filter,
            name,
            plan: Plan::default(),
            names: Names::default(),
            names_by_id: Vec::new(),
            links: Vec::new(),
            placed: HashSet::new(),
        }
    }

    pub async fn run(mut self, limit: usize) -> Result<Plan> {
        let wider = self.filter.clone().with_mentions();
        let has_limit = limit < usize::MAX;
        let picks_ids = !self.filter.ids().is_empty();
        if has_limit || picks_ids {
            // Whatever else the people have sent is then pointed out.
            self.links = self.filter.persons().to_vec();
        }
        // Before the leads, so that a request that is recovered meanwhile is seen as one of them.
        let mut requests = Vec::new();
        if !has_limit {
            requests = requests::matching(self.store, &self.setup.config, &wider).await?;
        }
        self.place_leads(&wider, limit).await?;
        let mut unverified = Vec::new();
        for request in requests {
            if request.sender.only_mentions() {
                self.plan.mentions.requests.push(request);
                continue;
            }
            self.placed.insert(request.reference);
            if request.verified {
                self.group_for_match(&request.sender).requests.push(request);
            } else {
                unverified.push(request);
            }
        }
        // Whoever names the ids has picked among them.
        self.plan.is_ambiguous &= !picks_ids;
        self.follow_links().await?;
        self.place_unverified(unverified);
        let placed = &self.placed;
        self.plan.mentions.retain(|found| !placed.contains(found));
        Ok(self.plan)
    }

    async fn place_leads(&mut self, wider: &LeadFilter, limit: usize) -> Result<()> {
        let (store, setup) = (self.store, self.setup);
        let persons = wider.persons();
        // Mentions do not count towards the limit.
        let candidates = if persons.is_empty() {
            limit
        } else {
            usize::MAX
        };
        let mut pages = leads::pages(store, wider, candidates);
        while let Some(page) = pages.try_next().await? {
            for stored in &page {
                if persons.is_empty() && !self.takes_links() {
                    self.placed.insert(reference_to(stored));
                    self.plan.going.add_lead(stored, None, store, setup).await?;
                    continue;
                }
                let sender = Sender::of(&stored.parse(&setup.config)?, persons);
                let group = if sender.only_mentions() {
                    &mut self.plan.mentions
                } else if self.plan.going.lead_count() < limit {
                    self.placed.insert(reference_to(stored));
                    self.group_for_match(&sender)
                } else {
                    continue;
                };
                group.add_lead(stored, sender.field, store, setup).await?;
            }
        }
        Ok(())
    }

    /// For a verified sender that the filter has found.
    fn group_for_match(&mut self, sender: &Sender) -> &mut Group {
        if self.is_named_otherwise(sender) {
            return &mut self.plan.others;
        }
        self.plan.is_ambiguous |= self.names.has_rival_of(sender);
        if self.filter.ids().contains(&sender.id) {
            let name = sender.name.clone();
            let entry = name.map(|name| (sender.id.clone(), name));
            self.names_by_id.extend(entry);
        }
        self.learn_from(sender);
        &mut self.plan.going
    }

    /// For a sender that a further address or number has led to.
    fn group_for_link(&mut self, sender: &Sender, is_verified: bool) -> &mut Group {
        if self.is_named_otherwise(sender) || self.names.excludes(sender) {
            return &mut self.plan.others;
        }
        if is_verified {
            self.learn_from(sender);
        }
        &mut self.plan.linked
    }

    fn is_named_otherwise(&self, sender: &Sender) -> bool {
        let name = self.name.as_ref();
        name.is_some_and(|name| sender.has_another_name_than(name))
    }

    fn learn_from(&mut self, sender: &Sender) {
        self.names.add(sender);
        for contact in &sender.contacts {
            let is_known = self.links.contains(contact) || self.filter.persons().contains(contact);
            if is_known || !self.takes_links() {
                continue;
            }
            if self.links.len() < MAX_LINKS {
                self.links.push(contact.clone());
            } else {
                self.plan.has_unfollowed_links = true;
            }
        }
    }

    /// A whole form or a month is nobody's, and neither is a search that finds a crowd.
    fn takes_links(&self) -> bool {
        let is_about_someone = self.filter.conditions().iter().any(|condition| {
            matches!(
                condition,
                Condition::SentBy(_) | Condition::Ids(_) | Condition::Search(_)
            )
        });
        is_about_someone && !self.plan.has_unfollowed_links
    }

    /// In all forms of the filter's clients, and on from each linked lead to its own further
    /// addresses and numbers.
    async fn follow_links(&mut self) -> Result<()> {
        let (store, setup) = (self.store, self.setup);
        let mut followed = 0;
        while followed < self.links.len() {
            let filter = LeadFilter::of(Condition::SentBy(self.links[followed..].to_vec()))
                .within(self.filter.clients());
            followed = self.links.len();
            let mut requests = requests::matching(store, &setup.config, &filter).await?;
            let mut pages = leads::pages(store, &filter, usize::MAX);
            while let Some(page) = pages.try_next().await? {
                for stored in &page {
                    if self.placed.insert(reference_to(stored)) {
                        let sender = Sender::of(&stored.parse(&setup.config)?, filter.persons());
                        let group = self.group_for_link(&sender, true);
                        group.add_lead(stored, sender.field, store, setup).await?;
                    }
                }
            }
            requests.sort_by_key(|request| !request.verified);
            for request in requests {
                if self.placed.insert(request.reference) {
                    let group = self.group_for_link(&request.sender, request.verified);
                    group.requests.push(request);
                }
            }
        }
        Ok(())
    }

    fn place_unverified(&mut self, requests: Vec<FoundRequest>) {
        let mut names = mem::take(&mut self.names);
        // With no verified name, nothing shows which of two claimed ones is the person's.
        if names.is_empty() {
            for request in &requests {
                names.add(&request.sender);
            }
        }
        let is_by_contact = self.filter.ids().is_empty() && !self.filter.persons().is_empty();
        for request in requests {
            let sender = &request.sender;
            let has_anothers_id = self
                .names_by_id
                .iter()
                .any(|(id, name)| *id == sender.id && sender.has_another_name_than(name));
            let is_anothers = has_anothers_id
                || self.is_named_otherwise(sender)
                || (is_by_contact && names.excludes(sender));
            if is_anothers {
                self.plan.others.requests.push(request);
            } else {
                self.plan.going.requests.push(request);
            }
        }
    }
}
