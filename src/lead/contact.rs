//! Who a lead is from, found among fields that each form's owner named as they liked.

use serde::Serialize;

use super::field::{Field, is_mask, only};
use super::phone::Phone;
use super::{Lead, address};

// Field names as `Field::squashed` leaves them, the most telling first.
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

/// The values as they were sent, which may be masked or mistyped.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Contact {
    pub name: Option<String>,
    pub email: Option<String>,
    pub phone: Option<String>,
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
                    field.is_named_for_mail() && !address::given_in(field.text).is_empty()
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

    /// Keeps one bare address and one number in its international form. What is masked or malformed
    /// identifies nobody, and is left out.
    pub fn usable(self) -> Self {
        Self {
            phone: self.first_phone().as_ref().map(Phone::to_string),
            name: self.name.filter(|name| !name.contains(is_mask)),
            email: self.email.and_then(|email| only(address::given_in(&email))),
        }
    }

    /// Returns the number as in `+48500600700`, or `None` if its country is not known.
    pub fn phone_e164(&self) -> Option<String> {
        self.first_phone()?.e164()
    }

    fn first_phone(&self) -> Option<Phone> {
        let typed = self
            .phone
            .as_ref()
            .filter(|typed| !typed.contains(is_mask))?;
        Phone::all_in(typed).into_iter().next()
    }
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
