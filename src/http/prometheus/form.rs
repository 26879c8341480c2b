//! A Prometheus request's parameters, from its query string and its form body.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequest, Request};
use jiff::Timestamp;

use super::promql::{PromQuery, Selector, bad_data, count_patterns};
use super::sample::{Asking, SampleTimes};
use crate::error::{Error, Kind, Result};
use crate::http::extract::Upload;
use crate::http::problem::Problem;
use crate::limits::Need;
use crate::service::{Service, cost};

/// Prometheus's own limit on the points of one series.
const MAX_GRID_STEPS: i64 = 11_000;
const MAX_FORM_BYTES: usize = 128 << 10;
const MAX_SELECTORS: usize = 200;
/// Compiling one can take a tenth of a second, and cannot be interrupted.
const MAX_PATTERNS: usize = 20;

/// Parameters that mean nothing here, such as `timeout`, are ignored, as Prometheus ignores those it does not know.
pub(crate) struct QueryForm(Vec<(String, String)>);

impl FromRequest<Arc<Service>> for QueryForm {
    type Rejection = Problem;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, Problem> {
        let query = request.uri().query().unwrap_or_default().to_owned();
        let body = Upload::from_request(request, service).await?.body.bytes;
        if body.len() > MAX_FORM_BYTES {
            let detail = format!("a Prometheus form may have {MAX_FORM_BYTES} bytes at most; send fewer selectors");
            return Err(Error::new(Kind::TooLarge, "body_too_large", detail).into());
        }
        Ok(Self(
            [&body, query.as_bytes()].into_iter().flat_map(|form| form_urlencoded::parse(form).into_owned()).collect(),
        ))
    }
}

impl QueryForm {
    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub(crate) fn required(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| bad_data(format!("the parameter `{name}` is missing")))
    }

    pub(crate) async fn query(&self, service: &Service) -> Result<PromQuery> {
        let text = self.required("query")?.to_owned();
        service.compute_reply(compiling(count_patterns(&text))?, move |_| PromQuery::parse(&text)).await
    }

    /// With no `match[]`, everything matches.
    pub(crate) async fn selectors(&self, service: &Service) -> Result<Vec<Selector>> {
        if self.get("match[]").is_none() {
            return Ok(vec![Selector::EVERYTHING]);
        }
        let texts: Vec<String> = self.all("match[]").map(String::from).collect();
        if texts.len() > MAX_SELECTORS {
            return Err(bad_data(format!("a request may have {MAX_SELECTORS} selectors at most")));
        }
        let need = compiling(texts.iter().map(|text| count_patterns(text)).sum())?;
        service.compute_reply(need, move |_| texts.iter().map(|text| Selector::parse(text)).collect()).await
    }

    /// How many results to give at most. Zero is no limit.
    pub(crate) fn limit(&self) -> Result<usize> {
        let limit = self.get("limit").unwrap_or("0").parse().map_err(|_| bad_data("`limit` must be a whole number"))?;
        Ok(if limit == 0 { usize::MAX } else { limit })
    }

    pub(crate) fn instant(&self) -> Result<SampleTimes> {
        let start = if self.get("time").is_some() { self.time("time")? } else { Timestamp::now().as_millisecond() };
        Ok(SampleTimes { start, step: 1, count: 1, asking: Asking::Instant })
    }

    pub(crate) fn range(&self) -> Result<SampleTimes> {
        let (start, end, text) = (self.time("start")?, self.time("end")?, self.required("step")?);
        let step = match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => promql_parser::util::parse_duration(text).ok(),
        };
        let step = step.and_then(|step| i64::try_from(step.as_millis()).ok()).filter(|&step| step > 0);
        let step =
            step.ok_or_else(|| bad_data("`step` must be a positive number of seconds, or a duration such as 5m"))?;
        if end < start {
            return Err(bad_data("`end` is before `start`"));
        }
        if (end - start) / step > MAX_GRID_STEPS {
            return Err(bad_data(format!("the range has more than {MAX_GRID_STEPS} steps; use a longer `step`")));
        }
        Ok(SampleTimes { start, step, count: ((end - start) / step + 1) as usize, asking: Asking::Range })
    }

    /// In epoch milliseconds.
    fn time(&self, name: &str) -> Result<i64> {
        let text = self.required(name)?;
        let time = match text.parse::<f64>() {
            Ok(seconds) if seconds.is_finite() => Timestamp::from_millisecond((seconds * 1000.0).round() as i64),
            _ => text.parse(),
        };
        time.map(Timestamp::as_millisecond).map_err(|_| bad_data(format!("`{name}` must be epoch seconds or RFC 3339")))
    }
}

fn compiling(patterns: usize) -> Result<Need> {
    if patterns > MAX_PATTERNS {
        return Err(bad_data(format!(
            "a request may have {MAX_PATTERNS} regular expressions at most; join them with |"
        )));
    }
    Ok(cost::compiling(patterns))
}
