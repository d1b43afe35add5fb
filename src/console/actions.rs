//! The console's buttons. Each touches only what its page showed.

use axum::response::Redirect;
use jiff::Timestamp;
use serde::Deserialize;

use super::Console;
use super::error::PageError;
use super::memory::Notice;
use super::once::Posted;
use super::query::{InPath, stored_lead};
use crate::actions::action::Action;
use crate::actions::reference::Reference;
use crate::config::TitlesOnly;
use crate::monitor;
use crate::problem::Kind;
use crate::store::{Condition, LeadFilter, State};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

type Answer = Result<Redirect, PageError>;

/// One delivery, as its lead's page showed it.
#[derive(Deserialize)]
pub struct ShownDelivery {
    lead: Reference,
    destination: Name,
    state: State,
}

/// Returns how many leads it changed, and what else it did.
async fn apply(
    console: &Console,
    action: Action<'_>,
    lead: Reference,
) -> Result<(u64, Vec<Phrase>), PageError> {
    let filter = LeadFilter::of(Condition::Numbers(vec![
        stored_lead(console, lead).await?.number,
    ]));
    let setup = console.setup.get();
    let preview = action
        .preview(&console.store, &setup.config, &filter, 1)
        .await?;
    Ok((preview.apply(&console.store).await?, preview.side_effects()))
}

pub async fn retry(Posted(shown, click): Posted<ShownDelivery>) -> Answer {
    let ShownDelivery {
        lead,
        destination,
        state,
    } = shown;
    let work = async move |console: Console| {
        let (queued, _) = apply(&console, Action::Retry(&destination, state), lead).await?;
        Ok(Notice::queued(queued, &destination, &console.setup.get()))
    };
    click.perform(&format!("/leads/{lead}"), work).await
}

pub async fn cancel(Posted(shown, click): Posted<ShownDelivery>) -> Answer {
    let ShownDelivery {
        lead,
        destination,
        state,
    } = shown;
    let work = async move |console: Console| {
        let (cancelled, _) = apply(&console, Action::Cancel(&destination, state), lead).await?;
        Ok(Notice::new("done-cancelled", cancelled, &destination))
    };
    click.perform(&format!("/leads/{lead}"), work).await
}

#[derive(Deserialize)]
pub struct Dismissal {
    kind: Kind,
    subject: String,
    as_of: Timestamp,
}

pub async fn dismiss(Posted(shown, click): Posted<Dismissal>) -> Answer {
    let work = async move |console: Console| {
        let Dismissal {
            kind,
            subject,
            as_of,
        } = shown;
        let dismissed = monitor::dismiss(&console.store, kind, &subject, as_of).await?;
        let name = kind.heading(&subject, &TitlesOnly(&console.setup.get().config));
        Ok(Notice::new("done-dismissed", dismissed.into(), name))
    };
    click.perform("/", work).await
}

#[derive(Deserialize)]
pub struct Resend {
    to: String,
}

pub async fn resend(InPath(lead): InPath, Posted(Resend { to }, click): Posted<Resend>) -> Answer {
    let work = async move |console: Console| {
        let setup = console.setup.get();
        let destination = setup.destination(&to.into());
        let to = destination.map_err(|error| PageError::bad_request((&error).into()))?;
        let (queued, effects) = apply(&console, Action::Resend(to), lead).await?;
        let mut notice = match queued {
            0 => Notice::unchanged(phrase!("done-already-queued", name = &to.name)),
            _ => Notice::queued(queued, &to.name, &setup),
        };
        for effect in effects {
            notice.text = phrase!("two-sentences", first = effect, second = notice.text);
        }
        Ok(notice)
    };
    click.perform(&format!("/leads/{lead}"), work).await
}

/// The form of a button whose path says everything.
#[derive(Deserialize)]
pub struct NoFields {}

pub async fn junk(InPath(lead): InPath, Posted(NoFields {}, click): Posted<NoFields>) -> Answer {
    let work = async move |console: Console| {
        let (marked, _) = apply(&console, Action::Junk, lead).await?;
        Ok(Notice::counted("done-junk", marked))
    };
    click.perform(&format!("/leads/{lead}"), work).await
}

pub async fn release(InPath(lead): InPath, Posted(NoFields {}, click): Posted<NoFields>) -> Answer {
    let work = async move |console: Console| {
        let (released, _) = apply(&console, Action::Release, lead).await?;
        Ok(Notice::counted("done-released", released))
    };
    click.perform(&format!("/leads/{lead}"), work).await
}
