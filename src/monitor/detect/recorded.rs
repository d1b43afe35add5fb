//! What a server saw as it happened, and wrote down.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::{Finding, Kind, Part, Problem};
use crate::setup::Setup;
use crate::store::Store;
use crate::support::name::Name;

/// So that requests refused together, for several causes, make one alert.
const REFUSALS_GATHER_FOR: Duration = Duration::from_millis(300);

pub async fn find(store: &Store, setup: &Setup, now: Timestamp) -> Result<Vec<Problem>> {
    let is_gathering = |part: &Part| {
        let age = part
            .since
            .map(|since| now.duration_since(since).unsigned_abs());
        matches!(part.finding, Finding::RefusedLost(_)) && age < Some(REFUSALS_GATHER_FOR)
    };
    let mut problems = store.recorded_problems().await?;
    problems.retain(|problem| {
        let subject = Name::new(&problem.subject);
        let mut findings = problem.parts.iter().map(|part| &part.finding);
        findings.all(|finding| still_holds(finding, &subject, setup))
            && (problem.kind != Kind::AlertsFailing
                || setup.config.alerts.deliver_to.contains(&subject))
    });
    for problem in &mut problems {
        problem.calls_for_alert = !problem.parts.iter().all(is_gathering);
    }
    Ok(problems)
}

/// Whether the configuration has left it as it was.
fn still_holds(finding: &Finding, subject: &Name, setup: &Setup) -> bool {
    match finding {
        Finding::RecipientRefused { recipient } => {
            let destination = setup.destinations.get(subject);
            destination.is_some_and(|destination| destination.has_recipient(recipient))
        }
        Finding::Rotation { secrets_mark } => {
            let form = setup.config.forms.get(subject);
            form.is_some_and(|form| form.secrets_fingerprint() == *secrets_mark)
        }
        _ => true,
    }
}
