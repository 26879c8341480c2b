//! Incidents over HTTP, on generated hourly traffic.

use serde_json::{Value, json};

use crate::database::{Database, on_both_engines};
use crate::harness::{Server, WAIT, column};
use crate::replies::{HOUR, START};

on_both_engines!(an_incident_outlives_a_restart_and_the_points_that_led_to_it);

fn traffic(hours: usize) -> Vec<f64> {
    let mut noise = fastrand::Rng::with_seed(1);
    let point = |hour| (100.0 + 40.0 * (hour as f64 * std::f64::consts::TAU / 24.0).sin()) * (1.0 + 0.05 * noise.f64());
    (0..hours).map(point).collect()
}

fn watched(server: &Server, values: &[f64], keep: &str) {
    server.put(&format!("/v1/series/load?start=2024-01-01T00:00:00Z&frequency=PT1H{keep}"), json!(values)).json(201);
    server.train(json!({"series": "load", "name": "load", "horizon": 12, "backtest": {"windows": 0}}));
}

fn incidents(server: &Server, query: &str) -> Value {
    server.get(&format!("/v1/models/load/incidents{query}")).json(200)["incidents"].take()
}

fn curve(server: &Server, query: &str, hours: [i64; 2]) -> Vec<f64> {
    let [start, end] = hours.map(|hour| START + hour * HOUR);
    let answer =
        server.post("/prometheus/api/v1/query_range", &*format!("query={query}&start={start}&end={end}&step=1h"));
    let pairs = answer.json(200)["data"]["result"][0]["values"].take();
    pairs.as_array().unwrap().iter().map(|pair| pair[1].as_str().unwrap().parse().unwrap()).collect()
}

#[track_caller]
fn assert_near(numbers: &[f64], usual: &[f64]) {
    let is_near = |(number, usual): (&f64, &f64)| (number / usual - 1.0).abs() < 0.12;
    assert!(numbers.len() == usual.len() && numbers.iter().zip(usual).all(is_near), "{numbers:?} for {usual:?}");
}

#[test]
fn an_outage_is_one_incident_in_both_apis_and_does_not_become_the_forecast() {
    let (server, usual) = (Server::start(), traffic(280));
    watched(&server, &usual[..240], "");
    server.post("/v1/series/load/points", json!(usual[240..250].iter().map(|value| value / 3.0).collect::<Vec<_>>()));
    let open = incidents(&server, "?open=true");
    let fields = ["start", "opened_index", "end", "direction"].map(|field| column(&open, field));
    assert_eq!(json!(fields), json!([["2024-01-11T00:00:00Z"], [241], [null], ["down"]]));

    for _ in 0..2 {
        let reply = server.get("/v1/models/load/forecast").json(200);
        assert_near(
            &Vec::from_iter(column(&reply["forecast"], "value").iter().flat_map(Value::as_f64)),
            &usual[250..262],
        );
        assert_eq!(column(&reply["warnings"], "code"), ["open_incident"]);
        assert_near(&curve(&server, "load:predicted{ml_forecast=\"yhat\"}", [240, 255]), &usual[240..256]);
        server.call("POST", "/v1/models/load/train", &[WAIT], "").json(201);
        assert_eq!(incidents(&server, "?open=true"), open);
    }

    server.post("/v1/series/load/points", json!(usual[250..]));
    let end = incidents(&server, "?open=false&limit=1")[0]["end_index"].as_i64().unwrap() - 1;
    assert!((251..262).contains(&end), "{end}");
    let flags: Vec<_> = (230..280).map(|hour| f64::from((240..end).contains(&hour))).collect();
    assert_eq!(curve(&server, "load:anomalous", [230, 279]), flags);
    assert_eq!(curve(&server, "load:anomaly_score > bool 1", [238, 249]), flags[8..20]);
}

#[test]
fn the_alert_options_are_checked_and_apply_from_the_training_that_has_them() {
    let (server, mut values) = (Server::start(), traffic(240));
    values[230] *= 3.0;
    watched(&server, &values, "");
    let train = |alert: Value| server.call("POST", "/v1/models/load/train", &[WAIT], json!({"alert": alert}));
    assert_eq!(column(&incidents(&server, ""), "opened_index"), [231]);
    train(json!({"for": "2h", "min_change": "5%"})).json(201);
    assert_eq!(incidents(&server, ""), json!([]));
    assert!(train(json!({"direction": "sideways"})).problem(422, "invalid_option").contains("alert.direction"));

    server.put("/v1/series/bare", json!(values)).json(201);
    server.post("/v1/models", json!({"series": "bare", "alert": {"for": "1h"}})).problem(422, "invalid_option");
}

#[test]
fn an_exact_counter_has_neither_anomalies_nor_incidents() {
    let (server, counter) = (Server::start(), Vec::from_iter((0..180).map(|hour| 1e5 + 7.1 * f64::from(hour))));
    watched(&server, &counter[..150], "");
    server.post("/v1/series/load/points", json!(counter[150..])).json(200);
    assert_eq!(server.get("/v1/models/load/anomalies?last=40").json(200)["anomalies"], json!([]));
    assert_eq!(incidents(&server, ""), json!([]));
}

fn an_incident_outlives_a_restart_and_the_points_that_led_to_it(database: &Database) {
    let (mut server, mut values) = (database.serve(), traffic(300));
    values[200..210].iter_mut().for_each(|value| *value /= 3.0);
    watched(&server, &values[..96], "&keep=4d");
    // In the end it is among the first points that are kept, where a fresh start could not know it.
    for part in values[96..296].chunks(20) {
        server.post("/v1/series/load/points", json!(part)).json(200);
        incidents(&server, "");
    }
    server.post("/v1/series/load/points", json!(values[296..299])).json(200);
    let before = incidents(&server, "");
    assert_eq!(column(&before, "opened"), ["2024-01-09T08:00:00Z"]);
    server.restart();
    assert_eq!(incidents(&server, ""), before);
}
