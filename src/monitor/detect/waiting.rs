//! The problems of leads that wait for a person.

use anyhow::Result;
use jiff::Timestamp;

use crate::problem::{Finding, Kind, Part, Problem};
use crate::setup::Setup;
use crate::store::{Hold, Store};
use crate::support::name::Name;
use crate::support::units::elapsed;

pub async fn find(store: &Store, setup: &Setup, now: Timestamp) -> Result<Vec<Problem>> {
    let config = &setup.config;
    let paused = setup.paused_destinations();
    let mut waiting = store.recent_waiting_leads(&paused).await?;
    let mut problems = Vec::new();
    for group in &waiting.held {
        if group.hold == Some(Hold::Flood) {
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
    waiting.held.retain(|group| group.needs_review());
    for groups in waiting
        .held
        .chunk_by(|a, b| a.form == b.form && a.client == b.client)
    {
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
    for group in &waiting.paused {
        let destination = setup.destination_name(&group.destination).to_string();
        let part = Part::new(Finding::PausedTooLong { destination }).count(group.count);
        add_if_due(&group.form, &group.client, part, group.since);
    }
    Ok(problems)
}
