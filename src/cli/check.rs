//! `check`.

use std::io::{self, Write};

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;

use super::output::{Table, lines, printable, say};
use crate::app::init_logging;
use crate::destination::{Failure, Letter, Message};
use crate::lead::sample;
use crate::name::Name;
use crate::setup::Setup;
use crate::units::counted;

pub async fn run(setup: &Setup, destination: Option<&Name>, dry_run: bool) -> Result<()> {
    let config = &setup.config;
    if let Some(name) = destination {
        setup.require_forms()?;
        return try_destination(setup, name, dry_run).await;
    }
    if !setup.mistakes.is_empty() {
        for mistake in &setup.mistakes {
            writeln!(io::stderr(), "error: {}", printable(&mistake.message))?;
        }
        bail!(
            "the configuration has {}",
            counted(setup.mistakes.len(), "mistake")
        );
    }
    setup.require_forms()?;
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
    let id = sample::id(now);
    let form = form.map_or_else(|| Name::new("test"), |form| form.name.clone());
    let body = sample::body(&id, None, now).to_string();
    let message = Message::of_lead(Letter::new(form, id, now, body.into()), name, 0);
    let failed = |Failure { receipt, .. }| {
        anyhow!(
            "`{name}` failed: {}",
            format!("{} {}", receipt.summary, receipt.reply).trim()
        )
    };

    if !destination.wants(&message).map_err(failed)? {
        say!("`when` is false for the sample lead; a real one like it would be skipped.")?;
    }
    if dry_run {
        return lines(destination.preview(&message).map_err(failed)?.trim_end());
    }
    say!(
        "The test lead was delivered to `{name}`: {}",
        destination
            .send(message, None)
            .await
            .map_err(failed)?
            .summary
    )
}
