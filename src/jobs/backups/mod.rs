//! Copying the store to `backup.url`, and removing the copies that have had their time.

mod rotation;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufWriter;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tracing::{info, warn};

use self::rotation::Rotation;
use super::runner::{Job, Pass};
use crate::backup::{CopyName, Repository, pack};
use crate::config::{Backup, Config};
use crate::store::{BackupState, CheckedCopy, OtherStore, Store, Survey, Watch};
use crate::support::units::elapsed;
use crate::words::{Explain, Phrase, phrase};

/// So that an erasure in many batches makes one copy.
const CHANGES_GATHER_FOR: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Backups {
    /// Whether the store knows what is at `backup.url` as it is now configured.
    has_listed: bool,
    /// The last look could not rotate, because the clock was in doubt.
    owes_rotation: bool,
    wanted_since: Option<Instant>,
}

/// What is at `backup.url`.
struct Listing {
    /// This store's id.
    own: String,
    /// Each store's come in the order in which it made them.
    copies: Vec<CopyName>,
}

pub fn interval(config: &Config) -> Duration {
    let backup = config.backups_to_make();
    backup.map_or(Duration::MAX, |backup| backup.every)
}

impl Job for Backups {
    async fn run(&mut self, pass: &Pass<'_>) -> Result<()> {
        self.has_listed &= !pass.is_first;
        let Some(backup) = pass.setup.config.backups_to_make() else {
            return Ok(());
        };
        let looked = self.look(pass, backup).await;
        pass.health.note_listing_tried();
        if let Err(error) = &looked {
            // A store that cannot take even this has a problem of its own.
            let _ = pass.store.note_backup_failure(&Phrase::from(error)).await;
        }
        looked
    }
}

impl Backups {
    async fn look(&mut self, pass: &Pass<'_>, backup: &Backup) -> Result<()> {
        let store = pass.store;
        let state = store.backup_state().await?;
        let has_work = !self.has_listed || (self.owes_rotation && pass.time.is_some());
        if !has_work && state.error.is_none() && !self.is_due(&state, backup) {
            return Ok(());
        }
        store.note_backup_try(Timestamp::now()).await?;
        let repository = Repository::new(backup)?;
        let mut listing = survey(pass, &repository).await?;
        pass.health.note_listing_tried();
        let state = store.backup_state().await?;
        if self.is_due(&state, backup) {
            // This makes room on a full disk. If it fails, so does the rotation after the copy.
            let _ = rotate(pass, backup, &repository, &listing).await;
            // A copy vouches for all the time before it. But an incomplete one is better than none.
            if let Some(spool) = pass.spool
                && let Err(error) = spool.empty_into(store, &pass.setup.config).await
            {
                warn!("the backup will lack what is in the spool: {error:#}");
            }
            let name = make_copy(store, &listing.own, backup, &repository).await?;
            listing = survey(pass, &repository).await?;
            ensure!(
                listing.copies.contains(&name),
                phrase!("backup-not-listed", name)
            );
            store.note_copy_made(state.wanted).await?;
            self.wanted_since = None;
            info!(%name, "made a backup");
        }
        rotate(pass, backup, &repository, &listing).await?;
        self.has_listed = true;
        self.owes_rotation = pass.time.is_none();
        store.note_backup_success().await
    }

    fn is_due(&mut self, state: &BackupState, backup: &Backup) -> bool {
        let now = Timestamp::now();
        let is_fresh = |at| at <= now && elapsed(at, now) < backup.every;
        let is_wanted = state.wanted > 0
            && self.wanted_since.get_or_insert_with(Instant::now).elapsed() >= CHANGES_GATHER_FOR;
        is_wanted || !state.newest_at.is_some_and(is_fresh)
    }
}

/// Lists the copies and tells the store of them.
async fn survey(pass: &Pass<'_>, repository: &Repository) -> Result<Listing> {
    let store = pass.store;
    let copies = repository.list().await?;
    let watch = store.watch().await?;
    // Under an id of its own this store can rotate no copy out that is a sibling's, or that is from
    // before it was put back.
    let needs_new_id = copies.iter().any(|copy| watch.is_unknown_own(copy));
    let is_own = |copy: &&CopyName| !needs_new_id && copy.store == watch.own_id();
    let survey = Survey {
        own_newest: copies.iter().rfind(is_own).map(|copy| copy.made_at),
        others: other_stores(copies.iter().filter(|copy| !is_own(copy)), &watch),
        needs_new_id,
        since: if pass.health.has_tried_listing() {
            Timestamp::now()
        } else {
            pass.health.started_at
        },
    };
    store.note_copies(&survey).await?;
    let own = store.id().await?;
    Ok(Listing { own, copies })
}

async fn rotate(
    pass: &Pass<'_>,
    backup: &Backup,
    repository: &Repository,
    listing: &Listing,
) -> Result<()> {
    let Some(time) = pass.time else { return Ok(()) };
    let mut restored = pass.store.restored_stores().await?;
    // A restore asks for a copy. Until that is made, only the old copies have what it brought.
    if pass.store.backup_state().await?.wanted > 0 {
        restored.clear();
    }
    let rotation = Rotation {
        own: &listing.own,
        restored: &restored,
        keep: backup.keep,
        now: time.at,
    };
    for name in rotation.expired(&listing.copies) {
        repository.remove(name).await?;
    }
    Ok(())
}

async fn make_copy(
    store: &Store,
    own: &str,
    backup: &Backup,
    repository: &Repository,
) -> Result<CopyName> {
    let made_at = Timestamp::from_millisecond(Timestamp::now().as_millisecond())?;
    let name = CopyName {
        number: store.number_copy(made_at).await?,
        made_at,
        store: own.to_owned(),
        encrypted: backup.encrypt_to.is_some(),
    };
    let copy = store.checked_copy().await?;
    ensure!(copy.store_id == own, phrase!("backup-store-changed"));
    repository.put(&name, packed(copy, backup).await?).await?;
    Ok(name)
}

async fn packed(copy: CheckedCopy, backup: &Backup) -> Result<File> {
    let CheckedCopy { file, scratch, .. } = copy;
    let recipient = backup.encrypt_to.clone();
    let packing = move || {
        pack(file, BufWriter::new(&scratch), recipient.as_ref())?;
        anyhow::Ok(scratch)
    };
    let packed = spawn_blocking(packing).await?;
    packed.explain(phrase!("backup-cannot-pack"))
}

fn other_stores<'a>(copies: impl Iterator<Item = &'a CopyName>, watch: &Watch) -> Vec<OtherStore> {
    let mut others = BTreeMap::new();
    for copy in copies {
        let other = others.entry(&copy.store).or_insert_with(|| OtherStore {
            id: copy.store.clone(),
            copies: 0,
            oldest_at: copy.made_at,
            newest_at: copy.made_at,
            newest_number: copy.number,
            is_sibling: false,
        });
        other.copies += 1;
        other.is_sibling |= watch.is_siblings(copy);
        other.newest_at = copy.made_at;
        other.newest_number = copy.number;
    }
    others.into_values().collect()
}
