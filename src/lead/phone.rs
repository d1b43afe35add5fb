//! Phone numbers as people type them. Polish ones are understood; others are compared by their
//! digits.

use std::fmt;
use std::ops::RangeInclusive;

use crate::support::text::fold;

const POLAND: &str = "48";
const POLISH_DIGITS: usize = 9;
const PLAUSIBLE_DIGITS: RangeInclusive<usize> = 7..=15;
/// This is written but not dialled, as in `+49 (0) 171`.
pub const TRUNK_ZERO: &str = "(0)";

#[derive(Clone, Debug)]
pub struct Phone {
    /// The digits include the country's code, if that is known.
    digits: String,
    has_country: bool,
}

/// Digits with nothing between them, and the separators before them.
struct DigitGroup<'a> {
    before: &'a str,
    digits: &'a str,
}

impl Phone {
    /// Finds every number in a text.
    pub fn all_in(text: &str) -> Vec<Self> {
        let mut phones = Vec::new();
        let text = fold(text).replace(TRUNK_ZERO, "");
        for run in text.split(|c| !is_phone_character(c)) {
            let groups = groups_of(run);
            let mut rest = &groups[..];
            while !rest.is_empty() {
                let (phone, used) = read(rest);
                phones.extend(phone);
                rest = &rest[used..];
            }
        }
        phones
    }

    /// Parses a text that is one number, with no words around it.
    pub fn alone_in(text: &str) -> Option<Self> {
        let mut phones = Self::all_in(text);
        phones
            .pop()
            .filter(|_| phones.is_empty() && fold(text).chars().all(is_phone_character))
    }

    /// Whether the number is Polish or has its country's code. Other digits may be anything.
    pub fn is_unmistakable(&self) -> bool {
        self.has_country
    }

    /// Returns the number as in `+48500600700`, if it can be dialled from anywhere.
    pub fn e164(&self) -> Option<String> {
        let is_whole = match self.digits.strip_prefix(POLAND) {
            Some(national) => national.len() == POLISH_DIGITS && !national.starts_with('0'),
            None => !self.digits.starts_with('0'),
        };
        (self.has_country && is_whole).then(|| self.to_string())
    }

    pub fn digits(&self) -> &str {
        &self.digits
    }

    /// The digits that every spelling has.
    pub fn core(&self) -> &str {
        let national = self
            .digits
            .strip_prefix(POLAND)
            .filter(|rest| rest.len() == POLISH_DIGITS);
        national.unwrap_or(&self.digits)
    }
}

impl PartialEq for Phone {
    fn eq(&self, other: &Self) -> bool {
        self.digits == other.digits
    }
}

impl fmt::Display for Phone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.has_country { "+" } else { "" },
            self.digits
        )
    }
}

pub fn is_phone_character(c: char) -> bool {
    c.is_ascii_digit()
        || matches!(
            c,
            '+' | '-' | '(' | ')' | '.' | '/' | ' ' | '\u{a0}' | '\u{202f}' | '‐' | '‑' | '–'
        )
}

fn groups_of(mut run: &str) -> Vec<DigitGroup<'_>> {
    let mut groups = Vec::new();
    while let Some(start) = run.find(|c: char| c.is_ascii_digit()) {
        let (before, rest) = run.split_at(start);
        let (digits, rest) = rest.split_at(
            rest.find(|c: char| !c.is_ascii_digit())
                .unwrap_or(rest.len()),
        );
        groups.push(DigitGroup { before, digits });
        run = rest;
    }
    groups
}

/// Reads the number that the groups begin with, if any, and says how many groups it used up.
fn read(groups: &[DigitGroup<'_>]) -> (Option<Phone>, usize) {
    if is_date(groups) {
        return (None, 3);
    }
    if let Some((phone, used)) = read_polish(groups)
        && can_follow_a_number(&groups[used..])
    {
        return (Some(phone), used);
    }
    let mut digits = String::new();
    let mut used = 0;
    for group in groups {
        let could_be_whole = digits.len() >= *PLAUSIBLE_DIGITS.start();
        let starts_another =
            group.before.contains('+') || (could_be_whole && group.before.contains(['/', '(']));
        if used > 0 && starts_another {
            break;
        }
        digits.push_str(group.digits);
        used += 1;
    }
    (read_whole(&digits, groups[0].before.contains('+')), used)
}

/// The result, written out and read again, is the same number.
fn read_whole(digits: &str, has_plus: bool) -> Option<Phone> {
    // No country's code begins with a zero.
    let dialled = digits
        .strip_prefix("00")
        .filter(|rest| !rest.starts_with('0'));
    let has_country = has_plus || dialled.is_some();
    let whole = DigitGroup {
        before: if has_country { "+" } else { "" },
        digits: dialled.unwrap_or(digits),
    };
    let foreign = PLAUSIBLE_DIGITS
        .contains(&whole.digits.len())
        .then(|| Phone {
            digits: whole.digits.to_owned(),
            has_country,
        });
    read_polish(&[whole]).map(|(phone, _)| phone).or(foreign)
}

fn read_polish(groups: &[DigitGroup<'_>]) -> Option<(Phone, usize)> {
    let has_plus = groups.first()?.before.contains('+');
    let prefixes: &[&str] = if has_plus {
        &["48", "480"]
    } else {
        &["0048", "00480", "048", "48", "0", ""]
    };
    for prefix in prefixes {
        let mut digits = String::new();
        for (index, group) in groups.iter().enumerate().take(prefix.len() + POLISH_DIGITS) {
            digits.push_str(group.digits);
            if let Some(national) = digits.strip_prefix(prefix)
                && national.len() == POLISH_DIGITS
                && (has_plus || !national.starts_with('0'))
            {
                return Some((
                    Phone {
                        digits: format!("{POLAND}{national}"),
                        has_country: true,
                    },
                    index + 1,
                ));
            }
        }
    }
    None
}

/// A remark, hours or another number may follow. Any other digits make it one longer number.
fn can_follow_a_number(rest: &[DigitGroup<'_>]) -> bool {
    let Some(next) = rest.first() else {
        return true;
    };
    let is_hours = next.before.ends_with(' ')
        && rest.iter().take(4).all(|group| group.digits.len() <= 2)
        && rest
            .iter()
            .take(3)
            .skip(1)
            .any(|group| group.before.contains(['-', '–']));
    next.before.contains(['/', '(', '+'])
        || next.before.contains(". ")
        || is_hours
        || read_polish(rest).is_some()
}

fn is_date(groups: &[DigitGroup<'_>]) -> bool {
    let [first, second, third, ..] = groups else {
        return false;
    };
    let is_year = |group: &DigitGroup<'_>| {
        group.digits.len() == 4 && matches!(&group.digits[..2], "19" | "20")
    };
    let is_short = |group: &DigitGroup<'_>| group.digits.len() <= 2;
    matches!(second.before, "-" | "." | "/")
        && second.before == third.before
        && is_short(second)
        && ((is_year(first) && is_short(third)) || (is_short(first) && is_year(third)))
}
