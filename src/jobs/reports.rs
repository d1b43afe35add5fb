//! Mailing each client's report once its month is over.
//!
//! A month gets its row in the store while it runs, so one that ended before `report_to` was set
//! has none.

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

use super::Upkeep;
use crate::destination::{Failure, Progress};
use crate::export::monthly;
use crate::monitor::Evidence;
use crate::problem::Kind;
use crate::setup::Setup;
use crate::store::{ReportClaim, ReportId, Store, UnsentReport};
use crate::support::month::Month;
use crate::words::Phrase;

const SEND_AT_HOUR: i8 = 8;
const LOOK_EVERY: Duration = Duration::from_secs(1);
const RETRY_STORE_AFTER: Duration = Duration::from_secs(1);
/// After a start, an outage or a reload: for the server to notice a replaced store, for replicas to
/// drain their spools, and for kept requests to be recovered.
const STORE_SETTLES_FOR: Duration = Duration::from_secs(3);
const LEASE: Duration = Duration::from_secs(20);
/// A longer gap is a wrong clock's.
const MAX_MISSED_MONTHS: i32 = 12;

struct Reports {
    upkeep: Upkeep,
    settling_since: Instant,
    retries: HashMap<ReportId, Retry>,
    /// Only once for each configuration, so that replicas that differ do not keep undoing each other.
    has_dropped_unwanted: bool,
    is_waiting: bool,
}

struct Retry {
    failures: u32,
    at: Instant,
}

impl Upkeep {
    pub async fn send_reports(self) {
        let mut reloads = self.setup.clone();
        let mut reports = Reports {
            upkeep: self.clone(),
            settling_since: Instant::now(),
            retries: HashMap::new(),
            has_dropped_unwanted: false,
            is_waiting: false,
        };
        loop {
            if !self.health.works() {
                self.health.until_works().await;
                reports.settling_since = Instant::now();
            }
            let setup = self.setup.get();
            let mut has_work = true;
            match reports.look(&setup).await {
                Ok(()) => has_work = setup.config.reported_clients().next().is_some(),
                // The store has a problem of its own.
                Err(error) => debug!("cannot look for due reports: {error:#}"),
            }
            tokio::select! {
                () = sleep(LOOK_EVERY), if has_work => {}
                () = reloads.reloaded() => {
                    reports.settling_since = Instant::now();
                    reports.retries.clear();
                    reports.has_dropped_unwanted = false;
                }
            }
        }
    }
}

impl Reports {
    async fn look(&mut self, setup: &Setup) -> Result<()> {
        let store = self.upkeep.store.clone();
        let zone = &setup.config.locale.timezone;
        let now = Timestamp::now();
        let unsent = store.unsent_reports().await?;
        store
            .plan_reports(&unplanned(setup, &unsent, Month::of(now, zone)))
            .await?;
        let (wanted, unwanted): (Vec<_>, Vec<_>) =
            unsent.into_iter().map(|report| report.id).partition(|id| {
                setup
                    .config
                    .reported_clients()
                    .any(|client| client.name == id.client)
            });
        if !self.has_dropped_unwanted {
            // A file with a mistake may have `report_to` all the same.
            for id in unwanted
                .iter()
                .filter(|id| setup.mistake_of_client(&id.client).is_none())
            {
                store.drop_report(id).await?;
            }
            self.has_dropped_unwanted = true;
        }
        if self.settling_since.elapsed() < STORE_SETTLES_FOR {
            return Ok(());
        }
        for id in wanted {
            let due_at = id.month.plus(1).start(SEND_AT_HOUR, zone);
            let is_resting = self
                .retries
                .get(&id)
                .is_some_and(|retry| retry.at > Instant::now());
            if due_at.is_none_or(|due_at| due_at > now) || is_resting {
                continue;
            }
            let was_waiting = self.is_waiting;
            self.is_waiting = may_lack_leads(&store, setup).await?;
            if self.is_waiting {
                if !was_waiting {
                    info!("reports wait, because the store may lack leads");
                }
                break;
            }
            if let Some(claim) = store.claim_report(&id, LEASE).await? {
                self.attempt(setup, id, claim).await?;
            }
        }
        Ok(())
    }

    async fn attempt(&mut self, setup: &Setup, id: ReportId, claim: ReportClaim) -> Result<()> {
        let store = &self.upkeep.store;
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

/// This month, and those that passed with no server running.
fn unplanned(setup: &Setup, unsent: &[UnsentReport], this_month: Month) -> Vec<ReportId> {
    let mut missing = Vec::new();
    for client in setup.config.reported_clients() {
        let its_own = unsent
            .iter()
            .filter(|report| report.id.client == client.name);
        let latest = its_own.map(|report| report.id.month).max();
        let mut month = latest.map_or(this_month, |latest| latest.plus(1));
        month = month.max(this_month.plus(-MAX_MISSED_MONTHS));
        while month <= this_month {
            let client = client.name.clone();
            missing.push(ReportId { client, month });
            month = month.plus(1);
        }
    }
    missing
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
