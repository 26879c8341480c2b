//! Connections that are kept between statements, and never waited on without a limit.
//!
//! sqlx's pool pings each connection that comes back, with no timeout, so a silent failover wedges it. Its `Any` driver
//! takes only a URL, which cannot leave out the parameter that PgBouncer refuses.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Any, Either, Execute};
use sqlx_core::any::AnyConnectionBackend;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::errors::is_lost;

pub(in crate::store) type Query = sqlx::query::Query<'static, Any, AnyArguments>;
pub(super) type Link = Box<dyn AnyConnectionBackend>;
pub(super) type Connector = Arc<dyn Fn() -> BoxFuture<'static, sqlx::Result<Link>> + Send + Sync>;

/// A database that says nothing for this long is taken as lost. No statement carries more than one part of a blob.
const SILENCE: Duration = Duration::from_secs(20);
/// A ping before each statement would double its cost, and a connection that just worked rarely needs one.
const TRUSTED_FOR: Duration = Duration::from_millis(100);
const PING_PATIENCE: Duration = Duration::from_secs(2);
const KEPT_FOR: Duration = Duration::from_secs(600);

pub(super) struct Pool {
    connect: Connector,
    size: u32,
    patience: Duration,
    turns: Arc<Semaphore>,
    /// The latest last, each with its era and the time that it came back.
    idle: Mutex<Vec<(Link, u64, Instant)>>,
    /// Rises when a connection is lost, since the others most likely lead to the same place.
    era: Arc<AtomicU64>,
}

impl Pool {
    /// `patience` is for getting a connection. Pools of one database share their `era`.
    pub(super) fn new(connect: Connector, size: u32, patience: Duration, era: Arc<AtomicU64>) -> Arc<Self> {
        let turns = Arc::new(Semaphore::new(size as usize));
        Arc::new(Self { connect, size, patience, turns, idle: Mutex::default(), era })
    }

    pub(super) async fn acquire(self: &Arc<Self>) -> sqlx::Result<Borrowed> {
        let acquire = async {
            let turn = self.turns.clone().acquire_owned().await.map_err(|_| sqlx::Error::PoolClosed)?;
            let (link, era) = match self.reuse().await {
                Some(kept) => kept,
                None => {
                    let era = self.era.load(Relaxed);
                    ((self.connect)().await?, era)
                }
            };
            Ok(Borrowed { link: Some(link), era, is_sound: true, pool: self.clone(), _turn: turn })
        };
        timeout(self.patience, acquire).await.map_err(|_| sqlx::Error::PoolTimedOut)?
    }

    async fn reuse(&self) -> Option<(Link, u64)> {
        let (mut link, era, since) = {
            let (mut idle, now) = (self.idle.lock(), self.era.load(Relaxed));
            idle.retain(|(_, era, since)| *era == now && since.elapsed() < KEPT_FOR);
            idle.pop()?
        };
        if since.elapsed() > TRUSTED_FOR && within(PING_PATIENCE, link.ping()).await.is_err() {
            self.era.fetch_max(era + 1, Relaxed);
            return None;
        }
        Some((link, era))
    }

    /// Waits for the connections that are in use.
    pub(super) async fn close(&self) {
        let _all = self.turns.acquire_many(self.size).await;
        self.turns.close();
        let idle = std::mem::take(&mut *self.idle.lock());
        for (link, ..) in idle {
            drop(patiently(link.close()).await);
        }
    }
}

/// A connection, until it is dropped.
pub(super) struct Borrowed {
    link: Option<Link>,
    era: u64,
    /// False once it is lost, and while a statement is under way: the next user would have to wait for that.
    is_sound: bool,
    pool: Arc<Pool>,
    _turn: OwnedSemaphorePermit,
}

impl Borrowed {
    /// Gives `take` each row, and returns the number of rows changed.
    pub(super) async fn run(
        &mut self,
        mut query: Query,
        mut take: impl FnMut(AnyRow) -> sqlx::Result<()>,
    ) -> sqlx::Result<u64> {
        let link = self.link.as_mut().ok_or_else(|| io::Error::from(io::ErrorKind::NotConnected))?;
        let arguments = query.take_arguments().map_err(sqlx::Error::Encode)?;
        self.is_sound = false;
        let run = async {
            let (mut steps, mut changed) = (link.fetch_many(query.sql(), true, arguments), 0);
            while let Some(step) = patiently(steps.try_next()).await? {
                match step {
                    Either::Left(done) => changed += done.rows_affected(),
                    Either::Right(row) => take(row)?,
                }
            }
            Ok(changed)
        };
        let outcome = run.await;
        self.is_sound = true;
        if outcome.as_ref().is_err_and(is_lost) {
            self.discard();
            self.pool.era.fetch_max(self.era + 1, Relaxed);
        }
        outcome
    }

    pub(super) fn discard(&mut self) {
        self.link = None;
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        if let Some(link) = self.link.take().filter(|_| self.is_sound) {
            self.pool.idle.lock().push((link, self.era, Instant::now()));
        }
    }
}

pub(super) async fn patiently<T>(step: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    within(SILENCE, step).await
}

async fn within<T>(patience: Duration, step: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    timeout(patience, step).await.map_err(|_| io::Error::from(io::ErrorKind::TimedOut))?
}
