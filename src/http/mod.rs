//! The HTTP interface: one file a resource, and the rules that every request passes. No SQL and no arithmetic.

mod access;
mod cache;
mod connection;
mod etag;
mod extract;
mod forecasts;
mod gate;
mod health;
mod models;
mod networks;
mod page;
mod paging;
mod points;
mod poll;
mod problem;
mod prometheus;
pub mod reply;
mod respond;
mod series;
mod server;
pub mod spec;
mod training;
mod upload;

use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Router, middleware};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::predicate::SizeAbove;
use tower_http::compression::{CompressionLayer, CompressionLevel};

pub use access::Access;
use problem::Problem;
pub use server::serve;

use crate::error::Error;
use crate::service::Service;

type Routes = utoipa_axum::router::OpenApiRouter<Arc<Service>>;

/// A reply that fits one packet arrives no sooner for being compressed.
const COMPRESS_ABOVE_BYTES: u64 = 1400;

/// Both the router and openapi.yaml come from this.
fn routes() -> Routes {
    Routes::new()
        .merge(series::routes())
        .merge(points::routes())
        .merge(models::routes())
        .merge(forecasts::routes())
        .merge(networks::routes())
        .merge(prometheus::routes())
        .merge(page::routes())
        .merge(health::routes())
}

pub fn router(service: Arc<Service>, access: Access) -> Router {
    let cors = access.cors();
    let compression = CompressionLayer::new().quality(CompressionLevel::Fastest);
    // From the outside in.
    let layers = (
        middleware::from_fn_with_state(Arc::new(gate::Gate { service: service.clone(), access }), gate::pass),
        compression.compress_when(SizeAbove::new(COMPRESS_ABOVE_BYTES)),
        CatchPanicLayer::custom(|_| Error::internal("a handler panicked").into_response()),
    );
    let router = Router::from(routes()).merge(spec::routes());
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
