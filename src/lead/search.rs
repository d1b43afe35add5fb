//! Finding leads by what a visitor typed.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Lead;
use super::digit_groups::{TRUNK_ZERO, is_phone_character};
use super::phone::Phone;
use crate::support::text::fold;

/// Typed before a number, these are no part of what is looked for.
const PHONE_LABELS: [&str; 6] = ["tel", "telefon", "phone", "nr", "numer", "kom"];
/// Names are written with any of these, or with a space, so their parts are looked for one by one.
const NAME_JOINERS: [char; 9] = ['-', '‐', '–', '—', '\'', '’', '‘', 'ʼ', '`'];
/// With fewer digits than this, spaced numbers are looked for one by one.
const FEWEST_IN_A_PHONE: usize = 6;
/// Room for an ordinary lead, so that its text does not grow in many steps.
const USUAL_BYTES: usize = 512;

/// What is stored beside a lead for searching, as lines of text: its values in lower case, the bare
/// digits of every number that was written with spacing, and whatever folding or decoding changes.
#[derive(Default)]
pub struct Haystack(String);

impl Haystack {
    pub fn of(lead: &Lead) -> Self {
        let mut haystack = Self(String::with_capacity(USUAL_BYTES));
        let mut unvisited = Vec::from_iter(lead.fields.values().chain(lead.meta.values()));
        while let Some(value) = unvisited.pop() {
            match value {
                Value::String(text) => haystack.add(text),
                Value::Number(number) => haystack.add(number.as_str()),
                Value::Array(items) => unvisited.extend(items),
                Value::Object(members) => unvisited.extend(members.values()),
                Value::Null | Value::Bool(_) => {}
            }
        }
        haystack
    }

    pub fn of_text(text: &str) -> Self {
        let mut haystack = Self::default();
        haystack.add(text);
        haystack
    }

    fn add(&mut self, text: &str) {
        add_line(&mut self.0, &text.to_lowercase());
        let breaks_after_a_digit = text
            .split(|c: char| c.is_ascii_control())
            .rev()
            .skip(1)
            .any(|part| part.ends_with(is_phone_character));
        if !text.is_ascii() || text.contains(TRUNK_ZERO) || breaks_after_a_digit {
            add_line(&mut self.0, &fold(text).replace(TRUNK_ZERO, ""));
        }
        if let Some(decoded) = url_decoded(text) {
            add_line(&mut self.0, &fold(&decoded));
        }
    }

    pub fn has(&self, needle: &str) -> bool {
        self.0.contains(needle)
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

fn add_line(lines: &mut String, text: &str) {
    lines.extend([text, "\n"]);
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return;
    }
    let runs = text
        .split(|c| !is_phone_character(c))
        .map(|run| run.trim_matches(|c: char| !c.is_ascii_digit()));
    for run in runs.filter(|run| !run.bytes().all(|byte| byte.is_ascii_digit())) {
        lines.extend(run.chars().filter(char::is_ascii_digit));
        lines.push('\n');
    }
}

/// `None` if there is nothing to decode.
pub fn url_decoded(text: &str) -> Option<String> {
    if !text.contains('%') {
        return None;
    }
    Some(percent_decode_str(text).decode_utf8_lossy().into_owned())
        .filter(|decoded| decoded != text)
}

/// A word or a number of a search.
pub struct Needle {
    /// A lead must have one of them.
    pub spellings: Vec<String>,
}

impl Needle {
    fn exactly(text: &str) -> Self {
        Self {
            spellings: vec![text.to_owned()],
        }
    }

    fn is_phone_label(&self) -> bool {
        let mut spellings = self.spellings.iter();
        spellings.any(|word| PHONE_LABELS.contains(&word.as_str()))
    }

    pub fn is_in(&self, haystack: &Haystack) -> bool {
        self.spellings.iter().any(|text| haystack.has(text))
    }
}

/// What a [`Haystack`] must have, every one, to match `query`. Spellings are reconciled here and not
/// in the haystack, so that a new one needs no stored lead to be indexed again.
pub fn needles(query: &str) -> Vec<Needle> {
    let query = fold(&url_decoded(query).unwrap_or_else(|| query.to_owned()));
    let words: Vec<&str> = query
        .split([' ', ',', ';'])
        .flat_map(split_off_label)
        .filter(|word| !word.is_empty())
        .collect();
    let mut needles = Vec::new();
    for run in words.chunk_by(|a, b| is_numeric(a) && is_numeric(b)) {
        match phone_needle(&run.join(" ")).filter(|_| is_numeric(run[0])) {
            Some(phone) => {
                while needles.last().is_some_and(Needle::is_phone_label) {
                    needles.pop();
                }
                needles.push(phone);
            }
            None => {
                let parts = run
                    .iter()
                    .flat_map(|word| name_parts(without_punctuation(word)));
                needles.extend(parts.map(Needle::exactly));
            }
        }
    }
    if needles.is_empty() && !query.is_empty() {
        needles.push(Needle::exactly(&query));
    }
    needles
}

fn is_numeric(word: &str) -> bool {
    word.chars().all(is_phone_character)
}

/// `tel.512` is a label and a number, and `mailto:` is no part of an address.
fn split_off_label(word: &str) -> [&str; 2] {
    let rest = word.trim_start_matches(char::is_alphabetic);
    let label = &word[..word.len() - rest.len()];
    let value = rest.trim_start_matches(['.', ':']);
    if PHONE_LABELS.contains(&label) && is_numeric(value) {
        [label, value]
    } else {
        [word.strip_prefix("mailto:").unwrap_or(word), ""]
    }
}

/// Parts `bak-cwiek`, `o'connor` and `l.zolc`. An address, a domain or a code stays whole.
fn name_parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = word;
    while let Some((initial, after)) = rest.split_once('.')
        && initial.chars().count() == 1
    {
        parts.push(initial);
        rest = after;
    }
    parts.extend(rest.split(NAME_JOINERS));
    let is_name = |part: &&str| !part.is_empty() && part.chars().all(char::is_alphabetic);
    if parts.iter().all(is_name) {
        parts
    } else {
        vec![word]
    }
}

/// The digits of a number or of its beginning, without its country's code or a leading zero.
fn phone_needle(text: &str) -> Option<Needle> {
    let phone = Phone::alone_in(text);
    if let Some(phone) = &phone
        && (phone.is_whole() || phone.is_unmistakable())
    {
        let spellings = phone.spellings();
        return Some(Needle { spellings });
    }
    let text = text.replace(TRUNK_ZERO, "");
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let dialled = digits.strip_prefix("00").filter(|_| digits.len() > 7);
    let Some(international) = dialled.or(text.contains('+').then_some(&digits)) else {
        // The zero of a date is no prefix.
        let national = digits.strip_prefix('0').filter(|_| phone.is_some());
        let needle = Needle::exactly(national.unwrap_or(&digits));
        return (digits.len() >= FEWEST_IN_A_PHONE).then_some(needle);
    };
    let beginning = international.strip_prefix("48").unwrap_or(international);
    (!beginning.is_empty()).then(|| Needle::exactly(beginning))
}

fn without_punctuation(word: &str) -> &str {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@');
    if bare.is_empty() { word } else { bare }
}
