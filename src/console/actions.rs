//! The console's buttons. Each touches only what its page showed.

use axum::response::Redirect;
use jiff::Timestamp;
use serde::Deserialize;

use super::Console;
use super::error::PageError;
use super::memory::Notice;
use super::once::Posted;
use super::query::{InPath, stored_lead};
use crate::actions::bulk::Bulk;
use crate::actions::deliveries;
use crate::actions::reference::Reference;
use crate::config::TitlesOnly;
use crate::monitor;
use crate::problem::Kind;
use crate::store::{DeliveryFilter, State};
use crate::support::name::Name;
use crate::words::phrase;

type Action = Result<Redirect, PageError>;

/// One delivery, as its lead's page showed it.
#[derive(Deserialize)]
pub struct ShownDelivery {
    lead: Reference,
    destination: Name,
    state: State,
}

impl ShownDelivery {
    async fn filter(&self, console: &Console) -> Result<DeliveryFilter, PageError> {
        Ok(DeliveryFilter {
            state: Some(self.state),
            destination: Some(self.destination.clone()),
            leads: vec![stored_lead(console, self.lead).await?.number],
            ..DeliveryFilter::default()
        })
    }
}

pub async fn retry(Posted(shown, click): Posted<ShownDelivery>) -> Action {
    let page = format!("/leads/{}", shown.lead);
    let action = async move |console: Console| {
        let retried = deliveries::retry(&console.store, &shown.filter(&console).await?).await?;
        let setup = console.setup.get();
        Ok(Notice::queued(retried.queued, &shown.destination, &setup))
    };
    click.perform(&page, action).await
}

pub async fn cancel(Posted(shown, click): Posted<ShownDelivery>) -> Action {
    let page = format!("/leads/{}", shown.lead);
    let action = async move |console: Console| {
        let cancelled = deliveries::cancel(&console.store, shown.filter(&console).await?).await?;
        Ok(Notice::new("done-cancelled", cancelled, &shown.destination))
    };
    click.perform(&page, action).await
}

#[derive(Deserialize)]
pub struct Dismissal {
    kind: Kind,
    subject: String,
    as_of: Timestamp,
}

pub async fn dismiss(Posted(shown, click): Posted<Dismissal>) -> Action {
    let action = async move |console: Console| {
        let Dismissal {
            kind,
            subject,
            as_of,
        } = shown;
        let dismissed = monitor::dismiss(&console.store, kind, &subject, as_of).await?;
        let name = kind.heading(&subject, &TitlesOnly(&console.setup.get().config));
        Ok(Notice::new("done-dismissed", dismissed.into(), name))
    };
    click.perform("/", action).await
}

async fn apply(console: &Console, bulk: Bulk<'_>, lead: Reference) -> Result<u64, PageError> {
    let leads = [stored_lead(console, lead).await?];
    let setup = console.setup.get();
    Ok(bulk.apply_to(&console.store, &setup.config, &leads).await?)
}

#[derive(Deserialize)]
pub struct Resend {
    to: String,
}

pub async fn resend(InPath(lead): InPath, Posted(Resend { to }, click): Posted<Resend>) -> Action {
    let action = async move |console: Console| {
        let setup = console.setup.get();
        let destination = setup.destination(&to.into());
        let to = destination.map_err(|error| PageError::bad_request((&error).into()))?;
        let queued = apply(&console, Bulk::Resend(to), lead).await?;
        Ok(match queued {
            0 => Notice::unchanged(phrase!("done-already-queued", name = &to.name)),
            _ => Notice::queued(queued, &to.name, &setup),
        })
    };
    click.perform(&format!("/leads/{lead}"), action).await
}

/// The form of a button whose path says everything.
#[derive(Deserialize)]
pub struct NoFields {}

pub async fn junk(InPath(lead): InPath, Posted(NoFields {}, click): Posted<NoFields>) -> Action {
    let action = async move |console: Console| {
        let marked = apply(&console, Bulk::Junk, lead).await?;
        Ok(Notice::counted("done-junk", marked))
    };
    click.perform(&format!("/leads/{lead}"), action).await
}

pub async fn release(InPath(lead): InPath, Posted(NoFields {}, click): Posted<NoFields>) -> Action {
    let action = async move |console: Console| {
        let released = apply(&console, Bulk::Release, lead).await?;
        Ok(Notice::counted("done-released", released))
    };
    click.perform(&format!("/leads/{lead}"), action).await
}
