//! The routes that give rows: forecasts, backtests, keys, scorecards and anomalies.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use utoipa_axum::routes;

use crate::error::Result;
use crate::http::extract::{Conditional, Input, Name};
use crate::http::openapi::{Payload, Routes};
use crate::ingest::{FileOptions, RowOptions};
use crate::options::option_group;
use crate::render::{
    AnomaliesReply, BacktestReply, ForecastReply, KeysQuery, KeysReply, OneCallReply, Reply, ScorecardQuery,
    ScorecardReply,
};
use crate::series::Future;
use crate::service::{AnomalyQuery, BacktestQuery, ForecastReplyOptions, OneCallOptions, Service};

option_group! {
    struct ScenarioOptions {} with {
        reply: ForecastReplyOptions,
        rows: RowOptions,
        file: FileOptions,
    }
}

pub(crate) fn routes() -> Routes {
    Routes::new()
        .taking::<OneCallOptions>(Payload::Series, routes!(forecast_once))
        .taking::<ForecastReplyOptions>(Payload::NoBody, routes!(get_forecast))
        .taking::<ScenarioOptions>(Payload::Future, routes!(forecast_scenario))
        .taking::<BacktestQuery>(Payload::NoBody, routes!(get_backtest))
        .taking::<KeysQuery>(Payload::NoBody, routes!(get_keys))
        .taking::<ScorecardQuery>(Payload::NoBody, routes!(get_scorecard))
        .taking::<AnomalyQuery>(Payload::NoBody, routes!(get_anomalies))
}

/// Forecast a series in one call
///
/// Reads the series, trains a model and forecasts. Nothing is stored. With `report`, the reply is that of a model's
/// `backtest` or `keys` instead.
#[utoipa::path(post, path = "/v1/forecast", tag = "Forecasts", responses(
    (status = 200, description = "The forecast", content(
        (OneCallReply = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), ("application/vnd.apache.parquet"))),
))]
async fn forecast_once(State(service): State<Arc<Service>>, Input { options, mut upload }: Input) -> Result<Reply> {
    service.forecast_once(upload.take_body(), options).await
}

/// Forecast from the series' latest points
///
/// Needs no retraining. The address is stable, and asking again computes nothing until the series or the model changes.
#[utoipa::path(get, path = "/v1/models/{name}/forecast", tag = "Forecasts", responses(
    (status = 200, description = "The forecast", content(
        (ForecastReply = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), ("application/vnd.apache.parquet"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_forecast(State(service): State<Arc<Service>>, request: Conditional) -> Result<Response> {
    request.reply(&service, |question| service.forecast_reply(question, Future::default())).await
}

/// Forecast a scenario
///
/// The same forecast, with the covariates' future given as `future` rows or as a file.
#[utoipa::path(post, path = "/v1/models/{name}/forecast", tag = "Forecasts", responses(
    (status = 200, description = "The forecast", content(
        (ForecastReply = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), ("application/vnd.apache.parquet"))),
))]
async fn forecast_scenario(State(service): State<Arc<Service>>, Name(name): Name, input: Input) -> Result<Reply> {
    let Input { options, mut upload } = input;
    service.scenario_reply(service.question(name, options).await?, upload.take_body()).await
}

/// Compare the model with simple methods on windows that it had not seen
#[utoipa::path(get, path = "/v1/models/{name}/backtest", tag = "Forecasts", responses(
    (status = 200, description = "Errors of the model and of the baselines, and the rows behind them", content(
        (BacktestReply = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), ("application/vnd.apache.parquet"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_backtest(State(service): State<Arc<Service>>, request: Conditional) -> Result<Response> {
    request.reply(&service, |question| service.backtest_reply(question)).await
}

/// List a model's keys, to find those that deserve a look
#[utoipa::path(get, path = "/v1/models/{name}/keys", tag = "Forecasts", responses(
    (status = 200, description = "Each key's forecast total, its errors in the backtest, and its flags", content(
        (KeysReply = "application/json"),
        (String = "text/csv"), (String = "text/plain"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), ("application/vnd.apache.parquet"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_keys(State(service): State<Arc<Service>>, request: Conditional) -> Result<Response> {
    request.reply(&service, |question| service.keys_reply(question)).await
}

/// Compare what a training forecast with what then happened
///
/// Each training keeps its forecast as it was served, and the last 12 stay.
#[utoipa::path(get, path = "/v1/models/{name}/scorecard", tag = "Forecasts", responses(
    (status = 200, description = "Errors of that forecast and of the baselines, and the rows behind them", content(
        (ScorecardReply = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), ("application/vnd.apache.parquet"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_scorecard(State(service): State<Arc<Service>>, request: Conditional) -> Result<Response> {
    request.reply(&service, |question| service.scorecard_reply(question)).await
}

/// List the points that fell outside the band forecast for them
#[utoipa::path(get, path = "/v1/models/{name}/anomalies", tag = "Forecasts", responses(
    (status = 200, description = "The anomalies", content(
        (AnomaliesReply = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), ("application/vnd.apache.parquet"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_anomalies(State(service): State<Arc<Service>>, request: Conditional) -> Result<Response> {
    request.reply(&service, |question| service.anomalies_reply(question)).await
}
