//! Which faults happen, in what order and for how long.

use std::time::Duration;

use fastrand::Rng;

use super::crm::Behaviour;
use crate::support::Db;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Kill,
    KillWhileSpooling,
    KillWhileDraining,
    AllDown,
    CrashLoop,
    ProxyStopped,
    ClockStep { hours: i8 },
    RolledBack,
    RestartDuringOutage,
    Locked,
    ReadOnly,
    DatabaseStopped,
    DatabaseFrozen,
    DiskFull,
    SyncFails,
    FileDeleted,
    MachineLost,
    FewFiles,
    Reload,
    BrokenSecret,
    Erasure,
    HeavyLeads,
    Destination(Behaviour),
}

use Fault::*;

impl Fault {
    /// Whether all is accounted for before and after it, so that what is reported is its own.
    pub fn is_judged_alone(self) -> bool {
        matches!(
            self,
            AllDown | CrashLoop | ProxyStopped | ClockStep { .. } | RestartDuringOutage
        ) || self.loses_stored_leads()
    }

    pub fn loses_stored_leads(self) -> bool {
        matches!(self, FileDeleted | RolledBack | MachineLost)
    }
}

/// Each fault, and how many of a hundred it makes up.
const ON_BOTH: &[(Fault, usize)] = &[
    (Kill, 22),
    (KillWhileSpooling, 8),
    (KillWhileDraining, 8),
    (AllDown, 3),
    (CrashLoop, 1),
    (ProxyStopped, 1),
    (ClockStep { hours: 2 }, 1),
    (RolledBack, 1),
    (RestartDuringOutage, 1),
    (Locked, 6),
    (ReadOnly, 6),
    (FewFiles, 4),
    (Reload, 4),
    (BrokenSecret, 1),
    (Erasure, 2),
    (HeavyLeads, 4),
    (Destination(Behaviour::Hangs), 4),
    (Destination(Behaviour::Resets), 4),
    (Destination(Behaviour::RepliesWithoutEnd), 4),
];
const IN_A_LONG_RUN: &[(Fault, usize)] = &[(ClockStep { hours: -2 }, 1)];
const ON_SQLITE: &[(Fault, usize)] = &[
    (DiskFull, 7),
    (SyncFails, 6),
    (FileDeleted, 1),
    (MachineLost, 1),
];
const ON_POSTGRES: &[(Fault, usize)] = &[(DatabaseStopped, 7), (DatabaseFrozen, 7)];

/// A run of a hundred faults or more has each of these last this long, once.
const OUTLASTING_THE_SENDER: &[Fault] = &[
    Locked,
    ReadOnly,
    DatabaseStopped,
    DatabaseFrozen,
    DiskFull,
    CrashLoop,
    ProxyStopped,
];
pub const LONG: Duration = Duration::from_mins(1);
/// Long enough that some leads have all four tries within it.
pub const SHORT_STOP: Duration = Duration::from_secs(9);

pub struct Step {
    pub fault: Fault,
    pub lasting: Duration,
}

/// At least `count` faults, and at least one of each kind.
pub fn plan(db: Db, count: usize, random: &mut Rng) -> Vec<Step> {
    let own = if db == Db::Sqlite {
        ON_SQLITE
    } else {
        ON_POSTGRES
    };
    let is_long_run = count >= 100;
    let more = if is_long_run { IN_A_LONG_RUN } else { &[] };
    let mut steps = Vec::new();
    for &(fault, share) in ON_BOTH.iter().chain(own).chain(more) {
        for repeat in 0..(count * share).div_ceil(100) {
            let is_long = repeat == 0 && is_long_run && OUTLASTING_THE_SENDER.contains(&fault);
            let lasting = match fault {
                _ if is_long => LONG,
                AllDown | ProxyStopped if repeat == 0 => SHORT_STOP,
                AllDown | ProxyStopped => Duration::from_millis(random.u64(500..20_000)),
                CrashLoop => SHORT_STOP * 2,
                ClockStep { .. } => Duration::from_secs(4),
                RolledBack | MachineLost => Duration::from_secs(1),
                BrokenSecret => Duration::from_secs(8),
                // Some end before the spool steps in, and some after.
                Locked | DatabaseFrozen => Duration::from_millis(random.u64(50..2500)),
                _ => Duration::from_millis(random.u64(50..600)),
            };
            steps.push(Step { fault, lasting });
        }
    }
    random.shuffle(&mut steps);
    steps
}
