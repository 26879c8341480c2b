//! An SQLite file belongs to one process.

use std::fs::{File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Executor, SqliteConnection};

use super::errors::{cannot_open, wrong_url};
use crate::error::Result;

/// Pages that a file may have free before they are given back, since new rows would soon take them again.
pub(super) const SPARE_PAGES: i64 = 2048;

/// Read as sqlx reads a path, and not as a URL, in which `C:` would be a host.
pub(super) fn options(url: &str) -> Result<SqliteConnectOptions> {
    let options: SqliteConnectOptions = url.parse().map_err(|_| wrong_url())?;
    let name = options.get_filename().to_string_lossy().into_owned();
    if url.contains("mode=memory") || name.starts_with("file:") {
        return Err(wrong_url());
    }
    Ok(options.filename(if cfg!(windows) { without_root(&name) } else { &name }).disable_statement_logging())
}

/// `sqlite:///C:/data/lagcast.db` names `C:/data/lagcast.db`.
fn without_root(path: &str) -> &str {
    if matches!(path.as_bytes(), [b'/', _, b':', ..]) { &path[1..] } else { path }
}

/// Lets the file give free pages back. That takes one rewrite, so a large file waits until it is half empty.
pub(super) async fn make_shrinkable(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let state = "SELECT * FROM pragma_auto_vacuum, pragma_page_count, pragma_freelist_count";
    let (mode, pages, free): (i64, i64, i64) = sqlx::query_as(state).fetch_one(&mut *connection).await?;
    if mode == 0 && pages - free < free.max(16 * SPARE_PAGES) {
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").await?;
    }
    Ok(())
}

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

    pub(super) fn take(path: &Path) -> Result<Self> {
        let failed = |error| cannot_open(format_args!("{}: {error}", path.display()));
        if !path.exists() {
            // Made here and not by `mode=rwc`, so that a later connection cannot replace a lost file by an empty one.
            OpenOptions::new().append(true).create(true).open(path).map_err(failed)?;
        }
        let lock = File::create(path.canonicalize().map_err(failed)?.with_added_extension("lock")).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { inode: inode(path), path: path.to_owned(), _lock: lock }),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_taken_as_it_was_written() {
        for path in [r"C:\data\my db.db", "C:/data/lagcast.db", "lagcast.db", "/var/lib/lagcast.db", "../Über.db"] {
            assert_eq!(options(&format!("sqlite://{path}")).unwrap().get_filename(), Path::new(path));
        }
        assert_eq!(["/C:/data/a.db", "/data/a.db"].map(without_root), ["C:/data/a.db", "/data/a.db"]);
        assert!(options("sqlite::memory:").is_err());
    }
}
