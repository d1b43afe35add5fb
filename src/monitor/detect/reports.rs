//! Monthly reports that could not be sent.

use anyhow::Result;
use jiff::Timestamp;

use crate::config::Config;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::Store;

pub async fn find(store: &Store, config: &Config, now: Timestamp) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for report in store.unsent_reports().await? {
        if let Some((since, error)) = report.failing_since.zip(report.error.clone())
            && let Some(client) = config
                .reported_clients()
                .find(|one| one.name == report.id.client)
        {
            let month = report.id.month.to_string();
            let part = Part::new(Finding::ReportFailed { month, error }).during(since, now);
            let problem = Problem::new(Kind::ReportFailing, &client.name, part);
            problems.push(problem.of_clients([&client.name]));
        }
    }
    Ok(problems)
}
