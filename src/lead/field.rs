//! A lead's fields one by one, with what their names and their text say that they are.

use serde_json::{Map, Value};

use super::digit_groups::is_phone_character;
use super::phone::Phone;
use super::{address, dial_code};
use crate::support::text::fold;

// These lists hold the beginnings of words in a field's name.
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
const THINGS: &[&str] = &[
    "compan", "firm", "organi", "produ", "item", "file", "plik", "attach", "zalacz", "upload",
];
const ANOTHER_NUMBER: &[&str] = &[
    "nip", "regon", "pesel", "krs", "vat", "tax", "zamow", "order", "faktur", "invoice", "kod",
    "code", "rachun", "account", "kwot", "budzet", "budget", "cena", "price", "wartosc", "polis",
    "seryj", "serial", "umow", "id",
];

/// One text or number in a lead, at any depth.
pub struct Field<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The folded words of the field's own name.
    words: Vec<String>,
    /// Whether its name, or that of a table around it, points at a referrer, a friend or the like.
    pub is_about_someone_else: bool,
    /// Whether a table around it is a company, a product or a file.
    pub is_in_a_thing: bool,
    /// The country's code that the form sent apart, without its `+`.
    pub dial_code: Option<String>,
}

/// What the names of the tables around a field say.
#[derive(Clone, Copy, Default)]
struct Around {
    is_someone_else: bool,
    is_thing: bool,
}

impl<'a> Field<'a> {
    /// Lists the fields in the order in which they were sent.
    pub fn all_in(members: &'a Map<String, Value>) -> Vec<Self> {
        let mut fields = Vec::new();
        for (name, value) in members {
            collect(name, &words_of(name), value, Around::default(), &mut fields);
        }
        dial_code::spread(&mut fields);
        fields
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Whether a word of its name has one of these beginnings.
    pub fn has_word(&self, beginnings: &[&str]) -> bool {
        has_word(&self.words, beginnings)
    }

    pub fn phones(&self) -> Vec<Phone> {
        Phone::all_in(self.text, self.dial_code.as_deref())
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

    /// Returns the first phone number if the field holds nothing but numbers, unless its name says
    /// that it is something else.
    pub fn bare_phone(&self) -> Option<Phone> {
        if has_word(&self.words, ANOTHER_NUMBER) || self.text.len() > 64 {
            return None;
        }
        if !fold(self.text).chars().all(is_phone_character) {
            return None;
        }
        let mut phones = self.phones();
        let is_clear = phones.len() == 1 || phones.iter().all(Phone::is_unmistakable);
        phones.truncate(1);
        phones.pop().filter(|_| is_clear)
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
            only(address::given_in(text))
        }
    }

    /// `Twoje imię:` becomes `imie`.
    pub fn squashed(&self) -> String {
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
    around: Around,
    fields: &mut Vec<Field<'a>>,
) {
    let is_about_someone_else = around.is_someone_else || has_word(words, SOMEONE_ELSE);
    let text = match value {
        Value::String(text) => text.trim(),
        Value::Number(number) => number.as_str(),
        Value::Array(items) => {
            for item in items {
                collect(name, words, item, around, fields);
            }
            return;
        }
        Value::Object(members) => {
            let around = Around {
                is_someone_else: is_about_someone_else,
                is_thing: around.is_thing || has_word(words, THINGS),
            };
            for (name, member) in members {
                collect(name, &words_of(name), member, around, fields);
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
            is_in_a_thing: around.is_thing,
            dial_code: None,
        });
    }
}

/// Splits `friendEmail` or `E-mail znajomego` into words. The end of a very long name is ignored.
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

pub fn only<T>(mut items: Vec<T>) -> Option<T> {
    items.pop().filter(|_| items.is_empty())
}

pub fn is_mask(c: char) -> bool {
    matches!(c, '*' | '•' | '●' | '█' | '…')
}
