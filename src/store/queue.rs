//! The training queue. A worker holds a job under a lease, and its writes count only while its attempt is the latest.

use std::time::Duration;

use sqlx::query;

use super::{Encoded, Family, Order, Store, Transaction};
use crate::error::Result;

/// The right to end one training.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Claim {
    pub id: i64,
    pub attempt: i64,
}

#[derive(Debug)]
pub struct Job {
    pub claim: Claim,
    pub family: Family,
    pub name: String,
    pub series: Option<String>,
    pub options: String,
    /// How often a process died while it had this training.
    pub interruptions: i64,
}

pub enum Ending {
    /// `lane` is where the next training belongs, since a series grows.
    Ready {
        summary: String,
        fitted: Encoded,
        lane: usize,
    },
    Failed {
        error: String,
    },
}

macro_rules! claim {
    ($locking:literal) => {
        concat!(
            "UPDATE models SET status = 'training', attempt = attempt + 1, lease_until = (SELECT ms FROM clock) + $2,
                               seen_revision = (SELECT revision FROM series WHERE series.id = series_id)
             WHERE id = (SELECT id FROM models WHERE status = 'queued' AND lane = $1
                           AND queued_at <= (SELECT ms FROM clock) ORDER BY queued_at LIMIT 1 ",
            $locking,
            ") RETURNING id, attempt, kind, name, (SELECT series.name FROM series WHERE series.id = series_id),
                         options, interruptions"
        )
    };
}

/// Puts models at the back of the queue.
macro_rules! enqueue {
    ($rest:literal) => {
        query(concat!(
            "UPDATE models SET status = 'queued', queued_at = (SELECT ms FROM clock), interruptions = 0,
                               retrain_at = NULL, live = NULL, error = NULL ",
            $rest
        ))
    };
}

/// Ends a training, and starts the wait for the next if the model has `retrain`.
macro_rules! end {
    ($rest:literal) => {
        query(concat!("UPDATE models SET live = NULL, retrain_at = (SELECT ms FROM clock) + retrain_every, ", $rest))
    };
}

impl Store {
    /// Takes the job that has waited longest in a lane.
    pub async fn claim(&self, lane: usize, lease: Duration) -> Result<Option<Job>> {
        let update = if self.is_shared() { claim!("FOR UPDATE SKIP LOCKED") } else { claim!("") };
        let mut transaction = self.begin().await?;
        let row = transaction.row(query(update).bind(lane as i64).bind(lease.as_millis() as i64)).await?;
        transaction.commit().await?;
        Ok(row.map(|(id, attempt, kind, name, series, options, interruptions): (_, _, String, _, _, _, _)| {
            let family = if kind == Family::Network.word() { Family::Network } else { Family::Model };
            Job { claim: Claim { id, attempt }, family, name, series, options, interruptions }
        }))
    }

    /// False if the claim is lost: the training was canceled, replaced, deleted or taken over.
    pub async fn renew(&self, claim: Claim, lease: Duration, live: &str) -> Result<bool> {
        let update = "UPDATE models SET lease_until = (SELECT ms FROM clock) + $3, live = $4
                      WHERE id = $1 AND attempt = $2 AND status = 'training'";
        let update = query(update).bind(claim.id).bind(claim.attempt).bind(lease.as_millis() as i64).bind(live);
        Ok(self.change(update).await? == 1)
    }

    /// Returns a job to its old place in the queue.
    pub async fn hand_back(&self, claim: Claim) -> Result<()> {
        let update = "UPDATE models SET status = 'queued', live = NULL
                      WHERE id = $1 AND attempt = $2 AND status = 'training'";
        self.change(query(update).bind(claim.id).bind(claim.attempt)).await.map(drop)
    }

    /// Commits the model and the job's end together. Gives the new version, if the claim held and there is one.
    pub async fn finish(&self, job: &Job, ending: &Ending) -> Result<Option<i64>> {
        let Claim { id, attempt } = job.claim;
        let (summary, fitted, lane) = match ending {
            Ending::Ready { summary, fitted, lane } => (summary.as_str(), fitted, *lane as i64),
            Ending::Failed { error } => {
                let update =
                    end!("status = 'failed', error = $3 WHERE id = $1 AND attempt = $2 AND status = 'training'");
                return self.change(update.bind(id).bind(attempt).bind(error.as_str())).await.map(|_| None);
            }
        };
        let update = end!(
            "status = 'ready', version = coalesce(version, 0) + 1, summary = $3, lane = $4
             WHERE id = $1 AND attempt = $2 AND status = 'training' RETURNING version"
        );
        let mut transaction = self.begin().await?;
        let row = transaction.row(update.bind(id).bind(attempt).bind(summary).bind(lane)).await?;
        let Some((version,)) = row else { return Ok(None) };
        transaction.write_blob(id, version, fitted).await?;
        transaction.touched.push(job.name.clone());
        transaction.commit().await?;
        Ok(Some(version))
    }

    /// Gives the last attempt that this makes void, or None if the training had ended.
    pub async fn cancel(&self, id: i64) -> Result<Option<i64>> {
        let update = end!("status = 'canceled' WHERE id = $1 AND status IN ('queued', 'training') RETURNING attempt");
        let mut transaction = self.begin().await?;
        let row = transaction.row(update.bind(id)).await?;
        transaction.commit().await?;
        Ok(row.map(|(attempt,)| attempt))
    }

    /// Queues a version again as it was made, unless someone has done something to the model since.
    pub async fn refresh(&self, id: i64, version: i64) -> Result<()> {
        let update = enqueue!("WHERE id = $1 AND version = $2 AND status = 'ready'");
        self.change(update.bind(id).bind(version)).await.map(drop)
    }

    /// Returns to the queue each job whose lease runs out within `grace`, and counts them.
    ///
    /// A job that is interrupted again and again may be what kills the process. From the fourth time it waits a second
    /// for each, so that the server stays up for ever longer and the job can be canceled.
    pub async fn reclaim(&self, grace: Duration) -> Result<u64> {
        let update = "UPDATE models SET status = 'queued', interruptions = interruptions + 1, live = NULL,
                          queued_at = CASE WHEN interruptions < 3 THEN queued_at
                                           ELSE (SELECT ms FROM clock) + 1000 * (interruptions + 1) END
                      WHERE status = 'training' AND lease_until <= (SELECT ms FROM clock) + $1";
        self.change(query(update).bind(grace.as_millis() as i64)).await
    }

    /// Queues each model whose `retrain` has passed and whose series has changed.
    pub async fn queue_retrains(&self) -> Result<u64> {
        self.change(enqueue!(
            "WHERE retrain_at <= (SELECT ms FROM clock)
               AND seen_revision < (SELECT revision FROM series WHERE series.id = series_id)"
        ))
        .await
    }

    /// Each lane that has jobs waiting, and how many.
    pub async fn queue_lengths(&self) -> Result<Vec<(i64, i64)>> {
        self.rows(query("SELECT lane, count(*) FROM models WHERE status = 'queued' GROUP BY lane")).await
    }

    /// Runs one statement in a transaction of its own.
    pub(super) async fn change(&self, statement: super::Query) -> Result<u64> {
        let mut transaction = self.begin().await?;
        let changed = transaction.execute(statement).await?;
        transaction.commit().await?;
        Ok(changed)
    }
}

impl Transaction {
    pub async fn queue_length(&mut self) -> Result<usize> {
        let row = self.row::<(i64,)>(query("SELECT count(*) FROM models WHERE status = 'queued'")).await?;
        Ok(row.map_or(0, |(count,)| count as usize))
    }

    /// Queues a training in place of any that has not ended. Gives the last attempt that this makes void, or None if
    /// the model is gone.
    pub async fn enqueue(&mut self, id: i64, order: &Order) -> Result<Option<i64>> {
        let update = enqueue!(", options = $2, lane = $3, retrain_every = $4 WHERE id = $1 RETURNING attempt");
        let update = update.bind(id).bind(order.options.as_str()).bind(order.lane as i64).bind(order.retrain_ms);
        Ok(self.row(update).await?.map(|(attempt,)| attempt))
    }
}
