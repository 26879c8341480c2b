//! Who may do what: keys, and the checks that keep other web sites away from a server that has none.

use std::net::IpAddr;
use std::time::Duration;

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use crate::error::{Error, Result};
use crate::http::problem::Problem;

const EXPOSED_HEADERS: [&str; 7] = [
    "etag",
    "location",
    "retry-after",
    "preference-applied",
    "x-request-id",
    "lagcast-warnings",
    "lagcast-failed-keys",
];

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Access")]
pub(crate) struct Access {
    /// The key for full access
    #[arg(long, env = "LAGCAST_API_KEY", hide_env_values = true)]
    api_key: Option<String>,
    /// A key for what only reads: GET, scenario forecasts, predictions and Prometheus queries
    #[arg(long, env = "LAGCAST_READ_KEY", hide_env_values = true)]
    read_key: Option<String>,
    /// Web origins whose pages may call the API, such as https://app.example.com; with a key, also *
    #[arg(long, env = "LAGCAST_CORS_ORIGINS", alias = "cors-origin", value_delimiter = ',', value_parser = parse_origin)]
    cors_origins: Vec<HeaderValue>,
}

/// What a route needs, or a key grants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Right {
    None,
    Read,
    Write,
}

impl Right {
    /// `route` is the pattern that matched. A route that is not named here needs a key.
    pub(crate) fn needed(method: &Method, route: &str) -> Self {
        let reads = matches!(*method, Method::GET | Method::HEAD);
        let is_public = matches!(route, "/" | "/healthz" | "/readyz" | "/openapi.yaml" | "/docs")
            || route.starts_with("/assets/")
            || route.starts_with("/docs/");
        let only_asks = matches!(route, "/v1/models/{name}/forecast" | "/v1/networks/{name}/predict")
            || route.starts_with("/prometheus/");
        match (is_public, reads || only_asks) {
            (true, _) => Self::None,
            (false, true) => Self::Read,
            (false, false) => Self::Write,
        }
    }
}

impl Access {
    /// Refuses settings that would leave the data open.
    pub(crate) fn validate(&self, listens_on: IpAddr) -> Result<()> {
        let keys = || self.api_key.iter().chain(&self.read_key);
        let fault = if keys().any(|key| key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            "a key must be printable ASCII with no spaces, and not empty"
        } else if self.has_keys() && self.api_key == self.read_key {
            "--read-key must differ from --api-key"
        } else if !self.has_keys() && !listens_on.to_canonical().is_loopback() {
            "other machines could reach this address, so it needs a key: set --api-key or LAGCAST_API_KEY"
        } else if !self.has_keys() && self.allows_any_origin() {
            "--cors-origins * would let any web site use this server, so it needs a key: set --api-key"
        } else {
            return Ok(());
        };
        Err(Error::invalid("invalid_option", fault))
    }

    pub(crate) fn cors(&self) -> Option<CorsLayer> {
        self.cors_origins.first()?;
        let layer = CorsLayer::new()
            .allow_origin(if self.allows_any_origin() { AllowOrigin::any() } else { self.cors_origins.clone().into() })
            .allow_methods([Method::GET, Method::POST, Method::PUT, Method::DELETE])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(EXPOSED_HEADERS.map(HeaderName::from_static));
        Some(layer.max_age(Duration::from_secs(3600)))
    }

    /// The reply to a request that may not go on.
    pub(super) fn refusal(&self, request: &Request, needed: Right) -> Option<Response> {
        let headers = request.headers();
        let forbidden = |code, detail| Some(Problem::new(StatusCode::FORBIDDEN, code, detail).into_response());
        // A web site can point its own name at 127.0.0.1, and is then of the same origin as this server.
        if !self.has_keys() && !headers.get(header::HOST).is_none_or(is_local) {
            return forbidden("foreign_host", "with no key set, this server answers only as localhost; set --api-key");
        }
        // A browser adds Basic credentials by itself, so they are no proof that the page may ask.
        let basic = credentials(headers, "Basic");
        if (!self.has_keys() || basic.is_some()) && !self.trusts_origin(headers) {
            return forbidden("foreign_origin", "this request comes from another web site; list it in --cors-origins");
        }
        if !self.has_keys() || needed == Right::None {
            return None;
        }
        match self.granted(request, basic) {
            granted if granted >= needed => None,
            Right::Read => forbidden("read_only", "the read key cannot change or train anything; use the API key"),
            _ => Some(challenge(headers)),
        }
    }

    fn granted(&self, request: &Request, basic: Option<&str>) -> Right {
        let is =
            |key: &Option<String>, given: &[u8]| key.as_ref().is_some_and(|key| key.as_bytes().ct_eq(given).into());
        let right = |given: &[u8]| match (is(&self.api_key, given), is(&self.read_key, given)) {
            (true, _) => Right::Write,
            (_, true) => Right::Read,
            _ => Right::None,
        };
        if let Some(key) = credentials(request.headers(), "Bearer") {
            return right(key.as_bytes());
        }
        if let Some(pair) = basic.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok()) {
            // The key is the password or, as `curl -u KEY:` sends it, the user.
            return pair.splitn(2, |&byte| byte == b':').map(right).max().unwrap_or(Right::None);
        }
        // URLs end up in histories and logs, so the full key does not work in one.
        let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        // A `+` in a pasted key reads as a space, which no key has.
        let token = query.find(|(name, _)| name == "token").map(|(_, token)| token.replace(' ', "+"));
        if token.is_some_and(|token| is(&self.read_key, token.as_bytes())) { Right::Read } else { Right::None }
    }

    fn trusts_origin(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = headers.get(header::ORIGIN) else { return true };
        let host = origin.to_str().ok().and_then(|origin| origin.split_once("://")).map(|(_, host)| host);
        let is_own = host.zip(headers.get(header::HOST)).is_some_and(|(origin, own)| origin == own);
        is_own || self.cors_origins.contains(origin)
    }

    fn has_keys(&self) -> bool {
        self.api_key.is_some() || self.read_key.is_some()
    }

    fn allows_any_origin(&self) -> bool {
        self.cors_origins.iter().any(|origin| origin == "*")
    }
}

fn credentials<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, credentials) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
}

fn challenge(headers: &HeaderMap) -> Response {
    let detail =
        "send a valid key as `Authorization: Bearer KEY` or as a Basic password; only the read key works in `?token=`";
    let mut response = Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail).into_response();
    response.headers_mut().append(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    // Spreadsheets wait for this challenge, but it would make a browser put its own dialog over a script's page.
    if !headers.contains_key("x-requested-with") && headers.get("sec-fetch-dest").is_none_or(|dest| dest != "empty") {
        response.headers_mut().append(header::WWW_AUTHENTICATE, HeaderValue::from_static(r#"Basic realm="lagcast""#));
    }
    response
}

fn is_local(host: &HeaderValue) -> bool {
    let Ok(authority) = Authority::try_from(host.as_bytes()) else { return false };
    let host = authority.host();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host.rsplit('.').next().is_some_and(|top| top.eq_ignore_ascii_case("localhost")),
    }
}

fn parse_origin(text: &str) -> Result<HeaderValue, &'static str> {
    let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
    let is_origin =
        origin == "*" || origin.split_once("://").is_some_and(|(_, host)| host.parse::<Authority>().is_ok());
    origin.parse().ok().filter(|_| is_origin).ok_or("an origin is a scheme and a host, such as https://app.example.com")
}
