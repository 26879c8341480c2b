//! `/v1/networks`: the same networks, on a table.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::extract::{Input, Name, Params, Retry};
use super::training::{self, Wait};
use crate::error::Result;
use crate::ingest;
use crate::service::Family::Network;
use crate::service::{ModelState, Service, writing_cost};
use crate::tabular::{Prediction, Weights};

/// Rough CPU seconds for one byte of a network to act on one row.
const SECONDS_A_BYTE_AND_ROW: f64 = 5e-11;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_network, list_networks))
        .routes(routes!(get_network, delete_network))
        .routes(routes!(train_network))
        .routes(routes!(cancel_network))
        .routes(routes!(predict))
        .routes(routes!(get_network_weights))
}

#[derive(Serialize, ToSchema)]
struct NetworkList {
    networks: Vec<ModelState>,
    /// The `after` of the next page.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Predictions {
    network: String,
    version: i64,
    /// One for each row, in order.
    predictions: Vec<Prediction>,
}

/// Train a network on a table, in the background
#[utoipa::path(post, path = "/v1/networks", tag = "Networks")]
async fn create_network(
    State(service): State<Arc<Service>>,
    retry: Retry,
    wait: Wait,
    input: Input,
) -> Result<Response> {
    let ticket = retry.ticket(&input);
    let Input { options, mut upload } = input;
    let name = service.create_network(upload.take_body(), options, ticket.as_ref()).await?;
    drop(upload);
    training::started(&service, Network, &name, wait).await
}

/// List networks
#[utoipa::path(get, path = "/v1/networks", tag = "Networks", responses(
    (status = 200, description = "A page, by name", body = NetworkList),
))]
async fn list_networks(State(service): State<Arc<Service>>, Params(options): Params) -> Result<Json<NetworkList>> {
    training::list(&service, Network, options).await.map(|(networks, next)| Json(NetworkList { networks, next }))
}

/// Poll a network
#[utoipa::path(get, path = "/v1/networks/{name}", tag = "Networks", responses(
    (status = 200, description = "Its latest training, and the version that serves", body = ModelState),
))]
async fn get_network(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
    wait: Wait,
) -> Result<Response> {
    training::poll(&service, Network, &name, options, wait).await
}

/// Delete a network and its table
#[utoipa::path(delete, path = "/v1/networks/{name}", tag = "Networks", responses((status = 204, description = "Deleted")))]
async fn delete_network(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<StatusCode> {
    training::delete(&service, Network, &name, options).await
}

/// Train a network again, on the same table
///
/// Options that are given replace the last training's. The last good version serves throughout.
#[utoipa::path(post, path = "/v1/networks/{name}/train", tag = "Networks")]
async fn train_network(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    retry: Retry,
    wait: Wait,
    input: Input,
) -> Result<Response> {
    training::train(&service, Network, &name, retry, wait, input).await
}

/// Cancel a network's training
#[utoipa::path(post, path = "/v1/networks/{name}/cancel", tag = "Networks", responses(
    (status = 200, description = "Canceled, unless it had ended", body = ModelState),
))]
async fn cancel_network(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<Json<ModelState>> {
    training::cancel(&service, Network, &name, options).await
}

/// Predict the target of each row
#[utoipa::path(post, path = "/v1/networks/{name}/predict", tag = "Networks", responses(
    (status = 200, description = "The predictions", body = Predictions),
))]
async fn predict(State(service): State<Arc<Service>>, Name(name): Name, input: Input) -> Result<Response> {
    let Input { mut options, mut upload } = input;
    let (network, version) = service.served_network(&name).await?;
    let (limits, cost, body) = (*service.limits(), upload.cost(), upload.take_body());
    let read = move |_: &_| {
        let table = ingest::read_table(&body, &mut options, &limits)?;
        options.finish().map(|()| table)
    };
    let table = service.compute(cost, read).await?;

    let cost = cost + (table.rows() * network.heap_bytes()) as f64 * SECONDS_A_BYTE_AND_ROW;
    let answer = move |_: &_| {
        Ok(Json(Predictions { network: name, version, predictions: network.predict(&table, &limits)? }).into_response())
    };
    service.compute(cost, answer).await
}

/// Read a network's weights and scaling
#[utoipa::path(get, path = "/v1/networks/{name}/weights", tag = "Networks", responses(
    (status = 200, description = "Enough to compute a prediction by hand", body = Weights),
))]
async fn get_network_weights(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<Response> {
    options.finish()?;
    let (network, _) = service.served_network(&name).await?;
    service.compute(writing_cost(network.heap_bytes()), move |_| Ok(Json(network.weights()).into_response())).await
}
