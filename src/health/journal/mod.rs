//! What this server has seen go wrong and has not written to the store yet.

mod changes;
mod tries;

use std::hash::{BuildHasher, Hash, RandomState};
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use serde::Deserialize;
use serde_json::Value;

use self::changes::{Batch, Changes};
use self::tries::Tries;
use crate::problem::{Finding, Kind, Part, Problem, Reason};
use crate::store::{BatchId, Mended, Store};
use crate::support::name::Name;

/// Once this many missed leads wait with their ids, further ones are only counted.
const MAX_MISSED: usize = 100_000;

#[derive(Default)]
pub struct Journal {
    unsaved: Mutex<Unsaved>,
    /// It is held for a whole save, so that batches reach the store in order.
    saver: tokio::sync::Mutex<()>,
    /// The forms for which the store showed a secret rotation at the last look.
    rotating: RwLock<Vec<Name>>,
    tries: Mutex<Tries>,
    hasher: RandomState,
    /// The refused requests that wait in the spool, as of the last look.
    of_spooled_requests: RwLock<Vec<Problem>>,
}

struct Unsaved {
    /// Oldest first. The store may have these already, so nothing is added to them. Each stays until
    /// its commit, so that nothing drops out of sight while the store hangs.
    closed: Vec<Batch>,
    open: Batch,
}

impl Default for Unsaved {
    fn default() -> Self {
        let id = BatchId {
            server: fastrand::i64(0..),
            number: 0,
        };
        let changes = Changes::default();
        Self {
            closed: Vec::new(),
            open: Batch { id, changes },
        }
    }
}

impl Unsaved {
    fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.closed.iter().chain([&self.open])
    }

    fn close(&mut self) {
        if !self.open.changes.is_empty() {
            self.closed.push(Batch {
                id: self.open.id,
                changes: std::mem::take(&mut self.open.changes),
            });
            self.open.id.number += 1;
        }
    }

    fn adopt(&mut self, batch: Batch) {
        if !self.batches().any(|known| known.id == batch.id) {
            self.closed.push(batch);
        }
    }
}

impl Journal {
    /// Counts one more occurrence, as of now. Cheap enough for every request.
    pub fn record(&self, kind: Kind, subject: impl ToString, finding: Finding) {
        let now = Timestamp::now();
        self.record_part(kind, subject, Part::new(finding).count(1).during(now, now));
    }

    pub fn record_part(&self, kind: Kind, subject: impl ToString, part: Part) {
        let mut unsaved = self.unsaved.lock();
        unsaved.open.changes.find(kind, subject.to_string(), part);
    }

    pub fn recipient_refused(&self, destination: &Name, recipient: &str) {
        let recipient = recipient.to_owned();
        let finding = Finding::RecipientRefused { recipient };
        self.record(Kind::RecipientRefused, destination, finding);
    }

    /// Ends the part that has the code of `only`, or else the whole problem.
    pub fn mend(&self, kind: Kind, subject: impl ToString, only: Option<&Finding>) {
        self.unsaved.lock().open.changes.mend(Mended {
            kind,
            subject: subject.to_string(),
            code: only.map(Finding::code),
        });
    }

    /// Called for nearly every lead, so it writes nothing unless there is a rotation to end.
    pub fn end_rotation(&self, form: &Name) {
        if self.rotating.read().contains(form) {
            self.mend(Kind::SecretRotation, form, None);
        }
    }

    pub fn note_rotations(&self, in_store: &[Problem]) {
        let rotations = in_store
            .iter()
            .filter(|problem| problem.kind == Kind::SecretRotation);
        *self.rotating.write() = rotations
            .map(|problem| Name::new(&problem.subject))
            .collect();
    }

    /// Whether this is the first of the sender's tries of the request that `lead` identifies.
    pub fn is_first_try(&self, lead: impl Hash) -> bool {
        let hash = self.hasher.hash_one(lead);
        self.tries.lock().is_first(hash, Instant::now())
    }

    /// Counts a refused request of which nothing else is kept.
    pub fn count_refusal(&self, bucket: &Name, reason: Reason) {
        let changes = &mut self.unsaved.lock().open.changes;
        changes.count_refusal(bucket, reason, Timestamp::now());
    }

    /// A verified lead has had a 503. That is a loss unless one of its other tries is stored.
    pub fn miss(&self, form: &Name, id: String) {
        let key = (form.to_string(), id);
        let mut unsaved = self.unsaved.lock();
        let missed = unsaved.batches().map(|batch| batch.changes.missed.len());
        if missed.sum::<usize>() < MAX_MISSED {
            unsaved.open.changes.missed.insert(key, Timestamp::now());
            return;
        }
        drop(unsaved);
        if self.is_first_try(key) {
            self.record(Kind::RequestsRefused, form, Finding::Missed);
        }
    }

    /// A lead has had its 200, so no earlier try of it was a loss.
    pub fn note_received(&self, form: &Name, id: &str) {
        let Unsaved { closed, open } = &mut *self.unsaved.lock();
        for Batch { changes, .. } in closed.iter_mut().chain([open]) {
            if !changes.missed.is_empty() {
                changes.missed.remove(&(form.to_string(), id.to_owned()));
            }
        }
    }

    pub(super) fn note_spooled_requests(&self, problems: Vec<Problem>) {
        *self.of_spooled_requests.write() = problems;
    }

    /// The batches that the store may not have, for the state file.
    pub(super) fn to_json(&self) -> serde_json::Result<Vec<Value>> {
        // They are copied first, so that no request waits for the lock while they are serialized.
        let mut batches = Vec::from_iter(self.unsaved.lock().batches().cloned());
        batches.retain(|batch| !batch.changes.is_empty());
        batches.iter().map(serde_json::to_value).collect()
    }

    /// Takes over another process's batches, and returns those that cannot be read.
    pub(super) fn adopt<'a>(&self, batches: &'a [Value]) -> Vec<&'a Value> {
        let mut unreadable = Vec::new();
        for json in batches {
            match Batch::deserialize(json) {
                Ok(batch) => self.unsaved.lock().adopt(batch),
                Err(_) => unreadable.push(json),
            }
        }
        unreadable
    }

    pub fn unsaved(&self) -> Vec<Problem> {
        let mut problems = changes::problems(self.unsaved.lock().batches());
        problems.extend_from_slice(&self.of_spooled_requests.read());
        problems
    }

    /// Writes the journal to the store. What cannot be written is kept for the next time.
    pub async fn save(&self, store: &Store) -> Result<()> {
        let _saver = self.saver.lock().await;
        // The closed batches go first, so that an outage does not close another at each try.
        self.save_closed(store).await?;
        self.unsaved.lock().close();
        self.save_closed(store).await
    }

    async fn save_closed(&self, store: &Store) -> Result<()> {
        let closed = self.unsaved.lock().closed.clone();
        for batch in closed {
            batch.save(store).await?;
            let mut unsaved = self.unsaved.lock();
            unsaved.closed.retain(|other| other.id != batch.id);
        }
        Ok(())
    }
}
