//! `/readyz`: could a lead be stored now?

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::{Receiver, refusal};
use crate::operations::admission::Reason;

const PROBE_WITHIN: Duration = Duration::from_secs(2);
/// The route is public and a probe is a synced write, so callers share one.
const REUSE_FOR: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Readiness(Mutex<Option<(Instant, bool)>>);

pub(super) async fn answer(State(receiver): State<Arc<Receiver>>) -> Response {
    let mut last = receiver.readiness.0.lock().await;
    if last.is_none_or(|(at, _)| at.elapsed() > REUSE_FOR) {
        let is_ready = matches!(
            timeout(PROBE_WITHIN, receiver.context.store.probe()).await,
            Ok(Ok(()))
        );
        *last = Some((Instant::now(), is_ready));
    }
    match *last {
        Some((_, true)) => Json(json!({"status": "ready"})).into_response(),
        _ => refusal::response(Reason::Unavailable),
    }
}
