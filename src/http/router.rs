//! Every route, behind the middleware.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Router, middleware};
use tower_http::catch_panic::CatchPanicLayer;

use super::middleware::request_log::{self, Admission};
use super::middleware::{Access, compression};
use super::nixtla;
use super::openapi::{self, Routes};
use super::problem::Problem;
use super::prometheus;
use super::routes::{forecasts, health, incidents, models, networks, page, points, series};
use crate::error::Error;
use crate::service::Service;

/// Both the router and openapi.yaml come from this.
fn routes() -> Routes {
    Routes::new()
        .merge(series::routes())
        .merge(points::routes())
        .merge(models::routes())
        .merge(forecasts::routes())
        .merge(incidents::routes())
        .merge(networks::routes())
        .merge(prometheus::routes())
        .merge(nixtla::routes())
        .merge(page::routes())
        .merge(health::routes())
}

pub(crate) fn router(service: Arc<Service>, access: Access) -> Router {
    let cors = access.cors();
    // From the outside in.
    let layers = (
        middleware::from_fn_with_state(Arc::new(Admission { service: service.clone(), access }), request_log::pass),
        tower::util::MapRequestLayer::new(compression::accept_plain),
        compression::layer(),
        CatchPanicLayer::custom(|_| Error::internal("a handler panicked").into_response()),
    );
    let router = Router::from(routes().router).merge(openapi::reference(routes));
    let router = router.fallback(no_route).method_not_allowed_fallback(wrong_method).layer(layers);
    match cors {
        Some(cors) => router.layer(cors).with_state(service),
        None => router.with_state(service),
    }
}

async fn no_route() -> Response {
    Problem::new(StatusCode::NOT_FOUND, "no_route", "there is nothing at this path; /docs lists the routes")
        .into_response()
}

async fn wrong_method(request: Request) -> Response {
    let detail = format!("this path does not take {}; the Allow header lists what it takes", request.method());
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", detail).into_response()
}
