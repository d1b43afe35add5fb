//! Copying the store to `backup.url`, and removing the copies that have had their time.

mod rotation;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufWriter;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tracing::{info, warn};

use self::rotation::{Rotation, newest_of};
use super::Upkeep;
use crate::backup::{CopyName, Repository, pack};
use crate::config::{Backup, Config};
use crate::spool::Spool;
use crate::store::{BackupState, CheckedCopy, OtherStore, Store};
use crate::support::backoff::Backoff;
use crate::support::clock::{Reading, SteadyClock};
use crate::support::units::elapsed;
use crate::words::{Explain, Phrase, phrase};

/// A command in another process can ask for a copy only through the store.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// So that an erasure in many batches makes one copy.
const CHANGES_GATHER_FOR: Duration = Duration::from_secs(5);
const RETRY: Backoff = Backoff {
    first: Duration::from_secs(2),
    max: Duration::from_mins(5),
};

struct Backups {
    store: Arc<Store>,
    spool: Option<Arc<Spool>>,
    clock: SteadyClock,
    /// Whether the store knows what is at `backup.url` as it is now configured.
    has_listed: bool,
    wanted_since: Option<Instant>,
}

impl Upkeep {
    pub async fn back_up(self) {
        let mut reloads = self.setup.clone();
        let mut backups = Backups {
            store: self.store.clone(),
            spool: self.spool.clone(),
            clock: SteadyClock::new(Reading::now(), None),
            has_listed: false,
            wanted_since: None,
        };
        let mut failures = 0;
        loop {
            self.health.until_works().await;
            let setup = self.setup.get();
            let Some(backup) = setup.config.backups_to_make() else {
                reloads.reloaded().await;
                continue;
            };
            let rest = match backups.look(backup, &setup.config).await {
                Ok(()) => {
                    failures = 0;
                    LOOK_EVERY.min(backup.every / 10)
                }
                Err(error) => {
                    warn!("the backup failed, and will be tried again: {error:#}");
                    // A store that cannot take even this has a problem of its own.
                    let _ = self.store.note_backup_failure(&Phrase::from(&error)).await;
                    failures += 1;
                    RETRY.delay(failures, 0.0).min(backup.every)
                }
            };
            if timeout(rest, reloads.reloaded()).await.is_ok() {
                backups.has_listed = false;
            }
        }
    }
}

impl Backups {
    async fn look(&mut self, backup: &Backup, config: &Config) -> Result<()> {
        let state = self.store.backup_state().await?;
        if self.has_listed && state.error.is_none() && !self.is_due(&state, backup) {
            return Ok(());
        }
        self.store.note_backup_try(Timestamp::now()).await?;
        let repository = Repository::new(backup)?;
        let (own, mut copies) = self.survey(&repository).await?;
        let state = self.store.backup_state().await?;
        if self.is_due(&state, backup) {
            // A copy vouches for all the time before it. But an incomplete one is better than none.
            if let Some(spool) = &self.spool
                && let Err(error) = spool.empty_into(&self.store, config).await
            {
                warn!("the backup will lack what is in the spool: {error:#}");
            }
            let name = self.make_copy(&own, backup, &repository).await?;
            (_, copies) = self.survey(&repository).await?;
            ensure!(copies.contains(&name), phrase!("backup-not-listed", name));
            self.store.note_copy_made(state.wanted).await?;
            self.wanted_since = None;
            info!(%name, "made a backup");
        }
        let rotation = Rotation {
            own: &own,
            restored: &self.store.restored_stores().await?,
            keep: backup.keep,
            now: self.clock.time(Reading::now()),
        };
        for name in rotation.expired(&copies) {
            repository.remove(name).await?;
        }
        self.has_listed = true;
        self.store.note_backup_success().await
    }

    fn is_due(&mut self, state: &BackupState, backup: &Backup) -> bool {
        let now = Timestamp::now();
        let is_fresh = |at| at <= now && elapsed(at, now) < backup.every;
        let is_wanted = state.wanted > 0
            && self.wanted_since.get_or_insert_with(Instant::now).elapsed() >= CHANGES_GATHER_FOR;
        is_wanted || !state.newest_at.is_some_and(is_fresh)
    }

    /// Lists the copies and tells the store of them. Returns its id too.
    async fn survey(&self, repository: &Repository) -> Result<(String, Vec<CopyName>)> {
        let store = &self.store;
        let copies = repository.list().await?;
        let named_at = store.backup_state().await?.named_at;
        let mut own = store.id().await?;
        // A store that does not know of one of its copies is an older one put back, and lacks what
        // that copy has. As another store it cannot rotate that copy out.
        let is_unknown = |copy: &CopyName| copy.store == own && Some(copy.made_at) > named_at;
        if copies.iter().any(is_unknown) {
            store.take_new_id().await?;
            own = store.id().await?;
        }
        let newest = newest_of(&own, &copies, Timestamp::now());
        let others = other_stores(&own, &copies);
        store.note_copies(newest, &others).await?;
        Ok((own, copies))
    }

    async fn make_copy(
        &self,
        own: &str,
        backup: &Backup,
        repository: &Repository,
    ) -> Result<CopyName> {
        let name = CopyName {
            made_at: Timestamp::from_millisecond(Timestamp::now().as_millisecond())?,
            store: own.to_owned(),
            encrypted: backup.encrypt_to.is_some(),
        };
        self.store.note_copy_named(name.made_at).await?;
        let copy = self.store.checked_copy().await?;
        ensure!(copy.store_id == own, phrase!("backup-store-changed"));
        repository.put(&name, packed(copy, backup).await?).await?;
        Ok(name)
    }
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

/// `copies` come oldest first.
fn other_stores(own: &str, copies: &[CopyName]) -> Vec<OtherStore> {
    let mut others = BTreeMap::new();
    for copy in copies.iter().filter(|copy| copy.store != own) {
        let other = others.entry(&copy.store).or_insert_with(|| OtherStore {
            id: copy.store.clone(),
            copies: 0,
            oldest_at: copy.made_at,
            newest_at: copy.made_at,
        });
        other.copies += 1;
        other.newest_at = copy.made_at;
    }
    others.into_values().collect()
}
