//! Replies in Prometheus's own shapes.

use std::io::Write;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::sample::SampleTimes;
use crate::error::{Error, Kind, Result};
use crate::http::{problem, respond};
use crate::render::{Content, open_object};
use crate::service::public_detail;

/// As in Prometheus's HTTP API.
#[derive(Serialize, ToSchema)]
#[schema(as = PrometheusSuccess)]
pub(crate) struct Success {
    status: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    // Left out while a result is streamed in its place.
    #[serde(skip_serializing_if = "Value::is_null")]
    data: Value,
}

pub(crate) fn success(data: impl Into<Value>) -> Response {
    Json(Success { status: "success", warnings: Vec::new(), data: data.into() }).into_response()
}

/// As in Prometheus's HTTP API.
#[derive(Serialize, ToSchema)]
#[schema(as = PrometheusError)]
pub(crate) struct Refusal {
    #[serde(skip)]
    code: StatusCode,
    status: &'static str,
    #[serde(rename = "errorType")]
    error_type: &'static str,
    error: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let error_type = match error.kind {
            Kind::Malformed | Kind::TooLarge => "bad_data",
            Kind::Invalid | Kind::NeedsMemory(_) | Kind::Conflict | Kind::PreconditionFailed => "execution",
            Kind::NotFound => "not_found",
            Kind::Busy | Kind::Unavailable => "unavailable",
            Kind::Canceled => "canceled",
            Kind::Internal => "internal",
        };
        Self { code: problem::status(error.kind), status: "error", error_type, error: public_detail(&error).into() }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.code, Json(self)).into_response()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResultType {
    /// The answer to an instant query.
    Vector,
    /// The answer to a range query.
    Matrix,
}

/// One series of a result.
pub(crate) struct Sampled {
    pub labels: Value,
    /// One for each of the times, and None where the series has no sample.
    pub values: Vec<Option<f64>>,
}

/// Streams the series one at a time.
pub(crate) fn result(
    shape: ResultType,
    times: SampleTimes,
    series: Vec<Sampled>,
    warnings: Vec<String>,
) -> Result<Response> {
    let (result_type, open, close) = match shape {
        ResultType::Vector => ("vector", "\"value\":", "}"),
        ResultType::Matrix => ("matrix", "\"values\":[", "]}"),
    };
    let head = [
        open_object(&Success { status: "success", warnings, data: Value::Null }, "data")?,
        open_object(&serde_json::json!({"resultType": result_type}), "result")?,
        b"[".into(),
    ];
    let samples = series.len() * times.count;
    let body = series.into_iter().enumerate().map(move |(place, Sampled { labels, values })| {
        let mut out = format!("{}{{\"metric\":{labels},{open}", if place == 0 { "" } else { "," }).into_bytes();
        let mut separator = "";
        for (time, value) in times.times().zip(values).filter_map(|(time, value)| Some((time, value?))) {
            out.extend_from_slice(std::mem::replace(&mut separator, ",").as_bytes());
            write_sample(time, value, &mut out);
        }
        out.extend_from_slice(close.as_bytes());
        out
    });
    const SMALL_SAMPLES: usize = 16_000;
    let chunks = head.into_iter().chain(body).chain([b"]}}".into()]);
    Ok(respond::json(Content::new(Box::new(chunks), samples <= SMALL_SAMPLES)))
}

pub(crate) fn scalar(time: i64, value: f64) -> Response {
    let mut sample = Vec::new();
    write_sample(time, value, &mut sample);
    let sample: Value = serde_json::from_slice(&sample).expect("a sample is JSON");
    success(serde_json::json!({"resultType": "scalar", "result": sample}))
}

/// `[1704067200.5,"2"]`: seconds, and the number as text.
fn write_sample(time_ms: i64, value: f64, out: &mut Vec<u8>) {
    out.push(b'[');
    if time_ms % 1000 == 0 {
        out.extend_from_slice(itoa::Buffer::new().format(time_ms / 1000).as_bytes());
    } else {
        write!(out, "{}", time_ms as f64 / 1000.0).expect("a vector takes any string");
    }
    let mut digits = zmij::Buffer::new();
    for part in [",\"", number_text(value, &mut digits), "\"]"] {
        out.extend_from_slice(part.as_bytes());
    }
}

pub(super) fn number_text(value: f64, digits: &mut zmij::Buffer) -> &str {
    match value {
        f64::INFINITY => "+Inf",
        f64::NEG_INFINITY => "-Inf",
        _ => digits.format(value).trim_end_matches(".0"),
    }
}
