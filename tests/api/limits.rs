use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::harness::{Server, endless, eventually, wave};
use crate::models::with_wave;
use crate::series::gzip;

pub fn send(server: &Server, text: &str) -> TcpStream {
    let mut socket = server.socket();
    socket.write_all(text.as_bytes()).unwrap();
    socket
}

pub fn until_closed(mut socket: TcpStream) -> String {
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn a_body_over_the_limit_is_refused_however_it_comes() {
    let server = Server::with(&["--max-body-bytes", "1000"]);
    let large = "1\n".repeat(10_000);
    assert!(server.post("/v1/series", &*large).problem(413, "body_too_large").contains("1000"));
    assert_eq!(server.post("/v1/series", gzip(large.as_bytes())).status, 413);
    let chunked =
        format!("POST /v1/series HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{large}\r\n", large.len());
    let only_announced = "POST /v1/series HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n";
    for request in [&chunked, only_announced] {
        assert!(until_closed(send(&server, request)).starts_with("HTTP/1.1 413"));
    }
    // A client that sends everything before it reads still learns why.
    assert_eq!(server.post("/v1/series", vec![b'1'; 20 << 20]).status, 413);
}

#[test]
fn a_client_that_stalls_is_dropped_but_an_idle_one_is_kept() {
    let server = Server::with(&["--client-timeout", "1"]);
    let mut idle = send(&server, "GET /healthz HTTP/1.1\r\n\r\n");
    let half_a_body = "POST /v1/series HTTP/1.1\r\nContent-Length: 100\r\n\r\n[1,";
    let [silent, in_head, in_body] = ["", "GET /healthz HT", half_a_body].map(|text| send(&server, text));
    assert_eq!([until_closed(silent), until_closed(in_head)], ["", ""]);
    assert!(until_closed(in_body).starts_with("HTTP/1.1 408"));

    idle.write_all(b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n").unwrap();
    assert_eq!(until_closed(idle).matches("200 OK").count(), 2);
}

#[test]
fn a_full_queue_says_when_to_try_again() {
    let server = with_wave(&["--threads", "1", "--max-queued", "1"]);
    server.post("/v1/models", endless("wave", "running")).json(202);
    server.until("/v1/models/running", "training");
    server.post("/v1/models", endless("wave", "waiting")).json(202);
    let refused = server.post("/v1/models", endless("wave", "refused"));
    refused.problem(429, "queue_full");
    assert_eq!((refused.header("retry-after"), server.metric("lagcast_trainings_queued")), ("5", Some(1.0)));

    server.post("/v1/models/waiting/cancel", "").json(200);
    server.post("/v1/models", endless("wave", "refused")).json(202);
}

#[test]
fn a_one_call_forecast_stops_when_its_client_leaves() {
    let server = Server::with(&["--threads", "1"]);
    let mut options = endless("", "left");
    options["series"] = json!(null);
    options["values"] = json!(wave(120));
    let body = options.to_string();
    let socket = send(&server, &format!("POST /v1/forecast HTTP/1.1\r\nContent-Length: {}\r\n\r\n{body}", body.len()));
    let running = |count| (server.metric("lagcast_computations_running") == Some(count)).then_some(());
    eventually("the forecast is being computed", || running(1.0));
    drop(socket);
    eventually("its thread is free", || running(0.0));
}

#[test]
fn a_training_has_a_time_limit() {
    let server = with_wave(&["--training-timeout", "1"]);
    server.post("/v1/models", endless("wave", "long")).json(202);
    assert_eq!(server.until("/v1/models/long", "failed")["error_code"], "training_too_long");
    eventually("its threads are free", || (server.metric("lagcast_computations_running") == Some(0.0)).then_some(()));
}

#[test]
fn a_query_has_few_regular_expressions_however_they_are_spread() {
    let server = Server::start();
    let selector = |patterns: usize| format!("a%7B{}%7D", "k=~%22~x%22,".repeat(patterns));
    let query = |patterns| server.get(&format!("/prometheus/api/v1/query?query={}", selector(patterns))).status;
    assert_eq!([query(20), query(21)], [200, 400]);
    let matches = format!("match%5B%5D={}&", selector(3)).repeat(7);
    assert_eq!(server.get(&format!("/prometheus/api/v1/series?{matches}")).status, 400);
}

#[test]
fn the_reply_to_an_append_does_not_grow_with_the_columns() {
    let server = Server::start();
    let row = |day: u8| format!("2024-01-{day:02}{}\n", format!(",{day}").repeat(3000));
    let header = format!("day{}\n", (0..3000).map(|column| format!(",sensor_{column}")).collect::<String>());
    server.put("/v1/series/wide?value=*", &*format!("{header}{}{}", row(1), row(2))).json(201);
    let reply = server.post("/v1/series/wide/points", &*format!("{header}{}", row(3)));
    assert!(reply.json(200)["column_count"] == 3001 && reply.body.len() < 5000);
}

#[test]
fn an_sqlite_file_shrinks_when_series_are_deleted() {
    let server = Server::start();
    let size = || std::fs::metadata(server.database()).unwrap().len();
    server.put("/v1/series/large?gaps=zero&start=2000-01-01&frequency=PT1M", "[1]").json(201);
    server.post("/v1/series/large/points?frequency=PT1M&start=2006-01-01", "[1]").json(200);
    server.delete("/v1/series/large/points?to=2000-01-02").json(200);
    eventually("the file has grown", || (size() > 20_000_000).then_some(()));
    assert_eq!(server.delete("/v1/series/large").status, 204);
    eventually("the file has shrunk", || (size() < 10_000_000).then_some(()));
}

#[test]
fn a_retraining_on_a_much_larger_series_leaves_the_lane_of_small_ones() {
    let server = with_wave(&["--threads", "1"]);
    let trainer = json!({"algorithm": "adam", "epochs": 100, "patience": 100, "goal": 0});
    let options = json!({"series": "wave", "lags": 3, "hidden": [2], "trainer": trainer, "retrain": "PT1S"});
    server.train(options);
    server.put("/v1/series/wave", json!(wave(200_000))).json(200);
    let moved = || server.metric("lagcast_training_duration_seconds_count{outcome=\"handed_back\"}");
    eventually("it has changed lanes", moved);
}

#[test]
fn a_key_in_an_option_is_read_as_one_in_a_cell_is() {
    let server = Server::start();
    server.put("/v1/series/s?by=shop", "day,shop,v\n2024-01-01,Köln,1\n2024-01-02,Köln,2\n").json(201);
    let append = |key: &str| server.post("/v1/series/s/points", json!({"key": key, "values": [1]}));
    append(&"x".repeat(5000)).problem(422, "invalid_key");
    assert_eq!(append("Ko\u{308}ln").json(200)["keys"], 1);
}
