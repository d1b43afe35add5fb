//! `status` and `dismiss`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::Opened;
use super::output::{self, Table, lines, say};
use crate::actions::status::{self, DestinationStatus, Status};
use crate::intake::spool::Spool;
use crate::monitor::detect;
use crate::problem::{Kind, merged};
use crate::setup::Setup;
use crate::store::{Fault, Store};
use crate::support::name::key_of;
use crate::support::units::{counted, elapsed, rough};
use crate::words::Locale;

/// Works without the store, which is when it is wanted most.
pub async fn run(setup: &Setup, json: bool, check: bool) -> Result<()> {
    let now = Timestamp::now();
    let spool = Spool::of(&setup.config.storage).map(Arc::new);
    let of_machine = detect::of_machine(setup, spool.as_ref(), now).await;
    let gather = async {
        let store = Store::open_existing(&setup.config.storage.location).await?;
        // Asked first: a server that returns meanwhile ends this, and only then shows as a gap.
        let no_server = detect::no_server(&store, now).await?;
        let mut status = status::gather(&store, setup, now).await?;
        status.problems.extend(no_server);
        anyhow::Ok(status)
    };
    let mut status = match gather.await {
        Ok(status) => status,
        Err(error)
            if matches!(error.downcast_ref(), Some(Fault::Unusable(_)))
                && of_machine.is_empty() =>
        {
            return Err(error);
        }
        Err(error) => Status {
            problems: vec![detect::unreadable(&error)],
            ..Status::default()
        },
    };
    status.problems = merged(status.problems.into_iter().chain(of_machine));
    let locale = setup.config.locale.in_english();
    if json {
        print_json(&status, spool.as_deref(), &locale, now)?;
    } else {
        print_text(&status, &locale, now)?;
    }
    let count = status.problems.len();
    ensure!(
        !check || count == 0,
        "{} to look at",
        counted(count, "problem")
    );
    Ok(())
}

fn print_json(
    status: &Status,
    spool: Option<&Spool>,
    locale: &Locale,
    now: Timestamp,
) -> Result<()> {
    let problems = status.problems.iter().map(|problem| {
        json!({
            "kind": problem.kind,
            "subject": problem.subject,
            "message": problem.message(locale, now),
        })
    });
    tagged("problem", problems)?;
    tagged("form", &status.forms)?;
    tagged("destination", &status.destinations)?;
    tagged("refusals", &status.refusals)?;
    let spooled = spool.and_then(|spool| spool.contents().ok());
    tagged(
        "spool",
        spooled.filter(|contents| contents.leads > 0 || contents.damaged > 0),
    )
}

fn tagged(r#type: &str, rows: impl IntoIterator<Item: Serialize>) -> Result<()> {
    #[derive(Serialize)]
    struct Tagged<'a, T> {
        r#type: &'a str,
        #[serde(flatten)]
        row: T,
    }
    for row in rows {
        output::json(&Tagged { r#type, row })?;
    }
    Ok(())
}

fn print_text(status: &Status, locale: &Locale, now: Timestamp) -> Result<()> {
    if status.problems.is_empty() {
        say!("All is well.")?;
    }
    for problem in &status.problems {
        say!("! {}", problem.message(locale, now))?;
    }
    lines("")?;
    Table::new(["FORM", "LEADS", "LAST LEAD", "REJECTED"]).print(status.forms.iter().map(
        |row| {
            let last = row
                .last_lead
                .map_or_else(|| "-".into(), |at| locale.time(at));
            [
                row.form.to_string(),
                row.leads.to_string(),
                last,
                row.rejected.to_string(),
            ]
        },
    ))?;
    lines("")?;
    let headers = [
        "DESTINATION",
        "DELIVERED",
        "SKIPPED",
        "PENDING",
        "FAILED",
        "HELD",
        "OLDEST PENDING",
        "LAST ERROR",
    ];
    Table::new(headers).print(
        status
            .destinations
            .iter()
            .map(|row| destination_row(row, locale, now)),
    )
}

fn destination_row(row: &DestinationStatus, locale: &Locale, now: Timestamp) -> [String; 8] {
    let paused = if row.paused { " (paused)" } else { "" };
    let over = if row.last_error_is_over {
        " (over)"
    } else {
        ""
    };
    let error = match row.last_error_at.zip(row.last_error.as_ref()) {
        Some((at, error)) => format!("{} {error}{over}", locale.time(at)),
        None => "-".into(),
    };
    [
        format!("{}{paused}", row.destination),
        row.delivered.to_string(),
        row.skipped.to_string(),
        row.pending.to_string(),
        row.failed.to_string(),
        row.held.to_string(),
        row.oldest_pending
            .map_or_else(|| "-".into(), |since| rough(elapsed(since, now))),
        error,
    ]
}

pub async fn dismiss(
    Opened { setup, store }: &Opened,
    kind: Kind,
    subject: Option<&str>,
) -> Result<()> {
    let now = Timestamp::now();
    let locale = setup.config.locale.in_english();
    let spool = Spool::of(&setup.config.storage).map(Arc::new);
    let mut matching = detect::survey(store, setup, now).await?.problems;
    matching.extend(detect::of_machine(setup, spool.as_ref(), now).await);
    matching.retain(|problem| {
        problem.kind == kind
            && subject.is_none_or(|subject| key_of(subject.trim()) == key_of(&problem.subject))
    });
    if matching.is_empty() {
        return say!("No such problem stands; `status` lists those that do.");
    }
    let mut has_dismissed = false;
    for mut problem in matching {
        if crate::monitor::dismiss::dismiss(store, kind, &problem.subject, now).await? {
            say!("Dismissed {} {}.", kind.as_str(), problem.subject)?;
            has_dismissed = true;
        }
        problem.parts.retain(|part| !part.is_loss);
        if !problem.parts.is_empty() {
            say!(
                "This stands until it is mended: {}",
                problem.message(&locale, now)
            )?;
        }
    }
    ensure!(
        has_dismissed,
        "only what is over and cannot be mended can be dismissed"
    );
    Ok(())
}
