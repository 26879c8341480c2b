//! A database of either engine that a test can reach behind the server's back.

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::harness::Server;

/// Defines each function, which takes a `Database`, as a test on each engine.
macro_rules! on_both_engines {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(&$crate::database::Database::sqlite());
            })+
        }
        mod postgres {
            $(#[test]
            #[ignore = "needs LAGCAST_TEST_POSTGRES"]
            fn $test() {
                super::$test(&$crate::database::Database::postgres());
            })+
        }
    };
}
pub(crate) use on_both_engines;

pub(crate) struct Database {
    url: String,
    place: Place,
}

enum Place {
    Sqlite(TempDir),
    Postgres { admin: String, name: String },
}

impl Database {
    pub(crate) fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { url: format!("sqlite://{}/lagcast.db", folder.path().display()), place: Place::Sqlite(folder) }
    }

    pub(crate) fn postgres() -> Self {
        let admin = std::env::var("LAGCAST_TEST_POSTGRES").expect("LAGCAST_TEST_POSTGRES");
        let name = format!("lagcast_test_{}", fastrand::u64(..));
        run_sql(&admin, &format!("CREATE DATABASE {name}"));
        let url = format!("{admin}{}dbname={name}", if admin.contains('?') { '&' } else { '?' });
        Self { url, place: Place::Postgres { admin, name } }
    }

    /// None on PostgreSQL.
    pub(crate) fn file(&self) -> Option<std::path::PathBuf> {
        if let Place::Sqlite(folder) = &self.place { Some(folder.path().join("lagcast.db")) } else { None }
    }

    pub(crate) fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    pub(crate) fn serve_with(&self, flags: &[&str]) -> Server {
        Server::with(&[&["--database", &self.url, "--threads", "2"], flags].concat())
    }

    pub(crate) fn run(&self, sql: &str) {
        run_sql(&self.url, sql);
    }

    /// Changes the latest stored value of a series or a model, and gives it the right checksum.
    pub(crate) fn rewrite(&self, table: &str, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
        connected(&self.url, async |connection| {
            let select = format!(
                "SELECT owner, revision, data FROM blobs WHERE owner = (SELECT id FROM {table} WHERE name = $1)
                 ORDER BY revision DESC LIMIT 1"
            );
            let select = sqlx::query_as(AssertSqlSafe(select)).bind(name);
            let (owner, revision, mut bytes): (i64, i64, Vec<u8>) = select.fetch_one(&mut *connection).await?;
            bytes.truncate(bytes.len() - size_of::<u64>());
            change(&mut bytes);
            bytes.extend(xxh3_64(&bytes).to_le_bytes());
            let update = sqlx::query("UPDATE blobs SET data = $3 WHERE owner = $1 AND revision = $2");
            update.bind(owner).bind(revision).bind(bytes).execute(connection).await.map(drop)
        });
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Place::Postgres { admin, name } = &self.place {
            run_sql(admin, &format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

pub(crate) fn run_sql(url: &str, sql: &str) {
    connected(url, async |connection| connection.execute(AssertSqlSafe(sql)).await.map(drop));
}

fn connected(url: &str, work: impl AsyncFnOnce(&mut AnyConnection) -> sqlx::Result<()>) {
    sqlx::any::install_default_drivers();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut connection = AnyConnection::connect(url).await.unwrap();
        work(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    });
}
