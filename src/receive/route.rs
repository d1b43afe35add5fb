//! The public port: webhooks and the two health checks, and nothing else.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{FromRequest, Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Serialize;
use serde_json::json;
use tracing::{debug, info};

use super::body::Buffers;
use super::dedupe::Deduplicator;
use super::proof::{self, ProbeKey};
use super::refusals::{self, ReadSoFar, RefusalLimits};
use super::verify::Signed;
use super::writer::Writer;
use crate::health::ServerHealth;
use crate::metrics::Metrics;
use crate::problem::{Finding, Kind, Reason};
use crate::setup::{LiveSetup, Setup};
use crate::signature;
use crate::store::{Store, Stored};
use crate::support::clock::Reading;
use crate::support::name::Name;

pub struct Receiver {
    pub(super) store: Arc<Store>,
    pub(super) setup: LiveSetup,
    pub(super) health: Arc<ServerHealth>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) buffers: Buffers,
    pub(super) limits: RefusalLimits,
    deduplicator: Deduplicator,
}

/// What is known of a request before its body.
pub(super) struct Arrival {
    /// The form's name as the configuration spells it, or as the URL does if it is unknown.
    pub(super) form: Name,
    pub(super) setup: Arc<Setup>,
    pub(super) started: Instant,
    /// It comes from `send`, so its time says nothing of the clock.
    pub(super) is_self_signed: bool,
}

impl Receiver {
    pub fn new(
        store: Arc<Store>,
        setup: LiveSetup,
        health: Arc<ServerHealth>,
        writer: Writer,
        metrics: Arc<Metrics>,
    ) -> Arc<Self> {
        let dedupe_ttl = setup.get().config.storage.dedupe_ttl;
        Arc::new(Self {
            deduplicator: Deduplicator::new(writer, health.clone(), dedupe_ttl),
            store,
            setup,
            health,
            metrics,
            buffers: Buffers::default(),
            limits: RefusalLimits::new(),
        })
    }

    pub fn router(self: Arc<Self>, probe_key: Arc<ProbeKey>) -> Router {
        Router::new()
            .route("/webhooks/{form}", post(receive))
            .route("/webhooks/{form}/", post(receive))
            .route("/healthz", get(async || Json(json!({"status": "alive"}))))
            .route("/readyz", get(readiness))
            .method_not_allowed_fallback(async || {
                error(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed")
            })
            .fallback(
                async move |receiver: State<Arc<Self>>, request: Request| match answer_probe(
                    &probe_key, &request,
                ) {
                    Some(answer) => answer.into_response(),
                    None => stray(receiver, request).await,
                },
            )
            .with_state(self)
    }
}

#[derive(Serialize)]
struct Answer<'a> {
    status: &'static str,
    id: &'a str,
}

async fn receive(
    State(receiver): State<Arc<Receiver>>,
    Signed {
        arrival,
        form,
        body,
    }: Signed,
) -> Response {
    let lead = match body.read(&form, arrival.setup.config.server.max_values) {
        Ok(lead) => lead,
        Err(reason) => {
            return receiver
                .refuse(&arrival, reason, ReadSoFar::Whole(body.request().clone()))
                .await;
        }
    };
    let journal = &receiver.health.journal;
    if body.shows_rotation() {
        let secrets_mark = form.secrets_fingerprint();
        let finding = Finding::Rotation { secrets_mark };
        journal.record(Kind::SecretRotation, &form.name, finding);
    } else if !lead.is_test {
        journal.end_rotation(&form.name);
    }
    let _unanswered = receiver.health.note_arrival(body.request().at);
    let id = lead.id.clone();
    let is_real = !lead.is_test && !arrival.is_self_signed;
    let status = match receiver.deduplicator.store_once(lead).await {
        Ok(Stored::Accepted) => {
            if is_real && let Some(signed_at) = body.request().signature.signed_at() {
                receiver
                    .health
                    .clock
                    .hear_new_lead(signed_at, Reading::now());
            }
            "accepted"
        }
        Ok(Stored::Duplicate) => "duplicate",
        Err(error) => {
            debug!(form = %form.name, id, "{error:#}");
            journal.miss(&form.name, id);
            return receiver
                .refuse(&arrival, Reason::Unavailable, ReadSoFar::Nothing)
                .await;
        }
    };
    journal.note_received(&form.name, &id);
    info!(form = %form.name, id, "{status}");
    receiver
        .metrics
        .answered(arrival.form, status, arrival.started.elapsed());
    Json(Answer { status, id: &id }).into_response()
}

async fn readiness(State(receiver): State<Arc<Receiver>>) -> Response {
    if receiver.health.is_ready() {
        Json(json!({"status": "ready"})).into_response()
    } else {
        refusals::response(Reason::Unavailable)
    }
}

/// The probe has no route, so that to a stranger its path is like any unknown one.
fn answer_probe(key: &ProbeKey, request: &Request) -> Option<String> {
    if request.method() != Method::POST || request.uri().path() != proof::PATH {
        return None;
    }
    key.answer(request.headers().get(proof::HEADER)?.to_str().ok()?)
}

/// A webhook sent to a mistyped path is refused as an unknown form, so that it is noticed.
async fn stray(State(receiver): State<Arc<Receiver>>, request: Request) -> Response {
    let is_webhook = request.method() == Method::POST
        && request.headers().contains_key(signature::HEADER)
        && request.uri().path() != proof::PATH;
    if is_webhook && let Err(refusal) = Signed::from_request(request, &receiver).await {
        return refusal;
    }
    error(StatusCode::NOT_FOUND, "not_found")
}

pub(super) fn error(status: StatusCode, code: &str) -> Response {
    (status, Json(json!({"error": code}))).into_response()
}
