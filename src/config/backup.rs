//! `[backup]`.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use object_store::path::Path as Prefix;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::mistake::{Effect, Mistake};
use super::section::Section;
use super::storage::Location;
use super::urls::{is_exposed, parse_url};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

const A_BACKUP_URL: Phrase = phrase!("a-backup-url");
/// Services that have no regions expect this one in a signature.
const DEFAULT_REGION: &str = "us-east-1";

#[derive(Clone)]
pub struct Backup {
    pub place: BackupLocation,
    pub every: Duration,
    pub keep: Duration,
    pub encrypt_to: Option<Recipient>,
}

/// An age public key.
pub type Recipient = Arc<dyn age::Recipient + Send + Sync>;

/// The folder or bucket that `backup.url` names.
#[derive(Clone)]
pub enum BackupLocation {
    Folder(PathBuf),
    Bucket(Box<Bucket>),
}

#[derive(Clone)]
pub struct Bucket {
    pub name: String,
    pub prefix: Prefix,
    /// `None` means Amazon S3.
    pub endpoint: Option<Url>,
    pub region: String,
    pub key_id: SecretString,
    pub secret: SecretString,
}

impl fmt::Display for BackupLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(path) => write!(f, "{}", path.display()),
            Self::Bucket(bucket) => write!(f, "s3://{}/{}", bucket.name, bucket.prefix),
        }
    }
}

impl super::Config {
    /// Returns `None` without `[backup]`, and for a store that cannot be backed up.
    pub fn backups_to_make(&self) -> Option<&Backup> {
        let is_sqlite = matches!(self.storage.location, Location::Sqlite(_));
        self.backup.as_ref().filter(|_| is_sqlite)
    }
}

/// The table is returned even where the store cannot be backed up, since `restore` can read from it.
pub(super) fn read(
    root: &mut Section,
    store: &Location,
    mistakes: &mut Vec<Mistake>,
) -> Option<Backup> {
    let is_set = root.has("backup");
    let section = root.section("backup");
    if !is_set {
        return None;
    }
    let backup = section.and_then(read_table);
    let unfit = match store {
        Location::Sqlite(_) => None,
        Location::Postgres(_) => Some(root.error("backup", phrase!("setting-backup-postgres"))),
        Location::Memory => Some(root.error("backup", phrase!("setting-backup-memory"))),
    };
    let errors = backup.as_ref().err().into_iter().chain(&unfit);
    let name = Name::new("backup");
    mistakes
        .extend(errors.map(|error| Mistake::new(root.file(), &name, Effect::BackupsWait, error)));
    backup.ok()
}

fn read_table(mut section: Section) -> Result<Backup> {
    let url = section.text("url")?;
    let access = Access::read(&mut section)?;
    let every = section.duration("every")?;
    let keep = section.duration("keep")?;
    let encrypt_to = read_recipient(&mut section)?;
    let url = section.finish_with(url, "url", A_BACKUP_URL)?;
    let place = match url.split_once("://") {
        Some((scheme, path)) if scheme.eq_ignore_ascii_case("s3") => {
            BackupLocation::Bucket(Box::new(read_bucket(&section, path, access)?))
        }
        _ => BackupLocation::Folder(read_folder(&section, &url)?),
    };
    Ok(Backup {
        place,
        every: every.unwrap_or(Duration::from_hours(1)),
        keep: keep.unwrap_or(Duration::from_hours(7 * 24)),
        encrypt_to,
    })
}

/// The keys that only a bucket takes.
struct Access {
    endpoint: Option<Url>,
    region: Option<String>,
    key_id: Option<SecretString>,
    secret: Option<SecretString>,
}

impl Access {
    const KEYS: [&str; 4] = ["endpoint", "region", "key_id", "secret"];

    fn read(section: &mut Section) -> Result<Self> {
        let region = |text: &str| is_plain_name(text).then(|| text.to_owned());
        Ok(Self {
            endpoint: section.parsed("endpoint", phrase!("an-s3-endpoint"), parse_endpoint)?,
            region: section.parsed("region", phrase!("an-s3-region"), region)?,
            key_id: section.secret("key_id")?,
            secret: section.secret("secret")?,
        })
    }
}

fn read_folder(section: &Section, url: &str) -> Result<PathBuf> {
    // `s3:bucket`, `host:/path` and `~/copies` would each make a local folder of that name.
    let first = url.split('/').next().unwrap_or_default();
    if first.contains(':') || first.starts_with('~') {
        return Err(section.must_be("url", A_BACKUP_URL));
    }
    let is_set = |key: &&str| section.has(key) || section.has(&format!("{key}_file"));
    match Access::KEYS.into_iter().find(is_set) {
        Some(key) => Err(section.error(key, phrase!("setting-only-for-s3"))),
        None => Ok(url.into()),
    }
}

fn read_bucket(section: &Section, path: &str, access: Access) -> Result<Bucket> {
    let (name, prefix) = path.split_once('/').unwrap_or((path, ""));
    let prefix = Prefix::parse(prefix)
        .ok()
        .filter(|_| is_plain_name(name) && !prefix.contains(['?', '#']))
        .ok_or_else(|| section.must_be("url", A_BACKUP_URL))?;
    if access.endpoint.as_ref().is_some_and(is_exposed) {
        return Err(section.error("endpoint", phrase!("setting-clear-endpoint")));
    }
    if access.endpoint.is_none() && access.region.is_none() {
        return Err(section.missing("endpoint", phrase!("an-s3-endpoint-or-region")));
    }
    let key_id = section.finish_with(access.key_id, "key_id", phrase!("an-s3-key-id"))?;
    // The key id is sent in a header, so it must be printable ASCII.
    if !key_id.expose_secret().bytes().all(|b| b.is_ascii_graphic()) {
        return Err(section.must_be("key_id", phrase!("an-s3-key-id")));
    }
    Ok(Bucket {
        name: name.to_owned(),
        prefix,
        endpoint: access.endpoint,
        region: access.region.unwrap_or_else(|| DEFAULT_REGION.into()),
        key_id,
        secret: section.finish_with(access.secret, "secret", phrase!("an-s3-secret"))?,
    })
}

fn is_plain_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(is_allowed)
}

fn parse_endpoint(text: &str) -> Option<Url> {
    parse_url(text).filter(|url| {
        url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none()
    })
}

fn read_recipient(section: &mut Section) -> Result<Option<Recipient>> {
    let Some(key) = section.text("encrypt_to")?.map(|key| key.to_lowercase()) else {
        return Ok(None);
    };
    if key.contains("age-secret-key-") {
        return Err(section.error("encrypt_to", phrase!("setting-private-key")));
    }
    #[expect(deprecated, reason = "`age-keygen` makes such keys by default")]
    let classic = key.parse::<age::x25519::Recipient>();
    match (classic, key.parse::<age::pq::Recipient>()) {
        (Ok(key), _) => Ok(Some(Arc::new(key))),
        (_, Ok(key)) => Ok(Some(Arc::new(key))),
        _ => Err(section.must_be("encrypt_to", phrase!("an-age-key"))),
    }
}
