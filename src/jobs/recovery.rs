//! Recovering refused requests, and bringing the store into line with the configuration.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::runner::{Job, Pass};
use crate::actions::kept;
use crate::adoption::{adopt_leads, tell_clients_once};
use crate::config::{Ability, Config};
use crate::store::{Origin, Store};

/// The second check catches a request that the old configuration was still refusing.
const SECOND_CHECK_AFTER: Duration = Duration::from_secs(10);
const CHECK_EVERY: Duration = Duration::from_hours(24);

#[derive(Default)]
pub struct Recovery {
    /// `None` means at once.
    check_at: Option<Instant>,
}

impl Job for Recovery {
    async fn run(&mut self, pass: &Pass<'_>) -> Result<()> {
        tell_clients_once(pass.store, pass.setup).await?;
        let drained = match pass.spool {
            Some(spool) => spool.drain_refused(pass.store).await,
            None => Ok(0),
        };
        // A drain that failed may have moved some.
        if pass.is_first || !matches!(drained, Ok(0)) {
            self.check_at = None;
        }
        let rest = match self.check_at {
            None => SECOND_CHECK_AFTER,
            Some(at) if at <= Instant::now() => CHECK_EVERY,
            Some(_) => return Ok(()),
        };
        reconcile(pass.store, &pass.setup.config).await?;
        self.check_at = Some(Instant::now() + rest);
        drained.map(drop)
    }
}

async fn reconcile(store: &Store, config: &Config) -> Result<()> {
    let forms = config.forms.values().map(Arc::as_ref);
    let sound: Vec<_> = forms
        .filter(|form| form.ability == Ability::Delivers)
        .map(Origin::of)
        .collect();
    adopt_leads(store, config).await?;
    store.register_origins(&sound).await?;
    kept::recover(store, config).await
}
