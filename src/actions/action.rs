//! What can be done to leads. A command and a button both preview an action, and apply that preview.

use anyhow::{Result, ensure};
use futures_util::TryStreamExt;

use super::Invalid;
use super::chosen::Chosen;
use super::clients::{self, FormsTaken};
use super::leads::pages;
use super::selection::{Key, Selection};
use crate::config::Config;
use crate::destination::{Destination, Message, OutgoingLead};
use crate::lead::peek_id;
use crate::store::{DeliveryFilter, LeadFilter, State, Store, StoredLead, Verdict};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

const BATCH: usize = 500;

#[derive(Clone, Copy)]
pub enum Action<'a> {
    Release,
    Junk,
    Resend(&'a Destination),
    /// These two take a lead's delivery to this destination, if it is in this state.
    Retry(&'a Name, State),
    Cancel(&'a Name, State),
}

pub struct Preview<'a> {
    action: Action<'a>,
    /// Oldest first, so that leads go in the order in which they came.
    numbers: Vec<i64>,
    pub forms: FormsTaken,
    /// Of a resend: how many are junk, and how many the destination's `when` skips.
    junk: u64,
    unwanted: u64,
}

impl<'a> Action<'a> {
    /// The selected leads, less those that their verdict leaves out.
    pub async fn choose(
        self,
        store: &Store,
        config: &Config,
        selection: &Selection,
    ) -> Result<Chosen> {
        use Verdict::{Held, Junk, Real};
        let is_named = selection.has(Key::Id);
        let taken: &[Verdict] = match self {
            Self::Resend(_) if !is_named => &[Real],
            Self::Resend(_) | Self::Retry(..) | Self::Cancel(..) => &[Real, Held, Junk],
            Self::Release if is_named || selection.has(Key::Junk) => &[Held, Junk],
            Self::Release => &[Held],
            Self::Junk => &[Real, Held],
        };
        let matching = match self {
            Self::Junk => selection.resolve_narrow(store, config).await?,
            _ => selection.resolve(store, config).await?,
        };
        Chosen::among(store, matching, taken).await
    }

    /// Of the newest `limit` leads that match. It fails if the action is refused for any of them.
    pub async fn preview(
        self,
        store: &Store,
        config: &Config,
        filter: &LeadFilter,
        limit: usize,
    ) -> Result<Preview<'a>> {
        let mut preview = Preview {
            action: self,
            numbers: Vec::new(),
            forms: FormsTaken::default(),
            junk: 0,
            unwanted: 0,
        };
        let mut pages = pages(store, filter, limit);
        while let Some(page) = pages.try_next().await? {
            for lead in page {
                preview.numbers.push(lead.number);
                preview.forms.add(&lead.form, lead.client.as_ref(), 1);
                if let Self::Resend(to) = self {
                    require_open(to, &lead, config)?;
                    preview.junk += u64::from(lead.verdict == Verdict::Junk);
                    preview.unwanted += u64::from(skips(to, lead, config));
                }
            }
        }
        preview.numbers.sort_unstable();
        Ok(preview)
    }
}

impl Preview<'_> {
    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    /// What it does that nobody asked for.
    pub fn side_effects(&self) -> Vec<Phrase> {
        let effects = [
            (self.junk, phrase!("resend-unmarks")),
            (self.unwanted, phrase!("resend-is-skipped")),
        ];
        let effects = effects.into_iter().filter(|(count, _)| *count > 0);
        effects
            .map(|(count, effect)| effect.with("count", Phrase::count(count)))
            .collect()
    }

    /// Returns how many leads it changed.
    pub async fn apply(&self, store: &Store) -> Result<u64> {
        let mut changed = 0;
        for leads in self.numbers.chunks(BATCH) {
            let deliveries = |to: &Name, state| DeliveryFilter {
                state: Some(state),
                destination: Some(to.clone()),
                leads: leads.to_vec(),
                ..DeliveryFilter::default()
            };
            changed += match self.action {
                Action::Release => store.release(leads).await?,
                Action::Junk => store.mark_junk(leads).await?,
                Action::Resend(to) => {
                    store
                        .resend(leads, &to.name, to.is_for_the_visitor())
                        .await?
                }
                Action::Retry(to, state) => store.retry(&deliveries(to, state)).await?,
                Action::Cancel(to, state) => store.cancel(&deliveries(to, state)).await?,
            };
        }
        Ok(changed)
    }
}

fn require_open(to: &Destination, lead: &StoredLead, config: &Config) -> Result<()> {
    ensure!(
        to.is_open_to(lead.client.as_ref()),
        Invalid(phrase!(
            "resend-to-another-client",
            destination = &to.name,
            owner = clients::title(to.client.as_ref(), config),
            form = &config.form_name(&lead.form),
            client = clients::title(lead.client.as_ref(), config)
        ))
    );
    Ok(())
}

/// A `when` that fails is no skip: the attempt will say why.
fn skips(to: &Destination, lead: StoredLead, config: &Config) -> bool {
    let id = peek_id(&lead.body).unwrap_or_default();
    let outgoing = OutgoingLead::new(
        config,
        &lead.form,
        lead.client.as_ref(),
        id,
        lead.received_at,
        lead.body.into(),
    );
    matches!(
        to.wants(&Message::of_lead(outgoing, &to.name, 0)),
        Ok(false)
    )
}
