//! Private folders, and telling whether a path still names the file that was opened.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};
use rustix::io::Errno;

/// A file's identity survives renaming and deletion, and is not reused while the file is open.
#[derive(Clone, Copy, PartialEq)]
pub struct Identity {
    device: u64,
    inode: u64,
}

impl Identity {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }

    pub fn is_at(self, path: &Path) -> io::Result<bool> {
        match Self::at(path) {
            Ok(found) => Ok(found == self),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Does not ask for the file's times. Once they have been read, Linux changes them at the very
    /// next write, and the next sync has to write the inode too.
    fn at(path: &Path) -> io::Result<Self> {
        match statx(CWD, path, AtFlags::empty(), StatxFlags::INO) {
            Ok(found) => Ok(Self {
                device: makedev(found.stx_dev_major, found.stx_dev_minor),
                inode: found.stx_ino,
            }),
            // Linux has no `statx` before 4.11.
            Err(Errno::NOSYS) => Ok(Self::of(&path.metadata()?)),
            Err(error) => Err(error.into()),
        }
    }
}

/// Whether `path` still names `file`.
pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    Identity::of(&file.metadata()?).is_at(path)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Creates what is missing of `folder`, for its owner's eyes only and so that it outlasts a power
/// cut.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    if folder.try_exists()? {
        return Ok(());
    }
    let parent = folder_of(folder);
    if parent != folder {
        create_folder(parent)?;
    }
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    File::open(parent)?.sync_all()
}

/// Creates a private, empty file if there is none. Root gives it to the folder's owner, so that the
/// service can write to it.
pub fn create_for_folders_owner(path: &Path) -> io::Result<()> {
    let mut options = OpenOptions::new();
    let file = match options.write(true).create_new(true).mode(0o600).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(()),
        file => file?,
    };
    if rustix::process::geteuid().is_root() {
        let folder = folder_of(path).metadata()?;
        fchown(file, Some(folder.uid()), Some(folder.gid()))?;
    }
    Ok(())
}
