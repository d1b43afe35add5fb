//! The admin port: `/metrics` and the console.

mod actions;
mod add;
mod client;
mod controls;
mod decisions;
mod download;
mod erasure;
mod error;
mod guard;
mod leads;
mod memory;
mod once;
mod overview;
mod pager;
mod person;
mod problems;
mod query;
mod render;
mod report;
mod scrape;
mod session;
mod state;
mod wording;

use std::sync::Arc;

use axum::Router;
use axum::http::header;
use axum::middleware::{from_fn_with_state, map_response_with_state};
use axum::routing::{get, post};
use tower::ServiceExt;

use self::error::PageError;
use self::memory::Memory;
use self::session::Sessions;
use crate::metrics::Metrics;
use crate::monitor::Monitor;
use crate::setup::LiveSetup;
use crate::spool::Spool;
use crate::store::Store;

#[derive(Clone)]
pub struct Console {
    store: Arc<Store>,
    setup: LiveSetup,
    spool: Option<Arc<Spool>>,
    metrics: Arc<Metrics>,
    monitor: Arc<Monitor>,
    memory: Arc<Memory>,
    sessions: Arc<Sessions>,
}

impl Console {
    pub fn new(
        store: Arc<Store>,
        setup: LiveSetup,
        spool: Option<Arc<Spool>>,
        metrics: Arc<Metrics>,
        monitor: Arc<Monitor>,
    ) -> Self {
        Self {
            store,
            setup,
            spool,
            metrics,
            monitor,
            memory: Arc::default(),
            sessions: Arc::default(),
        }
    }
}

pub fn router(console: Console) -> Router {
    let stylesheet = async || {
        (
            [(header::CONTENT_TYPE, "text/css")],
            include_str!("console.css"),
        )
    };
    let routes = pages(&console)
        .layer(from_fn_with_state(console.clone(), session::require))
        .route("/sign-in", get(session::page).post(session::sign_in))
        .route("/sign-out", post(session::sign_out))
        .route("/console.css", get(stylesheet))
        .layer(from_fn_with_state(console.clone(), guard::protect))
        .route("/metrics", get(scrape::metrics))
        .layer(from_fn_with_state(console.clone(), session::attach))
        .with_state(console.clone());
    routes
        .clone()
        .fallback(move |request| routes.oneshot(guard::without_prefix(request, &console)))
}

/// What needs a session.
fn pages(console: &Console) -> Router<Console> {
    Router::new()
        .route("/history", get(overview::history))
        .route("/dismiss", post(actions::dismiss))
        .route("/leads", get(leads::list).post(leads::search))
        .route(
            "/leads/export",
            get(download::export).post(download::export),
        )
        .route("/leads/add", get(add::page).post(add::enter))
        .route("/leads/{lead}", get(leads::lead))
        .route("/leads/{lead}/person", get(erasure::preview_sender))
        .route("/leads/{lead}/resend", post(actions::resend))
        .route("/leads/{lead}/junk", post(actions::junk))
        .route("/leads/{lead}/release", post(actions::release))
        .route("/erase", get(erasure::preview).post(erasure::erase))
        .route("/person", get(person::page).post(person::find))
        .route("/person/export", post(person::export))
        .route("/report", get(report::page))
        .route("/retry", post(actions::retry))
        .route("/cancel", post(actions::cancel))
        .route("/decisions", get(decisions::page).post(decisions::decide))
        .route("/decisions/search", post(decisions::search))
        .route("/rejected", get(decisions::page))
        .layer(from_fn_with_state(
            console.clone(),
            guard::unless_store_hangs,
        ))
        // These show what the server knows when the store hangs.
        .route("/", get(overview::page))
        .route("/clients/{name}", get(client::of_client))
        .route("/forms/{name}", get(client::of_form))
        .fallback(async || PageError::new("no-such-page").not_found())
        .layer(map_response_with_state(console.clone(), render::show_error))
}
