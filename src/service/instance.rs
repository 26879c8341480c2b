//! One running service: its settings, its parts, and its life.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use sysinfo::System;
use tokio::sync::{Notify, watch};

use super::compute::lanes::Lanes;
use super::compute::memory::Memory;
use super::forecasts::cache::AnswerCache;
use super::jobs::pull::source::PrometheusSource;
use super::jobs::running::Trainings;
use super::metrics::{Gauges, ServerMetrics};
use super::registry::Registry;
use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::store::Store;

const MOST_ANSWER_BYTES: usize = 96 << 20;
const LEAST_MEMORY_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct ServiceSettings {
    /// sqlite://FILE, or postgres://USER:PASSWORD@HOST/DATABASE, which any number of replicas may share
    #[arg(long, env = "LAGCAST_DATABASE", default_value = "sqlite://lagcast.db", hide_env_values = true)]
    pub database: String,
    /// Threads for training [default: the cores]
    #[arg(long, env = "LAGCAST_THREADS")]
    pub threads: Option<NonZeroUsize>,
    /// Bytes of memory for uploads, trainings, forecasts, replies and caches together [default: half of what the
    /// container or the machine has]
    #[arg(long, env = "LAGCAST_MEMORY_BYTES", value_parser = clap::value_parser!(u64).range(LEAST_MEMORY_BYTES..))]
    pub memory_bytes: Option<u64>,
    /// Seconds for which a client may stall in the middle of a request
    #[arg(long, env = "LAGCAST_CLIENT_TIMEOUT", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    pub client_timeout: u32,
    /// Seconds after which a training fails
    #[arg(long, env = "LAGCAST_TRAINING_TIMEOUT", default_value_t = 24 * 3600, value_parser = clap::value_parser!(u32).range(1..))]
    pub training_timeout: u32,
    /// The Prometheus that series may be pulled from, such as http://prometheus:9090. Its credentials are
    /// LAGCAST_PROMETHEUS_TOKEN, or LAGCAST_PROMETHEUS_USER and LAGCAST_PROMETHEUS_PASSWORD, in the environment
    #[arg(long, env = "LAGCAST_PROMETHEUS", value_name = "URL", hide_env_values = true)]
    pub prometheus: Option<String>,
    #[command(flatten)]
    pub limits: Limits,
}

pub(crate) struct Service {
    pub metrics: ServerMetrics,
    /// How long a client may send or read nothing in the middle of a request.
    pub client_timeout: Duration,
    pub(super) training_timeout: Duration,
    pub(super) memory_bytes: usize,
    pub(super) memory: Arc<Memory>,
    pub(super) limits: Limits,
    pub(super) store: Store,
    pub(super) registry: Arc<Registry>,
    pub(super) answers: AnswerCache,
    pub(super) lanes: Lanes,
    pub(super) trainings: Trainings,
    pub(super) prometheus: Option<PrometheusSource>,
    /// Says that a pull may be due.
    pub(super) pull_waker: Notify,
    pub(super) stopping: watch::Sender<bool>,
}

impl Service {
    /// Opens the database. Nothing is trained until `work` runs.
    pub(crate) async fn open(settings: &ServiceSettings) -> Result<Arc<Self>> {
        let threads = settings.threads.or_else(|| std::thread::available_parallelism().ok());
        let memory_bytes = match settings.memory_bytes {
            Some(bytes) => bytes as usize,
            None => available_memory()? / 2,
        };
        let (answer_bytes, max_memory_bytes) = ((memory_bytes / 8).min(MOST_ANSWER_BYTES), memory_bytes / 4 * 3);
        let registry = Arc::new(Registry::new());
        tracing::info!("the memory budget is {} MB", memory_bytes / 1_000_000);
        Ok(Arc::new(Self {
            metrics: ServerMetrics::default(),
            prometheus: settings
                .prometheus
                .as_deref()
                .filter(|url| !url.is_empty())
                .map(PrometheusSource::new)
                .transpose()?,
            pull_waker: Notify::new(),
            client_timeout: Duration::from_secs(settings.client_timeout.into()),
            training_timeout: Duration::from_secs(settings.training_timeout.into()),
            memory_bytes,
            memory: Memory::new(memory_bytes - answer_bytes, max_memory_bytes, registry.clone()),
            limits: Limits { max_memory_bytes, ..settings.limits },
            store: Store::open(&settings.database).await?,
            registry,
            lanes: Lanes::new(threads.map_or(1, NonZeroUsize::get)),
            trainings: Trainings::default(),
            answers: AnswerCache::new(answer_bytes),
            stopping: watch::Sender::new(false),
        }))
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// In the OpenMetrics text format. It answers without the database too, when it is needed most.
    pub(crate) async fn render_metrics(&self) -> Result<String> {
        let queued = self.store.queue_lengths().await.ok().map(|lanes| lanes.iter().map(|(_, length)| length).sum());
        let (registry_entries, registry_bytes) = self.registry.size();
        self.metrics.render(Gauges {
            queued,
            running: self.trainings.count(),
            computations: self.lanes.running(),
            memory_bytes: self.memory_bytes,
            memory_usage: self.memory.usage(),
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

/// The machine's memory, or less if the control group of this process or of its container says so.
fn available_memory() -> Result<usize> {
    let unknown = |cause| format!("cannot tell how much memory there is: {cause}; set --memory-bytes");
    let mut system = System::new().map_err(|cause| Error::invalid("missing_option", unknown(cause)))?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), false);
        system.process(pid)?.cgroup_limits()
    });
    let groups = own.into_iter().chain(system.cgroup_limits()).map(|limits| limits.total_memory);
    Ok(groups.fold(system.total_memory(), u64::min).max(2 * LEAST_MEMORY_BYTES) as usize)
}
