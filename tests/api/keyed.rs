//! Many series in one: fallbacks, the shared network, maps and anomalies.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::harness::{Server, column};
use crate::signals::{cycle, daily, noise, noisy, numbers};

#[test]
fn odd_keys_get_labelled_forecasts_and_fail_no_other() {
    let server = Server::start();
    let mut file = "day,sku,units\n".to_owned();
    for (step, value) in noisy(28, cycle(7.0)).into_iter().enumerate() {
        writeln!(file, "2024-02-{0:02},usual,{value}\n2024-02-{0:02},flat,3\n2024-02-{0:02},empty,", step + 1).unwrap();
    }
    server.post("/v1/series?name=s&by=sku", format!("{file}2024-02-28,new,9\n").as_str()).json(201);
    for (options, method) in [(json!({"series": "s"}), "automatic"), (json!({"series": "s", "lags": 2}), "network")] {
        let reply = server.get(&format!("{}/forecast", server.train(options))).json(200);
        let method_of = |key: &str| {
            reply["totals"].as_array().unwrap().iter().find(|total| total["key"] == key).unwrap()["method"].clone()
        };
        assert_eq!(["usual", "flat", "new"].map(method_of), [method, "constant", "last_value"].map(Value::from));
        assert_eq!(column(&reply["errors"], "key"), [json!("empty")]);
    }
}

#[test]
fn keys_share_an_origin_unless_asked_and_one_that_has_ended_gets_no_rows() {
    let (server, mut file) = (Server::start(), "time,sku,units\n".to_owned());
    for (key, days) in [("live", 120), ("late", 117), ("gone", 30)] {
        for (day, value) in noisy(days, cycle(7.0)).into_iter().enumerate() {
            writeln!(file, "{},{key},{value}", 1_704_067_200 + 86_400 * day).unwrap();
        }
    }
    server.post("/v1/series?name=s&by=sku", file.as_str()).json(201);
    let model = server.train(json!({"series": "s", "horizon": 1}));
    let shared = server.get(&format!("{model}/forecast")).json(200);
    assert_eq!(numbers(&shared["forecast"], "index"), [121.0, 121.0]);
    let ended = shared["warnings"].as_array().unwrap().iter().find(|warning| warning["code"] == "keys_ended").unwrap();
    assert!(ended["message"].as_str().unwrap().contains("`gone`"));
    let own = server.get(&format!("{model}/forecast?origin=key")).json(200);
    assert_eq!(numbers(&own["forecast"], "index"), [31.0, 118.0, 121.0]);
    let backtest = server.get(&format!("{model}/backtest")).json(200);
    assert_eq!(numbers(&backtest["rows"], "index"), [117.0, 117.0, 118.0, 118.0, 119.0, 119.0, 120.0, 120.0]);
}

/// Demand arrives at random on the west edge of a map and moves one cell east at each step.
fn travelling_demand(side: usize, steps: usize) -> String {
    let mut file = "time,row,col,rides\n".to_owned();
    for row in 0..side {
        let (arrivals, jitter) = (noise(steps + side, row as u64), noise(steps * side, 100 + row as u64));
        for (step, col) in (0..steps).flat_map(|step| (0..side).map(move |col| (step, col))) {
            let rides = 50.0 + 10.0 * arrivals[step + side - col] + 3.0 * jitter[step * side + col];
            writeln!(file, "{},{row},{col},{}", 1_704_067_200 + 3600 * step, rides.round()).unwrap();
        }
    }
    file
}

#[test]
fn on_a_map_reading_the_neighbours_beats_each_cell_alone() {
    let server = Server::start();
    server.post("/v1/series?name=map&by=row,col", travelling_demand(6, 200).as_str()).json(201);
    let error = |grid: Value| {
        let backtest = json!({"windows": 10, "refit": false});
        let model = server.train(json!({"series": "map", "horizon": 2, "grid": grid, "backtest": backtest}));
        server.get(&format!("{model}/backtest")).json(200)["metrics"]["mae"].as_f64().unwrap()
    };
    let (alone, together) = (error(Value::Null), error(json!(["row", "col"])));
    assert!(together < 0.75 * alone, "{together} against {alone}");
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let file = travelling_demand(4, 150);
    let rows = |threads| {
        Server::with(&["--threads", threads]).post("/v1/forecast?by=row,col&grid=row,col", file.as_str()).json(200)["forecast"].clone()
    };
    assert_eq!(rows("1"), rows("3"));
}

#[test]
fn an_appended_spike_is_an_anomaly_and_its_neighbours_are_not() {
    let (server, mut values) = (Server::start(), noisy(160, cycle(7.0)));
    values[150] += 40.0;
    server.put("/v1/series/s", daily(&values[..140])).json(201);
    let model = server.train(json!({"series": "s"}));
    server.post("/v1/series/s/points", json!(values[140..])).json(200);
    let anomalies = &server.get(&format!("{model}/anomalies?last=20")).json(200)["anomalies"];
    assert_eq!((numbers(anomalies, "index"), numbers(anomalies, "actual")), (vec![151.0], vec![values[150]]));
}
