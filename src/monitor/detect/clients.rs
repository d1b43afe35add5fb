//! Clients that may be an earlier one, or may only have its name.

use anyhow::Result;

use crate::config::Config;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::Store;
use crate::words::phrase;

pub async fn find(store: &Store, config: &Config) -> Result<Vec<Problem>> {
    if config.clients.is_empty() {
        return Ok(Vec::new());
    }
    let roster = store.roster().await?;
    let mut problems = Vec::new();
    for client in config.clients.values() {
        let name = &client.name;
        let problem = |kind, subject, finding| {
            Problem::new(kind, subject, Part::new(finding)).of_clients([name])
        };
        for member in roster.doubts_about(name, config) {
            let earlier = member.name.to_string();
            let finding = if member.name == *name {
                Finding::NameReused { earlier }
            } else {
                Finding::SeemsRenamed { earlier }
            };
            problems.push(problem(Kind::ClientChanged, name.to_string(), finding));
        }
        if let Some(other) = roster.living_predecessor(client, config) {
            let path = config.file_of_client(Some(name));
            let finding = Finding::FormerlyLives(phrase!("formerly-has-a-file", path, other));
            problems.push(problem(
                Kind::ConfigMistake,
                format!("clients.{name}"),
                finding,
            ));
        }
    }
    Ok(problems)
}
