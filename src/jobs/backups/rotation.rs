//! Which copies have had their time.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::backup::CopyName;
use crate::store::RestoredStore;

const DAY: Duration = Duration::from_hours(24);

pub struct Rotation<'a> {
    /// This store's id.
    pub own: &'a str,
    /// The stores that this store's newest copy has taken in.
    pub restored: &'a [RestoredStore],
    pub keep: Duration,
    pub now: Timestamp,
}

impl Rotation<'_> {
    /// Of each day before the last 24 hours, by UTC, a store's last copy stays. Each store's
    /// `copies` come in the order in which it made them.
    pub fn expired<'c>(&self, copies: &'c [CopyName]) -> Vec<&'c CopyName> {
        // Among copies with no number, one that is dated ahead only seems to be the newest.
        let is_in_order = |copy: &CopyName| copy.number > 0 || copy.made_at <= self.now;
        let own = || copies.iter().filter(|copy| copy.store == self.own);
        let Some(own_newest) = own().rfind(|copy| is_in_order(copy)) else {
            return Vec::new();
        };
        // Today counts before its first copy is made, so that a full disk gets room for that.
        let mut later_days = HashSet::from([day_of(self.now)]);
        let own_days: HashSet<Date> = own().map(|copy| day_of(copy.made_at)).collect();
        let own_days = &own_days | &later_days;
        let mut days_kept = HashSet::new();
        let mut expired = Vec::new();
        for copy in copies.iter().rev() {
            let day = day_of(copy.made_at);
            let (is_superseded, days) = if copy.store == self.own {
                later_days.insert(day);
                (copy < own_newest, &later_days)
            } else {
                (self.is_restored(copy), &own_days)
            };
            // Both the calendar and the count of days must say so. A copy that is dated far ahead
            // is old by the calendar.
            let age = self.now.duration_since(copy.made_at).unsigned_abs();
            let days_since = days.iter().filter(|other| **other != day).count() as u64;
            let is_past =
                |span: Duration| age > span && days_since >= span.as_secs() / DAY.as_secs();
            let is_spare = is_past(DAY) && !days_kept.insert((&copy.store, day));
            if is_superseded && (is_spare || is_past(self.keep)) {
                expired.push(copy);
            }
        }
        expired
    }

    fn is_restored(&self, copy: &CopyName) -> bool {
        let mut restored = self.restored.iter();
        restored.any(|store| store.id == copy.store && !copy.is_after(store.number, store.up_to))
    }
}

fn day_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: i64 = 24;

    fn hour(hour: i64) -> Timestamp {
        Timestamp::from_second(hour * 3600).unwrap()
    }

    /// What stays of (store, hour), made in this order, under a `keep` of 7 days. A restore takes
    /// the first two copies of `old`.
    fn kept<'a>(copies: &[(&'a str, i64)], is_restored: bool, now: i64) -> Vec<(&'a str, i64)> {
        let name = |copy: &(&str, i64)| CopyName {
            number: copies.iter().position(|other| other == copy).unwrap() as i64 + 1,
            made_at: hour(copy.1),
            store: copy.0.into(),
            encrypted: false,
        };
        let restored = is_restored.then(|| RestoredStore {
            id: "old".into(),
            number: 2,
            up_to: hour(2),
        });
        let rotation = Rotation {
            own: "own",
            restored: restored.as_slice(),
            keep: Duration::from_hours(7 * 24),
            now: hour(now),
        };
        let names: Vec<CopyName> = copies.iter().map(name).collect();
        let expired = rotation.expired(&names);
        let mut kept = copies.to_vec();
        kept.retain(|copy| !expired.contains(&&name(copy)));
        kept
    }

    #[test]
    fn hourly_copies_leave_all_of_the_last_day_and_then_one_a_day() {
        let end = 20 * DAY + 12;
        let mut copies = Vec::new();
        for now in 0..=end {
            copies.push(("own", now));
            copies = kept(&copies, false, now);
        }
        let daily = (14..=19).map(|day| day * DAY - 1);
        let expected = daily.chain(end - DAY - 1..=end).map(|at| ("own", at));
        assert_eq!(copies, Vec::from_iter(expected));
    }

    fn daily(days: std::ops::Range<i64>) -> Vec<(&'static str, i64)> {
        days.map(|day| ("own", day * DAY)).collect()
    }

    #[test]
    fn a_year_without_copies_counts_as_one_day() {
        let copies = daily(0..7);
        assert_eq!(kept(&copies, false, 400 * DAY), copies[1..]);
    }

    #[test]
    fn the_newest_stays_at_any_date() {
        let copies = [("own", 400 * DAY), ("own", 1)];
        assert_eq!(kept(&copies, false, 30 * DAY), copies);
    }

    #[test]
    fn a_copy_dated_in_the_future_expires_in_its_turn() {
        let copies = [vec![("own", 400 * DAY)], daily(0..7)].concat();
        assert_eq!(kept(&copies[..7], false, 5 * DAY), copies[..7]);
        assert_eq!(kept(&copies, false, 6 * DAY), copies[1..]);
    }

    #[test]
    fn another_stores_copies_expire_by_this_ones_days_and_only_as_far_as_restored() {
        let old = vec![("old", -DAY), ("old", 2), ("old", 3 * DAY)];
        let copies = [old, daily(30..37)].concat();
        assert_eq!(kept(&copies, false, 36 * DAY), copies);
        assert_eq!(kept(&copies[..3], true, 36 * DAY), copies[..3]);
        assert_eq!(kept(&copies[..9], true, 35 * DAY), copies[..9]);
        assert_eq!(kept(&copies, true, 36 * DAY), copies[2..]);
    }
}
