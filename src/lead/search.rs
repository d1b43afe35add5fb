//! Finding leads by what a visitor typed.

use serde_json::Value;

use super::Lead;
use super::contact::{
    Contact, EMAIL_STEMS, PHONE_STEMS, is_email, is_phone, is_phone_character, values_named_like,
};

/// What is stored beside a lead for searching: its values in lower case, and the bare digits of
/// every number that was written with spacing.
pub fn haystack(lead: &Lead) -> String {
    let mut haystack = String::with_capacity(256);
    for text in all_texts(lead) {
        haystack.push_str(&text.to_lowercase());
        haystack.push('\n');
        for run in digit_runs(text).filter(|run| !run.bytes().all(|byte| byte.is_ascii_digit())) {
            haystack.extend(run.chars().filter(char::is_ascii_digit));
            haystack.push('\n');
        }
    }
    haystack
}

/// What to look for in a [`haystack`].
pub fn needle(query: &str) -> String {
    let query = query.trim();
    let digits = canonical_phone(query);
    let is_number = query.chars().all(is_phone_character) && !digits.is_empty();
    if is_number {
        digits
    } else {
        query.to_lowercase()
    }
}

/// Someone who asked to be erased.
#[derive(Clone, Debug, PartialEq)]
pub enum Person {
    Email(String),
    Phone(String),
}

impl Person {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if is_email(text) {
            Some(Self::Email(text.to_lowercase()))
        } else {
            is_phone(text).then(|| Self::Phone(canonical_phone(text)))
        }
    }

    /// Every lead of this person has this in its [`haystack`].
    pub fn needle(&self) -> &str {
        let (Self::Email(text) | Self::Phone(text)) = self;
        text
    }

    /// Whether the lead is theirs. Being mentioned in someone else's is not enough, so other fields
    /// count only as far as the lead does not say whose it is.
    pub fn owns(&self, lead: &Lead) -> bool {
        let Contact { email, phone, .. } = Contact::find(lead).usable();
        let (same_kind, stems) = match self {
            Self::Email(_) => (&email, EMAIL_STEMS),
            Self::Phone(_) => (&phone, PHONE_STEMS),
        };
        let is_theirs = |text: &str| Self::parse(text).as_ref() == Some(self);
        let in_any_field =
            |holds: &dyn Fn(&str) -> bool| texts(lead.fields.values()).into_iter().any(holds);
        match same_kind {
            _ if values_named_like(lead, stems).any(|value| self.appears_in(value)) => true,
            Some(given) => is_theirs(given),
            None if email.is_some() || phone.is_some() => in_any_field(&is_theirs),
            None => in_any_field(&|text| self.appears_in(text)),
        }
    }

    pub fn is_mentioned_in(&self, lead: &Lead) -> bool {
        all_texts(lead).iter().any(|text| self.appears_in(text))
    }

    /// Whether `text` has the whole address or number, and not as a part of a longer one.
    pub fn appears_in(&self, text: &str) -> bool {
        match self {
            Self::Email(email) => text
                .split(|c: char| !c.is_alphanumeric() && !"@.-_+'".contains(c))
                .any(|word| word.trim_matches(['.', '\'']).to_lowercase() == *email),
            Self::Phone(phone) => digit_runs(text)
                .flat_map(numbers_in)
                .any(|number| canonical_phone(number) == *phone),
        }
    }
}

fn all_texts(lead: &Lead) -> Vec<&str> {
    texts(lead.fields.values().chain(lead.meta.values()))
}

/// Every string and number, at any depth.
fn texts<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<&'a str> {
    let mut texts = Vec::new();
    let mut unvisited = Vec::from_iter(values);
    while let Some(value) = unvisited.pop() {
        match value {
            Value::String(text) => texts.push(text.as_str()),
            Value::Number(number) => texts.push(number.as_str()),
            Value::Array(items) => unvisited.extend(items),
            Value::Object(members) => unvisited.extend(members.values()),
            Value::Null | Value::Bool(_) => {}
        }
    }
    texts
}

/// A run that is too long for one number is several, as in `500600700 / 601602603`.
fn numbers_in(run: &str) -> impl Iterator<Item = &str> {
    let is_one = is_phone(run);
    let has_slash = run.contains('/');
    run.split(move |c| !is_one && c == if has_slash { '/' } else { ' ' })
}

/// Each stretch of digits and phone punctuation, from its first digit to its last.
fn digit_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_phone_character(c))
        .map(|run| run.trim_matches(|c: char| !c.is_ascii_digit()))
        .filter(|run| !run.is_empty())
}

/// The digits alone. Poland's prefix is dropped, since Poles give their number with and without it.
fn canonical_phone(text: &str) -> String {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let bare = digits
        .strip_prefix("00")
        .filter(|rest| rest.len() > 9)
        .unwrap_or(&digits);
    bare.strip_prefix("48")
        .filter(|rest| rest.len() == 9)
        .unwrap_or(bare)
        .to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lead::sample::with_fields;

    #[test]
    fn a_phone_number_is_found_however_either_side_spaced_it() {
        let spellings = [
            "500600700",
            "500 600 700",
            "+48 500-600-700",
            "(0048) 50 060 07 00",
        ];
        for stored in spellings {
            let haystack = haystack(&with_fields(
                &json!({"note": format!("tel. {stored}, po 17")}),
            ));
            for query in spellings {
                assert!(haystack.contains(&needle(query)), "{query} in {stored}");
            }
        }
    }

    #[test]
    fn a_person_owns_only_leads_with_their_whole_address_or_number() {
        for (person, fields, owns) in [
            ("jan@example.com", json!({"x": [" JAN@Example.com "]}), true),
            (
                "jan@example.com",
                json!({"text": "Piszcie na jan@example.com."}),
                true,
            ),
            (
                "jan@example.com",
                json!({"email": "marjan@example.com"}),
                false,
            ),
            (
                "jan@example.com",
                json!({"text": "a.jan@example.com, jan@example.com.pl"}),
                false,
            ),
            (
                "jan@example.com",
                json!({"email": "ewa@example.com", "text": "od jan@example.com"}),
                false,
            ),
            (
                "jan@example.com",
                json!({"email": "ewa@example.com", "polecił": "jan@example.com"}),
                false,
            ),
            (
                "jan@example.com",
                json!({"email": "biuro@example.com", "email prywatny": "jan@example.com"}),
                true,
            ),
            (
                "500600700",
                json!({"email": "ewa@example.com", "text": "zamówienie A500600700"}),
                false,
            ),
            (
                "500600700",
                json!({"email": "jan@example.com", "telefon": "601 602 603 / 500 600 700"}),
                true,
            ),
            ("500 600 700", json!({"phone": "+48500600700"}), true),
            ("+48500600700", json!({"text": "tel. 500-600-700"}), true),
            ("500600700", json!({"phone": "+49 500 600 700"}), false),
            ("500600700", json!({"nip": "5006007001"}), false),
        ] {
            let found = Person::parse(person).unwrap().owns(&with_fields(&fields));
            assert_eq!(found, owns, "{person} in {fields}");
        }
    }
}
