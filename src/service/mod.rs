//! What the product does, whichever way it is asked: keep series, queue trainings, and serve models.

mod compute;
mod metrics;
mod models;
mod names;
mod receipts;
mod registry;
mod series;
mod serving;
mod state;
mod uploads;
mod worker;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

pub use metrics::Metrics;
pub use names::{NAME_RULE, is_name, metric_name};
pub use series::{SeriesInfo, Stored, reading_cost};
pub use serving::{ReadyModel, Served};
pub use state::ModelState;
pub use uploads::{Reservation, Uploads};

use crate::error::{Error, Kind, Result};
use crate::limits::Limits;
use crate::store::Store;
pub use crate::store::{Family, Ticket};

#[derive(Debug, Clone, clap::Args)]
pub struct Settings {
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

pub struct Service {
    pub metrics: Metrics,
    pub uploads: Uploads,
    limits: Limits,
    store: Store,
    registry: registry::Registry,
    lanes: compute::Lanes,
    trainings: worker::Trainings,
    stopping: watch::Sender<bool>,
}

impl Service {
    /// Opens the database. Nothing is trained until `work` runs.
    pub async fn open(settings: &Settings) -> Result<Arc<Self>> {
        let threads = settings.threads.or_else(|| std::thread::available_parallelism().ok());
        Ok(Arc::new(Self {
            metrics: Metrics::default(),
            uploads: Uploads::new(settings.upload_bytes, Duration::from_secs(settings.client_timeout.into())),
            limits: settings.limits,
            store: Store::open(&settings.database).await?,
            registry: registry::Registry::new(settings.registry_bytes),
            lanes: compute::Lanes::new(threads.map_or(1, NonZeroUsize::get)),
            trainings: worker::Trainings::default(),
            stopping: watch::Sender::new(false),
        }))
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub async fn check_ready(&self) -> Result<()> {
        if *self.stopping.borrow() {
            return Err(Error::new(Kind::Unavailable, "stopping", "the server is stopping"));
        }
        self.store.ping().await
    }

    /// Ends every wait, and makes `work` hand back its trainings and return.
    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    /// Returns once `stop` has been called.
    pub async fn stopped(&self) {
        drop(self.stopping.subscribe().wait_for(|&stopping| stopping).await);
    }

    pub async fn close(&self) {
        self.store.close().await;
    }
}

fn not_found(what: &str, name: &str) -> Error {
    Error::new(Kind::NotFound, "not_found", format!("there is no {what} named `{name}`"))
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// Rough CPU seconds to encode, decode or scan this many bytes.
fn pass_over(bytes: usize) -> f64 {
    bytes as f64 * 2e-9
}

/// What a client may be told. The cause of an internal error goes to the log instead.
pub fn public_detail(error: &Error) -> &str {
    if error.kind != Kind::Internal {
        return &error.detail;
    }
    tracing::error!(cause = error.detail, "internal error");
    "something went wrong in the server; its log says what"
}

/// Rough CPU seconds to write this many bytes of numbers as JSON.
pub fn writing_cost(bytes: usize) -> f64 {
    bytes as f64 * 10e-9
}
