//! What a lane has to tell the store of its attempts. It is kept until a step has committed it.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::attempt::EndedAttempt;
use super::retry::{Decision, Hasten};
use crate::metrics::Metrics;
use crate::setup::Setup;
use crate::store::{AttemptOutcome, Finished, QueueTransaction};

const NOTE_SUCCESS_EVERY: Duration = Duration::from_secs(1);
/// A failing destination is tried again within `retry_max`. This allows for a busy machine.
const LATENESS: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Outcomes {
    unrecorded: Vec<Outcome>,
    /// When the store was last told that the destination works.
    success_noted: Option<Instant>,
}

struct Outcome {
    finished: Finished,
    decision: Decision,
    /// A failure from before this time is not of the same run: nobody was trying in between.
    run_reaches_back_to: Timestamp,
}

impl Outcomes {
    pub fn add(&mut self, ended: EndedAttempt, decision: Decision, metrics: &Metrics) {
        let longest_wait = ended.destination.delivery.backoff.max + LATENESS;
        let finished = ended.conclude(&decision, metrics);
        self.unrecorded.push(Outcome {
            run_reaches_back_to: finished.attempt.at - longest_wait,
            finished,
            decision,
        });
    }

    pub fn is_empty(&self) -> bool {
        self.unrecorded.is_empty()
    }

    pub fn clear(&mut self) {
        self.unrecorded.clear();
    }

    pub async fn record(&mut self, queue: &mut QueueTransaction<'_>, setup: &Setup) -> Result<()> {
        let finished: Vec<&Finished> = self.unrecorded.iter().map(|it| &it.finished).collect();
        let mut confirmations = Vec::new();
        if finished.iter().any(|finished| finished.is_unwanted) {
            confirmations = setup.confirmations();
        }
        queue.finish(&finished, &confirmations).await?;
        self.record_health(queue).await?;
        let decisions = || self.unrecorded.iter().map(|it| &it.decision);
        if let Some(wait) = decisions().filter_map(|decision| decision.pause).max() {
            queue.pause(wait).await?;
        }
        for Outcome { decision, .. } in &self.unrecorded {
            match &decision.hasten {
                Some(Hasten::Leads(leads)) => queue.hasten(Some(leads)).await?,
                Some(Hasten::All) => queue.hasten(None).await?,
                None => {}
            }
        }
        Ok(())
    }

    async fn record_health(&mut self, queue: &mut QueueTransaction<'_>) -> Result<()> {
        let last_error = self.unrecorded.iter().rfind(|Outcome { decision, .. }| {
            decision.is_destination_failing || decision.outcome == AttemptOutcome::Failed
        });
        if let Some(last) = last_error {
            queue
                .forget_failing_before(last.run_reaches_back_to)
                .await?;
            let error = &last.finished.attempt.summary;
            let is_failing = last.decision.is_destination_failing;
            queue
                .note_error(error, Timestamp::now(), is_failing)
                .await?;
            self.success_noted = None;
        }
        let mut outcomes = self.unrecorded.iter().map(|it| it.decision.outcome);
        // It is repeated now and then, because another replica may have noted an error meanwhile.
        if outcomes.any(|outcome| outcome == AttemptOutcome::Delivered)
            && self
                .success_noted
                .is_none_or(|at| at.elapsed() > NOTE_SUCCESS_EVERY)
        {
            queue.note_success().await?;
            self.success_noted = Some(Instant::now());
        }
        Ok(())
    }
}
