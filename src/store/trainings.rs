//! The jobs that train: how they come to be queued, and the versions that they leave.
//!
//! Method versions only rise. A worker renews only what an earlier method made, and leaves what a later one made to the
//! replicas that have it, so that replicas of two releases do not undo each other's work.

use sqlx::query;

use super::database::{Store, Transaction};
use super::format::Encoded;
use super::jobs::{Claim, requeue};
use crate::error::Result;

/// Renewals queued in one transaction, so that an upgrade does not keep other writers waiting.
const RENEWALS_AT_ONCE: i64 = 500;

/// A training to queue.
#[derive(Debug)]
pub(crate) struct TrainingOrder {
    /// JSON.
    pub options: String,
    pub lane: usize,
    pub retrain_ms: Option<i64>,
}

/// What a training made. `options` and `summary` are JSON.
pub(crate) struct NewVersion {
    pub options: String,
    pub summary: String,
    pub fitted: Encoded,
    /// What it serves, for its scorecard, and where the series ended.
    pub forecast: Option<(Encoded, i64)>,
    /// The method version, for an automatic model.
    pub method: Option<u32>,
    /// Where the next training belongs, since a series grows.
    pub lane: usize,
}

macro_rules! seek_method {
    ($locking:literal) => {
        concat!(
            "UPDATE models SET sought_method = $1 WHERE id IN (
                 SELECT m.id FROM models m JOIN jobs t ON t.kind = 'training' AND t.subject = m.id
                 WHERE m.sought_method < $1 AND t.status NOT IN ('queued', 'running') LIMIT $2 ",
            $locking,
            ") RETURNING id"
        )
    };
}

impl Store {
    /// Commits a model's next version and the job's end together. Gives the version, if the claim held.
    pub(crate) async fn finish_training(&self, claim: Claim, made: &NewVersion) -> Result<Option<i64>> {
        let update = "UPDATE models SET version = coalesce(version, 0) + 1, version_options = $2, summary = $3,
                                        method = nullif($4, 0), sought_method = nullif($4, 0)
                      WHERE id = $1 RETURNING version, name";
        let update = query(update).bind(claim.subject).bind(made.options.as_str()).bind(made.summary.as_str());
        let mut transaction = self.begin().await?;
        let row = transaction.row(update.bind(made.method.map_or(0, i64::from))).await?;
        let Some((version, name)) = row else { return Ok(None) };
        if !transaction.complete(claim, made.lane).await? {
            return Ok(None);
        }
        let renewal = query("DELETE FROM jobs WHERE kind = 'renewal' AND subject = $1");
        transaction.execute(renewal.bind(claim.subject)).await?;
        transaction.write_blob(claim.subject, version, &made.fitted).await?;
        if let Some(forecast) = &made.forecast {
            transaction.keep_forecast(claim.subject, version, forecast).await?;
        }
        transaction.touched.push(name);
        transaction.commit().await?;
        Ok(Some(version))
    }

    /// Queues each model whose `retrain` has passed and whose series has changed, unless a later method made it.
    pub(crate) async fn queue_retrains(&self, method: u32) -> Result<u64> {
        let update = concat!(
            "UPDATE jobs SET ",
            requeue!(),
            ", least_method = (SELECT coalesce(m.method, 0) FROM models m WHERE m.id = jobs.subject)
             WHERE kind = 'training' AND repeat_at <= (SELECT now FROM clock)
               AND seen_revision < (SELECT s.revision FROM models m JOIN series s ON s.id = m.series_id
                                    WHERE m.id = jobs.subject AND coalesce(m.method, 0) <= $1)"
        );
        self.change(query(update).bind(i64::from(method))).await
    }

    /// Queues a renewal for some of the models that an earlier method made, and counts them.
    ///
    /// A model gets one for each method, even if that fails. While an order of its own is pending, it needs none.
    pub(crate) async fn queue_renewals(&self, method: u32) -> Result<usize> {
        let seek = if self.is_shared() { seek_method!("FOR UPDATE OF m SKIP LOCKED") } else { seek_method!("") };
        // The lane of an order that came to nothing says nothing of the version that serves.
        let upsert = concat!(
            "INSERT INTO jobs (kind, subject, status, queued_at, deferred, least_method, input, lane)
             SELECT 'renewal', m.id, 'queued', (SELECT now FROM clock), 1, m.sought_method, m.version_options,
                    CASE t.status WHEN 'done' THEN t.lane ELSE 0 END
             FROM models m JOIN jobs t ON t.kind = 'training' AND t.subject = m.id WHERE m.id = $1
             ON CONFLICT (subject, kind) DO UPDATE SET least_method = excluded.least_method, ",
            requeue!()
        );
        let mut transaction = self.begin().await?;
        let ids = transaction.rows::<(i64,)>(query(seek).bind(i64::from(method)).bind(RENEWALS_AT_ONCE)).await?;
        for &(id,) in &ids {
            transaction.execute(query(upsert).bind(id)).await?;
        }
        transaction.commit().await?;
        Ok(ids.len())
    }
}

impl Transaction {
    /// Renewals do not count, lest an upgrade leave no room for orders.
    pub(crate) async fn waiting_orders(&mut self) -> Result<usize> {
        let row = self.row::<(i64,)>(query("SELECT count(*) FROM jobs WHERE status = 'queued' AND deferred = 0"));
        Ok(row.await?.map_or(0, |(count,)| count as usize))
    }

    /// Queues the first training of a model that this transaction made.
    pub(crate) async fn order_first(&mut self, id: i64, order: &TrainingOrder) -> Result<()> {
        let insert = "INSERT INTO jobs (kind, subject, status, queued_at, input, lane, repeat_every, seen_revision)
                      VALUES ('training', $1, 'queued', (SELECT now FROM clock), $2, $3, $4,
                              (SELECT s.revision FROM models m JOIN series s ON s.id = m.series_id WHERE m.id = $1))";
        let insert = query(insert).bind(id).bind(order.options.as_str()).bind(order.lane as i64);
        self.execute(insert.bind(order.retrain_ms)).await.map(drop)
    }

    /// Queues a training in place of any that has not ended. False if the model is gone.
    pub(crate) async fn order_again(&mut self, id: i64, order: &TrainingOrder) -> Result<bool> {
        let update = concat!(
            "UPDATE jobs SET ",
            requeue!(),
            ", least_method = 0, input = $2, lane = $3, repeat_every = $4 WHERE kind = 'training' AND subject = $1"
        );
        let update = query(update).bind(id).bind(order.options.as_str()).bind(order.lane as i64);
        Ok(self.execute(update.bind(order.retrain_ms)).await? == 1)
    }
}
