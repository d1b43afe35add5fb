//! One attempt at one delivery, from the claim to how it ended.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span, debug, error_span, info, warn};

use super::retry::{Decision, Ending, Tried};
use super::{Deliverer, confirmations};
use crate::adoption::adopt_leads;
use crate::destination::{Destination, Failure, Message, OutgoingLead, Progress, Receipt};
use crate::metrics::Metrics;
use crate::store::{Attempt, AttemptOutcome, Claimed, Finished, StoredLead};
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::phrase;

pub struct RunningAttempt {
    deliverer: Arc<Deliverer>,
    destination: Arc<Destination>,
    claimed: Claimed,
    /// What this attempt saved last, which outlasts its timeout.
    new_progress: Mutex<Option<String>>,
}

/// An attempt that did not fail at the destination.
enum Done {
    Sent(Receipt),
    /// `when` is false for this lead.
    Unwanted,
    /// The destination has become another client's.
    Barred,
}

/// An attempt that waits for the retry policy's decision.
pub struct EndedAttempt {
    pub destination: Arc<Destination>,
    pub tried: Tried,
    claimed: Claimed,
    receipt: Receipt,
    is_unwanted: bool,
    at: Timestamp,
    took: Duration,
    span: Span,
}

impl EndedAttempt {
    /// Logs and counts the attempt, and returns what is to be stored.
    pub fn conclude(self, decision: &Decision, metrics: &Metrics) -> Finished {
        let _entered = self.span.enter();
        let destination = &self.destination.name;
        let form = &self.claimed.form;
        let outcome = decision.outcome.as_str();
        let mut summary = self.receipt.summary;
        if decision.is_spared {
            summary = summary.and(phrase!("queue-spared"));
        }
        metrics.attempted(destination, outcome, self.took);
        if decision.outcome.is_error() {
            warn!(
                %destination,
                %form,
                attempt = self.claimed.attempt,
                outcome,
                error = summary.to_string(),
                "attempt failed"
            );
        } else if self.tried.ending == Ending::Unknown {
            warn!(%destination, "{summary}");
        } else if decision.outcome == AttemptOutcome::Delivered {
            info!(parent: None, %form, id = self.claimed.id, %destination, "delivered");
        } else {
            debug!(%destination, %form, outcome, "attempt done");
        }
        Finished {
            lead: self.claimed.lead,
            id: self.claimed.id.clone(),
            token: self.claimed.token,
            round: self.claimed.round,
            is_unwanted: self.is_unwanted,
            wait: decision.wait,
            attempt: Attempt {
                number: self.claimed.attempt,
                at: self.at,
                duration_ms: self.took.as_millis().try_into().unwrap_or(i64::MAX),
                outcome: decision.outcome,
                summary,
                reply: self.receipt.reply,
                trace: self.receipt.trace.map(|trace| *trace),
            },
        }
    }
}

impl RunningAttempt {
    pub fn new(deliverer: Arc<Deliverer>, destination: Arc<Destination>, claimed: Claimed) -> Self {
        Self {
            deliverer,
            destination,
            claimed,
            new_progress: Mutex::default(),
        }
    }

    pub async fn run(mut self, abandon: CancellationToken) -> EndedAttempt {
        // At the highest level, so that no RUST_LOG leaves a warning without it.
        let span = error_span!("attempt", lead = self.claimed.id);
        // The store has the form's key, and the log is to have its name.
        self.claimed.form = self
            .deliverer
            .setup
            .get()
            .config
            .form_name(&self.claimed.form);
        let body = self.claimed.body.take();
        let at = Timestamp::now();
        let began = Instant::now();
        // Boxed, or each wrapper below would copy this large future.
        let delivering = Box::pin(self.deliver(body));
        let result = abandon
            .run_until_cancelled(surviving_a_panic(delivering))
            .instrument(span.clone())
            .await;
        let is_unwanted = matches!(result, Some(Ok(Done::Unwanted)));
        let (ending, receipt) = self.ending(result);
        for recipient in &receipt.dead {
            let _entered = span.enter();
            let journal = &self.deliverer.journal;
            journal.recipient_refused(&self.destination.name, recipient);
        }
        EndedAttempt {
            tried: Tried {
                lead: self.claimed.lead,
                tries: self.claimed.tries.try_into().unwrap_or(u32::MAX),
                age: elapsed(self.claimed.queued_at, Timestamp::now()),
                began,
                ending,
                retry_after: receipt.retry_after,
            },
            destination: self.destination,
            claimed: self.claimed,
            receipt,
            is_unwanted,
            at,
            took: began.elapsed(),
            span,
        }
    }

    /// `result` is `None` if a shutdown cut the attempt short.
    fn ending(&self, result: Option<Result<Done, Failure>>) -> (Ending, Receipt) {
        match result {
            None | Some(Err(_)) if self.must_not_repeat() => {
                let failure = result.and_then(Result::err);
                let cause = failure.map(|failure| failure.receipt.summary.to_string());
                let receipt = Receipt::new(phrase!("queue-outcome-unknown"));
                (
                    Ending::Unknown,
                    receipt.with_reply(cause.unwrap_or_default()),
                )
            }
            None => (
                Ending::Interrupted,
                Receipt::new(phrase!("queue-interrupted")),
            ),
            Some(Ok(Done::Barred)) => (Ending::Barred, Receipt::new(phrase!("queue-barred"))),
            Some(Ok(Done::Unwanted)) => (Ending::Skipped, Receipt::new(phrase!("queue-unwanted"))),
            Some(Ok(Done::Sent(receipt))) if receipt.is_skipped => (Ending::Skipped, receipt),
            Some(Ok(Done::Sent(receipt))) => (Ending::Delivered, receipt),
            Some(Err(failure)) if self.claimed.is_cut_off => (Ending::CutOff, failure.receipt),
            Some(Err(Failure { remedy, receipt })) => {
                (Ending::Failed(remedy, receipt.summary.clone()), receipt)
            }
        }
    }

    fn must_not_repeat(&self) -> bool {
        let new_progress = self.new_progress.lock();
        let progress = new_progress.as_deref().or(self.saved());
        progress.is_some_and(|progress| self.destination.must_not_repeat(progress))
    }

    async fn deliver(&self, body: Option<Vec<u8>>) -> Result<Done, Failure> {
        let claimed = &self.claimed;
        if claimed.is_cut_off || self.must_not_repeat() {
            return Err(Failure::retry(phrase!("queue-cut-off")));
        }
        let client = self.client().await?;
        if !self.destination.is_open_to(client.as_ref()) {
            return Ok(Done::Barred);
        }
        let body = match body {
            Some(body) => body,
            None => self.read_lead().await?.body,
        };
        let outgoing = OutgoingLead::new(
            &self.deliverer.setup.get().config,
            &claimed.form,
            client.as_ref(),
            claimed.id.clone(),
            claimed.received_at,
            body.into(),
        );
        let message = Message::of_lead(outgoing, &self.destination.name, claimed.round);
        if !self.destination.wants(&message)? {
            return Ok(Done::Unwanted);
        }
        if self.destination.is_for_the_visitor()
            && let Some(why) = confirmations::obstacle(message.lead()?, Timestamp::now())
        {
            return Ok(Done::Sent(Receipt::new(why).skipped()));
        }
        self.destination
            .send(message, Some(self))
            .await
            .map(Done::Sent)
    }

    /// The claim may have come before the lead was given to its form's first client.
    async fn client(&self) -> Result<Option<Name>, Failure> {
        let setup = self.deliverer.setup.get();
        let form = setup.config.form_at(&self.claimed.form);
        if self.claimed.client.is_some() || form.is_none_or(|form| form.client.is_none()) {
            return Ok(self.claimed.client.clone());
        }
        let store = &self.deliverer.store;
        let noted = adopt_leads(store, &setup.config).await;
        noted.map_err(cannot_save)?;
        Ok(self.read_lead().await?.client)
    }

    async fn read_lead(&self) -> Result<StoredLead, Failure> {
        match self.deliverer.store.lead(self.claimed.lead).await {
            Ok(Some(stored)) => Ok(stored),
            Ok(None) => Err(Failure::permanent(phrase!("queue-lead-erased"))),
            Err(error) => Err(Failure::retry(phrase!("queue-cannot-read").because(&error))),
        }
    }
}

impl Progress for RunningAttempt {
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
            let asking = confirmations::may_send(
                &self.deliverer.store,
                &self.destination.name,
                &self.claimed,
                &address,
                Timestamp::now(),
            );
            asking.await.map_err(cannot_save)
        })
    }
}

fn cannot_save(error: anyhow::Error) -> Failure {
    Failure::retry(phrase!("queue-cannot-save").because(&error))
}

/// A panic is a failed attempt: it must not take the lane, and with it the process, down.
async fn surviving_a_panic<T>(
    attempt: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    match AssertUnwindSafe(attempt).catch_unwind().await {
        Ok(result) => result,
        Err(_) => Err(Failure::retry(phrase!("queue-panicked"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{FilesRead, Location, Sources};
    use crate::setup::Setup;
    use crate::store::Store;
    use crate::support::name::Name;
    use crate::worker::retry::RetryPolicy;

    #[tokio::test]
    async fn a_panic_is_a_failed_attempt() {
        let sources = Sources::new(Some("/dev/null".into()));
        let setup = Setup::load(&sources, &FilesRead::default(), None).unwrap();
        let destination = Arc::new(Destination::panicking(setup.config.delivery));
        let store = Store::new(&Location::Memory).unwrap();
        let deliverer = Arc::new(Deliverer {
            barrier: crate::worker::rollback::Barrier::default(),
            store: Arc::new(store),
            setup: crate::setup::LiveSetup::new(setup).0,
            metrics: Arc::new(crate::metrics::Metrics::new()),
            journal: Arc::default(),
        });
        let claimed = Claimed {
            lead: 1,
            form: Name::new("contact"),
            client: None,
            id: "1".into(),
            received_at: Timestamp::now(),
            body: Some(br#"{"id":"1"}"#.to_vec()),
            bytes: 10,
            token: 1,
            is_cut_off: false,
            attempt: 1,
            tries: 1,
            round: 0,
            queued_at: Timestamp::now(),
            progress: None,
        };
        let settings = destination.delivery;
        let attempt = RunningAttempt::new(deliverer, destination, claimed);

        let ended = attempt.run(CancellationToken::new()).await;
        let decision = RetryPolicy::default().decide(&ended.tried, &settings, Instant::now(), 0.0);
        assert_eq!(decision.outcome, AttemptOutcome::Retry);
        assert!(decision.is_destination_failing);
        assert_eq!(decision.wait, settings.backoff.first);
        assert!(ended.receipt.summary.to_string().contains("panicked"));
    }
}
