//! Sending alerts. They go around the queue, so that one can say that the store is down.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::warn;

use super::attempt::backoff_for;
use crate::alert::{Alert, Kind};
use crate::context::Context;
use crate::destination::{Failure, Message, Remedy};
use crate::name::Name;

const QUIET_FOR: Duration = Duration::from_hours(1);
/// A start sends the alerts this recent that reached nobody.
const RESEND_WITHIN: Duration = Duration::from_hours(24);
const ASK_STORE_WITHIN: Duration = Duration::from_secs(2);

struct Dispatcher {
    context: Arc<Context>,
    sent: HashMap<(Kind, String), Instant>,
    /// For each destination, the lock that lets one alert through at a time.
    lines: HashMap<Name, Arc<Mutex<()>>>,
    sending: TaskTracker,
}

pub async fn send(
    context: Arc<Context>,
    mut alerts: mpsc::Receiver<Alert>,
    stop: CancellationToken,
) {
    let unsent = context
        .store
        .unsent_alerts(Timestamp::now() - RESEND_WITHIN);
    let unsent = timeout(ASK_STORE_WITHIN, unsent)
        .await
        .unwrap_or_else(|late| Err(late.into()));
    let mut dispatcher = Dispatcher {
        context,
        sent: HashMap::new(),
        lines: HashMap::new(),
        sending: TaskTracker::new(),
    };
    for alert in unsent
        .inspect_err(|error| warn!("cannot look for unsent alerts: {error:#}"))
        .unwrap_or_default()
    {
        dispatcher.dispatch(&alert);
    }
    let mut waiting = Vec::new();
    while stop
        .run_until_cancelled(alerts.recv_many(&mut waiting, usize::MAX))
        .await
        .is_some_and(|count| count > 0)
    {
        dispatcher.raise(waiting.drain(..)).await;
    }
    dispatcher
        .raise(std::iter::from_fn(|| alerts.try_recv().ok()))
        .await;
    dispatcher.sending.close();
    dispatcher.sending.wait().await;
}

impl Dispatcher {
    async fn raise(&mut self, alerts: impl Iterator<Item = Alert>) {
        // One deadline for all that are waiting, so a store that hangs delays them only once.
        let deadline = Instant::now() + ASK_STORE_WITHIN;
        for alert in alerts {
            let quiet = match alert.kind {
                // With nobody to tell, the alert is recorded and does not count as sent.
                _ if self.context.setup().config.alerts.deliver_to.is_empty() => Duration::MAX,
                // A silence is one event, however long it lasts: a daily reminder is enough.
                Kind::FormSilent => QUIET_FOR * 24,
                _ => QUIET_FOR,
            };
            // The store decides among replicas. Without it, twice is better than never.
            let is_ours = alert.kind == Kind::StoreUnavailable
                || !matches!(
                    timeout_at(deadline, self.context.store.raise_alert(&alert, quiet)).await,
                    Ok(Ok(false))
                );
            if is_ours
                && self
                    .sent
                    .get(&(alert.kind, alert.subject.clone()))
                    .is_none_or(|at| at.elapsed() >= quiet)
            {
                self.dispatch(&alert);
            }
        }
    }

    fn dispatch(&mut self, alert: &Alert) {
        for name in &self.context.setup().config.alerts.deliver_to {
            self.sent
                .insert((alert.kind, alert.subject.clone()), Instant::now());
            let line = self.lines.entry(name.clone()).or_default().clone();
            self.sending.spawn(timeout(
                QUIET_FOR,
                deliver(self.context.clone(), alert.clone(), name.clone(), line),
            ));
        }
    }
}

/// Alerts go to a destination one by one, so that a storm of them does not starve its leads.
async fn deliver(context: Arc<Context>, alert: Alert, name: Name, line: Arc<Mutex<()>>) {
    for failures in 1.. {
        let held = line.lock().await;
        let Some(destination) = context.setup().destinations.get(&name).cloned() else {
            return;
        };
        let Err(Failure { remedy, receipt }) = destination
            .send(Message::of_alert(&alert, &name), None)
            .await
        else {
            drop(held);
            // If this fails, the alert is at worst sent again.
            let _ = context.store.mark_alert_sent(&alert).await;
            return;
        };
        warn!(
            destination = %name,
            alert = alert.kind.as_str(),
            error = receipt.summary,
            "cannot send an alert"
        );
        if remedy == Remedy::GiveUp {
            return;
        }
        sleep(receipt.retry_after.unwrap_or_default()).await;
        drop(held);
        sleep(backoff_for(remedy, destination.delivery.backoff).delay(failures, fastrand::f64()))
            .await;
    }
}
