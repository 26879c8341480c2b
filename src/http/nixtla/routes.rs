//! What the client asks before it forecasts, and the calls that do.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{any, get, post};
use serde_json::{Value, json};

use super::call::{Endpoint, NixtlaCall};
use crate::error::Result;
use crate::http::extract::Upload;
use crate::http::openapi::Routes;
use crate::http::problem::Problem;
use crate::http::respond;
use crate::limits::Limits;
use crate::service::{Service, cost};

pub(crate) fn routes() -> Routes {
    let calling = |endpoint| post(move |State(service), upload| call(service, upload, endpoint));
    Routes::new()
        .route("/nixtla/validate_api_key", get(async || Json(json!({"detail": "lagcast takes this key"}))))
        .route("/nixtla/model_params", get(model_params))
        .route("/nixtla/v2/models", get(async || Json(json!({"models": [{"name": "lagcast"}]}))))
        .route("/nixtla/v2/forecast", calling(Endpoint::Forecast))
        .route("/nixtla/v2/cross_validation", calling(Endpoint::CrossValidation))
        .route("/nixtla/v2/anomaly_detection", calling(Endpoint::Anomalies))
        .route("/nixtla/v2/online_anomaly_detection", calling(Endpoint::Anomalies))
        .route("/nixtla/{*rest}", any(unsupported))
}

/// The client cuts each history to `input_size`, and warns of a horizon past `horizon`.
async fn model_params(State(service): State<Arc<Service>>) -> Json<Value> {
    let limits = service.limits();
    Json(json!({"detail": {"input_size": limits.max_points, "horizon": limits.max_horizon}}))
}

async fn call(service: Arc<Service>, mut upload: Upload, endpoint: Endpoint) -> Result<Response> {
    let body = upload.take_body();
    let need = cost::reading(&body);
    let read = move |limits: &Limits, _: &_| NixtlaCall::read(&body.bytes, endpoint, limits);
    let (call, mut held) = service.compute_growing(need, read).await?;
    drop(upload);
    held.shrink_to(call.heap_bytes());
    service.compute_reply(call.need, |progress| call.answer(progress)).await.map(respond::json)
}

/// Takes the body, since the client retries for minutes if the connection closes before it has sent all.
async fn unsupported(_: Upload) -> Problem {
    let detail = "of Nixtla's client, lagcast answers `forecast`, `cross_validation`, `detect_anomalies` and \
                  `detect_anomalies_online`; it has no stored fine-tuning, jobs, `simulate`, `explain` or `usage`";
    Problem::new(StatusCode::NOT_FOUND, "no_route", detail)
}
