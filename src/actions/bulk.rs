//! What can be done to many leads at once, and which of them each action takes.

use anyhow::{Result, bail};
use futures_util::TryStreamExt;

use super::Invalid;
use super::clients::{self, FormsTaken};
use super::leads::pages;
use super::selection::{Key, Selection};
use crate::config::Config;
use crate::destination::Destination;
use crate::store::{Condition, LeadFilter, Store, StoredLead, Verdict};
use crate::words::{Phrase, phrase};

#[derive(Clone, Copy)]
pub enum Bulk<'a> {
    Resend(&'a Destination),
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

    /// What `apply` would take. Fails if that would be refused.
    pub async fn preview(
        self,
        store: &Store,
        config: &Config,
        filter: &LeadFilter,
        limit: usize,
    ) -> Result<FormsTaken> {
        let mut pages = pages(store, filter, limit);
        let mut taken = FormsTaken::default();
        while let Some(page) = pages.try_next().await? {
            self.require_allowed(&page, config)?;
            for lead in &page {
                taken.add(&lead.form, lead.client.as_ref(), 1);
            }
        }
        Ok(taken)
    }

    /// Returns how many of the leads that match it changed.
    pub async fn apply(
        self,
        store: &Store,
        config: &Config,
        filter: &LeadFilter,
        limit: usize,
    ) -> Result<u64> {
        // So that a refusal comes before the first change.
        if matches!(self, Self::Resend(to) if to.client.is_some()) {
            self.preview(store, config, filter, limit).await?;
        }
        let mut pages = pages(store, filter, limit);
        let mut changed = 0;
        while let Some(page) = pages.try_next().await? {
            changed += self.apply_to(store, config, &page).await?;
        }
        Ok(changed)
    }

    fn require_allowed(self, leads: &[StoredLead], config: &Config) -> Result<()> {
        let Self::Resend(to) = self else {
            return Ok(());
        };
        if let Some(lead) = leads
            .iter()
            .find(|lead| !to.is_open_to(lead.client.as_ref()))
        {
            bail!(Invalid(phrase!(
                "resend-to-another-client",
                destination = &to.name,
                owner = clients::title(to.client.as_ref(), config),
                form = &config.form_name(&lead.form),
                client = clients::title(lead.client.as_ref(), config)
            )));
        }
        Ok(())
    }

    /// The same as `apply`, for leads that have been read.
    pub async fn apply_to(
        self,
        store: &Store,
        config: &Config,
        leads: &[StoredLead],
    ) -> Result<u64> {
        self.require_allowed(leads, config)?;
        let numbers: &[i64] = &Vec::from_iter(leads.iter().map(|lead| lead.number));
        match self {
            Self::Resend(to) => {
                store
                    .resend(numbers, &to.name, to.is_for_the_visitor())
                    .await
            }
            Self::Release => store.release(numbers).await,
            Self::Junk => store.mark_junk(numbers).await,
        }
    }
}
