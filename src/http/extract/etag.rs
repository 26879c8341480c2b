//! ETags, and the requests that depend on them.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn};
use utoipa::{IntoParams, PartialSchema};

use crate::service::{Precondition, States};
use crate::store::Head;

/// A hash of everything that a reply depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ETag(pub u128);

impl ETag {
    /// A 304, if the client already holds this reply.
    pub(crate) fn not_modified(self, request: &HeaderMap) -> Option<Response> {
        let own = format!("{:x}", self.0);
        let is_held = tags(request, header::IF_NONE_MATCH).any(|tag| tag.trim_matches('"') == own);
        is_held.then(|| self.attach(StatusCode::NOT_MODIFIED.into_response()))
    }

    /// Weak, since the body may be compressed on its way out.
    pub(crate) fn attach(self, response: Response) -> Response {
        attach(format!("W/\"{:x}\"", self.0), response)
    }
}

/// `If-Match` and `If-None-Match`, on a request about a series.
pub(crate) struct Conditions(pub Precondition);

impl<S: Send + Sync> FromRequestParts<S> for Conditions {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        // A tag that is none of ours names no state, so an `If-Match` of it fails.
        let states = |name: HeaderName| {
            let listed = || tags(&parts.headers, name.clone());
            parts.headers.contains_key(&name).then(|| match listed().any(|tag| tag == "*") {
                true => States::Any,
                false => States::Among(listed().filter_map(head_of).collect()),
            })
        };
        Ok(Self(Precondition { must_match: states(header::IF_MATCH), must_not_match: states(header::IF_NONE_MATCH) }))
    }
}

impl IntoParams for Conditions {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let header = |(name, help): (&str, &str)| {
            let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Header);
            parameter.description(Some(help)).schema(Some(String::schema())).build()
        };
        let headers = [
            ("If-Match", "412 unless the series has this ETag"),
            ("If-None-Match", "412 if the series has this ETag; with `*`, if it exists"),
        ];
        headers.map(header).into()
    }
}

impl Conditions {
    /// A 304, if the client already holds this state of the series.
    pub(crate) fn not_modified(&self, head: Head) -> Option<Response> {
        let is_held = self.0.must_not_match.as_ref().is_some_and(|states| states.hold(Some(head)));
        is_held.then(|| tagged(Some(head), StatusCode::NOT_MODIFIED))
    }
}

/// Names the state of a series that a reply shows. The tag is strong, as `If-Match` needs.
pub(crate) fn tagged(head: Option<Head>, reply: impl IntoResponse) -> Response {
    match head {
        Some(Head { id, revision }) => attach(format!("\"{id:x}-{revision}\""), reply.into_response()),
        None => reply.into_response(),
    }
}

fn head_of(tag: &str) -> Option<Head> {
    let (id, revision) = tag.trim_matches('"').split_once('-')?;
    Some(Head { id: u64::from_str_radix(id, 16).ok()? as i64, revision: revision.parse().ok()? })
}

/// A proxy that compresses a reply makes its tag weak, so that mark is ignored.
fn tags(request: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lists = request.get_all(name).into_iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).map(|tag| tag.trim().trim_start_matches("W/"))
}

/// Lets the client keep the reply, so long as it asks before each use.
fn attach(tag: String, mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::ETAG, HeaderValue::try_from(tag).expect("hexadecimal digits"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    // A 304 has no body for the compression to see, and must name what its 200 did.
    headers.append(header::VARY, HeaderValue::from_static("accept-encoding"));
    response
}
