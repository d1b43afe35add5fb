//! The problems of leads that wait for a person.

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::{Finding, Kind, Part, Problem};
use crate::setup::Setup;
use crate::store::{Hold, QueueRange, Snapshot, State, Stop, Store};
use crate::support::name::Name;
use crate::support::units::elapsed;

pub async fn find(
    snapshot: &Snapshot,
    store: &Store,
    setup: &Setup,
    now: Timestamp,
) -> Result<Vec<Problem>> {
    let config = &setup.config;
    let ranges = &snapshot.ranges;
    let is_held = |range: &QueueRange| range.state == State::Held;
    let mut held = store.waiting_groups(ranges, is_held).await?;
    let mut problems = Vec::new();
    for group in &held {
        if group.stop == Stop::Held(Some(Hold::Flood)) {
            let part = Part::new(Finding::Held).count(group.count);
            let form = config.form_name(&group.form);
            problems.push(Problem::new(Kind::LeadsHeld, form, part).of_clients(&group.client));
        }
    }
    let Some(review_after) = config.alerts.review_after else {
        return Ok(problems);
    };
    let mut add_if_due = |form, client: &Option<Name>, part: Part, since| {
        if elapsed(since, now) >= review_after {
            let part = part.during(since, now);
            let problem = Problem::new(Kind::ReviewDue, config.form_name(form), part);
            problems.push(problem.of_clients(client));
        }
    };
    held.retain(|group| group.stop != Stop::Held(Some(Hold::Repeat)));
    for groups in held.chunk_by(|a, b| a.form == b.form && a.client == b.client) {
        let count: i64 = groups.iter().map(|group| group.count).sum();
        let starts = groups.iter().map(|group| group.since);
        let part = Part::new(Finding::HeldTooLong).count(count);
        add_if_due(
            &groups[0].form,
            &groups[0].client,
            part,
            starts.fold(now, Timestamp::min),
        );
    }
    let is_paused_too_long = |range: &QueueRange| {
        let health = snapshot.health.get(&range.destination);
        let oldest = health.and_then(|health| health.oldest_pending());
        range.state == State::Pending
            && setup.is_paused(&range.destination)
            && oldest.is_some_and(|oldest| elapsed(oldest, now) >= review_after)
    };
    let paused = store.waiting_groups(ranges, is_paused_too_long).await?;
    for group in &paused {
        if let Stop::Pending(destination) = &group.stop {
            let destination = setup.destination_name(destination).to_string();
            let part = Part::new(Finding::PausedTooLong { destination }).count(group.count);
            add_if_due(&group.form, &group.client, part, group.since);
        }
    }
    Ok(problems)
}
