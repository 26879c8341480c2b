//! What a client sees when it polls a model or a network.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};
use utoipa::ToSchema;

use crate::error::{Result, Warning};
use crate::forecast::{METHOD_VERSION, method_warning};
use crate::service::failures::not_found;
use crate::service::instance::Service;
use crate::store::{Family, JobKind, JobState, JobStatus, ModelRow};

/// How often a wait asks about a training that another replica may have ended.
const POLL: Duration = Duration::from_millis(200);

/// Of the latest training.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Queued,
    Training,
    Ready,
    Failed,
    Canceled,
}

impl Status {
    pub(crate) fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Training)
    }
}

/// Once there is a version, its settings, loss curve and results stand beside these fields.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct ModelState {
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
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    pub code: String,
    pub detail: String,
}

impl Service {
    /// The state once training has ended, or when `patience` runs out.
    pub(crate) async fn model_state(&self, family: Family, name: &str, patience: Duration) -> Result<ModelState> {
        let deadline = Instant::now() + patience;
        // Subscribed before the first read, so that no ending falls between a read and the wait.
        let mut endings = self.trainings.endings.subscribe();
        loop {
            let row = self.store.model(family, name).await?.ok_or_else(|| not_found(family.word(), name))?;
            let (id, state) = (row.id, self.state_of(row));
            if state.status.has_ended() || Instant::now() >= deadline || *self.stopping.borrow() {
                return Ok(state);
            }
            let ended = async { while endings.recv().await.is_ok_and(|ended| ended != id) {} };
            drop(timeout_at(deadline.min(Instant::now() + POLL), ended).await);
        }
    }

    /// Cancels the training that was ordered or, if that has ended, a renewal. The version that serves, if there is one, goes on serving.
    pub(crate) async fn cancel(&self, family: Family, name: &str) -> Result<ModelState> {
        let row = self.store.model(family, name).await?.ok_or_else(|| not_found(family.word(), name))?;
        let (kind, job) = match (row.training.status, &row.renewal) {
            (JobStatus::Queued | JobStatus::Running, _) | (_, None) => (JobKind::Training, &row.training),
            (_, Some(renewal)) => (JobKind::Renewal, renewal),
        };
        self.store.cancel(kind, row.id).await?;
        self.trainings.abandon_run(row.id, job.token);
        self.model_state(family, name, Duration::ZERO).await
    }

    pub(crate) async fn list_models(&self, family: Family, after: &str, limit: usize) -> Result<Vec<ModelState>> {
        Ok(self.store.list_models(family, after, limit).await?.into_iter().map(|row| self.state_of(row)).collect())
    }

    fn state_of(&self, row: ModelRow) -> ModelState {
        let job = reported_job(&row);
        let status = match job.map(|job| job.status) {
            None | Some(JobStatus::Queued) => Status::Queued,
            Some(JobStatus::Running) => Status::Training,
            Some(JobStatus::Done) => Status::Ready,
            Some(JobStatus::Failed) => Status::Failed,
            Some(JobStatus::Canceled) => Status::Canceled,
        };
        let live = job.filter(|_| status == Status::Training).map(|job| {
            let here = job.token.and_then(|token| self.trainings.live(token));
            here.or_else(|| parse(job.live.as_deref())).unwrap_or_default()
        });
        let failure: Option<Failure> = job.and_then(|job| parse(job.error.as_deref()));
        let (error, error_code) = failure.map(|failure| (failure.detail, failure.code)).unzip();
        let mut summary: Map<String, Value> = parse(row.summary.as_deref()).unwrap_or_default();
        let warnings = summary.shift_remove("warnings").and_then(|warnings| serde_json::from_value(warnings).ok());
        let mut warnings: Vec<Warning> = warnings.unwrap_or_default();
        warnings.extend(row.method.and_then(method_warning).into_iter().chain(renewal_warning(&row)));
        ModelState {
            name: row.name,
            series: row.series,
            status,
            progress: live.as_ref().map_or(f64::from(status == Status::Ready), |live| live.progress),
            version: row.version,
            error,
            error_code,
            options: parse(Some(&row.options)).unwrap_or_default(),
            warnings,
            live_loss: live.map(|live| live.losses),
            summary,
        }
    }
}

/// A renewal shows unless that would hide what became of an order. None for one that is yet to be queued.
fn reported_job(row: &ModelRow) -> Option<&JobState> {
    let is_outdated = row.method.is_some_and(|method| method < METHOD_VERSION);
    if is_outdated && row.training.status == JobStatus::Done { row.renewal.as_ref() } else { Some(&row.training) }
}

fn renewal_warning(row: &ModelRow) -> Option<Warning> {
    let renewal = row.renewal.as_ref()?;
    let ending = match renewal.status {
        JobStatus::Failed => format!("failed ({})", parse::<Failure>(renewal.error.as_deref())?.detail),
        JobStatus::Canceled => "was canceled".to_owned(),
        _ => return None,
    };
    let message = format!("its training for this release {ending}; POST /v1/models/{}/train orders another", row.name);
    Some(Warning::new("not_renewed", message))
}

/// A damaged field reads as absent, so that one model cannot spoil a list.
fn parse<T: DeserializeOwned>(json: Option<&str>) -> Option<T> {
    serde_json::from_str(json?).ok()
}
