//! One running service: its settings, its parts, and its life.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::compute::{Lanes, Uploads};
use super::forecasts::cache::AnswerCache;
use super::jobs::running::Trainings;
use super::metrics::{Gauges, ServerMetrics};
use super::registry::Registry;
use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::progress::Progress;
use crate::store::Store;

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct ServiceSettings {
    /// sqlite://FILE, or postgres://USER:PASSWORD@HOST/DATABASE, which any number of replicas may share
    #[arg(long, env = "LAGCAST_DATABASE", default_value = "sqlite://lagcast.db", hide_env_values = true)]
    pub database: String,
    /// Threads for training [default: the cores]
    #[arg(long, env = "LAGCAST_THREADS")]
    pub threads: Option<NonZeroUsize>,
    /// Bytes of series and models to keep in memory; the rest are read from the database when needed
    #[arg(long, env = "LAGCAST_REGISTRY_BYTES", default_value_t = 1 << 30)]
    pub registry_bytes: u64,
    /// Bytes of request bodies to hold at once; further uploads wait their turn
    #[arg(long, env = "LAGCAST_UPLOAD_BYTES", default_value_t = 512 << 20)]
    pub upload_bytes: usize,
    /// Seconds for which a client may stall in the middle of a request
    #[arg(long, env = "LAGCAST_CLIENT_TIMEOUT", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    pub client_timeout: u32,
    #[command(flatten)]
    pub limits: Limits,
}

pub(crate) struct Service {
    pub metrics: ServerMetrics,
    pub uploads: Uploads,
    pub(super) limits: Limits,
    pub(super) store: Store,
    pub(super) registry: Registry,
    pub(super) answers: AnswerCache,
    pub(super) lanes: Lanes,
    pub(super) trainings: Trainings,
    pub(super) stopping: watch::Sender<bool>,
}

impl Service {
    /// Opens the database. Nothing is trained until `work` runs.
    pub(crate) async fn open(settings: &ServiceSettings) -> Result<Arc<Self>> {
        let threads = settings.threads.or_else(|| std::thread::available_parallelism().ok());
        Ok(Arc::new(Self {
            metrics: ServerMetrics::default(),
            uploads: Uploads::new(settings.upload_bytes, Duration::from_secs(settings.client_timeout.into())),
            limits: settings.limits,
            store: Store::open(&settings.database).await?,
            registry: Registry::new(settings.registry_bytes),
            lanes: Lanes::new(threads.map_or(1, NonZeroUsize::get)),
            trainings: Trainings::default(),
            answers: AnswerCache::default(),
            stopping: watch::Sender::new(false),
        }))
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Runs `work`, which costs roughly `cost` CPU seconds, without holding up other requests. Its progress is
    /// canceled if the future is dropped, as it is when a client leaves.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        cost: f64,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.lanes.run_request(cost, work).await
    }

    /// In the OpenMetrics text format. It answers without the database too, when it is needed most.
    pub(crate) async fn render_metrics(&self) -> Result<String> {
        let queued = self.store.queue_lengths().await.ok().map(|lanes| lanes.iter().map(|(_, length)| length).sum());
        let (registry_entries, registry_bytes) = self.registry.size();
        self.metrics.render(Gauges {
            queued,
            running: self.trainings.count(),
            computations: self.lanes.running(),
            upload_bytes: self.uploads.held_bytes(),
            registry_entries,
            registry_bytes,
        })
    }

    pub(crate) async fn check_ready(&self) -> Result<()> {
        if *self.stopping.borrow() {
            return Err(Error::new(Kind::Unavailable, "stopping", "the server is stopping"));
        }
        self.store.ping().await
    }

    /// Ends every wait, and makes `work` hand back its trainings and return.
    pub(crate) fn stop(&self) {
        self.stopping.send_replace(true);
    }

    /// Returns once `stop` has been called.
    pub(crate) async fn stopped(&self) {
        drop(self.stopping.subscribe().wait_for(|&stopping| stopping).await);
    }

    pub(crate) async fn close(&self) {
        self.store.close().await;
    }
}
