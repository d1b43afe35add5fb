//! Who a lead is from, found among fields that each form's owner named as they liked.

use serde::Serialize;

use super::field::{Field, is_mask, only};
use super::phone::Phone;
use super::{Lead, address, name_fields};

// Field names as `Field::squashed` leaves them, the most telling first.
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
    /// The name's parts, where the form asked for them apart.
    #[serde(skip)]
    pub first_name: Option<String>,
    #[serde(skip)]
    pub last_name: Option<String>,
    #[serde(skip)]
    dial_code: Option<String>,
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
            Some(&fields[index])
        };
        let first_that = |fits: fn(&Field<'_>) -> bool| fields.iter().find(|field| fits(field));

        let name = name_fields::find(&fields);
        let email = named(EMAIL)
            .or_else(|| {
                first_that(|field| {
                    field.is_named_for_mail() && !address::given_in(field.text).is_empty()
                })
            })
            .or_else(|| first_that(|field| field.bare_address().is_some()));
        let phone = named(PHONE)
            .or_else(|| {
                first_that(|field| field.is_named_for_a_phone() && !field.phones().is_empty())
            })
            .or_else(|| {
                first_that(|field| {
                    field
                        .bare_phone()
                        .is_some_and(|phone| phone.is_unmistakable())
                })
            });
        Self {
            name: name.whole,
            email: email.map(|field| field.text.to_owned()),
            phone: phone.map(|field| field.text.to_owned()),
            first_name: name.first,
            last_name: name.last,
            dial_code: phone
                .or(fields.first())
                .and_then(|field| field.dial_code.clone()),
        }
    }

    /// Keeps one bare address and one number in its international form. What is masked or malformed
    /// identifies nobody, and is left out.
    pub fn usable(self) -> Self {
        let unmasked = |name: Option<String>| name.filter(|name| !name.contains(is_mask));
        Self {
            phone: self.phones().first().map(Phone::to_string),
            name: unmasked(self.name),
            first_name: unmasked(self.first_name),
            last_name: unmasked(self.last_name),
            email: self.email.and_then(|email| only(address::given_in(&email))),
            dial_code: self.dial_code,
        }
    }

    /// Returns the number as in `+48500600700`, or `None` if it is not valid.
    pub fn phone_e164(&self) -> Option<String> {
        self.phones().first()?.e164()
    }

    pub fn phones(&self) -> Vec<Phone> {
        let typed = self
            .phone
            .as_deref()
            .filter(|typed| !typed.contains(is_mask));
        Phone::all_in(typed.unwrap_or_default(), self.dial_code.as_deref())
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
