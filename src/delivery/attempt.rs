//! One attempt at one delivery, from the claim to what is to be recorded.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, debug, error_span, warn};

use super::Deliverer;
use super::pattern::Pattern;
use crate::destination::{Destination, Failure, Letter, Message, Progress, Receipt, Remedy};
use crate::store::{Attempt, Claimed, Finished, State};
use crate::support::backoff::Backoff;
use crate::support::units::elapsed;

const OUTCOME_UNKNOWN: &str =
    "the outcome is unknown: the message may have arrived, so it is not sent again";

pub struct Done {
    pub finished: Finished,
    /// Set if the attempt failed in a way that may be the destination's trouble and not the lead's.
    pub setback: Option<Remedy>,
    pub retry_after: Option<Duration>,
}

struct Verdict {
    state: State,
    wait: Duration,
    setback: Option<Remedy>,
    receipt: Receipt,
}

impl Verdict {
    fn new(state: State, receipt: Receipt) -> Self {
        Self {
            state,
            wait: Duration::ZERO,
            setback: None,
            receipt,
        }
    }
}

pub struct Job {
    pub deliverer: Arc<Deliverer>,
    pub destination: Arc<Destination>,
    pub pattern: Arc<Mutex<Pattern>>,
    pub claimed: Claimed,
    /// What this attempt saved last, which outlasts its timeout.
    pub new_progress: Mutex<Option<String>>,
}

pub fn backoff_for(remedy: Remedy, usual: Backoff) -> Backoff {
    if remedy == Remedy::Operator {
        usual.slowed()
    } else {
        usual
    }
}

impl Job {
    pub async fn run(mut self, abandon: CancellationToken) -> Done {
        // At the highest level, so that no RUST_LOG leaves a warning without it.
        let span = error_span!("attempt", lead = self.claimed.id);
        let body = self.claimed.body.take();
        self.attempt(body, abandon).instrument(span).await
    }

    async fn attempt(&self, body: Option<Vec<u8>>, abandon: CancellationToken) -> Done {
        let at = Timestamp::now();
        let started = Instant::now();
        let result = abandon
            .run_until_cancelled(surviving_a_panic(self.deliver(body)))
            .await;
        let is_unwanted = matches!(result, Some(Ok(None)));
        let Verdict {
            state,
            wait,
            setback,
            receipt,
        } = self.judge(result);

        let Claimed {
            lead,
            form,
            token,
            attempt: number,
            ..
        } = &self.claimed;
        let destination = &self.destination.name;
        let took = started.elapsed();
        let outcome = if state == State::Pending {
            "retry"
        } else {
            state.as_str()
        };
        self.deliverer.metrics.attempted(destination, outcome, took);
        match state {
            State::Delivered | State::Skipped => {
                debug!(%destination, %form, outcome, "attempt done")
            }
            _ => {
                warn!(
                    %destination,
                    %form,
                    attempt = number,
                    outcome,
                    error = receipt.summary.to_string(),
                    "attempt failed"
                );
            }
        }
        let Receipt {
            summary,
            reply,
            retry_after,
            dead,
            ..
        } = receipt;
        for recipient in dead {
            self.deliverer
                .journal
                .recipient_refused(destination, &recipient);
        }
        let duration_ms = took.as_millis().try_into().unwrap_or(i64::MAX);
        let attempt = Attempt {
            number: *number,
            at,
            duration_ms,
            outcome: outcome.into(),
            summary: summary.to_string(),
            reply,
        };
        Done {
            finished: Finished {
                lead: *lead,
                token: *token,
                state,
                is_unwanted,
                wait,
                attempt,
            },
            setback,
            retry_after,
        }
    }

    /// `result` is `None` if a shutdown cut the attempt short.
    fn judge(&self, result: Option<Result<Option<Receipt>, Failure>>) -> Verdict {
        let mut failure = match result {
            None | Some(Err(_)) if self.must_not_repeat() => {
                warn!(destination = %self.destination.name, "{OUTCOME_UNKNOWN}");
                let failure = result.and_then(Result::err);
                let cause = failure.map(|failure| failure.receipt.summary.to_string());
                let receipt = Receipt::new(OUTCOME_UNKNOWN).with_reply(cause.unwrap_or_default());
                return Verdict::new(State::Skipped, receipt);
            }
            None => return Verdict::new(State::Pending, Receipt::new("interrupted by a shutdown")),
            Some(Ok(None)) => return Verdict::new(State::Skipped, Receipt::new("`when` is false")),
            Some(Ok(Some(receipt))) if receipt.is_skipped => {
                return Verdict::new(State::Skipped, receipt);
            }
            Some(Ok(Some(receipt))) => {
                self.pattern.lock().succeeded();
                return Verdict::new(State::Delivered, receipt);
            }
            Some(Err(failure)) => failure,
        };
        if failure.remedy == Remedy::GiveUp
            && self
                .pattern
                .lock()
                .spares(self.claimed.lead, &failure.receipt.summary.to_string())
        {
            failure.remedy = Remedy::Operator;
            failure.receipt.summary = failure
                .receipt
                .summary
                .and("several leads have failed like this, so the rest wait".into());
        }
        let mut verdict = Verdict::new(State::Failed, failure.receipt);
        if failure.remedy == Remedy::GiveUp {
            // The trouble is this lead's own, so the others have nothing to wait for.
            verdict.receipt.retry_after = None;
        } else {
            // That a process was killed says nothing of the destination.
            verdict.setback = Some(failure.remedy).filter(|_| !self.claimed.is_cut_off);
            if let Some(wait) = self.next_wait(failure.remedy) {
                verdict.state = State::Pending;
                verdict.wait = wait;
            }
        }
        verdict
    }

    fn must_not_repeat(&self) -> bool {
        let new_progress = self.new_progress.lock();
        let progress = new_progress.as_deref().or(self.saved());
        progress.is_some_and(|progress| self.destination.must_not_repeat(progress))
    }

    /// `None` when the lead is skipped.
    async fn deliver(&self, body: Option<Vec<u8>>) -> Result<Option<Receipt>, Failure> {
        let claimed = &self.claimed;
        if claimed.is_cut_off || self.must_not_repeat() {
            return Err(Failure::retry(
                "the attempt was cut off: its server stopped or stalled",
            ));
        }
        let body = match body {
            Some(body) => body,
            None => self.read_body().await?,
        };
        let letter = Letter::new(
            &self.deliverer.setup.get().config,
            &claimed.form,
            claimed.id.clone(),
            claimed.received_at,
            body.into(),
        );
        let message = Message::of_lead(letter, &self.destination.name, claimed.round);
        if !self.destination.wants(&message)? {
            return Ok(None);
        }
        self.destination.send(message, Some(self)).await.map(Some)
    }

    async fn read_body(&self) -> Result<Vec<u8>, Failure> {
        match self.deliverer.store.lead(self.claimed.lead).await {
            Ok(Some(stored)) => Ok(stored.body),
            Ok(None) => Err(Failure::permanent("the lead was erased meanwhile")),
            Err(error) => Err(Failure::retry(format!("cannot read the lead: {error:#}"))),
        }
    }

    /// `None` once it is time to give up.
    fn next_wait(&self, remedy: Remedy) -> Option<Duration> {
        let settings = self.destination.delivery;
        let age = elapsed(self.claimed.queued_at, Timestamp::now());
        let failures = self.claimed.tries.try_into().unwrap_or(u32::MAX);
        backoff_for(remedy, settings.backoff).next_wait(
            failures,
            age,
            settings.give_up_after,
            fastrand::f64(),
        )
    }
}

impl Progress for Job {
    fn saved(&self) -> Option<&str> {
        self.claimed.progress.as_deref()
    }

    fn save(&self, progress: String) -> BoxFuture<'_, Result<(), Failure>> {
        let Claimed { lead, token, .. } = self.claimed;
        Box::pin(async move {
            let saving =
                self.deliverer
                    .store
                    .save_progress(&self.destination.name, lead, token, &progress);
            saving.await.map_err(cannot_save)?;
            *self.new_progress.lock() = Some(progress);
            Ok(())
        })
    }

    fn may_confirm(&self, address: String) -> BoxFuture<'_, Result<bool, Failure>> {
        Box::pin(async move {
            let rationing = self.deliverer.store.ration_confirmation(
                &self.destination.name,
                &self.claimed,
                &address,
                Timestamp::now(),
            );
            rationing.await.map_err(cannot_save)
        })
    }
}

fn cannot_save(error: anyhow::Error) -> Failure {
    Failure::retry(format!("cannot save progress: {error:#}"))
}

/// A panic is a failed attempt: it must not take the lane, and with it the process, down.
async fn surviving_a_panic<T>(
    attempt: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    match AssertUnwindSafe(attempt).catch_unwind().await {
        Ok(result) => result,
        Err(_) => Err(Failure::retry("the attempt panicked; please report this")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{FilesRead, Location, Sources};
    use crate::setup::Setup;
    use crate::store::Store;
    use crate::support::name::Name;

    #[tokio::test]
    async fn a_panic_is_a_failed_attempt() {
        let sources = Sources::new(Some("/dev/null".into()));
        let setup = Setup::load(&sources, &FilesRead::default(), None).unwrap();
        let destination = Arc::new(Destination::panicking(setup.config.delivery));
        let store = Store::new(&Location::Memory).unwrap();
        let deliverer = Arc::new(Deliverer {
            store: Arc::new(store),
            setup: crate::setup::LiveSetup::new(setup).0,
            metrics: Arc::new(crate::metrics::Metrics::new()),
            journal: Arc::default(),
        });
        let claimed = Claimed {
            lead: 1,
            form: Name::new("contact"),
            id: "1".into(),
            received_at: Timestamp::now(),
            body: Some(br#"{"id":"1"}"#.to_vec()),
            token: 1,
            is_cut_off: false,
            attempt: 1,
            tries: 1,
            round: 0,
            queued_at: Timestamp::now(),
            progress: None,
        };
        let job = Job {
            deliverer,
            destination,
            pattern: Arc::default(),
            claimed,
            new_progress: Mutex::default(),
        };

        let done = job.run(CancellationToken::new()).await;
        assert_eq!(done.finished.state, State::Pending);
        assert_eq!(done.setback, Some(Remedy::Wait));
        assert!(done.finished.wait > Duration::ZERO);
        assert!(done.finished.attempt.summary.contains("panicked"));
    }
}
