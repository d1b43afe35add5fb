//! What can be decided about a group's rows, and carrying it out.

use anyhow::{Context, Result, ensure};
use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Refusal, Rows, Why};
use crate::actions::accept::{self, Report, Target};
use crate::actions::action::Action;
use crate::actions::reference::{self, Reference};
use crate::actions::{Invalid, deliveries, kept};
use crate::store::Stop;
use crate::words::phrase;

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

#[derive(Clone, Copy)]
pub enum Picked {
    Row(Reference),
    /// Every row that did not come after this one.
    UpTo(Reference),
}

pub enum Decided {
    /// How many rows it changed.
    Changed(u64),
    Accepted(Report),
}

impl Rows<'_> {
    pub fn offered(&self) -> Vec<Decision> {
        use Decision::{Accept, Cancel, Junk, Release, Remove, Retry};
        let mut offered = match &self.group.why {
            Why::Stopped(Stop::Held(_)) => vec![Release, Junk],
            Why::Stopped(Stop::Failed(_)) => vec![Retry, Junk, Cancel],
            // A lead that has just been released may be among these.
            Why::Stopped(Stop::Pending(_)) => vec![Retry, Cancel],
            Why::Stopped(Stop::Cancelled(_)) => vec![Retry],
            Why::Stopped(Stop::Junk) => vec![Release],
            Why::Refused(refusal) if self.target(refusal).is_some() => vec![Accept, Remove],
            Why::Refused(_) => vec![Remove],
        };
        if let Why::Stopped(stop) = &self.group.why
            && let Some(to) = stop.destination()
            && !deliveries::retry_helps(self.setup, stop.state(), to, self.group.client.as_ref())
        {
            offered.retain(|decision| *decision != Retry);
        }
        offered
    }

    /// Where its requests can be accepted as things are.
    fn target(&self, refusal: &Refusal) -> Option<Target<'_>> {
        Target::for_cause(&refusal.cause(), &self.setup.config)
    }

    /// Narrowed to the rows that the decision takes.
    pub async fn taken_by(self, decision: Decision, picked: Picked) -> Result<Self> {
        let is_old_page = || Invalid(phrase!("decision-is-not-offered"));
        ensure!(self.offered().contains(&decision), is_old_page());
        let (Picked::Row(row) | Picked::UpTo(row)) = picked;
        let number = match self.group.why {
            Why::Stopped(_) => row.lead_number(self.store).await?,
            Why::Refused(_) => reference::requests(self.store, &[row])
                .await?
                .pop()
                .map(|kept| kept.number),
        };
        // If it is gone, nothing shows that the lower numbers still mean what they did.
        let number = number.with_context(is_old_page)?;
        let first = if matches!(picked, Picked::Row(_)) {
            number
        } else {
            0
        };
        Ok(Self {
            numbers: first..=number,
            awaits_retry: decision == Decision::Retry,
            ..self
        })
    }

    /// `shown_at` is when the page was made.
    pub async fn decide(&self, decision: Decision, shown_at: Timestamp) -> Result<Decided> {
        let refusal = match &self.group.why {
            Why::Stopped(stop) => return self.change_leads(stop, decision).await,
            Why::Refused(refusal) => refusal,
        };
        let numbers = self.requests(refusal).map_ok(|kept| kept.number);
        let numbers: Vec<i64> = numbers.try_collect().await?;
        match self.target(refusal) {
            Some(target) if decision == Decision::Accept => self.accept(target, &numbers).await,
            _ => self.remove(refusal, &numbers, shown_at).await,
        }
    }

    async fn change_leads(&self, stop: &Stop, decision: Decision) -> Result<Decided> {
        let action = match (decision, stop.destination()) {
            (Decision::Release, _) => Action::Release,
            (Decision::Junk, _) => Action::Junk,
            (Decision::Retry, Some(to)) => Action::Retry(to, stop.state()),
            (Decision::Cancel, Some(to)) => Action::Cancel(to, stop.state()),
            _ => return Ok(Decided::Changed(0)),
        };
        let filter = self.leads(stop).await?;
        let preview = action
            .preview(self.store, &self.setup.config, &filter, usize::MAX)
            .await?;
        Ok(Decided::Changed(preview.apply(self.store).await?))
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
    async fn remove(
        &self,
        refusal: &Refusal,
        numbers: &[i64],
        shown_at: Timestamp,
    ) -> Result<Decided> {
        let config = &self.setup.config;
        let removed = self.store.remove_kept(numbers).await?;
        let left = self.store.kept_groups(None).await?;
        let mut forms = left.iter().map(|group| config.bucket(&group.form));
        if removed > 0 && !forms.any(|form| form == refusal.form) {
            kept::dismiss_losses(self.store, config, Some(&refusal.form), shown_at).await?;
        }
        Ok(Decided::Changed(removed))
    }
}
