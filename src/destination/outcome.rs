//! What came of an attempt.

use std::time::Duration;

use super::Trace;
use crate::support::backoff::{Backoff, LONGEST_PAUSE};
use crate::template::{self, Unfilled};
use crate::words::{Phrase, phrase};

pub type Outcome = Result<Receipt, Failure>;

#[derive(Debug)]
pub struct Receipt {
    /// The summary is in our own words, so it may go to logs and alerts.
    pub summary: Phrase,
    /// The destination's own words may echo personal data, so they go only to the store.
    pub reply: String,
    /// How long the destination asked to be left alone.
    pub retry_after: Option<Duration>,
    /// The operator's recipients that did not get what the others did.
    pub dead: Vec<String>,
    /// Whether the message was deliberately not sent.
    pub is_skipped: bool,
    /// Boxed, since few types of destination have one and every failure would carry its size.
    pub trace: Option<Box<Trace>>,
}

#[derive(Debug)]
pub struct Failure {
    pub remedy: Remedy,
    pub receipt: Receipt,
}

/// What could make a failed attempt succeed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// The cause may pass by itself.
    Wait,
    /// Only a corrected token or address helps, so retries are slow.
    Operator,
    /// Nothing helps: this message can never succeed.
    GiveUp,
}

impl Remedy {
    pub fn backoff(self, usual: Backoff) -> Backoff {
        match self {
            Self::Operator => usual.slowed(),
            Self::Wait | Self::GiveUp => usual,
        }
    }
}

/// Adds the trace to a success and to a failure alike.
pub fn traced(mut outcome: Outcome, trace: Trace) -> Outcome {
    let (Ok(receipt) | Err(Failure { receipt, .. })) = &mut outcome;
    receipt.trace = Some(Box::new(trace));
    outcome
}

impl Receipt {
    pub fn new(summary: impl Into<Phrase>) -> Self {
        Self {
            summary: summary.into(),
            reply: String::new(),
            retry_after: None,
            dead: Vec::new(),
            is_skipped: false,
            trace: None,
        }
    }

    pub fn skipped(self) -> Self {
        Self {
            is_skipped: true,
            ..self
        }
    }

    pub fn with_advice(mut self, advice: Option<Phrase>) -> Self {
        if let Some(advice) = advice {
            self.summary = self.summary.and(advice);
        }
        self
    }

    pub fn with_reply(self, reply: impl Into<String>) -> Self {
        Self {
            reply: reply.into(),
            ..self
        }
    }
}

impl Failure {
    pub fn new(remedy: Remedy, receipt: Receipt) -> Self {
        Self { remedy, receipt }
    }

    /// Of several waits that a service names, the longest holds.
    pub fn or_after(mut self, wait: Option<Duration>) -> Self {
        self.receipt.retry_after = self
            .receipt
            .retry_after
            .max(wait)
            .map(|wait| wait.min(LONGEST_PAUSE));
        self
    }

    pub fn retry(summary: impl Into<Phrase>) -> Self {
        Self::new(Remedy::Wait, Receipt::new(summary))
    }

    pub fn permanent(summary: impl Into<Phrase>) -> Self {
        Self::new(Remedy::GiveUp, Receipt::new(summary))
    }
}

impl From<Unfilled> for Failure {
    fn from(Unfilled { key, error }: Unfilled) -> Self {
        let summary = phrase!(
            "template-failed",
            key,
            error = Phrase::quotation(error.kind())
        );
        Self::new(
            Remedy::GiveUp,
            Receipt::new(summary).with_reply(template::describe(error)),
        )
    }
}
