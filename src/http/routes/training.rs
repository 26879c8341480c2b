//! What the routes of models and of networks have in common.

use std::convert::Infallible;
use std::time::Duration;

use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};

use super::paging::Page;
use crate::error::Result;
use crate::http::extract::{Input, Retry};
use crate::options::Options;
use crate::service::{Family, ModelState, Service};

/// Under the minute after which many proxies give up.
const LONGEST_WAIT_SECONDS: u64 = 55;

/// The seconds of `Prefer: wait=N` (RFC 7240), by which a preference that cannot be read is ignored.
#[derive(Clone, Copy)]
pub(crate) struct Wait(Option<u64>);

impl<S: Send + Sync> FromRequestParts<S> for Wait {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let headers = parts.headers.get_all("prefer").into_iter().filter_map(|header| header.to_str().ok());
        let mut preferences = headers.flat_map(|header| header.split([',', ';'])).filter_map(|one| one.split_once('='));
        let wait = preferences.find(|(name, _)| name.trim().eq_ignore_ascii_case("wait"));
        let seconds = wait.and_then(|(_, seconds)| seconds.trim().trim_matches('"').parse::<u64>().ok());
        Ok(Self(seconds.map(|seconds| seconds.min(LONGEST_WAIT_SECONDS))))
    }
}

/// The reply to a poll.
pub(crate) async fn poll(
    service: &Service,
    family: Family,
    name: &str,
    options: Options,
    wait: Wait,
) -> Result<Response> {
    options.finish()?;
    Ok(reply(service.model_state(family, name, wait.duration()).await?, wait))
}

/// The reply to a request that queued a training.
pub(crate) async fn started(service: &Service, family: Family, name: &str, wait: Wait) -> Result<Response> {
    let state = service.model_state(family, name, wait.duration()).await?;
    let status = if wait.0.is_some() && state.status.has_ended() { StatusCode::CREATED } else { StatusCode::ACCEPTED };
    let mut response =
        (status, [(header::LOCATION, format!("/v1/{}s/{name}", family.word()))], reply(state, wait)).into_response();
    if status == StatusCode::ACCEPTED {
        response.headers_mut().insert(header::RETRY_AFTER, 1.into());
    }
    Ok(response)
}

pub(crate) async fn train(
    service: &Service,
    family: Family,
    name: &str,
    retry: Retry,
    wait: Wait,
    input: Input,
) -> Result<Response> {
    let ticket = retry.ticket(&input, service).await?;
    service.train(family, name, input.into_options(service).await?, ticket.as_ref()).await?;
    started(service, family, name, wait).await
}

pub(crate) async fn cancel(
    service: &Service,
    family: Family,
    name: &str,
    options: Options,
) -> Result<Json<ModelState>> {
    options.finish()?;
    service.cancel(family, name).await.map(Json)
}

pub(crate) async fn delete(service: &Service, family: Family, name: &str, options: Options) -> Result<StatusCode> {
    options.finish()?;
    service.delete_model(family, name).await.map(|()| StatusCode::NO_CONTENT)
}

/// A page, and the cursor of the next.
pub(crate) async fn list(
    service: &Service,
    family: Family,
    options: Options,
) -> Result<(Vec<ModelState>, Option<String>)> {
    let page = Page::new(options)?;
    let mut states = service.list_models(family, &page.after, page.wanted()).await?;
    let next = page.cut(&mut states, |state| &state.name);
    Ok((states, next))
}

fn reply(state: ModelState, wait: Wait) -> Response {
    let retry_after = (!state.status.has_ended()).then_some((header::RETRY_AFTER, "1"));
    let applied = wait.0.map(|seconds| ("preference-applied", format!("wait={seconds}")));
    (AppendHeaders(retry_after), AppendHeaders(applied), Json(state)).into_response()
}

impl Wait {
    fn duration(self) -> Duration {
        Duration::from_secs(self.0.unwrap_or(0))
    }
}
