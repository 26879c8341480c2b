//! `/v1/models/{name}/incidents`

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use utoipa_axum::routes;

use crate::error::Result;
use crate::http::extract::{Name, Params};
use crate::http::openapi::{Payload, Routes};
use crate::http::respond;
use crate::service::{IncidentList, IncidentQuery, Service};

pub(crate) fn routes() -> Routes {
    Routes::new().taking::<IncidentQuery>(Payload::NoBody, routes!(list_incidents))
}

/// List the stretches in which the series was in trouble
///
/// Each opened where it would have opened live, however its points were sent and whenever the model was trained.
#[utoipa::path(get, path = "/v1/models/{name}/incidents", tag = "Forecasts", responses(
    (status = 200, description = "The incidents", body = IncidentList),
))]
async fn list_incidents(
    State(service): State<Arc<Service>>,
    Name(name): Name,
    Params(options): Params,
) -> Result<Response> {
    service.incidents(name, options.into_group()?).await.map(respond::json)
}
