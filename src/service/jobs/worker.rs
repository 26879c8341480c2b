//! Claims trainings from the queue, runs them on the lanes, and keeps the queue in order.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tracing::Instrument;

use super::running::Live;
use super::state::Failure;
use crate::error::{Kind, Result};
use crate::progress::Progress;
use crate::service::compute::LANES;
use crate::service::failures::{public_detail, to_json};
use crate::service::instance::Service;
use crate::service::models::read_options;
use crate::service::registry::Fitted;
use crate::store::{Claim, Ending, Job};

/// A dead replica's trainings are taken over this long after its last heartbeat.
const LEASE: Duration = Duration::from_secs(15);
/// Between heartbeats, and between looks at the queue for work that nobody announced.
const BEAT: Duration = Duration::from_secs(1);
const RECEIPT_LIFE: Duration = Duration::from_secs(24 * 3600);

impl Service {
    /// Trains until `stop`, then hands back whatever is running.
    pub async fn work(self: Arc<Self>) {
        if !self.store.is_shared() {
            // Whoever held a lease was an earlier life of this process. If this fails, the leases run out.
            drop(self.store.reclaim(LEASE).await);
        }
        let lanes = join_all((0..LANES).map(|lane| self.clone().work_lane(lane)));
        let upkeep = async {
            loop {
                // The store logs its own failures, and the next round tries again.
                drop(self.tend_queue().await);
                sleep(BEAT).await;
            }
        };
        tokio::select! {
            _ = lanes => {}
            () = upkeep => {}
        }
    }

    async fn tend_queue(&self) -> Result<()> {
        self.store.reclaim(Duration::ZERO).await?;
        self.store.queue_retrains().await?;
        self.store.queue_lengths().await?.into_iter().for_each(|(lane, _)| self.trainings.wake(lane as usize));
        self.store.forget_receipts(RECEIPT_LIFE).await.map(drop)
    }

    async fn work_lane(self: Arc<Self>, lane: usize) {
        let mut attempts = JoinSet::new();
        let mut may_have_work = false;
        while !*self.stopping.borrow() {
            if may_have_work && attempts.len() < self.lanes.threads {
                match self.store.claim(lane, LEASE).await {
                    Ok(Some(job)) => {
                        let span = tracing::info_span!("training", kind = job.family.word(), name = job.name);
                        attempts.spawn(self.clone().attempt(job).instrument(span));
                    }
                    Ok(None) | Err(_) => may_have_work = false,
                }
                continue;
            }
            tokio::select! {
                () = self.trainings.wakers[lane].notified() => may_have_work = true,
                Some(_) = attempts.join_next() => {}
                () = self.stopped() => {}
            }
        }
        while attempts.join_next().await.is_some() {}
    }

    async fn attempt(self: Arc<Self>, job: Job) {
        if job.interruptions > 0 {
            tracing::warn!(times = job.interruptions, "a server died during this training; starting it again");
        }
        let (began, progress) = (Instant::now(), Arc::new(Progress::default()));
        self.trainings.running.lock().insert(job.claim, progress.clone());
        let outcome = tokio::select! {
            biased;
            outcome = self.train_and_record(&job, progress.clone()) => outcome,
            () = self.hold_lease(job.claim, &progress) => "abandoned",
            () = self.stopped() => "handed_back",
        };
        if outcome == "handed_back" {
            // If this fails, the lease runs out.
            drop(self.store.hand_back(job.claim).await);
        }
        self.trainings.running.lock().remove(&job.claim);
        drop(self.trainings.endings.send(job.claim.id));
        self.metrics.count_training(outcome, began.elapsed());
        tracing::info!(outcome, seconds = began.elapsed().as_secs_f64(), "training ended");
    }

    /// Returns when the claim is lost. While the database is away nobody else can claim the job, so it goes on.
    async fn hold_lease(&self, claim: Claim, progress: &Progress) {
        loop {
            sleep(BEAT).await;
            let live = to_json(&Live::from(progress)).unwrap_or_default();
            if let Ok(false) = self.store.renew(claim, LEASE, &live).await {
                return;
            }
        }
    }

    async fn train_and_record(&self, job: &Job, progress: Arc<Progress>) -> &'static str {
        let (ending, fitted) = match until_available(|| self.fit(job, progress.clone())).await {
            Ok((ending, fitted)) => (ending, Some(fitted)),
            Err(error) if error.kind == Kind::Canceled => return "abandoned",
            Err(error) => {
                let failure = Failure { code: error.code.to_owned(), detail: public_detail(&error).to_owned() };
                (Ending::Failed { error: to_json(&failure).unwrap_or_default() }, None)
            }
        };
        match (until_available(|| self.store.finish(job, &ending)).await, fitted) {
            (Ok(Some(version)), Some(fitted)) => {
                self.registry.keep_fitted(&job.name, (job.claim.id, version), fitted);
                "ready"
            }
            (_, Some(_)) => "abandoned",
            (_, None) => "failed",
        }
    }

    async fn fit(&self, job: &Job, progress: Arc<Progress>) -> Result<(Ending, Fitted)> {
        let data = self.data(job.claim.id, job.series.clone()).await?;
        let planned = self.plan(data, read_options(&job.options)?).await?;
        let lane = planned.order.lane;
        let (fitted, summary, encoded) = self.lanes.run(lane, progress, |progress| planned.fit(progress)).await?;
        Ok((Ending::Ready { summary, fitted: encoded, lane }, fitted))
    }
}

/// A full disk or a lost database delays a training, and neither fails it nor wastes it.
async fn until_available<T, F: Future<Output = Result<T>>>(step: impl Fn() -> F) -> Result<T> {
    loop {
        match step().await {
            Err(error) if error.kind == Kind::Unavailable => sleep(BEAT).await,
            result => return result,
        }
    }
}
