//! `/v1/models`, but for the routes that give rows.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::paging::PageOptions;
use super::training::{self, Wait};
use crate::error::Result;
use crate::forecast::drivers::dates::holidays::Holidays;
use crate::forecast::{KeyOptions, ModelWeights};
use crate::http::extract::{Input, Name, Params, Retry};
use crate::http::openapi::{Payload, Routes};
use crate::http::respond;
use crate::options::option_group;
use crate::service::Family::Model;
use crate::service::{ModelState, NameOptions, ResetOptions, Service, SourceOptions, TrainingOptions};

option_group! {
    struct NewModelOptions {} with {
        source: SourceOptions,
        name: NameOptions,
        training: TrainingOptions,
    }
}

option_group! {
    struct RetrainModelOptions {} with {
        reset: ResetOptions,
        training: TrainingOptions,
    }
}

pub(crate) fn routes() -> Routes {
    Routes::new()
        .taking::<NewModelOptions>(Payload::OptionsOnly, routes!(create_model))
        .taking::<PageOptions>(Payload::NoBody, routes!(list_models))
        .routes(routes!(get_model, delete_model))
        .taking::<RetrainModelOptions>(Payload::OptionsOnly, routes!(train_model))
        .routes(routes!(cancel_model))
        .taking::<KeyOptions>(Payload::NoBody, routes!(get_model_weights))
        .routes(routes!(list_holiday_countries))
}

#[derive(Serialize, ToSchema)]
struct ModelList {
    models: Vec<ModelState>,
    /// The `after` of the next page.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct HolidayCountries {
    /// ISO 3166 codes.
    countries: Vec<String>,
}

/// List the countries that `holidays` takes
#[utoipa::path(get, path = "/v1/holidays", tag = "Models", responses(
    (status = 200, description = "All of them", body = HolidayCountries),
))]
async fn list_holiday_countries(Params(options): Params) -> Result<Json<HolidayCountries>> {
    options.finish()?;
    Ok(Json(HolidayCountries { countries: Holidays::countries() }))
}

/// Train a model in the background
///
/// Only `series` is required. With none of `lags`, `hidden`, `activation` and `trainer`, the model is the automatic one.
#[utoipa::path(post, path = "/v1/models", tag = "Models")]
async fn create_model(State(service): State<Arc<Service>>, retry: Retry, wait: Wait, input: Input) -> Result<Response> {
    let ticket = retry.ticket(&input, &service).await?;
    let name = service.create_model(input.into_options(&service).await?, ticket.as_ref()).await?;
    training::started(&service, Model, &name, wait).await
}

/// List models
#[utoipa::path(get, path = "/v1/models", tag = "Models", responses(
    (status = 200, description = "A page, by name", body = ModelList),
))]
async fn list_models(State(service): State<Arc<Service>>, Params(options): Params) -> Result<Json<ModelList>> {
    training::list(&service, Model, options).await.map(|(models, next)| Json(ModelList { models, next }))
}

/// Poll a model
#[utoipa::path(get, path = "/v1/models/{name}", tag = "Models", responses(
    (status = 200, description = "Its latest training, and the version that serves", body = ModelState),
))]
async fn get_model(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
    wait: Wait,
) -> Result<Response> {
    training::poll(&service, Model, &name, options, wait).await
}

/// Delete a model
#[utoipa::path(delete, path = "/v1/models/{name}", tag = "Models", responses((status = 204, description = "Deleted")))]
async fn delete_model(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<StatusCode> {
    training::delete(&service, Model, &name, options).await
}

/// Train a model again
///
/// Options that are given replace the last training's. The last good version serves throughout.
#[utoipa::path(post, path = "/v1/models/{name}/train", tag = "Models")]
async fn train_model(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    retry: Retry,
    wait: Wait,
    input: Input,
) -> Result<Response> {
    training::train(&service, Model, &name, retry, wait, input).await
}

/// Cancel a model's training
#[utoipa::path(post, path = "/v1/models/{name}/cancel", tag = "Models", responses(
    (status = 200, description = "Canceled, unless it had ended", body = ModelState),
))]
async fn cancel_model(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<Json<ModelState>> {
    training::cancel(&service, Model, &name, options).await
}

/// Read a model's weights and scaling
#[utoipa::path(get, path = "/v1/models/{name}/weights", tag = "Models", responses(
    (status = 200, description = "Enough to compute a forecast by hand", body = ModelWeights),
))]
async fn get_model_weights(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<Response> {
    service.model_weights(&name, options.into_group()?).await.map(respond::json)
}
