//! A month of the calendar.

use std::fmt;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

/// A month is written as `2026-11`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Month {
    first_day: Date,
}

impl Month {
    pub fn of(time: Timestamp, zone: &TimeZone) -> Self {
        let first_day = zone.to_datetime(time).date().first_of_month();
        Self { first_day }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let first_day = format!("{text}-01").parse().ok()?;
        Some(Self { first_day })
    }

    pub fn plus(self, months: i32) -> Self {
        let first_day = self.first_day.saturating_add(months.months());
        Self { first_day }
    }

    /// January is 1.
    pub fn number(self) -> i8 {
        self.first_day.month()
    }

    pub fn year(self) -> i16 {
        self.first_day.year()
    }

    /// Returns that hour of the month's first day.
    pub fn start(self, hour: i8, zone: &TimeZone) -> Option<Timestamp> {
        zone.to_timestamp(self.first_day.at(hour, 0, 0, 0)).ok()
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.first_day.strftime("%Y-%m"))
    }
}
