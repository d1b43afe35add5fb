//! Which held leads are likeliest to be real. The page states this rule, so keep the two alike.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::lead::contact::Contact;
use crate::lead::field::Field;
use crate::lead::{Lead, message};
use crate::support::text::fold;

/// Ranking reads each lead, so older ones than these follow by time alone.
pub const MAX_RANKED: usize = 1000;

pub struct Likeness {
    pub number: i64,
    has_phone: bool,
    has_link: bool,
    /// Only its letters, since a bot numbers its copies.
    message: Option<String>,
}

impl Likeness {
    pub fn of(number: i64, lead: &Lead) -> Self {
        let is_link = |field: &Field<'_>| field.text.contains("://") || field.text.contains("www.");
        let letters = |text: String| fold(&text).replace(|c: char| !c.is_alphabetic(), "");
        Self {
            number,
            has_phone: Contact::find(lead).phone_e164().is_some(),
            has_link: Field::all_in(&lead.fields).iter().any(is_link),
            message: message::start_of(lead).map(letters),
        }
    }
}

/// Those with the most signs of a person come first. Equals keep their order.
pub fn rank(leads: &mut [Likeness]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for message in leads.iter().filter_map(|lead| lead.message.clone()) {
        *uses.entry(message).or_default() += 1;
    }
    leads.sort_by_key(|lead| {
        let is_own = lead
            .message
            .as_ref()
            .is_none_or(|message| uses.get(message) == Some(&1));
        let signs = [lead.has_phone, !lead.has_link, is_own];
        Reverse(signs.into_iter().filter(|has| *has).count())
    });
}
