//! Which copies have had their time.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::Offset;

use crate::backup::CopyName;
use crate::store::RestoredStore;
use crate::support::units::elapsed;

const KEEP_ALL_FOR: Duration = Duration::from_hours(24);

pub struct Rotation<'a> {
    /// This store's id.
    pub own: &'a str,
    pub restored: &'a [RestoredStore],
    pub keep: Duration,
    pub now: Timestamp,
}

impl Rotation<'_> {
    /// Of each day before the last 24 hours, by UTC, a store's last copy stays. `copies` come oldest
    /// first.
    pub fn expired<'c>(&self, copies: &'c [CopyName]) -> Vec<&'c CopyName> {
        let Some(own_newest) = newest_of(self.own, copies, self.now) else {
            return Vec::new();
        };
        let mut days_kept = HashSet::new();
        let mut expired = Vec::new();
        for copy in copies.iter().rev() {
            let age = elapsed(copy.made_at, self.now);
            let day = Offset::UTC.to_datetime(copy.made_at).date();
            let is_spare = age > KEEP_ALL_FOR && !days_kept.insert((&copy.store, day));
            if (is_spare || age > self.keep) && self.is_superseded(copy, own_newest) {
                expired.push(copy);
            }
        }
        expired
    }

    /// Whether this store's newest copy was made from a store that had taken in this one.
    fn is_superseded(&self, copy: &CopyName, own_newest: Timestamp) -> bool {
        if copy.store == self.own {
            return copy.made_at < own_newest;
        }
        let mut restored = self.restored.iter();
        restored.any(|store| store.covers(&copy.store, copy.made_at) && store.at < own_newest)
    }
}

/// Passes over any that a wrong clock has dated after `now`.
pub fn newest_of(store: &str, copies: &[CopyName], now: Timestamp) -> Option<Timestamp> {
    let its_own = copies.iter().filter(|copy| copy.store == store);
    let times = its_own.map(|copy| copy.made_at);
    times.filter(|at| *at <= now).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: i64 = 24;

    fn hour(hour: i64) -> Timestamp {
        Timestamp::from_second(hour * 3600).unwrap()
    }

    /// What stays of (store, hour) under a `keep` of 7 days. A restore takes `old` as of hour 2.
    fn kept<'a>(
        copies: &[(&'a str, i64)],
        restored_at: Option<i64>,
        now: i64,
    ) -> Vec<(&'a str, i64)> {
        let name = |&(store, at): &(&str, i64)| CopyName {
            made_at: hour(at),
            store: store.into(),
            encrypted: false,
        };
        let restored = restored_at.map(|at| RestoredStore {
            id: "old".into(),
            at: hour(at),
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
            copies = kept(&copies, None, now);
        }
        let daily = (14..=19).map(|day| day * DAY - 1);
        let expected = daily.chain(end - DAY - 1..=end).map(|at| ("own", at));
        assert_eq!(copies, Vec::from_iter(expected));
    }

    #[test]
    fn the_newest_stays_at_any_age_even_beside_one_dated_in_the_future() {
        let copies = [("own", 1), ("own", 2), ("own", 400 * DAY)];
        assert_eq!(kept(&copies, None, 30 * DAY), copies[1..]);
    }

    #[test]
    fn another_stores_copies_expire_only_once_a_copy_has_what_was_restored() {
        let now = 30 * DAY;
        let copies = [("old", 1), ("old", 2), ("own", now - 2)];
        assert_eq!(kept(&copies, None, now), copies);
        assert_eq!(kept(&copies, Some(now - 1), now), copies);
        assert_eq!(kept(&copies, Some(now - 3), now), copies[2..]);
        assert_eq!(kept(&copies[..2], Some(now - 3), now), copies[..2]);
    }

    #[test]
    fn a_restored_stores_copies_stay_while_young_or_if_newer_than_the_restored_one() {
        let copies = [("old", 1), ("old", 5), ("own", 6), ("own", 30 * DAY)];
        assert_eq!(kept(&copies, Some(6), 7), copies);
        assert_eq!(kept(&copies, Some(6), 30 * DAY), [copies[1], copies[3]]);
    }
}
