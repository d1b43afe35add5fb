//! The lasting troubles, worded once for the alerts, `status` and the console.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::alert::Kind;
use crate::name::Name;
use crate::setup::Setup;
use crate::spool::{Contents, Spool};
use crate::store::{DestinationHealth, Store};
use crate::units::{counted, elapsed, rough};

#[derive(Serialize)]
pub struct Problem {
    pub kind: Kind,
    pub subject: String,
    pub message: String,
}

impl Problem {
    pub fn new(kind: Kind, subject: &impl ToString, message: String) -> Self {
        Self {
            kind,
            subject: subject.to_string(),
            message,
        }
    }
}

/// The destinations that have been failing for at least `for_at_least`.
pub fn failing(
    setup: &Setup,
    health: &HashMap<Name, DestinationHealth>,
    for_at_least: Duration,
) -> Vec<Problem> {
    let problem = |name: &Name| {
        let health = health.get(name)?;
        let lasted = Some(elapsed(health.failing_since?, Timestamp::now()))
            .filter(|lasted| *lasted >= for_at_least)?;
        let lasted = rough(lasted);
        let error = health.last_error.as_deref().unwrap_or_default();
        let message = format!(
            "Destination {name} has been failing for {lasted}: {error}. Its leads are waiting."
        );
        Some(Problem::new(Kind::DestinationFailing, name, message))
    };
    setup.destinations.keys().filter_map(problem).collect()
}

pub fn removed(setup: &Setup, pending: &HashMap<Name, i64>) -> Vec<Problem> {
    let problem = |(name, &count): (&Name, &i64)| {
        let waiting = counted(count, "pending delivery");
        let message = format!(
            "Destination {name} is not configured but has {waiting}. Add it back to deliver them."
        );
        Problem::new(Kind::DestinationRemoved, name, message)
    };
    pending
        .iter()
        .filter(|(name, _)| {
            !setup.destinations.contains_key(*name)
                && setup.mistake_of_destination(name).is_none()
                && **name != Name::undecided()
        })
        .map(problem)
        .collect()
}

pub async fn silent(store: &Store, setup: &Setup) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for (name, form) in &setup.config.forms {
        if let Some(expected) = form.expect_every
            && let Some(since) = store.last_heard(name).await?.silent_since()
            && let silence = elapsed(since, Timestamp::now())
            && silence > expected
        {
            let message = format!(
                "Form {name} has had no lead for {}. Check the site and the webhook in the panel.",
                rough(silence)
            );
            problems.push(Problem::new(Kind::FormSilent, name, message));
        }
    }
    Ok(problems)
}

pub fn mistakes(setup: &Setup) -> Vec<Problem> {
    let problem = |mistake: &crate::config::Mistake| {
        Problem::new(
            Kind::ConfigMistake,
            &mistake.table(),
            format!("{}.", mistake.message),
        )
    };
    setup.mistakes.iter().map(problem).collect()
}

/// Leads that are only passing through count if `with_waiting` is set.
pub fn spooled(spool: &Spool, contents: Contents, with_waiting: bool) -> Vec<Problem> {
    let mut problems = Vec::new();
    if with_waiting && contents.leads > 0 {
        let leads = counted(contents.leads, "lead");
        let message = format!("The spool at {spool} has {leads} waiting for the store.");
        problems.push(Problem::new(Kind::LeadsSpooled, &"spool", message));
    }
    if contents.damaged > 0 {
        let records = counted(contents.damaged, "unreadable record");
        let message = format!("The spool at {spool} has {records} set aside in *.damaged.");
        problems.push(Problem::new(Kind::SpoolDamaged, &"spool", message));
    }
    problems
}
