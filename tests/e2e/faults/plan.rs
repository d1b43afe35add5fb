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
    Locked,
    ReadOnly,
    DatabaseStopped,
    DatabaseFrozen,
    DiskFull,
    SyncFails,
    FileDeleted,
    FewFiles,
    Reload,
    BrokenSecret,
    Erasure,
    HeavyLeads,
    Destination(Behaviour),
}

use Fault::*;

/// Each fault, and how many of a hundred it makes up.
const ON_BOTH: &[(Fault, usize)] = &[
    (Kill, 30),
    (KillWhileSpooling, 8),
    (KillWhileDraining, 8),
    (AllDown, 1),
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
const ON_SQLITE: &[(Fault, usize)] = &[(DiskFull, 7), (SyncFails, 6), (FileDeleted, 1)];
const ON_POSTGRES: &[(Fault, usize)] = &[(DatabaseStopped, 7), (DatabaseFrozen, 7)];

/// A run of a hundred faults or more has each of these last this long, once.
const OUTLASTING_THE_SENDER: &[Fault] =
    &[Locked, ReadOnly, DatabaseStopped, DatabaseFrozen, DiskFull];
pub const LONG: Duration = Duration::from_mins(1);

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
    let mut steps = Vec::new();
    for &(fault, share) in ON_BOTH.iter().chain(own) {
        for repeat in 0..(count * share).div_ceil(100) {
            let is_long = repeat == 0 && count >= 100 && OUTLASTING_THE_SENDER.contains(&fault);
            let lasting = match fault {
                _ if is_long => LONG,
                // Over the 15 s from which a gap is reported.
                AllDown => Duration::from_secs(17),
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
