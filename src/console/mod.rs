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
mod problems;
mod query;
mod render;
mod report;
mod scrape;
mod state;
mod wording;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header;
use axum::middleware::{from_fn_with_state, map_response_with_state};
use axum::routing::{get, post};

use self::error::PageError;
use self::guard::Guard;
use self::memory::Memory;
use crate::metrics::Metrics;
use crate::monitor::Monitor;
use crate::setup::LiveSetup;
use crate::spool::Spool;
use crate::store::Store;

/// A confirmation lists each lead, and this is room for millions.
const ERASURE_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Console {
    store: Arc<Store>,
    setup: LiveSetup,
    spool: Option<Arc<Spool>>,
    metrics: Arc<Metrics>,
    monitor: Arc<Monitor>,
    memory: Arc<Memory>,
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
        }
    }
}

pub fn router(console: Console) -> Router {
    let guard = Arc::new(Guard::new(console.setup.clone()));
    let stylesheet = async || {
        (
            [(header::CONTENT_TYPE, "text/css")],
            include_str!("console.css"),
        )
    };
    Router::new()
        .route("/", get(overview::page))
        .route("/history", get(overview::history))
        .route("/clients/{name}", get(client::of_client))
        .route("/forms/{name}", get(client::of_form))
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
        .route(
            "/erase",
            get(erasure::preview)
                .post(erasure::erase)
                .layer(DefaultBodyLimit::max(ERASURE_BYTES)),
        )
        .route("/report", get(report::page))
        .route("/retry", post(actions::retry))
        .route("/cancel", post(actions::cancel))
        .route("/decisions", get(decisions::page).post(decisions::decide))
        .route("/decisions/search", post(decisions::search))
        .route("/rejected", get(decisions::page))
        .route("/console.css", get(stylesheet))
        .fallback(async || PageError::new("no-such-page").not_found())
        .layer(map_response_with_state(console.clone(), render::show_error))
        .layer(from_fn_with_state(guard, guard::admit))
        .route("/metrics", get(scrape::metrics))
        .with_state(console)
}
