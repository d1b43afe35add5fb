//! What can be decided about a group's rows, and carrying it out.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Refusal, Rows, Why};
use crate::actions::accept::{self, Report, Target};
use crate::actions::reference::{self, Reference};
use crate::actions::{Invalid, deliveries, kept, leads};
use crate::store::{Condition, DeliveryFilter, LeadFilter, Stop};
use crate::words::phrase;

const BATCH_ROWS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Release,
    Retry,
    Junk,
    Cancel,
    Accept,
    Remove,
}

pub enum Picked {
    These(Vec<Reference>),
    AllBut(Vec<Reference>),
}

pub enum Decided {
    /// How many rows it changed.
    Changed(u64),
    Accepted(Report),
}

impl Why {
    fn decisions(&self) -> &'static [Decision] {
        use Decision::{Accept, Cancel, Junk, Release, Remove, Retry};
        match self {
            Self::Stopped(Stop::Held(_)) => &[Release, Junk],
            Self::Stopped(Stop::Failed(_) | Stop::Pending(_)) => &[Retry, Junk, Cancel],
            Self::Stopped(Stop::Cancelled(_)) => &[Retry],
            Self::Stopped(Stop::Junk) => &[Release],
            Self::Refused(_) => &[Accept, Remove],
        }
    }
}

impl Rows<'_> {
    /// Those that would change something.
    pub async fn offered(&self) -> Result<Vec<Decision>> {
        let mut offered = Vec::new();
        for &decision in self.group.why.decisions() {
            let mut is_offered = self.allows(decision);
            if is_offered
                && decision == Decision::Retry
                && let Why::Stopped(stop @ Stop::Pending(_)) = &self.group.why
            {
                let tried = self.leads(stop, true).await?;
                is_offered = !self.store.leads(&tried, None, 1).await?.is_empty();
            }
            offered.extend(is_offered.then_some(decision));
        }
        Ok(offered)
    }

    fn allows(&self, decision: Decision) -> bool {
        let client = self.group.client.as_ref();
        match (&self.group.why, decision) {
            (why, _) if !why.decisions().contains(&decision) => false,
            (Why::Stopped(stop), Decision::Retry) => stop
                .destination()
                .is_some_and(|to| deliveries::retry_helps(self.setup, stop.state(), to, client)),
            (Why::Refused(refusal), Decision::Accept) => self.target(refusal).is_some(),
            _ => true,
        }
    }

    /// Where its requests can be accepted as things are.
    fn target(&self, refusal: &Refusal) -> Option<Target<'_>> {
        Target::for_cause(&refusal.cause(), &self.setup.config)
    }

    /// How many rows `decide` would take.
    pub async fn preview(&self, decision: Decision, picked: &Picked) -> Result<usize> {
        ensure!(
            self.allows(decision),
            Invalid(phrase!("decision-is-not-offered"))
        );
        match (&self.group.why, picked) {
            (Why::Stopped(stop), Picked::AllBut(ticked)) => {
                let filter = self.leads(stop, decision == Decision::Retry).await?;
                let all = usize::try_from(self.store.count_matching(&filter).await?)?;
                Ok(all.saturating_sub(self.ticked_leads(&filter, ticked).await?.len()))
            }
            _ => Ok(self.numbers(decision, picked).await?.len()),
        }
    }

    pub async fn decide(&self, decision: Decision, picked: &Picked) -> Result<Decided> {
        ensure!(
            self.allows(decision),
            Invalid(phrase!("decision-is-not-offered"))
        );
        let numbers = self.numbers(decision, picked).await?;
        match &self.group.why {
            Why::Stopped(stop) => self.change_leads(stop, decision, &numbers).await,
            Why::Refused(refusal) => match self.target(refusal) {
                Some(target) if decision == Decision::Accept => self.accept(target, &numbers).await,
                _ => self.remove(refusal, &numbers).await,
            },
        }
    }

    /// Oldest first, so that released leads go in the order in which they came.
    async fn numbers(&self, decision: Decision, picked: &Picked) -> Result<Vec<i64>> {
        let (Picked::These(ticked) | Picked::AllBut(ticked)) = picked;
        let takes_ticked = matches!(picked, Picked::These(_));
        let mut numbers = Vec::new();
        let ticked: HashSet<i64> = match &self.group.why {
            Why::Stopped(stop) => {
                let filter = self.leads(stop, decision == Decision::Retry).await?;
                let ticked = self.ticked_leads(&filter, ticked).await?;
                if takes_ticked {
                    numbers.extend(&ticked);
                } else {
                    let mut pages = leads::pages(self.store, &filter, usize::MAX);
                    while let Some(page) = pages.try_next().await? {
                        numbers.extend(page.iter().map(|lead| lead.number));
                    }
                }
                ticked
            }
            Why::Refused(refusal) => {
                let mut requests = self.requests(refusal, 0);
                while let Some(kept) = requests.try_next().await? {
                    numbers.push(kept.number);
                }
                let ticked = reference::requests(self.store, ticked).await?;
                ticked.iter().map(|kept| kept.number).collect()
            }
        };
        numbers.retain(|number| ticked.contains(number) == takes_ticked);
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// Those that are still in the group.
    async fn ticked_leads(&self, group: &LeadFilter, ticked: &[Reference]) -> Result<HashSet<i64>> {
        let mut found = HashSet::new();
        for number in reference::lead_numbers(self.store, ticked).await? {
            let filter = group.clone().and(Condition::Number(number));
            found.extend((self.store.count_matching(&filter).await? > 0).then_some(number));
        }
        Ok(found)
    }

    async fn change_leads(
        &self,
        stop: &Stop,
        decision: Decision,
        leads: &[i64],
    ) -> Result<Decided> {
        let store = self.store;
        let mut changed = 0;
        for batch in leads.chunks(BATCH_ROWS) {
            let deliveries = DeliveryFilter {
                state: Some(stop.state()),
                destination: stop.destination().cloned(),
                leads: batch.to_vec(),
                ..DeliveryFilter::default()
            };
            changed += match decision {
                Decision::Release => store.release(batch).await?,
                Decision::Junk => store.mark_junk(batch).await?,
                Decision::Retry => deliveries::retry(store, &deliveries).await?.queued,
                Decision::Cancel => store.cancel(&deliveries).await?,
                Decision::Accept | Decision::Remove => 0,
            };
        }
        Ok(Decided::Changed(changed))
    }

    async fn accept(&self, target: Target<'_>, numbers: &[i64]) -> Result<Decided> {
        let mut report = Report::default();
        for &number in numbers {
            if let Some(kept) = self.store.kept_request(number).await? {
                let outcome = accept::one(self.store, &self.setup.config, &kept, target).await?;
                report.add(number, outcome);
            }
        }
        Ok(Decided::Accepted(report))
    }

    /// With a form's last request go the losses that the page showed.
    async fn remove(&self, refusal: &Refusal, numbers: &[i64]) -> Result<Decided> {
        let config = &self.setup.config;
        let removed = self.store.remove_kept(numbers).await?;
        let left = self.store.kept_groups(None).await?;
        let mut forms = left.iter().map(|group| config.bucket(&group.form));
        if removed > 0 && !forms.any(|form| form == refusal.form) {
            let as_of = self.as_of.unwrap_or_else(Timestamp::now);
            kept::dismiss_losses(self.store, config, Some(&refusal.form), as_of).await?;
        }
        Ok(Decided::Changed(removed))
    }
}
