//! A write never stores what its sender did not mean.

use serde_json::{Value, json};

use crate::harness::{Server, column};
use crate::series::values;

fn day(nth: usize) -> String {
    (jiff::civil::date(2024, 1, 1) + jiff::Span::new().days(nth as i64)).to_string()
}

fn points(server: &Server, path: &str) -> Value {
    server.get(&format!("/v1/series/{path}")).json(200)["points"].take()
}

fn range_reply(labels: Value, first: usize, samples: &[u32]) -> Value {
    let pairs: Vec<_> =
        (first..).zip(samples).map(|(at, n)| json!([1_767_225_600 + 300 * at, n.to_string()])).collect();
    json!({"status": "success", "data": {"resultType": "matrix", "result": [{"metric": labels, "values": pairs}]}})
}

#[test]
fn an_appended_blank_flag_is_off_in_the_forecast() {
    let (server, mut random) = (Server::start(), fastrand::Rng::with_seed(1));
    let row = |nth: usize, is_on: bool| format!("{},{}\n", day(nth), if is_on { "300,1" } else { "100," });
    let rows: String = (0..200).map(|nth| row(nth, nth == 199 || random.u8(..5) == 0)).collect();
    server.put("/v1/series/s?value=units&covariates=promo", &*format!("date,units,promo\n{rows}")).json(201);
    let model = server.train(json!({"series": "s", "horizon": 1}));
    (200..210).for_each(|nth| drop(server.post("/v1/series/s/points", &*row(nth, false)).json(200)));
    server.post("/v1/series/s/points", &*format!("{},,\n", day(210))).json(200);
    let value = server.get(&format!("{model}/forecast")).json(200)["forecast"][0]["value"].as_f64().unwrap();
    assert!((value - 100.0).abs() < 5.0, "{value}");
}

#[test]
fn a_mean_and_the_place_of_a_null_outlast_a_restart() {
    let mut server = Server::start();
    let rows = "time,v\n2024-01-01 09:10,1\n2024-01-02 08:30,10\n2024-01-02 12:30,20\n";
    server.put("/v1/series/s?frequency=daily&duplicates=mean", rows).json(201);
    server.post("/v1/series/s/points", "[null]").json(200);
    server.restart();
    server.post("/v1/series/s/points", "2024-01-02 20:00,90\n").json(200);
    server.post("/v1/series/s/points", "[16]").json(200);
    assert_eq!(values(&server, "s"), json!([1.0, 40.0, null, 16.0]));
}

#[test]
fn an_append_is_cleaned_of_a_mistyped_year_and_a_covariates_placeholder() {
    let server = Server::start();
    let rows: String = (0..50).map(|nth| format!("{},a,{},{}\n", day(nth), 100 + nth % 7, 10 + nth % 5)).collect();
    server.put("/v1/series/s?by=shop&value=n&covariates=temp", &*format!("date,shop,n,temp\n{rows}")).json(201);
    server.post("/v1/series/s/points", "2025-02-20,a,5,10\n").problem(422, "stray_stamp");
    let info = server.post("/v1/series/s/points", "2024-02-20,a,5,-9999\n").json(200);
    assert_eq!((&info["length"], &info["warnings"][0]["code"]), (&json!(51), &json!("placeholder")));
    assert_eq!(points(&server, "s/points?last=1")[0]["covariates"], json!({"temp": null}));
}

#[test]
fn another_services_samples_are_refused_unless_they_are_keys() {
    let server = Server::start();
    let (api, billing) = (json!({"service": "api"}), json!({"service": "billing"}));
    for path in ["one", "keyed?by=service"] {
        server.put(&format!("/v1/series/{path}"), range_reply(api.clone(), 0, &[500, 501])).json(201);
    }
    for other in [billing.clone(), json!({}), json!({"service": "api", "zone": "b"})] {
        server.post("/v1/series/one/points", range_reply(other, 1, &[2, 3])).problem(422, "other_labels");
    }
    server.post("/v1/series/one/points", range_reply(api, 2, &[502])).json(200);
    server.post("/v1/series/one/points?by=none", range_reply(billing.clone(), 3, &[503])).json(200);
    assert_eq!(values(&server, "one"), json!([500.0, 501.0, 502.0, 503.0]));
    server.post("/v1/series/keyed/points", range_reply(billing, 1, &[2, 3])).json(200);
    assert_eq!(values(&server, "keyed"), json!([500.0, 501.0, 2.0, 3.0]));
}

#[test]
fn keys_whose_labels_only_join_alike_stay_apart() {
    let server = Server::start();
    server.put("/v1/series/s?by=a,b", "date,a,b,v\n2024-01-01,x/y,z,1\n2024-01-02,x/y,z,2\n").json(201);
    server.post("/v1/series/s/points", "2024-01-02,x,y/z,7\n").json(200);
    server.post("/v1/series/s/points", "2024-01-03,x,y/z,8\n2024-01-03,x/y,z,3\n").json(200);
    assert_eq!(values(&server, "s"), json!([1.0, 2.0, 3.0, 7.0, 8.0]));
    assert_eq!(column(&points(&server, "s/points?last=1"), "key"), ["x/y/z", r"x/y\/z"]);
}

#[test]
fn a_conditional_write_needs_the_state_that_it_names() {
    let server = Server::start();
    let call = |method, path: &str, header, body| server.call(method, &format!("/v1/series/s{path}"), &[header], body);
    call("PUT", "", ("If-Match", "*"), "[9]").problem(412, "precondition_failed");
    let created = call("PUT", "", ("If-None-Match", "*"), "[1, 2]");
    let first = created.header("etag");
    assert_eq!((created.status, server.get("/v1/series/s").header("etag")), (201, first));
    assert_eq!(
        [
            call("GET", "", ("If-None-Match", first), "").status,
            call("GET", "/points", ("If-None-Match", first), "").status
        ],
        [304; 2]
    );

    let appended = call("POST", "/points", ("If-Match", first), "[3]");
    let second = appended.header("etag");
    for header in [("If-Match", first), ("If-Match", "\"stale\""), ("If-None-Match", "*"), ("If-None-Match", second)] {
        for (method, path, body) in
            [("PUT", "", "[9]"), ("POST", "/points", "[9]"), ("DELETE", "/points?from=2", ""), ("DELETE", "", "")]
        {
            call(method, path, header, body).problem(412, "precondition_failed");
        }
    }
    assert_eq!(values(&server, "s"), json!([1.0, 2.0, 3.0]));
    let either = format!("\"other\", {second}");
    assert_eq!(call("DELETE", "", ("If-Match", &either), "").status, 204);
    server.put("/v1/series/s", "[1, 2]").json(201);
    call("PUT", "", ("If-Match", first), "[9]").problem(412, "precondition_failed");
}

#[test]
fn of_writers_that_name_one_state_only_one_succeeds() {
    let server = Server::start();
    let created = server.put("/v1/series/s", "[0]");
    let write = || server.call("PUT", "/v1/series/s", &[("If-Match", created.header("etag"))], "[1]").status;
    let mut statuses = std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(write)).map(|it| it.join().unwrap()));
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 412, 412, 412]);
}

#[test]
fn points_and_keys_are_deleted_for_good_and_models_follow() {
    let mut server = Server::start();
    let rows: String = (0..40).flat_map(|nth| ["a", "b"].map(|sku| format!("{},{sku},{nth}\n", day(nth)))).collect();
    server.put("/v1/series/s?by=sku", &*format!("date,sku,v\n{rows}")).json(201);
    let model = server.train(json!({"series": "s", "horizon": 1}));
    server.delete("/v1/series/s/points").problem(422, "missing_option");
    server.delete("/v1/series/s/points?key=c").problem(404, "unknown_key");
    server.delete("/v1/series/s/points?from=2020-01-01").problem(422, "no_values");
    assert_eq!(server.delete("/v1/series/s/points?key=a").json(200)["keys"], 1);
    assert_eq!(server.delete(&format!("/v1/series/s/points?from={}", day(30))).json(200)["end"], day(29));
    server.delete(&format!("/v1/series/s/points?key=b&to={}", day(1))).json(200);
    server.restart();
    assert_eq!(values(&server, "s"), Value::from_iter((2..30).map(f64::from)));
    let forecast = server.get(&format!("{model}/forecast")).json(200)["forecast"].take();
    assert_eq!((column(&forecast, "key"), column(&forecast, "timestamp")), (vec![json!("b")], vec![json!(day(30))]));
}

#[test]
fn under_keep_a_series_outlives_its_limit_in_a_database_that_stops_growing() {
    let mut server = Server::with(&["--max-points", "2000"]);
    let batch = |nth: u32| Value::from_iter((1_000 * nth..1_000 * (nth + 1)).map(|step| f64::from(step) + 0.5));
    let info = server.put("/v1/series/s?start=2024-01-01T00:00:00Z&frequency=PT1M&keep=1000m", batch(0)).json(201);
    assert_eq!(info["read"]["keep"], "PT1000M");
    let size_after = |server: &mut Server, batches: std::ops::Range<u32>| {
        batches.for_each(|nth| drop(server.post("/v1/series/s/points", batch(nth)).json(200)));
        // A clean end empties the write-ahead log.
        #[cfg(unix)]
        server.terminate();
        let size = std::fs::metadata(server.database()).unwrap().len();
        server.restart();
        size
    };
    let (early, late) = (size_after(&mut server, 1..30), size_after(&mut server, 30..130));
    assert!(late < early + 100_000, "800 kB of points grew it from {early} to {late} bytes");
    assert_eq!(values(&server, "s"), batch(129));
}
