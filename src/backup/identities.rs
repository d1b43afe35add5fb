//! The file of age private keys that `--identity` names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use age::{Identity, IdentityFile};
use anyhow::{Result, ensure};

use crate::words::{Phrase, phrase};

const PREFIX: &str = "AGE-SECRET-KEY-";
/// The limit keeps a backup that was named by mistake from being read whole.
const MAX_BYTES: u64 = 1 << 20;

pub struct Identities(Vec<Box<dyn Identity + Send + Sync>>);

impl Identities {
    /// Takes the keys wherever they are in the file, since it may have been through an editor or a
    /// password manager. Each has a checksum.
    pub fn read(file: &Path) -> Result<Self> {
        let path = file.display().to_string();
        ensure!(
            !path.to_uppercase().contains(PREFIX) || file.exists(),
            phrase!("identity-is-key")
        );
        let mut bytes = Vec::new();
        File::open(file)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
            .map_err(|error| {
                phrase!(
                    "identity-unreadable",
                    path,
                    error = Phrase::quotation(error)
                )
            })?;
        // PowerShell saves in UTF-16, which is ASCII with a zero beside each letter.
        bytes.retain(|byte| *byte != 0);
        let text = String::from_utf8_lossy(&bytes).to_ascii_uppercase();
        let keys: Vec<&str> = text
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
            .filter(|word| word.starts_with(PREFIX))
            .collect();
        ensure!(!keys.is_empty(), phrase!("identity-missing", path));
        let parsed = IdentityFile::from_buffer(keys.join("\n").as_bytes())
            .map_err(|_| phrase!("identity-invalid", path))?;
        Ok(Self(parsed.into_identities()?))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &dyn Identity> {
        self.0.iter().map(|identity| &**identity as &dyn Identity)
    }
}
