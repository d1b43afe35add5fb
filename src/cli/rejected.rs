//! `rejected …`.

use anyhow::Result;
use futures_util::TryStreamExt;
use jiff::Timestamp;

use super::Opened;
use super::args::Rejected;
use super::output::{self, Table, lines, say};
use crate::actions::kept;
use crate::problem::Kind;
use crate::store::Stored;
use crate::support::name::Name;
use crate::support::units::counted;
use crate::words::Language;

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
            say!("Refused as {}: {}.", kept.reason, kept.cause)?;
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
        Rejected::Clear { form } => clear(opened, opened.known_form(form).await?.as_ref()).await,
    }
}

/// With the requests go their counts, and the losses that those stood for.
async fn clear(Opened { setup, store }: &Opened, form: Option<&Name>) -> Result<()> {
    let removed = store
        .remove_kept(&kept::of_form(store, &setup.config, form).await?)
        .await?;
    store.clear_refusal_counts(form).await?;
    for problem in store.recorded_problems().await? {
        let is_its = form.is_none_or(|form| *form == Name::new(&problem.subject));
        if is_its && matches!(problem.kind, Kind::RequestsRefused | Kind::RejectedFull) {
            store
                .dismiss_recorded(problem.kind, &problem.subject, Timestamp::now())
                .await?;
        }
    }
    say!("Removed {}.", counted(removed, "kept request"))
}

async fn list(Opened { setup, store }: &Opened, form: Option<&Name>, json: bool) -> Result<()> {
    let config = &setup.config;
    let mut rows = Vec::new();
    let mut requests = kept::all(store, kept::of_form(store, config, form).await?);
    while let Some(mut kept) = requests.try_next().await? {
        kept.form = config.form_name(&kept.form);
        if json {
            output::json(&kept)?;
        } else {
            rows.push([
                kept.number.to_string(),
                config.locale.time(kept.received_at),
                kept.form.to_string(),
                kept.reason,
                kept.cause,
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
        let cause = Language::English.word(&format!("cause-{}", row.reason));
        [
            row.count.to_string(),
            config.locale.time(row.last_at),
            row.form.to_string(),
            row.reason,
            cause,
        ]
    }))
}
