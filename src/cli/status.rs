//! `status`.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::Opened;
use super::output::{self, Table, lines, say};
use crate::operations::status;
use crate::units::{elapsed, rough};

pub async fn run(Opened { setup, store }: &Opened, json: bool) -> Result<()> {
    let status = status::gather(store, setup).await?;
    if json {
        tagged("problem", &status.problems)?;
        tagged("form", &status.forms)?;
        tagged("destination", &status.destinations)?;
        return tagged("refusals", &status.refusals);
    }
    if status.problems.is_empty() {
        say!("All is well.")?;
    }
    for problem in &status.problems {
        say!("! {}", problem.message)?;
    }

    let time =
        |at: Option<Timestamp>| at.map_or_else(|| "-".into(), |at| setup.config.locale.time(at));
    lines("")?;
    Table::new(["FORM", "LEADS", "LAST LEAD", "REJECTED"]).print(status.forms.iter().map(
        |row| {
            [
                row.form.to_string(),
                row.leads.to_string(),
                time(row.last_lead),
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
        "OLDEST PENDING",
        "LAST ERROR",
    ];
    Table::new(headers).print(status.destinations.iter().map(|row| {
        let oldest = row.oldest_pending.map_or_else(
            || "-".into(),
            |since| rough(elapsed(since, Timestamp::now())),
        );
        let error = format!(
            "{} {}",
            time(row.last_error_at),
            row.last_error.as_deref().unwrap_or_default()
        );
        [
            row.destination.to_string(),
            row.delivered.to_string(),
            row.skipped.to_string(),
            row.pending.to_string(),
            row.failed.to_string(),
            oldest,
            error,
        ]
    }))
}

fn tagged(r#type: &str, rows: &[impl Serialize]) -> Result<()> {
    #[derive(Serialize)]
    struct Tagged<'a, T> {
        r#type: &'a str,
        #[serde(flatten)]
        row: T,
    }
    rows.iter()
        .try_for_each(|row| output::json(&Tagged { r#type, row }))
}
