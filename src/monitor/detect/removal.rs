//! The problems of leads that are about to go, and of text that should be gone.

use anyhow::Result;

use crate::config::Config;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::Store;

pub async fn find(store: &Store, config: &Config) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for (origin, retention) in &store.retentions().await? {
        let Some(next) = retention.next else { continue };
        let count = store.count_older(origin, next.due_at - next.wanted).await?;
        if count == 0 {
            continue;
        }
        let part = Part::new(Finding::RetentionShortened(next.wanted))
            .count(count)
            .during(next.due_at, next.due_at);
        let form = config.form_name(&origin.form);
        let problem = Problem::new(Kind::RetentionShortened, form, part);
        problems.push(problem.of_clients(&origin.client));
    }
    let unscrubbed = store.unscrubbed().await?;
    if let Some(error) = unscrubbed.and_then(|unscrubbed| unscrubbed.error) {
        let part = Part::new(Finding::ErasureUnfinished(error));
        problems.push(Problem::new(Kind::ErasureUnfinished, "store", part));
    }
    Ok(problems)
}
