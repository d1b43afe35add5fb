//! Numbers as people type them.

use minijinja::Value;

use crate::support::text::fold;

const MAX_BYTES: usize = 100;
/// Only these folded words may accompany a number. Another might change it, as in `do 500`.
const UNITS: [&str; 23] = [
    "zl", "zlotych", "pln", "€", "eur", "euro", "$", "usd", "£", "gbp", "chf", "%", ",-", "m2",
    "m", "km", "kg", "szt", "os", "osob", "osoby", "lat", "lata",
];
/// Each word has the number of zeros that it stands for.
const MULTIPLES: [(&str, usize); 3] = [("tys", 3), ("k", 3), ("mln", 6)];

/// Returns `None` for text that is no number, or that could be read as two different ones.
pub fn read(typed: &str) -> Option<Value> {
    let typed = Some(typed.trim()).filter(|typed| typed.len() <= MAX_BYTES)?;
    // Folding would make 102 of 10².
    let text = typed.replace("m²", "m2");
    if text.contains(|c: char| c.is_numeric() && !c.is_ascii_digit()) {
        return None;
    }
    let text = fold(&text).replace('−', "-");
    let (prefix, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let suffix = rest.trim_start_matches(|c: char| c.is_ascii_digit() || " .,".contains(c));
    let digits = rest[..rest.len() - suffix.len()].trim_end_matches([' ', '.', ',']);
    let (sign, unit) = match prefix.strip_prefix('-') {
        Some(unit) => ("-", unit),
        None => ("", prefix.trim_start_matches('+')),
    };
    if !unit.is_empty() && !UNITS.contains(&unit.trim()) {
        return None;
    }
    let zeros = zeros_of(&rest[digits.len()..])?;
    let (whole, fraction) = split(digits)?;
    let fraction = format!("{:0<zeros$}", fraction.trim_end_matches('0'));
    match fraction.split_at(zeros) {
        (moved, "") => {
            let integer = format!("{sign}{whole}{moved}").parse::<i128>().ok()?;
            Some(i64::try_from(integer).map_or(Value::from(integer), Value::from))
        }
        (moved, fraction) => {
            let float = format!("{sign}{whole}{moved}.{fraction}").parse::<f64>();
            float.ok().map(Value::from)
        }
    }
}

/// Returns 3 for ` tys. zł`, 0 for ` zł`, and `None` for an unknown suffix.
fn zeros_of(suffix: &str) -> Option<usize> {
    let mut words: Vec<&str> = suffix.split([' ', '.']).collect();
    words.retain(|word| !word.is_empty());
    let multiple = MULTIPLES
        .iter()
        .find(|(name, _)| words.first() == Some(name));
    let units = &words[usize::from(multiple.is_some())..];
    // `5m` may be five million.
    let is_known = suffix != "m" && units.iter().all(|unit| UNITS.contains(unit));
    is_known.then(|| multiple.map_or(0, |(_, zeros)| *zeros))
}

/// Returns the digits before and after the decimal mark.
fn split(digits: &str) -> Option<(String, &str)> {
    let last_mark = digits.matches(['.', ',']).next_back();
    let decimal_mark = last_mark.filter(|mark| digits.matches(mark).count() == 1);
    let (whole, fraction) = decimal_mark
        .and_then(|mark| digits.split_once(mark))
        .unwrap_or((digits, ""));
    let may_lead = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    let separator = whole.matches([' ', '.', ',']).next().unwrap_or(" ");
    let groups: Vec<&str> = whole.split(separator).collect();
    let is_clear = match &groups[..] {
        // `1.200` is a thousand times more in Poland than in Britain.
        [only] => !(may_lead(only) && fraction.len() == 3),
        [first, others @ ..] => may_lead(first) && others.iter().all(|group| group.len() == 3),
        [] => false,
    };
    let whole = groups.concat();
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    (is_clear && is_digits(&whole) && is_digits(fraction)).then_some((whole, fraction))
}
