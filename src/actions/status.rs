//! The problems and the counts behind `status`.

use super::activity::{Activities, Activity, Day};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use indexmap::IndexSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clients::{self, is_among};
use super::{Invalid, kept};
use crate::monitor::{Evidence, Monitor};
use crate::problem::Problem;
use crate::setup::Setup;
use crate::store::{Backlog, DeliveryFilter, Health, Hold, RefusalCount, State, Stop, Store};
use crate::support::name::Name;
use crate::support::units::elapsed;
use crate::words::{Phrase, StoreFault, phrase};

const CHART_DAYS: usize = 14;

#[derive(Default, Serialize, Deserialize)]
pub struct Status {
    pub problems: Vec<Problem>,
    pub forms: Vec<FormStatus>,
    pub destinations: Vec<DestinationStatus>,
    pub refusals: Vec<RefusalCount>,
    /// `None` unless backups are to be made.
    pub backup: Option<BackupStatus>,
    /// `None` if the store could not be read.
    pub waiting: Option<WaitingStatus>,
}

/// The leads that wait for a person.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WaitingStatus {
    pub held: i64,
    /// Those of `held` that need no review.
    pub repeats: i64,
    pub paused: i64,
    pub paused_at: Vec<String>,
}

impl WaitingStatus {
    pub fn is_empty(&self) -> bool {
        self.held == 0 && self.paused == 0
    }

    /// A sentence for each way of waiting, with the state that finds its leads.
    pub fn sentences(&self) -> Vec<(Phrase, State)> {
        let mut sentences = Vec::new();
        if self.held > 0 {
            let held = match self.repeats {
                0 => phrase!("waiting-held"),
                repeats => phrase!("waiting-held-repeats", repeats = Phrase::Count(repeats)),
            };
            sentences.push((held.with("count", Phrase::Count(self.held)), State::Held));
        }
        if self.paused > 0 {
            let names = self.paused_at.join(", ");
            let paused = phrase!("waiting-paused", count = Phrase::Count(self.paused), names);
            sentences.push((paused, State::Pending));
        }
        sentences
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BackupStatus {
    pub newest_at: Option<Timestamp>,
}

impl BackupStatus {
    pub fn phrase(&self, now: Timestamp) -> Phrase {
        let Some(at) = self.newest_at else {
            return phrase!("backup-none");
        };
        let age = Duration::from_secs(elapsed(at, now).as_secs());
        phrase!("backup-newest", span = age, at = at)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FormStatus {
    pub form: Name,
    /// The one that has the form now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<Name>,
    pub leads: i64,
    pub last_lead: Option<Timestamp>,
    pub rejected: i64,
    /// As a report counts them. Ends with today.
    pub per_day: Vec<Day>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DestinationStatus {
    pub destination: Name,
    pub pending: i64,
    pub delivered: i64,
    pub skipped: i64,
    pub failed: i64,
    pub held: i64,
    pub cancelled: i64,
    pub paused: bool,
    pub oldest_pending: Option<Timestamp>,
    pub failing_since: Option<Timestamp>,
    pub last_error: Option<String>,
    pub last_error_at: Option<Timestamp>,
    pub last_error_is_over: bool,
}

/// It works without the store, which is when it is wanted most. `named` are clients.
pub async fn of_command(opened: Result<Store>, setup: &Setup, named: &[String]) -> Result<Status> {
    let now = Timestamp::now();
    let mut evidence = Evidence::of_machine(setup, now).await;
    let counting = async {
        let store = opened?;
        let clients = clients::named(&store, &setup.config, named).await?;
        evidence.add_store(&store, setup, now).await?;
        count(&store, setup, &clients, now).await
    };
    let status = match counting.await {
        Ok(status) => status,
        Err(error) if error.is::<Invalid>() => return Err(error),
        Err(error)
            if StoreFault::of(&error).is_some_and(StoreFault::is_final)
                && evidence.problems(setup).is_empty() =>
        {
            return Err(error);
        }
        Err(error) => {
            evidence.add_store_error(&error);
            Status::default()
        }
    };
    Ok(Status {
        problems: concerning(named, &evidence, setup),
        ..status
    })
}

/// The same, from a server whose store no command can open.
pub async fn of_server(
    store: Arc<Store>,
    setup: Arc<Setup>,
    monitor: Arc<Monitor>,
    named: Vec<String>,
) -> Result<Status, Phrase> {
    let now = Timestamp::now();
    let reading = async {
        let clients = clients::named(&store, &setup.config, &named).await?;
        anyhow::Ok(Status {
            problems: concerning(&named, &monitor.fresh_evidence(now).await, &setup),
            ..count(&store, &setup, &clients, now).await?
        })
    };
    reading.await.map_err(|error| Phrase::from(&error))
}

fn concerning(named: &[String], evidence: &Evidence, setup: &Setup) -> Vec<Problem> {
    let clients: Vec<Name> = named.iter().cloned().map(Name::from).collect();
    let mut problems = evidence.problems(setup);
    problems.retain(|problem| clients.is_empty() || problem.concerns_any_of(&clients));
    problems
}

/// With `clients`, it counts only their leads.
async fn count(store: &Store, setup: &Setup, clients: &[Name], now: Timestamp) -> Result<Status> {
    let backlogs = store.backlogs().await?;
    let (forms, destinations) = tokio::try_join!(
        forms(store, setup, clients, now),
        destinations(store, &backlogs, setup, clients)
    )?;
    Ok(Status {
        problems: Vec::new(),
        forms,
        destinations,
        refusals: refusals(store, setup, clients).await?,
        backup: backup(store, setup).await?,
        waiting: Some(waiting(store, backlogs, setup, clients).await?),
    })
}

async fn refusals(store: &Store, setup: &Setup, clients: &[Name]) -> Result<Vec<RefusalCount>> {
    if clients.is_empty() {
        return store.refusal_counts().await;
    }
    kept::counts(store, &setup.config, None, clients).await
}

async fn waiting(
    store: &Store,
    mut groups: Vec<Backlog>,
    setup: &Setup,
    clients: &[Name],
) -> Result<WaitingStatus> {
    let mut paused = setup.paused_destinations();
    groups.retain(|group| is_among(group.origin.client.as_ref(), clients));
    paused.retain(|&name| {
        let stop = Stop::Pending(name.clone());
        groups.iter().any(|group| group.stop == stop)
    });
    groups.retain(|group| group.stop.state() == State::Held);
    let repeat = Stop::Held(Hold::Repeat);
    let repeats = groups.iter().filter(|group| group.stop == repeat);
    Ok(WaitingStatus {
        held: groups.iter().map(|group| group.count).sum(),
        repeats: repeats.map(|group| group.count).sum(),
        paused: store.count_pending_leads(&paused, clients).await?,
        paused_at: paused.iter().map(ToString::to_string).collect(),
    })
}

pub async fn backup(store: &Store, setup: &Setup) -> Result<Option<BackupStatus>> {
    if setup.config.backups_to_make().is_none() {
        return Ok(None);
    }
    let newest_at = store.backup_state().await?.newest_at;
    Ok(Some(BackupStatus { newest_at }))
}

async fn forms(
    store: &Store,
    setup: &Setup,
    clients: &[Name],
    now: Timestamp,
) -> Result<Vec<FormStatus>> {
    let config = &setup.config;
    let activities = Activities::read(store, config, now, |_| true).await?;
    let stored = store.forms_with_leads().await?;
    let names: IndexSet<&Name> = config.forms.keys().chain(&stored).collect();
    let mut rejected: HashMap<Name, i64> = HashMap::new();
    for group in store.kept_groups(None).await? {
        if is_among(kept::owner_of_group(&group, config), clients) {
            *rejected.entry(config.bucket(&group.form)).or_default() += group.count;
        }
    }
    let mut forms = Vec::new();
    let origins = store.origins().await?;
    for form in names {
        let client = config.forms.get(form).and_then(|form| form.client.clone());
        let of_name = origins.iter().filter(|origin| origin.form == *form);
        let (theirs, others): (Vec<_>, Vec<_>) =
            of_name.partition(|origin| is_among(origin.client.as_ref(), clients));
        if theirs.is_empty() && !is_among(client.as_ref(), clients) {
            continue;
        }
        let only = if others.is_empty() { &[] } else { clients };
        let counts = store
            .count_leads(form, only, &[Timestamp::UNIX_EPOCH, Timestamp::MAX])
            .await?;
        let Activity {
            last_lead,
            mut per_day,
            ..
        } = activities
            .sum(|origin| origin.form == *form && is_among(origin.client.as_ref(), clients));
        per_day.drain(..per_day.len().saturating_sub(CHART_DAYS));
        forms.push(FormStatus {
            form: form.clone(),
            client,
            leads: counts.iter().sum(),
            last_lead,
            rejected: rejected.get(form).copied().unwrap_or(0),
            per_day,
        });
    }
    Ok(forms)
}

async fn destinations(
    store: &Store,
    backlogs: &[Backlog],
    setup: &Setup,
    clients: &[Name],
) -> Result<Vec<DestinationStatus>> {
    let of_clients = DeliveryFilter {
        clients: clients.to_vec(),
        ..DeliveryFilter::default()
    };
    let counts = store.count_deliveries(&State::ALL, &of_clients).await?;
    let all_health = store.health(backlogs).await?;

    let unfinished = counts
        .iter()
        .filter(|it| State::UNFINISHED.contains(&it.state));
    let unfinished = unfinished.map(|it| &it.destination);
    let in_use = setup.destinations_in_use();
    let in_use = in_use.filter(|name| serves(setup, name, clients));
    let names: IndexSet<&Name> = in_use.chain(unfinished).collect();
    let mut destinations = Vec::new();
    for name in names {
        let count = |state| {
            let its = counts
                .iter()
                .filter(|it| it.state == state && it.destination == *name);
            its.map(|it| it.count).sum()
        };
        let health = all_health.get(name);
        destinations.push(DestinationStatus {
            destination: setup.destination_name(name),
            pending: count(State::Pending),
            delivered: count(State::Delivered),
            skipped: count(State::Skipped),
            failed: count(State::Failed),
            held: count(State::Held),
            cancelled: count(State::Cancelled),
            paused: setup.is_paused(name),
            oldest_pending: health.and_then(Health::oldest_pending),
            failing_since: health.and_then(Health::failing_since),
            last_error: health.and_then(|health| Some(health.last_error.as_ref()?.to_string())),
            last_error_at: health.and_then(|health| health.last_error_at),
            last_error_is_over: health
                .is_some_and(|health| health.last_error.is_some() && health.has_recovered()),
        });
    }
    Ok(destinations)
}

/// Whether the destination is the clients' own, or one of their forms delivers to it.
fn serves(setup: &Setup, name: &Name, clients: &[Name]) -> bool {
    let destination = setup.destinations.get(name);
    let owner = destination.and_then(|destination| destination.client.as_ref());
    let mut forms = setup.config.forms.values();
    is_among(owner, clients)
        || forms
            .any(|form| is_among(form.client.as_ref(), clients) && form.deliver_to.contains(name))
}
