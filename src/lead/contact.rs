//! Who a lead is from, found among fields that each form's owner named as they liked.

use serde::Serialize;
use serde_json::{Map, Value};

use super::Lead;
use super::phone::Phone;
use crate::text::{fold, is_invisible};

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

// How a word in a field's name may begin.
const PHONE_WORDS: &[&str] = &["tel", "phone", "komork", "mobil", "cell", "gsm", "whatsapp"];
const SOMEONE_ELSE: &[&str] = &[
    "polec",
    "refer",
    "recommend",
    "friend",
    "znajom",
    "przyjac",
    "koleg",
    "kolezan",
    "obdarow",
];
const ANOTHER_NUMBER: &[&str] = &[
    "nip", "regon", "pesel", "krs", "vat", "tax", "zamow", "order", "faktur", "invoice", "kod",
    "code", "rachun", "account", "kwot", "budzet", "budget", "cena", "price", "wartosc", "polis",
    "seryj", "serial", "umow", "id",
];

/// The values as they were sent, which may be masked or mistyped.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Contact {
    pub name: Option<String>,
    pub email: Option<String>,
    pub phone: Option<String>,
}

/// One text or number in a lead, at any depth.
pub struct Field<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// Of its own name, folded.
    words: Vec<String>,
    /// By its own name or that of anything around it, as for a referrer or a friend.
    pub is_about_someone_else: bool,
}

impl<'a> Field<'a> {
    /// In the sender's order.
    pub fn all_in(members: &'a Map<String, Value>) -> Vec<Self> {
        let mut fields = Vec::new();
        for (name, value) in members {
            collect(name, &words_of(name), value, false, &mut fields);
        }
        fields
    }

    pub fn is_named_for_mail(&self) -> bool {
        self.words
            .iter()
            .any(|word| word.contains("mail") || word == "poczta")
    }

    pub fn is_named_for_a_phone(&self) -> bool {
        has_word(&self.words, PHONE_WORDS)
            || self
                .words
                .iter()
                .any(|word| word.contains("phone") || word.contains("telefon") || word == "nrtel")
    }

    /// The phone number that is all of this field, unless its name says that it is something else.
    pub fn bare_phone(&self) -> Option<Phone> {
        if has_word(&self.words, ANOTHER_NUMBER) || self.text.len() > 64 {
            return None;
        }
        Phone::alone_in(self.text)
    }

    /// The address that is all of this field, with or without a display name.
    pub fn bare_address(&self) -> Option<String> {
        let inside = self
            .text
            .strip_suffix('>')
            .and_then(|text| text.rsplit_once('<'));
        let text = inside.map_or(self.text, |(_, address)| address);
        if text.contains(char::is_whitespace) {
            None
        } else {
            only(addresses_in(text))
        }
    }

    /// `Twoje imię:` becomes `imie`.
    fn squashed(&self) -> String {
        let squashed = self.words.concat();
        let bare = ["your", "twoje", "twoj"]
            .iter()
            .find_map(|prefix| squashed.strip_prefix(prefix));
        bare.unwrap_or(&squashed).to_owned()
    }
}

fn collect<'a>(
    name: &'a str,
    words: &[String],
    value: &'a Value,
    is_in_anothers: bool,
    fields: &mut Vec<Field<'a>>,
) {
    let is_about_someone_else = is_in_anothers || has_word(words, SOMEONE_ELSE);
    let text = match value {
        Value::String(text) => text.trim(),
        Value::Number(number) => number.as_str(),
        Value::Array(items) => {
            for item in items {
                collect(name, words, item, is_about_someone_else, fields);
            }
            return;
        }
        Value::Object(members) => {
            for (name, member) in members {
                collect(name, &words_of(name), member, is_about_someone_else, fields);
            }
            return;
        }
        Value::Null | Value::Bool(_) => return,
    };
    if !text.is_empty() {
        fields.push(Field {
            name,
            text,
            words: words.to_vec(),
            is_about_someone_else,
        });
    }
}

/// `friendEmail` and `E-mail znajomego` alike. The end of a very long name says nothing more.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for c in name.chars().take(120) {
        if follows_lower_case && c.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = c.is_lowercase();
        spaced.push(c);
    }
    let folded = fold(&spaced);
    let words = folded
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

fn has_word(words: &[String], beginnings: &[&str]) -> bool {
    words.iter().any(|word| {
        beginnings
            .iter()
            .any(|beginning| word.starts_with(beginning))
    })
}

fn only<T>(mut items: Vec<T>) -> Option<T> {
    items.pop().filter(|_| items.is_empty())
}

impl Contact {
    pub fn find(lead: &Lead) -> Self {
        let mut fields = Field::all_in(&lead.fields);
        fields.retain(|field| !field.is_about_someone_else);
        let squashed: Vec<String> = fields.iter().map(Field::squashed).collect();
        let named = |names: &[&str]| {
            let index = names
                .iter()
                .find_map(|name| squashed.iter().position(|field| field == name))?;
            Some(fields[index].text)
        };
        let first_that = |fits: fn(&Field<'_>) -> bool| {
            fields
                .iter()
                .find(|field| fits(field))
                .map(|field| field.text)
        };
        let name = match (named(FIRST_NAME).or(named(FULL_NAME)), named(LAST_NAME)) {
            (Some(first), Some(last)) if !first.ends_with(last) => Some(format!("{first} {last}")),
            (first, last) => named(FULL_NAME).or(first).or(last).map(str::to_owned),
        };
        let email = named(EMAIL)
            .or_else(|| {
                first_that(|field| {
                    field.is_named_for_mail() && !addresses_in(field.text).is_empty()
                })
            })
            .or_else(|| first_that(|field| field.bare_address().is_some()));
        let phone = named(PHONE)
            .or_else(|| {
                first_that(|field| {
                    field.is_named_for_a_phone() && !Phone::all_in(field.text).is_empty()
                })
            })
            .or_else(|| {
                first_that(|field| {
                    field
                        .bare_phone()
                        .is_some_and(|phone| phone.is_unmistakable())
                })
            });
        Self {
            name,
            email: email.map(str::to_owned),
            phone: phone.map(str::to_owned),
        }
    }

    /// One bare address and one number in its international form. What is masked or malformed
    /// identifies nobody, and is left out.
    pub fn usable(self) -> Self {
        let phone = self.phone.filter(|phone| !phone.contains(is_mask));
        Self {
            name: self.name.filter(|name| !name.contains(is_mask)),
            email: self.email.and_then(|email| only(addresses_in(&email))),
            phone: phone.and_then(|phone| Phone::all_in(&phone).first().map(Phone::to_string)),
        }
    }
}

fn is_mask(c: char) -> bool {
    matches!(c, '*' | '•' | '●' | '█' | '…')
}

/// Every whole, unmasked address in a text.
pub fn addresses_in(text: &str) -> Vec<String> {
    if !text.contains('@') {
        return Vec::new();
    }
    let visible = text.replace(is_invisible, "");
    let words =
        visible.split(|c: char| !c.is_alphanumeric() && !"@.-_+'".contains(c) && !is_mask(c));
    let is_address = |word: &&str| {
        let parsed = word.parse::<lettre::Address>();
        !word.contains(is_mask) && parsed.is_ok_and(|address| address.domain().contains('.'))
    };
    let candidates = words
        .map(|word| word.trim_matches(['.', '\'']))
        .filter(|word| word.contains('@') && word.len() <= 254);
    candidates.filter(is_address).map(str::to_owned).collect()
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
            json!({
                "zgoda_email": "tak",
                "hotel": "Bristol",
                "full_name": name,
                "last_name": "Kowalski",
                "email": "",
                "email_firmowy": email,
                "telefon_kontaktowy": phone,
            }),
            json!({
                "friend": {"name": "Ewa", "email": "ewa@example.com"},
                "REGON": "123456785",
                "me": {"name": name, "a": email},
                "Preferowany numer": phone,
            }),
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
            json!({"name": "J** K***", "email": "j**n@example.com", "phone": "+48500600***"});
        assert_eq!(
            Contact::find(&with_fields(&fields)).usable(),
            Contact::default()
        );
    }
}
