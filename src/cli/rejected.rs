//! `rejected …`.

use anyhow::{Result, bail, ensure};
use futures_util::TryStreamExt;
use indexmap::IndexSet;
use jiff::Timestamp;
use serde::Serialize;

use super::Opened;
use super::args::Rejected;
use super::filter::Clients;
use super::output::{self, Table, lines, say};
use crate::actions::accept::{self, Outcome, Target};
use crate::actions::kept::{self, Scope};
use crate::problem::{Cause, Reason};
use crate::support::name::Name;
use crate::support::units::counted;
use crate::words::Phrase;

pub async fn run(opened @ Opened { setup, store }: &Opened, command: Rejected) -> Result<()> {
    match command {
        Rejected::List {
            clients,
            form,
            output,
        } => list(opened, &scope(opened, &clients, form).await?, output.json)
            .await
            .map(drop),
        Rejected::Show { number } => {
            let kept = kept::find(store, number).await?;
            let form = setup.config.form_name(&kept.form);
            let time = setup.config.locale.time(kept.received_at);
            say!(
                "Request {number} to form {form}, received {time}, sent {}",
                counted(kept.repeats, "time")
            )?;
            let cause = kept::explain(&kept, &setup.config);
            say!("Refused as {}: {}.", kept.reason.code(), cause.phrase())?;
            match cause.misdirection() {
                Some(found) => say!("Its signature is genuine for form {}.", found.signer)?,
                None if kept.verified => say!("Its signature is genuine.")?,
                None => say!("It is unverified: anyone could have written it.")?,
            }
            lines(&format!("\n{}", String::from_utf8_lossy(&kept.body)))
        }
        Rejected::Accept { numbers, into } => {
            accept_each(opened, numbers, Target::new(into.as_ref(), &setup.config)?).await
        }
        Rejected::Clear { clients, form, yes } => {
            let scope = scope(opened, &clients, form).await?;
            if !yes {
                let count = counted(list(opened, &scope, false).await?, "kept request");
                return say!(
                    "This would remove {count}, and no lead among them could be recovered. Add --yes to do it."
                );
            }
            let removed = kept::clear(store, &setup.config, &scope).await?;
            say!("Removed {}.", counted(removed, "kept request"))
        }
    }
}

async fn scope(opened: &Opened, clients: &Clients, form: Option<Name>) -> Result<Scope> {
    Ok(Scope {
        clients: opened.known_clients(clients).await?,
        form: opened.known_form(form).await?,
    })
}

async fn accept_each(
    Opened { setup, store }: &Opened,
    numbers: Vec<i64>,
    target: Target<'_>,
) -> Result<()> {
    let numbers: IndexSet<i64> = numbers.into_iter().collect();
    // A mistyped number stops the command before it changes anything.
    for &number in &numbers {
        kept::find(store, number).await?;
    }
    let mut refused = 0_u64;
    for &number in &numbers {
        let kept = kept::find(store, number).await?;
        match accept::one(store, &setup.config, &kept, target).await? {
            Outcome::Lead => say!("Request {number} is a lead now, and will be delivered.")?,
            Outcome::Held => {
                say!("Request {number} is a lead now, and is held; see `leads list --state held`.")?
            }
            Outcome::Undecided => say!(
                "Request {number} is a lead now, and waits because its form has a mistake; run `check`."
            )?,
            Outcome::FormTaken => say!(
                "Request {number} is a lead now, and waits because its form is no longer its client's; see `status`."
            )?,
            Outcome::Duplicate => say!(
                "Request {number} is a duplicate: the form already had this lead, so it was dropped."
            )?,
            Outcome::Refused(cause) if numbers.len() == 1 => bail!(accept::refusal(number, cause)),
            Outcome::Refused(cause) => {
                refused += 1;
                say!("Request {number} is refused: {cause}.")?;
            }
        }
    }
    ensure!(
        refused == 0,
        "{} refused and still kept",
        counted(refused, "request")
    );
    Ok(())
}

/// A kept request as `--json` prints it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    number: i64,
    form: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<Name>,
    reason: Reason,
    cause: String,
    verified: bool,
    received_at: Timestamp,
    repeats: i64,
}

/// Returns how many are kept.
async fn list(Opened { setup, store }: &Opened, scope: &Scope, json: bool) -> Result<usize> {
    let config = &setup.config;
    let mut rows = Vec::new();
    let mut count = 0;
    let mut requests = scope.requests(store, config).await?;
    while let Some(kept) = requests.try_next().await? {
        count += 1;
        let listed = Listed {
            number: kept.number,
            form: config.form_name(&kept.form),
            client: kept::owner(&kept, config).map(|name| config.client_name(name)),
            reason: kept.reason,
            cause: kept::explain(&kept, config).phrase().to_string(),
            verified: kept.verified,
            received_at: kept.received_at,
            repeats: kept.repeats,
        };
        if json {
            output::json(&listed)?;
        } else {
            rows.push([
                listed.number.to_string(),
                config.locale.time(listed.received_at),
                listed.form.to_string(),
                listed.reason.code().into(),
                listed.cause,
            ]);
        }
    }
    if json {
        return Ok(count);
    }
    let mut table = Table::new(["NUMBER", "RECEIVED", "FORM", "REASON", "CAUSE"]);
    table.print(rows)?;
    table.or_say("No refused request is kept.")?;

    let counts = kept::counts(store, config, scope.form.as_ref(), &scope.clients).await?;
    if !counts.is_empty() {
        lines("\nRefused and only counted:")?;
    }
    Table::new(["COUNT", "LAST", "FORM", "REASON", "CAUSE"]).print(counts.into_iter().map(
        |row| {
            [
                row.count.to_string(),
                config.locale.time(row.last_at),
                Phrase::from(&row.form).to_string(),
                row.reason.code().into(),
                Cause::Plain(row.reason).phrase().to_string(),
            ]
        },
    ))?;
    Ok(count)
}
