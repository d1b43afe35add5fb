//! Narrowing a filter to the leads that an action or a report takes, and saying what it leaves out.

use anyhow::Result;

use crate::store::{Condition, LeadFilter, Store, Verdict};
use crate::words::{Phrase, phrase};

pub struct Chosen {
    pub filter: LeadFilter,
    /// Says how many, if there are any.
    pub left_out: Option<Phrase>,
}

impl Chosen {
    pub async fn among(store: &Store, matching: LeadFilter, taken: &[Verdict]) -> Result<Self> {
        let left_out = left_out(store, &matching, taken, false).await?;
        Ok(Self {
            filter: matching.and(Condition::Verdicts(taken.to_vec())),
            left_out,
        })
    }

    pub async fn for_report(store: &Store, matching: LeadFilter) -> Result<Self> {
        let left_out = left_out(store, &matching, &[Verdict::Real], true).await?;
        Ok(Self {
            filter: matching.reported(),
            left_out,
        })
    }
}

async fn left_out(
    store: &Store,
    matching: &LeadFilter,
    taken: &[Verdict],
    lacks_tests: bool,
) -> Result<Option<Phrase>> {
    let with = |verdict| matching.clone().and(Condition::Verdicts(vec![verdict]));
    let mut clauses = Vec::new();
    for (is_left_out, these, clause) in [
        (
            !taken.contains(&Verdict::Held),
            with(Verdict::Held),
            phrase!("left-out-held"),
        ),
        (
            !taken.contains(&Verdict::Junk),
            with(Verdict::Junk),
            phrase!("left-out-junk"),
        ),
        (
            lacks_tests,
            with(Verdict::Real).and(Condition::IsTest(true)),
            phrase!("left-out-tests"),
        ),
    ] {
        if is_left_out {
            let count = store
                .count_matching(&store.prepare_for_paging(these).await?)
                .await?;
            clauses.extend((count > 0).then(|| clause.with("count", Phrase::Count(count))));
        }
    }
    let what = clauses.into_iter().reduce(Phrase::and);
    Ok(what.map(|what| phrase!("left-out", what = what)))
}
