//! Removing leads by age. A shorter retention may be a slip, so it waits before it takes any.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use indexmap::IndexSet;
use jiff::Timestamp;
use tracing::info;

use crate::adoption::adopt_leads;
use crate::config::{Ability, Config, Location};
use crate::store::{Origin, Outlived, Retention, Shortening, Store};
use crate::support::name::Name;

const SHORTENING_WAITS: Duration = Duration::from_hours(24);
/// A search that passes many unfinished leads in vain is not repeated for this many times as long.
const RESTS_FOR_TIMES: u32 = 5000;
const SLOW_SEARCH: Duration = Duration::from_millis(100);

/// Until when each such origin is left alone.
pub type Rests = HashMap<Origin, Timestamp>;

/// `steady` is the time by the steady clock.
pub async fn apply(
    store: &Store,
    config: &Config,
    steady: Timestamp,
    rests: &mut Rests,
) -> Result<()> {
    adopt_leads(store, config).await?;
    let stored = store.retentions().await?;
    let with_leads = store.origins().await?;
    let forms: Vec<&Name> = with_leads.iter().map(|origin| &origin.form).collect();
    let heard = store.last_heard(&forms).await?.into_iter();
    let oldest: HashMap<Name, Timestamp> = heard
        .filter_map(|heard| Some((heard.form, heard.first_lead?)))
        .collect();
    rests.retain(|_, until| steady < *until);
    let configured = config.forms.values().map(|form| Origin::of(form));
    let mut origins: IndexSet<Origin> = configured.chain(with_leads.iter().cloned()).collect();
    origins.extend(store.origins_of_kept().await?);
    for origin in &origins {
        let form = &origin.form;
        let known = stored.get(origin).copied();
        // Leads under a former name follow their form.
        let configured = config.form_at(form).filter(|it| it.client == origin.client);
        let own = match (configured, known) {
            (Some(form), _) if form.ability == Ability::Delivers => form.retention.clone(),
            // Its `retention` may be the very thing that is mistyped.
            (Some(_), _) => continue,
            (None, Some(known)) => known.own.into(),
            (None, None) => store.own_retention(origin).await?.into(),
        };
        let wanted = own.or(&config.storage.retention);
        if wanted.mistake().is_some() {
            continue;
        }
        let at_once = Retention {
            own: own.span(),
            in_force: wanted.span(),
            next: None,
        };
        let retention = settle(store, origin, known, at_once, steady).await?;
        if known != Some(retention) && form.placeholder().is_none() {
            store.set_retention(origin, retention).await?;
        }
        if config.keep_rejected().is_none()
            && let Some(retention) = retention.in_force
        {
            let outlived = Outlived::Retention(origin, steady - retention);
            store
                .expire_kept(outlived, |form| config.form_name(form))
                .await?;
        }
        if with_leads.contains(origin)
            && !rests.contains_key(origin)
            && let Some(retention) = capped(config, retention.in_force)
            && oldest.get(form).is_some_and(|at| *at < steady - retention)
        {
            let started = Instant::now();
            let leads = store.remove_older(origin, steady - retention).await?;
            if leads > 0 {
                info!(%form, leads, "removed leads past their retention");
            } else if started.elapsed() > SLOW_SEARCH {
                let rest = (started.elapsed() * RESTS_FOR_TIMES).min(retention / 10);
                rests.insert(origin.clone(), steady + rest);
            }
        }
    }
    Ok(())
}

/// An origin that the store has not known starts `at_once`, with the configured retention.
async fn settle(
    store: &Store,
    origin: &Origin,
    known: Option<Retention>,
    at_once: Retention,
    steady: Timestamp,
) -> Result<Retention> {
    let own = at_once.own;
    let known = known.map(|known| Retention { own, ..known });
    let Some((known, wanted)) = known.zip(at_once.in_force) else {
        return Ok(at_once);
    };
    if known.in_force.is_some_and(|in_force| in_force <= wanted) {
        return Ok(at_once);
    }
    let latest = steady + SHORTENING_WAITS;
    let next = match known.next.filter(|next| next.wanted == wanted) {
        Some(next) if next.due_at <= steady => return Ok(at_once),
        // A later time was set by a clock that was ahead.
        Some(next) if next.due_at <= latest => return Ok(known),
        _ => Shortening {
            wanted,
            due_at: latest,
        },
    };
    let waiting = Retention {
        next: Some(next),
        ..known
    };
    let is_harmless = !store.has_leads_before(origin, next.due_at - wanted).await?;
    Ok(if is_harmless { at_once } else { waiting })
}

/// In memory, a finished lead stays no longer than its id must.
pub fn capped(config: &Config, retention: Option<Duration>) -> Option<Duration> {
    let in_memory =
        (config.storage.location == Location::Memory).then_some(config.storage.dedupe_ttl);
    retention.into_iter().chain(in_memory).min()
}
