//! The admin port: `/metrics` and the console.

mod actions;
mod download;
mod guard;
mod pages;
mod render;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use jiff::Timestamp;

use self::guard::Guard;
use self::render::Trouble;
use crate::context::Context;
use crate::metrics::{self, Backlog};
use crate::spool::Spool;
use crate::store;
use crate::units::elapsed;

type Shared = State<Arc<Context>>;

pub fn router(context: Arc<Context>) -> Router {
    let stylesheet = async || {
        (
            [(header::CONTENT_TYPE, "text/css")],
            include_str!("console.css"),
        )
    };
    Router::new()
        .route("/", get(pages::overview))
        .route("/leads", get(pages::leads))
        .route("/leads/export", get(download::export))
        .route("/leads/{number}", get(pages::lead))
        .route("/leads/{number}/resend", post(actions::resend))
        .route("/erase", get(pages::erasure).post(actions::erase))
        .route("/retry", post(actions::retry))
        .route("/rejected", get(pages::rejected))
        .route("/rejected/{number}/accept", post(actions::accept))
        .route("/rejected/clear", post(actions::clear))
        .route("/console.css", get(stylesheet))
        .fallback(async || Trouble::new(StatusCode::NOT_FOUND, "There is no such page."))
        .layer(from_fn_with_state(
            Arc::new(Guard::new(context.clone())),
            guard::admit,
        ))
        .route("/metrics", get(scrape))
        .with_state(context)
}

/// The counters are served even when the store is away, which is when they are wanted most.
async fn scrape(State(context): Shared) -> Result<impl IntoResponse, Trouble> {
    let backlogs = tokio::time::timeout(Duration::from_secs(2), backlogs(&context))
        .await
        .ok()
        .and_then(Result::ok);
    let mut spooled = 0;
    if let Some(spool) = &context.intake.spool {
        let contents =
            tokio::time::timeout(Duration::from_secs(1), spool.blocking(Spool::contents));
        spooled = contents
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default()
            .leads;
    }
    let text = context
        .metrics
        .render(backlogs.as_deref(), spooled)
        .map_err(anyhow::Error::from)?;
    Ok(([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], text))
}

async fn backlogs(context: &Context) -> Result<Vec<Backlog>> {
    let store = &context.store;
    let setup = context.setup();
    let pending = store.count_deliveries(store::State::Pending).await?;
    let failed = store.count_deliveries(store::State::Failed).await?;
    let mut backlogs = Vec::new();
    for name in setup
        .destinations_in_use()
        .chain(pending.keys())
        .chain(failed.keys())
        .collect::<indexmap::IndexSet<_>>()
    {
        let oldest = if pending.contains_key(name) {
            store.oldest_pending(name).await?
        } else {
            None
        };
        let oldest = oldest
            .map(|since| elapsed(since, Timestamp::now()))
            .unwrap_or_default();
        backlogs.push(Backlog {
            destination: setup.destination_name(name),
            pending: pending.get(name).copied().unwrap_or(0),
            failed: failed.get(name).copied().unwrap_or(0),
            oldest_seconds: oldest.as_secs().try_into()?,
        });
    }
    Ok(backlogs)
}
