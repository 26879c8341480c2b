//! The formats of replies that hold rows, and their caching.

use serde_json::{Value, json};

use crate::harness::{Server, column};

/// 2024-01-01T00:00:00Z, in epoch seconds.
pub const START: i64 = 1_704_067_200;
pub const HOUR: i64 = 3600;

/// A daily cycle with a little irregular noise.
pub fn hourly_values(count: usize) -> Vec<f64> {
    let value = |t: usize| 50.0 + 10.0 * (t as f64 * std::f64::consts::TAU / 24.0).sin() + (t * t % 17) as f64 / 10.0;
    (0..count).map(value).collect()
}

/// Stores `values` from [`START`] and trains a model of the same name on them, for 12 hours.
pub fn hourly_model(server: &Server, name: &str, values: &[f64]) -> String {
    let series = json!({"name": name, "values": values, "start": "2024-01-01T00:00:00Z", "frequency": "PT1H"});
    server.post("/v1/series", series).json(201);
    server.train(json!({"series": name, "name": name, "horizon": 12}))
}

/// A model called `shops` of daily sales in January 2024, each shop with its last day.
pub fn shops_model(server: &Server, shops: &[(&str, u32)]) -> String {
    let row = |shop, day: u32| json!({"shop": shop, "timestamp": format!("2024-01-{day:02}"), "value": 10 + day % 7});
    let rows: Vec<_> = shops.iter().flat_map(|&(shop, last)| (1..=last).map(move |day| row(shop, day))).collect();
    server.post("/v1/series", json!({"name": "shops", "by": "shop", "rows": rows})).json(201);
    server.train(json!({"series": "shops", "name": "shops", "horizon": 3}))
}

pub fn encoded(pairs: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

/// CSV as the JSON rows that it stands for.
pub fn csv_rows(bytes: &[u8]) -> Value {
    let mut reader = csv::Reader::from_reader(bytes);
    let names = reader.headers().unwrap().clone();
    let cell = |text: &str| if text.is_empty() { Value::Null } else { text.parse().unwrap_or_else(|_| json!(text)) };
    reader.records().map(|record| names.iter().zip(record.unwrap().iter().map(cell)).collect::<Value>()).collect()
}

#[test]
fn json_rows_and_csv_hold_the_same_rows() {
    let server = Server::start();
    let model = hourly_model(&server, "load", &hourly_values(140));
    for (route, field) in [("forecast?history=5&level=50,99.5", "forecast"), ("backtest?", "rows")] {
        let get = |format: &str| server.get(&format!("{model}/{route}&format={format}"));
        let rows = get("rows").json(200);
        assert_eq!(get("json").json(200)[field], rows);
        assert!(get("csv").body.starts_with("\u{feff}index,timestamp,".as_bytes()));
        assert_eq!(csv_rows(&get("csv").body), rows);
        assert_eq!(get("table").text().lines().count(), 1 + rows.as_array().unwrap().len());
    }
}

#[test]
fn history_comes_first_with_the_same_fields() {
    let server = Server::start();
    let values = hourly_values(140);
    let model = hourly_model(&server, "load", &values);
    let rows = server.get(&format!("{model}/forecast?format=rows&history=2&horizon=1&level=90")).json(200);
    let past = json!({"index": 140, "timestamp": "2024-01-06T19:00:00Z", "actual": values[139],
                      "value": null, "lo_90": null, "hi_90": null});
    assert_eq!(json!(column(&rows, "index")), json!([139, 140, 141]));
    assert_eq!(rows[1], past);
    assert!(rows[2]["actual"].is_null() && rows[2]["lo_90"].as_f64() < rows[2]["value"].as_f64());
}

#[test]
fn from_and_to_are_inclusive_and_reach_into_the_past() {
    let server = Server::start();
    let model = hourly_model(&server, "load", &hourly_values(140));
    let get = |query: &str| server.get(&format!("{model}/forecast?format=rows&{query}"));
    let (from, to) = ((START + 138 * HOUR) * 1000, (START + 141 * HOUR) * 1000);
    let indices = |query: &str| json!(column(&get(query).json(200), "index"));
    assert_eq!(indices(&format!("from={from}&to={to}")), json!([139, 140, 141, 142]));
    assert_eq!(indices(&format!("from={}&to={}", from + 1, to - 1)), json!([140, 141]));
    assert_eq!(indices("from=2024-01-07T02:00:00+08:00&to=2024-01-06T21:00:00Z&history=1"), json!([140, 141, 142]));
    assert_eq!(indices("from=2031-01-01"), json!([]));
    assert_eq!(indices("from=0&to=1"), json!([]));
    assert!(get("from=yesterday").json(422)["detail"].as_str().unwrap().contains("`from`"));
    get("from=2&to=1").json(422);
}

#[test]
fn a_bound_with_no_zone_is_on_the_series_clock() {
    let series = json!({"values": hourly_values(48), "start": "2024-01-01T00:00:00+08:00", "frequency": "PT1H"});
    let rows = Server::start().post("/v1/forecast?format=rows&from=2024-01-02&to=2024-01-02", series).json(200);
    let stamps = column(&rows, "timestamp");
    assert_eq!((stamps.len(), &stamps[0]), (24, &json!("2024-01-02T00:00:00+08:00")));

    // The clocks went back the night before.
    let days =
        json!({"values": hourly_values(30), "start": "2026-10-01", "frequency": "P1D", "timezone": "America/New_York"});
    let rows = Server::start().post("/v1/forecast?format=rows&from=2026-11-02&to=2026-11-02", days).json(200);
    assert_eq!(column(&rows, "index"), [json!(33)]);
}

#[test]
fn a_backtest_cut_short_keeps_its_origins() {
    let server = Server::start();
    let model = hourly_model(&server, "load", &hourly_values(140));
    let all = server.get(&format!("{model}/backtest?format=rows")).json(200);
    let last = server.get(&format!("{model}/backtest?format=rows&from=2024-01-06T19:00:00Z")).json(200);
    assert_eq!(last, json!([all.as_array().unwrap().last()]));
    assert_eq!(last[0]["origin"], "2024-01-06T07:00:00Z");
}

#[test]
fn keys_that_end_at_different_times_are_sorted_by_time() {
    let server = Server::start();
    let model = shops_model(&server, &[("a", 21), ("b", 20), ("c", 10)]);
    let reply = server.get(&format!("{model}/forecast?horizon=2&origin=key")).json(200);
    assert_eq!(json!(column(&reply["forecast"], "index")), json!([11, 12, 21, 22, 22, 23]));
    assert_eq!(json!(column(&reply["forecast"], "key")), json!(["c", "c", "b", "a", "b", "a"]));
    assert_eq!(json!(column(&reply["totals"], "key")), json!(["a", "b", "c"]));
    let (total, number) = (&reply["totals"][2], |row: &Value, name: &str| row[name].as_f64().unwrap());
    assert!(number(total, "lo_95") <= number(total, "value") && number(total, "value") <= number(total, "hi_95"));
}

#[test]
fn keys_stay_text_in_every_format() {
    let server = Server::start();
    let keys = ["=SUM(A1:A2)", "<b>R&D</b>", "Smith, \"J\"", "red\u{1b}[31m"];
    let model = shops_model(&server, &keys.map(|key| (key, 14)));
    let get = |format, key| {
        server.get(&format!("{model}/forecast?horizon=1&{}", encoded(&[("format", format), ("key", key)])))
    };
    for key in keys {
        assert_eq!(json!(column(&get("rows", key).json(200), "key")), json!([key]));
    }
    assert_eq!(csv_rows(&get("csv", keys[0]).body)[0]["key"], "'=SUM(A1:A2)");
    assert_eq!(csv_rows(&get("csv", keys[2]).body)[0]["key"], keys[2]);
    assert!(get("svg", keys[1]).text().contains("&lt;b&gt;R&amp;D&lt;/b&gt;"));
    assert!(!get("svg", keys[3]).body.contains(&0x1b) && !get("table", keys[3]).body.contains(&0x1b));
}

#[test]
fn a_chart_is_drawn_at_any_scale() {
    let server = Server::start();
    for (offset, scale) in [(0.0, 0.0), (5.0, 0.0), (1e15, 0.1), (0.0, 1e-200), (0.0, -1e200)] {
        let values: Vec<_> = hourly_values(60).iter().map(|value| offset + scale * value).collect();
        let chart = server.post("/v1/forecast?format=svg", json!(values));
        assert!(
            chart.text().contains("<polygon") && !chart.text().contains("NaN"),
            "{offset} + {scale}: {}",
            chart.text()
        );
    }
}

#[test]
fn a_large_reply_is_streamed_whole() {
    let server = Server::start();
    let values = hourly_values(9000);
    let model = hourly_model(&server, "load", &values);
    let reply = server.get(&format!("{model}/forecast?history=9000&horizon=1"));
    assert_eq!(reply.header("transfer-encoding"), "chunked");
    let actuals: Vec<_> = values.into_iter().map(Some).chain([None]).collect();
    assert_eq!(json!(column(&reply.json(200)["forecast"], "actual")), json!(actuals));
}

#[test]
fn history_counts_towards_the_limit_on_rows() {
    let server = Server::with(&["--max-reply-rows", "100"]);
    let refusal = server.post("/v1/forecast?horizon=10&history=95", json!(hourly_values(140))).json(422);
    assert!(refusal["detail"].as_str().unwrap().contains("100 rows"), "{refusal}");
}

#[test]
fn a_poll_is_304_until_anything_behind_it_changes() {
    let server = Server::start();
    let model = hourly_model(&server, "load", &hourly_values(140));
    let path = format!("{model}/forecast");
    let mut last = server.get(&path);
    let mut expect_change = |what: &str| {
        let poll = |etag: &str| server.call("GET", &path, &[("If-None-Match", &format!("\"other\", {etag}"))], "");
        let changed = poll(last.header("etag"));
        assert!(changed.status == 200 && changed.body != last.body, "after {what}");
        let unchanged = poll(changed.header("etag"));
        assert_eq!((unchanged.status, unchanged.header("vary")), (304, "accept-encoding"));
        last = changed;
    };
    server.delete("/v1/series/load?cascade=true");
    hourly_model(&server, "load", &hourly_values(130));
    expect_change("another model took the name");
    server.post("/v1/series/load/points", json!([55]));
    expect_change("an append");
    server.call("POST", &format!("{model}/train"), &[("Prefer", "wait=30")], "");
    expect_change("training");
}

#[test]
fn one_call_says_how_it_read_and_what_it_fitted() {
    let sales = |day| if day == 9 { "-9999".to_owned() } else { format!("{},5", day % 7) };
    let file: String = (1..=28).map(|day| format!("2024-02-{day:02};{}\n", sales(day))).collect();
    let reply = Server::start().post("/v1/forecast?horizon=2&lags=3", format!("day;sales\n{file}").as_str()).json(200);
    assert_eq!((&reply["series"]["missing"], &reply["frequency"]), (&json!(1), &json!("P1D")));
    assert_eq!(reply["model"]["horizon"], 2);
    assert_eq!(json!(column(&reply["forecast"], "timestamp")), json!(["2024-02-29", "2024-03-01"]));
    let of_the_file = &reply["series"]["warnings"][0];
    assert!(of_the_file["message"].as_str().unwrap().contains("-9999"), "{of_the_file}");
    assert!(reply["warnings"].as_array().unwrap().contains(of_the_file));
}

#[test]
fn a_scenario_is_never_answered_from_the_cache_of_another() {
    let server = Server::start();
    let rows: Vec<_> = (0..120)
        .map(|t| t * t * t % 127 < 40)
        .map(|promo| json!({"promo": u8::from(promo), "value": if promo { 80 } else { 50 }}))
        .collect();
    let series = json!({"name": "promo", "rows": rows, "covariates": ["promo"]});
    server.post("/v1/series", series).json(201);
    let path = format!("{}/forecast?format=rows", server.train(json!({"series": "promo", "horizon": 1})));
    let value =
        |promo| server.post(&path, json!({"future": [{"promo": promo}]})).json(200)[0]["value"].as_f64().unwrap();
    assert!(value(1) > 70.0 && value(0) < 60.0);
    server.get(&path).json(422);
}

#[test]
fn csv_counts_the_keys_that_it_lacks_in_a_header() {
    let reply = Server::start()
        .post("/v1/forecast?format=csv&by=shop", "shop,day,units\na,2024-01-01,5\na,2024-01-02,6\nb,2024-01-02,\n");
    assert_eq!((reply.status, reply.header("lagcast-failed-keys")), (200, "1"));
}

#[test]
fn a_client_that_accepts_no_coding_of_ours_is_told_what_became_of_its_write() {
    let server = Server::start();
    server.put("/v1/series/kept", "[1, 2, 3]").json(201);
    for (codings, length) in [("identity;q=0", 4), ("br, *;q=0", 5)] {
        let reply = server.call("POST", "/v1/series/kept/points", &[("Accept-Encoding", codings)], "[4]");
        assert_eq!(reply.json(200)["length"], length);
    }
}
