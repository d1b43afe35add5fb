//! The folder or bucket at `backup.url`.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use anyhow::Result;
use tokio::task::spawn_blocking;

use super::bucket::BucketClient;
use super::{CopyName, folder};
use crate::config::{Backup, BackupLocation};
use crate::words::{Explain, Phrase, phrase};

pub struct Repository {
    place: BackupLocation,
    medium: Medium,
}

enum Medium {
    Folder(Box<Path>),
    Bucket(BucketClient),
}

impl Repository {
    /// This does not contact the bucket or touch the folder.
    pub fn new(backup: &Backup) -> Result<Self> {
        let medium = match &backup.place {
            BackupLocation::Folder(path) => Medium::Folder(path.as_path().into()),
            BackupLocation::Bucket(bucket) => Medium::Bucket(BucketClient::new(bucket)?),
        };
        Ok(Self {
            place: backup.place.clone(),
            medium,
        })
    }

    /// Lists the complete copies, each store's oldest first, and ignores any other file.
    pub async fn list(&self) -> Result<Vec<CopyName>> {
        let place = &self.place;
        let files = match &self.medium {
            Medium::Folder(path) => in_folder(path, folder::list).await,
            Medium::Bucket(bucket) => bucket.list().await,
        };
        let files = files.explain_with(|| phrase!("target-cannot-list", place))?;
        let mut names = Vec::from_iter(files.iter().filter_map(|file| CopyName::parse(file)));
        names.sort();
        Ok(names)
    }

    /// Stores all of `file`, from its start. The copy is listed only once it is whole.
    pub async fn put(&self, name: &CopyName, mut file: File) -> Result<()> {
        let place = &self.place;
        file.rewind()?;
        let stored = match &self.medium {
            Medium::Folder(path) => {
                let name = name.clone();
                in_folder(path, move |path| folder::put(path, &name, file)).await
            }
            Medium::Bucket(bucket) => bucket.put(name, file).await,
        };
        stored.explain_with(|| phrase!("target-cannot-write", place))
    }

    pub async fn get(&self, name: &CopyName, mut into: File) -> Result<()> {
        let place = &self.place;
        let fetched = match &self.medium {
            Medium::Folder(path) => {
                let path = path.join(name.to_string());
                let copy = move || io::copy(&mut File::open(path)?, &mut into).map(drop);
                spawn_blocking(copy).await?.map_err(Into::into)
            }
            Medium::Bucket(bucket) => bucket.get(name, into).await,
        };
        fetched.explain_with(|| phrase!("target-cannot-read", name, place))
    }

    /// A copy that is already gone is no error.
    pub async fn remove(&self, name: &CopyName) -> Result<()> {
        let place = &self.place;
        let removed = match &self.medium {
            Medium::Folder(path) => {
                let file = name.to_string();
                in_folder(path, move |path| folder::remove(path, &file)).await
            }
            Medium::Bucket(bucket) => bucket.remove(name).await,
        };
        removed.explain_with(|| phrase!("target-cannot-remove", name, place))
    }
}

async fn in_folder<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let path = path.to_owned();
    let result = spawn_blocking(move || work(&path)).await?;
    Ok(result.map_err(|error| Phrase::quotation(error).and(phrase!("target-check-folder")))?)
}
