//! Claims trainings from the queue, runs them on the lanes, and keeps the queue in order.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::field::Empty;
use tracing::{Instrument, Span};

use super::running::Live;
use super::state::Failure;
use crate::error::{Error, Kind, Result};
use crate::forecast::METHOD_VERSION;
use crate::progress::Progress;
use crate::service::compute::lanes::LANES;
use crate::service::compute::memory::{Account, Holder};
use crate::service::failures::{public_detail, to_json};
use crate::service::instance::Service;
use crate::service::models::orders::{Planned, read_options};
use crate::store::{Claim, Job, Unreadable, recover_options};

/// A dead replica's trainings are taken over this long after its last heartbeat.
pub(super) const LEASE: Duration = Duration::from_secs(15);
/// Between heartbeats, and between looks at the queue for work that nobody announced.
pub(super) const BEAT: Duration = Duration::from_secs(1);
const RECEIPT_LIFE: Duration = Duration::from_secs(24 * 3600);

impl Service {
    /// Trains and pulls until `stop`, then hands back whatever is running.
    pub(crate) async fn work(self: Arc<Self>) {
        if !self.store.is_shared() {
            // Whoever held a lease was an earlier life of this process. If this fails, the leases run out.
            self.store.reclaim(LEASE).await.map_or_else(log, drop);
        }
        let lanes = join_all((0..LANES).map(|lane| self.clone().work_lane(lane)));
        let upkeep = async {
            loop {
                // The next round tries again.
                self.tend_queue().await.unwrap_or_else(log);
                sleep(BEAT).await;
            }
        };
        tokio::select! {
            _ = async { tokio::join!(lanes, self.clone().work_pulls()) } => {}
            () = upkeep => {}
        }
    }

    async fn tend_queue(&self) -> Result<()> {
        self.store.reclaim(Duration::ZERO).await?;
        self.store.queue_retrains(METHOD_VERSION).await?;
        self.store.queue_renewals(METHOD_VERSION).await?;
        self.store.queue_lengths().await?.into_iter().for_each(|(lane, _)| self.trainings.wake(lane as usize));
        self.store.forget_receipts(RECEIPT_LIFE).await?;
        self.store.release_space().await
    }

    async fn work_lane(self: Arc<Self>, lane: usize) {
        let mut attempts = JoinSet::new();
        let mut may_have_work = false;
        while !*self.stopping.borrow() {
            if may_have_work && attempts.len() < self.lanes.threads {
                match self.store.claim(lane, METHOD_VERSION, LEASE).await.map_err(log) {
                    Ok(Some(job)) => {
                        let span =
                            tracing::info_span!("training", job = job.claim.kind.word(), kind = Empty, name = Empty);
                        attempts.spawn(self.clone().attempt(job).instrument(span));
                    }
                    Ok(None) | Err(()) => may_have_work = false,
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
        let (began, progress) = (Instant::now(), Arc::new(Progress::default()));
        self.trainings.running.lock().insert(job.claim, progress.clone());
        let outcome = tokio::select! {
            biased;
            (outcome, _) = Account::open(self.train_and_record(&job, progress.clone())) => outcome,
            () = self.hold_lease(job.claim, &progress) => "abandoned",
            () = self.stopped() => "handed_back",
        };
        if outcome == "handed_back" {
            // If this fails, the lease runs out.
            self.store.hand_back(job.claim, job.lane).await.unwrap_or_else(log);
        }
        self.trainings.running.lock().remove(&job.claim);
        drop(self.trainings.endings.send(job.claim.subject));
        self.metrics.count_training(outcome, began.elapsed());
        tracing::info!(outcome, seconds = began.elapsed().as_secs_f64(), "training ended");
    }

    /// Returns when the claim is lost. While the database is away nobody else can claim the job, so it goes on.
    async fn hold_lease(&self, claim: Claim, progress: &Progress) {
        loop {
            sleep(BEAT).await;
            let live = to_json(&Live::from(progress)).unwrap_or_default();
            if let Ok(false) = self.store.extend_lease(claim, LEASE, &live).await.map_err(log) {
                return;
            }
        }
    }

    async fn train_and_record(&self, job: &Job, progress: Arc<Progress>) -> &'static str {
        match self.train_and_commit(job, progress).await {
            Ok(outcome) => outcome,
            Err(error) if error.kind == Kind::Canceled => "abandoned",
            Err(error) => {
                let failure = Failure { code: error.code.to_owned(), detail: public_detail(&error).to_owned() };
                let failure = to_json(&failure).unwrap_or_default();
                until_available(|| self.store.fail(job.claim, &failure)).await.unwrap_or_else(log);
                "failed"
            }
        }
    }

    /// Gives a cancel if the claim is lost.
    async fn train_and_commit(&self, job: &Job, progress: Arc<Progress>) -> Result<&'static str> {
        let id = job.claim.subject;
        let (family, name, series) =
            until_available(|| self.store.model_names(id)).await?.ok_or_else(Error::canceled)?;
        Span::current().record("kind", family.word()).record("name", &name);
        if job.interruptions > 0 {
            tracing::warn!(times = job.interruptions, "a server died during this training; starting it again");
        }
        let planned = until_available(|| self.plan_job(job, series.clone())).await?;
        let lane = planned.order.lane;
        if lane > job.lane {
            // It is larger than was thought, and would keep small trainings waiting.
            until_available(|| self.store.hand_back(job.claim, lane)).await?;
            self.trainings.wake(lane);
            return Ok("handed_back");
        }
        let held = self.memory.hold(planned.need.peak_bytes(self.lanes.threads), Holder::Training).await?;
        let fit = self.lanes.run(lane, progress, |progress| Ok((planned.fit(progress)?, held)));
        let ((fitted, made), held) = timeout(self.training_timeout, fit).await.map_err(|_| self.too_long())??;
        let version = until_available(|| self.store.finish_training(job.claim, &made)).await?;
        drop((made, held));
        self.registry.keep_fitted(&name, (id, version.ok_or_else(Error::canceled)?), fitted);
        Ok("ready")
    }

    fn too_long(&self) -> Error {
        let detail = format!(
            "the training was stopped after {} seconds (--training-timeout); lower `trainer.epochs`, `repeats` or `backtest.windows`",
            self.training_timeout.as_secs()
        );
        Error::invalid("training_too_long", detail)
    }

    async fn plan_job(&self, job: &Job, series: Option<String>) -> Result<Planned> {
        let options = match &job.input {
            Some(options) => read_options(options)?,
            None => read_options(&self.recover_options(job.claim.subject).await?)?,
        };
        self.plan(self.data(job.claim.subject, series).await?, options).await
    }

    /// For the renewal of a version whose options a later order overwrote.
    async fn recover_options(&self, id: i64) -> Result<String> {
        let explain = |cause: Unreadable| cause.explain("this model", "train it again");
        let (mut blobs, need, held) = self.fetch_blobs(id, 1..=i64::MAX).await?;
        let blob = blobs.pop().ok_or_else(|| explain(Unreadable::Damaged))?;
        Ok(self.compute_holding(need, held, move |_| recover_options(&blob.encoded).map_err(explain)).await?.0)
    }
}

/// For an error that no client will see. The store has logged an outage already.
pub(super) fn log(error: Error) {
    if error.kind != Kind::Unavailable {
        tracing::error!(cause = error.detail, "internal error in the queue");
    }
}

/// A full disk, a lost database or a lack of memory delays a training, and neither fails it nor wastes it.
async fn until_available<T, F: Future<Output = Result<T>>>(step: impl Fn() -> F) -> Result<T> {
    loop {
        match step().await {
            Err(error) if matches!(error.kind, Kind::Unavailable | Kind::Busy) => sleep(BEAT).await,
            result => return result,
        }
    }
}
