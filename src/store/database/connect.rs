//! Opening a database, and bringing its schema up to date.

use std::sync::Arc;
use std::time::Duration;

use sqlx::migrate::{MigrateError, Migrator};
use sqlx::{ConnectOptions, Connection, Executor};

use super::changes::Changes;
use super::errors::{cannot_open, wrong_url};
use super::file::{self, OwnedFile};
use super::handle::Store;
use super::pool::{Connector, Link, Pool, patiently};
use super::postgres;
use crate::error::{Error, Result};

static SQLITE_MIGRATIONS: Migrator = sqlx::migrate!("migrations/sqlite");
static POSTGRES_MIGRATIONS: Migrator = sqlx::migrate!("migrations/postgres");

/// `synchronous = FULL` syncs the log at each commit; `fullfsync` makes that true on macOS too.
const SQLITE_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                               PRAGMA journal_size_limit = 67108864";

const SQLITE_READERS: u32 = 4;
const POSTGRES_CONNECTIONS: u32 = 8;

impl Store {
    /// The URL may hold a password, so no message repeats it.
    pub(crate) async fn open(url: &str) -> Result<Self> {
        match url.split_once(':') {
            Some(("sqlite", _)) => Self::open_sqlite(url).await,
            Some(("postgres" | "postgresql", _)) => Self::open_postgres(url).await,
            _ => Err(wrong_url()),
        }
    }

    async fn open_sqlite(url: &str) -> Result<Self> {
        let options = file::options(url)?;
        let file = Some(OwnedFile::take(options.get_filename())?);
        let mut first = patiently(options.connect()).await.map_err(cannot_open)?;
        SQLITE_MIGRATIONS.run(&mut first).await.map_err(cannot_migrate)?;
        if let Err(cause) = file::make_shrinkable(&mut first).await {
            tracing::warn!(%cause, "cannot compact the database");
        }
        let connect: Connector = Arc::new(move || {
            let options = options.clone();
            Box::pin(async move {
                let mut connection = options.connect().await?;
                connection.execute(SQLITE_SETTINGS).await?;
                Ok(Box::new(connection) as Link)
            })
        });
        // With one writer, transactions wait their turn in order and never meet SQLITE_BUSY.
        let pool = |size| Pool::new(connect.clone(), size, Duration::from_secs(60), Arc::default());
        let store = Self { readers: pool(SQLITE_READERS), writers: pool(1), file, changes: Arc::new(Changes::new()) };
        store.writers.acquire().await.map_err(cannot_open)?;
        first.close().await.map_err(cannot_open)?;
        Ok(store)
    }

    async fn open_postgres(url: &str) -> Result<Self> {
        let options = postgres::options(url)?;
        postgres::check_sessions_are_own(&options).await?;
        let mut first = patiently(postgres::connect(&options)).await.map_err(cannot_open)?;
        POSTGRES_MIGRATIONS.run(&mut first).await.map_err(cannot_migrate)?;
        first.close().await.map_err(cannot_open)?;
        let connect: Connector = Arc::new(move || {
            let options = options.clone();
            Box::pin(async move { Ok(Box::new(postgres::connect(&options).await?) as Link) })
        });
        // Two pools, so that writers waiting on a row lock cannot keep readers waiting too.
        let era = Arc::default();
        let pool = || Pool::new(connect.clone(), POSTGRES_CONNECTIONS, Duration::from_secs(3), Arc::clone(&era));
        Ok(Self { readers: pool(), writers: pool(), file: None, changes: Arc::new(Changes::new()) })
    }
}

fn cannot_migrate(error: MigrateError) -> Error {
    match error {
        MigrateError::VersionMissing(version) => cannot_open(format_args!(
            "it has schema version {version}, from a newer release, and was left as it is; upgrade lagcast"
        )),
        error => cannot_open(error),
    }
}
