//! Digits as they are spaced in a text, and what among them is no phone number.

/// This is written but not dialled, as in `+49 (0) 171`.
pub const TRUNK_ZERO: &str = "(0)";

/// Digits with nothing between them, and the separators before them.
pub struct DigitGroup<'a> {
    pub before: &'a str,
    pub digits: &'a str,
}

impl DigitGroup<'_> {
    pub fn has_plus(&self) -> bool {
        self.before.contains('+')
    }
}

pub fn is_phone_character(c: char) -> bool {
    c.is_ascii_digit()
        || matches!(
            c,
            '+' | '-' | '(' | ')' | '.' | '/' | ' ' | '\u{a0}' | '\u{202f}' | '‐' | '‑' | '–'
        )
}

pub fn groups_of(mut run: &str) -> Vec<DigitGroup<'_>> {
    let mut groups: Vec<DigitGroup<'_>> = Vec::new();
    while let Some(start) = run.find(|c: char| c.is_ascii_digit()) {
        let (before, rest) = run.split_at(start);
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &rest[..rest.len() - after.len()];
        // After a country's code, that country's rules decide: Italy keeps its zero.
        let is_trunk_zero = before.ends_with('(') && rest.starts_with("0)");
        if !is_trunk_zero || groups.last().is_none_or(DigitGroup::has_plus) {
            groups.push(DigitGroup { before, digits });
        }
        run = after;
    }
    groups
}

/// Whether the groups are set apart from a number before them, or are hours such as `8-16`.
pub fn is_remark(rest: &[DigitGroup<'_>]) -> bool {
    let Some(next) = rest.first() else {
        return false;
    };
    let is_range = |group: &DigitGroup<'_>| group.before.contains(['-', '–']);
    let is_hours = next.before.ends_with(' ')
        && next.digits.parse().is_ok_and(|hour: u8| hour < 24)
        && rest.iter().take(4).all(|group| group.digits.len() <= 2)
        && match rest {
            [_, minutes, end, ..] if minutes.before == "." => is_range(end),
            [_, end, ..] => is_range(end),
            _ => false,
        };
    next.before.contains(['/', '(', '+']) || next.before.contains(". ") || is_hours
}

pub fn is_date(groups: &[DigitGroup<'_>]) -> bool {
    let [first, second, third, ..] = groups else {
        return false;
    };
    let is_year = |group: &DigitGroup<'_>| {
        group.digits.len() == 4 && matches!(&group.digits[..2], "19" | "20")
    };
    let is_short = |group: &DigitGroup<'_>| group.digits.len() <= 2;
    !first.has_plus()
        && matches!(second.before, "-" | "." | "/")
        && second.before == third.before
        && is_short(second)
        && ((is_year(first) && is_short(third)) || (is_short(first) && is_year(third)))
}
