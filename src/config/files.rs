//! Reading the configuration's files, and noticing when they change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::support::name::Name;

pub(super) const MAX_CLIENT_FILE_MIB: u64 = 1;

/// The main file, or a client's.
#[derive(Clone)]
pub struct ConfigFile {
    pub path: Arc<str>,
    pub client: Option<Name>,
}

impl ConfigFile {
    pub(super) fn new(path: &Path, client: Option<Name>) -> Self {
        Self {
            path: path.display().to_string().into(),
            client,
        }
    }
}

/// The files that one load read, and a digest of each, so that a reload can tell when they change.
#[derive(Clone, Default)]
pub struct FilesRead(Arc<Mutex<Snapshot>>);

/// A file or folder that could not be read has no digest.
pub type Snapshot = Vec<(Watched, Option<[u8; 32]>)>;

#[derive(Clone, PartialEq)]
pub enum Watched {
    File(PathBuf),
    Folder(PathBuf),
}

type Listing = Vec<(PathBuf, io::Result<Vec<u8>>)>;

impl FilesRead {
    pub(super) fn read(&self, path: &Path) -> io::Result<String> {
        let text = fs::read_to_string(path);
        let digest = text.as_ref().ok().map(|text| Sha256::digest(text).into());
        self.0.lock().push((Watched::File(path.into()), digest));
        Ok(as_typed(&text?))
    }

    /// Reads the folder's TOML files, in the order of their names.
    pub(super) fn read_folder(&self, path: &Path) -> io::Result<Listing> {
        let listing = list(path);
        let digest = listing.as_ref().ok().map(digest_of);
        self.0.lock().push((Watched::Folder(path.into()), digest));
        listing
    }

    pub fn as_read(&self) -> Snapshot {
        self.0.lock().clone()
    }

    /// Contents are compared, not times, so a swapped symlink counts like any other change.
    pub fn as_now(&self) -> Snapshot {
        let again = Self::default();
        for (watched, _) in self.as_read() {
            // The contents are dropped, since only the digest that reading records is wanted.
            match watched {
                Watched::File(path) => drop(again.read(&path)),
                Watched::Folder(path) => drop(again.read_folder(&path)),
            }
        }
        again.as_read()
    }
}

/// Removes the byte order mark and the CRLF line ends that an editor may add.
pub(super) fn as_typed(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn list(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if is_settings(&entry.file_name().to_string_lossy()) {
            listing.push((entry.path(), read_client_file(&entry.path())));
        }
    }
    listing.sort_by_cached_key(|(path, _)| (path.with_extension(""), path.clone()));
    Ok(listing)
}

/// Opening a FIFO would wait for a writer, and hold up every client's reload.
fn read_client_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    if metadata.len() > MAX_CLIENT_FILE_MIB << 20 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    fs::read(path)
}

/// Whether this is a TOML file, and not an editor's temporary file or a backup.
fn is_settings(name: &str) -> bool {
    let name = name.to_lowercase();
    let Some(stem) = name.strip_suffix(".toml") else {
        return false;
    };
    let backup_endings = ["~", ".bak", ".backup", ".old", ".orig", ".tmp"];
    let is_backup = backup_endings.iter().any(|ending| stem.ends_with(ending));
    !is_backup && !name.starts_with(['.', '#', '~'])
}

fn digest_of(listing: &Listing) -> [u8; 32] {
    let mut digest = Sha256::new();
    for (path, bytes) in listing {
        digest.update(path.as_os_str().as_encoded_bytes());
        if let Ok(bytes) = bytes {
            digest.update(Sha256::digest(bytes));
        }
    }
    digest.finalize().into()
}
