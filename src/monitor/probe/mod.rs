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

use super::Monitor;
use super::detect::gap_subject;
use crate::config::Location;
use crate::problem::uptime::{LONGEST_BRIDGED, Span};
use crate::problem::{Finding, Kind, Part, Problem};
use crate::receive::proof::ProbeKey;
use crate::store::Reach;
use crate::support::units::elapsed;
use crate::words::{Phrase, phrase};

const SUBJECT: &str = "public_url";
const FAILURES_IN_AN_OUTAGE: i64 = 2;
const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A store that was replaced has another key.
const SHARE_KEY_EVERY: Duration = Duration::from_secs(1);
const STORE_ANSWERS_WITHIN: Duration = Duration::from_secs(2);

pub struct Probe {
    pub key: Arc<ProbeKey>,
    last: Mutex<Seen>,
}

/// What the probes of one URL have shown.
#[derive(Clone, Default)]
struct Seen {
    url: String,
    reach: Reach,
    /// Of the last probe.
    failure: Option<Phrase>,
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
        if url != Some(&seen.url) {
            return Vec::new();
        }
        let found = [seen.unreachable(), seen.certificate_expiring(now)];
        found.into_iter().flatten().collect()
    }

    /// Not before the first probe, since this server may have started during an outage.
    pub(super) fn allows_ping(&self, url: Option<&str>) -> bool {
        let seen = self.last.lock();
        url.is_none_or(|url| url == seen.url && seen.outage_since().is_none())
    }
}

impl Seen {
    fn outage_since(&self) -> Option<Timestamp> {
        let is_failing = self.reach.failures >= FAILURES_IN_AN_OUTAGE;
        self.reach.worked_at.filter(|_| is_failing)
    }

    fn unreachable(&self) -> Option<Problem> {
        let is_failing = self.reach.failures >= FAILURES_IN_AN_OUTAGE;
        let step = self.failure.clone().filter(|_| is_failing)?;
        let detail = phrase!("probe-failed", url = Phrase::verbatim(&self.url), step);
        let mut part = Part::new(match self.reach.worked_at {
            Some(_) => Finding::Unreachable(detail),
            None => Finding::NeverReached(detail),
        });
        part.since = self.reach.worked_at;
        Some(Problem::new(Kind::Unreachable, SUBJECT, part))
    }

    fn certificate_expiring(&self, now: Timestamp) -> Option<Problem> {
        let life = self.certificate?;
        let last_tenth = life.until - elapsed(life.since, life.until) / 10;
        let url = self.url.clone();
        let part = Part::new(Finding::CertificateExpiring { url }).during(last_tenth, life.until);
        let is_expiring = (last_tenth..life.until).contains(&now);
        is_expiring.then(|| Problem::new(Kind::CertificateExpiring, SUBJECT, part))
    }

    /// Takes in what an earlier run or another replica has seen.
    fn learn(&mut self, stored: Reach, now: Timestamp) {
        let own = &mut self.reach;
        // A success in the future is from a wrong clock, and must not hide each failure until then.
        let is_later = own.worked_at < stored.worked_at && stored.worked_at <= Some(now);
        if stored.worked_at == own.worked_at {
            own.failures = own.failures.max(stored.failures);
        } else if is_later || (own.worked_at.is_none() && stored.worked_at.is_some()) {
            *own = stored;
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
    let mut last = Instant::now();
    loop {
        let setup = monitor.setup.get();
        let server = &setup.config.server;
        match &server.public_url {
            None => *monitor.probe.last.lock() = Seen::default(),
            // That time is a gap in the uptime, and is reported as one.
            Some(_) if !monitor.health.is_ready() => {}
            Some(url) => {
                let is_new = monitor.probe.last.lock().url != *url;
                if is_new || last.elapsed() >= server.probe_every {
                    last = Instant::now();
                    probe(monitor, url).await;
                }
            }
        }
        sleep(LOOK_EVERY).await;
    }
}

async fn probe(monitor: &Monitor, url: &str) {
    let store = &monitor.store;
    let mut seen = monitor.probe.last.lock().clone();
    if seen.url != url {
        seen = Seen {
            url: url.to_owned(),
            ..Seen::default()
        };
    }
    let outcome = request::send(url, &monitor.probe.key).await;
    let now = Timestamp::now();
    // As exact as the store keeps it, so that the two compare equal.
    let now = Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now);
    if let Some(stored) = ask_store(monitor, store.reach(url)).await {
        seen.learn(stored, Timestamp::now());
    }
    match outcome {
        Ok(certificate) => {
            if let Some(since) = seen.outage_since() {
                record_outage(monitor, url, Span { since, until: now }).await;
            }
            seen.reach = Reach {
                worked_at: Some(now),
                failures: 0,
            };
            seen.failure = None;
            seen.certificate = certificate;
        }
        Err(step) => {
            debug!(url, "the probe failed: {step}");
            seen.reach.failures += 1;
            seen.failure = Some(step);
        }
    }
    ask_store(monitor, store.note_reach(url, seen.reach)).await;
    *monitor.probe.last.lock() = seen;
}

async fn record_outage(monitor: &Monitor, url: &str, span: Span) {
    if elapsed(span.since, span.until) > LONGEST_BRIDGED {
        let url = url.to_owned();
        let part = Part::new(Finding::WasUnreachable { url }).during(span.since, span.until);
        let journal = &monitor.journal;
        journal.record_part(Kind::ReceiverWasDown, gap_subject(span), part);
        // Before the store forgets the outage's start.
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
