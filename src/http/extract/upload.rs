//! Receiving a body: within its limit, within the server's budget, in good time, inflated and out of its form.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use http_body_util::BodyExt;
use memchr::memmem;
use tokio::time::{Instant, timeout_at};

use crate::error::{Error, Kind, Result};
use crate::http::problem::Problem;
use crate::ingest;
use crate::options::Options;
use crate::service::{Reservation, Service, cost};

/// A plain body up to this size is outside the budget, so that it never waits behind large ones.
const FREE_BYTES: usize = 256 << 10;
/// The most that deflate can make of one byte.
const DEFLATE_RATIO: usize = 1032;
const SLOWEST_BYTES_A_SECOND: f64 = 8192.0;

const GZIP: &[u8] = b"\x1f\x8b\x08";
const ZIP: &[u8] = b"PK\x03\x04";

/// Left on a request that has a body, and set once all of it has been read.
#[derive(Clone, Default)]
pub(crate) struct BodyRead(pub Arc<AtomicBool>);

/// Holds its share of the budget until it is dropped.
pub(crate) struct Upload {
    pub body: ingest::Body,
    _reservation: Option<Reservation>,
}

impl FromRequest<Arc<Service>> for Upload {
    type Rejection = Problem;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, Problem> {
        Self::receive(request, service, &mut Options::default()).await
    }
}

impl Upload {
    /// Rough CPU seconds to parse it.
    pub(crate) fn cost(&self) -> f64 {
        cost::reading(&self.body)
    }

    /// Takes the body out, so that it is freed as soon as it is parsed, while its share of the budget stays held.
    pub(crate) fn take_body(&mut self) -> ingest::Body {
        std::mem::take(&mut self.body)
    }

    /// A form's text fields go into `options`.
    pub(super) async fn receive(request: Request, service: &Service, options: &mut Options) -> Result<Self, Problem> {
        let (head, body) = request.into_parts();
        let text = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        if let Some(coding) = text(header::CONTENT_ENCODING)
            && !["gzip", "x-gzip", "identity"].iter().any(|known| coding.eq_ignore_ascii_case(known))
        {
            let detail = "the only `Content-Encoding` that this server reads is gzip";
            return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_encoding", detail));
        }

        let (bytes, mut reservation) = collect(body, service).await?;
        if let Some(BodyRead(is_read)) = head.extensions.get() {
            is_read.store(true, Relaxed);
        }
        let mut body = ingest::Body { bytes: inflate(bytes, service).await? };
        let is_form = |kind: &&str| kind.starts_with("multipart/");
        if let Some(boundary) = text(header::CONTENT_TYPE).filter(is_form).map(multer::parse_boundary) {
            body = Box::pin(open_form(body.bytes, boundary.map_err(broken_form)?, options)).await?;
            body.bytes = inflate(body.bytes, service).await?;
        }
        // A workbook is inflated only as it is read.
        if let Some(reservation) = reservation.as_mut().filter(|_| !body.bytes.starts_with(ZIP)) {
            reservation.shrink_to(body.bytes.len());
        }
        Ok(Self { body, _reservation: reservation })
    }
}

async fn collect(body: Body, service: &Service) -> Result<(Bytes, Option<Reservation>), Problem> {
    let limit = service.limits().max_body_bytes;
    let declared = body.size_hint().exact().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
    let mut receiver = Receiver { body, bytes: Vec::new(), limit, patience: service.uploads.client_timeout };
    receiver.check_size(declared.unwrap_or(0))?;

    let has_ended = receiver.read_past(FREE_BYTES).await?;
    let length = if has_ended { receiver.bytes.len() } else { declared.unwrap_or(limit) };
    // Anywhere in the first bytes, since the file may be in a form.
    let is_packed = [GZIP, ZIP].iter().any(|magic| memmem::find(&receiver.bytes, magic).is_some());
    let most = if is_packed { length.saturating_mul(DEFLATE_RATIO).min(limit) } else { length };
    let reservation = if most > FREE_BYTES { Some(service.uploads.reserve(most).await?) } else { None };

    if !has_ended {
        receiver.bytes.reserve_exact(declared.unwrap_or(0).saturating_sub(receiver.bytes.len()));
        receiver.read_past(limit).await?;
    }
    Ok((receiver.bytes.into(), reservation))
}

struct Receiver {
    body: Body,
    bytes: Vec<u8>,
    limit: usize,
    patience: Duration,
}

impl Receiver {
    /// Reads until there are more than `size` bytes, and tells whether the body ended first.
    async fn read_past(&mut self, size: usize) -> Result<bool, Problem> {
        let mut deadline = Instant::now() + self.patience;
        while self.bytes.len() <= size {
            let Ok(frame) = timeout_at(deadline, self.body.frame()).await else {
                let detail = "the body came too slowly, or is shorter than its Content-Length; send it again";
                return Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "too_slow", detail));
            };
            let Some(frame) = frame else { return Ok(true) };
            let broken = |_| Error::new(Kind::Malformed, "incomplete_body", "the body broke off; send it again");
            let data = frame.map_err(broken)?.into_data().unwrap_or_default();
            self.check_size(self.bytes.len() + data.len())?;
            self.bytes.extend_from_slice(&data);
            // Bytes buy time, so a trickle runs out of it as surely as silence does.
            deadline += Duration::from_secs_f64(data.len() as f64 / SLOWEST_BYTES_A_SECOND);
            deadline = deadline.min(Instant::now() + self.patience);
        }
        Ok(false)
    }

    fn check_size(&self, size: usize) -> Result<()> {
        if size <= self.limit {
            return Ok(());
        }
        let detail = format!("the body is over the limit of {} bytes (--max-body-bytes); send it in parts", self.limit);
        Err(Error::new(Kind::TooLarge, "body_too_large", detail))
    }
}

async fn inflate(bytes: Bytes, service: &Service) -> Result<Bytes> {
    if !bytes.starts_with(GZIP) {
        return Ok(bytes);
    }
    let (limits, cost) = (*service.limits(), cost::inflating(bytes.len()));
    service.compute(cost, move |_| ingest::inflate(bytes, &limits)).await
}

/// The one part that has a file name, or is called `file`, is the body.
async fn open_form(bytes: Bytes, boundary: String, options: &mut Options) -> Result<ingest::Body> {
    let mut form = multer::Multipart::new(futures_util::stream::iter([Ok::<_, Infallible>(bytes)]), boundary);
    let mut file = None;
    while let Some(field) = form.next_field().await.map_err(broken_form)? {
        let name = field.name().unwrap_or_default().to_owned();
        if field.file_name().is_none() && name != "file" {
            options.set(&name, field.text().await.map_err(broken_form)?.into())?;
        } else if file.replace(ingest::Body { bytes: field.bytes().await.map_err(broken_form)? }).is_some() {
            return Err(Error::invalid("several_files", "the form has more than one file; send one a request"));
        }
    }
    Ok(file.unwrap_or_default())
}

fn broken_form(error: multer::Error) -> Error {
    Error::new(Kind::Malformed, "malformed_form", format!("the multipart form cannot be read: {error}"))
}
