//! Setting a report's counts beside the previous period's, where those can still be known.

use anyhow::Result;
use indexmap::IndexSet;
use jiff::Timestamp;
use tokio::runtime::Handle;

use super::Export;
use super::period::Period;
use super::summary::{Row, Summary};
use super::tally::{Side, Tally};
use crate::store::{Condition, Origin};
use crate::support::name::Name;
use crate::words::phrase;

/// How far retention reaches into the leads of a report's forms.
struct Reach {
    /// The time of the newest lead that is known to be removed.
    removed: Option<Timestamp>,
    /// Leads older than this may be gone too, since an earlier release did not record removals.
    in_force: Option<Timestamp>,
}

impl Export<'_> {
    /// `tally` has the report's own leads.
    pub(super) fn summarize(&self, mut tally: Tally) -> Result<Summary> {
        let zone = &self.config.locale.timezone;
        let now = Timestamp::now();
        let asked = Period::asked(&self.filter, zone, now);
        let owners = self.owners(&tally);
        let reach = Handle::current().block_on(self.retention_reach(&owners, now))?;
        let mut notes = Vec::new();
        if tally.total.reported == 0 {
            notes.push(phrase!("report-is-empty"));
        }
        if let Some(asked) = &asked {
            if asked.before > now {
                notes.push(phrase!("report-is-early"));
            }
            if reach.removed >= Some(asked.since) {
                notes.push(phrase!("report-lacks-expired"));
            }
        }

        let is_picked = usize::try_from(tally.total.reported)? >= self.limit
            || !self.filter.ids().is_empty()
            || !self.is_selective();
        let mut previous = asked.as_ref().and_then(Period::previous);
        previous.take_if(|_| is_picked || owners.is_empty());
        let is_cut = |period: &mut Period| reach.removed.max(reach.in_force) >= Some(period.since);
        if previous.take_if(is_cut).is_some() {
            notes.push(phrase!("report-is-not-compared"));
        }
        if let Some(period) = &previous
            && !Handle::current().block_on(self.has_watched(&owners, period))?
        {
            previous = None;
            notes.push(phrase!("report-is-first"));
        }
        if let Some(previous) = &previous {
            let filter = self.filter.clone();
            let filter = filter.moved_to(previous.since, previous.before);
            self.each_of(&filter, usize::MAX, |lead| {
                if owners.contains(&lead.client) {
                    tally.add(lead, Side::Previous, zone);
                }
                Ok(())
            })?;
        }

        let is_compared = previous.is_some();
        let clients = || owners.iter().flatten();
        let title = |name: &Name| match self.config.clients.get(name) {
            Some(client) => client.title.clone(),
            None => name.to_string(),
        };
        let titles: Vec<String> = clients().map(title).collect();
        let colour = clients().find_map(|name| self.config.clients.get(name)?.colour.clone());
        Ok(Summary {
            client: (!titles.is_empty()).then(|| titles.join(", ")),
            colour: colour.filter(|_| owners.len() == 1),
            period: asked.or_else(|| Period::of_leads(tally.span()?, self.filter.before(), zone)),
            previous_period: previous,
            total: Row::new(phrase!("report-total"), tally.total, is_compared),
            forms: tally.forms(self.config, is_compared),
            channels: tally.channels(is_compared),
            platforms: tally.platforms(is_compared),
            campaigns: tally.campaigns(is_compared),
            notes,
            days: tally.days,
        })
    }

    /// Returns the clients whose report this is, with `None` for the main file's forms. Only their
    /// leads count in the previous period. The set is empty if nothing tells.
    fn owners(&self, tally: &Tally) -> IndexSet<Option<Name>> {
        let named = self.filter.clients();
        if !named.is_empty() {
            return named.iter().cloned().map(Some).collect();
        }
        if tally.total.reported > 0 {
            return tally
                .origins()
                .map(|origin| origin.client.clone())
                .collect();
        }
        if self.config.clients.is_empty() {
            return IndexSet::from([None]);
        }
        let forms = self.config.forms.values();
        let forms = forms.filter(|form| self.covers(&form.name));
        let owners: IndexSet<_> = forms.map(|form| form.client.clone()).collect();
        if owners.len() == 1 {
            owners
        } else {
            IndexSet::new()
        }
    }

    /// Whether each client's leads were already coming here when the period began.
    async fn has_watched(&self, owners: &IndexSet<Option<Name>>, period: &Period) -> Result<bool> {
        let roster = self.store.roster().await?;
        let origins = self.store.origins().await?;
        for client in owners.iter().flatten() {
            let has_leads_before = async |time| {
                for origin in origins
                    .iter()
                    .filter(|it| it.client.as_ref() == Some(client))
                {
                    if self.store.has_leads_before(origin, time).await? {
                        return anyhow::Ok(true);
                    }
                }
                Ok(false)
            };
            let since = roster.known_since(client);
            let since = since.filter(|since| *since > Timestamp::UNIX_EPOCH);
            let is_watched = match since {
                Some(since) if since <= period.since => true,
                // If its leads are older than its file, only they can tell.
                Some(since) => has_leads_before(since.min(period.before)).await?,
                None => has_leads_before(period.before).await?,
            };
            if !is_watched {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn retention_reach(
        &self,
        owners: &IndexSet<Option<Name>>,
        now: Timestamp,
    ) -> Result<Reach> {
        let is_reported =
            |origin: &Origin| owners.contains(&origin.client) && self.covers(&origin.form);
        let mut expiries = self.store.expiries().await?;
        expiries.retain(|expiry| is_reported(&expiry.origin));
        let retentions = self.store.retentions().await?;
        let forms = self.config.forms.values();
        let in_force = forms
            .filter(|form| is_reported(&Origin::of(form)))
            .filter_map(|form| match retentions.get(&Origin::of(form)) {
                Some(retention) => retention.in_force,
                None => form.retention.or(&self.config.storage.retention).span(),
            });
        Ok(Reach {
            removed: expiries.iter().map(|expiry| expiry.up_to).max(),
            in_force: in_force.min().and_then(|age| now.checked_sub(age).ok()),
        })
    }

    fn covers(&self, form: &Name) -> bool {
        let mut conditions = self.filter.conditions().iter();
        conditions.all(|condition| match condition {
            Condition::Forms(forms) => forms.contains(form),
            _ => true,
        })
    }
}
