//! Restoring: adding to the store whatever some copies have and it lacks.

mod choosing;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use tokio::task::spawn_blocking;

pub use self::choosing::{note_if_siblings, open_named, open_newest};
use super::kept;
use crate::adoption::tell_clients;
use crate::backup::{self, Identities};
use crate::config::{Ability, Config, Location};
use crate::monitor::gap_subject;
use crate::problem::incident::Event;
use crate::problem::uptime;
use crate::problem::{Finding, Kind, Part, Problem};
use crate::spool::Spool;
use crate::store::{OpenCopy, Origin, Restore, RestoreRules, Restored, Scratch, Store};
use crate::support::clock::{AGREE_WITHIN, TrustedTime};
use crate::support::disk;
use crate::support::name::Name;
use crate::words::{Explain, Phrase, phrase};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Preview,
    CarryOut,
}

/// Opens a backup in any wrapping, or a store's own file with its log. It only reads them.
pub async fn open_file(
    config: &Config,
    path: &Path,
    identities: Option<Arc<Identities>>,
) -> Result<OpenCopy> {
    let cannot_read = |error| phrase!("unpack-cannot-read", error = Phrase::quotation(error));
    let file = File::open(path).map_err(cannot_read)?;
    // SQLite puts the log beside the file that a link leads to. A pipe leads to none.
    let mut log = path.canonicalize().unwrap_or_default().into_os_string();
    log.push("-wal");
    let log = PathBuf::from(log);
    let state = || [path, &log].map(last_change);
    let before = state();
    let scratch = unpack(config, file, identities).await?;
    match File::open(&log) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        from => {
            let mut from = from.map_err(cannot_read)?;
            let mut to = scratch.create_log()?;
            spawn_blocking(move || io::copy(&mut from, &mut to)).await??;
        }
    }
    ensure!(state() == before, phrase!("restore-file-in-use"));
    OpenCopy::open(scratch).await
}

fn last_change(path: &Path) -> Option<(SystemTime, u64)> {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    Some((file.modified().ok()?, file.len()))
}

/// The result is for `OpenCopy::open`.
pub async fn unpack(
    config: &Config,
    from: impl Read + Send + 'static,
    identities: Option<Arc<Identities>>,
) -> Result<Scratch> {
    let scratch = new_scratch(config)?;
    let to = scratch.create_database()?;
    spawn_blocking(move || backup::unpack(from, to, identities.as_deref())).await??;
    Ok(scratch)
}

fn new_scratch(config: &Config) -> Result<Scratch> {
    let path = config.storage.scratch_folder();
    let folder = path.display();
    Scratch::new(&path).explain_with(|| phrase!("restore-no-scratch", folder))
}

/// Creates the store if there is none. Returns the copies newest first, each with what it brought.
/// `progress` hears how many more leads have been looked at.
pub async fn run(
    config: &Config,
    mut copies: Vec<OpenCopy>,
    mode: Mode,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Vec<(OpenCopy, Restored)>> {
    let now = Timestamp::now();
    copies.sort_by_key(|copy| {
        let as_of = copy.trusted_as_of();
        (as_of > now + AGREE_WITHIN, Reverse(as_of))
    });
    let store = open_store(&config.storage.location, mode).await?;
    let writes = mode == Mode::CarryOut;
    // The copies' clients are matched against these.
    if writes {
        tell_clients(&store, config).await?;
    }
    let trusted = trusted_time(&store, &copies, writes).await?;
    // A clock that is behind only skips less.
    let aged_to = trusted.map_or(now, |trusted| trusted.correct(now).min(now));
    let rules = RestoreRules {
        leads_from: retention_cutoffs(&store, config, &copies, aged_to).await?,
        ids_from: aged_to - config.storage.dedupe_ttl,
        requests_from: config
            .keep_rejected()
            .map_or(Timestamp::MIN, |life| aged_to - life),
        forms_at: &|name| match config.form_at(name) {
            Some(form) => [std::slice::from_ref(&form.name), &form.aliases].concat(),
            // A request to a mistyped URL may have been meant for any form.
            None => config.forms.keys().chain([name]).cloned().collect(),
        },
    };
    if writes {
        record_short_gaps(&store, config, &copies, now).await?;
    }
    let mut results = Vec::new();
    for index in 0..copies.len() {
        let restore = Restore {
            store: &store,
            copies: &copies,
            index,
            rules: &rules,
            writes,
            progress,
        };
        results.push(restore.run().await?);
    }
    if writes {
        finish(&store, config, &results).await?;
    }
    store.close().await;
    Ok(copies.into_iter().zip(results).collect())
}

/// A store whose own time is not proven starts from the newest copy's. It does so before it gets
/// any lead, which a server with a wrong clock would remove.
async fn trusted_time(
    store: &Store,
    copies: &[OpenCopy],
    writes: bool,
) -> Result<Option<TrustedTime>> {
    let own = store.trusted_time().await?;
    if own.is_some_and(|own| own.is_proven) {
        return Ok(own);
    }
    // The copies of a store that has never had a lead are as likely to be wrong as this clock.
    let has_evidence = |copy: &&OpenCopy| {
        copy.trusted.is_some_and(|trusted| trusted.is_proven) || !copy.forms.is_empty()
    };
    let Some(newest) = copies
        .iter()
        .filter(|copy| !copy.is_siblings)
        .find(has_evidence)
    else {
        return Ok(own);
    };
    let copied = TrustedTime {
        at: newest.trusted_as_of(),
        is_proven: true,
    };
    if writes {
        store.note_trusted_time(copied).await?;
    }
    Ok(Some(copied))
}

async fn open_store(location: &Location, mode: Mode) -> Result<Store> {
    if let Some(store) = Store::open_if_present(location).await? {
        return Ok(store);
    }
    if let (Location::Sqlite(file), Mode::CarryOut) = (location, mode) {
        let path = file.display();
        disk::create_for_folders_owner(file).explain_with(|| phrase!("file-unwritable", path))?;
    }
    let store = Store::new(match mode {
        Mode::Preview => &Location::Memory,
        Mode::CarryOut => location,
    })?;
    store.open(|| ()).await?;
    Ok(store)
}

async fn retention_cutoffs(
    store: &Store,
    config: &Config,
    copies: &[OpenCopy],
    now: Timestamp,
) -> Result<HashMap<Name, Timestamp>> {
    let mut cutoffs = HashMap::new();
    let mut in_force = Vec::from_iter(store.retentions().await?);
    for copy in copies {
        if !store.has_seen(copy).await? {
            in_force.extend(copy.retentions.clone());
        }
    }
    let mut origins = store.origins().await?;
    origins.extend(copies.iter().flat_map(|copy| copy.origins.iter().cloned()));
    for copied in copies.iter().flat_map(|copy| &copy.forms) {
        let of_name = origins.iter().filter(|origin| origin.form == copied.name);
        let mut clients: HashSet<Option<&Name>> = of_name
            .filter_map(|origin| origin.client.as_ref().map(Some))
            .collect();
        clients.extend(
            config
                .forms
                .get(&copied.name)
                .map(|form| form.client.as_ref()),
        );
        // Each client has its own retention, which a server applies afterwards.
        if clients.len() > 1 {
            continue;
        }
        let own = match config.forms.get(&copied.name) {
            Some(form) if form.ability == Ability::Delivers => form.retention.clone(),
            // Its `retention` may be the very thing that is mistyped.
            Some(_) => continue,
            None => {
                let origin = Origin {
                    form: copied.name.clone(),
                    client: clients.into_iter().flatten().next().cloned(),
                };
                store
                    .own_retention(&origin)
                    .await?
                    .or(copied.retention)
                    .into()
            }
        };
        // A shorter one waits for its day. `None` keeps leads for good.
        let of_form = in_force
            .iter()
            .filter(|(origin, _)| origin.form == copied.name);
        let longest = of_form.fold(
            own.or(&config.storage.retention).span(),
            |longest, (_, other)| Some(longest?.max(other.at(now)?)),
        );
        if let Some(retention) = longest {
            let cutoff = cutoffs.entry(copied.name.clone());
            cutoff.or_insert(now - retention);
        }
    }
    Ok(cutoffs)
}

/// A short gap in the uptime is no problem, since OctaForms tries again. But after a backup its
/// store went on answering 200, so there any gap may hide leads.
async fn record_short_gaps(
    store: &Store,
    config: &Config,
    copies: &[OpenCopy],
    now: Timestamp,
) -> Result<()> {
    let count = Spool::of(&config.storage).and_then(|spool| spool.count_of_stopped_server());
    let mut spans = store.uptime().await?;
    for copy in copies {
        spans.extend(copy.uptime().await?);
    }
    for copy in copies
        .iter()
        .filter(|copy| !copy.is_final && !copy.is_siblings)
    {
        if let Some(count) = count
            && copy.was_written_by(count).await?
        {
            continue;
        }
        if let Some(last) = copy.uptime().await?.pop()
            && let Some(gap) = uptime::short_gap_after(&spans, last.until, now)
            && !store.has_seen(copy).await?
        {
            let part = Part::new(Finding::AfterCopy).during(gap.since, gap.until);
            let problem = Problem::new(Kind::ReceiverWasDown, gap_subject(gap), part);
            store.record_problem(&problem).await?;
        }
    }
    Ok(())
}

/// The times of the erasures that could not reach what a restore brings. Nothing says whom they were for.
pub async fn erasures_to_repeat(config: &Config) -> Result<Vec<Timestamp>> {
    let Some(store) = Store::open_if_present(&config.storage.location).await? else {
        return Ok(Vec::new());
    };
    let mut history = store.history(None, None).await?;
    store.close().await;
    history.retain(|incident| incident.event == Event::ErasedInPart);
    Ok(history
        .iter()
        .rev()
        .map(|incident| incident.until)
        .collect())
}

async fn finish(store: &Store, config: &Config, results: &[Restored]) -> Result<()> {
    tell_clients(store, config).await?;
    // A running server would check them again only at its next reload.
    if results.iter().any(|restored| restored.requests > 0) {
        kept::recover(store, config).await?;
    }
    let unscrubbed = store.unscrubbed().await?;
    if unscrubbed.is_some_and(|unscrubbed| unscrubbed.erased_at.is_some()) {
        store.scrub().await.explain(phrase!("restore-unscrubbed"))?;
    }
    Ok(())
}
