use serde_json::json;

use crate::database::{Database, on_both_engines};
use crate::harness::{Server, WAIT, endless, lagcast, wave};
use crate::models::with_wave;

on_both_engines!(an_sql_error_that_is_no_outage_fails_a_training_and_is_not_retried);

fn run_sql(file: &std::path::Path, sql: &str) {
    crate::database::run_sql(&format!("sqlite://{}", file.display()), sql);
}

fn an_sql_error_that_is_no_outage_fails_a_training_and_is_not_retried(database: &Database) {
    let server = database.serve();
    server.put("/v1/series/wave", json!(wave(60))).json(201);
    // Only one value can now be stored, which is the series.
    database.run("CREATE UNIQUE INDEX fault ON blobs (part)");
    server.put("/v1/series/other", "[1]").problem(500, "internal");
    let state = server.call("POST", "/v1/models", &[WAIT], json!({"series": "wave"})).json(201);
    assert_eq!((&state["status"], &state["error_code"]), (&json!("failed"), &json!("internal")));
    assert!(state["version"].is_null() && server.log().to_lowercase().contains("unique"));
}

#[test]
fn a_kill_loses_no_model_and_interrupted_trainings_run_again() {
    let mut server = with_wave(&[]);
    let forecast = format!("{}/forecast", server.train(json!({"series": "wave"})));
    server.post("/v1/series/wave/points", "[55]").json(200);
    let before = server.get(&forecast);
    server.post("/v1/models", endless("wave", "cut")).json(202);
    server.until("/v1/models/cut", "training");

    server.restart();
    let after = server.get(&forecast);
    assert_eq!((after.json(200), after.header("etag")), (before.json(200), before.header("etag")));
    crate::harness::eventually("it runs again", || (server.metric("lagcast_trainings_running")? == 1.0).then_some(()));
}

#[cfg(unix)]
#[test]
fn sigterm_answers_those_who_wait_and_hands_back_trainings() {
    use std::io::{Read, Write};

    let mut server = with_wave(&[]);
    let body = endless("wave", "long").to_string();
    let mut waiting = server.socket();
    write!(waiting, "POST /v1/models HTTP/1.1\r\nPrefer: wait=55\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        .unwrap();
    crate::harness::eventually("it runs", || (server.metric("lagcast_trainings_running")? == 1.0).then_some(()));

    assert!(server.terminate().success());
    let mut reply = String::new();
    waiting.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 202"), "{reply}");
    assert!(server.log().contains("handed_back") && !server.database().with_extension("db-wal").exists());
    server.restart();
    server.until("/v1/models/long", "training");
}

#[test]
fn a_damaged_model_or_series_stops_nothing_else_and_can_be_replaced() {
    let mut server = with_wave(&[]);
    server.put("/v1/series/hurt", "[1, 2, 3]").json(201);
    let [hurt, whole] = ["hurt", "whole"].map(|name| server.train(json!({"series": "wave", "name": name})));
    server.kill();
    run_sql(
        &server.database(),
        "UPDATE blobs SET data = substr(data, 1, 20) WHERE owner IN
            (SELECT id FROM models WHERE name = 'hurt' UNION SELECT id FROM series WHERE name = 'hurt');
         UPDATE models SET summary = '{' WHERE name = 'hurt'",
    );

    server.restart();
    server.get(&format!("{hurt}/forecast")).problem(409, "unreadable");
    server.get("/v1/series/hurt/points").problem(409, "unreadable");
    let expected = server.get(&format!("{whole}/forecast")).json(200);
    assert_eq!(server.get("/v1/models").json(200)["models"].as_array().unwrap().len(), 2);

    server.call("POST", &format!("{hurt}/train"), &[WAIT], "").json(201);
    assert_eq!(server.get(&format!("{hurt}/forecast")).json(200)["forecast"], expected["forecast"]);
    server.put("/v1/series/hurt", "[4]").json(200);
    server.get("/v1/series/hurt/points").json(200);
}

#[test]
fn a_database_from_a_newer_release_is_left_byte_for_byte() {
    let mut server = with_wave(&[]);
    server.kill();
    run_sql(&server.database(), "UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1");
    let before = std::fs::read(server.database()).unwrap();
    let url = format!("sqlite://{}", server.database().display());
    let output = lagcast().args(["--listen", "127.0.0.1:0", "--database", &url]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("newer release"));
    assert!(std::fs::read(server.database()).unwrap() == before);
}

#[test]
fn the_health_command_follows_the_database() {
    let server = Server::start();
    let is_healthy = || lagcast().args(["health", "--listen", server.address()]).output().unwrap().status.success();
    assert!(is_healthy());
    let elsewhere = server.database().with_extension("moved");
    std::fs::rename(server.database(), &elsewhere).unwrap();
    assert!(!is_healthy());
    server.post("/v1/series", "[1]").problem(503, "database_unavailable");
    assert_eq!(server.get("/healthz").status, 200);

    std::fs::rename(&elsewhere, server.database()).unwrap();
    assert!(is_healthy());
    server.post("/v1/series", "[1]").json(201);
}
