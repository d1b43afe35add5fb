//! Is anything wrong? The state behind `status` and the console's first page.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use indexmap::IndexSet;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;

use super::problems::{self, Problem};
use crate::alert::{Alert, Kind};
use crate::name::Name;
use crate::setup::Setup;
use crate::store::{RefusalCount, State, Store};
use crate::units::{counted, elapsed, rough};

const CHART_DAYS: i64 = 14;
/// A server writes its heartbeat every few seconds.
const HEARTBEAT_OVERDUE: Duration = Duration::from_secs(20);
/// Events that leave no other trace stand this long, unless a reload settles them.
const EVENTS_STAND_FOR: Duration = Duration::from_hours(24);
pub const EVENTS: [Kind; 4] = [
    Kind::RequestsRefused,
    Kind::RejectedFull,
    Kind::SecretRotation,
    Kind::ReloadFailed,
];

#[derive(Default, Serialize)]
pub struct Status {
    pub problems: Vec<Problem>,
    pub forms: Vec<FormStatus>,
    pub destinations: Vec<DestinationStatus>,
    pub refusals: Vec<RefusalCount>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FormStatus {
    pub form: Name,
    pub leads: i64,
    pub last_lead: Option<Timestamp>,
    pub rejected: i64,
    /// Ends with today.
    pub per_day: Vec<Day>,
}

#[derive(Serialize)]
pub struct Day {
    pub date: Date,
    pub leads: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DestinationStatus {
    pub destination: Name,
    pub pending: i64,
    pub delivered: i64,
    pub skipped: i64,
    pub failed: i64,
    pub oldest_pending: Option<Timestamp>,
    pub failing_since: Option<Timestamp>,
    pub last_error: Option<String>,
    pub last_error_at: Option<Timestamp>,
}

pub async fn gather(store: &Store, setup: &Setup) -> Result<Status> {
    let mut problems = Vec::new();
    let (mut forms, destinations) = tokio::try_join!(
        forms(store, setup),
        destinations(store, setup, &mut problems)
    )?;
    problems.extend(problems::silent(store, setup).await?);

    let mut kept: Vec<(Name, i64)> = store.count_rejected().await?.into_iter().collect();
    for form in &mut forms {
        form.rejected = kept
            .extract_if(.., |(name, _)| *name == form.form)
            .map(|(_, count)| count)
            .sum();
    }
    let unknown = (
        Name::unknown_forms(),
        kept.iter().map(|(_, count)| count).sum(),
    );
    for (form, count) in forms
        .iter()
        .map(|form| (form.form.clone(), form.rejected))
        .chain([unknown])
        .filter(|(_, count)| *count > 0)
    {
        let message = format!(
            "Form {form} has {} kept. Each may be a lead.",
            counted(count, "refused request")
        );
        problems.push(Problem::new(Kind::RequestsRefused, &form, message));
    }

    let now = Timestamp::now();
    problems.extend(problems::mistakes(setup));
    for kind in EVENTS
        .into_iter()
        .chain([Kind::StoreDamaged, Kind::StoreReplaced])
    {
        for Alert {
            subject, message, ..
        } in store.standing_alerts(kind, now - EVENTS_STAND_FOR).await?
        {
            if !problems
                .iter()
                .any(|known| known.kind == kind && known.subject == subject)
            {
                problems.push(Problem {
                    kind,
                    subject,
                    message,
                });
            }
        }
    }
    let unwritten = elapsed(store.last_heartbeat().await?, now);
    if unwritten > HEARTBEAT_OVERDUE {
        let message = format!(
            "No server has written to the store for {}: none is running, or it cannot write.",
            rough(unwritten)
        );
        problems.insert(0, Problem::new(Kind::StoreUnavailable, &"store", message));
    }
    Ok(Status {
        problems,
        forms,
        destinations,
        refusals: store.refusal_counts().await?,
    })
}

async fn forms(store: &Store, setup: &Setup) -> Result<Vec<FormStatus>> {
    let zone = &setup.config.locale.timezone;
    let first = zone.to_datetime(Timestamp::now()).date() - (CHART_DAYS - 1).days();
    let dates: Vec<Date> = (0..CHART_DAYS).map(|day| first + day.days()).collect();
    let mut bounds = vec![Timestamp::UNIX_EPOCH];
    for date in &dates {
        bounds.push(zone.to_timestamp(date.at(0, 0, 0, 0))?);
    }
    bounds.push(Timestamp::MAX);

    let names: IndexSet<Name> = setup
        .config
        .forms
        .keys()
        .cloned()
        .chain(store.forms_with_leads().await?)
        .collect();
    let mut forms = Vec::new();
    for form in names {
        let counts = store.count_leads(&form, &bounds).await?;
        let last_lead = store.last_heard(&form).await?.last_lead;
        let per_day = dates
            .iter()
            .zip(counts.iter().skip(1))
            .map(|(&date, &leads)| Day { date, leads })
            .collect();
        forms.push(FormStatus {
            form,
            leads: counts.iter().sum(),
            last_lead,
            rejected: 0,
            per_day,
        });
    }
    Ok(forms)
}

async fn destinations(
    store: &Store,
    setup: &Setup,
    problems: &mut Vec<Problem>,
) -> Result<Vec<DestinationStatus>> {
    let pending = store.count_deliveries(State::Pending).await?;
    let failed = store.count_deliveries(State::Failed).await?;
    let delivered = store.count_deliveries(State::Delivered).await?;
    let skipped = store.count_deliveries(State::Skipped).await?;
    let mut health = store.destination_health().await?;
    problems.extend(problems::failing(setup, &health, Duration::ZERO));
    problems.extend(problems::removed(setup, &pending));

    let names: IndexSet<&Name> = setup
        .destinations_in_use()
        .chain(pending.keys())
        .chain(failed.keys())
        .collect();
    let mut destinations = Vec::new();
    for name in names {
        let count = |counts: &HashMap<Name, i64>| counts.get(name).copied().unwrap_or(0);
        let failed = count(&failed);
        let destination = setup.destination_name(name);
        let health = health.remove(name).unwrap_or_default();
        if failed > 0 {
            let message = format!(
                "Destination {destination} has {}. Mend the cause, then retry.",
                counted(failed, "failed delivery")
            );
            problems.push(Problem::new(Kind::DeliveryFailed, &destination, message));
        }
        destinations.push(DestinationStatus {
            destination,
            pending: count(&pending),
            delivered: count(&delivered),
            skipped: count(&skipped),
            failed,
            oldest_pending: store.oldest_pending(name).await?,
            failing_since: health.failing_since,
            last_error: health.last_error,
            last_error_at: health.last_error_at,
        });
    }
    Ok(destinations)
}
