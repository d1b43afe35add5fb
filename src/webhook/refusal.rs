//! Refusing a request. The sender gets a short code; the operator gets the cause, an alert and,
//! where it could be a lead, the request itself. Each of those is rationed, so forgeries stay cheap.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use jiff::Timestamp;
use tracing::warn;

use super::{Arrival, Receiver, error};
use crate::alert::Kind;
use crate::lead::peek_id;
use crate::name::Name;
use crate::operations::admission::{Reason, Unverified};
use crate::rate::Allowance;
use crate::signature::Signature;
use crate::store::{Kept, NewRejected, RefusalCount};

/// A burst of 100 leads, each tried four times.
const UNVERIFIED_WRITES: Allowance = Allowance::new(400, Duration::from_millis(100));
const LOG_LINES: Allowance = Allowance::new(5, Duration::from_secs(10));
const DIAGNOSES: Allowance = Allowance::new(400, Duration::from_millis(100));
const KEEP_WITHIN: Duration = Duration::from_secs(8);

/// As much of a request as was read.
pub enum Evidence {
    None,
    Header(Signature),
    Body(Bytes),
    Whole(Unverified),
}

#[derive(Default)]
pub struct Refusals {
    ledger: Mutex<Ledger>,
    /// Refusals queue here and not at the store, so a real lead waits behind one at most.
    turn: tokio::sync::Mutex<()>,
}

/// Keyed by bucket: a configured form, or the one name for all others.
#[derive(Default)]
struct Ledger {
    writes: HashMap<Name, Allowance>,
    log_lines: HashMap<(Name, Reason), Allowance>,
    diagnoses: Option<Allowance>,
    unsaved_counts: HashMap<(Name, Reason), i64>,
}

pub fn response(reason: Reason) -> Response {
    let (status, extra) = match reason {
        Reason::UnknownForm => (StatusCode::NOT_FOUND, None),
        Reason::TooSlow => (
            StatusCode::REQUEST_TIMEOUT,
            Some((header::CONNECTION, "close")),
        ),
        Reason::TooLarge => (
            StatusCode::PAYLOAD_TOO_LARGE,
            Some((header::CONNECTION, "close")),
        ),
        Reason::Unavailable => (
            StatusCode::SERVICE_UNAVAILABLE,
            Some((header::RETRY_AFTER, "1")),
        ),
        _ => (StatusCode::BAD_REQUEST, None),
    };
    let mut response = error(status, reason.code());
    response
        .headers_mut()
        .extend(extra.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl Receiver {
    pub(super) async fn refuse(
        self: &Arc<Self>,
        arrival: &Arrival,
        reason: Reason,
        evidence: Evidence,
    ) -> Response {
        let config = &arrival.setup.config;
        let now = Instant::now();
        let form = config.forms.get(&arrival.form);
        let bucket = form.map_or_else(Name::unknown_forms, |form| form.name.clone());
        let (request, id, has_good_header) = match &evidence {
            Evidence::None => (None, None, false),
            Evidence::Header(signature) => (None, None, signature.is_well_formed()),
            Evidence::Body(body) => (None, peek_id(body), false),
            Evidence::Whole(request) => (
                Some(request),
                peek_id(&request.body),
                request.signature.is_well_formed(),
            ),
        };
        let genuine = request.is_some_and(|request| request.is_genuine(reason, form));
        let looks_like_a_lead = genuine || id.is_some() || (request.is_none() && has_good_header);
        let cause = LazyLock::new(|| {
            let affordable = |_: &&Unverified| {
                genuine || self.ledger().diagnoses.get_or_insert(DIAGNOSES).take(now)
            };
            request.filter(affordable).map_or_else(
                || reason.cause().into(),
                |request| request.diagnose(reason, &arrival.form, config),
            )
        });

        if self
            .ledger()
            .log_lines
            .entry((bucket.clone(), reason))
            .or_insert(LOG_LINES)
            .take(now)
        {
            warn!(form = %arrival.form, reason = %reason.code(), cause = *cause, "refused a request");
        }
        if looks_like_a_lead {
            self.context.alert(Kind::RequestsRefused, &bucket, || {
                format!(
                    "Requests for form {bucket} are being refused ({}): {}.",
                    reason.code(),
                    *cause
                )
            });
        }
        let worth_keeping = (genuine || (has_good_header && id.is_some()))
            && !config.storage.keep_rejected.is_zero();
        let kept = match request.filter(|_| worth_keeping).cloned() {
            None => false,
            Some(_)
                if !genuine
                    && !self
                        .ledger()
                        .writes
                        .entry(bucket.clone())
                        .or_insert(UNVERIFIED_WRITES)
                        .take(now) =>
            {
                self.report_full(&bucket);
                false
            }
            Some(Unverified {
                signature,
                body,
                at,
            }) => {
                let form = arrival.form.clone();
                let bucket = bucket.clone();
                let reason = reason.code();
                let cause = cause.clone();
                self.keep(NewRejected {
                    form,
                    bucket,
                    id,
                    verified: genuine,
                    at,
                    reason,
                    cause,
                    signature,
                    body,
                })
                .await
            }
        };
        if !kept {
            *self
                .ledger()
                .unsaved_counts
                .entry((bucket.clone(), reason))
                .or_default() += 1;
        }
        self.context
            .metrics
            .answered(bucket, reason.code(), arrival.started.elapsed());
        response(reason)
    }

    async fn keep(self: &Arc<Self>, request: NewRejected) -> bool {
        // In a task of its own, so that a client that hangs up cancels nothing.
        let receiver = self.clone();
        let keep = tokio::spawn(tokio::time::timeout(KEEP_WITHIN, async move {
            let _turn = receiver.refusals.turn.lock().await;
            let kept = receiver.context.store.keep_rejected(&request).await;
            match &kept {
                Ok(Kept::BucketFull) => receiver.report_full(&request.bucket),
                Err(error) => receiver.context.store_failed(error),
                Ok(Kept::Yes | Kept::Erased) => {}
            }
            matches!(kept, Ok(Kept::Yes))
        }));
        matches!(keep.await, Ok(Ok(true)))
    }

    fn report_full(&self, bucket: &Name) {
        self.context.alert(Kind::RejectedFull, bucket, || {
            format!(
                "Too many unverified requests came for form {bucket}, so new ones are dropped and cannot be recovered. \
                 Correct the secret, or make room with `rejected clear`."
            )
        });
    }

    /// Moves the counts of refusals that were not kept into the store, once a second.
    pub async fn save_refusal_counts(self: Arc<Self>) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let mut unsaved: Vec<_> = self.ledger().unsaved_counts.drain().collect();
            unsaved.sort_by(|((a, why_a), _), ((b, why_b), _)| {
                (a.key(), why_a).cmp(&(b.key(), why_b))
            });
            let last_at = Timestamp::now();
            let row = |((form, reason), count): &((Name, Reason), i64)| RefusalCount {
                form: form.clone(),
                reason: reason.code().into(),
                count: *count,
                last_at,
            };
            let rows: Vec<RefusalCount> = unsaved.iter().map(row).collect();
            if !rows.is_empty() && self.context.store.add_refusal_counts(&rows).await.is_err() {
                for (key, count) in unsaved {
                    *self.ledger().unsaved_counts.entry(key).or_default() += count;
                }
            }
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.refusals
            .ledger
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
