//! `check`.

use std::io::{self, Write};

use anyhow::{Error, Result, anyhow, bail, ensure};
use jiff::Timestamp;

use super::output::{Table, lines, printable, say};
use super::{Opened, leads};
use crate::app::init_logging;
use crate::destination::{Destination, Failure, Message, OutgoingLead};
use crate::lead::sample;
use crate::setup::Setup;
use crate::support::name::Name;
use crate::support::units::{counted, rough};

pub async fn run(setup: &Setup, destination: Option<&Name>, dry_run: bool) -> Result<()> {
    let config = &setup.config;
    if let Some(name) = destination {
        setup.require_forms()?;
        return try_destination(setup, name, dry_run).await;
    }
    if !setup.mistakes.is_empty() {
        for mistake in &setup.mistakes {
            writeln!(
                io::stderr(),
                "error: {}",
                printable(&mistake.message.to_string())
            )?;
        }
        bail!(
            "the configuration has {}",
            counted(setup.mistakes.len(), "mistake")
        );
    }
    setup.require_forms()?;
    print_forms(setup, None)?;
    for client in config.clients.values() {
        let recipients: Vec<&str> = client
            .report_to
            .iter()
            .map(|to| to.email.as_ref())
            .collect();
        let report = match &recipients[..] {
            [] => "no monthly report".to_owned(),
            all => format!("monthly report to {}", all.join(", ")),
        };
        say!("Client {} ({}), {report}", client.name, client.title)?;
        print_forms(setup, Some(&client.name))?;
    }
    for warning in config.warnings() {
        say!("warning: {warning}")?;
    }
    if let Some(backup) = &config.backup {
        let encryption = match backup.encrypt_to {
            Some(_) => "encrypted",
            None => "not encrypted",
        };
        let every = rough(backup.every);
        say!(
            "It backs up to {} every {every}, {encryption}.",
            backup.place
        )?;
    }
    say!("{}", config.safeguards())?;
    say!(
        "The configuration is valid. It listens on {} and stores in {}.",
        config.server.listen,
        config.storage.location
    )
}

/// Prints the forms of this client, or of the main file.
fn print_forms(setup: &Setup, client: Option<&Name>) -> Result<()> {
    let public_url = setup.config.server.public_url.as_deref();
    let mut rows = Vec::new();
    for form in setup.config.forms.values() {
        if form.client.as_ref() != client {
            continue;
        }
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
        rows.push([
            form.name.to_string(),
            format!("{}/webhooks/{}", public_url.unwrap_or_default(), form.name),
            listed,
        ]);
    }
    if rows.is_empty() {
        return client.map_or(Ok(()), |_| lines("It has no forms.\n"));
    }
    let heading = public_url.map_or("PATH", |_| "URL");
    Table::new(["FORM", heading, "DESTINATIONS"]).print(rows)?;
    lines("")
}

async fn try_destination(setup: &Setup, name: &Name, dry_run: bool) -> Result<()> {
    let _log = init_logging(setup.config.json_logs)?;
    let destination = setup.destination(name)?;
    let now = Timestamp::now();
    let form = setup
        .config
        .forms
        .values()
        .find(|form| form.deliver_to.contains(name));
    let id = sample::id(now);
    let client = form.map_or(destination.client.as_ref(), |form| form.client.as_ref());
    let form = form.map_or_else(|| Name::new("test"), |form| form.name.clone());
    let body = sample::body(&id, None, now).to_string();
    let message = Message::of_lead(
        OutgoingLead::new(&setup.config, &form, client, id, now, body.into()),
        name,
        0,
    );
    check_when(destination, &message)?;
    if dry_run {
        return preview(destination, &message);
    }
    let receipt = destination
        .send(message, None)
        .await
        .map_err(|failure| explain(name, failure))?;
    ensure!(
        receipt.dead.is_empty(),
        "the others got it, but these were refused: {}",
        receipt.dead.join(", ")
    );
    say!(
        "The test lead was {} `{name}`: {}",
        if receipt.is_skipped {
            "skipped by"
        } else {
            "delivered to"
        },
        receipt.summary
    )
}

pub async fn render_stored(
    opened: &Opened,
    name: &Name,
    id: &str,
    form: Option<Name>,
) -> Result<()> {
    let destination = opened.setup.destination(name)?;
    let stored = leads::find(opened, id, form).await?;
    let outgoing = OutgoingLead::new(
        &opened.setup.config,
        &stored.form,
        stored.client.as_ref(),
        id.to_owned(),
        stored.received_at,
        stored.body.into(),
    );
    let message = Message::of_lead(outgoing, name, 0);
    check_when(destination, &message)?;
    preview(destination, &message)
}

fn check_when(destination: &Destination, message: &Message) -> Result<()> {
    if !destination
        .wants(message)
        .map_err(|failure| explain(&destination.name, failure))?
    {
        say!("`when` is false for this lead; a real one like it would be skipped.")?;
    }
    Ok(())
}

fn preview(destination: &Destination, message: &Message) -> Result<()> {
    let text = destination
        .preview(message)
        .map_err(|failure| explain(&destination.name, failure))?;
    lines(text.trim_end())
}

fn explain(name: &Name, Failure { receipt, .. }: Failure) -> Error {
    let reply = if receipt.reply.is_empty() { "" } else { ": " };
    anyhow!(
        "`{name}` failed: {}{reply}{}",
        receipt.summary,
        receipt.reply.trim()
    )
}
