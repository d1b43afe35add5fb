//! The one list of problems, which `status`, the console, the metrics and the alerts all read.

mod destinations;
mod forms;
mod removal;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use jiff::Timestamp;

use super::alerts::log::Findings;
use crate::intake::spool::Spool;
use crate::problem::uptime::{self, Span};
use crate::problem::{Kind, Part, Problem, merged};
use crate::setup::Setup;
use crate::store::{Fault, Store};
use crate::support::units::elapsed;

/// A lead that passes through the spool sooner than this wakes nobody.
const SPOOLED_TOO_LONG: Duration = Duration::from_mins(1);
/// For a replica that was spooling to tell its side, before a gap is alerted.
const GAP_IS_SURE_AFTER: Duration = Duration::from_secs(2);
const LIST_SPOOL_WITHIN: Duration = Duration::from_secs(2);

/// What the store shows. It takes a fixed number of statements, however many forms there are.
pub async fn survey(store: &Store, setup: &Setup, now: Timestamp) -> Result<Findings> {
    let mut survey = destinations::survey(store, setup, now).await?;
    let mut problems = forms::survey(store, setup, now).await?;
    problems.append(&mut survey.problems);
    problems.extend(removal::survey(store, &setup.config).await?);
    problems.extend(
        uptime::gaps(store.uptime().await?)
            .into_iter()
            .map(|gap| was_down(gap, now)),
    );
    let recorded = store.recorded_problems().await?.into_iter();
    problems.extend(recorded.filter(|problem| still_holds(problem, setup)));
    survey.problems = merged(problems);
    Ok(survey)
}

fn was_down(gap: Span, now: Timestamp) -> Problem {
    let part = Part::new("was-down").during(gap.since, gap.until).loss();
    Problem {
        calls_for_alert: elapsed(gap.until, now) >= GAP_IS_SURE_AFTER,
        ..Problem::new(Kind::ReceiverWasDown, gap_subject(gap), part)
    }
}

/// Each gap is a problem of its own, so that an old one does not hide a new one.
pub fn gap_subject(gap: Span) -> String {
    format!("{:.0}", gap.since)
}

/// Whether the configuration has left a recorded problem as it was.
fn still_holds(problem: &Problem, setup: &Setup) -> bool {
    let subject = problem.subject.clone().into();
    match problem.kind {
        Kind::AlertsFailing => setup.config.alerts.deliver_to.contains(&subject),
        Kind::RecipientRefused => setup.destinations.get(&subject).is_some_and(|destination| {
            problem
                .parts
                .iter()
                .all(|part| destination.has_recipient(&part.detail))
        }),
        Kind::SecretRotation => setup.config.forms.get(&subject).is_some_and(|form| {
            let is_current =
                |part: &Part| part.code != "rotation" || part.detail == form.secrets_mark();
            problem.parts.iter().all(is_current)
        }),
        _ => true,
    }
}

/// What this machine's own files show: its configuration and its spool.
pub async fn of_machine(setup: &Setup, spool: Option<&Arc<Spool>>, now: Timestamp) -> Vec<Problem> {
    let mut problems = Vec::new();
    for mistake in &setup.mistakes {
        let effect: &str = mistake.effect.into();
        let part = Part::new(&format!("mistake-{effect}")).detail(&mistake.message);
        problems.push(Problem::new(Kind::ConfigMistake, mistake.table(), part));
    }
    if let Some(spool) = spool {
        problems.extend(of_spool(spool, now).await);
    }
    problems
}

async fn of_spool(spool: &Arc<Spool>, now: Timestamp) -> Vec<Problem> {
    let listing = tokio::time::timeout(LIST_SPOOL_WITHIN, spool.blocking(Spool::contents)).await;
    let contents = match listing.unwrap_or_else(|late| Err(late.into())) {
        Ok(contents) => contents,
        Err(error) => {
            let part = Part::new("spool-unreadable").detail(format!("{error:#}"));
            return vec![Problem::new(Kind::SpoolDamaged, "spool", part)];
        }
    };
    let mut problems = Vec::new();
    if let Some(oldest) = contents.oldest {
        let part = Part::new("spooled")
            .count(contents.leads)
            .during(oldest, now)
            .detail(spool);
        problems.push(Problem {
            calls_for_alert: elapsed(oldest, now) > SPOOLED_TOO_LONG,
            ..Problem::new(Kind::LeadsSpooled, "spool", part)
        });
    }
    if let Some(since) = contents.damaged_since {
        let part = Part::new("spool-damaged")
            .count(contents.damaged)
            .during(since, now)
            .detail(spool);
        problems.push(Problem::new(Kind::SpoolDamaged, "spool", part));
    }
    problems
}

/// For when the store cannot be surveyed.
pub fn unreadable(error: &Error) -> Problem {
    match error.downcast_ref() {
        Some(Fault::Damaged(cause)) => Problem::new(
            Kind::StoreDamaged,
            "store",
            Part::new("store-damaged").detail(cause),
        ),
        _ => Problem::new(
            Kind::StoreUnavailable,
            "store",
            Part::new("store-cannot-be-read").detail(format!("{error:#}")),
        ),
    }
}

/// Seen from outside a server, this is how a dead one shows.
pub async fn no_server(store: &Store, now: Timestamp) -> Result<Option<Problem>> {
    let last = store.last_heartbeat().await?;
    let part = Part::new("no-server").during(last, now);
    let is_overdue = elapsed(last, now) > uptime::LONGEST_BRIDGED;
    Ok(is_overdue.then(|| Problem::new(Kind::StoreUnavailable, "store", part)))
}
