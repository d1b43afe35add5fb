//! Phone numbers as people type them. libphonenumber's rules say which are valid.

use std::fmt;
use std::ops::RangeInclusive;

use rlibphonenumber::{PHONE_NUMBER_UTIL, PhoneNumber, PhoneNumberFormat};

use super::digit_groups::{DigitGroup, groups_of, is_date, is_phone_character, is_remark};
use crate::support::text::fold;

/// A number with no dial code is taken as Polish.
const POLAND: &str = "48";
/// Poland has shorter numbers, but no visitor has one, and sums of money look like them.
const POLISH_DIGITS: usize = 9;
const PLAUSIBLE_DIGITS: RangeInclusive<usize> = 7..=15;
/// The longest number, with `00` and a national prefix.
const MAX_TYPED_DIGITS: usize = 20;
/// A longer list of numbers is not read to its end.
const MAX_IN_A_TEXT: usize = 500;
/// A country's rules may rewrite any digit before these.
const LASTING_DIGITS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Fit {
    None,
    RightLength,
    /// A valid Polish number after a joined zero, which is how Ukrainians write theirs too.
    ValidWithoutZero,
    Valid,
}

#[derive(Clone, Debug)]
pub struct Phone {
    /// These begin with the country's code. Every spelling of one number has the same.
    digits: String,
    parsed: Option<PhoneNumber>,
    fit: Fit,
    /// The digits as they were typed, with any `+`.
    typed: String,
}

impl Phone {
    /// Finds the numbers in a text. `dial_code` is for those that have none of their own.
    pub fn all_in(text: &str, dial_code: Option<&str>) -> Vec<Self> {
        let dial_code = dial_code.unwrap_or(POLAND);
        let mut phones = Vec::new();
        for run in fold(text).split(|c| !is_phone_character(c)) {
            let groups = groups_of(run);
            let mut rest = &groups[..];
            while !rest.is_empty() && phones.len() < MAX_IN_A_TEXT {
                let (phone, used) = read(rest, dial_code);
                phones.extend(phone);
                rest = &rest[used..];
            }
        }
        phones
    }

    /// Parses a text that is one number, with no words around it.
    pub fn alone_in(text: &str) -> Option<Self> {
        let mut phones = Self::all_in(text, None);
        phones
            .pop()
            .filter(|_| phones.is_empty() && fold(text).chars().all(is_phone_character))
    }

    /// Whether it is a phone number whatever its field is called. Other digits may be anything.
    pub fn is_unmistakable(&self) -> bool {
        self.fit >= Fit::ValidWithoutZero || self.typed.starts_with('+')
    }

    /// Whether no digit is missing or extra, though one may be wrong.
    pub fn is_whole(&self) -> bool {
        let polish = self.digits.strip_prefix(POLAND);
        self.fit >= Fit::ValidWithoutZero || polish.is_some_and(|it| it.len() == POLISH_DIGITS)
    }

    /// Returns a valid number as in `+48500600700`.
    pub fn e164(&self) -> Option<String> {
        (self.fit == Fit::Valid).then(|| format!("+{}", self.digits))
    }

    /// Whether this may be `other` as it is dialled in its own country, with no dial code.
    pub fn may_be(&self, other: &Self) -> bool {
        self.fit < Fit::Valid && self.typed.trim_start_matches('0') == other.national()
    }

    pub fn digits(&self) -> &str {
        &self.digits
    }

    /// The digits after the country's code and any zero.
    fn national(&self) -> String {
        let parsed = self.parsed.as_ref();
        let national = parsed.map(PhoneNumber::get_national_significant_number);
        let national = national.as_deref().unwrap_or(&self.typed);
        national.trim_start_matches(['+', '0']).to_owned()
    }

    /// The digits that every spelling ends with.
    pub fn ending(&self) -> String {
        let national = self.national();
        national[national.len().saturating_sub(LASTING_DIGITS)..].to_owned()
    }

    /// Every whole spelling has one of these. Argentina has other digits at home than from abroad.
    pub fn spellings(&self) -> Vec<String> {
        let national = self.national();
        let at_home = self.parsed.iter().map(|parsed| {
            let written = parsed.format_as(PhoneNumberFormat::National);
            written.replace(|c: char| !c.is_ascii_digit(), "")
        });
        let other = at_home.filter(|digits| !digits.ends_with(&national));
        other.chain([national.clone()]).collect()
    }

    /// `international` begins with a country's code.
    fn judge(international: &str, typed: &str, has_lone_zero: bool) -> Self {
        let polish = international.strip_prefix(POLAND);
        let digits = match polish {
            Some(national) => format!("{POLAND}{}", national.trim_start_matches('0')),
            None => international.to_owned(),
        };
        let parsed = PHONE_NUMBER_UTIL.parse(format!("+{digits}"), None).ok();
        let is_too_short = polish.is_some() && digits.len() < POLAND.len() + POLISH_DIGITS;
        let has_joined_zero = digits != international && !has_lone_zero;
        let fit = match &parsed {
            Some(number) if !is_too_short && number.is_valid() => match has_joined_zero {
                true => Fit::ValidWithoutZero,
                false => Fit::Valid,
            },
            Some(number) if number.is_possible_with_reason().is_ok() => Fit::RightLength,
            _ => Fit::None,
        };
        let corrected = |number: &PhoneNumber| {
            let national = number.get_national_significant_number();
            format!("{}{national}", number.country_code)
        };
        Self {
            digits: parsed.as_ref().map_or(digits, corrected),
            parsed,
            fit,
            typed: typed.to_owned(),
        }
    }
}

impl PartialEq for Phone {
    fn eq(&self, other: &Self) -> bool {
        self.digits == other.digits
    }
}

/// A number that is not valid keeps the digits that were typed.
impl fmt::Display for Phone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.e164().as_ref().unwrap_or(&self.typed))
    }
}

/// Reads the number that the groups begin with, if any, and says how many groups it used up.
fn read(groups: &[DigitGroup<'_>], dial_code: &str) -> (Option<Phone>, usize) {
    if is_date(groups) {
        return (None, 3);
    }
    for (phone, used) in whole_beginnings(groups, dial_code) {
        let rest = &groups[used..];
        // In Germany the beginning of a number is often valid too.
        let could_end = phone.national().len() >= *PLAUSIBLE_DIGITS.start();
        let is_followed = || is_remark(rest) || whole_beginnings(rest, dial_code).next().is_some();
        if rest.is_empty() || (could_end && is_followed()) {
            return (Some(phone), used);
        }
    }
    let mut digits = 0;
    let mut used = 0;
    for group in groups {
        let could_be_whole = digits >= *PLAUSIBLE_DIGITS.start();
        if used > 0 && (group.has_plus() || (could_be_whole && group.before.contains(['/', '(']))) {
            break;
        }
        digits += group.digits.len();
        used += 1;
    }
    (read_whole(&groups[..used], dial_code), used)
}

/// The whole numbers that the groups begin with, the shortest first, and their counts of groups.
fn whole_beginnings<'a>(
    groups: &'a [DigitGroup<'_>],
    dial_code: &'a str,
) -> impl Iterator<Item = (Phone, usize)> {
    let others = groups.iter().skip(1).take(MAX_TYPED_DIGITS);
    let most = groups.len().min(1) + others.take_while(|group| !group.has_plus()).count();
    (1..=most).filter_map(move |used| {
        let phone = read_whole(&groups[..used], dial_code)?;
        phone.is_whole().then_some((phone, used))
    })
}

/// Takes the first reading that fits best.
fn read_whole(groups: &[DigitGroup<'_>], dial_code: &str) -> Option<Phone> {
    let digits: String = groups.iter().map(|group| group.digits).collect();
    let has_plus = groups.first()?.has_plus();
    let could_be_short = !has_plus && dial_code != POLAND;
    let fewest = if could_be_short {
        4
    } else {
        *PLAUSIBLE_DIGITS.start()
    };
    if !(fewest..=MAX_TYPED_DIGITS).contains(&digits.len()) {
        return None;
    }
    let typed = format!("{}{digits}", if has_plus { "+" } else { "" });
    let has_lone_zero = groups.iter().take(2).any(|group| group.digits == "0");
    let judge = |international: &str| Phone::judge(international, &typed, has_lone_zero);
    let bare = digits.trim_start_matches('0');

    let has_code = has_plus || digits.strip_prefix("00") == Some(bare);
    let at_home = || judge(&format!("{dial_code}{digits}"));
    let mut best = if has_code { judge(bare) } else { at_home() };
    // Some countries' own numbers begin with 00, but not Poland's.
    let has_other_reading = !has_plus && (!has_code || dial_code != POLAND);
    if has_other_reading && best.fit < Fit::ValidWithoutZero {
        let mut other = if has_code { at_home() } else { judge(bare) };
        let is_a_guess = !has_code && !bare.starts_with(dial_code);
        if is_a_guess && other.fit > Fit::RightLength {
            other.fit = Fit::RightLength;
        }
        if other.fit > best.fit {
            best = other;
        }
    }
    let counted = if has_code { bare } else { &digits };
    (best.fit == Fit::Valid || PLAUSIBLE_DIGITS.contains(&counted.len())).then_some(best)
}
