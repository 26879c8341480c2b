//! Receiving a body: within its limit, within the server's budget, in good time, inflated and out of its form.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use futures_util::FutureExt;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout_at};

use crate::error::{Error, Kind, Result};
use crate::http::problem::Problem;
use crate::ingest;
use crate::limits::Need;
use crate::options::Options;
use crate::service::{Held, SLIGHT_BYTES, Service, cost};

const MOST_FORM_FIELDS: usize = 1000;
const SLOWEST_BYTES_A_SECOND: f64 = 8192.0;

/// Left on a request that has a body, and set once all of it has been read.
#[derive(Clone, Default)]
pub(crate) struct BodyRead(pub Arc<AtomicBool>);

/// Holds its share of the budget until it is dropped.
pub(crate) struct Upload {
    pub body: ingest::Body,
    _held: Held,
}

impl FromRequest<Arc<Service>> for Upload {
    type Rejection = Problem;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, Problem> {
        Self::receive(request, service, &mut Options::default()).await
    }
}

impl Upload {
    /// Takes the body out, so that it is freed as soon as it is parsed, while its share of the budget stays held.
    pub(crate) fn take_body(&mut self) -> ingest::Body {
        std::mem::take(&mut self.body)
    }

    /// A form's text fields go into `options`.
    pub(super) async fn receive(request: Request, service: &Service, options: &mut Options) -> Result<Self, Problem> {
        let (head, body) = request.into_parts();
        let text = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        if let Some(coding) = text(header::CONTENT_ENCODING)
            && !["gzip", "x-gzip", "zstd", "identity"].iter().any(|known| coding.eq_ignore_ascii_case(known))
        {
            let detail = "this server reads a `Content-Encoding` of gzip or zstd";
            return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_encoding", detail));
        }

        let received = collect(body, service).await?;
        if let Some(BodyRead(is_read)) = head.extensions.get() {
            is_read.store(true, Relaxed);
        }
        let (mut bytes, mut held) = inflate(received, service).await?;
        let is_form = |kind: &&str| kind.starts_with("multipart/");
        if let Some(boundary) = text(header::CONTENT_TYPE).filter(is_form).map(multer::parse_boundary) {
            let (boundary, mut fields) = (boundary.map_err(broken_form)?, std::mem::take(options));
            let need = Need::new(bytes.len() as f64 * 5e-9, bytes.len() as f64);
            let open = move |_: &_| {
                let file = open_form(bytes, boundary, &mut fields).now_or_never();
                Ok((file.ok_or_else(|| Error::internal("a form that was all there waited for more"))??, fields))
            };
            (bytes, *options) = service.compute(need, open).await?;
            (bytes, held) = inflate((bytes, held), service).await?;
        }
        Ok(Self { body: ingest::Body { bytes }, _held: held })
    }
}

/// Holds memory for the bytes as they come, so that a slow client keeps none from others that it has not filled.
async fn collect(mut body: Body, service: &Service) -> Result<(Bytes, Held), Problem> {
    let declared = body.size_hint().exact().map_or(0, |length| usize::try_from(length).unwrap_or(usize::MAX));
    check_size(declared, service)?;
    let (mut bytes, mut held) = (Vec::new(), service.hold(0).await?);
    let mut deadline = Instant::now() + service.client_timeout;
    loop {
        let Ok(frame) = timeout_at(deadline, body.frame()).await else {
            let detail = "the body came too slowly, or is shorter than its Content-Length; send it again";
            return Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "too_slow", detail));
        };
        let Some(frame) = frame else { return Ok((bytes.into(), held)) };
        let broken = |_| Error::new(Kind::Malformed, "incomplete_body", "the body broke off; send it again");
        let data = frame.map_err(broken)?.into_data().unwrap_or_default();
        let (length, paused) = (bytes.len() + data.len(), Instant::now());
        check_size(length, service)?;
        if length > held.bytes() {
            // Once it is large it takes large steps, which wait their turn as other large work does.
            let least = if length > SLIGHT_BYTES { 2 * SLIGHT_BYTES } else { 0 };
            held.merge(service.hold((length - held.bytes()).max(least)).await?);
        }
        if length > bytes.capacity() {
            // Pages take memory only once they are written to.
            let more = if length > SLIGHT_BYTES { declared.saturating_sub(bytes.len()) } else { 0 }.max(data.len());
            let need = Need { bytes: bytes.len(), ..cost::pass_over(bytes.len() / 2) };
            let grow = move |_: &_| {
                bytes.reserve(more);
                Ok(bytes)
            };
            bytes = service.compute(need, grow).await?;
        }
        bytes.extend_from_slice(&data);
        // Bytes buy time, so a trickle runs out of it as surely as silence does.
        deadline += paused.elapsed() + Duration::from_secs_f64(data.len() as f64 / SLOWEST_BYTES_A_SECOND);
        deadline = deadline.min(Instant::now() + service.client_timeout);
    }
}

fn check_size(size: usize, service: &Service) -> Result<()> {
    let limit = service.limits().max_body_bytes;
    if size > limit {
        let detail = format!("the body is over the limit of {limit} bytes (--max-body-bytes); send it in parts");
        return Err(Error::new(Kind::TooLarge, "body_too_large", detail));
    }
    service.limits().check_memory(size)
}

async fn inflate((bytes, held): (Bytes, Held), service: &Service) -> Result<(Bytes, Held)> {
    if !ingest::Body::is_compressed(&bytes) {
        return Ok((bytes, held));
    }
    let need = cost::inflating(bytes.len());
    let (bytes, mut held) =
        service.compute_growing(need, |limits, progress| ingest::inflate(bytes, (limits, progress))).await?;
    held.shrink_to(bytes.len());
    Ok((bytes, held))
}

/// The one part that has a file name, or is called `file`, is the body.
async fn open_form(bytes: Bytes, boundary: String, options: &mut Options) -> Result<Bytes> {
    let mut form = multer::Multipart::new(futures_util::stream::iter([Ok::<_, Infallible>(bytes)]), boundary);
    let mut file = None;
    while let Some(field) = form.next_field().await.map_err(broken_form)? {
        let name = field.name().unwrap_or_default().to_owned();
        if field.index() == MOST_FORM_FIELDS {
            let detail = format!("the form has over {MOST_FORM_FIELDS} fields; data belongs in its file");
            return Err(Error::new(Kind::TooLarge, "body_too_large", detail));
        } else if field.file_name().is_none() && name != "file" {
            options.set(&name, field.text().await.map_err(broken_form)?.into())?;
        } else if file.replace(field.bytes().await.map_err(broken_form)?).is_some() {
            return Err(Error::invalid("several_files", "the form has more than one file; send one a request"));
        }
    }
    Ok(file.unwrap_or_default())
}

fn broken_form(error: multer::Error) -> Error {
    Error::new(Kind::Malformed, "malformed_form", format!("the multipart form cannot be read: {error}"))
}
