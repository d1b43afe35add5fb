//! Whether OctaForms can reach us: a request to `server.public_url`, by the way a lead comes.

mod request;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::debug;

use self::request::Prober;
use super::Monitor;
use super::detect::gap_subject;
use super::detect::reach::{SUBJECT, outage_since, unreachable};
use crate::config::Location;
use crate::problem::incident::Outcome;
use crate::problem::uptime::{LONGEST_BRIDGED, Span};
use crate::problem::{Finding, Kind, Part, Problem};
use crate::receive::proof::ProbeKey;
use crate::store::Reach;
use crate::support::units::elapsed;

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A store that was replaced has another key.
const SHARE_KEY_EVERY: Duration = Duration::from_secs(1);
const STORE_ANSWERS_WITHIN: Duration = Duration::from_secs(2);
/// Replicas change their address one by one, and the last on the old one may just be removed.
const ABANDONED_AFTER: Duration = Duration::from_mins(1);

pub struct Probe {
    pub key: Arc<ProbeKey>,
    last: Mutex<Seen>,
}

/// What the probes of one URL have shown.
#[derive(Clone, Default)]
struct Seen {
    reach: Reach,
    /// The store has `reach`, so the problem is found there.
    is_stored: bool,
    certificate: Option<Span>,
}

impl Probe {
    pub fn new() -> Result<Self> {
        Ok(Self {
            key: Arc::new(ProbeKey::new()?),
            last: Mutex::default(),
        })
    }

    pub(super) fn problems(&self, url: Option<&str>, now: Timestamp) -> Vec<Problem> {
        let seen = self.last.lock();
        if url != Some(&seen.reach.url) {
            return Vec::new();
        }
        let unstored = unreachable(&seen.reach).filter(|_| !seen.is_stored);
        let found = [unstored, seen.certificate_expiring(now)];
        found.into_iter().flatten().collect()
    }

    /// Not before the first probe, since this server may have started during an outage.
    pub(super) fn allows_ping(&self, url: Option<&str>) -> bool {
        let seen = self.last.lock();
        url.is_none_or(|url| url == seen.reach.url && outage_since(&seen.reach).is_none())
    }
}

impl Seen {
    fn certificate_expiring(&self, now: Timestamp) -> Option<Problem> {
        let life = self.certificate?;
        let last_tenth = life.until - elapsed(life.since, life.until) / 10;
        let url = self.reach.url.clone();
        let part = Part::new(Finding::CertificateExpiring { url }).during(last_tenth, life.until);
        let is_expiring = (last_tenth..life.until).contains(&now);
        is_expiring.then(|| Problem::new(Kind::CertificateExpiring, SUBJECT, part))
    }

    /// Takes in what an earlier run or another replica has seen. Returns how many probes they have
    /// lost. These are not added to this server's, or one moment's trouble would be an outage.
    fn learn(&mut self, stored: &Reach, now: Timestamp) -> i64 {
        let own = &mut self.reach;
        if own.probed_at.is_none() {
            own.clone_from(stored);
        }
        // A success in the future is from a wrong clock, and must not hide each failure until then.
        let is_later = own.worked_at < stored.worked_at && stored.worked_at <= Some(now);
        if is_later || (own.worked_at.is_none() && stored.worked_at.is_some()) {
            own.worked_at = stored.worked_at;
            own.failures = 0;
        }
        if stored.worked_at == own.worked_at {
            stored.failures
        } else {
            0
        }
    }
}

/// Probes until `stop`, so that this server's own stop is no failure.
pub async fn run(monitor: Arc<Monitor>, stop: CancellationToken) {
    share_key(&monitor).await;
    let sharing = async {
        loop {
            sleep(SHARE_KEY_EVERY).await;
            share_key(&monitor).await;
        }
    };
    tokio::join!(sharing, stop.run_until_cancelled(keep_probing(&monitor)));
}

/// Only PostgreSQL has replicas. With SQLite the key is this process's own, so that a server on a
/// copy of the file does not pass.
async fn share_key(monitor: &Monitor) {
    let key = &monitor.probe.key;
    if matches!(
        monitor.setup.get().config.storage.location,
        Location::Postgres(_)
    ) && let Some(shared) = ask_store(monitor, monitor.store.probe_key(&key.get())).await
    {
        key.set(shared);
    }
}

async fn keep_probing(monitor: &Monitor) {
    let mut prober = Prober::default();
    let mut url = monitor.setup.get().config.server.public_url.clone();
    let mut last: Option<Instant> = None;
    // The address may have changed while no server ran.
    let mut has_changed = true;
    loop {
        let setup = monitor.setup.get();
        let server = &setup.config.server;
        if url != server.public_url {
            url.clone_from(&server.public_url);
            let left = std::mem::take(&mut *monitor.probe.last.lock());
            if !left.is_stored {
                end_outage(monitor, &left.reach, Timestamp::now()).await;
            }
            has_changed = true;
            last = None;
        }
        // A time in which this server is not ready is a gap in the uptime, and is reported as one.
        if monitor.health.is_ready() && last.is_none_or(|at| at.elapsed() >= server.probe_every) {
            last = Some(Instant::now());
            if forget_others(monitor, url.as_deref(), has_changed)
                .await
                .is_some()
            {
                has_changed = false;
            }
            if let Some(url) = &url {
                probe(monitor, &mut prober, url).await;
            }
        }
        sleep(LOOK_EVERY).await;
    }
}

/// Ends the outages of addresses that are no longer probed, and forgets when those last worked.
/// Gives `None` if the store is away.
async fn forget_others(monitor: &Monitor, url: Option<&str>, has_changed: bool) -> Option<()> {
    let now = Timestamp::now();
    for reach in ask_store(monitor, monitor.store.reaches()).await? {
        let is_in_use = |at| elapsed(at, now) < ABANDONED_AFTER;
        if url != Some(&reach.url) && (has_changed || !reach.probed_at.is_some_and(is_in_use)) {
            end_outage(monitor, &reach, now).await;
            if let Some(Problem { kind, subject, .. }) = unreachable(&reach) {
                let ending = monitor.store.note_ending(kind, &subject, Outcome::Removed);
                ask_store(monitor, ending).await?;
            }
            ask_store(monitor, monitor.store.forget_reach(&reach.url)).await?;
        }
    }
    Some(())
}

async fn probe(monitor: &Monitor, prober: &mut Prober, url: &str) {
    let store = &monitor.store;
    let mut seen = monitor.probe.last.lock().clone();
    url.clone_into(&mut seen.reach.url);
    let outcome = prober.send(url, &monitor.probe.key).await;
    let now = Timestamp::now();
    // As exact as the store keeps it, so that the two compare equal.
    let now = Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now);
    let reaches = ask_store(monitor, store.reaches()).await;
    let stored = reaches.iter().flatten().find(|reach| reach.url == url);
    let lost_by_others = stored.map_or(0, |stored| seen.learn(stored, Timestamp::now()));
    let reach = &mut seen.reach;
    reach.probed_at = Some(now);
    reach.failures = lost_by_others.max(reach.failures + i64::from(outcome.is_err()));
    match outcome {
        Ok(certificate) => {
            end_outage(monitor, reach, now).await;
            reach.worked_at = Some(now);
            reach.failures = 0;
            reach.failure = None;
            seen.certificate = certificate;
        }
        Err(step) => {
            debug!(url, "the probe failed: {step}");
            reach.failure = Some(step);
        }
    }
    seen.is_stored = ask_store(monitor, store.note_reach(reach)).await.is_some();
    *monitor.probe.last.lock() = seen;
}

/// Records the time to look up, if the address was in an outage.
async fn end_outage(monitor: &Monitor, reach: &Reach, until: Timestamp) {
    if let Some(since) = outage_since(reach)
        && elapsed(since, until) > LONGEST_BRIDGED
    {
        let url = reach.url.clone();
        let part = Part::new(Finding::WasUnreachable { url }).during(since, until);
        let subject = gap_subject(Span { since, until });
        let journal = &monitor.journal;
        journal.record_part(Kind::ReceiverWasDown, subject, part);
        // This comes before the store forgets the outage's start.
        ask_store(monitor, journal.save(&monitor.store)).await;
    }
}

/// The probe goes on from memory while the store is away, which is a problem of its own.
async fn ask_store<T>(monitor: &Monitor, asking: impl Future<Output = Result<T>>) -> Option<T> {
    if !monitor.health.store.works() {
        return None;
    }
    timeout(STORE_ANSWERS_WITHIN, asking).await.ok()?.ok()
}
