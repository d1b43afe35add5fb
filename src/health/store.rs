//! Whether the store works. Everyone who needs to know asks here, and nobody keeps a copy.

use std::time::Duration;

use anyhow::Error;
use jiff::Timestamp;
use tokio::sync::{Notify, watch};

use crate::problem::{Finding, Kind, Part, Problem};
use crate::support::units::elapsed;
use crate::words::{Phrase, StoreFault};

/// While the server itself rebuilds SQLite's file, the lock raises no alert for this long.
const LONGEST_REBUILD: Duration = Duration::from_mins(2);

pub struct StoreHealth {
    state: watch::Sender<Observed>,
    check_wanted: Notify,
}

struct Observed {
    writes: Writes,
    /// It is set for as long as the monitor's reads fail.
    unreadable: Option<Problem>,
}

enum Writes {
    Untried,
    Work,
    /// They worked at the last check, and have let a lead down since.
    Doubted,
    Fail {
        since: Timestamp,
        problem: Problem,
    },
}

impl Observed {
    fn works(&self) -> bool {
        matches!(self.writes, Writes::Work | Writes::Doubted)
    }
}

impl StoreHealth {
    pub fn new() -> Self {
        let state = Observed {
            writes: Writes::Untried,
            unreadable: None,
        };
        Self {
            state: watch::Sender::new(state),
            check_wanted: Notify::new(),
        }
    }

    /// Whether the last check could write to the store.
    pub fn works(&self) -> bool {
        self.state.borrow().works()
    }

    /// Whether leads should go to the store before the spool.
    pub fn is_trusted(&self) -> bool {
        matches!(self.state.borrow().writes, Writes::Work)
    }

    pub async fn until_works(&self) {
        // The sender lives as long as `self`.
        let _ = self.state.subscribe().wait_for(Observed::works).await;
    }

    pub async fn until_away(&self) {
        let is_away = |state: &Observed| !state.works();
        // The sender lives as long as `self`.
        let _ = self.state.subscribe().wait_for(is_away).await;
    }

    /// A failed write names the cause better than a failed read.
    pub fn problem(&self) -> Option<Problem> {
        let state = self.state.borrow();
        match &state.writes {
            Writes::Fail { problem, .. } => Some(problem.clone()),
            _ => state.unreadable.clone(),
        }
    }

    /// Notes that the store has not taken a lead in time.
    pub fn doubt(&self) {
        self.state.send_if_modified(|state| {
            if matches!(state.writes, Writes::Work) {
                state.writes = Writes::Doubted;
            }
            false
        });
        self.ask_for_a_check();
    }

    pub fn ask_for_a_check(&self) {
        self.check_wanted.notify_one();
    }

    pub async fn until_check_is_wanted(&self) {
        self.check_wanted.notified().await;
    }

    pub fn note_written(&self) {
        self.state.send_modify(|state| state.writes = Writes::Work);
    }

    pub fn note_unwritable(&self, error: &Error, is_rebuilding: bool) {
        let now = Timestamp::now();
        self.state.send_modify(|state| {
            let since = match state.writes {
                Writes::Fail { since, .. } => since,
                _ => now,
            };
            let is_expected = is_rebuilding && elapsed(since, now) < LONGEST_REBUILD;
            let problem = describe(error, Finding::StoreCannotWrite, since, now);
            let problem = problem.alerted_if(!is_expected);
            state.writes = Writes::Fail { since, problem };
        });
    }

    pub fn note_read(&self, error: Option<&Error>) {
        self.state.send_if_modified(|state| {
            state.unreadable = error.map(unreadable);
            false
        });
    }
}

pub fn unreadable(error: &Error) -> Problem {
    let now = Timestamp::now();
    describe(error, Finding::StoreCannotBeRead, now, now)
}

fn describe(
    error: &Error,
    finding: fn(Phrase) -> Finding,
    since: Timestamp,
    now: Timestamp,
) -> Problem {
    let (kind, finding) = match StoreFault::of(error) {
        Some(StoreFault::Damaged(cause)) => (
            Kind::StoreDamaged,
            Finding::StoreStopped(Phrase::quotation(cause)),
        ),
        _ => (Kind::StoreUnavailable, finding(error.into())),
    };
    Problem::new(kind, "store", Part::new(finding).during(since, now))
}
