//! Opening a database, and bringing its schema up to date.

use std::fs::{File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Connection, Executor};

use super::{Changes, Store, patiently};
use crate::error::{Error, Kind, Result};

static SQLITE_MIGRATIONS: Migrator = sqlx::migrate!("migrations/sqlite");
static POSTGRES_MIGRATIONS: Migrator = sqlx::migrate!("migrations/postgres");

/// `synchronous = FULL` syncs the log at each commit; `fullfsync` makes that true on macOS too.
const SQLITE_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                               PRAGMA journal_size_limit = 67108864";
/// A replica that freezes in a transaction must not keep its row locks.
const POSTGRES_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '15s'";

const SQLITE_READERS: u32 = 4;
const POSTGRES_CONNECTIONS: u32 = 8;

/// An SQLite file, and the lock that keeps a second server from it.
pub struct OwnedFile {
    pub path: PathBuf,
    inode: Option<u64>,
    _lock: File,
}

impl Store {
    pub async fn open(url: &str) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let changes = Arc::new(Changes::new());
        // The URL may hold a password, so no message repeats it.
        let options = url.parse::<AnyConnectOptions>().map_err(|_| wrong_url())?.disable_statement_logging();
        match options.database_url.scheme() {
            "sqlite" => {
                let file = Some(OwnedFile::take(&options)?);
                let first = migrate(&options, &SQLITE_MIGRATIONS).await?;
                // With one writer, transactions wait their turn in order and never meet SQLITE_BUSY.
                let pool = |size| pool(&options, SQLITE_SETTINGS, size, Duration::from_secs(60));
                let store = Self { readers: pool(SQLITE_READERS), writers: pool(1), file, changes };
                store.writers.acquire().await?;
                first.close().await?;
                Ok(store)
            }
            "postgres" | "postgresql" => {
                migrate(&options, &POSTGRES_MIGRATIONS).await?.close().await?;
                // Two pools, so that writers waiting on a row lock cannot keep readers waiting too.
                let pool = || pool(&options, POSTGRES_SETTINGS, POSTGRES_CONNECTIONS, Duration::from_secs(3));
                Ok(Self { readers: pool(), writers: pool(), file: None, changes })
            }
            _ => Err(wrong_url()),
        }
    }
}

impl OwnedFile {
    /// Whether the path still leads to the file that was opened.
    pub fn is_in_place(&self) -> bool {
        inode(&self.path) == self.inode
    }

    fn take(options: &AnyConnectOptions) -> Result<Self> {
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

async fn migrate(options: &AnyConnectOptions, migrations: &Migrator) -> Result<AnyConnection> {
    let mut connection = patiently(options.connect()).await.map_err(cannot_open)?;
    match migrations.run(&mut connection).await {
        Ok(()) => Ok(connection),
        Err(MigrateError::VersionMissing(version)) => Err(cannot_open(format_args!(
            "it has schema version {version}, from a newer release, and was left as it is; upgrade lagcast"
        ))),
        Err(error) => Err(cannot_open(error)),
    }
}

fn pool(options: &AnyConnectOptions, settings: &'static str, size: u32, wait: Duration) -> AnyPool {
    AnyPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(wait)
        .max_lifetime(None)
        .after_connect(move |connection, _| Box::pin(async move { connection.execute(settings).await.map(drop) }))
        // A ping before each query would double its cost, and a connection that just worked rarely needs one.
        .test_before_acquire(false)
        .before_acquire(|connection, usage| {
            Box::pin(async move {
                if usage.idle_for > Duration::from_millis(100) {
                    connection.ping().await?;
                }
                Ok(true)
            })
        })
        .connect_lazy_with(options.clone())
}

fn wrong_url() -> Error {
    Error::invalid("invalid_option", "--database must be sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE")
}

fn cannot_open(cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::Unavailable, "database_unavailable", format!("cannot open the database: {cause}"))
}
