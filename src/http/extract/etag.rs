//! Conditional GET.

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

/// A hash of everything that a reply depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ETag(pub u128);

impl ETag {
    /// Weak, since the body may be compressed on its way out.
    fn text(self) -> String {
        format!("W/\"{:x}\"", self.0)
    }

    /// A 304, if the client already holds this reply.
    pub fn not_modified(self, request: &HeaderMap) -> Option<Response> {
        let lists = request.get_all(header::IF_NONE_MATCH).into_iter().filter_map(|list| list.to_str().ok());
        let mut held = lists.flat_map(|list| list.split(',')).map(|tag| tag.trim().trim_start_matches("W/"));
        held.any(|tag| tag == self.text().trim_start_matches("W/"))
            .then(|| self.attach(StatusCode::NOT_MODIFIED.into_response()))
    }

    /// Lets the client keep the reply, so long as it asks before each use.
    pub fn attach(self, mut response: Response) -> Response {
        let headers = response.headers_mut();
        headers.insert(header::ETAG, HeaderValue::try_from(self.text()).expect("hexadecimal digits"));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
        response
    }
}
