//! Generated series, and the numbers in a reply.

use std::f64::consts::TAU;

use fastrand_contrib::RngExt;
use serde_json::{Value, json};

use crate::harness::{Server, column};

/// Standard normal draws.
pub fn noise(count: usize, seed: u64) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| rng.f64_normal(0.0, 1.0)).collect()
}

/// `signal` at each step, plus standard normal noise.
pub fn noisy(count: usize, signal: impl Fn(f64) -> f64) -> Vec<f64> {
    noise(count, 1).into_iter().enumerate().map(|(step, noise)| signal(step as f64) + noise).collect()
}

/// Between 80 and 120.
pub fn cycle(period: f64) -> impl Fn(f64) -> f64 + Copy {
    move |step| 100.0 + 20.0 * (TAU * step / period).sin()
}

pub fn daily(values: &[f64]) -> Value {
    json!({"values": values, "start": "2024-01-01", "frequency": "P1D"})
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean distance of `values` from `signal`, the first being at the step `from`.
pub fn error_from(values: &[f64], from: usize, signal: impl Fn(f64) -> f64) -> f64 {
    mean(values.iter().zip(from..).map(|(value, step)| (value - signal(step as f64)).abs()))
}

pub fn numbers(rows: &Value, field: &str) -> Vec<f64> {
    column(rows, field).iter().map(|value| value.as_f64().expect("a finite number")).collect()
}

/// The reply of a forecast in one call, whose bands are checked to nest.
pub fn forecast(server: &Server, query: &str, body: Value) -> Value {
    let reply = server.post(&format!("/v1/forecast?{query}"), body).json(200);
    for row in reply["forecast"].as_array().unwrap() {
        let edges = ["lo_95", "lo_80", "value", "hi_80", "hi_95"].map(|field| row[field].as_f64().unwrap());
        assert!(edges.is_sorted(), "{row}");
    }
    reply
}

pub fn forecast_values(server: &Server, horizon: usize, body: Value) -> Vec<f64> {
    numbers(&forecast(server, &format!("horizon={horizon}"), body)["forecast"], "value")
}

#[track_caller]
pub fn assert_within(values: &[f64], low: f64, high: f64) {
    assert!(!values.is_empty() && values.iter().all(|value| (low..=high).contains(value)), "{values:?}");
}
