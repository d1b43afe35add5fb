//! The problems of leads that wait for a person.

use indexmap::IndexMap;
use jiff::Timestamp;

use crate::problem::{Finding, Kind, Part, Problem};
use crate::setup::Setup;
use crate::store::{Backlog, Hold, Origin, Stop};
use crate::support::units::elapsed;

pub fn find(backlogs: &[Backlog], setup: &Setup, now: Timestamp) -> Vec<Problem> {
    let problem = |kind, origin: &Origin, part| {
        let form = setup.config.form_name(&origin.form);
        Problem::new(kind, form, part).of_clients(&origin.client)
    };
    let mut problems = Vec::new();
    let mut held: IndexMap<&Origin, Part> = IndexMap::new();
    let mut paused = Vec::new();
    for backlog in backlogs {
        let waiting = |finding| Part::new(finding).during(backlog.since, now);
        match &backlog.stop {
            // A repeat needs no review.
            Stop::Held(Hold::Repeat) => {}
            Stop::Held(hold) => {
                if *hold == Hold::Flood {
                    let part = Part::new(Finding::Held).count(backlog.count);
                    problems.push(problem(Kind::LeadsHeld, &backlog.origin, part));
                }
                let all = held
                    .entry(&backlog.origin)
                    .or_insert(waiting(Finding::HeldTooLong));
                all.count += backlog.count;
                all.since = all.since.min(Some(backlog.since));
            }
            Stop::Pending(destination) if setup.is_paused(destination) => {
                let destination = setup.destination_name(destination).to_string();
                let part = waiting(Finding::PausedTooLong { destination });
                paused.push((&backlog.origin, part.count(backlog.count)));
            }
            _ => {}
        }
    }
    for (origin, part) in held.into_iter().chain(paused) {
        let waited = part.since.map(|since| elapsed(since, now));
        if setup
            .config
            .alerts
            .review_after
            .is_some_and(|after| waited >= Some(after))
        {
            problems.push(problem(Kind::ReviewDue, origin, part));
        }
    }
    problems
}
