//! What the service has written, as an HTTP response.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::{HeaderName, HeaderValue, header};
use axum::response::{IntoResponse, Response};

use crate::render::{Content, Reply};

const WARNINGS: HeaderName = HeaderName::from_static("lagcast-warnings");
const FAILED_KEYS: HeaderName = HeaderName::from_static("lagcast-failed-keys");

/// A streamed body is made only as fast as the client reads it.
impl From<Content> for Body {
    fn from(content: Content) -> Self {
        match content {
            Content::Whole(bytes) => bytes.into(),
            Content::Streamed(chunks) => Self::from_stream(futures_util::stream::iter(chunks.map(Ok::<_, Infallible>))),
        }
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let mut response = Response::new(self.content.into());
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(self.head.format.content_type()));
        for (name, count) in [(WARNINGS, self.head.warnings), (FAILED_KEYS, self.head.failed_keys)] {
            if count > 0 {
                headers.insert(name, count.into());
            }
        }
        response
    }
}

/// For a body that is JSON already.
pub(super) fn json(body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], body.into()).into_response()
}
