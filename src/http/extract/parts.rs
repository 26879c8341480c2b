//! A request's name, options, body and idempotency key.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::http::{Method, Uri};
use xxhash_rust::xxh3::Xxh3Default;

use super::upload::Upload;
use crate::error::{Error, Kind, Result};
use crate::http::problem::Problem;
use crate::ingest;
use crate::options::Options;
use crate::service::{NAME_RULE, Service, Ticket, cost, is_name};

const LONGEST_IDEMPOTENCY_KEY: usize = 255;

/// The `{name}` of the path.
pub(crate) struct Name(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Name {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        match Path::<String>::from_request_parts(parts, state).await {
            Ok(Path(name)) if is_name(&name) => Ok(Self(name)),
            _ => {
                // To be created under such a name is a mistake in the request; to be looked for is merely in vain.
                let kind = if parts.method == Method::PUT { Kind::Invalid } else { Kind::NotFound };
                Err(Error::new(kind, "invalid_name", format!("the name in the path must be {NAME_RULE}")))
            }
        }
    }
}

/// The options in the query string.
pub(crate) struct Params(pub Options);

impl Params {
    fn of(uri: &Uri) -> Result<Options> {
        let query = uri.query().unwrap_or_default();
        if !query.contains("token") {
            return Options::from_query(query);
        }
        // The key is no option, and must not reach a message or a stored model.
        let pairs: Vec<_> = query.split('&').filter(|pair| pair.split('=').next() != Some("token")).collect();
        Options::from_query(&pairs.join("&"))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Params {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Self::of(&parts.uri).map(Self)
    }
}

/// A body, with the options of the query string and of a multipart form's text fields.
pub(crate) struct Input {
    pub options: Options,
    pub upload: Upload,
}

impl FromRequest<Arc<Service>> for Input {
    type Rejection = Problem;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, Problem> {
        let mut options = Params::of(request.uri())?;
        let upload = Upload::receive(request, service, &mut options).await?;
        Ok(Self { options, upload })
    }
}

impl Input {
    /// For a body that is empty or a JSON object of further options.
    pub(crate) async fn into_options(self, service: &Service) -> Result<Options> {
        let Self { mut options, mut upload } = self;
        let body = upload.take_body();
        let read = service.compute_growing(cost::reading(&body), move |limits, _| {
            ingest::read_options(&body, &mut options, limits).map(|()| options)
        });
        Ok(read.await?.0)
    }
}

/// The `Idempotency-Key` header, with the method and path that it was sent to.
pub(crate) struct Retry(Option<(String, String)>);

impl<S: Send + Sync> FromRequestParts<S> for Retry {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let Some(key) = parts.headers.get("idempotency-key") else { return Ok(Self(None)) };
        let Some(key) = key.to_str().ok().filter(|key| (1..=LONGEST_IDEMPOTENCY_KEY).contains(&key.len())) else {
            let detail = format!("`Idempotency-Key` must be 1 to {LONGEST_IDEMPOTENCY_KEY} ASCII characters");
            return Err(Error::invalid("invalid_header", detail));
        };
        Ok(Self(Some((key.to_owned(), format!("{} {}", parts.method, parts.uri.path())))))
    }
}

impl Retry {
    pub(crate) async fn ticket(self, input: &Input, service: &Service) -> Result<Option<Ticket>> {
        let Some((key, target)) = self.0 else { return Ok(None) };
        let (head, body) = (serde_json::to_vec(&(target, &input.options)), input.upload.body.bytes.clone());
        let hash = service.compute(cost::pass_over(body.len() / 8), move |_| {
            let mut fingerprint = Xxh3Default::new();
            fingerprint.update(&head.map_err(Error::internal)?);
            fingerprint.update(&body);
            Ok(fingerprint.digest() as i64)
        });
        Ok(Some(Ticket { key, fingerprint: hash.await? }))
    }
}
