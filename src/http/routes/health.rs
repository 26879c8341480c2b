//! What orchestrators and monitors ask.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use utoipa_axum::routes;

use crate::error::Result;
use crate::http::openapi::Routes;
use crate::service::Service;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(check_health)).routes(routes!(check_readiness)).routes(routes!(get_metrics))
}

/// Check that the process answers
#[utoipa::path(get, path = "/healthz", tag = "Operations", responses((status = 200, description = "It does", body = str)))]
async fn check_health() -> &'static str {
    "ok\n"
}

/// Check that the database answers too
#[utoipa::path(get, path = "/readyz", tag = "Operations", responses((status = 200, description = "It does", body = str)))]
async fn check_readiness(State(service): State<Arc<Service>>) -> Result<&'static str> {
    service.check_ready().await.map(|()| "ok\n")
}

/// Read the server's own metrics
#[utoipa::path(get, path = "/metrics", tag = "Operations", responses(
    (status = 200, description = "For Prometheus to scrape, as `application/openmetrics-text`"),
))]
async fn get_metrics(State(service): State<Arc<Service>>) -> Result<impl IntoResponse> {
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, content_type)], service.render_metrics().await?))
}
