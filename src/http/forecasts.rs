//! The routes that give rows: forecasts, backtests and anomalies.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use utoipa_axum::routes;

use super::etag::ETag;
use super::extract::{Input, Name, Params};
use super::reply::{
    AnomaliesReply, BacktestReply, ForecastReply, ForecastRow, Format, OneCall, OneCallReply, Outlook, Reply, Sheet,
    Source, View,
};
use super::respond::Answer;
use super::{Routes, cache};
use crate::error::Result;
use crate::forecast::Request;
use crate::ingest;
use crate::options::Options;
use crate::series;
use crate::service::{Served, Service};

/// Rough costs, which choose where the work runs.
const BACKTEST_SECONDS: f64 = 0.01;
const BACKTEST_SECONDS_A_KEY: f64 = 1e-5;
const USUAL_ANOMALY_POINTS: usize = 500;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(forecast_once))
        .routes(routes!(get_forecast, forecast_scenario))
        .routes(routes!(get_backtest))
        .routes(routes!(get_anomalies))
}

/// The schema of a JSON reply: `T`, or with `format=rows` the rows alone.
#[derive(utoipa::ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "a schema")]
enum OrRows<T> {
    Json(T),
    Rows(Vec<ForecastRow>),
}

/// Forecast a series in one call
///
/// Reads the series, trains a model and forecasts. Nothing is stored.
#[utoipa::path(post, path = "/v1/forecast", tag = "Forecasts", responses(
    (status = 200, description = "The forecast", content(
        (inline(OrRows<OneCallReply>) = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"))),
))]
async fn forecast_once(State(service): State<Arc<Service>>, Input { options, mut upload }: Input) -> Result<Answer> {
    let limits = *service.limits();
    let cost = upload.cost();
    let read = move |_: &_| Ok((OneCall::read(&upload.take_body(), options, Format::Json, limits)?, upload));
    // The upload's share of the memory budget is held until the work is done.
    let (call, _upload) = service.compute(cost, read).await?;
    let cost = call.cost();
    let answer = |progress: &_| call.answer(progress).map(|(reply, outlook)| Answer::new(reply, Some(&outlook)));
    service.compute(cost, answer).await
}

/// Forecast from the series' latest points
///
/// Needs no retraining. The address is stable, and asking again computes nothing until the series or the model changes.
#[utoipa::path(get, path = "/v1/models/{name}/forecast", tag = "Forecasts", responses(
    (status = 200, description = "The forecast", content(
        (inline(OrRows<ForecastReply>) = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_forecast(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
    headers: HeaderMap,
) -> Result<Response> {
    let served = service.served(&name).await?;
    let key = cache::key(&served, ("forecast", &options));
    polled(key, &headers, || forecast(&service, name, served, options, series::Future::default())).await
}

/// Forecast a scenario
///
/// The same forecast, with the covariates' future given as `future` rows or as a file.
#[utoipa::path(post, path = "/v1/models/{name}/forecast", tag = "Forecasts", responses(
    (status = 200, description = "The forecast", content(
        (inline(OrRows<ForecastReply>) = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"))),
))]
async fn forecast_scenario(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Input { mut options, upload }: Input,
) -> Result<Answer> {
    let served = service.served(&name).await?;
    let (series, limits, cost) = (served.series.clone(), *service.limits(), upload.cost());
    let read = move |_: &_| Ok((ingest::read_future(&upload.body, &mut options, &series, &limits)?, options, upload));
    let (future, options, _upload) = service.compute(cost, read).await?;
    forecast(&service, name, served, options, future).await
}

/// Compare the model with simple methods on windows that it had not seen
#[utoipa::path(get, path = "/v1/models/{name}/backtest", tag = "Forecasts", responses(
    (status = 200, description = "Errors of the model and of the baselines, and the rows behind them", content(
        (inline(OrRows<BacktestReply>) = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_backtest(
    State(service): State<Arc<Service>>,
    Name(model): Name,
    Params(mut options): Params,
    headers: HeaderMap,
) -> Result<Response> {
    let served = service.served(&model).await?;
    let key = cache::key(&served, ("backtest", &options));
    let cost = BACKTEST_SECONDS + served.series.tracks.len() as f64 * BACKTEST_SECONDS_A_KEY;
    let answer = move |_: &_| {
        let backtest = served.model.backtest(&mut options)?;
        let view = View::new(&mut options, Format::Json, &backtest.rows.calendar)?;
        options.finish()?;
        let envelope =
            BacktestReply { source: Source { model, version: served.version }, report: backtest.report, rows: [] };
        let reply = Reply::new(Sheet::backtest(backtest.rows, &view), &view, &envelope.source.model, &envelope)?;
        Ok(Answer::new(reply, None))
    };
    polled(key, &headers, || service.compute(cost, answer)).await
}

/// List the points that fell outside the band forecast for them
#[utoipa::path(get, path = "/v1/models/{name}/anomalies", tag = "Forecasts", responses(
    (status = 200, description = "The anomalies", content(
        (inline(OrRows<AnomaliesReply>) = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_anomalies(
    State(service): State<Arc<Service>>,
    Name(model): Name,
    Params(mut options): Params,
    headers: HeaderMap,
) -> Result<Response> {
    let served = service.served(&model).await?;
    let key = cache::key(&served, ("anomalies", &options));
    let last = options.clone().number("last", 0..=usize::MAX).ok().flatten().unwrap_or(USUAL_ANOMALY_POINTS);
    let (cost, limits) = (cache::cost(&served, &[], 1) * last as f64, *service.limits());
    let answer = move |_: &_| {
        let view = View::new(&mut options, Format::Json, &served.series.calendar)?;
        let rows = served.model.anomalies(&served.series, &mut options, &limits)?;
        options.finish()?;
        let envelope = AnomaliesReply { source: Source { model, version: served.version }, anomalies: [] };
        Ok(Answer::new(Reply::new(Sheet::anomalies(rows, &view), &view, &envelope.source.model, &envelope)?, None))
    };
    polled(key, &headers, || service.compute(cost, answer)).await
}

async fn forecast(
    service: &Service,
    model: String,
    served: Served,
    mut options: Options,
    future: series::Future,
) -> Result<Answer> {
    let limits = *service.limits();
    let request = Request::new(&mut options, served.model.horizon(), &limits)?;
    let view = View::of_forecast(&mut options, Format::Json, &served.series.calendar, request.horizon)?;
    options.finish()?;
    let forecast = cache::forecast(service, &served, request, future).await?;
    let cost = Sheet::cost(&forecast.rows, &view);
    let answer = move |_: &_| {
        let (outlook, rows) = Outlook::of(Arc::unwrap_or_clone(forecast));
        let sheet = Sheet::forecast(rows, &served.series, &view, &limits)?;
        let envelope = ForecastReply { source: Source { model, version: served.version }, outlook };
        Ok(Answer::new(Reply::new(sheet, &view, &envelope.source.model, &envelope)?, Some(&envelope.outlook)))
    };
    service.compute(cost, answer).await
}

/// Calls `answer` only if neither the client nor the cache holds the reply.
async fn polled<F>(key: u128, headers: &HeaderMap, answer: impl FnOnce() -> F) -> Result<Response>
where
    F: Future<Output = Result<Answer>>,
{
    let etag = ETag(key);
    if let Some(not_modified) = etag.not_modified(headers) {
        return Ok(not_modified);
    }
    if let Some(whole) = cache::REPLIES.get(&key) {
        return Ok(etag.attach(Answer::Whole(whole).into_response()));
    }
    // Boxed, so that a poll which hits the cache does not carry this future's size.
    let answer = Box::pin(answer()).await?;
    if let Answer::Whole(whole) = &answer {
        cache::REPLIES.insert(key, whole.clone());
    }
    Ok(etag.attach(answer.into_response()))
}
