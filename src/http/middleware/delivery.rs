//! A reply on its way out: its memory stays in the budget until the client has it, and a long one is made and
//! compressed off the threads that answer requests.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use axum::response::Response;
use futures_util::FutureExt;
use http_body_util::BodyExt;
use hyper::body::{Frame, SizeHint};

use crate::error::{Error, Result};
use crate::service::{Held, Service, cost};

/// Most replies end within this, and are not worth a hop to another thread.
const FIRST_BYTES: usize = 16 << 10;
const BATCH_BYTES: usize = 256 << 10;

pub(super) fn deliver(response: Response, held: Vec<Held>, service: &Arc<Service>) -> Response {
    response.map(|body| {
        let length = body.size_hint().exact();
        let body = if length.is_some() { body } else { in_batches(body, service.clone()) };
        let mut held = held.into_iter();
        let Some(mut all) = held.next() else { return body };
        held.for_each(|more| all.merge(more));
        all.shrink_to(length.map_or(usize::MAX, |length| length as usize));
        Body::new(Holding(body, Arc::new(all)))
    })
}

fn in_batches(body: Body, service: Arc<Service>) -> Body {
    let next = |(body, service, is_first): (Option<Body>, Arc<Service>, bool)| async move {
        let Some(body) = body else { return Ok::<_, Error>(None) };
        let (mut batch, mut rest) = match is_first {
            true => take_ready(body, FIRST_BYTES)?,
            false => service.compute(cost::streaming(BATCH_BYTES), |_| take_ready(body, BATCH_BYTES)).await?,
        };
        if let Some(body) = rest.as_mut().filter(|_| batch.is_empty()) {
            batch.extend_from_slice(&data(body.frame().await)?.unwrap_or_default());
        }
        Ok(Some((batch, (rest, service, false))))
    };
    Body::from_stream(futures_util::stream::try_unfold((Some(body), service, true), next))
}

/// What the body gives without waiting, until there are `bytes`; and the body, unless it ended.
fn take_ready(mut body: Body, bytes: usize) -> Result<(Vec<u8>, Option<Body>)> {
    let mut batch = Vec::new();
    while batch.len() < bytes {
        let Some(frame) = body.frame().now_or_never() else { break };
        let Some(data) = data(frame)? else { return Ok((batch, None)) };
        batch.extend_from_slice(&data);
    }
    Ok((batch, Some(body)))
}

fn data(frame: Option<Result<Frame<Bytes>, axum::Error>>) -> Result<Option<Bytes>> {
    Ok(frame.transpose().map_err(Error::internal)?.map(|frame| frame.into_data().unwrap_or_default()))
}

/// hyper drops a body once it has its bytes, so those carry the memory on until they are written.
struct Holding<T>(T, Arc<Held>);

impl AsRef<[u8]> for Holding<Bytes> {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl HttpBody for Holding<Body> {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = Pin::new(&mut self.0).poll_frame(context);
        frame.map_ok(|frame| frame.map_data(|bytes| Bytes::from_owner(Holding(bytes, self.1.clone()))))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}
