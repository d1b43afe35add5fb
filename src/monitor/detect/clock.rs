//! A clock that is not trusted, which holds back removals and reports.

use std::time::Duration;

use crate::problem::{Finding, Kind, Part, Problem};
use crate::support::clock::{Reading, SteadyClock};

/// NTP or the next lead usually ends a doubt, and then nobody needs to be woken.
const ALERT_AFTER: Duration = Duration::from_hours(1);

pub fn find(clock: &SteadyClock) -> Option<Problem> {
    let doubt = clock.doubt(Reading::now())?;
    let finding = if doubt.is_contradicted {
        Finding::ClockContradicted
    } else {
        Finding::ClockUnconfirmed {
            last_trusted: doubt.last_trusted,
        }
    };
    let problem = Problem::new(Kind::ClockUntrusted, "clock", Part::new(finding));
    Some(problem.alerted_if(doubt.is_contradicted || doubt.steady_for >= ALERT_AFTER))
}
