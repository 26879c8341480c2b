//! What a Prometheus gets from `/prometheus/federate`.

use serde_json::{Value, json};

use super::stand_in::now;
use crate::harness::Server;

const DAY: i64 = 86_400;

fn samples(server: &Server, selector: &str) -> Vec<(String, f64)> {
    let query: String = form_urlencoded::Serializer::new(String::new()).append_pair("match[]", selector).finish();
    let reply = server.get(&format!("/prometheus/federate?{query}"));
    assert_eq!((reply.status, reply.header("content-type")), (200, "text/plain; version=0.0.4; charset=utf-8"));
    let sample = |line: &str| line.rsplit_once(' ').map(|(name, value)| (name.to_owned(), value.parse().unwrap()));
    reply.text().lines().filter(|line| !line.starts_with('#')).flat_map(sample).collect()
}

/// A model of rows that end at `last`, `step` seconds apart.
fn model(
    server: &Server,
    keys: &[&str],
    (last, step): (i64, i64),
    value: impl Fn(usize, i64) -> f64,
    threshold: Option<f64>,
) {
    let row =
        |key: usize, nth| json!({"shop": keys[key], "timestamp": last - (59 - nth) * step, "value": value(key, nth)});
    let rows: Vec<_> =
        (0..keys.len()).flat_map(|key| (0..60).map(move |nth| (key, nth))).map(|(key, nth)| row(key, nth)).collect();
    server.put("/v1/series/m?by=shop", json!(rows)).json(201);
    let options = json!({"series": "m", "name": "m", "horizon": 40, "threshold": threshold, "alert": {"sensitivity": u8::from(step > 1)}, "backtest": {"windows": 0}});
    server.train(options);
}

#[test]
fn yesterdays_total_is_current_until_todays_is_overdue() {
    let (server, yesterday) = (Server::start(), now() / DAY * DAY - DAY);
    let sold = |key, nth| if (key, nth) == (1, 59) { 600.0 } else { 100.0 + (nth * nth % 7) as f64 };
    model(&server, &["calm", "a\\b \"c\""], (yesterday, DAY), sold, None);
    let names = [r#"m:anomalous{key="a\\b \"c\"",shop="a\\b \"c\""}"#, r#"m:anomalous{key="calm",shop="calm"}"#];
    assert_eq!(samples(&server, "m:anomalous"), [(names[0].into(), 1.0), (names[1].into(), 0.0)]);
    assert_eq!(samples(&server, "").len(), 12, "two keys, with a point, a state, a score and three forecasts");

    let firing = |time: i64| {
        let answer = server.post("/prometheus/api/v1/query", &*format!("query=0<m:anomalous&time={time}")).json(200);
        answer["data"]["result"].as_array().unwrap().len()
    };
    assert_eq!([firing(yesterday - 1), firing(yesterday + 2 * DAY + 3600), firing(yesterday + 3 * DAY)], [0, 1, 0]);
}

#[test]
fn a_threshold_is_so_many_seconds_away_or_passed_or_out_of_sight() {
    let (server, hour) = (Server::start(), now() / 3600 * 3600);
    let used = |key, nth| [(11 + nth) as f64, (40 + nth) as f64, 20.0][key] + 0.01 * (nth * nth % 7) as f64;
    model(&server, &["filling", "full", "idle"], (hour, 3600), used, Some(90.0));
    let hours = |name| Vec::from_iter(samples(&server, name).into_iter().map(|(_, seconds)| seconds / 3600.0));
    let [filling, 0.0, f64::INFINITY] = hours("m:seconds_until_threshold")[..] else {
        panic!("{:?}", samples(&server, ""))
    };
    assert!((17.0..23.0).contains(&filling), "{filling}");
    let [earliest, latest] =
        ["m:earliest_seconds_until_threshold", "m:latest_seconds_until_threshold"].map(|name| hours(name)[0]);
    assert!(earliest <= filling && filling < latest + 0.1, "{earliest} {filling} {latest}");
    let names = server.get("/prometheus/api/v1/label/__name__/values").json(200)["data"].take();
    assert!(names.as_array().unwrap().contains(&json!("m:seconds_until_threshold")), "{names}");
}

#[test]
fn the_keys_of_a_costly_model_take_turns_to_be_forecast() {
    let (server, keys) = (Server::start(), Vec::from_iter((0..128).map(|key| format!("k{key}"))));
    let (names, last) = (Vec::from_iter(keys.iter().map(String::as_str)), now());
    model(&server, &names, (last, 1), |key, _| key as f64, None);
    let predicted = |time: i64| {
        let page = server.get(&format!("/prometheus/federate?match[]=m:predicted&time={time}")).text();
        let lines = page.lines().filter(|line| line.contains("\"yhat\""));
        lines.map(|line| line.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(predicted(last), Vec::from_iter((0..128).map(f64::from)));

    // Two new points set a new level, which only the keys whose turn it is follow.
    let rows = |time| keys.iter().map(move |key| json!({"shop": key, "timestamp": time, "value": 500}));
    server.post("/v1/series/m/points", Value::from_iter(rows(last + 1).chain(rows(last + 2)))).json(200);
    let later = predicted(last + 2);
    let standing = (0..128).filter(|&key| later[key] == key as f64).count();
    assert!(later.len() == 128 && (16..120).contains(&standing), "{later:?}");
}
