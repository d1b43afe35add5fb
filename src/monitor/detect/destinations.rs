//! The problems of deliveries that have failed or are not moving.

use anyhow::Result;
use indexmap::IndexSet;
use jiff::Timestamp;

use super::Findings;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::setup::Setup;
use crate::store::{Backlog, Origin, State, Stop, Store};
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::Phrase;

/// A destination's waiting deliveries make one problem, which names the likeliest cause.
pub async fn find(
    store: &Store,
    backlogs: &[Backlog],
    setup: &Setup,
    now: Timestamp,
) -> Result<Findings> {
    let mut findings = Findings::default();
    let at = |stop: Stop| Vec::from_iter(backlogs.iter().filter(|backlog| backlog.stop == stop));
    for (stored, health) in store.health(backlogs).await? {
        let name = setup.destination_name(&stored);
        if health.has_recovered() {
            findings.working.push(name.to_string());
        }
        let Some(oldest) = health.oldest_pending() else {
            continue;
        };
        // A mistake that leaves it without settings is listed as that.
        let is_broken = !setup.destinations.contains_key(&name)
            && setup.mistake_of_destination(&name).is_some();
        if setup.is_paused(&name) || is_broken {
            continue;
        }
        let pending = at(Stop::Pending(stored));
        let is_too_old = |at| elapsed(at, now) > setup.config.alerts.failing_for;
        // A lead that was late when it was queued shows at once, but wakes nobody unless it is stuck.
        let is_stuck = is_too_old(oldest);
        let waits = pending.iter().map(|backlog| backlog.waiting_since);
        let waiting_since = waits.min().unwrap_or(oldest);
        let is_late = is_too_old(waiting_since);
        let failure = health.failing_since().zip(health.last_error);
        if setup.is_removed(&name) {
            let part = Part::new(Finding::Removed).during(oldest, now);
            let problem = Problem::new(Kind::DestinationRemoved, &name, part);
            findings.problems.push(counted(problem, &pending, setup));
        } else if let Some((since, error)) = failure {
            let part = Part::new(Finding::Failing(error))
                .count(total(&pending))
                .during(since, now);
            let problem = Problem::new(Kind::DestinationFailing, &name, part);
            findings.problems.push(problem.alerted_if(is_stuck));
        } else if name == Name::undecided() {
            let backlog = Part::new(Finding::UndecidedBacklog).during(waiting_since, now);
            let problem = undecided(&pending, is_late.then_some(backlog), is_stuck, setup);
            findings.problems.extend(problem);
        } else if is_late {
            let part = Part::new(Finding::Backlog).count(total(&pending));
            let problem = Problem::new(
                Kind::DestinationBacklog,
                &name,
                part.during(waiting_since, now),
            );
            findings.problems.push(problem.alerted_if(is_stuck));
        }
    }
    let failed = backlogs
        .iter()
        .filter(|it| it.stop.state() == State::Failed);
    let with_failures: IndexSet<&Name> = failed.filter_map(|it| it.stop.destination()).collect();
    for stored in with_failures {
        let error = store.last_failure(stored).await?;
        let part = Part::new(Finding::Failed(error.unwrap_or(Phrase::verbatim("?"))));
        let problem = Problem::new(Kind::DeliveryFailed, setup.destination_name(stored), part);
        let failed = at(Stop::Failed(stored.clone()));
        findings.problems.push(counted(problem, &failed, setup));
    }
    Ok(findings)
}

fn total(backlogs: &[&Backlog]) -> i64 {
    backlogs.iter().map(|backlog| backlog.count).sum()
}

/// Leads whose form is gone or another client's cannot move by themselves, so they are a problem at once. The others
/// are one only as a `backlog`.
fn undecided(
    groups: &[&Backlog],
    backlog: Option<Part>,
    is_stuck: bool,
    setup: &Setup,
) -> Option<Problem> {
    let mut parts = Vec::new();
    let mut forms = Vec::new();
    let mut clients = Vec::new();
    let mut late = 0;
    for group in groups {
        let Origin { form: name, client } = &group.origin;
        match setup.config.form_at(name) {
            None => {
                let form = name.to_string();
                forms.push(form.clone());
                parts.push(Part::new(Finding::FormGone { form }).count(group.count));
            }
            // Those that have no client yet are about to get the form's.
            Some(form) if client.is_some() && *client != form.client => {
                let form = setup.config.form_name(name).to_string();
                forms.push(form.clone());
                parts.push(Part::new(Finding::FormTaken { form }).count(group.count));
            }
            Some(form) if backlog.is_some() => {
                forms.push(form.name.to_string());
                late += group.count;
            }
            Some(_) => continue,
        }
        clients.extend(client.clone());
    }
    let calls_for_alert = is_stuck || !parts.is_empty();
    parts.extend(backlog.filter(|_| late > 0).map(|part| part.count(late)));
    let first = parts.first()?.clone();
    forms.dedup();
    Some(Problem {
        parts,
        forms,
        calls_for_alert,
        ..Problem::new(Kind::DestinationBacklog, Name::undecided(), first).of_clients(&clients)
    })
}

/// Adds the number of these deliveries, and their forms.
fn counted(mut problem: Problem, groups: &[&Backlog], setup: &Setup) -> Problem {
    for part in &mut problem.parts {
        part.count = total(groups);
    }
    let form = |group: &&Backlog| setup.config.form_name(&group.origin.form).to_string();
    problem.forms = groups.iter().map(form).collect();
    problem.forms.dedup();
    problem.of_clients(groups.iter().flat_map(|group| &group.origin.client))
}
