//! One batch of the journal. The store takes it whole and once, however often it is offered.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::problem::{Finding, Kind, Part, Problem, Reason};
use crate::store::{BatchId, Mended, Missed, RefusalCount, Store};
use crate::support::name::Name;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub id: BatchId,
    pub changes: Changes,
}

/// The collections are sorted, so that replicas lock the store's rows in the same order.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    /// The problems that have ended. They are applied before `found`, which came later.
    mended: BTreeSet<Mended>,
    /// The problems that were seen, by kind, subject and code.
    #[serde(with = "as_pairs")]
    found: BTreeMap<(Kind, String, String), Part>,
    /// When each lead got its 503, by form and id.
    #[serde(with = "as_pairs")]
    pub missed: BTreeMap<(String, String), Timestamp>,
    /// The number of refusals and the last one's time, by the bucket's key and the reason's code.
    #[serde(with = "as_pairs")]
    refusals: BTreeMap<(String, String), (i64, Timestamp)>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn mend(&mut self, mended: Mended) {
        self.found.retain(|(kind, subject, code), _| {
            let is_its = *kind == mended.kind && *subject == mended.subject;
            !is_its || mended.code.as_ref().is_some_and(|only| only != code)
        });
        self.mended.insert(mended);
    }

    pub fn find(&mut self, kind: Kind, subject: String, part: Part) {
        let key = (kind, subject, part.finding.code());
        match self.found.get_mut(&key) {
            Some(known) => known.absorb(part),
            None => drop(self.found.insert(key, part)),
        }
    }

    pub fn count_refusal(&mut self, bucket: &Name, reason: Reason, now: Timestamp) {
        let key = (bucket.key().to_owned(), reason.code().to_owned());
        let (count, last_at) = self.refusals.entry(key).or_insert((0, now));
        *count += 1;
        *last_at = now;
    }

    fn problems(&self) -> Vec<Problem> {
        let problem = |((kind, subject, _), part): (&(Kind, String, String), &Part)| {
            Problem::new(*kind, subject, part.clone())
        };
        self.found.iter().map(problem).collect()
    }
}

/// The problems that `batches` add up to. The batches must come oldest first.
pub fn problems<'a>(batches: impl IntoIterator<Item = &'a Batch>) -> Vec<Problem> {
    let mut all = Changes::default();
    let mut missed = BTreeMap::new();
    for Batch { changes, .. } in batches {
        for mended in &changes.mended {
            all.mend(mended.clone());
        }
        for ((kind, subject, _), part) in &changes.found {
            all.find(*kind, subject.clone(), part.clone());
        }
        missed.extend(&changes.missed);
    }
    let mut by_form: BTreeMap<&str, Part> = BTreeMap::new();
    for ((form, _), &at) in missed {
        let none = Part::new(Finding::Missed).during(at, at);
        let part = by_form.entry(form).or_insert(none);
        part.count += 1;
        part.since = part.since.min(Some(at));
        part.until = part.until.max(Some(at));
    }
    for (form, part) in by_form {
        all.find(Kind::RequestsRefused, form.to_owned(), part);
    }
    all.problems()
}

impl Batch {
    pub async fn save(&self, store: &Store) -> Result<()> {
        let changes = &self.changes;
        let mut missed = Vec::new();
        for ((form, id), &at) in &changes.missed {
            missed.push(Missed {
                form: Name::new(form),
                id: id.clone(),
                at,
            });
        }
        // This needs no share in the batch's transaction, because doing it twice changes nothing.
        store.note_missed(&missed).await?;
        let mut counts = Vec::new();
        for ((bucket, reason), &(count, last_at)) in &changes.refusals {
            counts.push(RefusalCount {
                form: Name::new(bucket),
                reason: reason.parse()?,
                count,
                last_at,
            });
        }
        let mended = Vec::from_iter(changes.mended.iter().cloned());
        store
            .record_batch(self.id, &mended, &changes.problems(), &counts)
            .await
    }
}

/// Writes a map as a list of pairs, because JSON's keys can only be strings.
mod as_pairs {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(
        map: &BTreeMap<impl Serialize, impl Serialize>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(map)
    }

    pub fn deserialize<'de, D, K, V>(deserializer: D) -> Result<BTreeMap<K, V>, D::Error>
    where
        D: Deserializer<'de>,
        K: Deserialize<'de> + Ord,
        V: Deserialize<'de>,
    {
        Vec::<(K, V)>::deserialize(deserializer).map(BTreeMap::from_iter)
    }
}
