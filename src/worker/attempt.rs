//! One attempt at one delivery, from the claim to what is to be recorded.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use crate::context::Context;
use crate::destination::{Destination, Failure, Message, Progress, Receipt, Remedy};
use crate::retry::Backoff;
use crate::store::{Attempt, Claimed, Finished, State};
use crate::units::elapsed;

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
    pub context: Arc<Context>,
    pub destination: Arc<Destination>,
    pub claimed: Claimed,
}

pub fn backoff_for(remedy: Remedy, usual: Backoff) -> Backoff {
    if remedy == Remedy::Operator {
        usual.slowed()
    } else {
        usual
    }
}

impl Job {
    pub async fn run(self, abandon: CancellationToken) -> Done {
        let at = Timestamp::now();
        let started = Instant::now();
        let result = abandon
            .run_until_cancelled(surviving_a_panic(self.deliver()))
            .await;
        let Verdict {
            state,
            wait,
            setback,
            receipt,
        } = self.judge(result);

        let Claimed {
            lead,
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
        self.context.metrics.attempted(destination, outcome, took);
        match state {
            State::Delivered | State::Skipped => {
                debug!(%destination, form = %lead.form, outcome, "attempt done")
            }
            State::Pending | State::Failed => {
                warn!(
                    %destination,
                    form = %lead.form,
                    attempt = number,
                    outcome,
                    error = receipt.summary,
                    "attempt failed"
                );
            }
        }
        let Receipt {
            summary,
            reply,
            retry_after,
        } = receipt;
        let duration_ms = took.as_millis().try_into().unwrap_or(i64::MAX);
        let attempt = Attempt {
            number: *number,
            at,
            duration_ms,
            outcome: outcome.into(),
            summary,
            reply,
        };
        Done {
            finished: Finished {
                lead: lead.number,
                token: *token,
                state,
                wait,
                attempt,
            },
            setback,
            retry_after,
        }
    }

    /// `result` is `None` if a shutdown cut the attempt short.
    fn judge(&self, result: Option<Result<Option<Receipt>, Failure>>) -> Verdict {
        let failure = match result {
            None => return Verdict::new(State::Pending, Receipt::new("interrupted by a shutdown")),
            Some(Ok(None)) => return Verdict::new(State::Skipped, Receipt::new("`when` is false")),
            Some(Ok(Some(receipt))) => return Verdict::new(State::Delivered, receipt),
            Some(Err(failure)) => failure,
        };
        let mut verdict = Verdict::new(State::Failed, failure.receipt);
        if failure.remedy != Remedy::GiveUp {
            verdict.setback = Some(failure.remedy);
            if let Some(wait) = self.next_wait(failure.remedy) {
                verdict.state = State::Pending;
                verdict.wait = wait;
            }
        }
        verdict
    }

    /// `None` when the lead is skipped.
    async fn deliver(&self) -> Result<Option<Receipt>, Failure> {
        let Claimed {
            lead: stored,
            round,
            ..
        } = &self.claimed;
        let lead = stored
            .parse(&self.context.setup().config)
            .map_err(|error| Failure::permanent(error.to_string()))?;
        if !self.destination.wants(&lead)? {
            return Ok(None);
        }
        let message = Message {
            progress: Some(self),
            ..Message::of_lead(&lead, &stored.body, &self.destination.name, *round)
        };
        self.destination.send(&message).await.map(Some)
    }

    /// `None` once it is time to give up. The last attempt falls on that deadline.
    fn next_wait(&self, remedy: Remedy) -> Option<Duration> {
        let settings = self.destination.delivery;
        let left = settings
            .give_up_after
            .checked_sub(elapsed(self.claimed.queued_at, Timestamp::now()))?;
        let failures = self.claimed.attempt.try_into().unwrap_or(u32::MAX);
        Some(
            backoff_for(remedy, settings.backoff)
                .delay(failures, fastrand::f64())
                .min(left + Duration::from_millis(1)),
        )
    }
}

impl Progress for Job {
    fn saved(&self) -> Option<&str> {
        self.claimed.progress.as_deref()
    }

    fn save(&self, progress: String) -> BoxFuture<'_, anyhow::Result<()>> {
        let store = &self.context.store;
        let Claimed { lead, token, .. } = &self.claimed;
        Box::pin(async move {
            store
                .save_progress(&self.destination.name, lead.number, *token, &progress)
                .await
        })
    }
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
    use crate::name::Name;
    use crate::setup::Setup;
    use crate::store::{Store, StoredLead};

    #[tokio::test]
    async fn a_panic_is_a_failed_attempt() {
        let sources = Sources::new(Some("/dev/null".into()));
        let setup = Setup::load(&sources, &FilesRead::default()).unwrap();
        let destination = Arc::new(Destination::panicking(setup.config.delivery));
        let store = Arc::new(Store::create(&Location::Memory).await.unwrap());
        let context = Arc::new(Context::new(setup, store, tokio::sync::mpsc::channel(1).0));
        let lead = StoredLead {
            number: 1,
            form: Name::new("contact"),
            received_at: Timestamp::now(),
            body: br#"{"id":"1"}"#.to_vec(),
        };
        let claimed = Claimed {
            lead,
            token: 1,
            attempt: 1,
            round: 0,
            queued_at: Timestamp::now(),
            progress: None,
        };
        let job = Job {
            context,
            destination,
            claimed,
        };

        let done = job.run(CancellationToken::new()).await;
        assert_eq!(done.finished.state, State::Pending);
        assert_eq!(done.setback, Some(Remedy::Wait));
        assert!(done.finished.wait > Duration::ZERO);
        assert!(done.finished.attempt.summary.contains("panicked"));
    }
}
