//! The routes that give rows: forecasts, backtests and anomalies.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use utoipa_axum::routes;

use super::extract::{Input, Name};
use super::poll::{Poll, Question};
use super::reply::{
    AnomaliesReply, BacktestReply, ForecastReply, ForecastRow, Format, OneCall, OneCallReply, Outlook, Reply, Sheet,
    View,
};
use super::respond::Answer;
use super::{Routes, cache};
use crate::error::Result;
use crate::forecast::{Backtest, Request};
use crate::ingest;
use crate::series;
use crate::service::Service;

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
async fn get_forecast(poll: Poll) -> Result<Response> {
    poll.reply(|question| forecast(question, series::Future::default())).await
}

/// Forecast a scenario
///
/// The same forecast, with the covariates' future given as `future` rows or as a file.
#[utoipa::path(post, path = "/v1/models/{name}/forecast", tag = "Forecasts", responses(
    (status = 200, description = "The forecast", content(
        (inline(OrRows<ForecastReply>) = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"))),
))]
async fn forecast_scenario(State(service): State<Arc<Service>>, Name(name): Name, input: Input) -> Result<Answer> {
    let Input { options, upload } = input;
    let mut question = Question::new(service.clone(), name, options).await?;
    let (limits, cost) = (*service.limits(), upload.cost());
    let read = move |_: &_| {
        let future = ingest::read_future(&upload.body, &mut question.options, &question.served.series, &limits)?;
        Ok((question, future, upload))
    };
    let (question, future, _upload) = service.compute(cost, read).await?;
    forecast(question, future).await
}

/// Compare the model with simple methods on windows that it had not seen
#[utoipa::path(get, path = "/v1/models/{name}/backtest", tag = "Forecasts", responses(
    (status = 200, description = "Errors of the model and of the baselines, and the rows behind them", content(
        (inline(OrRows<BacktestReply>) = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_backtest(poll: Poll) -> Result<Response> {
    poll.reply(backtest).await
}

/// List the points that fell outside the band forecast for them
#[utoipa::path(get, path = "/v1/models/{name}/anomalies", tag = "Forecasts", responses(
    (status = 200, description = "The anomalies", content(
        (inline(OrRows<AnomaliesReply>) = "application/json"),
        (String = "text/csv"), (String = "image/svg+xml"), (String = "text/plain"))),
    (status = 304, description = "Unchanged since the ETag in If-None-Match"),
))]
async fn get_anomalies(poll: Poll) -> Result<Response> {
    poll.reply(anomalies).await
}

async fn forecast(
    Question { service, source, served, mut options }: Question,
    future: series::Future,
) -> Result<Answer> {
    let limits = *service.limits();
    let request = Request::new(&mut options, served.model.horizon(), &limits)?;
    let view = View::of_forecast(&mut options, Format::Json, &served.series.calendar, request.horizon)?;
    options.finish()?;
    let forecast = cache::forecast(&service, &served, request, future).await?;
    let cost = Sheet::cost(&forecast.rows, &view);
    let answer = move |_: &_| {
        let (outlook, rows) = Outlook::of(Arc::unwrap_or_clone(forecast));
        let sheet = Sheet::forecast(rows, &served.series, &view, &limits)?;
        let envelope = ForecastReply { source, outlook };
        Ok(Answer::new(Reply::new(sheet, &view, &envelope.source.model, &envelope)?, Some(&envelope.outlook)))
    };
    service.compute(cost, answer).await
}

async fn backtest(Question { service, source, served, mut options }: Question) -> Result<Answer> {
    let cost = BACKTEST_SECONDS + served.series.tracks.len() as f64 * BACKTEST_SECONDS_A_KEY;
    let answer = move |_: &_| {
        let Backtest { rows, report } = served.model.backtest(&mut options)?;
        let view = View::new(&mut options, Format::Json, &rows.calendar)?;
        options.finish()?;
        let envelope = BacktestReply { source, report, rows: [] };
        Ok(Answer::new(Reply::new(Sheet::backtest(rows, &view), &view, &envelope.source.model, &envelope)?, None))
    };
    service.compute(cost, answer).await
}

async fn anomalies(Question { service, source, served, mut options }: Question) -> Result<Answer> {
    let view = View::new(&mut options, Format::Json, &served.series.calendar)?;
    let last = options.clone().number("last", 0..=usize::MAX).ok().flatten().unwrap_or(USUAL_ANOMALY_POINTS);
    let (cost, limits) = (cache::cost(&served, &[], 1) * last as f64, *service.limits());
    let answer = move |_: &_| {
        let rows = served.model.anomalies(&served.series, &mut options, &limits)?;
        options.finish()?;
        let envelope = AnomaliesReply { source, anomalies: [] };
        Ok(Answer::new(Reply::new(Sheet::anomalies(rows, &view), &view, &envelope.source.model, &envelope)?, None))
    };
    service.compute(cost, answer).await
}
