//! Who sent a lead or a kept request, and whether that is the person who sent the rest.
//!
//! Families and offices share a number or a mailbox, so only names tell people apart.

use crate::lead::Lead;
use crate::lead::contact::Contact;
use crate::lead::person::{Person, Relation};
use crate::lead::sender_name::SenderName;

/// A spam run has any number of names.
const MAX_NAMES: usize = 200;

pub struct Sender {
    /// The lead's. Empty for a request that has none.
    pub id: String,
    /// The field that shows an address or a number that was asked for.
    pub field: Option<String>,
    pub(super) name: Option<SenderName>,
    /// All that it gives as its own.
    pub(super) contacts: Vec<Person>,
    /// Those of the addresses and numbers asked for that are its own. None in a mention.
    pub(super) matched: Vec<Person>,
}

impl Sender {
    pub(super) fn of(lead: &Lead, asked: &[Person]) -> Self {
        let mut matched = Vec::new();
        let mut own_field = None;
        let mut mentioning_field = None;
        for person in asked {
            match person.relation_to(lead) {
                Some(Relation::Theirs(field)) => {
                    matched.push(person.clone());
                    own_field.get_or_insert(field);
                }
                Some(Relation::Mention(field)) => {
                    mentioning_field.get_or_insert(field);
                }
                None => {}
            }
        }
        let name = Contact::find(lead).usable().name;
        Self {
            id: lead.id.clone(),
            field: own_field.or(mentioning_field),
            name: name.as_deref().and_then(SenderName::parse),
            contacts: Person::all_of(lead),
            matched,
        }
    }

    pub(super) fn only_mentions(&self) -> bool {
        self.field.is_some() && self.matched.is_empty()
    }

    pub(super) fn has_another_name_than(&self, name: &SenderName) -> bool {
        self.name.as_ref().is_some_and(|own| own.differs_from(name))
    }
}

/// The names that have come with each address and number.
#[derive(Default)]
pub(super) struct Names(Vec<(Person, SenderName)>);

impl Names {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, sender: &Sender) {
        let Some(name) = &sender.name else { return };
        for contact in sender.matched.iter().chain(&sender.contacts) {
            let entry = (contact.clone(), name.clone());
            if self.0.len() < MAX_NAMES && !self.0.contains(&entry) {
                self.0.push(entry);
            }
        }
    }

    /// Whether what this sender was found by has also come with another name.
    pub fn has_rival_of(&self, sender: &Sender) -> bool {
        self.0.iter().any(|(contact, name)| {
            sender.matched.contains(contact) && sender.has_another_name_than(name)
        })
    }

    /// Whether this sender is somebody else. An address or a number may have come with no name.
    pub fn excludes(&self, sender: &Sender) -> bool {
        let mut names = self.0.iter().map(|(_, name)| name);
        self.has_rival_of(sender)
            || (!self.is_empty() && names.all(|name| sender.has_another_name_than(name)))
    }
}
