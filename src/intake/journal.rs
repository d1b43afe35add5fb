//! What this server has seen go wrong and has not written to the store yet.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};

use crate::problem::{Finding, Kind, Part, Problem};
use crate::store::{Mended, Missed, Store};
use crate::support::name::Name;

/// Past this, missed leads are only counted.
const MAX_MISSED: usize = 100_000;

#[derive(Default)]
pub struct Journal {
    unsaved: Mutex<Unsaved>,
    /// Held for a whole save.
    saver: tokio::sync::Mutex<()>,
    /// The forms for which the store showed a secret rotation at the last look.
    rotating: RwLock<Vec<Name>>,
}

#[derive(Default)]
struct Unsaved {
    /// Stays here until its commit, so that nothing drops out of sight while the store hangs.
    saving: Changes,
    newer: Changes,
}

/// Sorted, as the store wants them.
#[derive(Clone, Default)]
struct Changes {
    /// These came before any of `found` that they would end.
    mended: BTreeSet<Mended>,
    /// By kind, subject and code.
    found: BTreeMap<(Kind, String, String), Part>,
    missed: Vec<Missed>,
}

impl Changes {
    fn mend(&mut self, mended: Mended) {
        self.found.retain(|(kind, subject, code), _| {
            let is_its = *kind == mended.kind && *subject == mended.subject;
            !is_its || mended.code.as_ref().is_some_and(|only| only != code)
        });
        self.mended.insert(mended);
    }

    fn find(&mut self, kind: Kind, subject: String, part: Part) {
        let key = (kind, subject, part.finding.code());
        match self.found.get_mut(&key) {
            Some(known) => known.absorb(part),
            None => drop(self.found.insert(key, part)),
        }
    }

    fn append(&mut self, later: Self) {
        for mended in later.mended {
            self.mend(mended);
        }
        for ((kind, subject, _), part) in later.found {
            self.find(kind, subject, part);
        }
        self.missed.extend(later.missed);
    }

    fn problems(&self) -> Vec<Problem> {
        let problem = |((kind, subject, _), part): (&(Kind, String, String), &Part)| {
            Problem::new(*kind, subject, part.clone())
        };
        self.found.iter().map(problem).collect()
    }
}

impl Journal {
    /// Counts one more occurrence, as of now. Cheap enough for every request.
    pub fn record(&self, kind: Kind, subject: impl ToString, finding: Finding) {
        let now = Timestamp::now();
        let part = Part::new(finding).count(1).during(now, now);
        let mut unsaved = self.unsaved.lock();
        unsaved.newer.find(kind, subject.to_string(), part);
    }

    pub fn recipient_refused(&self, destination: &Name, recipient: &str) {
        let recipient = recipient.to_owned();
        let finding = Finding::RecipientRefused { recipient };
        self.record(Kind::RecipientRefused, destination, finding);
    }

    /// Ends the part that has the code of `only`, or else the whole problem.
    pub fn mend(&self, kind: Kind, subject: impl ToString, only: Option<&Finding>) {
        self.unsaved.lock().newer.mend(Mended {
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

    /// A verified lead has had a 503. That is a loss unless one of its other tries is stored.
    pub fn miss(&self, form: &Name, id: String) {
        let mut unsaved = self.unsaved.lock();
        if unsaved.saving.missed.len() + unsaved.newer.missed.len() < MAX_MISSED {
            unsaved.newer.missed.push(Missed {
                form: form.clone(),
                id,
                at: Timestamp::now(),
            });
        } else {
            drop(unsaved);
            self.record(Kind::RequestsRefused, form, Finding::Missed);
        }
    }

    pub fn unsaved(&self) -> Vec<Problem> {
        let unsaved = self.unsaved.lock();
        let mut all = Changes::default();
        for changes in [&unsaved.saving, &unsaved.newer] {
            all.append(Changes {
                mended: changes.mended.clone(),
                found: changes.found.clone(),
                missed: Vec::new(),
            });
        }
        all.problems()
    }

    /// What cannot be written is kept for the next time.
    pub async fn save(&self, store: &Store) -> Result<()> {
        let _saver = self.saver.lock().await;
        let changes = {
            let mut unsaved = self.unsaved.lock();
            let newer = std::mem::take(&mut unsaved.newer);
            unsaved.saving.append(newer);
            unsaved.saving.clone()
        };
        // First, because doing this twice changes nothing.
        store.note_missed(&changes.missed).await?;
        if !changes.mended.is_empty() || !changes.found.is_empty() {
            let mended = Vec::from_iter(changes.mended.iter().cloned());
            store.record_problems(&mended, &changes.problems()).await?;
        }
        self.unsaved.lock().saving = Changes::default();
        Ok(())
    }
}
