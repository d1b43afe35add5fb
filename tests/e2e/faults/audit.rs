//! Comparing the log of leads with the promises.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::crm::Behaviour;
use super::lead_log::{Answer, Entry, Records, Time};
use super::plan::{Fault, Step};
use super::servers::{CONCURRENCY, FAILING_FOR};

/// From its last answer.
const LATE_AFTER: Duration = FAILING_FOR.saturating_add(Duration::from_secs(1));
/// From its first try: a server counts as dead within 15 s of its last sign of life.
const MISS_IS_TOLD_AFTER: Duration = Duration::from_secs(16);
/// A lead may be on its way as a span begins, and a span may be given in whole seconds.
const SPAN_MARGIN: Duration = Duration::from_secs(1);

pub const WAS_DOWN: &str = "receiver_was_down";
pub const STORE_REPLACED: &str = "store_replaced";

/// What was done to the servers, and what they said of themselves.
#[derive(Default)]
pub struct History {
    pub faults: Vec<(Step, RangeInclusive<Time>)>,
    /// From a moment when all was delivered until the store was deleted, rolled back or lost.
    pub lost_by_the_store: Vec<(Fault, RangeInclusive<Time>)>,
    pub reported: Vec<Report>,
    pub dismissals: Vec<Time>,
    /// Runs of `status --check`, in order.
    pub checks: Vec<Check>,
}

/// A loss that `status --json` showed.
#[derive(Clone, Debug)]
pub struct Report {
    pub kind: String,
    pub subject: String,
    pub span: Option<RangeInclusive<Time>>,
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
    pub lost_by_the_store: usize,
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
    missed_outside_a_reported_span: usize,
    refusals_away_from_a_fault: usize,
    repeats_that_no_fault_explains: usize,
    checks_passed_in_trouble: usize,
}

impl Audit {
    pub fn of(records: &Records, history: &History, replicas: usize) -> Self {
        let mut audit = Self {
            offered: records.entries.len(),
            repeats: records.repeated.len(),
            ..Self::default()
        };
        let mut in_trouble = vec![None; history.checks.len()];
        for entry in &records.entries {
            let trouble = audit.count(entry, history);
            let first = history
                .checks
                .partition_point(|check| check.began < *trouble.start());
            let end = history
                .checks
                .partition_point(|check| check.ended <= *trouble.end());
            in_trouble[first..end.max(first)].fill(Some(entry));
        }
        for (check, late) in history.checks.iter().zip(in_trouble) {
            audit.checks += 1;
            audit.checks_passed += usize::from(check.has_passed);
            audit.checks_in_trouble += usize::from(late.is_some());
            if let Some(late) = late.filter(|_| check.has_passed) {
                audit.violations.checks_passed_in_trouble += 1;
                println!(
                    "status passed at {:.1?}, with a lead late or missed: {late:.1?}",
                    check.began
                );
            }
        }
        audit.violations.repeats_that_no_fault_explains =
            history.unexplained_repeats(&records.repeated, replicas);
        for &at in &records.refused {
            let is_explained = history.had_fault(at.saturating_sub(SPAN_MARGIN)..=at, |fault| {
                matches!(fault, Fault::RestartDuringOutage | Fault::WrongClock { .. })
            });
            audit.violations.refusals_away_from_a_fault += usize::from(!is_explained);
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
            // The age of a lead that came under a wrong clock cannot be known.
            if history.had_fault(entry.offered..=answered, Fault::moves_the_clock) {
                return Time::MAX..=delivered;
            }
            return answered + LATE_AFTER..=delivered;
        }
        if history.was_lost_by_the_store(entry, answered) {
            self.lost_by_the_store += 1;
        } else if got_a_200 {
            self.violations.lost_after_a_200 += 1;
        } else {
            self.missed += 1;
            let is_excused = history.had_fault(entry.offered..=answered, |fault| {
                matches!(
                    fault,
                    Fault::AllDown
                        | Fault::MachineLost
                        | Fault::CrashLoop
                        | Fault::ShortStops
                        | Fault::ProxyStopped
                        | Fault::ProxyStoppedUnderDefaults
                        | Fault::DiskFull
                        | Fault::SyncFails
                )
            });
            self.violations.missed_while_up += usize::from(!is_excused);
            if !history.has_reported(WAS_DOWN, entry.offered..=entry.offered) {
                self.violations.missed_outside_a_reported_span += 1;
                println!(
                    "a lead of {:.1?} was missed, and is in no span",
                    entry.offered
                );
            }
        }
        let dismissed = history.dismissals.iter().find(|at| **at > answered);
        let told_from = (entry.offered + MISS_IS_TOLD_AFTER).max(answered);
        told_from..=*dismissed.unwrap()
    }
}

impl History {
    /// Only a store that was really replaced, and was reported so, may have lost a lead.
    fn was_lost_by_the_store(&self, entry: &Entry, answered: Time) -> bool {
        self.lost_by_the_store.iter().any(|(fault, span)| {
            let kind = match fault {
                Fault::MachineLost => WAS_DOWN,
                _ => STORE_REPLACED,
            };
            span.contains(&entry.offered)
                && !entry.is_backed_up
                && self.has_reported(kind, entry.offered..=answered)
        })
    }

    /// Each repeat counts against the earliest fault near it that has not used up its allowance.
    fn unexplained_repeats(&self, repeated: &[Time], replicas: usize) -> usize {
        let mut repeated = repeated.to_vec();
        repeated.sort();
        let mut allowances: Vec<_> = self
            .faults
            .iter()
            .map(|(step, lasted)| (lasted, most_repeats(step, replicas)))
            .collect();
        let mut unexplained = 0;
        for at in repeated {
            // The outcome of a delivery is recorded a moment after it.
            let recorded = at + Duration::from_secs(1);
            let near = allowances.iter_mut().find(|(lasted, left)| {
                *left > 0 && *lasted.start() <= recorded && at <= *lasted.end()
            });
            match near {
                Some((_, left)) => *left -= 1,
                None => {
                    unexplained += 1;
                    println!("no fault explains why a delivery of {at:.1?} was repeated");
                }
            }
        }
        unexplained
    }

    fn has_reported(&self, kind: &str, tried: RangeInclusive<Time>) -> bool {
        let of_kind = self.reported.iter().filter(|report| report.kind == kind);
        let mut spans = of_kind.filter_map(|report| report.span.as_ref());
        spans.any(|span| {
            *span.start() <= *tried.end() + SPAN_MARGIN
                && *tried.start() <= *span.end() + SPAN_MARGIN
        })
    }

    fn had_fault(&self, span: RangeInclusive<Time>, is_meant: impl Fn(Fault) -> bool) -> bool {
        self.faults.iter().any(|(step, lasted)| {
            is_meant(step.fault) && lasted.start() <= span.end() && span.start() <= lasted.end()
        })
    }
}

/// Each crash may repeat `concurrency` deliveries, and nothing else may repeat any.
fn most_repeats(step: &Step, replicas: usize) -> usize {
    let crashes = match step.fault {
        Fault::Restart
        | Fault::Reload
        | Fault::ProxyStopped
        | Fault::ProxyStoppedUnderDefaults
        | Fault::Erasure
        | Fault::HeavyLeads
        | Fault::Destination(Behaviour::Works | Behaviour::Hangs | Behaviour::Resets) => 0,
        Fault::Kill | Fault::FewFiles => 1,
        Fault::AllDown | Fault::BrokenSecret => replicas,
        Fault::CrashLoop | Fault::ShortStops => step.stops() * replicas,
        // A server that loses its store forgets its outcomes just as one that crashes does.
        Fault::KillWhileSpooling
        | Fault::KillWhileDraining
        | Fault::RestartDuringOutage
        | Fault::Locked
        | Fault::ReadOnly
        | Fault::DatabaseStopped
        | Fault::DatabaseFrozen
        | Fault::DiskFull
        | Fault::SyncFails
        | Fault::FileDeleted => replicas,
        // The clock jumps ahead once, and that ends every lease.
        Fault::ClockStep { .. } | Fault::WrongClock { .. } => replicas,
        // It takes the leads under way, whose attempts may then time out.
        Fault::Destination(Behaviour::RepliesWithoutEnd) => replicas,
        // The copy knows of no delivery that was made after it.
        Fault::RolledBack | Fault::MachineLost => return usize::MAX,
    };
    crashes * CONCURRENCY
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} leads offered: {} got a 200, {} were recovered without one, {} were missed; {} \
             went with a replaced store; {} repeats",
            self.offered,
            self.acknowledged,
            self.recovered,
            self.missed,
            self.lost_by_the_store,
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
