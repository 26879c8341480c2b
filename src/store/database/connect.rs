//! Opening a database, and bringing its schema up to date.

use std::sync::Arc;
use std::time::Duration;

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Connection, Executor};

use super::changes::Changes;
use super::errors::{cannot_open, wrong_url};
use super::file::OwnedFile;
use super::handle::{Store, patiently};
use crate::error::Result;

static SQLITE_MIGRATIONS: Migrator = sqlx::migrate!("migrations/sqlite");
static POSTGRES_MIGRATIONS: Migrator = sqlx::migrate!("migrations/postgres");

/// `synchronous = FULL` syncs the log at each commit; `fullfsync` makes that true on macOS too.
const SQLITE_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                               PRAGMA journal_size_limit = 67108864";
/// A replica that freezes in a transaction must not keep its row locks.
const POSTGRES_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '15s'";

const SQLITE_READERS: u32 = 4;
const POSTGRES_CONNECTIONS: u32 = 8;

impl Store {
    pub(crate) async fn open(url: &str) -> Result<Self> {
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
                store.writers.acquire().await.map_err(cannot_open)?;
                first.close().await.map_err(cannot_open)?;
                Ok(store)
            }
            "postgres" | "postgresql" => {
                migrate(&options, &POSTGRES_MIGRATIONS).await?.close().await.map_err(cannot_open)?;
                // Two pools, so that writers waiting on a row lock cannot keep readers waiting too.
                let pool = || pool(&options, POSTGRES_SETTINGS, POSTGRES_CONNECTIONS, Duration::from_secs(3));
                Ok(Self { readers: pool(), writers: pool(), file: None, changes })
            }
            _ => Err(wrong_url()),
        }
    }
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
