//! Someone who asks to see or to erase their data, and which leads are theirs.

use url::Host;

use super::contact::Contact;
use super::field::{Field, is_mask, only};
use super::phone::Phone;
use super::search::url_decoded;
use super::{Lead, address};
use crate::support::text::fold;

/// One sender has at most this many contacts. More are a list of other people.
const MAX_CONTACTS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Person {
    /// The address is in lower case, with its domain in punycode.
    Email(String),
    Phone(Phone),
}

/// How a lead relates to a person. Each variant names the field that shows it.
#[derive(Debug, PartialEq)]
pub enum Relation {
    Theirs(String),
    Mention(String),
}

impl Person {
    pub fn parse(text: &str) -> Option<Self> {
        if text.contains('@') {
            only(address::given_in(text)).map(|address| Self::email(&address))
        } else {
            Phone::alone_in(text).map(Self::Phone)
        }
    }

    fn email(address: &str) -> Self {
        let address = address.to_lowercase();
        let (user, domain) = address.rsplit_once('@').unwrap_or_default();
        let ascii = Host::parse(domain).map_or_else(|_| domain.to_owned(), |host| host.to_string());
        Self::Email(format!("{user}@{ascii}"))
    }

    /// The addresses and numbers that a lead's sender gave as their own.
    pub fn all_of(lead: &Lead) -> Vec<Self> {
        let as_sent = Contact::find(lead);
        let mut all = Vec::new();
        let mut fields = Field::all_in(&lead.fields);
        fields.retain(|field| !field.is_about_someone_else);
        for field in fields {
            let mut given = Vec::new();
            if field.is_named_for_mail() || as_sent.email.as_deref() == Some(field.text) {
                let addresses = address::given_in(field.text);
                given.extend(addresses.iter().map(|address| Self::email(address)));
            }
            let has_phones =
                field.is_named_for_a_phone() || as_sent.phone.as_deref() == Some(field.text);
            if has_phones && !field.text.contains(is_mask) {
                given.extend(field.phones().into_iter().map(Self::Phone));
            }
            for person in given {
                if all.len() < MAX_CONTACTS && !all.contains(&person) {
                    all.push(person);
                }
            }
        }
        all
    }

    /// Every lead that names this person has this in its searchable text.
    pub fn needle(&self) -> String {
        match self {
            Self::Email(address) => fold(address.split_inclusive('@').next().unwrap_or_default()),
            Self::Phone(phone) => phone.ending(),
        }
    }

    pub fn owns(&self, lead: &Lead) -> bool {
        matches!(self.relation_to(lead), Some(Relation::Theirs(_)))
    }

    /// A field that is not named for an address or a number counts only as far as the lead does not
    /// say whose it is.
    pub fn relation_to(&self, lead: &Lead) -> Option<Relation> {
        let mut naming = Field::all_in(&lead.fields);
        naming.retain(|field| self.is_in(field));
        let as_sent = if naming.is_empty() {
            Contact::default()
        } else {
            Contact::find(lead)
        };
        let Contact { email, phone, .. } = as_sent.clone().usable();
        let gives_no_contact = email.is_none() && phone.is_none();
        let shows_it_is_theirs = |field: &&Field<'_>| {
            let is_free_text = gives_no_contact && field.text.contains(char::is_alphabetic);
            let is_theirs = match self {
                Self::Email(_)
                    if field.is_named_for_mail()
                        || as_sent.email.as_deref() == Some(field.text) =>
                {
                    self.is_among(address::given_in(field.text))
                }
                Self::Email(_) => {
                    let has_no_other = email.as_deref().is_none_or(|own| Self::email(own) == *self);
                    (has_no_other && self.is_among(field.bare_address()))
                        || (is_free_text && self.is_among(address::written_in(field.text)))
                }
                Self::Phone(_) => {
                    field.is_named_for_a_phone()
                        || as_sent.phone.as_deref() == Some(field.text)
                        || (field.bare_phone().is_some()
                            && phone.as_deref().is_none_or(|own| self.appears_in(own)))
                        || is_free_text
                }
            };
            is_theirs && !field.is_about_someone_else
        };
        if let Some(field) = naming.iter().find(shows_it_is_theirs) {
            return Some(Relation::Theirs(field.name.to_owned()));
        }
        let everything = Field::all_in(&lead.fields)
            .into_iter()
            .chain(Field::all_in(&lead.meta));
        let mut mentions = everything.filter(|field| {
            self.is_in(field)
                || self.may_be_in(field)
                || (field.dial_code.is_some() && self.appears_in(field.text))
                || url_decoded(field.text).is_some_and(|text| self.appears_in(&text))
        });
        mentions
            .next()
            .map(|field| Relation::Mention(field.name.to_owned()))
    }

    /// Whether `text` has the whole address or number, and not as a part of a longer one.
    pub fn appears_in(&self, text: &str) -> bool {
        match self {
            Self::Email(_) => self.is_among(address::mentioned_in(text)),
            Self::Phone(phone) => Phone::all_in(text, None).contains(phone),
        }
    }

    fn is_in(&self, field: &Field<'_>) -> bool {
        match self {
            Self::Email(_) => self.appears_in(field.text),
            Self::Phone(phone) => field.phones().contains(phone),
        }
    }

    /// The country would be a guess, so such a lead is listed and not taken.
    fn may_be_in(&self, field: &Field<'_>) -> bool {
        let Self::Phone(phone) = self else {
            return false;
        };
        field.is_named_for_a_phone() && field.phones().iter().any(|typed| typed.may_be(phone))
    }

    fn is_among(&self, addresses: impl IntoIterator<Item = String>) -> bool {
        let mut addresses = addresses.into_iter();
        addresses.any(|address| Self::email(&address) == *self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lead::sample::with_fields;
    use crate::lead::search::Haystack;

    #[test]
    fn a_person_owns_only_leads_with_their_whole_address_or_number() {
        let jan = "jan@example.com";
        for (person, fields, owns) in [
            (jan, json!({"x": [" JAN@Example.com "]}), true),
            (jan, json!({"text": "Piszcie na jan@example.com."}), true),
            (jan, json!({"email": "marjan@example.com"}), false),
            (
                jan,
                json!({"text": "a.jan@example.com, jan@example.com.pl"}),
                false,
            ),
            (
                jan,
                json!({"email": "ewa@example.com", "text": "od jan@example.com"}),
                false,
            ),
            (
                jan,
                json!({"email": "ewa@example.com", "polecił": jan}),
                false,
            ),
            (jan, json!({"name": "Ewa", "friendEmail": jan}), false),
            (
                jan,
                json!({"email": "biuro@example.com", "email prywatny": jan}),
                true,
            ),
            (
                "jan@żółć.pl",
                json!({"email": "jan@xn--kda4b0koi.pl"}),
                true,
            ),
            (
                "500600700",
                json!({"email": "ewa@example.com", "text": "zamówienie A500600700"}),
                false,
            ),
            (
                "500600700",
                json!({"email": jan, "telefon": "601 602 603 / 500 600 700"}),
                true,
            ),
            (
                "500 600 700",
                json!({"phone": "+48500600700 wew. 12"}),
                true,
            ),
            ("500 600 700", json!({"phone": "500 600 700 8-16"}), true),
            ("+48500600700", json!({"text": "tel. 500-600-700"}), true),
            ("500600700", json!({"phone": "+49 500 600 700"}), false),
            (
                "0049 171 2345678",
                json!({"phone": "+49 (0) 171 234 56 78"}),
                true,
            ),
            ("171234567", json!({"phone": "0171 234 567 89"}), false),
            ("500600700", json!({"Tele fon": "po 16: 500600700"}), true),
            (jan, json!({"e ma il": "tylko: jan@example.com"}), true),
            (jan, json!({"e ma il": "anna jan@example.com"}), false),
            (
                jan,
                json!({"email": "ewa@example.com lub jan@example.com"}),
                true,
            ),
            (
                jan,
                json!({"email": "ewa@example.com/jan@example.com"}),
                true,
            ),
            (jan, json!({"text": "Piszcie na 'jan@example.com'"}), true),
            (
                jan,
                json!({"text": "Piszcie na ewa&jan@example.com"}),
                false,
            ),
            (
                jan,
                json!({"x": "ewa,jan@example.com", "tel": "500600700"}),
                false,
            ),
            ("500600700", json!({"nip": "5006007001"}), false),
            ("500600700", json!({"REGON": "500600700"}), false),
        ] {
            let found = Person::parse(person).unwrap().owns(&with_fields(&fields));
            assert_eq!(found, owns, "{person} in {fields}");
        }
    }

    #[test]
    fn a_foreign_number_typed_without_its_dial_code_is_listed_and_not_taken() {
        for (person, typed, is_listed) in [
            ("+380671234567", "067 123 45 67", true),
            ("+491712345678", "0171 2345678", true),
            ("+420601123456", "601 123 456", false),
        ] {
            let lead = with_fields(&json!({"phone": typed}));
            let relation = Person::parse(person).unwrap().relation_to(&lead);
            assert_eq!(
                relation,
                is_listed.then(|| Relation::Mention("phone".into()))
            );
        }
    }

    #[test]
    fn however_odd_a_number_is_its_sender_owns_the_lead_and_is_found() {
        for phone in [
            "0000 600 700 800",
            "+0048 0 500 600 700",
            "500 (0) 600 700",
            "+49 ( 0 ) 171 2345678",
        ] {
            let lead = with_fields(&json!({"phone": phone}));
            let person = &Person::all_of(&lead)[0];
            assert!(person.owns(&lead), "{phone}");
            assert!(Haystack::of(&lead).has(&person.needle()), "{phone}");
        }
    }
}
