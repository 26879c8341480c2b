//! An SQLite file belongs to one process.

use std::fs::{File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};

use sqlx::any::AnyConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use super::errors::{cannot_open, wrong_url};
use crate::error::Result;

/// An SQLite file, and the lock that keeps a second server from it.
pub(super) struct OwnedFile {
    pub(super) path: PathBuf,
    inode: Option<u64>,
    _lock: File,
}

impl OwnedFile {
    /// Whether the path still leads to the file that was opened.
    pub(super) fn is_in_place(&self) -> bool {
        inode(&self.path) == self.inode
    }

    pub(super) fn take(options: &AnyConnectOptions) -> Result<Self> {
        let sqlite = SqliteConnectOptions::try_from(options).map_err(cannot_open)?;
        let path = sqlite.get_filename().to_owned();
        if options.database_url.as_str().contains("mode=memory") || path.to_string_lossy().starts_with("file:") {
            return Err(wrong_url());
        }
        let failed = |error| cannot_open(format_args!("{}: {error}", path.display()));
        if !path.exists() {
            // Made here and not by `mode=rwc`, so that a later connection cannot replace a lost file by an empty one.
            OpenOptions::new().append(true).create(true).open(&path).map_err(failed)?;
        }
        let lock = File::create(path.canonicalize().map_err(failed)?.with_added_extension("lock")).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { inode: inode(&path), path, _lock: lock }),
            Err(TryLockError::Error(error)) => Err(failed(error)),
            Err(TryLockError::WouldBlock) => Err(cannot_open(format_args!(
                "another lagcast is using {}; stop it, or give this one its own --database",
                path.display()
            ))),
        }
    }
}

#[cfg(unix)]
fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().as_ref().map(std::os::unix::fs::MetadataExt::ino)
}

/// Elsewhere, an open file cannot be deleted or replaced.
#[cfg(not(unix))]
fn inode(_: &Path) -> Option<u64> {
    None
}
