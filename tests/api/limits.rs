use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::harness::{Server, endless, eventually, wave};
use crate::models::with_wave;
use crate::series::gzip;

fn send(server: &Server, text: &str) -> TcpStream {
    let mut socket = server.socket();
    socket.write_all(text.as_bytes()).unwrap();
    socket
}

fn until_closed(mut socket: TcpStream) -> String {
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
fn small_requests_pass_an_upload_that_holds_the_whole_budget() {
    let server = Server::with(&["--upload-bytes", "300000"]);
    let head = "POST /v1/series HTTP/1.1\r\nConnection: close\r\nContent-Length: 400000\r\n\r\n";
    let mut large = send(&server, &(head.to_owned() + &"1\n".repeat(199_999)));
    let holds_the_budget = || server.metric("lagcast_upload_bytes").unwrap() >= 300_000.0;
    eventually("the large upload holds the budget", || holds_the_budget().then_some(()));
    server.post("/v1/series", "[1, 2, 3]").json(201);
    assert!(holds_the_budget(), "the small upload passed only once the large one had timed out");
    large.write_all(b"2\n").unwrap();
    assert!(until_closed(large).starts_with("HTTP/1.1 201"));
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
