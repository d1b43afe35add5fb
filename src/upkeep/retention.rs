//! Removing leads by age. A shorter retention may be a slip, so it waits before it takes any.

use std::time::Duration;

use anyhow::Result;
use indexmap::IndexSet;
use jiff::Timestamp;
use tracing::info;

use crate::config::{Ability, Config, Location};
use crate::store::{Retention, Shortening, Store};
use crate::support::name::Name;

const SHORTENING_WAITS: Duration = Duration::from_hours(24);

/// `steady` is the time by a clock that does not jump ahead.
pub async fn apply(store: &Store, config: &Config, steady: Timestamp) -> Result<()> {
    let stored = store.retentions().await?;
    let with_leads = store.forms_with_leads().await?;
    let forms: IndexSet<&Name> = config.forms.keys().chain(&with_leads).collect();
    for form in forms {
        let own = match config.forms.get(form) {
            Some(form) if form.ability == Ability::Delivers => form.retention,
            // Its `retention` may be the very thing that is mistyped.
            Some(_) => continue,
            None => store.last_retention(form).await?,
        };
        let configured = own.or(config.storage.retention);
        let known = stored.get(form).copied();
        let retention = settle(store, form, known, configured, steady).await?;
        if known != Some(retention) {
            store.set_retention(form, retention).await?;
        }
        if with_leads.contains(form)
            && let Some(retention) = capped(config, retention.in_force)
        {
            let leads = store.remove_older(form, steady - retention).await?;
            if leads > 0 {
                info!(%form, leads, "removed leads past their retention");
            }
        }
    }
    Ok(())
}

/// A form that the store has not known starts with the configured retention.
async fn settle(
    store: &Store,
    form: &Name,
    known: Option<Retention>,
    configured: Option<Duration>,
    steady: Timestamp,
) -> Result<Retention> {
    let at_once = Retention {
        in_force: configured,
        next: None,
    };
    let Some((known, wanted)) = known.zip(configured) else {
        return Ok(at_once);
    };
    if known.in_force.is_some_and(|in_force| in_force <= wanted) {
        return Ok(at_once);
    }
    let latest = Timestamp::now() + SHORTENING_WAITS;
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
    let is_harmless = !store.has_leads_before(form, next.due_at - wanted).await?;
    Ok(if is_harmless { at_once } else { waiting })
}

/// In memory, a finished lead stays no longer than its id must.
pub fn capped(config: &Config, retention: Option<Duration>) -> Option<Duration> {
    let in_memory =
        (config.storage.location == Location::Memory).then_some(config.storage.dedupe_ttl);
    retention.into_iter().chain(in_memory).min()
}
