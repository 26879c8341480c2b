//! The one Prometheus that the operator named. Nothing in a request changes where a pull goes.
//!
//! No message holds its address or its credentials, since whoever has the read key sees a series' error.

use std::error::Error as _;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode, Url, redirect};
use serde::Deserialize;

use crate::error::{Error, Kind, Result};

const CONNECT_WITHIN: Duration = Duration::from_secs(10);
/// Under the minute for which proxies wait, since the request that creates a series asks too.
const ANSWER_WITHIN: Duration = Duration::from_secs(50);
const SHOWN_CHARS: usize = 500;

pub(crate) struct PrometheusSource {
    client: Client,
    url: Url,
}

/// Why a page did not come.
pub(super) enum PullFault {
    /// The query is wrong.
    Refused(Error),
    /// It could not be evaluated or taken in. Fewer steps may do.
    TooHeavy(Error),
    /// Asking again may do.
    Passing(Error),
}

impl From<Error> for PullFault {
    fn from(error: Error) -> Self {
        if matches!(error.kind, Kind::NeedsMemory(_)) { Self::TooHeavy(error) } else { Self::Passing(error) }
    }
}

impl PullFault {
    pub(super) fn into_error(self) -> Error {
        let (Self::Refused(error) | Self::TooHeavy(error) | Self::Passing(error)) = self;
        error
    }
}

pub(super) fn unavailable(detail: String) -> Error {
    Error::new(Kind::Unavailable, "prometheus_unavailable", detail)
}

impl PrometheusSource {
    /// Takes its credentials from the environment, since other users of a machine can read a command line.
    pub(crate) fn new(address: &str) -> Result<Self> {
        let invalid = |detail: &str| Error::invalid("invalid_option", detail);
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| invalid("--prometheus must be a URL such as http://prometheus:9090"))?;
        url.set_path(&format!("{}/api/v1/query_range", url.path().trim_end_matches('/')));

        let setting =
            |name: &str| std::env::var(format!("LAGCAST_PROMETHEUS_{name}")).ok().filter(|text| !text.is_empty());
        let authorization = match (setting("TOKEN"), setting("USER"), setting("PASSWORD")) {
            (None, None, None) => None,
            (Some(token), None, None) => Some(format!("Bearer {}", token.trim())),
            (None, Some(user), password) => {
                Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{}", password.unwrap_or_default()))))
            }
            _ => {
                return Err(invalid(
                    "set either LAGCAST_PROMETHEUS_TOKEN, or LAGCAST_PROMETHEUS_USER and its _PASSWORD",
                ));
            }
        };
        let mut headers = HeaderMap::new();
        for (name, text) in [(AUTHORIZATION.as_str(), authorization), ("x-scope-orgid", setting("TENANT"))] {
            let Some(text) = text else { continue };
            let mut value = HeaderValue::try_from(text)
                .map_err(|_| invalid("LAGCAST_PROMETHEUS_TOKEN and _TENANT must be one line of printable text"))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }

        // It fails only if there is one already.
        #[expect(deprecated, reason = "the provider that PostgreSQL's TLS has; another would need a second C library")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let client = Client::builder().redirect(redirect::Policy::none()).no_proxy().default_headers(headers);
        let client = client.user_agent(concat!("lagcast/", env!("CARGO_PKG_VERSION")));
        // Plain HTTP must work on a machine that has no authorities' certificates.
        let client = if url.scheme() == "http" { client.tls_certs_only([]) } else { client };
        let client = client.connect_timeout(CONNECT_WITHIN).timeout(ANSWER_WITHIN).build();
        Ok(Self { client: client.map_err(|cause| invalid(&format!("--prometheus: {}", root_cause(cause))))?, url })
    }

    /// The times are in milliseconds. The body is yet to be read.
    pub(super) async fn ask(&self, query: &str, [start, end, step]: [i64; 3]) -> Result<Response, PullFault> {
        let [start, end, step] = [start, end, step].map(|time| (time as f64 / 1000.0).to_string());
        let form = [("query", query), ("start", &start), ("end", &end), ("step", &step)];
        self.client.post(self.url.clone()).form(&form).send().await.map_err(broken)
    }
}

pub(super) fn broken(cause: reqwest::Error) -> PullFault {
    if cause.is_timeout() && !cause.is_connect() {
        let seconds = ANSWER_WITHIN.as_secs();
        return PullFault::TooHeavy(unavailable(format!("Prometheus did not answer within {seconds} seconds")));
    }
    PullFault::Passing(unavailable(format!("Prometheus cannot be reached: {}", root_cause(cause))))
}

fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let deepest = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    deepest.map_or_else(|| error.to_string(), ToString::to_string)
}

/// What a reply other than a success means.
pub(super) fn refusal(status: StatusCode, body: &[u8]) -> PullFault {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ErrorReply {
        error_type: String,
        error: String,
    }

    let passing = |advice: &str| PullFault::Passing(unavailable(format!("Prometheus answered {status}{advice}")));
    if status.is_redirection() {
        return passing(", a redirect, and none is followed; give --prometheus the address that it leads to");
    }
    // Such a body may repeat what was sent.
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        return passing("; check the server's LAGCAST_PROMETHEUS_TOKEN, or its _USER and _PASSWORD");
    }
    let Ok(ErrorReply { error_type, error }) = serde_json::from_slice(body) else {
        return match passing("") {
            PullFault::Passing(error) if status == StatusCode::GATEWAY_TIMEOUT => PullFault::TooHeavy(error),
            fault => fault,
        };
    };
    let detail = format!("Prometheus answered {status}: {}", error.chars().take(SHOWN_CHARS).collect::<String>());
    match error_type.as_str() {
        "bad_data" => PullFault::Refused(Error::invalid("query_refused", detail)),
        "execution" => PullFault::TooHeavy(Error::invalid("query_refused", detail)),
        "timeout" => PullFault::TooHeavy(unavailable(detail)),
        _ if status == StatusCode::UNPROCESSABLE_ENTITY => PullFault::TooHeavy(Error::invalid("query_refused", detail)),
        _ => PullFault::Passing(unavailable(detail)),
    }
}
