//! The queue. A worker holds a job under a lease, and its writes count only while its claim is the latest.
//!
//! A job's row stays when it ends, to say how it ended and when it is next due. A transaction that changes both a job
//! and its subject locks the subject first.

use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{Row, query};

use super::database::{Store, Transaction, new_id};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum JobKind {
    /// Of a model or a network, as its user ordered it.
    Training,
    /// Trains an automatic model that an earlier method made, with the options of the version that serves.
    Renewal,
    /// Brings a series that is a query up to date.
    Pull,
}

impl JobKind {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Training => "training",
            Self::Renewal => "renewal",
            Self::Pull => "pull",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum JobStatus {
    Queued,
    Running,
    Done,
    Failed,
    Canceled,
}

/// The right to end one run of a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Claim {
    pub kind: JobKind,
    /// The id of what the job is for.
    pub subject: i64,
    /// Random, so that it is never given again, even to a job that was deleted and made anew.
    pub token: i64,
}

#[derive(Debug)]
pub(crate) struct Job {
    pub claim: Claim,
    pub lane: usize,
    /// JSON.
    pub input: Option<String>,
    /// How often a process died while it had this job.
    pub interruptions: i64,
}

/// `live` and `error` are JSON.
#[derive(Debug)]
pub(crate) struct JobState {
    pub status: JobStatus,
    /// Of the latest claim.
    pub token: Option<i64>,
    pub live: Option<String>,
    pub error: Option<String>,
}

impl JobState {
    /// Reads `status`, `claim`, `live` and `error`, from column `first` on. None if an outer join found no job.
    pub(super) fn from_columns(row: &AnyRow, first: usize) -> sqlx::Result<Option<Self>> {
        let status = match row.try_get(first)? {
            None => return Ok(None),
            Some("queued") => JobStatus::Queued,
            Some("running") => JobStatus::Running,
            Some("done") => JobStatus::Done,
            Some("canceled") => JobStatus::Canceled,
            Some(_) => JobStatus::Failed,
        };
        let (token, live, error) = (row.try_get(first + 1)?, row.try_get(first + 2)?, row.try_get(first + 3)?);
        Ok(Some(Self { status, token, live, error }))
    }
}

/// The assignments that put a job at the back of the queue, which voids any claim on it.
macro_rules! requeue {
    () => {
        "status = 'queued', queued_at = (SELECT now FROM clock), interruptions = 0, repeat_at = NULL, live = NULL,
         error = NULL"
    };
}
pub(super) use requeue;

/// Updates the job of `$claim` if that still holds. Further parameters start at `$4`.
macro_rules! update_claimed {
    ($claim:expr, $($assignments:expr),+) => {
        query(concat!(
            "UPDATE jobs SET ", $($assignments),+,
            " WHERE kind = $1 AND subject = $2 AND claim = $3 AND status = 'running'"
        ))
        .bind($claim.kind.word())
        .bind($claim.subject)
        .bind($claim.token)
    };
}
pub(super) use update_claimed;

/// The assignments that end a job, and start the wait for its next run if it has a schedule.
macro_rules! end {
    () => {
        "live = NULL, repeat_at = (SELECT now FROM clock) + repeat_every"
    };
}

macro_rules! claim {
    ($locking:literal) => {
        concat!(
            "UPDATE jobs SET status = 'running', claim = $1, lease_until = (SELECT now FROM clock) + $2,
                 seen_revision = (SELECT s.revision FROM models m JOIN series s ON s.id = m.series_id
                                  WHERE m.id = jobs.subject)
             WHERE (kind, subject) = (SELECT kind, subject FROM jobs
                 WHERE status = 'queued' AND lane = $3 AND least_method <= $4 AND queued_at <= (SELECT now FROM clock)
                   AND kind IN ('training', 'renewal')
                 ORDER BY deferred, queued_at LIMIT 1 ",
            $locking,
            ") RETURNING kind, subject, input, interruptions"
        )
    };
}

impl Store {
    /// Takes the job that has waited longest in a lane, of those that a worker with this method version may run.
    pub(crate) async fn claim(&self, lane: usize, method: u32, lease: Duration) -> Result<Option<Job>> {
        let update = if self.is_shared() { claim!("FOR UPDATE SKIP LOCKED") } else { claim!("") };
        let token = new_id();
        let update = query(update).bind(token).bind(lease.as_millis() as i64).bind(lane as i64).bind(i64::from(method));
        let mut transaction = self.begin().await?;
        let row = transaction.row::<(String, _, _, _)>(update).await?;
        transaction.commit().await?;
        let Some((word, subject, input, interruptions)) = row else { return Ok(None) };
        let kind = [JobKind::Training, JobKind::Renewal].into_iter().find(|kind| kind.word() == word);
        let kind = kind.ok_or_else(|| Error::internal(format_args!("claimed a job of the kind `{word}`")))?;
        Ok(Some(Job { claim: Claim { kind, subject, token }, lane, input, interruptions }))
    }

    /// False if the claim is lost: the job was canceled, replaced, deleted or taken over.
    pub(crate) async fn extend_lease(&self, claim: Claim, lease: Duration, live: &str) -> Result<bool> {
        let update = update_claimed!(claim, "lease_until = (SELECT now FROM clock) + $4, live = $5");
        Ok(self.change(update.bind(lease.as_millis() as i64).bind(live)).await? == 1)
    }

    /// Returns a job to the queue, with the time that it has waited.
    pub(crate) async fn hand_back(&self, claim: Claim, lane: usize) -> Result<()> {
        let update = update_claimed!(claim, "status = 'queued', live = NULL, lane = $4");
        self.change(update.bind(lane as i64)).await.map(drop)
    }

    /// `error` is JSON.
    pub(crate) async fn fail(&self, claim: Claim, error: &str) -> Result<()> {
        self.change(update_claimed!(claim, end!(), ", status = 'failed', error = $4").bind(error)).await.map(drop)
    }

    /// Does nothing to a job that has ended.
    pub(crate) async fn cancel(&self, kind: JobKind, subject: i64) -> Result<()> {
        let update = concat!(
            "UPDATE jobs SET status = 'canceled', ",
            end!(),
            " WHERE kind = $1 AND subject = $2 AND status IN ('queued', 'running')"
        );
        self.change(query(update).bind(kind.word()).bind(subject)).await.map(drop)
    }

    /// Returns to the queue each job whose lease runs out within `grace`, and counts them.
    ///
    /// A job that is interrupted again and again may be what kills the process. From the fourth time it waits a second
    /// for each, so that the server stays up for ever longer and the job can be canceled.
    pub(crate) async fn reclaim(&self, grace: Duration) -> Result<u64> {
        let update = "UPDATE jobs SET status = 'queued', interruptions = interruptions + 1, live = NULL,
                          queued_at = CASE WHEN interruptions < 3 THEN queued_at
                                           ELSE (SELECT now FROM clock) + 1000 * (interruptions + 1) END
                      WHERE status = 'running' AND lease_until <= (SELECT now FROM clock) + $1";
        self.change(query(update).bind(grace.as_millis() as i64)).await
    }

    /// Each lane that has trainings waiting, and how many.
    pub(crate) async fn queue_lengths(&self) -> Result<Vec<(i64, i64)>> {
        self.rows(query("SELECT lane, count(*) FROM jobs WHERE status = 'queued' AND lane >= 0 GROUP BY lane")).await
    }
}

impl Transaction {
    /// False if the claim is lost, and then the transaction must not be committed. `lane` is for the job's next run.
    pub(super) async fn complete(&mut self, claim: Claim, lane: usize) -> Result<bool> {
        let update = update_claimed!(claim, end!(), ", status = 'done', lane = $4");
        Ok(self.execute(update.bind(lane as i64)).await? == 1)
    }

    pub(super) async fn delete_jobs(&mut self, subject: i64) -> Result<()> {
        self.execute(query("DELETE FROM jobs WHERE subject = $1").bind(subject)).await.map(drop)
    }
}
