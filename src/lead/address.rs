//! E-mail addresses in what a visitor typed. A part of one is somebody else's address, so each is
//! taken whole or not at all.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use unicode_normalization::char::is_combining_mark;

use super::field::is_mask;
use crate::support::text::is_invisible;

const MAX_BYTES: usize = 254;
const ENCLOSING: [(char, char); 7] = [
    ('<', '>'),
    ('(', ')'),
    ('[', ']'),
    ('"', '"'),
    ('„', '”'),
    ('“', '”'),
    ('«', '»'),
];
/// These characters slip into an address by mistake.
const STRAY: [char; 3] = [' ', ',', '.'];
const CONJUNCTIONS: [&str; 6] = ["lub", "albo", "i", "oraz", "or", "and"];
const RESERVED_IN_MAILTO: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'@')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// Finds the addresses in a field that is meant for one. `jan kowalski@poczta.example` has none.
pub fn given_in(text: &str) -> Vec<String> {
    find(text, |word| {
        let is_whole = word.is_enclosed() || (word.starts_clearly() && !word.may_go_on());
        Vec::from_iter(is_whole.then_some(word.text))
    })
}

/// Finds the addresses that are whole words of a free text.
pub fn written_in(text: &str) -> Vec<String> {
    find(text, |word| vec![word.text])
}

/// Finds what [`written_in`] does, and addresses that end a word, as in `/?email=jan@example.com`.
pub fn mentioned_in(text: &str) -> Vec<String> {
    find(text, |word| {
        let is_separator = |c: char| !is_letter(c) && !is_mask(c) && !"@.-_+&'’".contains(c);
        let separators = word.text.match_indices(is_separator);
        let tails = separators.map(|(at, separator)| &word.text[at + separator.len()..]);
        let mut candidates = vec![word.text];
        for tail in tails.chain([word.text]) {
            candidates.push(tail.trim_start_matches(['.', '\'']));
        }
        candidates
    })
}

/// A link in which no character of the address can begin a header or another recipient.
pub fn mailto(address: &str) -> String {
    let encoded = utf8_percent_encode(address, RESERVED_IN_MAILTO);
    format!("mailto:{encoded}")
}

/// All that is joined to an `@`, and the text around it.
struct Word<'a> {
    /// The text before the word, back to the previous word with an `@` if there is one.
    before: &'a str,
    is_first: bool,
    text: &'a str,
    after: &'a str,
}

impl Word<'_> {
    fn is_enclosed(&self) -> bool {
        ENCLOSING
            .iter()
            .any(|(open, close)| self.before.ends_with(*open) && self.after.starts_with(*close))
    }

    /// Whether the text before cannot be the address's start, cut off by a stray space or comma.
    fn starts_clearly(&self) -> bool {
        let before = self.before.to_lowercase();
        let is_punctuation = !before.contains(|c| is_letter(c) || is_mask(c));
        let is_label = before.ends_with(": ") || before.trim() == "mailto:";
        let is_conjunction = !self.is_first && CONJUNCTIONS.contains(&before.trim());
        let is_phone = !before.contains(char::is_alphabetic)
            && [", ", "; ", "/ "].iter().any(|end| before.ends_with(end));
        is_punctuation || is_label || is_conjunction || is_phone
    }

    /// Whether the address may continue after a stray character, as in `jan@firma.com,pl`.
    fn may_go_on(&self) -> bool {
        let rest = self.after.trim_start_matches(STRAY);
        (1..=3).contains(&rest.len()) && rest.chars().all(char::is_alphabetic)
    }
}

/// Returns the valid addresses among what `candidates` makes of each word.
fn find(text: &str, candidates: impl for<'a> Fn(&Word<'a>) -> Vec<&'a str>) -> Vec<String> {
    if !text.contains('@') {
        return Vec::new();
    }
    let visible = text.replace(is_invisible, "");
    let visible = visible.trim_end_matches(STRAY);
    let mut addresses = Vec::new();
    let mut rest = visible;
    while let Some(word) = next_word(rest, rest.len() == visible.len()) {
        let found = candidates(&word).into_iter().filter(|text| is_valid(text));
        addresses.extend(found.map(str::to_owned));
        rest = word.after;
    }
    addresses
}

fn next_word(text: &str, is_first: bool) -> Option<Word<'_>> {
    let at = text.find('@')?;
    let is_in_user = |c: char| !c.is_whitespace() && !"()<>[]:;,\\\"„“”«»".contains(c);
    let is_in_domain = |c: char| is_letter(c) || is_mask(c) || "@.-_".contains(c);
    let mut start = text[..at].trim_end_matches(is_in_user).len();
    let end = text.len() - text[at..].trim_start_matches(is_in_domain).len();
    let is_quoted = ['\'', '`']
        .iter()
        .any(|quote| text[start..].starts_with(*quote) && text[end..].starts_with(*quote));
    let touches_the_last = !is_first && start == 0 && text.starts_with(['/', '|', '&']);
    if is_quoted || touches_the_last {
        start += 1;
    }
    Some(Word {
        before: &text[..start],
        is_first,
        text: text[start..end].trim_end_matches('.'),
        after: &text[end..],
    })
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

fn is_valid(text: &str) -> bool {
    let is_allowed = |c: char| (c.is_ascii() || is_letter(c)) && !is_mask(c);
    let parsed = || text.parse::<lettre::Address>();
    text.len() <= MAX_BYTES
        && text.chars().all(is_allowed)
        && parsed().is_ok_and(|address| address.domain().contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_opens_a_mail_to_that_address_alone() {
        assert_eq!(mailto("jan.k@example.com"), "mailto:jan.k@example.com");
        assert_eq!(
            mailto("r&d?cc=x%41@firma.example"),
            "mailto:r%26d%3Fcc%3Dx%2541@firma.example"
        );
    }
}
