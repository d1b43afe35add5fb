//! What the parts of a running server share.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{mpsc, watch};
use tracing::warn;

use crate::alert::{Alert, Kind};
use crate::intake::Intake;
use crate::metrics::Metrics;
use crate::setup::Setup;
use crate::store::Store;

/// A matter that lasts is logged and recorded this often. It is sent less often still.
const RAISE_EVERY: Duration = Duration::from_mins(5);

pub struct Context {
    pub store: Arc<Store>,
    pub intake: Intake,
    pub metrics: Metrics,
    setup: watch::Sender<Arc<Setup>>,
    alerts: mpsc::Sender<Alert>,
    raised: Mutex<HashMap<(Kind, String), Instant>>,
}

impl Context {
    pub fn new(setup: Setup, store: Store, intake: Intake, alerts: mpsc::Sender<Alert>) -> Self {
        let setup = watch::Sender::new(Arc::new(setup));
        Self {
            store: Arc::new(store),
            intake,
            metrics: Metrics::new(),
            setup,
            alerts,
            raised: Mutex::default(),
        }
    }

    pub fn setup(&self) -> Arc<Setup> {
        self.setup.borrow().clone()
    }

    pub fn reloads(&self) -> watch::Receiver<Arc<Setup>> {
        self.setup.subscribe()
    }

    pub fn replace_setup(&self, setup: Setup) {
        self.setup.send_replace(Arc::new(setup));
        self.raised().clear();
    }

    /// Cheap enough to call on every request: `message` is made only when it is due.
    pub fn alert(&self, kind: Kind, subject: impl ToString, message: impl FnOnce() -> String) {
        let key = (kind, subject.to_string());
        {
            let mut raised = self.raised();
            if raised
                .get(&key)
                .is_some_and(|at| at.elapsed() < RAISE_EVERY)
            {
                return;
            }
            raised.insert(key.clone(), Instant::now());
        }
        let alert = Alert {
            kind,
            subject: key.1,
            message: message(),
            at: Timestamp::now(),
        };
        warn!(
            alert = kind.as_str(),
            subject = alert.subject,
            "{}",
            alert.message
        );
        if self.alerts.try_send(alert).is_err() {
            warn!("too many alerts are waiting, so that one is only in this log");
        }
    }

    pub fn store_failed(&self, error: &anyhow::Error) {
        self.alert(Kind::StoreUnavailable, "store", || {
        format!(
            "The store cannot write: {error:#}. Leads wait in the spool, or without one get 503."
        )
    });
    }

    /// Before work that must see every lead.
    pub async fn drain_spool(&self) -> anyhow::Result<()> {
        match &self.intake.spool {
            Some(spool) => spool.empty_into(&self.store).await,
            None => Ok(()),
        }
    }

    pub async fn until_store_works(&self) {
        // The sender lives as long as `self`.
        let _ = self.intake.store_works().wait_for(|works| *works).await;
    }

    fn raised(&self) -> MutexGuard<'_, HashMap<(Kind, String), Instant>> {
        self.raised.lock()
    }
}
