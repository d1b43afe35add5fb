//! What a lane has to tell the store. It is kept until a step has committed it.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::retry::{Decision, Hasten};
use crate::store::{AttemptOutcome, ClaimKey, Finished, QueueTransaction};

const NOTE_SUCCESS_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Unrecorded {
    pub done: Vec<Done>,
    /// Of those claimed ahead: the ones that are running, and the ones to give back.
    pub started: Vec<ClaimKey>,
    pub unstarted: Vec<ClaimKey>,
    /// When the store was last told that the destination works.
    success_noted: Option<Instant>,
}

pub struct Done {
    pub finished: Finished,
    pub decision: Decision,
}

impl Unrecorded {
    pub fn is_empty(&self) -> bool {
        self.done.is_empty() && self.started.is_empty() && self.unstarted.is_empty()
    }

    pub fn clear(&mut self) {
        self.done.clear();
        self.started.clear();
        self.unstarted.clear();
    }

    pub async fn record(&mut self, queue: &mut QueueTransaction<'_>) -> Result<()> {
        let finished: Vec<&Finished> = self.done.iter().map(|done| &done.finished).collect();
        queue.finish(&finished).await?;
        queue.count_attempts(&self.started).await?;
        queue.give_back(&self.unstarted).await?;
        let last_error = self.done.iter().rfind(|Done { decision, .. }| {
            decision.is_destination_failing || decision.outcome == AttemptOutcome::Failed
        });
        if let Some(Done { finished, decision }) = last_error {
            let error = &finished.attempt.summary;
            queue
                .note_error(error, Timestamp::now(), decision.is_destination_failing)
                .await?;
            self.success_noted = None;
        }
        // Repeated now and then, because another replica may have noted an error meanwhile.
        let succeeded = self
            .done
            .iter()
            .any(|done| done.decision.outcome == AttemptOutcome::Delivered);
        if succeeded
            && self
                .success_noted
                .is_none_or(|at| at.elapsed() > NOTE_SUCCESS_EVERY)
        {
            queue.note_success().await?;
            self.success_noted = Some(Instant::now());
        }
        if let Some(wait) = self
            .done
            .iter()
            .filter_map(|done| done.decision.pause)
            .max()
        {
            queue.pause(wait).await?;
        }
        for done in &self.done {
            match &done.decision.hasten {
                Some(Hasten::Leads(leads)) => queue.hasten(Some(leads)).await?,
                Some(Hasten::All) => queue.hasten(None).await?,
                None => {}
            }
        }
        Ok(())
    }
}
