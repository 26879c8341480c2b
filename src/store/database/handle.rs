//! An open database and its transactions.

use std::sync::Arc;
use std::time::Duration;

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyPool, FromRow, query};

use super::changes::{Changes, Tick};
use super::errors::unavailable;
use super::file::OwnedFile;
use crate::error::{Error, Result};

pub(in crate::store) type Query = sqlx::query::Query<'static, Any, AnyArguments>;

/// A database that says nothing for this long is taken as lost. No statement carries more than one part of a blob.
const SILENCE: Duration = Duration::from_secs(20);

pub(crate) struct Store {
    pub(super) readers: AnyPool,
    pub(super) writers: AnyPool,
    /// Present on SQLite, which this process has to itself.
    pub(super) file: Option<OwnedFile>,
    pub(super) changes: Arc<Changes>,
}

impl Store {
    /// Whether other processes write to this database too.
    pub(crate) fn is_shared(&self) -> bool {
        self.file.is_none()
    }

    /// Take this before a read, to ask later whether the read is still current.
    pub(crate) fn tick(&self) -> Tick {
        self.changes.tick()
    }

    /// Whether nothing by this name was written after `tick`. On a shared database, only a query can tell.
    pub(crate) fn is_unchanged(&self, name: &str, tick: Tick) -> bool {
        !self.is_shared() && self.changes.is_unchanged(name, tick)
    }

    pub(crate) async fn ping(&self) -> Result<()> {
        self.check_file()?;
        self.rows::<(i64,)>(query("SELECT now FROM clock")).await.map(drop)
    }

    pub(crate) async fn begin(&self) -> Result<Transaction> {
        self.check_file()?;
        let connection = Some(self.writers.acquire().await.map_err(unavailable)?);
        let mut transaction = Transaction { connection, changes: self.changes.clone(), touched: Vec::new() };
        transaction.execute(query(if self.is_shared() { "BEGIN" } else { "BEGIN IMMEDIATE" })).await?;
        Ok(transaction)
    }

    /// On SQLite, this also folds the write-ahead log into the file.
    pub(crate) async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }

    /// SQLite would go on acknowledging writes to a file that has been deleted or replaced.
    fn check_file(&self) -> Result<()> {
        match &self.file {
            Some(file) if !file.is_in_place() => {
                Err(unavailable(format_args!("{} was deleted or replaced", file.path.display())))
            }
            _ => Ok(()),
        }
    }

    /// Whatever keeps a connection from being made, such as a changed password, puts the database out of reach.
    pub(in crate::store) async fn reader(&self) -> Result<PoolConnection<Any>> {
        self.readers.acquire().await.map_err(unavailable)
    }

    /// Runs one statement in a transaction of its own, and gives the number of rows changed.
    pub(in crate::store) async fn change(&self, statement: Query) -> Result<u64> {
        let mut transaction = self.begin().await?;
        let changed = transaction.execute(statement).await?;
        transaction.commit().await?;
        Ok(changed)
    }

    pub(in crate::store) async fn rows<T: for<'r> FromRow<'r, AnyRow>>(&self, query: Query) -> Result<Vec<T>> {
        fetch(&mut self.reader().await?, query).await
    }

    pub(in crate::store) async fn row<T: for<'r> FromRow<'r, AnyRow>>(&self, query: Query) -> Result<Option<T>> {
        Ok(self.rows(query).await?.pop())
    }
}

/// Rolls back unless committed.
///
/// sqlx's own transaction loses count when SQLite rolls back by itself on a full disk, and its connection then
/// refuses every later one.
pub(crate) struct Transaction {
    connection: Option<PoolConnection<Any>>,
    changes: Arc<Changes>,
    /// Names whose cached heads this transaction outdates.
    pub(in crate::store) touched: Vec<String>,
}

impl Transaction {
    pub(crate) async fn commit(mut self) -> Result<()> {
        // In a task of its own: a caller that is dropped midway must not leave a commit unannounced.
        let task = tokio::spawn(async move {
            let result = self.execute(query("COMMIT")).await;
            self.touched.iter().for_each(|name| self.changes.record(name));
            result.map(|_| drop(self.connection.take()))
        });
        task.await.map_err(Error::internal)?
    }

    fn connection(&mut self) -> &mut PoolConnection<Any> {
        self.connection.as_mut().expect("the connection is taken only at the end")
    }

    /// Gives the number of rows changed.
    pub(in crate::store) async fn execute(&mut self, query: Query) -> Result<u64> {
        let connection = self.connection();
        let done = patiently(query.execute(&mut **connection)).await;
        Ok(done.inspect_err(|error| discard_if_lost(connection, error))?.rows_affected())
    }

    pub(in crate::store) async fn rows<T: for<'r> FromRow<'r, AnyRow>>(&mut self, query: Query) -> Result<Vec<T>> {
        fetch(self.connection(), query).await
    }

    pub(in crate::store) async fn row<T: for<'r> FromRow<'r, AnyRow>>(&mut self, query: Query) -> Result<Option<T>> {
        Ok(self.rows(query).await?.pop())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(mut connection) = self.connection.take() {
            tokio::spawn(async move {
                if patiently(query("ROLLBACK").execute(&mut *connection)).await.is_err() {
                    connection.close_on_drop();
                }
            });
        }
    }
}

async fn fetch<T: for<'r> FromRow<'r, AnyRow>>(connection: &mut PoolConnection<Any>, query: Query) -> Result<Vec<T>> {
    let rows = patiently(query.fetch_all(&mut **connection)).await;
    let rows = rows.inspect_err(|error| discard_if_lost(connection, error))?;
    rows.iter().map(|row| T::from_row(row).map_err(Error::internal)).collect()
}

pub(in crate::store) async fn patiently<T>(step: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    tokio::time::timeout(SILENCE, step).await.map_err(|_| std::io::Error::from(std::io::ErrorKind::TimedOut))?
}

pub(in crate::store) fn discard_if_lost(connection: &mut PoolConnection<Any>, error: &sqlx::Error) {
    if matches!(error, sqlx::Error::Io(_)) {
        connection.close_on_drop();
    }
}

/// Random and not counted, so that a name that is deleted and used again never has its old identity.
pub(in crate::store) fn new_id() -> i64 {
    fastrand::i64(1..)
}
