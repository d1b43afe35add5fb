//! Telling two people apart by the names that they typed.

use std::cmp::Reverse;

use crate::support::text::fold;

/// Only the start of a longer text is taken for a name.
const MAX_BYTES: usize = 120;

/// A name's folded words, the longest first.
#[derive(Clone, PartialEq)]
pub struct SenderName(Vec<String>);

impl SenderName {
    /// Returns `None` for a text with no letter, such as `-`.
    pub fn parse(text: &str) -> Option<Self> {
        let folded = fold(&text[..text.floor_char_boundary(MAX_BYTES)]);
        let mut words: Vec<String> = folded
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
        words.sort_by_key(|word| Reverse(word.len()));
        folded.contains(char::is_alphabetic).then_some(Self(words))
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        !self.is_short_for(other) && !other.is_short_for(self)
    }

    /// `J. Kowalski` and `Jan` are both short for `Kowalski Jan`.
    fn is_short_for(&self, full: &Self) -> bool {
        let mut unused: Vec<&String> = full.0.iter().collect();
        self.0.iter().all(|word| {
            let is_initial = word.chars().count() == 1;
            let place = unused
                .iter()
                .position(|whole| *whole == word || (is_initial && whole.starts_with(word)));
            place.map(|place| unused.remove(place)).is_some()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shorter_spelling_is_the_same_name_and_a_relatives_is_not() {
        for (a, b, differ) in [
            ("Jan Kot", "KOT, jan", false),
            ("Łukasz Żółć", "L.Zolc", false),
            ("Jan", "Jan Maria Kot", false),
            ("Anna Nowak", "Anna Nowak-Bąk", false),
            ("Jan Kot", "Ewa Kot", true),
            ("K. Kot", "Ewa Kot", true),
            ("Jan Kot", "Janina Kot", true),
        ] {
            let [first, second] = [a, b].map(|name| SenderName::parse(name).unwrap());
            assert_eq!(first.differs_from(&second), differ, "{a} and {b}");
        }
    }
}
