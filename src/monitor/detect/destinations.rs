//! The problems of deliveries that have failed or are not moving.

use anyhow::Result;
use jiff::Timestamp;

use crate::monitor::alerts::log::Findings;
use crate::problem::{Kind, Part, Problem};
use crate::setup::Setup;
use crate::store::{DeliveryGroup, Health, State, Store};
use crate::support::name::Name;
use crate::support::units::elapsed;

pub async fn survey(store: &Store, setup: &Setup, now: Timestamp) -> Result<Findings> {
    let all_health = store.health().await?;
    let mut survey = Findings::default();
    let mut pending = None;
    for (stored, health) in &all_health {
        let name = setup.destination_name(stored);
        if health.has_recovered() {
            survey.working.push(name.to_string());
        }
        let Some(oldest) = health.oldest_pending() else {
            continue;
        };
        if setup.is_paused(&name) {
            continue;
        }
        if setup.is_removed(&name) {
            let groups = store.group_deliveries(State::Pending, Some(&name)).await?;
            let part = Part::new("removed");
            survey.problems.push(of_groups(
                Kind::DestinationRemoved,
                &name,
                part,
                &groups,
                setup,
            ));
        } else {
            survey.problems.extend(failing(&name, health, setup, now));
        }
        if elapsed(oldest, now) > setup.config.alerts.failing_for {
            // Counting may mean a million rows, so it waits until there is a use for it.
            let counts = match &pending {
                Some(counts) => counts,
                None => pending.insert(store.count_deliveries(State::Pending).await?),
            };
            let count = counts.get(&name).copied().unwrap_or(0);
            let part = Part::new("backlog").count(count).during(oldest, now);
            survey.problems.push(Problem {
                forms: setup.config.forms_delivering_to(&name),
                ..Problem::new(Kind::DestinationBacklog, &name, part)
            });
        }
    }
    let failed = store.group_deliveries(State::Failed, None).await?;
    for groups in failed.chunk_by(|a, b| a.destination == b.destination) {
        let name = setup.destination_name(&groups[0].destination);
        let error = store.last_failure(&name).await?;
        let part = Part::new("failed").detail(error.map_or("?".into(), |error| error.to_string()));
        survey
            .problems
            .push(of_groups(Kind::DeliveryFailed, &name, part, groups, setup));
    }
    Ok(survey)
}

fn failing(name: &Name, health: &Health, setup: &Setup, now: Timestamp) -> Option<Problem> {
    let since = health.failing_since()?;
    let part = Part::new("failing")
        .during(since, now)
        .detail(health.last_error.as_ref()?);
    Some(Problem {
        forms: setup.config.forms_delivering_to(name),
        calls_for_alert: elapsed(since, now) >= setup.config.alerts.failing_for,
        ..Problem::new(Kind::DestinationFailing, name, part)
    })
}

fn of_groups(
    kind: Kind,
    name: &Name,
    part: Part,
    groups: &[DeliveryGroup],
    setup: &Setup,
) -> Problem {
    let count: i64 = groups.iter().map(|group| group.count).sum();
    let forms = groups
        .iter()
        .map(|group| setup.config.form_name(&group.form).to_string());
    Problem {
        forms: forms.collect(),
        ..Problem::new(kind, name, part.count(count))
    }
}
