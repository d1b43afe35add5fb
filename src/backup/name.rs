//! The name of a copy, which is all that is known of it without its key.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

const TIME: &str = "%Y%m%dT%H%M%S%.3fZ";

/// A name such as `leads-20260715T103000.000Z-000042-0123456789abcdef.db.gz.age`. A store's copies
/// sort in the order in which it made them, whatever its clock said.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CopyName {
    /// Each store counts its copies from 1. Release 0.3 did not, and its copies have 0.
    pub number: i64,
    /// The name keeps whole milliseconds.
    pub made_at: Timestamp,
    /// The store's id: 16 hex digits.
    pub store: String,
    pub encrypted: bool,
}

impl CopyName {
    /// Accepts only the exact spelling that we write, since a file that matches may be deleted.
    pub fn parse(text: &str) -> Option<Self> {
        let (time, rest) = text.strip_prefix("leads-")?.split_once('-')?;
        let (number, rest) = rest.split_once('-').unwrap_or(("0", rest));
        let (store, ending) = rest.split_once('.')?;
        let time = DateTime::strptime(TIME, time).ok()?;
        let name = Self {
            number: number.parse().ok()?,
            made_at: Offset::UTC.to_timestamp(time).ok()?,
            store: store.to_owned(),
            encrypted: ending == "db.gz.age",
        };
        let is_id = store.len() == 16 && store.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        (is_id && name.to_string() == text).then_some(name)
    }

    /// Whether it was made after its store's copy with this number and time.
    pub fn is_after(&self, number: i64, made_at: Timestamp) -> bool {
        (self.number, self.made_at) > (number, made_at)
    }
}

impl fmt::Display for CopyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.made_at.strftime(TIME);
        let age = if self.encrypted { ".age" } else { "" };
        write!(f, "leads-{time}-")?;
        if self.number > 0 {
            write!(f, "{:06}-", self.number)?;
        }
        write!(f, "{}.db.gz{age}", self.store)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_spelling_that_we_write_is_ours() {
        let ours = "leads-20260715T103000.250Z-000042-0123456789abcdef.db.gz.age";
        let expected = CopyName {
            number: 42,
            made_at: "2026-07-15T10:30:00.25Z".parse().unwrap(),
            store: "0123456789abcdef".into(),
            encrypted: true,
        };
        assert_eq!(CopyName::parse(ours), Some(expected));
        let uncounted = CopyName::parse(&ours.replace("000042-", "")).unwrap();
        assert_eq!(uncounted.number, 0);
        for (from, to) in [
            (".age", ".age.partial"),
            (".age", ".bak"),
            (".gz.age", ""),
            ("leads", "old-leads"),
            ("000042", "42"),
            ("000042", "000000"),
            (".250", ".25"),
            ("0715", "1315"),
            ("abcdef", "ABCDEF"),
            ("abcdef", "abcdef (1)"),
        ] {
            assert_eq!(CopyName::parse(&ours.replace(from, to)), None, "{to}");
        }
    }
}
