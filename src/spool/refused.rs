//! Refused requests that the store could not keep. They have their own folder and their own caps, so
//! they take no room from leads and are never taken for any.
//!
//! A request is one file in its bucket's folder: a line with the body, and a line for each try.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::record::{checked_line, read_checked_line};
use super::{Spool, files};
use crate::config::Config;
use crate::problem::{Cause, Finding, Kind, Part, Problem, Reason};
use crate::signature::Signature;
use crate::store::{Kept, MAX_SIGNATURES, RefusedRequest, Store, has_room_for_unverified};
use crate::support::disk;
use crate::support::name::Name;

const FOLDER: &str = "refused";

/// What a file's path says, so that counting opens no file.
#[derive(Clone)]
struct RefusedFile {
    bucket: Name,
    at: Timestamp,
    /// A hash of the form and the body, which all tries of a request share.
    digest: String,
    size: usize,
    verified: bool,
    reason: Reason,
}

#[derive(Serialize, Deserialize)]
struct RequestLine {
    form: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<String>,
    id: Option<String>,
    /// How many buckets shared the room for unverified requests.
    buckets: usize,
    body: String,
}

#[derive(Serialize, Deserialize)]
struct TryLine {
    at: Timestamp,
    signature: String,
}

impl RefusedFile {
    fn of(request: &RefusedRequest) -> Self {
        let digest = Sha256::new()
            .chain_update(request.form.key())
            .chain_update([0])
            .chain_update(&request.body);
        Self {
            bucket: request.bucket.clone(),
            at: request.at,
            digest: hex::encode(&digest.finalize()[..16]),
            size: request.body.len(),
            verified: request.verified,
            reason: request.reason,
        }
    }

    fn parse(path: &Path) -> Option<Self> {
        let bucket = hex::decode(path.parent()?.file_name()?.to_str()?).ok()?;
        let mut parts = path.file_name()?.to_str()?.split('-');
        Some(Self {
            bucket: Name::new(str::from_utf8(&bucket).ok()?),
            at: Timestamp::from_microsecond(parts.next()?.parse().ok()?).ok()?,
            digest: parts.next()?.to_owned(),
            size: parts.next()?.parse().ok()?,
            verified: parts.next()?.parse().ok()?,
            reason: parts.next()?.strip_suffix(".refused")?.parse().ok()?,
        })
    }

    fn file_name(&self) -> String {
        let Self {
            digest,
            size,
            verified,
            ..
        } = self;
        let time = self.at.as_microsecond();
        let reason = self.reason.code();
        format!("{time}-{digest}-{size}-{verified}-{reason}.refused")
    }

    /// Returns each try and how many buckets there were, or `None` if the file is damaged.
    fn read(&self, bytes: &[u8]) -> Option<(Vec<RefusedRequest>, usize)> {
        let mut lines = bytes.split(|byte| *byte == b'\n');
        let request: RequestLine = read_checked_line(lines.next()?)?;
        let body = Bytes::from(BASE64_STANDARD.decode(&request.body).ok()?);
        let read_try = |line| {
            let TryLine { at, signature } = read_checked_line(line)?;
            Some(RefusedRequest {
                form: Name::new(&request.form),
                bucket: self.bucket.clone(),
                client: request.client.as_deref().map(Name::new),
                id: request.id.clone(),
                verified: self.verified,
                at,
                reason: self.reason,
                cause: Cause::of_kept(self.reason, self.verified),
                signature: Signature::parse([signature.as_bytes()])?,
                body: body.clone(),
            })
        };
        let tries: Vec<_> = lines.filter_map(read_try).collect();
        (!tries.is_empty()).then_some((tries, request.buckets.max(1)))
    }
}

impl Spool {
    /// Keeps a request under the same caps as [`Store::keep_request`]. Blocks until the request is synced.
    pub fn keep_request(&self, request: &RefusedRequest, buckets: usize) -> io::Result<Kept> {
        self.hold_folder()?;
        let new = RefusedFile::of(request);
        let folder = self.bucket_folder(&new.bucket);
        disk::create_folder(&folder)?;
        // The lock makes processes that share the spool share its caps too.
        let one_at_a_time = File::open(&folder)?;
        one_at_a_time.lock()?;
        let mut entries = entries_in(&folder)?;
        let this_try = checked_line(&TryLine {
            at: request.at,
            signature: request.signature.to_string(),
        })?;
        for (known, path) in &entries {
            if (&known.digest, known.verified) == (&new.digest, new.verified)
                && let Some((file, bytes)) = files::lock_and_read(path)?
            {
                return add_try(file, &bytes, &this_try).map(|()| Kept::Yes);
            }
        }
        entries.retain(|(entry, _)| !entry.verified);
        let bytes = entries.iter().map(|(entry, _)| entry.size).sum::<usize>() + new.size;
        if !new.verified && !has_room_for_unverified(entries.len(), bytes, buckets) {
            return Ok(Kept::BucketFull);
        }
        let text = checked_line(&RequestLine {
            form: request.form.to_string(),
            client: request.client.as_ref().map(Name::to_string),
            id: request.id.clone(),
            buckets,
            body: BASE64_STANDARD.encode(&request.body),
        })? + &this_try;
        files::write(&folder.join(new.file_name()), text.as_bytes())?;
        Ok(Kept::Yes)
    }

    /// The same problems as the store will show once it has these requests. Blocks.
    pub fn refusal_problems(&self, config: &Config) -> io::Result<Vec<Problem>> {
        let mut by_cause: BTreeMap<(String, String), Part> = BTreeMap::new();
        let mut counted = HashSet::new();
        for (entry, _) in self.refused_entries()? {
            if counted.insert(entry.digest) {
                let finding = Finding::of_kept(entry.reason, entry.verified);
                let key = (config.bucket(&entry.bucket).to_string(), finding.code());
                let none = Part::new(finding).during(entry.at, entry.at);
                by_cause.entry(key).or_insert(none).count += 1;
            }
        }
        let problem = |((form, _), part)| Problem::new(Kind::RequestsRefused, form, part);
        Ok(by_cause.into_iter().map(problem).collect())
    }

    /// Counts the waiting requests that came no later than `time`. Blocks.
    pub(super) fn count_refused(&self, time: Timestamp) -> io::Result<u64> {
        let entries = self.refused_entries()?;
        Ok(entries.iter().filter(|(entry, _)| entry.at <= time).count() as u64)
    }

    /// Moves the requests among the store's kept requests, oldest first. Returns how many.
    pub async fn drain_refused(self: &Arc<Self>, store: &Store) -> Result<usize> {
        let listing = self.blocking(|spool| {
            for folder in files::list(&spool.folder.join(FOLDER))? {
                files::remove_partial(&folder)?;
            }
            spool.refused_entries()
        });
        let mut moved = 0;
        for (entry, path) in listing.await? {
            let to_take = path.clone();
            let Some((_locked, bytes)) = self
                .blocking(move |_| files::lock_and_read(&to_take))
                .await?
            else {
                continue;
            };
            match entry.read(&bytes) {
                Some((tries, buckets)) => keep_in_store(store, tries, buckets).await?,
                None => self.blocking(move |spool| spool.set_aside(&bytes)).await?,
            }
            self.blocking(move |_| fs::remove_file(path)).await?;
            moved += 1;
        }
        Ok(moved)
    }

    /// Lists the requests of all buckets, oldest first.
    fn refused_entries(&self) -> io::Result<Vec<(RefusedFile, PathBuf)>> {
        let mut entries = Vec::new();
        for folder in files::list(&self.folder.join(FOLDER))? {
            entries.extend(entries_in(&folder)?);
        }
        entries.sort_by_key(|(entry, _)| entry.at);
        Ok(entries)
    }

    fn bucket_folder(&self, bucket: &Name) -> PathBuf {
        self.folder.join(FOLDER).join(hex::encode(bucket.key()))
    }
}

fn entries_in(folder: &Path) -> io::Result<Vec<(RefusedFile, PathBuf)>> {
    let paths = files::list(folder)?.into_iter();
    let entries = paths.filter_map(|path| Some((RefusedFile::parse(&path)?, path)));
    Ok(entries.collect())
}

fn add_try(mut file: File, bytes: &[u8], line: &str) -> io::Result<()> {
    let lines = bytes.iter().filter(|byte| **byte == b'\n').count();
    if lines > MAX_SIGNATURES {
        return Ok(());
    }
    // A crash may have cut the last try short.
    if !bytes.ends_with(b"\n") {
        file.write_all(b"\n")?;
    }
    file.write_all(line.as_bytes())?;
    file.sync_data()
}

async fn keep_in_store(store: &Store, tries: Vec<RefusedRequest>, buckets: usize) -> Result<()> {
    let roster = store.roster().await?;
    for mut request in tries {
        let owner = |client| roster.owner(&client, &request.bucket, request.at);
        request.client = request.client.map(owner);
        if store.keep_request(&request, buckets).await? == Kept::BucketFull {
            let part = Part::new(Finding::RejectedFull).count(1);
            let part = part.during(request.at, Timestamp::now());
            let problem = Problem::new(Kind::RejectedFull, &request.bucket, part);
            return store.record_problem(&problem).await;
        }
    }
    Ok(())
}
