//! The problems of deliveries that have failed or are not moving.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::Findings;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::setup::Setup;
use crate::store::{QueueRange, Snapshot, State, Store, WaitingGroup};
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::Phrase;

/// A destination's waiting deliveries make one problem, which names the likeliest cause.
pub async fn find(
    snapshot: &Snapshot,
    store: &Store,
    setup: &Setup,
    now: Timestamp,
) -> Result<Findings> {
    let mut findings = Findings::default();
    let ranges = &snapshot.ranges;
    for (stored, health) in &snapshot.health {
        let name = setup.destination_name(stored);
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
        let is_late = elapsed(oldest, now) > setup.config.alerts.failing_for;
        let failure = health.failing_since().zip(health.last_error.clone());
        if setup.is_removed(&name) {
            let groups = store
                .waiting_groups(ranges, at(State::Pending, &name))
                .await?;
            let part = Part::new(Finding::Removed).during(oldest, now);
            let problem = Problem::new(Kind::DestinationRemoved, &name, part);
            findings.problems.push(counted(problem, &groups, setup));
        } else if let Some((since, error)) = failure {
            let part = Part::new(Finding::Failing(error)).during(since, now);
            let problem = Problem::new(Kind::DestinationFailing, &name, part);
            findings.problems.push(problem.alerted_if(is_late));
        } else if name == Name::undecided() {
            let groups = store
                .waiting_groups(ranges, at(State::Pending, &name))
                .await?;
            let backlog = Part::new(Finding::UndecidedBacklog).during(oldest, now);
            let problem = undecided(groups, is_late.then_some(backlog), setup);
            findings.problems.extend(problem);
        } else if is_late {
            let count = store.count_pending(ranges, &name).await?;
            let part = Part::new(Finding::Backlog).count(count).during(oldest, now);
            let problem = Problem::new(Kind::DestinationBacklog, &name, part);
            findings.problems.push(problem);
        }
    }
    // The destination's own last error may be that of a delivery which is still being tried.
    let mut last_failures = HashMap::new();
    for range in ranges.iter().filter(|range| range.state == State::Failed) {
        last_failures.insert(&range.destination, range.error.clone());
    }
    for (stored, error) in last_failures {
        let groups = store
            .waiting_groups(ranges, at(State::Failed, stored))
            .await?;
        if groups.is_empty() {
            continue;
        }
        let part = Part::new(Finding::Failed(error.unwrap_or(Phrase::verbatim("?"))));
        let problem = Problem::new(Kind::DeliveryFailed, setup.destination_name(stored), part);
        findings.problems.push(counted(problem, &groups, setup));
    }
    Ok(findings)
}

fn at(state: State, destination: &Name) -> impl Fn(&QueueRange) -> bool {
    move |range| range.state == state && range.destination == *destination
}

/// Leads whose form is gone or another client's cannot move by themselves, so they are a problem at once. The others
/// are one only as a `backlog`.
fn undecided(groups: Vec<WaitingGroup>, backlog: Option<Part>, setup: &Setup) -> Option<Problem> {
    let mut parts = Vec::new();
    let mut forms = Vec::new();
    let mut clients = Vec::new();
    let mut late = 0;
    for group in groups {
        match setup.config.form_at(&group.form) {
            None => {
                let form = group.form.to_string();
                forms.push(form.clone());
                parts.push(Part::new(Finding::FormGone { form }).count(group.count));
            }
            // Those that have no client yet are about to get the form's.
            Some(form) if group.client.is_some() && group.client != form.client => {
                let form = setup.config.form_name(&group.form).to_string();
                forms.push(form.clone());
                parts.push(Part::new(Finding::FormTaken { form }).count(group.count));
            }
            Some(form) if backlog.is_some() => {
                forms.push(form.name.to_string());
                late += group.count;
            }
            Some(_) => continue,
        }
        clients.extend(group.client);
    }
    parts.extend(backlog.filter(|_| late > 0).map(|part| part.count(late)));
    let first = parts.first()?.clone();
    forms.dedup();
    Some(Problem {
        parts,
        forms,
        ..Problem::new(Kind::DestinationBacklog, Name::undecided(), first).of_clients(&clients)
    })
}

/// With the number of these deliveries, and their forms.
fn counted(mut problem: Problem, groups: &[WaitingGroup], setup: &Setup) -> Problem {
    for part in &mut problem.parts {
        part.count = groups.iter().map(|group| group.count).sum();
    }
    let form = |group: &WaitingGroup| setup.config.form_name(&group.form).to_string();
    problem.forms = groups.iter().map(form).collect();
    problem.forms.dedup();
    problem.of_clients(groups.iter().flat_map(|group| &group.client))
}
