//! Planning an erasure. The plan is the preview, and exactly what is then erased.

use std::sync::Arc;

use anyhow::Result;
use futures_util::TryStreamExt;

use super::kept;
use super::leads::{self, Listed};
use super::reference::{self, Reference};
use super::selection::Selection;
use crate::config::Config;
use crate::intake::spool::Spool;
use crate::lead::contact::Contact;
use crate::lead::person::{Person, Relation};
use crate::lead::{Lead, peek_id};
use crate::setup::Setup;
use crate::store::{Condition, KeptFilter, KeptRequest, LeadFilter, Store, StoredLead};
use crate::support::text::fold;

/// Of each kind of lead in a plan. A spam run may have a million.
const SHOWN: usize = 200;
const MAX_LINKS: usize = 20;

#[derive(Default)]
pub struct Plan {
    /// Every lead that goes.
    pub leads: Vec<Reference>,
    /// The newest of them.
    pub shown: Vec<Found>,
    pub requests: Vec<Reference>,
    /// Other people's leads that name the person. They stay.
    pub mentions: Vec<Found>,
    /// Leads that stay, though they share another address or number with one that goes.
    pub linked: Vec<Found>,
    /// An address or a number that was asked for belongs to more than one person.
    pub is_ambiguous: bool,
}

pub struct Found {
    pub listed: Listed,
    /// The field that has the person's address or number, if it was found by one.
    pub field: Option<String>,
}

/// Empties the spool first, so that it sees every lead on this machine.
pub async fn plan(
    store: &Store,
    spool: Option<&Arc<Spool>>,
    setup: &Setup,
    selection: &Selection,
    limit: usize,
) -> Result<Plan> {
    if let Some(spool) = spool {
        spool.empty_into(store).await?;
    }
    let filter = selection.resolve_narrow(store, &setup.config).await?;
    leads::require_one_form_each(store, selection).await?;
    plan_for(store, setup, &filter, limit).await
}

async fn plan_for(store: &Store, setup: &Setup, filter: &LeadFilter, limit: usize) -> Result<Plan> {
    let mut plan = Plan::default();
    let mut senders: Vec<(&Person, Contact)> = Vec::new();
    let mut links: Vec<Person> = Vec::new();
    let mut going = Vec::new();
    let persons = filter.persons();
    let wider = filter.clone().with_mentions();
    let candidates = if persons.is_empty() {
        limit
    } else {
        usize::MAX
    };
    let mut pages = leads::pages(store, &wider, candidates);
    while let Some(page) = pages.try_next().await? {
        for stored in &page {
            if persons.is_empty() {
                going.push(stored.number);
                plan.leads.push(reference_to(stored));
                show(&mut plan.shown, stored, None, store, setup).await?;
                continue;
            }
            let lead = stored.parse(&setup.config)?;
            match closest(persons, &lead) {
                Some((person, Relation::Theirs(field))) if going.len() < limit => {
                    going.push(stored.number);
                    plan.leads.push(reference_to(stored));
                    show(&mut plan.shown, stored, Some(field), store, setup).await?;
                    let sender = Contact::find(&lead).usable();
                    plan.is_ambiguous |= senders.iter().any(|(same, other)| {
                        *same == person && are_two_people(person, &sender, other)
                    });
                    add_new(&mut senders, (person, sender), SHOWN);
                    for link in Person::all_of(&lead)
                        .into_iter()
                        .filter(|link| !persons.contains(link))
                    {
                        add_new(&mut links, link, MAX_LINKS);
                    }
                }
                Some((_, Relation::Mention(field))) => {
                    show(&mut plan.mentions, stored, Some(field), store, setup).await?
                }
                _ => {}
            }
        }
    }
    // Whoever names the ids has picked among them.
    plan.is_ambiguous &= filter.ids().is_empty();
    plan.linked = linked(store, setup, links, &going).await?;
    plan.mentions.retain(|mention| {
        plan.linked
            .iter()
            .all(|link| link.listed.cursor.number != mention.listed.cursor.number)
    });

    let mut requests = kept::all(store, KeptFilter::default());
    while let Some(kept) = requests.try_next().await? {
        if limit == usize::MAX && covers(filter, &kept, &setup.config) {
            plan.requests.push(Reference::to_request(&kept));
        }
    }
    Ok(plan)
}

/// Erases nothing if any reference is outdated. Returns how many leads and requests went.
pub async fn carry_out(
    store: &Store,
    leads: &[Reference],
    requests: &[Reference],
) -> Result<Erased> {
    let leads = reference::lead_numbers(store, leads).await?;
    let requests = reference::requests(store, requests).await?;
    Ok(Erased {
        leads: store.erase(&leads, &requests).await?,
        requests: requests.len() as u64,
    })
}

pub struct Erased {
    pub leads: u64,
    pub requests: u64,
}

fn reference_to(stored: &StoredLead) -> Reference {
    Reference::to_lead(
        stored.number,
        &stored.form,
        &peek_id(&stored.body).unwrap_or_default(),
    )
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, item: T, most: usize) {
    if list.len() < most && !list.contains(&item) {
        list.push(item);
    }
}

async fn show(
    list: &mut Vec<Found>,
    stored: &StoredLead,
    field: Option<String>,
    store: &Store,
    setup: &Setup,
) -> Result<()> {
    if list.len() < SHOWN
        && let Some(mut listed) = leads::describe(store, setup, std::slice::from_ref(stored))
            .await?
            .pop()
    {
        // A preview shows only who sent it.
        listed.lead.fields.clear();
        list.push(Found { listed, field });
    }
    Ok(())
}

fn closest<'a>(persons: &'a [Person], lead: &Lead) -> Option<(&'a Person, Relation)> {
    let relations = persons
        .iter()
        .filter_map(|person| Some((person, person.relation_to(lead)?)));
    relations.min_by_key(|(_, relation)| matches!(relation, Relation::Mention(_)))
}

async fn linked(
    store: &Store,
    setup: &Setup,
    links: Vec<Person>,
    going: &[i64],
) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    if links.is_empty() {
        return Ok(found);
    }
    let filter = LeadFilter::of(Condition::SentBy(links));
    let mut pages = leads::pages(store, &filter, going.len() + SHOWN);
    while let Some(page) = pages.try_next().await? {
        for stored in page.iter().filter(|stored| !going.contains(&stored.number)) {
            if let Some((_, Relation::Theirs(field))) =
                closest(filter.persons(), &stored.parse(&setup.config)?)
            {
                show(&mut found, stored, Some(field), store, setup).await?;
            }
        }
    }
    Ok(found)
}

/// Families and offices share a number, and more rarely a mailbox.
fn are_two_people(shared: &Person, a: &Contact, b: &Contact) -> bool {
    let names_differ = a
        .name
        .as_ref()
        .zip(b.name.as_ref())
        .is_some_and(|(a, b)| !is_short_for(a, b) && !is_short_for(b, a));
    let emails = a.email.as_ref().zip(b.email.as_ref());
    match shared {
        Person::Phone(_) => names_differ && emails.is_none_or(|(a, b)| !a.eq_ignore_ascii_case(b)),
        Person::Email(_) => {
            names_differ && a.phone.is_some() && b.phone.is_some() && a.phone != b.phone
        }
    }
}

/// As `J. Kowalski` is for `Kowalski Jan`.
fn is_short_for(short: &str, full: &str) -> bool {
    let full = fold(full);
    let is_in_full = |word: &str| {
        full.split(' ').any(|whole| {
            whole == word
                || word
                    .strip_suffix('.')
                    .is_some_and(|initial| whole.starts_with(initial))
        })
    };
    fold(short).split(' ').take(10).all(is_in_full)
}

/// Whether a kept request meets every condition.
fn covers(filter: &LeadFilter, kept: &KeptRequest, config: &Config) -> bool {
    let names_someone = !filter.ids().is_empty() || !filter.persons().is_empty();
    let lead = Lead::parse(kept.form.clone(), kept.received_at, &kept.body);
    filter.conditions().iter().all(|condition| match condition {
        Condition::Forms(forms) => match config.form_at(&kept.form) {
            _ if forms.contains(&kept.form) => true,
            Some(form) => forms.contains(&form.name),
            // A request to a mistyped URL may have been meant for any form.
            None => names_someone,
        },
        Condition::Ids(ids) => peek_id(&kept.body).is_some_and(|id| ids.contains(&id)),
        Condition::SentBy(persons) | Condition::Naming(persons) => match &lead {
            Ok(lead) => condition.admits_text(lead),
            Err(_) => {
                let text = String::from_utf8_lossy(&kept.body);
                persons.iter().any(|person| person.appears_in(&text))
            }
        },
        Condition::Search(_) => lead.as_ref().is_ok_and(|lead| condition.admits_text(lead)),
        Condition::Since(since) => kept.received_at >= *since,
        Condition::Before(before) => kept.received_at < *before,
        Condition::Verdicts(_) => false,
        Condition::Number(_) | Condition::State(_) | Condition::Unrouted => false,
    })
}
