//! What this machine's own files show: its configuration and its spool.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use crate::config::{Effect, Mistake};
use crate::problem::{Finding, Kind, Part, Problem};
use crate::setup::Setup;
use crate::spool::Spool;
use crate::support::units::elapsed;

/// A lead that passes through the spool sooner than this wakes nobody.
const SPOOLED_TOO_LONG: Duration = Duration::from_mins(1);
const LIST_SPOOL_WITHIN: Duration = Duration::from_secs(2);

pub async fn on_machine(setup: &Setup, spool: Option<&Arc<Spool>>, now: Timestamp) -> Vec<Problem> {
    let mut problems: Vec<Problem> = setup.mistakes.iter().map(of_mistake).collect();
    if let Some(spool) = spool {
        problems.extend(of_spool(spool, now).await);
    }
    problems
}

fn of_mistake(mistake: &Mistake) -> Problem {
    let finding = match mistake.effect {
        Effect::FormRefuses => Finding::FormRefuses,
        Effect::FormWaits => Finding::FormWaits,
        Effect::DestinationWaits => Finding::DestinationWaits,
        Effect::AccountWaits => Finding::AccountWaits,
        Effect::BackupsWait => Finding::BackupsWait,
        Effect::RetentionWaits => Finding::RetentionWaits,
        Effect::ClientWaits => Finding::ClientWaits,
    };
    let part = Part::new(finding(mistake.message.clone()));
    Problem::new(Kind::ConfigMistake, mistake.table(), part).of_clients(&mistake.file.client)
}

async fn of_spool(spool: &Arc<Spool>, now: Timestamp) -> Vec<Problem> {
    let listing = tokio::time::timeout(LIST_SPOOL_WITHIN, spool.blocking(Spool::contents)).await;
    let contents = match listing.unwrap_or_else(|late| Err(late.into())) {
        Ok(contents) => contents,
        Err(error) => {
            let part = Part::new(Finding::SpoolUnreadable((&error).into()));
            return vec![Problem::new(Kind::SpoolDamaged, "spool", part)];
        }
    };
    let mut problems = Vec::new();
    if let Some(oldest) = contents.oldest {
        let folder = spool.to_string();
        let part = Part::new(Finding::Spooled { folder })
            .count(contents.leads)
            .during(oldest, now);
        let problem = Problem::new(Kind::LeadsSpooled, "spool", part);
        problems.push(problem.alerted_if(elapsed(oldest, now) > SPOOLED_TOO_LONG));
    }
    if let Some(since) = contents.damaged_since {
        let folder = spool.to_string();
        let part = Part::new(Finding::SpoolDamaged { folder })
            .count(contents.damaged)
            .during(since, now);
        problems.push(Problem::new(Kind::SpoolDamaged, "spool", part));
    }
    problems
}
