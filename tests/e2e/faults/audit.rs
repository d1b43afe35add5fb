//! Comparing the log of leads with the promises.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::lead_log::{Answer, Entry, Records, Time};
use super::plan::Fault;
use super::servers::FAILING_FOR;

/// From its last answer.
const LATE_AFTER: Duration = FAILING_FOR.saturating_add(Duration::from_secs(1));
/// From its first try: a server counts as dead 15 s after its last sign of life.
const MISS_IS_TOLD_AFTER: Duration = Duration::from_secs(16);

/// What was done to the servers, and what they said of themselves.
#[derive(Default)]
pub struct History {
    pub faults: Vec<(Fault, RangeInclusive<Time>)>,
    /// From a moment when all was delivered to the deletion of the database file.
    pub deleted_with_the_file: Vec<RangeInclusive<Time>>,
    pub dismissals: Vec<Time>,
    /// Runs of `status --check`, in order.
    pub checks: Vec<Check>,
}

pub struct Check {
    pub began: Time,
    pub ended: Time,
    pub has_passed: bool,
}

#[derive(Default)]
pub struct Audit {
    pub offered: usize,
    pub acknowledged: usize,
    /// With no 200, but kept and delivered later.
    pub recovered: usize,
    pub missed: usize,
    pub deleted: usize,
    pub repeats: usize,
    pub checks: usize,
    pub checks_passed: usize,
    /// The checks during the whole of which some lead was late or missed.
    pub checks_in_trouble: usize,
    pub violations: Violations,
}

#[derive(Debug, Default, PartialEq)]
pub struct Violations {
    lost_after_a_200: usize,
    missed_while_up: usize,
    repeats_away_from_a_fault: usize,
    checks_passed_in_trouble: usize,
}

impl Audit {
    pub fn of(records: &Records, history: &History) -> Self {
        let mut audit = Self {
            offered: records.entries.len(),
            repeats: records.repeated.len(),
            ..Self::default()
        };
        let mut in_trouble = vec![false; history.checks.len()];
        for entry in &records.entries {
            let trouble = audit.count(entry, history);
            let first = history
                .checks
                .partition_point(|check| check.began < *trouble.start());
            let end = history
                .checks
                .partition_point(|check| check.ended <= *trouble.end());
            in_trouble[first..end.max(first)].fill(true);
        }
        for (check, is_in_trouble) in history.checks.iter().zip(in_trouble) {
            audit.checks += 1;
            audit.checks_passed += usize::from(check.has_passed);
            audit.checks_in_trouble += usize::from(is_in_trouble);
            if check.has_passed && is_in_trouble {
                audit.violations.checks_passed_in_trouble += 1;
                println!(
                    "status passed at {:.1?}, with a lead late or missed",
                    check.began
                );
            }
        }
        for &at in &records.repeated {
            // The outcome of a delivery is recorded a moment after it.
            let is_explained = history.had_fault(at..=at + Duration::from_secs(1), |_| true);
            audit.violations.repeats_away_from_a_fault += usize::from(!is_explained);
        }
        audit
    }

    /// Returns when `status --check` had to fail for this lead, which may be never.
    fn count(&mut self, entry: &Entry, history: &History) -> RangeInclusive<Time> {
        let answer = entry.answer.unwrap();
        let (Answer::Acknowledged(answered) | Answer::GaveUp(answered)) = answer;
        let got_a_200 = matches!(answer, Answer::Acknowledged(_));
        self.acknowledged += usize::from(got_a_200);
        if let Some(delivered) = entry.delivered {
            self.recovered += usize::from(!got_a_200);
            return answered + LATE_AFTER..=delivered;
        }
        if history.was_deleted(entry) {
            self.deleted += 1;
        } else if got_a_200 {
            self.violations.lost_after_a_200 += 1;
        } else {
            self.missed += 1;
            let is_excused = history.had_fault(entry.offered..=answered, |fault| {
                matches!(fault, Fault::AllDown | Fault::DiskFull | Fault::SyncFails)
            });
            self.violations.missed_while_up += usize::from(!is_excused);
        }
        let dismissed = history.dismissals.iter().find(|at| **at > answered);
        let told_from = (entry.offered + MISS_IS_TOLD_AFTER).max(answered);
        told_from..=*dismissed.unwrap()
    }
}

impl History {
    pub fn was_deleted(&self, entry: &Entry) -> bool {
        let mut spans = self.deleted_with_the_file.iter();
        spans.any(|span| span.contains(&entry.offered))
    }

    fn had_fault(&self, span: RangeInclusive<Time>, is_meant: impl Fn(Fault) -> bool) -> bool {
        self.faults.iter().any(|(fault, lasted)| {
            is_meant(*fault) && lasted.start() <= span.end() && span.start() <= lasted.end()
        })
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} leads offered: {} got a 200, {} were recovered without one, {} were missed; {} \
             went with a deleted file; {} repeats",
            self.offered,
            self.acknowledged,
            self.recovered,
            self.missed,
            self.deleted,
            self.repeats
        )?;
        writeln!(
            f,
            "{} runs of `status --check`: {} passed, {} were while a lead was late or missed",
            self.checks, self.checks_passed, self.checks_in_trouble
        )?;
        write!(f, "{:?}", self.violations)
    }
}
