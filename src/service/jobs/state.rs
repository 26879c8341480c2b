//! What a client sees when it polls a model or a network.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};
use utoipa::ToSchema;

use crate::error::{Result, Warning};
use crate::service::failures::not_found;
use crate::service::instance::Service;
use crate::store::{Family, ModelRow, Status};

/// How often a wait asks about a training that another replica may have ended.
const POLL: Duration = Duration::from_millis(200);

/// Once there is a version, its settings, loss curve and results stand beside these fields.
#[derive(Debug, Serialize, ToSchema)]
pub struct ModelState {
    pub name: String,
    /// Absent for a network on a table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    pub status: Status,
    #[schema(minimum = 0, maximum = 1)]
    pub progress: f64,
    /// The version that serves.
    pub version: Option<i64>,
    /// Why the latest training failed.
    pub error: Option<String>,
    pub error_code: Option<String>,
    /// The options of the latest training, as they were given.
    #[schema(value_type = Object)]
    pub options: Map<String, Value>,
    pub warnings: Vec<Warning>,
    /// The loss curve so far, while training.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live_loss: Option<Vec<f32>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    summary: Map<String, Value>,
    #[serde(skip)]
    pub(in crate::service) id: i64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    pub code: String,
    pub detail: String,
}

impl Service {
    /// The state once training has ended, or when `patience` runs out.
    pub async fn model_state(&self, family: Family, name: &str, patience: Duration) -> Result<ModelState> {
        let deadline = Instant::now() + patience;
        // Subscribed before the first read, so that no ending falls between a read and the wait.
        let mut endings = self.trainings.endings.subscribe();
        loop {
            let row = self.store.model(family, name).await?.ok_or_else(|| not_found(family.word(), name))?;
            if row.status.has_ended() || Instant::now() >= deadline || *self.stopping.borrow() {
                return Ok(self.state_of(row));
            }
            let ended = async { while endings.recv().await.is_ok_and(|id| id != row.id) {} };
            drop(timeout_at(deadline.min(Instant::now() + POLL), ended).await);
        }
    }

    pub async fn list_models(&self, family: Family, after: &str, limit: usize) -> Result<Vec<ModelState>> {
        Ok(self.store.list_models(family, after, limit).await?.into_iter().map(|row| self.state_of(row)).collect())
    }

    fn state_of(&self, row: ModelRow) -> ModelState {
        let live = (row.status == Status::Training)
            .then(|| self.trainings.live(row.id).or_else(|| parse(row.live.as_deref())).unwrap_or_default());
        let failure: Option<Failure> = parse(row.error.as_deref());
        let (error, error_code) = failure.map(|failure| (failure.detail, failure.code)).unzip();
        let mut summary: Map<String, Value> = parse(row.summary.as_deref()).unwrap_or_default();
        let warnings = summary.shift_remove("warnings").and_then(|warnings| serde_json::from_value(warnings).ok());
        ModelState {
            id: row.id,
            name: row.name,
            series: row.series,
            status: row.status,
            progress: live.as_ref().map_or(f64::from(row.status == Status::Ready), |live| live.progress),
            version: row.version,
            error,
            error_code,
            options: parse(Some(&row.options)).unwrap_or_default(),
            warnings: warnings.unwrap_or_default(),
            live_loss: live.map(|live| live.losses),
            summary,
        }
    }
}

/// A damaged field reads as absent, so that one model cannot spoil a list.
fn parse<T: DeserializeOwned>(json: Option<&str>) -> Option<T> {
    serde_json::from_str(json?).ok()
}
