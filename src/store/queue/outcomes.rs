//! Recording what became of claims.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::claims::{ClaimKey, NOW, QueueTransaction, UNCOUNTED};
use super::columns::StoredPhrase;
use crate::store::Attempt;
use crate::store::db::sql::sql;

const ROWS_ROUNDED_TO: usize = 8;

pub struct Finished {
    pub lead: i64,
    pub token: i64,
    /// Skipped by `when`.
    pub is_unwanted: bool,
    /// Until the next attempt, if there is one.
    pub wait: Duration,
    pub attempt: Attempt,
}

impl QueueTransaction<'_> {
    /// Records the outcomes whose claim still stands. A worker that outlived its lease, or whose
    /// lead was erased, changes nothing.
    pub async fn finish(&mut self, finished: &[&Finished]) -> Result<()> {
        if finished.is_empty() {
            return Ok(());
        }
        let finished = padded(finished);
        let summaries: Vec<StoredPhrase> = finished
            .iter()
            .map(|done| StoredPhrase::of(&done.attempt.summary))
            .collect();
        let no_error = StoredPhrase::default();
        let rows = finished.iter().zip(&summaries).map(|(done, summary)| {
            let outcome = done.attempt.outcome;
            let error = if outcome.is_error() {
                summary
            } else {
                &no_error
            };
            [
                done.lead.into(),
                done.token.into(),
                outcome.state().as_str().into(),
                done.wait.into(),
                error.english(),
                error.json(),
            ]
        });
        let update = sql!("WITH done (number, token, outcome, wait, english, phrase)")
            .nest(" AS ", sql!("").values(rows))
            .then(&format!(
                " UPDATE deliveries
                  SET state = outcome, due_at = {NOW} + wait, claim = NULL,
                      error = english, error_phrase = phrase, {}
                  FROM done WHERE lead = number AND claim = token",
                count_attempt()
            ))
            .bind(" AND destination = ", self.destination)
            // Repeating the keys prevents a plan, cached while the queue was empty, that reads all
            // of the destination's rows for the join.
            .then(" AND lead IN ")
            .list(finished.iter().map(|done| done.lead))
            .then(" RETURNING lead");
        let standing: Vec<i64> = self.tx.fetch(update).await?;
        if standing.is_empty() {
            return Ok(());
        }
        let skipped = finished
            .iter()
            .filter(|done| done.is_unwanted && standing.contains(&done.lead));
        self.note_skips(skipped.map(|done| done.lead).collect())
            .await?;
        let rows = finished
            .iter()
            .zip(&summaries)
            .filter(|(done, _)| standing.contains(&done.lead))
            .map(|(Finished { lead, attempt, .. }, summary)| {
                [
                    (*lead).into(),
                    self.destination.into(),
                    attempt.number.into(),
                    attempt.at.into(),
                    attempt.duration_ms.into(),
                    attempt.outcome.as_str().into(),
                    summary.english(),
                    summary.json(),
                    attempt.reply.as_bytes().into(),
                ]
            });
        let insert = sql!(
            "INSERT INTO attempts (lead, destination, number, at, duration, outcome, summary, \
             summary_phrase, reply)"
        );
        self.tx
            .run(insert.values(rows).then(" ON CONFLICT DO NOTHING"))
            .await
            .map(drop)
    }

    async fn note_skips(&mut self, leads: Vec<i64>) -> Result<()> {
        if leads.is_empty() {
            return Ok(());
        }
        let insert = "INSERT INTO skips (lead, destination, form, at)
                      SELECT number, $1, form, $2 FROM leads WHERE number IN ";
        let insert = sql!(insert, self.destination, Timestamp::now()).list(leads);
        self.tx
            .run(insert.then(" ON CONFLICT DO NOTHING"))
            .await
            .map(drop)
    }

    /// For claims made ahead whose attempts have begun, so that a crash shows as one that was cut off.
    pub async fn count_attempts(&mut self, started: &[ClaimKey]) -> Result<()> {
        self.update_claimed(&count_attempt(), started).await
    }

    /// Puts claims made ahead back in their place in the queue.
    pub async fn give_back(&mut self, unstarted: &[ClaimKey]) -> Result<()> {
        self.update_claimed("claim = NULL, due_at = 0", unstarted)
            .await
    }

    async fn update_claimed(&mut self, set: &str, claims: &[ClaimKey]) -> Result<()> {
        let mut claims = claims.to_vec();
        claims.sort_by_key(|claim| claim.token);
        for alike in claims.chunk_by(|a, b| a.token == b.token) {
            let update = format!(
                "UPDATE deliveries SET {set} WHERE destination = $1 AND claim = $2 AND lead IN "
            );
            let leads = padded(alike).into_iter().map(|claim| claim.lead);
            let update = sql!(update, self.destination, alike[0].token).list(leads);
            self.tx.run(update).await?;
        }
        Ok(())
    }
}

fn count_attempt() -> String {
    format!("attempts = attempts + CASE WHEN {UNCOUNTED} THEN 1 ELSE 0 END")
}

/// Repeats the last row, so that statements come in few lengths and all of them stay prepared.
fn padded<T: Copy>(rows: &[T]) -> Vec<T> {
    let mut padded = rows.to_vec();
    if let Some(&last) = rows.last().filter(|_| rows.len() > ROWS_ROUNDED_TO) {
        padded.resize(rows.len().next_multiple_of(ROWS_ROUNDED_TO), last);
    }
    padded
}
