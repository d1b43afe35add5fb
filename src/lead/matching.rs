//! How well a lead that a search has found matches it, and where.

use super::Lead;
use super::contact::Contact;
use super::field::Field;
use super::search::{Haystack, Needle};
use crate::support::text::{fold, has_whole};

/// Fewer digits are only the end of a number.
const FEWEST_DIGITS: usize = 7;
const MAX_EXCERPTS: usize = 3;
/// A step is in characters. A long value is searched in overlapping windows of two steps.
const STEP: usize = 40;
const MARGIN: usize = 20;

/// A value that matched, or the part of it around the match.
#[derive(PartialEq)]
pub struct Excerpt {
    pub field: String,
    pub text: String,
}

/// How many of the needles are whole words of the sender's name or address, or their number.
pub fn sender_rank(lead: &Lead, needles: &[Needle]) -> usize {
    let contact = Contact::find(lead);
    let phones = contact.phones();
    let name = fold(&contact.name.unwrap_or_default());
    let email = fold(&contact.email.unwrap_or_default());
    let is_their_number = |digits: &str| {
        digits.len() >= FEWEST_DIGITS && phones.iter().any(|phone| phone.digits().ends_with(digits))
    };
    let mut whole = 0;
    let mut initials = 0;
    for text in needles.iter().flat_map(|needle| &needle.spellings) {
        if text.chars().count() == 1 {
            let mut words = name.split(|c: char| !c.is_alphanumeric());
            initials += usize::from(words.any(|word| word.starts_with(text)));
        } else if has_whole(&name, text) || has_whole(&email, text) || is_their_number(text) {
            whole += 1;
        }
    }
    // Initials count only beside a whole word, since a letter alone may be a word such as `w`.
    if whole == 0 { 0 } else { whole + initials }
}

/// Finds for each needle the first value that has it, preferring a match of a whole word.
pub fn excerpts(lead: &Lead, needles: &[Needle]) -> Vec<Excerpt> {
    let mut fields = Field::all_in(&lead.fields);
    fields.extend(Field::all_in(&lead.meta));
    let haystacks: Vec<Haystack> = fields
        .iter()
        .map(|field| Haystack::of_text(field.text))
        .collect();
    let mut excerpts = Vec::new();
    for needle in needles {
        let all = fields.iter().zip(&haystacks);
        let mut having = all.filter(|(_, haystack)| needle.is_in(haystack));
        let whole = having.clone().find(|(field, _)| {
            let text = fold(field.text);
            needle.spellings.iter().any(|word| has_whole(&text, word))
        });
        let Some((field, _)) = whole.or_else(|| having.next()) else {
            continue;
        };
        let excerpt = Excerpt {
            field: field.name.to_owned(),
            text: around(field.text, needle),
        };
        if !excerpts.contains(&excerpt) {
            excerpts.push(excerpt);
        }
        if excerpts.len() == MAX_EXCERPTS {
            break;
        }
    }
    excerpts
}

fn around(text: &str, needle: &Needle) -> String {
    let characters: Vec<char> = text.chars().collect();
    let part =
        |from: usize, to: usize| String::from_iter(&characters[from..to.min(characters.len())]);
    let has_it = |from: &usize| needle.is_in(&Haystack::of_text(&part(*from, from + 2 * STEP)));
    let window = (0..characters.len())
        .step_by(STEP)
        .find(has_it)
        .unwrap_or(0);
    let from = window.saturating_sub(MARGIN);
    let to = window + 2 * STEP + MARGIN;
    let before = if from > 0 { "…" } else { "" };
    let after = if to < characters.len() { "…" } else { "" };
    format!("{before}{}{after}", part(from, to))
}
