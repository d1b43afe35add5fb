//! What the visitor wrote, found among fields that each form's owner named as they liked.

use super::Lead;
use super::contact::Contact;
use super::field::Field;

const SHOWN_CHARACTERS: usize = 140;

/// Parts of field names as `Field::squashed` leaves them, the most telling first.
const NAMES: &[&str] = &[
    "wiadomosc",
    "message",
    "tresc",
    "pytanie",
    "question",
    "enquiry",
    "inquiry",
    "opis",
    "description",
    "komentarz",
    "comment",
    "uwagi",
];

/// Returns the message's start on one line. If no field is named for it, the longest prose is used.
pub fn start_of(lead: &Lead) -> Option<String> {
    let mut fields = Field::all_in(&lead.fields);
    fields.retain(|field| !is_consent(field));
    let squashed: Vec<String> = fields.iter().map(Field::squashed).collect();
    let named = NAMES
        .iter()
        .find_map(|name| squashed.iter().position(|field| field.contains(name)));
    let text = match named {
        Some(index) => fields[index].text,
        None => longest_prose(&fields, &Contact::find(lead))?,
    };
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut characters = words
        .filter(|word| !word.is_empty())
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut start: String = characters.by_ref().take(SHOWN_CHARACTERS).collect();
    start.extend(characters.next().map(|_| '…'));
    Some(start)
}

fn is_consent(field: &Field<'_>) -> bool {
    let name = field.squashed();
    ["zgod", "zgadzam", "consent", "rodo", "gdpr"]
        .iter()
        .any(|word| name.starts_with(word))
}

fn longest_prose<'a>(fields: &[Field<'a>], contact: &Contact) -> Option<&'a str> {
    let is_contact = |text: &str| {
        let parts = [&contact.name, &contact.email, &contact.phone];
        parts.into_iter().flatten().any(|part| part.contains(text))
    };
    let texts = fields.iter().map(|field| field.text);
    texts
        .filter(|text| text.contains(char::is_whitespace) && !is_contact(text))
        .max_by_key(|text| text.len())
}
