//! `rejected …`.

use anyhow::Result;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;

use super::Opened;
use super::args::Rejected;
use super::output::{self, Table, lines, say};
use crate::actions::kept::{self, Scope};
use crate::problem::{Cause, Reason};
use crate::store::Stored;
use crate::support::name::Name;
use crate::support::units::counted;
use crate::words::Phrase;

pub async fn run(opened @ Opened { setup, store }: &Opened, command: Rejected) -> Result<()> {
    match command {
        Rejected::List { form, output } => {
            list(opened, opened.known_form(form).await?.as_ref(), output.json).await
        }
        Rejected::Show { number } => {
            let kept = kept::find(store, number).await?;
            let form = setup.config.form_name(&kept.form);
            let time = setup.config.locale.time(kept.received_at);
            say!(
                "Request {number} to form {form}, received {time}, sent {}",
                counted(kept.repeats, "time")
            )?;
            let cause = kept::explain(&kept, &setup.config).phrase();
            say!("Refused as {}: {cause}.", kept.reason.code())?;
            say!(
                "{}",
                if kept.verified {
                    "Its signature is genuine."
                } else {
                    "It is unverified: anyone could have written it."
                }
            )?;
            lines(&format!("\n{}", String::from_utf8_lossy(&kept.body)))
        }
        Rejected::Accept { number } => {
            match kept::accept(store, &setup.config, &kept::find(store, number).await?).await? {
                Stored::Accepted => say!("Request {number} is a lead now, and will be delivered."),
                Stored::Duplicate => {
                    say!("The form already had this lead, so request {number} was dropped.")
                }
            }
        }
        Rejected::Clear { form } => {
            let scope = Scope {
                form: opened.known_form(form).await?,
                ..Scope::default()
            };
            let removed = kept::clear(store, &setup.config, &scope).await?;
            say!("Removed {}.", counted(removed, "kept request"))
        }
    }
}

/// A kept request as `--json` prints it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    number: i64,
    form: Name,
    reason: Reason,
    cause: String,
    verified: bool,
    received_at: Timestamp,
    repeats: i64,
}

async fn list(Opened { setup, store }: &Opened, form: Option<&Name>, json: bool) -> Result<()> {
    let config = &setup.config;
    let mut rows = Vec::new();
    let mut requests = kept::all(store, kept::of_form(store, config, form).await?);
    while let Some(kept) = requests.try_next().await? {
        let listed = Listed {
            number: kept.number,
            form: config.form_name(&kept.form),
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
        return Ok(());
    }
    let mut table = Table::new(["NUMBER", "RECEIVED", "FORM", "REASON", "CAUSE"]);
    table.print(rows)?;
    table.or_say("No refused request is kept.")?;

    let counts = kept::counts(store, config, form).await?;
    if !counts.is_empty() {
        lines("\nRefused and only counted:")?;
    }
    Table::new(["COUNT", "LAST", "FORM", "REASON", "CAUSE"]).print(counts.into_iter().map(|row| {
        [
            row.count.to_string(),
            config.locale.time(row.last_at),
            Phrase::from(&row.form).to_string(),
            row.reason.code().into(),
            Cause::Plain(row.reason).phrase().to_string(),
        ]
    }))
}
