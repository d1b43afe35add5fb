//! `deliveries …`.

use anyhow::Result;

use super::Opened;
use super::args::{Deliveries, Route};
use super::output::{self, Table, say};
use crate::operations::leads::respell;
use crate::store::{DeliveryFilter, State};
use crate::units::counted;

const PAGE: usize = 2000;

pub async fn run(opened: &Opened, command: Deliveries) -> Result<()> {
    match command {
        Deliveries::List {
            state,
            route,
            output,
        } => {
            list(
                opened,
                &DeliveryFilter {
                    state,
                    ..resolve(opened, route).await?
                },
                output.json,
            )
            .await
        }
        Deliveries::Retry(route) => {
            let queued = opened.store.retry(&resolve(opened, route).await?).await?;
            say!("Queued {} to be tried now.", counted(queued, "delivery"))
        }
    }
}

async fn resolve(opened: &Opened, Route { form, destination }: Route) -> Result<DeliveryFilter> {
    // One that was removed from the configuration can still be asked about.
    if let Some(name) = &destination
        && let Err(unknown) = opened.setup.destination(name)
        && !opened
            .store
            .count_deliveries(State::Pending)
            .await?
            .contains_key(name)
        && !opened
            .store
            .count_deliveries(State::Failed)
            .await?
            .contains_key(name)
    {
        return Err(unknown);
    }
    Ok(DeliveryFilter {
        form: opened.known_form(form).await?,
        destination,
        ..DeliveryFilter::default()
    })
}

async fn list(Opened { setup, store }: &Opened, filter: &DeliveryFilter, json: bool) -> Result<()> {
    let mut table = Table::new([
        "QUEUED",
        "FORM",
        "LEAD",
        "DESTINATION",
        "STATE",
        "ATTEMPTS",
        "ERROR",
    ]);
    let mut last = None;
    loop {
        let mut page = store.deliveries(filter, last.as_ref(), PAGE).await?;
        for delivery in &mut page {
            respell(delivery, setup);
        }
        if json {
            page.iter().try_for_each(output::json)?;
        } else {
            table.print(page.iter().map(|row| {
                let queued = setup.config.locale.time(row.queued_at);
                let error = row.error.clone().unwrap_or_default();
                [
                    queued,
                    row.form.to_string(),
                    row.lead.clone(),
                    row.destination.to_string(),
                    row.state.as_str().into(),
                    row.attempts.to_string(),
                    error,
                ]
            }))?;
        }
        if page.len() < PAGE {
            return if json {
                Ok(())
            } else {
                table.or_say("No delivery matches.")
            };
        }
        last = page.pop();
    }
}
