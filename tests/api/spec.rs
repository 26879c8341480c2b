use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::{Server, WAIT, wave};
use crate::networks::xor;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.yaml");

/// The method, the path and the query options of each operation that the server documents.
pub fn operations(server: &Server) -> Vec<(String, String, BTreeSet<String>)> {
    let spec: Value = yaml_serde::from_str(&server.get("/openapi.yaml").text()).unwrap();
    let mut operations = Vec::new();
    for (path, item) in spec["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let resolved = parameters.map(|one| one["$ref"].as_str().map_or(one, |to| spec.pointer(&to[1..]).unwrap()));
            let names = resolved.filter(|one| one["in"] == "query").map(|one| one["name"].as_str().unwrap().to_owned());
            operations.push((method.to_uppercase(), path.clone(), names.collect()));
        }
    }
    operations
}

#[test]
fn the_committed_spec_is_the_one_that_is_served() {
    let served = Server::start().get("/openapi.yaml").text();
    if std::env::var_os("UPDATE_SPEC").is_some() {
        std::fs::write(FILE, &served).unwrap();
    }
    let committed = std::fs::read_to_string(FILE).unwrap();
    assert!(committed.lines().eq(served.lines()), "openapi.yaml is out of date; run UPDATE_SPEC=1 cargo test spec");

    let spec: Value = yaml_serde::from_str(&served).unwrap();
    for reference in served.lines().filter_map(|line| line.split_once("$ref: '#")) {
        assert!(spec.pointer(reference.1.trim_end_matches('\'')).is_some(), "nothing at {}", reference.1);
    }
}

/// A route that is sent an unknown option lists those that it asked for.
#[test]
fn each_route_takes_the_options_that_the_spec_gives_it() {
    let server = Server::start();
    let rows: Vec<_> = wave(60).into_iter().map(|value| json!({"v": value, "x": value.round()})).collect();
    server.put("/v1/series/xor?value=v&covariates=x", json!(rows)).json(201);
    server.train(json!({"series": "xor", "name": "xor", "lags": 2}));
    server.call("POST", "/v1/networks", &[WAIT], xor()).json(201);

    let mut differences = Vec::new();
    for (method, path, documented) in operations(&server).into_iter().filter(|(_, path, _)| path.starts_with("/v1/")) {
        let (query, body) = match (&*method, &*path) {
            ("POST", "/v1/models") => ("&series=xor", ""),
            ("POST", "/v1/models/{name}/forecast") => ("", r#"{"future": [{"x": 1}]}"#),
            ("POST", "/v1/series/{name}/points") => ("", "[1]"),
            ("POST", "/v1/networks") => ("&target=y", "x,y\n1,2\n2,4\n3,6\n4,8\n"),
            ("POST", "/v1/networks/{name}/predict") => ("", "x,y\n0,1\n"),
            ("POST" | "PUT", path) if !path.contains("models") && !path.contains("networks") => ("", "v\n1\n2\n3\n"),
            _ => ("", ""),
        };
        let reply = server.call(&method, &format!("{}?unknown=1{query}", path.replace("{name}", "xor")), &[], body);
        let detail = reply.problem(422, "unknown_option");
        let listed = detail.rsplit_once(": ").unwrap().1.split(", ");
        // PUT's name is in its path, `future` is data, and `trainer` alone is short for `trainer.algorithm`.
        let is_option =
            |name: &&str| !["none", "future", "trainer"].contains(name) && (*name, &*method) != ("name", "PUT");
        let taken: BTreeSet<_> = listed.filter(is_option).map(String::from).collect();
        if taken != documented {
            differences
                .push(format!("{method} {path}: {:?}", taken.symmetric_difference(&documented).collect::<Vec<_>>()));
        }
    }
    assert!(differences.is_empty(), "src/http/spec is out of step:\n{}", differences.join("\n"));
}

#[test]
fn the_docs_page_is_served_from_the_binary() {
    let server = Server::with(&["--api-key", "secret"]);
    assert!(server.get("/docs").text().contains("swagger-ui"));
    let settings = server.get("/docs/swagger-initializer.js").text();
    assert!(settings.contains("/openapi.yaml") && settings.contains(r#""validatorUrl": "none""#), "{settings}");
}
