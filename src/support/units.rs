//! Durations and sizes as people write them.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo, Timestamp};

/// This limit keeps every sum of a time and a duration far from overflow.
const CENTURY: Duration = Duration::from_hours(24 * 36_525);
const MONTH: Duration = Duration::from_mins(36_525 * 24 * 60 / 1200);

/// Parses `500ms`, `30s`, `1h 30m`, `7 Days` or `2w`.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let span: Span = text.trim().to_lowercase().parse().ok()?;
    let signed = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Duration::try_from(signed)
        .ok()
        .filter(|duration| *duration <= CENTURY)
}

/// Parses a duration, or `24 months`, `24mo` or `2y`. A year is 365¼ days, or 12 equal months.
pub fn parse_retention(text: &str) -> Option<Duration> {
    let span: Span = text.trim().to_lowercase().parse().ok()?;
    let months = i32::from(span.get_years()) * 12 + span.get_months();
    let rest = span.years(0).months(0);
    let rest = rest.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    let total = MONTH * u32::try_from(months).ok()? + Duration::try_from(rest).ok()?;
    (total <= CENTURY).then_some(total)
}

/// Whether `m` may have been meant as months, as in `24m` and not in `1h 30m`.
pub fn has_bare_m(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let units = Vec::from_iter(text.split(|c: char| !c.is_alphabetic()));
    let is_time_of_day = |unit: &&str| unit.starts_with(['h', 's', 'p']);
    units.contains(&"m") && !units.iter().any(is_time_of_day)
}

/// Parses `4096`, `512KiB` or `1 MB`.
pub fn parse_size(text: &str) -> Option<usize> {
    let text = text.trim().to_lowercase();
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit: usize = match text.strip_prefix(digits)? {
        "" | "b" => 1,
        "kb" => 1000,
        "kib" => 1 << 10,
        "mb" => 1_000_000,
        "mib" => 1 << 20,
        _ => return None,
    };
    unit.checked_mul(digits.trim().parse().ok()?)
}

/// Returns zero if `since` is still to come.
pub fn elapsed(since: Timestamp, now: Timestamp) -> Duration {
    now.duration_since(since).try_into().unwrap_or_default()
}

/// Formats a duration for people, rounded down to one unit.
pub fn rough(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{} ms", duration.as_millis()),
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// Formats a count, such as `1 lead`, `2 leads` or `3 deliveries`.
pub fn counted(count: impl TryInto<u8> + std::fmt::Display + Copy, noun: &str) -> String {
    match (count.try_into(), noun.strip_suffix('y')) {
        (Ok(1), _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ies"),
        (_, None) => format!("{count} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_type_them() {
        for (text, millis) in [
            ("250ms", 250),
            (" 5M ", 300_000),
            ("1h 30m", 5_400_000),
            ("0s", 0),
        ] {
            assert_eq!(
                parse_duration(text),
                Some(Duration::from_millis(millis)),
                "{text}"
            );
        }
        assert_eq!(parse_duration("7 Days"), parse_duration("1w"));
        for text in ["5", "-5m", "1 month", "", "999999d"] {
            assert_eq!(parse_duration(text), None, "{text}");
        }
    }

    #[test]
    fn a_retention_may_be_in_months_or_years() {
        for text in ["24 months", "24mo", "2y", " 2 Years", "1y 12mo", "730d 12h"] {
            assert_eq!(parse_retention(text), parse_duration("17532h"), "{text}");
        }
        assert!(["24m", " 24 M", "1y 6m"].into_iter().all(has_bare_m));
        assert!(
            !["24min", "24mo", "1h 30m", "P24M", "500ms"]
                .into_iter()
                .any(has_bare_m)
        );
        for text in ["24", "-2y", "2 years ago", "101y"] {
            assert_eq!(parse_retention(text), None, "{text}");
        }
    }

    #[test]
    fn sizes_are_read_as_people_type_them() {
        let sizes = ["4096", "1MiB", " 2 kb", "1GiB", "-1"].map(parse_size);
        assert_eq!(sizes, [Some(4096), Some(1 << 20), Some(2000), None, None]);
    }
}
