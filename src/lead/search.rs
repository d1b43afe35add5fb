//! Finding leads by what a visitor typed.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Lead;
use super::phone::{Phone, TRUNK_ZERO, is_phone_character};
use crate::support::text::fold;

/// Typed before a number, these are no part of what is looked for.
const PHONE_LABELS: [&str; 6] = ["tel", "telefon", "phone", "nr", "numer", "kom"];
/// With fewer digits than this, spaced numbers are looked for one by one.
const FEWEST_IN_A_PHONE: usize = 6;

/// What is stored beside a lead for searching: lines of text, in two parts.
#[derive(Default)]
pub struct Haystack {
    /// The values in lower case, and the bare digits of every number that was written with spacing.
    /// A replica that knows only schema 1 searches this alone.
    pub plain: String,
    /// The values that folding or decoding changes further, as they then are. Usually few.
    pub folded: String,
}

impl Haystack {
    pub fn of(lead: &Lead) -> Self {
        let mut haystack = Self::default();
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

    fn add(&mut self, text: &str) {
        add_line(&mut self.plain, &text.to_lowercase());
        let breaks_after_a_digit = text
            .split(|c: char| c.is_ascii_control())
            .rev()
            .skip(1)
            .any(|part| part.ends_with(is_phone_character));
        if !text.is_ascii() || text.contains(TRUNK_ZERO) || breaks_after_a_digit {
            add_line(&mut self.folded, &fold(text).replace(TRUNK_ZERO, ""));
        }
        if let Some(decoded) = url_decoded(text) {
            add_line(&mut self.folded, &fold(&decoded));
        }
    }

    pub fn has(&self, needle: &str) -> bool {
        self.plain.contains(needle) || self.folded.contains(needle)
    }
}

fn add_line(lines: &mut String, text: &str) {
    lines.extend([text, "\n"]);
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

/// What a [`Haystack`] must have, every one, to match `query`.
pub fn needles(query: &str) -> Vec<String> {
    let query = fold(&url_decoded(query).unwrap_or_else(|| query.to_owned()));
    let is_numeric = |word: &str| word.chars().all(is_phone_character);
    let words: Vec<&str> = query
        .split([' ', ',', ';'])
        .filter(|word| !word.is_empty())
        .collect();
    let mut needles = Vec::new();
    for run in words.chunk_by(|a, b| is_numeric(a) && is_numeric(b)) {
        match phone_needle(&run.join(" ")).filter(|_| is_numeric(run[0])) {
            Some(digits) => {
                needles.pop_if(|label: &mut String| PHONE_LABELS.contains(&label.as_str()));
                needles.push(digits);
            }
            None => needles.extend(run.iter().map(|word| without_punctuation(word).to_owned())),
        }
    }
    if needles.is_empty() && !query.is_empty() {
        needles.push(query);
    }
    needles
}

/// The digits of a number or of its beginning, without Poland's prefix.
fn phone_needle(text: &str) -> Option<String> {
    if let Some(phone) = Phone::alone_in(text)
        && phone.is_unmistakable()
        && phone.core().len() == 9
    {
        return Some(phone.core().to_owned());
    }
    let text = text.replace(TRUNK_ZERO, "");
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let dialled = digits.strip_prefix("00").filter(|_| digits.len() > 7);
    let international = dialled.or(text.contains('+').then_some(&digits));
    let bare = international.map_or(&digits[..], |digits| {
        digits.strip_prefix("48").unwrap_or(digits)
    });
    (digits.len() >= FEWEST_IN_A_PHONE || (international.is_some() && !bare.is_empty()))
        .then(|| bare.to_owned())
}

fn without_punctuation(word: &str) -> &str {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@');
    if bare.is_empty() { word } else { bare }
}
