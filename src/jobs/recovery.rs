//! Recovering refused requests.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{sleep, timeout};
use tracing::warn;

use super::Upkeep;
use crate::actions::kept;
use crate::config::Ability;
use crate::spool::Spool;
use crate::store::Origin;
use crate::worker::adoption::adopt_leads;

impl Upkeep {
    /// Brings the store into line with the configuration, at start and after each reload.
    pub async fn reconcile(self) {
        let mut reloads = self.setup.clone();
        let mut passes = 0;
        loop {
            self.health.until_works().await;
            match self.reconcile_once().await {
                Ok(()) => passes += 1,
                Err(error) => {
                    warn!("cannot check the kept requests again, and will retry: {error:#}")
                }
            }
            // The second pass catches a request that the old configuration was still refusing.
            let wait = if passes < 2 {
                Duration::from_secs(10)
            } else {
                Duration::from_hours(24)
            };
            if timeout(wait, reloads.reloaded()).await.is_ok() {
                passes = 0;
            }
        }
    }

    /// Moves the spool's refused requests into the store, and checks them under today's secrets.
    pub async fn drain_refused(self, spool: Arc<Spool>) {
        let mut has_unchecked = false;
        loop {
            self.health.until_works().await;
            let drained = spool.drain_refused(&self.store).await;
            // One that failed may have moved some.
            has_unchecked |= !matches!(drained, Ok(0));
            if has_unchecked {
                has_unchecked = self.reconcile_once().await.is_err();
            }
            if let Err(error) = drained {
                warn!("cannot drain the spool's refused requests, and will retry: {error:#}");
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    async fn reconcile_once(&self) -> Result<()> {
        let store = &self.store;
        let setup = self.setup.get();
        let forms = setup.config.forms.values().map(Arc::as_ref);
        let sound: Vec<_> = forms
            .filter(|form| form.ability == Ability::Delivers)
            .map(Origin::of)
            .collect();
        adopt_leads(store, &setup.config).await?;
        store.register_origins(&sound).await?;
        kept::recover(store, &setup.config).await
    }
}
