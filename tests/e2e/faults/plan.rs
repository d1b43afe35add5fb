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
    Restart,
    AllDown,
    CrashLoop,
    ShortStops,
    ProxyStopped,
    ProxyStoppedUnderDefaults,
    ClockStep { hours: i8 },
    WrongClock { days: i16, at_start: bool },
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
            Restart
                | AllDown
                | CrashLoop
                | ShortStops
                | ProxyStopped
                | ProxyStoppedUnderDefaults
                | RestartDuringOutage
        ) || self.moves_the_clock()
            || self.loses_stored_leads()
    }

    pub fn moves_the_clock(self) -> bool {
        matches!(self, ClockStep { .. } | WrongClock { .. })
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
/// These happen once, on top of the count.
const ONCE: &[Fault] = &[
    Restart,
    ShortStops,
    ProxyStoppedUnderDefaults,
    WrongClock {
        days: 400,
        at_start: true,
    },
    WrongClock {
        days: -400,
        at_start: false,
    },
];
/// A long run adds these.
const ONCE_MORE: &[Fault] = &[
    Restart,
    ShortStops,
    ProxyStoppedUnderDefaults,
    WrongClock {
        days: 100,
        at_start: false,
    },
    WrongClock {
        days: -100,
        at_start: true,
    },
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
/// One such stop loses no lead, even with the time that a start takes.
pub const BRIDGED_STOP: Duration = Duration::from_millis(4500);
/// Faults that are judged alone come this many in a row, so that one settling serves two of them.
const ALONE_IN_A_ROW: usize = 4;

#[derive(Clone, Copy)]
pub struct Step {
    pub fault: Fault,
    pub lasting: Duration,
}

impl Step {
    /// How often a series of stops kills the replicas.
    pub fn stops(&self) -> usize {
        let each = if self.fault == ShortStops {
            BRIDGED_STOP
        } else {
            SHORT_STOP
        };
        usize::try_from(self.lasting.as_millis() / each.as_millis()).unwrap()
    }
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
    let once_more = if is_long_run { ONCE_MORE } else { &[] };
    let shares = ON_BOTH.iter().chain(own).chain(more);
    let counted = shares.map(|&(fault, share)| (fault, (count * share).div_ceil(100)));
    let once = ONCE.iter().chain(once_more).map(|&fault| (fault, 1));
    let mut steps = Vec::new();
    for (fault, times) in counted.chain(once) {
        for repeat in 0..times {
            let is_long = repeat == 0 && is_long_run && OUTLASTING_THE_SENDER.contains(&fault);
            let lasting = match fault {
                _ if is_long => LONG,
                AllDown | ProxyStopped if repeat == 0 => SHORT_STOP,
                AllDown | ProxyStopped => Duration::from_millis(random.u64(500..20_000)),
                CrashLoop => SHORT_STOP * 2,
                Restart => Duration::ZERO,
                ShortStops => BRIDGED_STOP * 3,
                ProxyStoppedUnderDefaults => Duration::from_secs(11),
                WrongClock { .. } => Duration::from_secs(10),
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
    order(steps, random)
}

fn order(mut steps: Vec<Step>, random: &mut Rng) -> Vec<Step> {
    random.shuffle(&mut steps);
    // Each of these copies and restores the store, so they come while it is small.
    let is_early = |step: &Step| matches!(step.fault, WrongClock { .. });
    let (early, later): (Vec<_>, Vec<_>) = steps.into_iter().partition(is_early);
    let (alone, mixed): (Vec<_>, Vec<_>) = later
        .into_iter()
        .partition(|step| step.fault.is_judged_alone());
    let mut rows: Vec<&[Step]> = alone
        .chunks(ALONE_IN_A_ROW)
        .chain(mixed.chunks(1))
        .collect();
    random.shuffle(&mut rows);
    [early, rows.concat()].concat()
}
