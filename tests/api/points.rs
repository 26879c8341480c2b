//! Which number a row's `value` is, and what it keeps within.

use serde_json::{Value, json};

use crate::harness::Server;
use crate::signals::{assert_within, forecast, mean, noise, numbers};

#[test]
fn counts_get_their_mean_and_other_values_their_median() {
    let server = Server::start();
    let skewed: Vec<f64> = noise(400, 1).into_iter().map(|noise| 100.0 * noise.exp()).collect();
    let counts: Vec<f64> = skewed.iter().map(|value| value.round()).collect();
    let values = |body: &[f64], point: &str| {
        numbers(&forecast(&server, &format!("horizon=10&point={point}"), json!(body))["forecast"], "value")
    };
    // The distribution's median is 100, and its mean 165.
    assert_within(&[mean(values(&counts, "median"))], 75.0, 125.0);
    assert_within(&[mean(values(&counts, "mean"))], 130.0, 200.0);
    assert_eq!(values(&counts, "auto"), values(&counts, "mean"));
    assert_eq!(values(&skewed, "auto"), values(&skewed, "median"));
}

#[test]
fn a_per_cent_stops_at_100_unless_it_has_passed_it_or_is_told_not_to() {
    let mut server = Server::start();
    let mut highest = |first: usize, cap: Value| {
        let rows: String = (0..10).map(|day| format!("2026-11-1{day},{}%\n", first + 5 * day)).collect();
        assert!(server.put("/v1/series/s", format!("time,cpu\n{rows}").as_str()).status < 300);
        let model = server.train(json!({"series": "s", "horizon": 20, "cap": cap}));
        server.restart();
        numbers(&server.get(&format!("{model}/forecast")).json(200)["forecast"], "hi_95")[19]
    };
    assert_eq!(highest(50, Value::Null), 100.0);
    assert!(highest(50, json!("none")) > 120.0 && highest(70, Value::Null) > 120.0);
}
