//! `/metrics`.

use std::time::Duration;

use anyhow::Result;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use indexmap::IndexSet;
use jiff::Timestamp;
use tokio::time::timeout;
use tower_sessions::Session;

use super::Console;
use super::session::is_signed_in;
use crate::config::Admin;
use crate::metrics::{self, Backlog};
use crate::spool::Spool;
use crate::store::{Health, Stop};
use crate::support::name::Name;
use crate::support::units::elapsed;

const READ_WITHIN: Duration = Duration::from_secs(2);

/// The counters are served even when the store is away, which is when they are wanted most.
pub async fn metrics(
    State(console): State<Console>,
    session: Session,
    headers: HeaderMap,
) -> Result<impl IntoResponse, StatusCode> {
    let admin = &console.setup.get().config.admin;
    let is_open = admin.passwords.is_none() && admin.metrics_token.is_none();
    if !is_open && !has_token(&headers, admin) && !is_signed_in(&session, admin).await {
        return Err(StatusCode::UNAUTHORIZED);
    }
    let backlogs = timeout(READ_WITHIN, backlogs(&console))
        .await
        .ok()
        .and_then(Result::ok);
    let mut spooled = 0;
    if let Some(spool) = &console.spool
        && let Ok(Ok(contents)) = timeout(READ_WITHIN, spool.blocking(Spool::contents)).await
    {
        spooled = contents.leads;
    }
    let problems = console.monitor.problems();
    let is_store_up = backlogs.is_some() && console.monitor.store_works();
    let text = console
        .metrics
        .render(backlogs.as_deref(), is_store_up, spooled, &problems);
    let text = text.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], text))
}

fn has_token(headers: &HeaderMap, admin: &Admin) -> bool {
    let given = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let both = given.zip(admin.metrics_token.as_ref());
    both.is_some_and(|((scheme, given), token)| {
        scheme.eq_ignore_ascii_case("bearer") && token.is(given)
    })
}

async fn backlogs(console: &Console) -> Result<Vec<Backlog>> {
    let setup = console.setup.get();
    let waiting = console.store.backlogs().await?;
    let health = console.store.health(&waiting).await?;
    let with_backlog = waiting.iter().filter_map(|it| it.stop.destination());
    let names: IndexSet<&Name> = setup.destinations_in_use().chain(with_backlog).collect();
    let mut backlogs = Vec::new();
    for name in names {
        let oldest = health.get(name).and_then(Health::oldest_pending);
        let age = oldest
            .map(|since| elapsed(since, Timestamp::now()))
            .unwrap_or_default();
        backlogs.push(Backlog {
            destination: setup.destination_name(name),
            pending: Stop::Pending(name.clone()).count_in(&waiting),
            failed: Stop::Failed(name.clone()).count_in(&waiting),
            oldest_seconds: age.as_secs().try_into()?,
        });
    }
    Ok(backlogs)
}
