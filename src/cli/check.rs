//! `check`.

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::output::{Table, lines, say};
use crate::app::init_logging;
use crate::destination::{Failure, Message};
use crate::lead::{Lead, sample};
use crate::name::Name;
use crate::setup::Setup;

pub async fn run(setup: &Setup, destination: Option<&Name>, dry_run: bool) -> Result<()> {
    let config = &setup.config;
    config.require_forms()?;
    if let Some(name) = destination {
        return try_destination(setup, name, dry_run).await;
    }
    Table::new(["FORM", "PATH", "DESTINATIONS"]).print(config.forms.values().map(|form| {
        let destinations = form
            .deliver_to
            .iter()
            .filter_map(|name| setup.destinations.get(name));
        let listed: Vec<String> = destinations
            .map(|to| format!("{} ({})", to.name, to.kind))
            .collect();
        let listed = if listed.is_empty() {
            "none: only stored".into()
        } else {
            listed.join(", ")
        };
        [
            form.name.to_string(),
            format!("/webhooks/{}", form.name),
            listed,
        ]
    }))?;
    lines("")?;
    for warning in config.warnings() {
        say!("warning: {warning}")?;
    }
    say!(
        "The configuration is valid. It listens on {} and stores in {}.",
        config.server.listen,
        config.storage.location
    )
}

async fn try_destination(setup: &Setup, name: &Name, dry_run: bool) -> Result<()> {
    init_logging(setup.config.json_logs)?;
    let destination = setup.destination(name)?;
    let now = Timestamp::now();
    let form = setup
        .config
        .forms
        .values()
        .find(|form| form.deliver_to.contains(name));
    let body = sample::body(&sample::id(now), None, now).to_string();
    let lead = Lead::parse(
        form.map_or_else(|| Name::new("test"), |form| form.name.clone()),
        now,
        body.as_bytes(),
    )?;
    let message = Message::of_lead(&lead, body.as_bytes(), name, 0);
    let failed = |Failure { receipt, .. }| {
        anyhow!(
            "`{name}` failed: {}",
            format!("{} {}", receipt.summary, receipt.reply).trim()
        )
    };

    if !destination.wants(&lead).map_err(failed)? {
        say!("`when` is false for the sample lead; a real one like it would be skipped.")?;
    }
    if dry_run {
        return lines(destination.preview(&message).map_err(failed)?.trim_end());
    }
    say!(
        "The test lead was delivered to `{name}`: {}",
        destination.send(&message).await.map_err(failed)?.summary
    )
}
