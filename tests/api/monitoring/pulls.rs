//! Series that are a query, against a stand-in whose every value is its own time.

use serde_json::{Value, json};

use super::stand_in::{Asked, Said, StandIn, failure, now};
use crate::database::Database;
use crate::harness::{Server, column, eventually};

fn services(asked: &Asked) -> Said {
    asked.matrix(
        &[json!({"__name__": "rate", "service": "api"}), json!({"__name__": "rate", "service": "web"})],
        |_, _| true,
    )
}

fn order(keep: &str) -> Value {
    json!({"query": "rate", "frequency": "PT1S", "keep": keep})
}

fn seconds(stamp: &Value) -> i64 {
    stamp.as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second()
}

fn pulling(source: &StandIn, keep: &str) -> Server {
    let server = Server::with(&["--prometheus", &source.url()]);
    server.put("/v1/series/s", order(keep)).json(201);
    server
}

fn until(server: &Server, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
    eventually(what, || Some(server.get("/v1/series/s").json(200)).filter(&holds))
}

fn until_past(server: &Server, time: i64) -> Value {
    until(server, "the series is current", |series| !series["end"].is_null() && seconds(&series["end"]) > time)
}

#[track_caller]
fn assert_whole(server: &Server, key: &str) {
    let points = server.get(&format!("/v1/series/s/points?key={key}&last=300")).json(200)["points"].take();
    let times: Vec<_> = column(&points, "timestamp").iter().map(|stamp| json!(seconds(stamp) as f64)).collect();
    assert!(!times.is_empty() && column(&points, "value") == times, "{points}");
}

#[test]
fn history_comes_in_pages_and_the_series_stays_current_through_a_restart() {
    let source = StandIn::start(services);
    let mut server = Server::with(&["--prometheus", &format!("{}/under/", source.url())]);
    let series = server.post("/v1/series?name=s", order("4h")).json(201);
    assert_eq!(
        (&series["length"], &series["missing"], &series["by"]),
        (&json!(14_400), &json!(0), &json!(["service"]))
    );
    assert_eq!((&series["query"], &series["pull"]["error"]), (&json!("rate"), &Value::Null));
    assert!(source.asked()[0].head.starts_with("POST /under/api/v1/query_range "));

    server.restart();
    let series = until_past(&server, now() + 1);
    assert_eq!((&series["length"], &series["missing"]), (&json!(14_400), &json!(0)));
    assert_whole(&server, "web");
    assert_eq!(server.metric("lagcast_trainings_queued"), Some(0.0));
}

#[test]
fn an_outage_is_shown_and_then_made_up_for() {
    let source = StandIn::start(services);
    let server = pulling(&source, "5m");
    source.answer(|_| failure("503 Service Unavailable", "unavailable", "the store is down"));
    let failed = until(&server, "a pull fails", |series| series["pull"]["error"].is_string());
    assert!(failed["pull"]["error"].as_str().unwrap().ends_with("the store is down"), "{failed}");
    eventually("steps are missed", || (server.metric("lagcast_pulls_total{outcome=\"failed\"}")? > 2.0).then_some(()));

    source.answer(services);
    assert_eq!(until_past(&server, now())["pull"]["error"], Value::Null);
    assert_whole(&server, "api");
}

#[test]
fn an_outage_longer_than_keep_starts_the_series_afresh() {
    let source = StandIn::start(services);
    let server = pulling(&source, "2s");
    let back = now() + 5;
    source.answer(move |asked| if now() < back { ("502 Bad Gateway", String::new()) } else { services(asked) });
    assert_eq!(until_past(&server, back)["points"], 4);
    assert_whole(&server, "api");
}

#[test]
fn label_sets_come_and_go_and_late_samples_are_fetched() {
    let source = StandIn::start(|asked| asked.matrix(&[], |_, _| true));
    let server = pulling(&source, "20s");
    assert_eq!(server.get("/v1/series/s").json(200)["warnings"][0]["code"], "no_samples");
    server.post("/v1/models", json!({"series": "s"})).problem(422, "no_values");

    let (old, changed) = (json!({"pod": "a"}), now());
    source.answer(move |asked| asked.matrix(std::slice::from_ref(&old), |_, time| time < now() - 3));
    until_past(&server, changed - 3);
    assert_whole(&server, "a");

    let labels = [json!({"pod": "a"}), json!({"pod": "b/1", "value": "x"}), json!({"pod": "b", "value": "1/x"})];
    source.answer(move |asked| {
        asked.matrix(&labels, |nth, time| if nth == 0 { time < changed - 12 } else { time > changed })
    });
    let series = until(&server, "the old key has gone", |series| series["keys"] == 2);
    assert_eq!((&series["by"], &series["warnings"][0]["code"]), (&json!(["pod", "value"]), &json!("new_labels")));
    ["b/1/x", "b/1/x/"].into_iter().for_each(|key| assert_whole(&server, key));
}

#[test]
fn pages_shrink_until_they_are_answered_and_steps_that_never_are_get_skipped() {
    let bad = now() - 100;
    let source = StandIn::start(move |asked| match asked.times() {
        times if times.len() > 50 => failure("422 Unprocessable Entity", "execution", "too many samples"),
        times if times.contains(&bad) => failure("422 Unprocessable Entity", "execution", "duplicate series"),
        _ => services(asked),
    });
    let server = Server::with(&["--prometheus", &source.url()]);
    let series = server.put("/v1/series/s", order("5m")).json(201);
    assert!(series["length"] == 300 && (2..=16).contains(&series["missing"].as_u64().unwrap()), "{series}");
}

#[test]
fn warnings_are_passed_on_and_histograms_are_said_to_be_left_out() {
    let reply = |time: i64| {
        let lines = json!([
            {"metric": {"value": "3", "timestamp": "x"}, "values": [[time - 1, "7"], [time, "8"]]},
            {"metric": {"value": "4", "timestamp": "x"}, "values": [[time - 1, "1"], [time, "+Inf"]]},
            {"metric": {"value": "5"}, "histograms": [[time, {"count": "1", "sum": "2"}]]},
        ]);
        json!({"status": "success", "warnings": ["partial response"], "data": {"resultType": "matrix", "result": lines}})
    };
    let source = StandIn::start(move |asked| ("200 OK", reply(*asked.times().last().unwrap()).to_string()));
    let server = pulling(&source, "1m");
    for series in [server.get("/v1/series/s").json(200), server.put("/v1/series/up", reply(1_700_000_000)).json(201)] {
        assert_eq!(column(&series["warnings"], "code")[..2], ["prometheus", "native_histograms"], "{series}");
        assert_eq!(series["keys"], 2);
    }
    server.post("/v1/series/up/points", reply(1_700_000_002)).json(200);
    assert_eq!(column(&server.get("/v1/series/up/points?key=3").json(200)["points"], "value"), [7.0, 8.0, 7.0, 8.0]);
}

#[test]
fn credentials_go_only_to_the_operators_address_and_are_never_shown() {
    let (source, elsewhere) = (StandIn::start(services), StandIn::start(services));
    let flags = ["--prometheus", &source.url(), "--log", "debug", "LAGCAST_PROMETHEUS_TOKEN=sesame"];
    let server = Server::with(&flags);
    server.put("/v1/series/s", order("1m")).json(201);
    assert!(source.asked().iter().all(|asked| asked.head.contains("authorization: Bearer sesame")));
    server.put(&format!("/v1/series/t?prometheus={}", elsewhere.url()), order("1m")).problem(422, "unknown_option");

    let moved = format!("307 Temporary Redirect\r\nLocation: {}/api/v1/query_range", elsewhere.url()).leak();
    for (status, advice) in [(&*moved, "redirect"), ("401 Unauthorized", "LAGCAST_PROMETHEUS_TOKEN")] {
        source.answer(move |asked| failure(status, "bad_data", &asked.head));
        let series = until(&server, advice, |series| series["pull"]["error"].to_string().contains(advice));
        let refusal = server.put("/v1/series/t", order("1m")).problem(503, "prometheus_unavailable");
        for text in [series.to_string(), refusal, server.log()] {
            assert!(!text.contains("sesame") && !text.contains(&source.address), "{text}");
        }
    }
    assert!(elsewhere.asked().is_empty());
}

#[test]
fn a_wrong_order_is_refused_and_leaves_the_series_as_it_was() {
    let detail = Server::start().put("/v1/series/s", order("1m")).problem(422, "no_prometheus");
    assert!(detail.contains("--prometheus"));
    let source = StandIn::start(services);
    let server = pulling(&source, "1m");
    server.put("/v1/series/s", json!({"query": "up", "keep": "1h"})).problem(422, "missing_option");
    server.put("/v1/series/s", json!({"query": "up", "keep": "9y", "frequency": "P1M"})).problem(422, "invalid_option");
    server.put("/v1/series/t", order("365d")).problem(413, "too_large");
    source.answer(|_| failure("400 Bad Request", "bad_data", "parse error"));
    assert!(server.put("/v1/series/t", order("2m")).problem(422, "query_refused").contains("parse error"));

    let again = server.put("/v1/series/s", order("1m"));
    assert!(again.status < 300 && again.json(again.status)["length"] == 60, "the same order changes nothing");
    server.put("/v1/series/column?by=query", json!([{"query": "a", "n": 1}, {"query": "b", "n": 2}])).json(201);
}

#[test]
fn an_upload_or_a_deletion_ends_the_pulls() {
    let source = StandIn::start(services);
    let server = pulling(&source, "1m");
    server.put("/v1/series/gone", json!({"query": "gone", "frequency": "PT1S", "keep": "1m"})).json(201);
    server.put("/v1/series/clock", json!({"query": "clock", "frequency": "PT1S", "keep": "1m"})).json(201);
    let longer = json!({"query": "clock", "frequency": "PT1S", "keep": "2m"});
    server.put("/v1/series/clock", longer).problem(409, "would_lose_points");
    assert_eq!(server.delete("/v1/series/gone").status, 204);
    assert!(server.put("/v1/series/s", json!([1, 2, 3])).json(200).get("query").is_none());

    let is_clock = |asked: &Asked| asked.body.starts_with("query=clock&");
    eventually("only the third is pulled", || source.asked().iter().rev().take(4).all(is_clock).then_some(()));
    assert_eq!(server.get("/v1/series/s").json(200)["points"], 3);
}

#[test]
#[ignore = "needs LAGCAST_TEST_POSTGRES"]
fn replicas_pull_each_step_once_and_one_takes_over_from_another() {
    let (source, database) = (StandIn::start(services), Database::postgres());
    let [mut first, second] = [(); 2].map(|()| database.serve_with(&["--prometheus", &source.url()]));
    first.put("/v1/series/s", order("5m")).json(201);
    until_past(&second, now() + 4);
    // The first request tried the query.
    let ends: Vec<_> = source.asked()[1..].iter().map(|asked| asked.times().pop()).collect();
    assert!(ends.is_sorted_by(|a, b| a < b), "{ends:?}");
    first.kill();
    until_past(&second, now());
    assert_whole(&second, "api");
}
