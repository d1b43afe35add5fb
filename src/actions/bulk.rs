//! What can be done to many leads at once, and which of them each action takes.

use anyhow::Result;
use futures_util::TryStreamExt;

use super::leads::pages;
use super::selection::{Key, Selection};
use crate::config::Config;
use crate::store::{Condition, LeadFilter, Store, Verdict};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

#[derive(Clone, Copy)]
pub enum Bulk<'a> {
    Resend(&'a Name),
    Release,
    Junk,
}

/// The leads that match a filter, less those that their verdict leaves out.
pub struct Chosen {
    pub filter: LeadFilter,
    /// Says how many, if there are any.
    pub left_out: Option<Phrase>,
}

impl Chosen {
    pub async fn among(store: &Store, matching: LeadFilter, taken: &[Verdict]) -> Result<Self> {
        let mut clauses = Vec::new();
        for (verdict, clause) in [
            (Verdict::Held, phrase!("left-out-held")),
            (Verdict::Junk, phrase!("left-out-junk")),
        ] {
            if !taken.contains(&verdict) {
                let these = matching.clone().and(Condition::Verdicts(vec![verdict]));
                let count = store.count_matching(&these).await?;
                clauses.extend((count > 0).then(|| clause.with("count", Phrase::Count(count))));
            }
        }
        let what = clauses.into_iter().reduce(Phrase::and);
        Ok(Self {
            filter: matching.and(Condition::Verdicts(taken.to_vec())),
            left_out: what.map(|what| phrase!("left-out", what = what)),
        })
    }
}

impl Bulk<'_> {
    pub async fn choose(
        self,
        store: &Store,
        config: &Config,
        selection: &Selection,
    ) -> Result<Chosen> {
        use Verdict::{Held, Junk, Real};
        let is_named = selection.has(Key::Id);
        let taken: &[Verdict] = match self {
            Self::Resend(_) if is_named => &[Real, Held, Junk],
            Self::Resend(_) => &[Real],
            Self::Release if is_named || selection.has(Key::Junk) => &[Held, Junk],
            Self::Release => &[Held],
            Self::Junk => &[Real, Held],
        };
        let matching = match self {
            Self::Resend(_) | Self::Release => selection.resolve(store, config).await?,
            Self::Junk => selection.resolve_narrow(store, config).await?,
        };
        Chosen::among(store, matching, taken).await
    }

    /// Returns how many of the leads that match it changed.
    pub async fn apply(self, store: &Store, filter: &LeadFilter, limit: usize) -> Result<u64> {
        let mut pages = pages(store, filter, limit);
        let mut changed = 0;
        while let Some(page) = pages.try_next().await? {
            let numbers: Vec<i64> = page.iter().map(|lead| lead.number).collect();
            changed += self.apply_to(store, &numbers).await?;
        }
        Ok(changed)
    }

    /// The same, for leads that are known by number.
    pub async fn apply_to(self, store: &Store, numbers: &[i64]) -> Result<u64> {
        match self {
            Self::Resend(to) => store.resend(numbers, to).await,
            Self::Release => store.release(numbers).await,
            Self::Junk => store.mark_junk(numbers).await,
        }
    }
}
