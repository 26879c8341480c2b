//! The one budget of memory: what can never fit is refused, and what can waits its turn.

use std::io::{Read, Write};

use serde_json::json;

use crate::harness::{Server, endless, eventually, wave};
use crate::limits::{send, until_closed};
use crate::series::gzip;

fn with_megabytes(megabytes: usize, flags: &[&str]) -> Server {
    Server::with(&[&["--memory-bytes", &format!("{megabytes}000000"), "--threads", "2"], flags].concat())
}

fn until_metric(server: &Server, name: &str, holds: impl Fn(f64) -> bool) {
    eventually(name, || server.metric(&format!("lagcast_{name}")).filter(|&value| holds(value)));
}

fn keyed(keys: usize) -> String {
    let row = |at: usize| format!("{},k{},{}\n", 1_704_067_200 + at % 12 * 3600, at / 12, 5 + at * 7 % 11);
    "time,k,v\n".to_owned() + &(0..12 * keys).map(row).collect::<String>()
}

/// A series of this many minutes, nearly all of them a gap.
fn put_long(server: &Server, name: &str, minutes: u64) -> crate::harness::Reply {
    let rows = [0, 1, minutes].map(|minute| json!({"time": 1_704_067_200 + 60 * minute, "v": 1}));
    server.put(&format!("/v1/series/{name}?frequency=PT1M"), json!(rows))
}

#[test]
fn what_can_never_fit_is_refused_with_the_figure_and_the_flag() {
    let server = with_megabytes(40, &[]);
    server.put("/v1/series/keys?by=k", &*keyed(50)).json(201);
    let model = server.train(json!({"series": "keys", "backtest": {"windows": 0}}));
    let network = json!({"series": "keys", "lags": 3, "hidden": [500, 500], "trainer": "adam"});
    let refusals = [
        put_long(&server, "gap", 5_000_000),
        server.post("/v1/series/keys/points?frequency=PT1H", "time,k,v\n2500-01-01T00:00:00Z,k1,1\n"),
        server.post("/v1/series", gzip(&b"1\n".repeat(1_000_000))),
        server.post("/v1/series", gzip(&vec![b','; 10 << 20])),
        server.post("/v1/series", vec![b'1'; 35_000_000]),
        server.post("/v1/models", network),
        server.get(&format!("{model}/forecast?horizon=10000&level=50,60,70,80,90")),
    ];
    for (index, refusal) in refusals.iter().enumerate() {
        assert_eq!(refusal.status, 413, "{index}: {}", refusal.text());
        let detail = refusal.problem(413, "over_memory_budget");
        assert!(detail.contains("30 MB") && detail.contains("--memory-bytes"), "{detail}");
    }
    until_metric(&server, "memory_held_bytes", |held| held == 0.0);
}

#[test]
fn a_small_body_that_grows_is_given_what_it_needs() {
    let server = with_megabytes(40, &[]);
    assert_eq!(put_long(&server, "gap", 900_000).json(201)["points"], 900_001);
    assert_eq!(server.post("/v1/series", gzip(&b"1\n".repeat(100_000))).json(201)["points"], 100_000);
}

#[test]
fn series_that_do_not_fit_together_are_read_again_and_one_that_fits_is_not() {
    let server = with_megabytes(40, &[]);
    let last =
        |name: &str| server.get(&format!("/v1/series/{name}/points?last=1")).json(200)["points"][0]["index"].take();
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    names.iter().for_each(|name| drop(put_long(&server, name, 900_000).json(201)));
    assert!(names.iter().all(|name| last(name) == 900_001));
    let loads = server.metric("lagcast_registry_loads_total").unwrap();
    assert!(loads > 0.0 && server.metric("lagcast_registry_bytes").unwrap() < 40e6);
    for count in 1..=3 {
        server.post("/v1/series/g/points", "[1]").json(200);
        assert_eq!(last("g"), 900_001 + count);
    }
    assert_eq!(server.metric("lagcast_registry_loads_total"), Some(loads));
}

#[test]
fn a_slow_upload_holds_only_what_it_has_sent() {
    let server = with_megabytes(40, &[]);
    let rows = "1.5\n".repeat(50_000);
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{rows}\r\n", rows.len());
    let [mut first, _second] = [chunked, format!("Content-Length: 25000000\r\n\r\n{rows}")]
        .map(|rest| send(&server, &format!("POST /v1/series HTTP/1.1\r\nConnection: close\r\n{rest}")));
    until_metric(&server, "memory_held_bytes", |held| held == 400_000.0);
    put_long(&server, "large", 900_000).json(201);
    first.write_all(b"0\r\n\r\n").unwrap();
    assert!(until_closed(first).starts_with("HTTP/1.1 201"));
}

#[test]
fn an_unread_reply_holds_its_memory_until_others_need_it() {
    let server = with_megabytes(100, &["--client-timeout", "4"]);
    server.put("/v1/series/keys?by=k", &*keyed(400)).json(201);
    server.train(json!({"series": "keys", "name": "m", "lags": 1, "hidden": [], "backtest": {"windows": 0}}));
    let path = "/prometheus/api/v1/query_range?query=m:actual&start=1704067200&end=1704107200&step=4";
    let mut unread = send(&server, &format!("GET {path} HTTP/1.1\r\n\r\n"));
    unread.read_exact(&mut [0; 12]).unwrap();
    assert!(server.metric("lagcast_memory_held_bytes").unwrap() > 60e6);

    let mut waiting = send(&server, &format!("GET {path} HTTP/1.1\r\n\r\n"));
    until_metric(&server, "memory_waiting", |waiting| waiting == 1.0);
    server.post("/v1/series", json!(wave(100))).json(201);
    let mut status = [0; 12];
    waiting.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    drop(waiting);
    until_metric(&server, "memory_held_bytes", |held| held == 0.0);
}

#[test]
fn a_training_waits_for_the_memory_of_another() {
    let server = with_megabytes(40, &[]);
    server.put("/v1/series/wave", json!(wave(120))).json(201);
    for name in ["first", "second"] {
        let mut options = endless("wave", name);
        (options["hidden"], options["repeats"]) = (json!([480, 480]), json!(1));
        server.post("/v1/models", options).json(202);
        until_metric(&server, "computations_running", |running| running == 1.0);
    }
    until_metric(&server, "memory_waiting", |waiting| waiting == 1.0);
    server.post("/v1/models/first/cancel", "").json(200);
    until_metric(&server, "memory_waiting", |waiting| waiting == 0.0);
    until_metric(&server, "computations_running", |running| running == 1.0);
}

#[test]
fn an_append_is_charged_for_what_it_adds_and_a_series_cannot_outgrow_its_loading() {
    let server = with_megabytes(40, &[]);
    put_long(&server, "s", 900_000).json(201);
    let padded = format!("v\n{}", format!("1{}\n", " ".repeat(100)).repeat(30_000));
    assert_eq!(server.post("/v1/series/s/points", &*padded).json(200)["points"], 930_001);
    let far = json!([{"time": 1_704_067_200 + 60 * 1_800_000, "v": 1}]);
    server.post("/v1/series/s/points?frequency=PT1M", far).problem(413, "over_memory_budget");
}
