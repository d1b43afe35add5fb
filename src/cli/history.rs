//! `history`.

use anyhow::Result;
use serde_json::json;

use super::Opened;
use super::output::{self, say};
use crate::actions::selection::read_since;

pub async fn run(Opened { setup, store }: &Opened, since: Option<&str>, json: bool) -> Result<()> {
    let since = since.map(|text| read_since(text, &setup.config));
    let entries = store.history(since.transpose()?, None).await?;
    let locale = setup.config.locale.in_english();
    if entries.is_empty() && !json {
        return say!("Nothing is on record.");
    }
    for entry in entries {
        let message = entry.message(&setup.config).word(&locale);
        if json {
            output::json(&json!({
                "at": entry.until,
                "kind": entry.event.kind(),
                "subject": entry.subject,
                "message": message,
            }))?;
        } else {
            say!("{}  {message}", locale.time(entry.until))?;
        }
    }
    Ok(())
}
