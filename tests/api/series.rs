use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::harness::{Server, column, wave};

const SALES: &str = "week,units\n2024-01-01,120\n2024-01-08,131\n2024-01-15,\n2024-01-22,140\n";

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn values(server: &Server, name: &str) -> Value {
    column(&server.get(&format!("/v1/series/{name}/points")).json(200)["points"], "value").into()
}

#[test]
fn a_series_is_stored_read_replaced_and_deleted() {
    let server = Server::start();
    let created = server.post("/v1/series?name=sales", SALES);
    assert_eq!(created.header("location"), "/v1/series/sales");
    let mut info = created.json(201);
    let preview = info["read"].as_object_mut().unwrap().remove("preview").unwrap();
    assert_eq!(preview["columns"][1], json!({"name": "units", "role": "value", "guess": null}));
    assert_eq!((&info["length"], &info["missing"], &info["frequency"]), (&json!(4), &json!(1), &json!("P1W")));
    assert_eq!(server.get("/v1/series/sales").json(200), info);
    let points = server.get("/v1/series/sales/points").json(200);
    assert_eq!(points["points"][2], json!({"index": 3, "timestamp": "2024-01-15", "value": null}));

    server.post("/v1/series?name=sales", "[1, 2]").problem(409, "name_in_use");
    assert_eq!(server.put("/v1/series/sales", "[1, 2]").json(200)["length"], 2);
    assert_eq!(values(&server, "sales"), json!([1.0, 2.0]));
    assert_eq!(server.delete("/v1/series/sales").status, 204);
    server.get("/v1/series/sales/points").problem(404, "not_found");
}

#[test]
fn an_append_adds_and_corrects_and_a_bad_one_changes_nothing() {
    let server = Server::start();
    server.put("/v1/series/sales", SALES).json(201);
    assert_eq!(server.post("/v1/series/sales/points", json!({"values": [150]})).json(200)["end"], "2024-01-29");
    assert_eq!(server.post("/v1/series/sales/points", "week,units\n2024-01-15,135\n").json(200)["missing"], 0);
    server.post("/v1/series/sales/points?colour=red", "[1]").problem(422, "unknown_option");
    assert_eq!(values(&server, "sales"), json!([120.0, 131.0, 135.0, 140.0, 150.0]));
}

#[test]
fn appends_from_many_clients_are_all_kept_through_compactions() {
    let mut server = Server::start();
    server.put("/v1/series/log", "[0]").json(201);
    std::thread::scope(|scope| {
        for client in 0..4 {
            let server = &server;
            scope.spawn(move || {
                (1..=50).for_each(|n| drop(server.post("/v1/series/log/points", json!([50 * client + n])).json(200)))
            });
        }
    });
    let before = values(&server, "log");
    server.restart();
    assert_eq!(values(&server, "log"), before);
    let mut kept: Vec<_> = before.as_array().unwrap().iter().map(|value| value.as_f64().unwrap() as u32).collect();
    kept.sort_unstable();
    assert_eq!(kept, (0..=200).collect::<Vec<_>>());
}

#[test]
fn a_file_may_come_gzipped_or_in_a_form_with_its_options() {
    let server = Server::start();
    server.call("PUT", "/v1/series/zipped", &[("Content-Encoding", "gzip")], gzip(SALES.as_bytes())).json(201);
    let head = "--cut\r\nContent-Disposition: form-data; name=\"name\"\r\n\r\nform\r\n\
                --cut\r\nContent-Disposition: form-data; name=\"data\"; filename=\"sales.csv.gz\"\r\n\r\n";
    let form = [head.as_bytes(), &gzip(SALES.as_bytes()), b"\r\n--cut--\r\n"].concat();
    let as_form = [("Content-Type", "multipart/form-data; boundary=cut")];
    server.call("POST", "/v1/series", &as_form, form).json(201);
    for name in ["zipped", "form"] {
        assert_eq!(values(&server, name), json!([120.0, 131.0, null, 140.0]));
    }
    server.call("POST", "/v1/series", &as_form, head).problem(400, "malformed_form");
    server.call("POST", "/v1/series", &[("Content-Encoding", "br")], SALES).problem(415, "unsupported_encoding");
}

#[test]
fn a_long_reply_is_compressed_for_a_client_that_asks() {
    let server = Server::start();
    server.put("/v1/series/long", json!(wave(500))).json(201);
    let reply = server.call("GET", "/v1/series/long/points", &[("Accept-Encoding", "gzip")], "");
    let mut inflated = Vec::new();
    GzDecoder::new(&reply.body[..]).read_to_end(&mut inflated).unwrap();
    assert_eq!(inflated, server.get("/v1/series/long/points").body);
}

#[test]
fn following_next_visits_each_series_and_each_point_once() {
    let server = Server::start();
    let rows = "shop,day,sold\na,2024-01-01,1\na,2024-01-02,2\nb,2024-01-01,3\nb,2024-01-02,4\nb,2024-01-03,5\n";
    for name in ["b", "Z", "a.1", "a-1"] {
        server.put(&format!("/v1/series/{name}?by=shop"), rows).json(201);
    }
    let walk = |path: &str, list: &str, field: &str| {
        let (mut seen, mut after) = (Vec::new(), String::new());
        loop {
            let page = server.get(&format!("{path}?limit=2{after}")).json(200);
            seen.extend(column(&page[list], field));
            let Some(next) = page["next"].as_str() else { return Value::from(seen) };
            after = format!("&after={next}");
        }
    };
    assert_eq!(walk("/v1/series", "series", "name"), json!(["Z", "a-1", "a.1", "b"]));
    assert_eq!(walk("/v1/series/b/points", "points", "value"), json!([1.0, 2.0, 3.0, 4.0, 5.0]));
    let last = server.get("/v1/series/b/points?key=b&last=1").json(200);
    assert_eq!(last["points"], json!([{"key": "b", "index": 3, "timestamp": "2024-01-03", "value": 5.0}]));
}

#[test]
fn a_retry_with_the_same_idempotency_key_does_nothing_twice() {
    let mut server = Server::start();
    let upload = |server: &Server| server.call("POST", "/v1/series", &[("Idempotency-Key", "up")], "[1]").json(201);
    let first = upload(&server);
    let name = first["name"].as_str().unwrap();
    let points = format!("/v1/series/{name}/points");
    let append = |server: &Server, body| server.call("POST", &points, &[("Idempotency-Key", "add")], body);
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| append(&server, "[2]").json(200)))));

    server.restart();
    assert_eq!(upload(&server), first);
    assert_eq!(append(&server, "[2]").json(200)["length"], 2);
    append(&server, "[3]").problem(422, "idempotency_key_reused");
    assert_eq!(values(&server, name), json!([1.0, 2.0]));
}

#[test]
fn wrong_names_paths_and_methods_are_problems_too() {
    let server = Server::start();
    for name in ["a%20b", "a%2Fb", "a%00", &"n".repeat(129)] {
        server.post(&format!("/v1/series?name={name}"), "[1]").problem(422, "invalid_name");
        server.put(&format!("/v1/series/{name}"), "[1]").problem(422, "invalid_name");
        server.get(&format!("/v1/series/{name}")).problem(404, "invalid_name");
    }
    server.put("/v1/series/one", json!({"name": "other", "values": [1]})).problem(422, "conflicting_option");
    // The first is refused before its body is read, and the second after.
    let connections = ["/v2/series", "/v1/series?colour=red"].map(|path| server.post(path, "[1]"));
    assert_eq!([connections[0].header("connection"), connections[1].header("connection")], ["close", ""]);
    server.get("/v2/series").problem(404, "no_route");
    let wrong_method = server.delete("/v1/series");
    wrong_method.problem(405, "method_not_allowed");
    assert!(wrong_method.header("allow").contains("POST"));
}
