//! Moving spooled leads into the store.

use std::fs::{self, File};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tokio::task::spawn_blocking;
use tracing::{info, warn};

use super::name::{FileName, Stage};
use super::record::Record;
use super::{Spool, files};
use crate::config::Config;
use crate::lead::Lead;
use crate::roster::Roster;
use crate::store::{NewLead, Store};
use crate::words::{Explain, Phrase, phrase};

const BATCH_LEADS: u64 = 128;
const BATCH_BYTES: u64 = 2 << 20;
/// How long a command waits for a server that is draining the same files.
const EMPTY_WITHIN: Duration = Duration::from_secs(5);

/// A file that this process has locked and read.
struct LockedFile {
    name: FileName,
    leads: Vec<Arc<NewLead>>,
    unreadable: Vec<u8>,
    /// Those of `leads` that the store would not have.
    refused: Vec<Arc<NewLead>>,
    _lock: File,
}

impl Spool {
    /// Moves the oldest leads first, until none is left or `until` has passed. Returns how many.
    pub async fn drain(
        self: &Arc<Self>,
        store: &Store,
        config: &Config,
        until: Instant,
    ) -> Result<usize> {
        let mut names = self.blocking(Self::list).await?;
        names.retain(|name| matches!(name.stage, Stage::Leads | Stage::Partial));
        if names.is_empty() {
            return Ok(0);
        }
        let mut rest = &names[..];
        let mut moved = 0;
        while !rest.is_empty() && Instant::now() < until {
            let batch = take_batch(&mut rest).to_vec();
            let mut files = self
                .blocking(move |spool| Ok(spool.take_all(&batch)))
                .await?;
            follow_renames(&mut files, config, &store.roster().await?);
            moved += commit(store, &mut files).await?;
            self.blocking(move |spool| files.iter().try_for_each(|file| spool.remove(file)))
                .await?;
        }
        self.blocking(Self::recount).await?;
        if moved > 0 {
            info!(leads = moved, "moved spooled leads into the store");
        }
        Ok(moved)
    }

    /// Drains every lead and refused request that was here at the call, for work that must see all.
    pub async fn empty_into(self: &Arc<Self>, store: &Store, config: &Config) -> Result<()> {
        let began = jiff::Timestamp::now();
        let mut deadline = Instant::now() + EMPTY_WITHIN;
        let mut fewest = u64::MAX;
        let advice = || phrase!("spool-not-emptied", path = Phrase::verbatim(self));
        loop {
            self.drain(store, config, deadline)
                .await
                .explain_with(advice)?;
            self.drain_refused(store).await.explain_with(advice)?;
            let leads = self.blocking(Self::contents).await?;
            let refused = self
                .blocking(move |spool| spool.count_refused(began))
                .await?;
            if refused == 0 && leads.oldest.is_none_or(|oldest| oldest > began) {
                return Ok(());
            }
            let left = leads.leads.saturating_add(refused);
            if left < fewest {
                fewest = left;
                deadline = Instant::now() + EMPTY_WITHIN;
            }
            ensure!(
                Instant::now() < deadline,
                advice().because(phrase!("spool-still-has", count = Phrase::count(left)))
            );
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Runs `work` on a thread that may block, and names the spool in its error.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let spool = self.clone();
        let result = spawn_blocking(move || work(&spool)).await?;
        result.explain_with(|| phrase!("spool-unusable", path = Phrase::verbatim(self)))
    }

    /// A file that cannot be opened stays, and holds up no other.
    fn take_all(&self, names: &[FileName]) -> Vec<LockedFile> {
        let mut files = Vec::new();
        for &name in names {
            match self.take(name) {
                Ok(taken) => files.extend(taken),
                Err(error) => warn!("cannot read {}: {error}", self.path(name).display()),
            }
        }
        files
    }

    /// Gives `None` if another process has the file, or if it holds no lead that got a 200.
    fn take(&self, name: FileName) -> io::Result<Option<LockedFile>> {
        let path = self.path(name);
        let Some((file, bytes)) = files::lock_and_read(&path)? else {
            return Ok(None);
        };
        if name.stage == Stage::Partial {
            return fs::remove_file(path).map(|()| None);
        }
        let mut taken = LockedFile {
            name,
            leads: Vec::new(),
            unreadable: Vec::new(),
            refused: Vec::new(),
            _lock: file,
        };
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            match Record::from_line(line).and_then(new_lead) {
                Some(lead) => taken.leads.push(Arc::new(lead)),
                None => taken.unreadable.extend(line),
            }
        }
        Ok(Some(taken))
    }

    /// Removes a file whose leads are committed, after saving whatever of it was not.
    fn remove(&self, file: &LockedFile) -> io::Result<()> {
        let missing = file.name.leads.saturating_sub(file.leads.len() as u64);
        if missing == 0 && file.refused.len() == file.leads.len() {
            return Ok(());
        }
        if missing > 0 {
            let aside = FileName::new(
                file.name.written_at,
                missing,
                file.unreadable.len(),
                Stage::Damaged,
            );
            self.write(aside, &file.unreadable)?;
        }
        if !file.refused.is_empty() {
            self.write_leads(file.name.written_at, &file.refused)?;
        }
        fs::remove_file(self.path(file.name))
    }
}

/// Splits off as many files as one commit should take, and at least one.
fn take_batch<'a>(names: &mut &'a [FileName]) -> &'a [FileName] {
    let mut leads: u64 = 0;
    let mut bytes: u64 = 0;
    let mut length = 0;
    for name in *names {
        leads = leads.saturating_add(name.leads.max(1));
        bytes = bytes.saturating_add(name.bytes);
        length += 1;
        if leads >= BATCH_LEADS || bytes >= BATCH_BYTES {
            break;
        }
    }
    names.split_off(..length).unwrap_or_default()
}

/// The lead was verified before it was spooled, so its signature is not checked again.
fn new_lead(record: Record) -> Option<NewLead> {
    let lead = Lead::parse(record.form, record.received_at, &record.body).ok()?;
    let mut new = NewLead::new(
        &lead,
        record.received_at,
        record.body.into(),
        record.deliver_to,
    );
    new.client = record.client;
    new.was_spooled = true;
    Some(new)
}

/// A lead whose form has been renamed since is taken as if it came to the alias now, unless
/// that is another client's. It stays its own client's, whoever has that name now.
fn follow_renames(files: &mut [LockedFile], config: &Config, roster: &Roster) {
    let leads = files.iter_mut().flat_map(|file| &mut file.leads);
    for lead in leads.filter_map(Arc::get_mut) {
        let client = lead.client.as_ref();
        lead.client = client.map(|client| roster.owner(client, &lead.form, lead.received_at));
        let Some(form) = config.form_at(&lead.form) else {
            continue;
        };
        if lead.client.is_some() && lead.client != form.client {
            continue;
        }
        lead.aliases = form.aliases.clone();
        if lead.form != form.name {
            lead.form = form.name.clone();
            lead.deliver_to = form.first_destinations();
        }
    }
}

/// Returns how many of these leads the store has now.
async fn commit(store: &Store, files: &mut [LockedFile]) -> Result<usize> {
    let leads: Vec<&NewLead> = files
        .iter()
        .flat_map(|file| &file.leads)
        .map(Arc::as_ref)
        .collect();
    // Unlike the writer's batch this keeps the order of arrival. Should it deadlock with a replica's,
    // one of the two fails and goes on a lead at a time.
    if store.begin_intake().await?.commit(&leads).await.is_ok() {
        return Ok(leads.len());
    }
    // If the store works, one bad row must not hold up its neighbours.
    let mut committed = 0;
    for file in files {
        for lead in &file.leads {
            match store.insert(lead).await {
                Ok(_) => committed += 1,
                Err(error) => {
                    store.probe(Vec::new).await?;
                    warn!(form = %lead.form, id = lead.id, "a lead stays in the spool: {error:#}");
                    file.refused.push(lead.clone());
                }
            }
        }
    }
    Ok(committed)
}
