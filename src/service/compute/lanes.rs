//! Where arithmetic runs.
//!
//! A rayon pool cannot interrupt a task, so work is sorted by its estimated cost into lanes with separate pools, and the
//! operating system shares the cores between them. Work then waits only for other work of its own size.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{Semaphore, oneshot};

use crate::error::{Error, Result};
use crate::progress::Progress;

/// Up to this many CPU seconds, waking another thread and being woken by it would be a good part of the cost.
const INLINE_SECONDS: f64 = 0.002;

/// The most CPU seconds that each lane but the last takes.
const LANE_SECONDS: [f64; 3] = [0.1, 3.0, 100.0];
pub(crate) const LANES: usize = LANE_SECONDS.len() + 1;
/// The lanes whose work is short enough to share one pool.
const SHARED_LANES: usize = 2;

pub(crate) fn lane_of(cost: f64) -> usize {
    LANE_SECONDS.iter().position(|&most| cost <= most).unwrap_or(LANES - 1)
}

pub(crate) struct Lanes {
    pub threads: usize,
    lanes: [Lane; LANES],
}

struct Lane {
    /// Started on first use.
    pool: OnceLock<Result<ThreadPool>>,
    /// Each running piece of work holds a clone, so this counts them.
    running: Arc<()>,
    /// Turns for requests. Trainings take theirs in the queue.
    turns: Semaphore,
}

impl Lanes {
    pub(crate) fn new(threads: usize) -> Self {
        let lane = |_| Lane { pool: OnceLock::new(), running: Arc::default(), turns: Semaphore::new(threads) };
        Self { threads, lanes: std::array::from_fn(lane) }
    }

    /// Pieces of work that have a lane's thread or wait for one.
    pub(crate) fn running(&self) -> usize {
        self.lanes.iter().map(|lane| Arc::strong_count(&lane.running) - 1).sum()
    }

    /// Dropping the future cancels `progress`.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        lane: usize,
        progress: Arc<Progress>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Lane { pool, running, .. } = &self.lanes[lane];
        let (_cancel, counted) = (CancelOnDrop(progress.clone()), running.clone());
        let (sender, receiver) = oneshot::channel();
        let task = move || {
            let outcome = progress.whole().check().and_then(|()| contain(|| work(&progress)));
            drop(counted);
            drop(sender.send(outcome));
        };
        if lane < SHARED_LANES {
            pool.get_or_init(|| start_pool(lane, self.threads)).as_ref().map_err(Error::clone)?.spawn_fifo(task);
        } else {
            // A thread that waits for the rest of its own work takes up any other in its pool, and could be gone for
            // hours. So long work has a pool to itself, the smaller the more are running; it ends with its task.
            start_pool(lane, self.threads.div_ceil(Arc::strong_count(running) - 1))?.spawn(task);
        }
        receiver.await.map_err(Error::internal)?
    }

    /// Runs a request's work on its own thread if it is slight, and else in its turn in the lane for its cost.
    pub(crate) async fn run_request<T: Send + 'static>(
        &self,
        cost: f64,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if cost <= INLINE_SECONDS {
            return run_here(|| work(&Progress::default()));
        }
        let lane = lane_of(cost);
        let _turn = self.lanes[lane].turns.acquire().await;
        self.run(lane, Arc::default(), work).await
    }
}

/// For work inside a transaction, which keeps other writers waiting: it takes no turn and keeps its priority.
pub(crate) async fn compute_urgently<T: Send + 'static>(
    cost: f64,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if cost <= INLINE_SECONDS {
        contain(work)
    } else {
        tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
    }
}

fn start_pool(lane: usize, threads: usize) -> Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(move |index| format!("lane{lane}-{index}"));
    builder.start_handler(move |_| lower_priority(lane)).build().map_err(Error::internal)
}

fn run_here<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local! {
        /// Makes this thread a pool of one, so that parallel iterators run on it and not on rayon's global pool.
        static ALONE: Option<ThreadPool> = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok();
    }
    ALONE.with(|_| contain(work))
}

/// A panic fails one piece of work, and the panic hook has already said where.
fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::internal("a computation panicked")))
}

/// Below the threads that answer requests, and each lane below the one before. Only Linux has niceness by thread.
fn lower_priority(lane: usize) {
    if cfg!(target_os = "linux") {
        #[cfg(unix)]
        let _ = rustix::process::nice([4, 7, 10, 19][lane]);
    }
}

struct CancelOnDrop(Arc<Progress>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use rayon::prelude::*;

    use super::*;
    use crate::error::Kind;

    fn until_canceled(progress: &Progress) -> Result<()> {
        loop {
            progress.whole().check()?;
            thread::sleep(Duration::from_millis(1));
        }
    }

    #[tokio::test]
    async fn small_work_passes_a_full_lane_and_dropped_work_frees_it() {
        let lanes = Lanes::new(1);
        tokio::select! {
            biased;
            _ = lanes.run(lane_of(1.0), Arc::default(), until_canceled) => panic!("it never ends by itself"),
            small = lanes.run(lane_of(0.01), Arc::default(), |_| Ok(1)) => assert_eq!(small.unwrap(), 1),
        }
        assert_eq!(lanes.run(lane_of(1.0), Arc::default(), |_| Ok(2)).await.unwrap(), 2);
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_work() {
        let lanes = Lanes::new(1);
        let failure = lanes.run::<()>(0, Arc::default(), |_| panic!("on purpose")).await.unwrap_err();
        assert_eq!(failure.kind, Kind::Internal);
        assert!(lanes.run(0, Arc::default(), |_| Ok(())).await.is_ok());
    }

    #[test]
    fn inline_work_keeps_its_parallel_iterators_on_the_calling_thread() {
        let caller = thread::current().id();
        assert!(run_here(|| Ok((0..100).into_par_iter().all(|_| thread::current().id() == caller))).unwrap());
    }
}
