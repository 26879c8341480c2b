//! A reply of rows as an HTTP response: whole if it is small, and streamed if not.

use std::convert::Infallible;

use axum::body::{Body, Bytes};
use axum::http::{HeaderName, HeaderValue, header};
use axum::response::{IntoResponse, Response};

use super::reply::{Format, Outlook, Reply};

/// CSV, rows and charts have no place for warnings and errors, so every format counts them in a header.
const WARNINGS: HeaderName = HeaderName::from_static("lagcast-warnings");
const FAILED_KEYS: HeaderName = HeaderName::from_static("lagcast-failed-keys");

#[derive(Debug, Clone, Copy)]
pub struct Head {
    format: Format,
    warnings: usize,
    failed_keys: usize,
}

#[derive(Clone)]
pub struct Whole {
    head: Head,
    pub body: Bytes,
}

pub enum Answer {
    Whole(Whole),
    Streamed(Head, Body),
}

impl Answer {
    pub fn new(reply: Reply, outlook: Option<&Outlook>) -> Self {
        let (warnings, failed_keys) = outlook.map_or((0, 0), |outlook| (outlook.warnings.len(), outlook.errors.len()));
        let head = Head { format: reply.format, warnings, failed_keys };
        if reply.is_small {
            Self::Whole(Whole { head, body: reply.chunks.collect::<Vec<_>>().concat().into() })
        } else {
            Self::Streamed(head, stream(reply.chunks))
        }
    }
}

/// A body whose chunks are made only as fast as the client reads them.
pub fn stream(chunks: impl Iterator<Item = Vec<u8>> + Send + 'static) -> Body {
    Body::from_stream(futures_util::stream::iter(chunks.map(Ok::<_, Infallible>)))
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        let (head, body) = match self {
            Self::Whole(whole) => (whole.head, whole.body.into()),
            Self::Streamed(head, body) => (head, body),
        };
        let mut response = Response::new(body);
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(head.format.content_type()));
        for (name, count) in [(WARNINGS, head.warnings), (FAILED_KEYS, head.failed_keys)] {
            if count > 0 {
                headers.insert(name, count.into());
            }
        }
        response
    }
}
