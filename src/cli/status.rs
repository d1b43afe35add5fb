//! `status`.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::output::{self, Table, lines, say};
use crate::alert::Kind;
use crate::operations::problems::{self, Problem};
use crate::operations::status::{self, Status};
use crate::setup::Setup;
use crate::spool::Spool;
use crate::store::{Fault, Store};
use crate::units::{elapsed, rough};

/// Works without the store, which is when it is wanted most.
pub async fn run(setup: &Setup, json: bool) -> Result<()> {
    let spool = Spool::of(&setup.config.storage);
    let spooled = spool
        .as_ref()
        .map(Spool::contents)
        .transpose()?
        .unwrap_or_default();
    let gather = async {
        let store = Store::open_existing(&setup.config.storage.location).await?;
        status::gather(&store, setup).await
    };
    let mut status = match gather.await {
        Ok(status) => status,
        Err(error)
            if matches!(error.downcast_ref(), Some(Fault::Unusable(_))) && spooled.leads == 0 =>
        {
            return Err(error);
        }
        Err(error) => {
            let message = format!("The store cannot be read: {error:#}.");
            let mut problems = vec![Problem::new(Kind::StoreUnavailable, &"store", message)];
            problems.extend(problems::mistakes(setup));
            Status {
                problems,
                ..Status::default()
            }
        }
    };
    if let Some(spool) = &spool {
        status
            .problems
            .extend(problems::spooled(spool, spooled, true));
    }
    if json {
        tagged("problem", &status.problems)?;
        tagged("form", &status.forms)?;
        tagged("destination", &status.destinations)?;
        tagged(
            "spool",
            &[spooled][..usize::from(spooled.leads + spooled.damaged > 0)],
        )?;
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
