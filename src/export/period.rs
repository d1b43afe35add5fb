//! The time that a report covers, and the one that it is compared with.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, Unit};

use crate::store::LeadFilter;
use crate::words::{Phrase, phrase};

#[derive(Clone)]
pub struct Period {
    pub since: Timestamp,
    pub before: Timestamp,
    zone: TimeZone,
}

impl Period {
    /// Returns the filter's period, or `None` if it has no start. With no end, it runs to now.
    pub(super) fn asked(filter: &LeadFilter, zone: &TimeZone, now: Timestamp) -> Option<Self> {
        let since = filter.since()?;
        let before = match filter.before() {
            Some(before) => before,
            None if starts_a_day(since, zone) => end_of(zone.to_datetime(now).date(), zone)?,
            None => now,
        };
        Some(Self {
            since,
            before,
            zone: zone.clone(),
        })
    }

    /// The period runs from the first lead's day to `before`, or else to the last lead's day.
    pub(super) fn of_leads(
        (first, last): (Date, Date),
        before: Option<Timestamp>,
        zone: &TimeZone,
    ) -> Option<Self> {
        Some(Self {
            since: start_of(first, zone)?,
            before: before.or(end_of(last, zone))?,
            zone: zone.clone(),
        })
    }

    /// The previous period ends where this starts, and has as many whole months, days or hours.
    pub(super) fn previous(&self) -> Option<Self> {
        let since = if self.is_whole_days() {
            let first = self.local(self.since).date();
            let next = self.local(self.before).date();
            let is_whole_months = first.day() == 1 && next.day() == 1;
            let unit = if is_whole_months {
                Unit::Month
            } else {
                Unit::Day
            };
            let length = first.until((unit, next)).ok()?;
            start_of(first.checked_sub(length).ok()?, &self.zone)?
        } else {
            let length = self.before.duration_since(self.since);
            self.since.checked_sub(length).ok()?
        };
        (since < self.since).then(|| Self {
            since,
            before: self.since,
            zone: self.zone.clone(),
        })
    }

    /// Returns the first and the last day.
    pub fn days(&self) -> (Date, Date) {
        let last = self
            .before
            .checked_sub(1.nanosecond())
            .unwrap_or(self.before);
        (self.local(self.since).date(), self.local(last).date())
    }

    /// Returns a name such as `November 2026`, if the period is exactly one month.
    pub fn month(&self) -> Option<Phrase> {
        let (first, last) = self.days();
        let is_month = self.is_whole_days() && first.day() == 1 && last == first.last_of_month();
        is_month.then(|| {
            phrase!(
                "month-of-year",
                month = Phrase::count(first.month()),
                year = Phrase::verbatim(first.year())
            )
        })
    }

    /// Returns a range such as `2026-11-01 – 2026-11-30`, with times unless it is whole days.
    pub fn dates(&self) -> Phrase {
        let (first, last) = self.days();
        let minute = |time| self.local(time).strftime("%Y-%m-%d %H:%M").to_string();
        Phrase::Verbatim(if self.is_whole_days() {
            format!("{first} – {last}")
        } else {
            format!("{} – {}", minute(self.since), minute(self.before))
        })
    }

    /// Returns the month's name, or else the dates.
    pub fn name(&self) -> Phrase {
        self.month().unwrap_or_else(|| self.dates())
    }

    fn is_whole_days(&self) -> bool {
        starts_a_day(self.since, &self.zone) && starts_a_day(self.before, &self.zone)
    }

    fn local(&self, time: Timestamp) -> DateTime {
        self.zone.to_datetime(time)
    }
}

fn start_of(day: Date, zone: &TimeZone) -> Option<Timestamp> {
    zone.to_timestamp(day.at(0, 0, 0, 0)).ok()
}

fn end_of(day: Date, zone: &TimeZone) -> Option<Timestamp> {
    start_of(day.tomorrow().ok()?, zone)
}

fn starts_a_day(time: Timestamp, zone: &TimeZone) -> bool {
    start_of(zone.to_datetime(time).date(), zone) == Some(time)
}
