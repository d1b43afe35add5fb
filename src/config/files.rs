//! Reading the configuration's files, and noticing when they change.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

/// The files that one load read, and a digest of each, so that a reload can tell when they change.
#[derive(Clone, Default)]
pub struct FilesRead(Arc<Mutex<Snapshot>>);

/// A file that could not be read has no digest.
pub type Snapshot = Vec<(PathBuf, Option<[u8; 32]>)>;

impl FilesRead {
    pub(super) fn read(&self, path: &Path) -> io::Result<String> {
        let text = std::fs::read_to_string(path);
        let digest = text.as_ref().ok().map(|text| Sha256::digest(text).into());
        self.0.lock().push((path.to_owned(), digest));
        Ok(text?.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }

    pub fn as_read(&self) -> Snapshot {
        self.0.lock().clone()
    }

    /// Contents are compared, not times, so a swapped symlink counts like any other change.
    pub fn as_now(&self) -> Snapshot {
        let again = Self::default();
        for (path, _) in self.as_read() {
            // Only the digest that this records is wanted.
            let _ = again.read(&path);
        }
        again.as_read()
    }
}
