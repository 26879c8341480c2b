//! `/v1/networks`: the same networks, on a table.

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
use crate::http::extract::{Input, Name, Params, Retry};
use crate::http::openapi::{Payload, Routes};
use crate::http::respond;
use crate::ingest::{FileOptions, MissingOptions};
use crate::options::option_group;
use crate::service::Family::Network;
use crate::service::{ModelState, NameOptions, Predictions, ResetOptions, Service};
use crate::tabular::{TableOptions, TableWeights};

option_group! {
    struct TableFileOptions {} with {
        file: FileOptions,
        marks: MissingOptions,
    }
}

option_group! {
    struct NewNetworkOptions {} with {
        name: NameOptions,
        table: TableOptions,
        read: TableFileOptions,
    }
}

option_group! {
    struct RetrainNetworkOptions {} with {
        reset: ResetOptions,
        table: TableOptions,
    }
}

pub(crate) fn routes() -> Routes {
    Routes::new()
        .taking::<NewNetworkOptions>(Payload::Table, routes!(create_network))
        .taking::<PageOptions>(Payload::NoBody, routes!(list_networks))
        .routes(routes!(get_network, delete_network))
        .taking::<RetrainNetworkOptions>(Payload::OptionsOnly, routes!(train_network))
        .routes(routes!(cancel_network))
        .taking::<TableFileOptions>(Payload::Table, routes!(predict))
        .routes(routes!(get_network_weights))
}

#[derive(Serialize, ToSchema)]
struct NetworkList {
    networks: Vec<ModelState>,
    /// The `after` of the next page.
    next: Option<String>,
}

/// Train a network on a table, in the background
#[utoipa::path(post, path = "/v1/networks", tag = "Networks")]
async fn create_network(
    State(service): State<Arc<Service>>,
    retry: Retry,
    wait: Wait,
    input: Input,
) -> Result<Response> {
    let ticket = retry.ticket(&input, &service).await?;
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
    let Input { options, mut upload } = input;
    service.predict(name, upload.take_body(), options).await.map(respond::json)
}

/// Read a network's weights and scaling
#[utoipa::path(get, path = "/v1/networks/{name}/weights", tag = "Networks", responses(
    (status = 200, description = "Enough to compute a prediction by hand", body = TableWeights),
))]
async fn get_network_weights(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<Response> {
    options.finish()?;
    service.network_weights(&name).await.map(respond::json)
}
