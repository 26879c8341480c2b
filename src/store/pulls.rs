//! The jobs that pull. Each is always in the queue, from the time at which it is next due.

use std::time::Duration;

use sqlx::query;

use super::database::{Store, Transaction, new_id};
use super::jobs::{Claim, JobKind, update_claimed};
use crate::error::Result;

macro_rules! claim_pull {
    ($locking:literal) => {
        concat!(
            "UPDATE jobs SET status = 'running', claim = $1, lease_until = (SELECT now FROM clock) + $2
             WHERE kind = 'pull' AND subject = (SELECT subject FROM jobs
                 WHERE status = 'queued' AND lane = -1 AND deferred = 1 AND queued_at <= (SELECT now FROM clock)
                 ORDER BY queued_at LIMIT 1 ",
            $locking,
            ") RETURNING subject"
        )
    };
}

impl Store {
    /// Takes the pull that has been due for longest, or else says when to look again.
    pub(crate) async fn claim_pull(&self, lease: Duration) -> Result<Result<Claim, Duration>> {
        let next = "SELECT queued_at - (SELECT now FROM clock) FROM jobs
                    WHERE status = 'queued' AND lane = -1 AND deferred = 1 ORDER BY queued_at LIMIT 1";
        match self.row::<(i64,)>(query(next)).await? {
            None => return Ok(Err(Duration::MAX)),
            Some((wait @ 1..,)) => return Ok(Err(Duration::from_millis(wait as u64))),
            Some(_) => {}
        }
        let update = if self.is_shared() { claim_pull!("FOR UPDATE SKIP LOCKED") } else { claim_pull!("") };
        let (mut transaction, token) = (self.begin().await?, new_id());
        let row = transaction.row(query(update).bind(token).bind(lease.as_millis() as i64)).await?;
        transaction.commit().await?;
        // If there is none, another replica is taking it.
        Ok(row.map(|(subject,)| Claim { kind: JobKind::Pull, subject, token }).ok_or(Duration::from_millis(10)))
    }

    /// The name of a series that is a query, and its `pull`.
    pub(crate) async fn pull_of(&self, series: i64) -> Result<Option<(String, String)>> {
        self.row(query("SELECT name, pull FROM series WHERE id = $1 AND pull IS NOT NULL").bind(series)).await
    }

    /// [`Transaction::finish_pull`], for a pull that brought no points.
    pub(crate) async fn finish_pull(&self, claim: Claim, state: &str, wait_ms: i64) -> Result<()> {
        let mut transaction = self.begin().await?;
        if transaction.finish_pull(claim, state, wait_ms).await? { transaction.commit().await } else { Ok(()) }
    }

    pub(crate) async fn hand_back_pull(&self, claim: Claim) -> Result<()> {
        self.change(update_claimed!(claim, "status = 'queued', live = NULL")).await.map(drop)
    }

    /// The names of a series' models that have a version.
    pub(crate) async fn served_models_of(&self, series: &str) -> Result<Vec<String>> {
        let select = "SELECT m.name FROM models m JOIN series s ON s.id = m.series_id
                      WHERE s.name = $1 AND m.version IS NOT NULL";
        Ok(self.rows(query(select).bind(series)).await?.into_iter().map(|(name,)| name).collect())
    }
}

impl Transaction {
    /// Makes a series a query with this state in JSON, or no longer one. Either voids a pull that is running.
    pub(crate) async fn set_pull(&mut self, series: i64, state: Option<&str>) -> Result<()> {
        let Some(state) = state else {
            let update = query("UPDATE series SET pull = NULL WHERE id = $1 AND pull IS NOT NULL");
            return if self.execute(update.bind(series)).await? == 1 { self.delete_jobs(series).await } else { Ok(()) };
        };
        self.execute(query("UPDATE series SET pull = $2 WHERE id = $1").bind(series).bind(state)).await?;
        self.delete_jobs(series).await?;
        // It has no lane, and is no order, so it counts neither as a training nor against --max-queued.
        let insert = "INSERT INTO jobs (kind, subject, status, queued_at, lane, deferred)
                      VALUES ('pull', $1, 'queued', (SELECT now FROM clock), -1, 1)";
        self.execute(query(insert).bind(series)).await.map(drop)
    }

    /// Records a pull, and queues the next. False if the claim is lost, and then the transaction must not be committed.
    pub(crate) async fn finish_pull(&mut self, claim: Claim, state: &str, wait_ms: i64) -> Result<bool> {
        self.execute(query("UPDATE series SET pull = $2 WHERE id = $1").bind(claim.subject).bind(state)).await?;
        let update = update_claimed!(
            claim,
            "status = 'queued', queued_at = (SELECT now FROM clock) + $4, interruptions = 0, live = NULL"
        );
        Ok(self.execute(update.bind(wait_ms.max(0))).await? == 1)
    }
}
