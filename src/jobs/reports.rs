//! Mailing each client's report once its month is over.
//!
//! A month gets its row in the store while it runs, by a trusted clock. So one that ended before
//! `report_to` was set has none, and nor has one in which no server ran.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tracing::{debug, info, warn};

use super::runner::{Job, Pass};
use crate::adoption::tell_clients_once;
use crate::destination::{Failure, Progress};
use crate::export::monthly;
use crate::monitor::Evidence;
use crate::problem::Kind;
use crate::setup::Setup;
use crate::store::{ReportClaim, ReportId, Store};
use crate::support::month::Month;
use crate::words::Phrase;

const SEND_AT_HOUR: i8 = 8;
const RETRY_STORE_AFTER: Duration = Duration::from_secs(1);
/// After a start, an outage or a reload: for the server to notice a replaced store, for replicas to
/// drain their spools, for kept requests to be recovered, and for a file that is being replaced.
const STORE_SETTLES_FOR: Duration = Duration::from_secs(3);
/// A look for problems covers every client, so one for each report would cost their square.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const LEASE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Reports {
    settled_at: Option<Instant>,
    retries: HashMap<ReportId, Retry>,
    is_waiting: bool,
}

struct Retry {
    failures: u32,
    at: Instant,
}

impl Job for Reports {
    async fn run(&mut self, pass: &Pass<'_>) -> Result<()> {
        let Some(time) = pass.time else { return Ok(()) };
        let Pass { store, setup, .. } = *pass;
        if pass.is_first {
            // This drops what was planned by a wrong clock, and must not come after the new plans.
            store.note_trusted_time(time).await?;
            self.settled_at = Some(Instant::now() + STORE_SETTLES_FOR);
            self.retries.clear();
        }
        tell_clients_once(store, setup).await?;
        let zone = &setup.config.locale.timezone;
        let unsent = store.unsent_reports().await?;
        let unsent: Vec<ReportId> = unsent.into_iter().map(|report| report.id).collect();
        let month = Month::of(time.at, zone);
        store
            .plan_reports(&unplanned(setup, &unsent, month))
            .await?;
        if self.settled_at.is_some_and(|at| at > Instant::now()) {
            return Ok(());
        }
        let roster = store.roster().await?;
        let mut looked_at: Option<Instant> = None;
        for id in unsent {
            let due_at = id.month.plus(1).start(SEND_AT_HOUR, zone);
            if due_at.is_none_or(|due_at| due_at > time.at) {
                continue;
            }
            let config = &setup.config;
            let Some(client) = config.reported_clients().find(|it| it.name == id.client) else {
                // A file with a mistake may have `report_to` all the same.
                if setup.mistake_of_client(&id.client).is_none()
                    && !roster.awaits_a_decision(&id.client, config)
                {
                    store.drop_report(&id).await?;
                }
                continue;
            };
            if roster.is_in_doubt(client, config) {
                continue;
            }
            let retry = self.retries.get(&id);
            if retry.is_some_and(|retry| retry.at > Instant::now()) {
                continue;
            }
            if looked_at.is_none_or(|at| at.elapsed() > LOOK_EVERY) {
                if self.must_wait(store, setup).await? {
                    break;
                }
                looked_at = Some(Instant::now());
            }
            if let Some(claim) = store.claim_report(&id, LEASE).await? {
                self.attempt(store, setup, id, claim).await?;
            }
        }
        Ok(())
    }
}

impl Reports {
    async fn must_wait(&mut self, store: &Store, setup: &Setup) -> Result<bool> {
        let was_waiting = self.is_waiting;
        self.is_waiting = may_lack_leads(store, setup).await?;
        if self.is_waiting && !was_waiting {
            info!("reports wait, because the store may lack leads");
        }
        Ok(self.is_waiting)
    }

    async fn attempt(
        &mut self,
        store: &Arc<Store>,
        setup: &Setup,
        id: ReportId,
        claim: ReportClaim,
    ) -> Result<()> {
        // A task of its own, because writing the workbook blocks this one.
        let mut lease = JoinSet::new();
        lease.spawn(keep_claim(store.clone(), id.clone()));
        let progress = Recipients {
            store,
            id: &id,
            claim,
        };
        match monthly::send(store, setup, &id, Some(&progress)).await {
            Ok(sent) => {
                info!(client = %id.client, month = %id.month, "sent a report");
                // Unrecorded, it would go again.
                while store.note_report_sent(&id, &sent.incident).await.is_err() {
                    sleep(RETRY_STORE_AFTER).await;
                }
                self.retries.remove(&id);
                Ok(())
            }
            Err(error) => {
                warn!(client = %id.client, "cannot send a report, and will retry: {error:#}");
                lease.shutdown().await;
                let failures = self.retries.get(&id).map_or(0, |retry| retry.failures) + 1;
                let wait = setup
                    .config
                    .delivery
                    .backoff
                    .delay(failures, fastrand::f64());
                let at = Instant::now() + wait;
                self.retries.insert(id.clone(), Retry { failures, at });
                store.note_report_failure(&id, &Phrase::from(&error)).await
            }
        }
    }
}

fn unplanned(setup: &Setup, unsent: &[ReportId], month: Month) -> Vec<ReportId> {
    let wanted = setup.config.reported_clients().map(|client| ReportId {
        client: client.name.clone(),
        month,
    });
    wanted.filter(|id| !unsent.contains(id)).collect()
}

async fn may_lack_leads(store: &Store, setup: &Setup) -> Result<bool> {
    let now = Timestamp::now();
    let mut evidence = Evidence::of_machine(setup, now).await;
    evidence.add_store(store, setup, now).await?;
    let problems = evidence.problems(setup);
    let mut kinds = problems.iter().map(|problem| &problem.kind);
    Ok(kinds.any(|kind| *kind == Kind::StoreReplaced || *kind == Kind::LeadsSpooled))
}

async fn keep_claim(store: Arc<Store>, id: ReportId) -> Infallible {
    loop {
        sleep(LEASE / 4).await;
        if let Err(error) = store.extend_report_claim(&id, LEASE).await {
            debug!("cannot extend the claim of a report: {error:#}");
        }
    }
}

/// Who has the report already.
struct Recipients<'a> {
    store: &'a Store,
    id: &'a ReportId,
    claim: ReportClaim,
}

impl Progress for Recipients<'_> {
    fn saved(&self) -> Option<&str> {
        self.claim.progress.as_deref()
    }

    fn save(&self, progress: String) -> BoxFuture<'_, Result<(), Failure>> {
        Box::pin(async move {
            let saved = self.store.save_report_progress(self.id, &progress).await;
            saved.map_err(|error| Failure::retry(&error))
        })
    }

    fn may_confirm(&self, _: String) -> BoxFuture<'_, Result<bool, Failure>> {
        Box::pin(async { Ok(false) })
    }
}
