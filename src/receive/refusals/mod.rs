//! Refusing a request. The sender gets a short code; the operator gets the cause, an alert and,
//! where it could be a lead, the request itself. Each of those is rationed, so forgeries stay
//! cheap.

mod diagnosis;
mod limits;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use bytes::Bytes;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use tokio::time::timeout;
use tracing::{debug, warn};

pub use self::limits::RefusalLimits;
use super::route::{Arrival, Receiver, error};
use crate::lead::peek_id;
use crate::problem::{Cause, Finding, Kind, Reason};
use crate::receive::verify::Unverified;
use crate::signature::Signature;
use crate::store::{Kept, RefusedRequest};
use crate::support::clock::Reading;
use crate::support::name::Name;

const KEEP_WITHIN: Duration = Duration::from_secs(8);
/// How long the store has before the spool is tried.
const HEAD_START: Duration = Duration::from_secs(3);

/// As much of a request as was read.
pub enum ReadSoFar {
    Nothing,
    Header(Signature),
    Body(Bytes),
    Whole(Unverified),
}

/// A refused request, and what can be told about it.
struct RefusedArrival<'a> {
    arrival: &'a Arrival,
    reason: Reason,
    read: ReadSoFar,
    /// The form, or the one name that all unknown forms share.
    bucket: Name,
    id: Option<String>,
    /// Whether its form's secret has signed it.
    genuine: bool,
    /// It is found only when it is needed, since that may hash the body for every form.
    cause: OnceLock<Cause>,
}

impl<'a> RefusedArrival<'a> {
    fn classify(arrival: &'a Arrival, reason: Reason, read: ReadSoFar) -> Self {
        let form = arrival.setup.config.forms.get(&arrival.form);
        let id = match &read {
            ReadSoFar::Body(body) | ReadSoFar::Whole(Unverified { body, .. }) => peek_id(body),
            ReadSoFar::Nothing | ReadSoFar::Header(_) => None,
        };
        let genuine =
            matches!(&read, ReadSoFar::Whole(request) if request.is_genuine(reason, form));
        Self {
            arrival,
            reason,
            bucket: form.map_or_else(Name::unknown_forms, |form| form.name.clone()),
            id,
            genuine,
            read,
            cause: OnceLock::new(),
        }
    }

    fn looks_like_a_lead(&self) -> bool {
        match &self.read {
            ReadSoFar::Header(signature) => signature.is_well_formed(),
            _ => self.genuine || self.id.is_some(),
        }
    }

    /// When OctaForms signed it, if it did.
    fn senders_time(&self) -> Option<Timestamp> {
        match &self.read {
            ReadSoFar::Whole(request) if self.genuine && !self.arrival.is_self_signed => {
                request.signature.signed_at()
            }
            _ => None,
        }
    }

    /// The request, if a corrected configuration could make a lead of it.
    fn worth_keeping(&self) -> Option<&Unverified> {
        let ReadSoFar::Whole(request) = &self.read else {
            return None;
        };
        let could_be_genuine = request.signature.is_well_formed() && self.id.is_some();
        let keeps_any = self.arrival.setup.config.keep_rejected() != Some(Duration::ZERO);
        (keeps_any && (self.genuine || could_be_genuine)).then_some(request)
    }
}

pub fn response(reason: Reason) -> Response {
    let status = match reason {
        Reason::UnknownForm => StatusCode::NOT_FOUND,
        Reason::TooSlow => StatusCode::REQUEST_TIMEOUT,
        Reason::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Reason::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::BAD_REQUEST,
    };
    let mut response = error(status, reason.code());
    let headers = response.headers_mut();
    if matches!(reason, Reason::TooSlow | Reason::TooLarge) {
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    if status == StatusCode::SERVICE_UNAVAILABLE {
        headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    response
}

impl Receiver {
    /// The future is boxed, because it is large and would be part of every good request's.
    pub(super) fn refuse<'a>(
        self: &'a Arc<Self>,
        arrival: &'a Arrival,
        reason: Reason,
        read: ReadSoFar,
    ) -> BoxFuture<'a, Response> {
        Box::pin(self.keep_and_answer(arrival, reason, read))
    }

    async fn keep_and_answer(
        self: &Arc<Self>,
        arrival: &Arrival,
        reason: Reason,
        read: ReadSoFar,
    ) -> Response {
        let refusal = RefusedArrival::classify(arrival, reason, read);
        if let Some(signed_at) = refusal.senders_time() {
            self.health.clock.hear_stale(signed_at, Reading::now());
        }
        if self.limits.may_log(&refusal.bucket, reason) {
            let cause = self.cause(&refusal).phrase().to_string();
            warn!(form = %arrival.form, reason = %reason.code(), cause, "refused a request");
        }
        let kept = self.keep(&refusal).await;
        self.count(&refusal, kept);
        let reason = reason.answer();
        let took = arrival.started.elapsed();
        self.metrics.answered(refusal.bucket, reason.code(), took);
        response(reason)
    }

    fn cause<'a>(&self, refusal: &'a RefusedArrival<'_>) -> &'a Cause {
        let RefusedArrival {
            arrival, reason, ..
        } = *refusal;
        refusal.cause.get_or_init(|| match &refusal.read {
            ReadSoFar::Whole(request) if refusal.genuine || self.limits.may_diagnose() => {
                request.diagnose(reason, &arrival.form, &arrival.setup.config)
            }
            _ => Cause::Plain(reason),
        })
    }

    /// A request that was not kept is a loss, if it could have been a lead.
    fn count(&self, refusal: &RefusedArrival<'_>, kept: Option<Kept>) {
        let bucket = &refusal.bucket;
        if kept != Some(Kept::Yes) {
            self.health.journal.count_refusal(bucket, refusal.reason);
        }
        if !refusal.looks_like_a_lead() {
            return;
        }
        // A later try is not counted again. Tries can be matched only by their bodies.
        if let ReadSoFar::Body(body) | ReadSoFar::Whole(Unverified { body, .. }) = &refusal.read
            && !self
                .health
                .journal
                .is_first_try((&refusal.arrival.form, refusal.reason, body))
        {
            return;
        }
        match kept {
            Some(Kept::Yes | Kept::Erased) => {}
            Some(Kept::BucketFull) => {
                self.health
                    .journal
                    .record(Kind::RejectedFull, bucket, Finding::RejectedFull);
            }
            None => {
                let finding = Finding::RefusedLost(refusal.reason);
                self.health
                    .journal
                    .record(Kind::RequestsRefused, bucket, finding);
            }
        }
    }

    /// Gives `None` if the request is not worth keeping, or neither store nor spool can keep it.
    async fn keep(self: &Arc<Self>, refusal: &RefusedArrival<'_>) -> Option<Kept> {
        let request = refusal.worth_keeping()?;
        if !refusal.genuine && !self.limits.may_keep_unverified(&refusal.bucket) {
            return Some(Kept::BucketFull);
        }
        let form = refusal.arrival.setup.config.forms.get(&refusal.bucket);
        let request = RefusedRequest {
            form: refusal.arrival.form.clone(),
            bucket: refusal.bucket.clone(),
            client: form.and_then(|form| form.client.clone()),
            id: refusal.id.clone(),
            verified: refusal.genuine,
            at: request.at,
            reason: refusal.reason,
            cause: self.cause(refusal).clone(),
            signature: request.signature.clone(),
            body: request.body.clone(),
        };
        // This runs in a task of its own, so that a client that hangs up cancels nothing.
        let keeping = timeout(KEEP_WITHIN, self.clone().keep_somewhere(request));
        tokio::spawn(keeping).await.ok()?.ok()?
    }

    async fn keep_somewhere(self: Arc<Self>, request: RefusedRequest) -> Option<Kept> {
        let buckets = self.setup.get().config.forms.len() + 1;
        if let Some(spool) = &self.health.spool {
            if self.health.store.works()
                && let Ok(Some(kept)) =
                    timeout(HEAD_START, self.keep_in_store(&request, buckets)).await
            {
                return Some(kept);
            }
            let _spooling = self.limits.spool_turn.lock().await;
            let request = request.clone();
            match spool
                .blocking(move |spool| spool.keep_request(&request, buckets))
                .await
            {
                Ok(kept) => return Some(kept),
                Err(error) => debug!("cannot spool a refused request: {error:#}"),
            }
        }
        self.keep_in_store(&request, buckets).await
    }

    async fn keep_in_store(&self, request: &RefusedRequest, buckets: usize) -> Option<Kept> {
        let _keeping = self.limits.store_turn.lock().await;
        let kept = self.store.keep_request(request, buckets).await;
        kept.inspect_err(|error| debug!("cannot keep a refused request: {error:#}"))
            .ok()
    }
}
