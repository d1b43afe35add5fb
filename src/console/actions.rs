//! The console's buttons. Each touches only what its page showed.

use axum::response::Redirect;
use jiff::Timestamp;
use serde::Deserialize;

use super::Console;
use super::memory::Notice;
use super::once::Posted;
use super::query::{InPath, stored_lead};
use super::trouble::Trouble;
use super::wording::TitlesOnly;
use crate::actions::accept::{self, Outcome, Report, Target};
use crate::actions::bulk::Bulk;
use crate::actions::deliveries;
use crate::actions::kept::{self, Scope};
use crate::actions::reference::Reference;
use crate::monitor;
use crate::problem::AnyKind;
use crate::store::{DeliveryFilter, State};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

type Action = Result<Redirect, Trouble>;

#[derive(Deserialize)]
pub struct Deliveries {
    lead: Option<Reference>,
    destination: Option<String>,
    form: Option<String>,
    state: Option<State>,
    as_of: Option<Timestamp>,
}

impl Deliveries {
    fn page(&self) -> String {
        self.lead
            .map_or_else(|| "/decisions".into(), |lead| format!("/leads/{lead}"))
    }

    async fn filter(&self, console: &Console) -> Result<DeliveryFilter, Trouble> {
        let leads = match self.lead {
            Some(lead) => vec![stored_lead(console, lead).await?.number],
            None => Vec::new(),
        };
        Ok(DeliveryFilter {
            state: self.state,
            clients: Vec::new(),
            form: self.form.clone().map(Name::from),
            destination: self.destination.clone().map(Name::from),
            leads,
            lead_id: None,
            as_of: self.as_of,
        })
    }
}

fn name_or_all(name: Option<String>) -> Phrase {
    name.map_or_else(|| phrase!("everything"), |name| (&Name::from(name)).into())
}

pub async fn retry(Posted(rows, click): Posted<Deliveries>) -> Action {
    let page = rows.page();
    let action = async move |console: Console| {
        let retried = deliveries::retry(&console.store, &rows.filter(&console).await?).await?;
        Ok(match rows.destination {
            Some(to) => Notice::queued(retried.queued, &to.into(), &console.setup.get()),
            None => Notice::new("done-queued", retried.queued, name_or_all(rows.form)),
        })
    };
    click.perform(&page, action).await
}

pub async fn cancel(Posted(rows, click): Posted<Deliveries>) -> Action {
    if rows.destination.is_none() && rows.form.is_none() {
        return Err(Trouble::bad_request(phrase!("nothing-is-named")));
    }
    let page = rows.page();
    let action = async move |console: Console| {
        let cancelled = deliveries::cancel(&console.store, rows.filter(&console).await?).await?;
        Ok(Notice::new(
            "done-cancelled",
            cancelled,
            name_or_all(rows.destination.or(rows.form)),
        ))
    };
    click.perform(&page, action).await
}

#[derive(Deserialize)]
pub struct Dismissal {
    kind: AnyKind,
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
        let dismissed = monitor::dismiss(&console.store, &kind, &subject, as_of).await?;
        let name = kind.heading(&subject, &TitlesOnly(&console.setup.get().config));
        Ok(Notice::new("done-dismissed", dismissed.into(), name))
    };
    click.perform("/", action).await
}

async fn apply(console: &Console, bulk: Bulk<'_>, lead: Reference) -> Result<u64, Trouble> {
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
        let to = destination.map_err(|error| Trouble::bad_request((&error).into()))?;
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

/// Kept requests, by the range of their numbers.
#[derive(Deserialize)]
pub struct Requests {
    form: Option<String>,
    after: Option<i64>,
    up_to: Option<Reference>,
    as_of: Option<Timestamp>,
    /// The form to accept them into, if not their URL's.
    into: Option<String>,
}

impl From<Requests> for Scope {
    fn from(shown: Requests) -> Self {
        Self {
            clients: Vec::new(),
            form: shown.form.map(Name::from),
            after: shown.after,
            up_to: shown.up_to,
            as_of: shown.as_of,
        }
    }
}

pub async fn accept(InPath(request): InPath, Posted(shown, click): Posted<Requests>) -> Action {
    let action = async move |console: Console| {
        let setup = console.setup.get();
        let target = Target::new(shown.into.map(Name::from).as_ref(), &setup.config)?;
        let kept = request.request(&console.store).await?;
        let kept = kept.ok_or_else(|| Trouble::new("no-such-request"))?;
        let mut report = Report::default();
        match accept::one(&console.store, &setup.config, &kept, target).await? {
            Outcome::Refused(cause) => {
                return Err(anyhow::Error::from(accept::refusal(kept.number, cause)).into());
            }
            outcome => report.add(kept.number, outcome),
        }
        Ok(Notice::of_report(&report))
    };
    click.perform("/decisions", action).await
}

pub async fn accept_many(Posted(shown, click): Posted<Requests>) -> Action {
    let action = async move |console: Console| {
        let setup = console.setup.get();
        let into = shown.into.clone().map(Name::from);
        let target = Target::new(into.as_ref(), &setup.config)?;
        let report = accept::many(&console.store, &setup.config, &shown.into(), target).await?;
        Ok(Notice::of_report(&report))
    };
    click.perform("/decisions", action).await
}

pub async fn remove(Posted(shown, click): Posted<Requests>) -> Action {
    let action = async move |console: Console| {
        let name = name_or_all(shown.form.clone());
        let setup = console.setup.get();
        let removed = kept::clear(&console.store, &setup.config, &shown.into()).await?;
        Ok(Notice::new("done-removed", removed, name))
    };
    click.perform("/decisions", action).await
}
