//! How many leads each form has had lately, as its report counts them. Nothing before the last month is read.

use std::collections::HashMap;

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::store::{Condition, LeadFilter, Origin, Store};
use crate::support::name::Name;

/// No month is shorter, so these days are all in this month and the last.
const CHART_DAYS: usize = 28;

#[derive(Serialize)]
pub struct Activity {
    pub last_lead: Option<Timestamp>,
    pub this_month: i64,
    pub last_month: i64,
    /// Ends with today.
    pub per_day: Vec<Day>,
}

#[derive(Serialize, Deserialize)]
pub struct Day {
    pub date: Date,
    pub leads: i64,
}

#[derive(Default)]
pub struct Activities {
    /// From the first day of the last month to today.
    dates: Vec<Date>,
    /// The configured forms come first.
    of_origins: IndexMap<Origin, Counted>,
}

#[derive(Default)]
struct Counted {
    last_lead: Option<Timestamp>,
    /// For each of the dates. Empty if the form has no leads.
    per_day: Vec<i64>,
}

impl Activities {
    /// Only the wanted origins are sure to be counted.
    pub async fn read(
        store: &Store,
        config: &Config,
        now: Timestamp,
        is_wanted: impl Fn(&Origin) -> bool,
    ) -> Result<Self> {
        let days = Days::until(now, &config.locale.timezone)?;
        let mut of_origins = IndexMap::new();
        for form in config.forms.values() {
            of_origins.insert(Origin::of(form), Counted::default());
        }
        let stored = store.origins().await?;
        let wanted = stored.iter().filter(|origin| is_wanted(origin));
        let forms: IndexSet<&Name> = wanted.map(|origin| &origin.form).collect();
        let unreported = store.count_unreported(&[], &days.bounds).await?;
        for heard in store.last_heard(&Vec::from_iter(forms)).await? {
            let form = &heard.form;
            let mut rest = Counted {
                last_lead: heard.last_lead,
                per_day: days.count_reported(store, form, &[], &unreported).await?,
            };
            // Telling clients apart reads each lead, so it is done only for a name that several have had.
            let mut origins: Vec<&Origin> = stored.iter().filter(|it| it.form == *form).collect();
            origins.sort_by_key(|origin| origin.client.is_none());
            let Some((&last, others)) = origins.split_last() else {
                continue;
            };
            for &origin in others {
                let own = days.count_origin(store, origin).await?;
                for (left, taken) in rest.per_day.iter_mut().zip(&own.per_day) {
                    *left = (*left - taken).max(0);
                }
                rest.last_lead = rest.last_lead.filter(|at| Some(*at) != own.last_lead);
                of_origins.insert(origin.clone(), own);
            }
            if rest.last_lead.is_none() && !others.is_empty() && last.client.is_some() {
                rest.last_lead = last_lead(store, last).await?;
            }
            of_origins.insert(last.clone(), rest);
        }
        Ok(Self {
            dates: days.dates,
            of_origins,
        })
    }

    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        self.of_origins.keys()
    }

    pub fn sum(&self, is_wanted: impl Fn(&Origin) -> bool) -> Activity {
        let day = |&date| Day { date, leads: 0 };
        let mut per_day: Vec<Day> = self.dates.iter().map(day).collect();
        let mut last_lead = None;
        for (_, counted) in self.of_origins.iter().filter(|(it, _)| is_wanted(it)) {
            last_lead = last_lead.max(counted.last_lead);
            for (day, leads) in per_day.iter_mut().zip(&counted.per_day) {
                day.leads += leads;
            }
        }
        let first_of_month = self.dates.last().map(|today| today.first_of_month());
        let earlier = per_day.partition_point(|day| Some(day.date) < first_of_month);
        let total = |days: &[Day]| days.iter().map(|day| day.leads).sum();
        Activity {
            last_lead,
            this_month: total(&per_day[earlier..]),
            last_month: total(&per_day[..earlier]),
            per_day: per_day.split_off(per_day.len().saturating_sub(CHART_DAYS)),
        }
    }
}

struct Days {
    dates: Vec<Date>,
    /// The start of each date, and the end of this month.
    bounds: Vec<Timestamp>,
}

impl Days {
    fn until(now: Timestamp, zone: &TimeZone) -> Result<Self> {
        let today = zone.to_datetime(now).date();
        let first = today.first_of_month().checked_sub(1.month())?;
        let dates = first.series(1.day()).take_while(|date| *date <= today);
        let dates: Vec<Date> = dates.collect();
        let mut bounds = Vec::new();
        for date in &dates {
            bounds.push(zone.to_timestamp(date.at(0, 0, 0, 0))?);
        }
        bounds.push(zone.to_timestamp(today.last_of_month().tomorrow()?.at(0, 0, 0, 0))?);
        Ok(Self { dates, bounds })
    }

    async fn count_reported(
        &self,
        store: &Store,
        form: &Name,
        clients: &[Name],
        unreported: &HashMap<(Name, i64), i64>,
    ) -> Result<Vec<i64>> {
        let counts = store.count_leads(form, clients, &self.bounds).await?;
        let real = |(day, all): (i64, i64)| {
            // Leads may have been removed between the two counts.
            (all - unreported.get(&(form.clone(), day)).unwrap_or(&0)).max(0)
        };
        Ok((0..).zip(counts).map(real).collect())
    }

    async fn count_origin(&self, store: &Store, origin: &Origin) -> Result<Counted> {
        let client = origin.client.as_slice();
        let unreported = store.count_unreported(client, &self.bounds).await?;
        Ok(Counted {
            last_lead: last_lead(store, origin).await?,
            per_day: self
                .count_reported(store, &origin.form, client, &unreported)
                .await?,
        })
    }
}

async fn last_lead(store: &Store, origin: &Origin) -> Result<Option<Timestamp>> {
    let filter = LeadFilter::of(Condition::Forms(vec![origin.form.clone()]));
    let filter = filter.within(origin.client.as_slice());
    let newest = store.leads(&filter, None, 1).await?.pop();
    Ok(newest.map(|lead| lead.received_at))
}
