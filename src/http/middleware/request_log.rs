//! What every request passes: it gets an id, is admitted or refused, and is counted and logged.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use axum::body::HttpBody;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use tracing::Instrument;

use super::access::{Access, Right};
use super::delivery::deliver;
use crate::http::extract::BodyRead;
use crate::http::problem::Code;
use crate::service::{Account, Service};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const LONGEST_REQUEST_ID: usize = 128;

pub(crate) struct Admission {
    pub service: Arc<Service>,
    pub access: Access,
}

pub(crate) async fn pass(State(admission): State<Arc<Admission>>, mut request: Request, next: Next) -> Response {
    let began = Instant::now();
    let id = request_id(&request);
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("none", MatchedPath::as_str);
    let (method, uri) = (method_label(request.method()), request.uri().clone());
    let needed = Right::needed(request.method(), route);
    let body = (!request.body().is_end_stream()).then(BodyRead::default);
    if let Some(body) = &body {
        request.extensions_mut().insert(body.clone());
    }

    let span = tracing::info_span!("request", id = id.to_str().unwrap_or_default());
    let mut response = match admission.access.refusal(&request, needed) {
        Some(refusal) => refusal,
        None => {
            let (response, held) = Account::open(next.run(request).instrument(span.clone())).await;
            deliver(response, held, &admission.service)
        }
    };

    let (status, took) = (response.status().as_u16(), began.elapsed());
    admission.service.metrics.count_request(method, route, status, took);
    let code = response.extensions().get::<Code>().map(|code| code.0);
    // The path alone, since a query may hold the read key.
    let (path, ms) = (uri.path(), took.as_micros() as f64 / 1e3);
    // Reads come by the thousand and are in the metrics; changes and failures are worth a line.
    if status >= 400 || (needed == Right::Write && route != "/v1/forecast") {
        tracing::info!(parent: &span, method, path, status, code, ms, "answered");
    } else {
        tracing::debug!(parent: &span, method, path, status, ms, "answered");
    }

    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // hyper may close a connection whose body was left unread, and a client that is not told would send on it again.
    if body.is_some_and(|body| !body.0.load(Relaxed)) {
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// A proxy's id is kept, so that its log and this one can be joined.
fn request_id(request: &Request) -> HeaderValue {
    let is_plain = |id: &&HeaderValue| id.len() <= LONGEST_REQUEST_ID && id.as_bytes().iter().all(u8::is_ascii_graphic);
    request.headers().get(REQUEST_ID).filter(is_plain).cloned().unwrap_or_else(|| fastrand::u64(..).into())
}

/// A client may invent methods, and must not be able to multiply the metrics with them.
fn method_label(method: &Method) -> &'static str {
    ["GET", "POST", "PUT", "DELETE", "HEAD"].into_iter().find(|label| method == label).unwrap_or("other")
}
