//! Choosing among the copies at `backup.url`, some of which may be another installation's.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use tokio::time::sleep;

use super::{new_scratch, open_file};
use crate::backup::{CopyName, Identities, Repository};
use crate::config::{Backup, Config};
use crate::setup::Setup;
use crate::store::{OpenCopy, Store, Watch};
use crate::support::units::elapsed;
use crate::words::{Explain, Phrase, phrase};

/// A running server checks its store more often than this.
const CHECKS_WITHIN: Duration = Duration::from_secs(4);
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// Opens the newest copy of each store, so that a new machine's copies do not hide those of the
/// one that was lost.
pub async fn open_newest(
    setup: &Setup,
    identities: Option<Arc<Identities>>,
) -> Result<Vec<OpenCopy>> {
    let place = &backup_of(setup)?.place;
    let mut names = Repository::new(backup_of(setup)?)?.list().await?;
    let watch = watch_for(&setup.config, &names).await?;
    names.retain(|name| !watch.as_ref().is_some_and(|watch| watch.is_siblings(name)));
    let now = Timestamp::now();
    let mut newest: BTreeMap<(&str, bool), &CopyName> = BTreeMap::new();
    for name in &names {
        // A copy with no number that is dated ahead may be older than the others, or newer.
        let is_out_of_order = name.number == 0 && name.made_at > now;
        if name.number > 0 {
            newest.remove(&(&name.store, true));
        }
        newest.insert((&name.store, is_out_of_order), name);
    }
    ensure!(!newest.is_empty(), phrase!("restore-no-copies", place));
    let mut copies = Vec::new();
    for name in newest.values() {
        copies.push(open_named(setup, name, identities.clone()).await?);
    }
    // What this store has made or taken in already is not in question.
    let is_open = |name: &&CopyName| watch.as_ref().is_none_or(|watch| !watch.has(name));
    let open: Vec<&CopyName> = newest.values().copied().filter(is_open).collect();
    let are_rivals = |one: &str, other: &str| {
        let knows_it = |copy: &OpenCopy| {
            copy.id.as_deref() == Some(one) && copy.siblings.iter().any(|id| id == other)
        };
        copies.iter().any(knows_it) || overlap(&names, one, other, now)
    };
    let has_rival = |one: &&&CopyName| {
        let mut others = open.iter().filter(|other| other.store != one.store);
        others.any(|other| {
            are_rivals(&one.store, &other.store) || are_rivals(&other.store, &one.store)
        })
    };
    let rivals: Vec<String> = open
        .iter()
        .filter(has_rival)
        .map(ToString::to_string)
        .collect();
    if !rivals.is_empty() {
        let copies = Phrase::verbatim(rivals.join(", "));
        bail!(phrase!("restore-rivals", place, copies = copies));
    }
    Ok(copies)
}

pub async fn open_named(
    setup: &Setup,
    name: &CopyName,
    identities: Option<Arc<Identities>>,
) -> Result<OpenCopy> {
    let backup = backup_of(setup)?;
    let place = &backup.place;
    let download = new_scratch(&setup.config)?;
    let repository = Repository::new(backup)?;
    repository.get(name, download.create_database()?).await?;
    let opened = open_file(&setup.config, &download.database(), identities).await;
    opened.explain_with(|| phrase!("restore-bad-copy", name, place))
}

/// For a copy that was named, wherever it is from.
pub async fn note_if_siblings(config: &Config, copy: &mut OpenCopy) -> Result<()> {
    if let Some(name) = &copy.last_named {
        let watch = watch_for(config, std::slice::from_ref(name)).await?;
        copy.is_siblings = watch.is_some_and(|watch| watch.is_siblings(name));
    }
    Ok(())
}

fn backup_of(setup: &Setup) -> Result<&Backup> {
    let mistake = setup.mistake_of_backup();
    let why = || mistake.map_or(phrase!("restore-no-source"), |it| it.message.clone());
    Ok(setup.config.backup.as_ref().ok_or_else(why)?)
}

/// `None` if there is no store yet. Of a copy that has only just come, a server's next check tells.
async fn watch_for(config: &Config, names: &[CopyName]) -> Result<Option<Watch>> {
    let Some(store) = Store::open_if_present(&config.storage.location).await? else {
        return Ok(None);
    };
    let mut watch = store.watch().await?;
    let checked_at = watch.checked_at();
    let mut waited = elapsed(checked_at, Timestamp::now());
    while waited < CHECKS_WITHIN
        && watch.checked_at() == checked_at
        && names.iter().any(|name| watch.is_undecided(name))
    {
        sleep(LOOK_EVERY).await;
        waited += LOOK_EVERY;
        watch = store.watch().await?;
    }
    store.close().await;
    Ok(Some(watch))
}

/// Whether `one` made a copy between two of `other`'s. A copy that is dated ahead says nothing.
fn overlap(names: &[CopyName], one: &str, other: &str, now: Timestamp) -> bool {
    let times = |store: &str| {
        let its = names
            .iter()
            .filter(|name| name.store == store && name.made_at <= now);
        its.map(|name| name.made_at).collect::<Vec<_>>()
    };
    let others = times(other);
    let Some((first, last)) = others.first().zip(others.last()) else {
        return false;
    };
    times(one).iter().any(|at| first < at && at < last)
}
