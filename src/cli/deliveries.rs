//! `deliveries …`.

use anyhow::{Result, ensure};

use super::Opened;
use super::args::{Deliveries, Route};
use super::output::{self, Table, say};
use crate::actions::clients::is_among;
use crate::actions::deliveries;
use crate::actions::leads::{only_one, respell};
use crate::actions::waiting::Explainer;
use crate::store::{Delivery, DeliveryFilter, State};
use crate::support::units::counted;
use crate::words::Phrase;

const PAGE: usize = 2000;
const PREVIEW_ROWS: usize = 10;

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
            let filter = resolve(opened, route).await?;
            require_one_form(opened, &filter).await?;
            let retried = deliveries::retry(&opened.store, &filter).await?;
            if retried.unmarked > 0 {
                say!("No longer junk: {}.", counted(retried.unmarked, "lead"))?;
            }
            say!(
                "Queued {} to be tried now.",
                counted(retried.queued, "delivery")
            )
        }
        Deliveries::Cancel { state, route, yes } => {
            let filter = DeliveryFilter {
                state,
                ..resolve(opened, route).await?
            };
            require_one_form(opened, &filter).await?;
            cancel(opened, filter, yes).await
        }
    }
}

async fn resolve(opened: &Opened, route: Route) -> Result<DeliveryFilter> {
    let store = &opened.store;
    // A destination that was removed from the configuration can still be asked about.
    if let Some(name) = &route.destination
        && let Err(unknown) = opened.setup.destination(name)
    {
        let its_own = DeliveryFilter {
            destination: Some(name.clone()),
            ..DeliveryFilter::default()
        };
        if store.deliveries(&its_own, None, 1).await?.is_empty() {
            return Err(unknown);
        }
    }
    let form = opened.known_form(route.form).await?;
    let clients = opened.known_clients(&route.clients).await?;
    if let Some(id) = &route.id {
        let found = store.leads_with_id(id, form.as_ref()).await?;
        let is_stored = found
            .iter()
            .any(|lead| is_among(lead.client.as_ref(), &clients));
        ensure!(
            is_stored,
            "no lead with the id {id} is stored; see `leads list`"
        );
    }
    Ok(DeliveryFilter {
        clients,
        form,
        destination: route.destination,
        lead_id: route.id,
        ..DeliveryFilter::default()
    })
}

/// An id that several forms have must not touch them all unasked.
async fn require_one_form(opened: &Opened, filter: &DeliveryFilter) -> Result<()> {
    if let Some(id) = &filter.lead_id {
        let mut found = opened.store.leads_with_id(id, filter.form.as_ref()).await?;
        found.retain(|lead| is_among(lead.client.as_ref(), &filter.clients));
        only_one(found)?;
    }
    Ok(())
}

fn table() -> Table<7> {
    Table::new([
        "QUEUED",
        "FORM",
        "LEAD",
        "DESTINATION",
        "STATE",
        "ATTEMPTS",
        "WHY",
    ])
}

async fn print(
    Opened { setup, store }: &Opened,
    table: &mut Table<7>,
    page: &mut [Delivery],
) -> Result<()> {
    let explainer = Explainer::new(store, setup).await?;
    let locale = setup.config.locale.in_english();
    table.print(page.iter_mut().map(|delivery| {
        respell(delivery, setup);
        [
            setup.config.locale.time(delivery.queued_at),
            delivery.form.to_string(),
            delivery.lead.clone(),
            Phrase::from(&delivery.destination).to_string(),
            delivery.state.as_str().into(),
            delivery.attempts.to_string(),
            explainer
                .explain(delivery)
                .map(|why| why.word(&locale))
                .unwrap_or_default(),
        ]
    }))
}

async fn list(opened: &Opened, filter: &DeliveryFilter, json: bool) -> Result<()> {
    let mut table = table();
    let mut last: Option<Delivery> = None;
    loop {
        let after = last
            .as_ref()
            .map(|last| (last.lead_number, &last.destination));
        let mut page = opened.store.deliveries(filter, after, PAGE).await?;
        if json {
            for delivery in &mut page {
                respell(delivery, &opened.setup);
                output::json(delivery)?;
            }
        } else {
            print(opened, &mut table, &mut page).await?;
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

async fn cancel(opened: &Opened, filter: DeliveryFilter, yes: bool) -> Result<()> {
    let store = &opened.store;
    let held = DeliveryFilter {
        state: Some(State::Held),
        ..filter.clone()
    };
    let takes = |state| filter.state.is_none_or(|only| only == state);
    if takes(State::Held) && !store.deliveries(&held, None, 1).await?.is_empty() {
        say!("A held lead becomes junk once all its deliveries are cancelled.")?;
    }
    if yes {
        let cancelled = counted(deliveries::cancel(store, filter).await?, "delivery");
        return say!("Cancelled {cancelled}. `deliveries retry --id` undoes it.");
    }
    let mut table = table();
    let states = [State::Failed, State::Held, State::Pending];
    for state in states.into_iter().filter(|state| takes(*state)) {
        let in_state = DeliveryFilter {
            state: Some(state),
            ..filter.clone()
        };
        print(
            opened,
            &mut table,
            &mut store.deliveries(&in_state, None, PREVIEW_ROWS).await?,
        )
        .await?;
    }
    let taken = deliveries::preview_cancel(store, &filter).await?;
    for sentence in taken.sentences(&opened.setup.config) {
        say!("{sentence}")?;
    }
    let count = counted(taken.total(), "delivery");
    say!("This would cancel {count}. Add --yes to do it.")
}
