//! The console's buttons. Each does what its command does, and redirects to say so.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::Redirect;
use serde::Deserialize;

use super::Shared;
use super::pages::Params;
use super::render::Trouble;
use crate::name::Name;
use crate::operations::{erase, rejected};
use crate::store::{DeliveryFilter, Stored};

type Action = Result<Redirect, Trouble>;

fn report(path: &str, done: &str, count: impl std::fmt::Display) -> Redirect {
    Redirect::to(&format!("{path}?done={done}&count={count}"))
}

#[derive(Deserialize)]
pub struct Retry {
    lead: Option<i64>,
    destination: Option<String>,
}

pub async fn retry(
    State(context): Shared,
    Form(Retry { lead, destination }): Form<Retry>,
) -> Action {
    let filter = DeliveryFilter {
        lead_number: lead,
        destination: destination.map(Name::from),
        ..DeliveryFilter::default()
    };
    let queued = context.store.retry(&filter).await?;
    Ok(report(
        &lead.map_or_else(|| "/rejected".into(), |number| format!("/leads/{number}")),
        "queued",
        queued,
    ))
}

#[derive(Deserialize)]
pub struct Resend {
    to: String,
}

pub async fn resend(
    State(context): Shared,
    Path(number): Path<i64>,
    Form(Resend { to }): Form<Resend>,
) -> Action {
    let to = context
        .setup()
        .destination(&to.into())
        .map_err(Trouble::bad_request)?
        .name
        .clone();
    Ok(report(
        &format!("/leads/{number}"),
        "queued",
        context.store.resend(&[number], &to).await?,
    ))
}

pub async fn erase(State(context): Shared, Form(params): Form<Params>) -> Action {
    context.drain_spool().await?;
    let plan = erase::plan(
        &context.store,
        &context.setup(),
        &params.target()?,
        params.form().as_ref(),
    )
    .await?;
    // In a task of its own, so that closing the tab does not stop it halfway.
    let erasure = tokio::spawn(async move {
        erase::carry_out(&context.store, &plan)
            .await
            .map(|()| plan.leads.len())
    });
    Ok(report(
        "/leads",
        "erased",
        erasure.await.map_err(anyhow::Error::from)??,
    ))
}

pub async fn accept(State(context): Shared, Path(number): Path<i64>) -> Action {
    let stored = rejected::accept(&context.store, &context.setup().config, number)
        .await
        .map_err(Trouble::bad_request)?;
    Ok(report(
        "/rejected",
        if stored == Stored::Accepted {
            "accepted"
        } else {
            "duplicate"
        },
        1,
    ))
}

pub async fn clear(State(context): Shared) -> Action {
    Ok(report(
        "/rejected",
        "cleared",
        context.store.clear_rejected(None).await?,
    ))
}
