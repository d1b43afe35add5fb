//! `history`.

use anyhow::Result;
use serde_json::json;

use super::Opened;
use super::output::{self, say};
use crate::actions::selection::read_time;
use crate::config::TitlesOnly;

pub async fn run(Opened { setup, store }: &Opened, since: Option<&str>, json: bool) -> Result<()> {
    let config = &setup.config;
    let since = since.map(|text| read_time("since", text, config));
    let incidents = store.history(since.transpose()?, None).await?;
    let locale = config.locale.in_english();
    if incidents.is_empty() && !json {
        return say!("Nothing is on record.");
    }
    for incident in incidents {
        let message = incident.message(&TitlesOnly(config)).word(&locale);
        if !json {
            say!("{}  {message}", locale.time(incident.until))?;
            continue;
        }
        let mut line = json!({
            "at": incident.until,
            "kind": incident.event.kind(),
            "subject": incident.subject,
            "message": message,
        });
        if incident.problem_kind().is_some() {
            line["since"] = json!(incident.since);
            line["outcome"] = json!(incident.outcome);
        }
        if let [client] = &incident.clients[..] {
            line["client"] = json!(config.client_name(client));
        }
        output::json(&line)?;
    }
    Ok(())
}
