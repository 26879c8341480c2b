//! An open database and its transactions.

use std::sync::Arc;
use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{FromRow, query};

use super::changes::{Changes, Tick};
use super::errors::unavailable;
use super::file::{OwnedFile, SPARE_PAGES};
use super::pool::{Borrowed, Pool, Query};
use crate::error::{Error, Result};

/// Well within the time for which PostgreSQL lets a transaction be idle.
const SIGN_OF_LIFE: Duration = Duration::from_secs(5);

pub(crate) struct Store {
    pub(super) readers: Arc<Pool>,
    pub(super) writers: Arc<Pool>,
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

    /// Gives some of an SQLite file's free pages back to the disk; few enough that other writers hardly wait.
    pub(crate) async fn release_space(&self) -> Result<()> {
        let free = query("SELECT freelist_count FROM pragma_freelist_count, pragma_auto_vacuum WHERE auto_vacuum = 2");
        if self.is_shared() || self.row::<(i64,)>(free).await?.is_none_or(|(pages,)| pages <= SPARE_PAGES) {
            return Ok(());
        }
        self.change(query("PRAGMA incremental_vacuum(4096)")).await?;
        // The file is cut only as the log is folded into it.
        self.writers.acquire().await.map_err(unavailable)?.run(query("PRAGMA wal_checkpoint"), |_| Ok(())).await?;
        Ok(())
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
    async fn reader(&self) -> Result<Borrowed> {
        self.readers.acquire().await.map_err(unavailable)
    }

    /// Gives `take` each row as it comes.
    pub(in crate::store) async fn each(
        &self,
        query: Query,
        take: impl FnMut(AnyRow) -> sqlx::Result<()>,
    ) -> Result<()> {
        self.reader().await?.run(query, take).await?;
        Ok(())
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
    connection: Option<Borrowed>,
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

    /// Keeps the transaction and its locks while `work` runs, however long that takes.
    pub(crate) async fn open_during<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(SIGN_OF_LIFE, &mut work).await {
                Ok(outcome) => return outcome,
                Err(_) => self.execute(query("SELECT 1")).await?,
            };
        }
    }

    fn connection(&mut self) -> &mut Borrowed {
        self.connection.as_mut().expect("the connection is taken only at the end")
    }

    /// Gives the number of rows changed.
    pub(in crate::store) async fn execute(&mut self, query: Query) -> Result<u64> {
        Ok(self.connection().run(query, |_| Ok(())).await?)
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
                if connection.run(query("ROLLBACK"), |_| Ok(())).await.is_err() {
                    connection.discard();
                }
            });
        }
    }
}

async fn fetch<T: for<'r> FromRow<'r, AnyRow>>(connection: &mut Borrowed, query: Query) -> Result<Vec<T>> {
    let mut rows = Vec::new();
    let keep = |row| {
        rows.push(row);
        Ok(())
    };
    connection.run(query, keep).await?;
    rows.iter().map(|row| T::from_row(row).map_err(Error::internal)).collect()
}

/// Random and not counted, so that a name that is deleted and used again never has its old identity.
pub(in crate::store) fn new_id() -> i64 {
    fastrand::i64(1..)
}
