//! Running a job again and again: waiting for the store and the clock, reloads, retries and the log.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::timeout;
use tracing::warn;

use crate::config::Config;
use crate::health::ServerHealth;
use crate::setup::{LiveSetup, Setup};
use crate::spool::Spool;
use crate::store::Store;
use crate::support::backoff::Backoff;
use crate::support::clock::{Reading, TrustedTime};

const FIRST_RETRY: Duration = Duration::from_secs(2);
const ASK_CLOCK_EVERY: Duration = Duration::from_secs(1);

/// A job's value is what it remembers from one pass to the next.
pub(super) trait Job: Default + Send + 'static {
    fn run(&mut self, pass: &Pass<'_>) -> impl Future<Output = Result<()>> + Send;
}

/// A job runs at a start, after each reload, and as this says.
pub(super) struct Schedule {
    pub name: &'static str,
    /// The job does not run at all while the clock is in doubt.
    pub needs_trusted_clock: bool,
    /// The rest after a pass that succeeded.
    pub every: fn(&Config) -> Duration,
    pub longest_retry: fn(&Config) -> Duration,
}

/// What a job has for one run.
pub(super) struct Pass<'a> {
    pub store: &'a Arc<Store>,
    pub spool: Option<&'a Arc<Spool>>,
    pub setup: &'a Setup,
    pub health: &'a ServerHealth,
    /// This is `None` while the clock is in doubt.
    pub time: Option<TrustedTime>,
    /// It is the first since a start, a reload, or a wait for the store or the clock.
    pub is_first: bool,
}

#[derive(Clone)]
pub struct Runner {
    pub store: Arc<Store>,
    pub setup: LiveSetup,
    pub health: Arc<ServerHealth>,
}

impl Runner {
    pub(super) fn job<J: Job>(&self, schedule: Schedule) -> (&'static str, BoxFuture<'static, ()>) {
        let name = schedule.name;
        (name, self.clone().repeat(J::default(), schedule).boxed())
    }

    async fn repeat(mut self, mut job: impl Job, schedule: Schedule) {
        let mut is_first = true;
        let mut failures = 0;
        loop {
            if !self.health.store.works() {
                self.health.store.until_works().await;
                is_first = true;
            }
            let setup = self.setup.get();
            let pass = Pass {
                store: &self.store,
                spool: self.health.spool.as_ref(),
                setup: &setup,
                health: &self.health,
                time: self.trusted_time().await,
                is_first,
            };
            is_first = schedule.needs_trusted_clock && pass.time.is_none();
            let rest = if is_first {
                ASK_CLOCK_EVERY
            } else if let Err(error) = job.run(&pass).await {
                let name = schedule.name;
                warn!("the {name} job failed, and will be tried again: {error:#}");
                failures += 1;
                let backoff = Backoff {
                    first: FIRST_RETRY,
                    max: (schedule.longest_retry)(&setup.config),
                };
                backoff.delay(failures, 0.0)
            } else {
                failures = 0;
                (schedule.every)(&setup.config)
            };
            is_first |= timeout(rest, self.setup.reloaded()).await.is_ok();
        }
    }

    async fn trusted_time(&self) -> Option<TrustedTime> {
        let clock = &self.health.clock;
        if !clock.is_proven() {
            // A store that cannot be read has a problem of its own.
            let stored = self.store.trusted_time().await.ok()?;
            clock.resume(stored, Reading::now());
        }
        clock.time(Reading::now())
    }
}
