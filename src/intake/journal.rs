//! What this server has seen go wrong and has not written to the store yet.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::problem::{Kind, Part, Problem};
use crate::store::{Entry, Missed, Store};
use crate::support::name::Name;

/// Past this, missed leads are only counted.
const MAX_MISSED: usize = 100_000;

#[derive(Default)]
pub struct Journal {
    /// Sorted, as the store wants them.
    entries: Mutex<BTreeMap<(Kind, String), Entry>>,
    missed: Mutex<Vec<Missed>>,
}

impl Journal {
    /// Counts one more occurrence, as of now. Cheap enough for every request.
    pub fn record(&self, kind: Kind, subject: impl ToString, part: Part) {
        let now = Timestamp::now();
        self.add(Entry {
            kind,
            subject: subject.to_string(),
            ends_earlier: false,
            parts: vec![part.count(1).during(now, now)],
        });
    }

    pub fn recipient_refused(&self, destination: &Name, recipient: &str) {
        let part = Part::new("recipient-refused")
            .because(recipient)
            .detail(recipient)
            .loss();
        self.record(Kind::RecipientRefused, destination, part);
    }

    /// Notes that a condition has been mended.
    pub fn end(&self, kind: Kind, subject: impl ToString) {
        self.add(Entry {
            kind,
            subject: subject.to_string(),
            ends_earlier: true,
            parts: Vec::new(),
        });
    }

    fn add(&self, later: Entry) {
        add_to(&mut self.entries.lock(), later);
    }

    /// A verified lead has had a 503. That is a loss unless one of its other tries is stored.
    pub fn miss(&self, form: &Name, id: String) {
        let mut missed = self.missed.lock();
        if missed.len() < MAX_MISSED {
            missed.push(Missed {
                form: form.clone(),
                id,
                at: Timestamp::now(),
            });
        } else {
            self.record(Kind::RequestsRefused, form, Part::new("missed").loss());
        }
    }

    /// What has been waiting since before `since`, as it does when the store is away.
    pub fn unsaved(&self, since: Timestamp) -> Vec<Problem> {
        let mut problems = Vec::new();
        for entry in self.entries.lock().values() {
            let old = entry.parts.iter().filter(|part| part.since < Some(since));
            problems.extend(old.map(|part| Problem::new(entry.kind, &entry.subject, part.clone())));
        }
        problems
    }

    /// What cannot be written is kept for the next time.
    pub async fn save(&self, store: &Store) -> Result<()> {
        let entries: Vec<Entry> = std::mem::take(&mut *self.entries.lock())
            .into_values()
            .collect();
        if !entries.is_empty()
            && let Err(error) = store.record_problems(&entries).await
        {
            let mut waiting = self.entries.lock();
            let newer = std::mem::take(&mut *waiting).into_values();
            for entry in entries.into_iter().chain(newer) {
                add_to(&mut waiting, entry);
            }
            return Err(error);
        }
        let missed = std::mem::take(&mut *self.missed.lock());
        let noted = store.note_missed(&missed).await;
        if noted.is_err() {
            self.missed.lock().extend(missed);
        }
        noted
    }
}

fn add_to(entries: &mut BTreeMap<(Kind, String), Entry>, later: Entry) {
    let key = (later.kind, later.subject.clone());
    let Some(entry) = entries.get_mut(&key).filter(|_| !later.ends_earlier) else {
        entries.insert(key, later);
        return;
    };
    for part in later.parts {
        match entry.parts.iter_mut().find(|known| known.code == part.code) {
            Some(known) => known.absorb(part),
            None => entry.parts.push(part),
        }
    }
}
