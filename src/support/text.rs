//! Comparing text as people mean it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Lowers the case, removes diacritics and invisible characters, and collapses spaces.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    if text.is_ascii() {
        for word in text.split_whitespace() {
            folded.extend([word, " "]);
        }
        folded.make_ascii_lowercase();
    } else {
        let letters = text
            .nfkd()
            .filter(|c| !is_combining_mark(*c) && !is_invisible(*c));
        let plain: String = letters
            .flat_map(char::to_lowercase)
            .map(without_stroke)
            .collect();
        for word in plain.split_whitespace() {
            folded.extend([word, " "]);
        }
    }
    folded.pop();
    folded
}

/// Unicode does not decompose these letters, so they are mapped here.
fn without_stroke(letter: char) -> char {
    match letter {
        'ł' => 'l',
        'đ' => 'd',
        'ø' => 'o',
        'ı' => 'i',
        'ς' => 'σ',
        other => other,
    }
}

/// These characters come along when text is copied from a phone or a web page.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Whether `phrase` is in `text` as whole words.
pub fn has_whole(text: &str, phrase: &str) -> bool {
    let splits_a_word = |at: usize| {
        text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric)
    };
    let is_at = |at: usize| {
        text[at..].starts_with(phrase) && !splits_a_word(at) && !splits_a_word(at + phrase.len())
    };
    text.contains(phrase) && text.char_indices().any(|(at, _)| is_at(at))
}
