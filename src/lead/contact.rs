//! Who sent a lead, found among fields that each form's owner named as they liked.

use serde::Serialize;
use serde_json::Value;

use super::Lead;

// Field names as `squash` leaves them, the most telling first.
const FULL_NAME: &[&str] = &[
    "imieinazwisko",
    "imienazwisko",
    "nazwiskoiimie",
    "fullname",
    "name",
    "contactname",
    "osobakontaktowa",
];
const FIRST_NAME: &[&str] = &["imie", "firstname", "givenname", "fname"];
const LAST_NAME: &[&str] = &["nazwisko", "lastname", "surname", "familyname", "lname"];
const EMAIL: &[&str] = &[
    "email",
    "mail",
    "adresemail",
    "emailaddress",
    "adresmailowy",
    "poczta",
];
const PHONE: &[&str] = &[
    "phone",
    "telefon",
    "tel",
    "numertelefonu",
    "nrtelefonu",
    "nrtel",
    "telephone",
    "mobile",
    "komorka",
];

pub const EMAIL_STEMS: &[&str] = &["mail"];
pub const PHONE_STEMS: &[&str] = &["phone", "tel", "komork"];

/// The values as they were sent, which may be masked or mistyped.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Contact {
    pub name: Option<String>,
    pub email: Option<String>,
    pub phone: Option<String>,
}

impl Contact {
    pub fn find(lead: &Lead) -> Self {
        let fields: Vec<(String, &str)> = lead
            .fields
            .iter()
            .filter_map(|(name, value)| Some((squash(name), scalar(value)?)))
            .collect();
        let named = |names: &[&str]| {
            let with = |name: &&str| fields.iter().find(|(field, _)| field == name);
            names.iter().find_map(with).map(|(_, value)| *value)
        };
        let name = match (named(FIRST_NAME).or(named(FULL_NAME)), named(LAST_NAME)) {
            (Some(first), Some(last)) if !first.ends_with(last) => Some(format!("{first} {last}")),
            (first, last) => named(FULL_NAME).or(first).or(last).map(str::to_owned),
        };
        let email = named(EMAIL)
            .or_else(|| values_named_like(lead, EMAIL_STEMS).find(|value| is_email(value)));
        let phone = named(PHONE)
            .or_else(|| values_named_like(lead, PHONE_STEMS).find(|value| is_phone(value)));
        Self {
            name,
            email: email.map(str::to_owned),
            phone: phone.map(str::to_owned),
        }
    }

    /// Without the values that are masked or malformed, and so identify nobody.
    pub fn usable(self) -> Self {
        Self {
            name: self.name.filter(|name| !is_masked(name)),
            email: self.email.filter(|email| is_email(email)),
            phone: self.phone.filter(|phone| is_phone(phone)),
        }
    }
}

/// Finds `email_firmowy`, and `zgoda_email` too: the caller must judge each value.
pub fn values_named_like<'a>(lead: &'a Lead, stems: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let has_stem = |field: String| stems.iter().any(|stem| field.contains(stem));
    lead.fields
        .iter()
        .filter(move |(name, _)| has_stem(squash(name)))
        .filter_map(|(_, value)| scalar(value))
}

fn is_masked(text: &str) -> bool {
    text.contains(['*', '•', '●', '█', '…'])
}

pub fn is_email(text: &str) -> bool {
    let plain = !is_masked(text) && !text.contains(|c: char| c.is_whitespace() || c == '"');
    plain
        && text
            .parse::<lettre::Address>()
            .is_ok_and(|address| address.domain().contains('.'))
}

pub fn is_phone(text: &str) -> bool {
    text.chars().all(is_phone_character)
        && (7..=17).contains(&text.chars().filter(char::is_ascii_digit).count())
}

pub fn is_phone_character(c: char) -> bool {
    c.is_ascii_digit()
        || matches!(
            c,
            '+' | '-' | '(' | ')' | '.' | '/' | ' ' | '\u{a0}' | '\u{202f}' | '‑' | '–'
        )
}

fn scalar(value: &Value) -> Option<&str> {
    let text = value
        .as_str()
        .or_else(|| Some(value.as_number()?.as_str()))?;
    Some(text.trim()).filter(|text| !text.is_empty())
}

/// `Twoje imię:` becomes `imie`.
fn squash(field: &str) -> String {
    let unaccented = |c| {
        "ąćęłńóśźż"
            .chars()
            .zip("acelnoszz".chars())
            .find(|pair| pair.0 == c)
    };
    let lower = field.to_lowercase();
    let letters = lower
        .chars()
        .map(|c| unaccented(c).map_or(c, |pair| pair.1));
    let squashed: String = letters.filter(char::is_ascii_alphanumeric).collect();
    let bare = ["your", "twoje", "twoj"]
        .iter()
        .find_map(|prefix| squashed.strip_prefix(prefix));
    bare.unwrap_or(&squashed).to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lead::sample::with_fields;

    #[test]
    fn the_usual_english_and_polish_field_names_are_known() {
        let name = "Jan Kowalski";
        let email = "jan@example.com";
        let phone = "500600700";
        for fields in [
            json!({"name": name, "email": email, "phone": 500_600_700}),
            json!({"Imię i nazwisko": name, "Adres e-mail": email, "Numer telefonu": phone}),
            json!({"IMIĘ": "Jan", "Nazwisko": " Kowalski ", "E-mail": email, "tel.": phone}),
            json!({
                "name": "Jan",
                "surname": "Kowalski",
                "your-email": email,
                "phoneNumber": phone,
            }),
            json!({"zgoda_email": "tak", "hotel": "Bristol", "full_name": name, "last_name": "Kowalski",
                   "email": "", "email_firmowy": email, "telefon_kontaktowy": phone}),
        ] {
            let found = serde_json::to_value(Contact::find(&with_fields(&fields))).unwrap();
            assert_eq!(
                found,
                json!({"name": name, "email": email, "phone": phone}),
                "{fields}"
            );
        }
    }

    #[test]
    fn masked_values_identify_nobody() {
        let fields =
            json!({"name": "J** K***", "email": "j**@example.com", "phone": "+48*******00"});
        assert_eq!(
            Contact::find(&with_fields(&fields)).usable(),
            Contact::default()
        );
    }
}
