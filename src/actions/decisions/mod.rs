//! What waits for a person's decision, in groups of one client and one reason.

mod decide;
mod likeness;
mod rows;

use anyhow::Result;
use indexmap::IndexMap;

pub use self::decide::{Decided, Decision, Picked};
pub use self::rows::{Row, Rows};
use super::kept;
use crate::config::{Ability, Config};
use crate::problem::{Cause, Misdirection, Reason};
use crate::setup::Setup;
use crate::store::{Backlog, Health, State, Stop, Store};
use crate::support::name::Name;

/// Why the rows of a group wait.
#[derive(Clone, PartialEq)]
pub enum Why {
    Stopped(Stop),
    Refused(Refusal),
}

#[derive(Clone, PartialEq)]
pub struct Refusal {
    /// All unknown forms count as one.
    pub form: Name,
    pub reason: Reason,
    pub verified: bool,
    pub misdirection: Option<Misdirection>,
}

impl Refusal {
    pub fn cause(&self) -> Cause {
        let stored = Cause::of_kept(self.reason, self.verified);
        self.misdirection.clone().map_or(stored, Cause::Misdirected)
    }
}

pub struct Group {
    pub client: Option<Name>,
    pub why: Why,
    pub count: i64,
    pub last_number: i64,
    /// These two only shorten the search for its rows.
    forms: Vec<Name>,
    first_number: i64,
}

impl Group {
    /// Names it in a link or a form.
    pub fn id(&self) -> String {
        let client = self.client.as_ref().map_or("", Name::key);
        let why = match &self.why {
            Why::Stopped(Stop::Failed(to)) => format!("failed:{}", to.key()),
            Why::Stopped(Stop::Held(hold)) => format!("held:{}", hold.as_str()),
            Why::Stopped(Stop::Pending(to)) => format!("pending:{}", to.key()),
            Why::Stopped(Stop::Cancelled(to)) => format!("cancelled:{}", to.key()),
            Why::Stopped(Stop::Junk) => "junk".into(),
            Why::Refused(refusal) => {
                let form = refusal.form.key();
                let reason = refusal.reason.code();
                let proof = match &refusal.misdirection {
                    Some(found) => format!("{}:{:?}", found.signer, found.obstacle),
                    None => refusal.verified.to_string(),
                };
                format!("refused:{form}:{reason}:{proof}")
            }
        };
        format!("{client}:{why}")
    }

    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.forms.extend(other.forms);
        self.first_number = self.first_number.min(other.first_number);
        self.last_number = self.last_number.max(other.last_number);
    }
}

/// Which groups are asked for. The default is all that are open.
#[derive(Default)]
pub struct Wanted {
    /// Junk and cancelled deliveries, in the place of what is open.
    pub is_decided: bool,
    pub id: Option<String>,
    pub client: Option<Name>,
    pub form: Option<Name>,
    pub destination: Option<Name>,
    pub state: Option<State>,
    pub only_requests: bool,
}

impl Wanted {
    pub fn takes_requests(&self) -> bool {
        !self.is_decided && self.destination.is_none() && self.state.is_none()
    }

    fn takes(&self, group: &Group) -> bool {
        let is_its_kind = match &group.why {
            Why::Stopped(stop) => {
                self.state.is_none_or(|state| state == stop.state())
                    && (self.destination.is_none()
                        || self.destination.as_ref() == stop.destination())
            }
            Why::Refused(_) => true,
        };
        let has_form = |form: &Name| {
            group.forms.contains(form)
                || matches!(&group.why, Why::Refused(refusal) if refusal.form == *form)
        };
        is_its_kind
            && self.form.as_ref().is_none_or(has_form)
            && (self.client.is_none() || self.client == group.client)
            && self.id.as_ref().is_none_or(|id| *id == group.id())
    }
}

/// In the order of their ids.
pub async fn groups(store: &Store, setup: &Setup, wanted: &Wanted) -> Result<Vec<Group>> {
    let mut parts = Vec::new();
    if !wanted.only_requests {
        parts.extend(of_leads(store, setup, wanted).await?);
    }
    if wanted.takes_requests() {
        parts.extend(of_requests(store, &setup.config).await?);
    }
    let mut groups: IndexMap<String, Group> = IndexMap::new();
    for part in parts.into_iter().filter(|part| wanted.takes(part)) {
        let id = part.id();
        if let Some(group) = groups.get_mut(&id) {
            group.add(part);
        } else {
            groups.insert(id, part);
        }
    }
    groups.sort_keys();
    Ok(groups.into_values().collect())
}

/// Leaves out the deliveries that only wait for their turn, since those need no decision.
pub async fn stuck_backlogs(store: &Store, setup: &Setup) -> Result<Vec<Backlog>> {
    let mut backlogs = store.backlogs().await?;
    let health = store.health(&backlogs).await?;
    backlogs.retain(|Backlog { stop, origin, .. }| match stop {
        Stop::Pending(to) if *to == Name::undecided() => {
            let form = setup.config.form_at(&origin.form);
            form.is_none_or(|form| {
                form.ability != Ability::Delivers || form.client != origin.client
            })
        }
        Stop::Pending(to) => {
            setup.destinations.get(to).is_none_or(|to| to.is_paused)
                || health.get(to).and_then(Health::failing_since).is_some()
        }
        _ => true,
    });
    Ok(backlogs)
}

/// One for each form.
async fn of_leads(store: &Store, setup: &Setup, wanted: &Wanted) -> Result<Vec<Group>> {
    let backlogs = if wanted.is_decided {
        store.closed_backlogs().await?
    } else if wanted.state.is_some() || wanted.id.is_some() {
        store.backlogs().await?
    } else {
        stuck_backlogs(store, setup).await?
    };
    let groups = backlogs.into_iter().map(|backlog| Group {
        client: backlog.origin.client,
        why: Why::Stopped(backlog.stop),
        count: backlog.count,
        last_number: backlog.last_number,
        forms: vec![backlog.origin.form],
        first_number: 0,
    });
    Ok(groups.collect())
}

/// One for each URL.
async fn of_requests(store: &Store, config: &Config) -> Result<Vec<Group>> {
    let groups = store.kept_groups(None).await?.into_iter().map(|backlog| {
        let client = kept::owner_of_group(&backlog, config);
        Group {
            client: client.cloned(),
            why: Why::Refused(Refusal {
                form: config.bucket(&backlog.form),
                reason: backlog.reason,
                verified: backlog.verified,
                misdirection: backlog.misdirection,
            }),
            count: backlog.count,
            last_number: backlog.last_number,
            forms: vec![backlog.form],
            first_number: backlog.first_number,
        }
    });
    Ok(groups.collect())
}
