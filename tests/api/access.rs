use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::harness::{Server, lagcast};
use crate::spec::operations;

const KEYS: [&str; 4] = ["--api-key", "full-secret", "--read-key", "read-secret"];
const FULL: (&str, &str) = ("Authorization", "Bearer full-secret");
const READ: (&str, &str) = ("Authorization", "Bearer read-secret");

#[test]
fn every_route_that_shows_data_needs_a_key_and_the_read_key_only_reads() {
    let server = Server::with(&KEYS);
    for (method, pattern, _) in operations(&server) {
        let status = |headers: &[_]| server.call(&method, &pattern.replace("{name}", "x"), headers, "").status;
        let is_open = ["/healthz", "/readyz"].contains(&&*pattern);
        let reads =
            method == "GET" || ["}/forecast", "/predict", "/prometheus/"].iter().any(|part| pattern.contains(part));
        let wrong = [("Authorization", "Bearer full-secre")];
        assert_eq!([status(&[]) == 401, status(&wrong) == 401], [!is_open; 2], "{method} {pattern}");
        assert_eq!(status(&[READ]) == 403, !reads, "{method} {pattern}");
        assert!(![401, 403].contains(&status(&[FULL])), "{method} {pattern}");
    }
}

#[test]
fn a_key_may_be_a_basic_password_but_only_the_read_key_a_token() {
    let server = Server::with(&[&KEYS[..], &["--log", "debug"]].concat());
    for pair in ["anyone:full-secret", "full-secret:"] {
        let basic = format!("Basic {}", BASE64_STANDARD.encode(pair));
        server.call("POST", "/v1/series", &[("Authorization", &basic)], "[1]").json(201);
        // A browser would attach these credentials to another site's form.
        let forged = [("Authorization", &*basic), ("Origin", "https://elsewhere.example")];
        server.call("POST", "/v1/series", &forged, "[1]").problem(403, "foreign_origin");
    }
    server.get("/v1/series?limit=1&token=read-secret").json(200);
    server.get("/v1/series?token=full-secret").problem(401, "unauthorized");
    server.post("/v1/series?token=read-secret", "[1]").problem(403, "read_only");
    assert!(server.log().contains("/v1/series") && !server.log().contains("secret"));
}

#[test]
fn another_site_cannot_use_a_server_with_no_key() {
    let server = Server::start();
    let post = |header| server.call("POST", "/v1/series", &[header], "[1]");
    for origin in ["https://elsewhere.example", "null", "http://localhost:1"] {
        post(("Origin", origin)).problem(403, "foreign_origin");
    }
    for host in ["elsewhere.example", "localhost.elsewhere.example", "127.0.0.1.elsewhere.example:80"] {
        post(("Host", host)).problem(403, "foreign_host");
    }
    let own = server.url("");
    for header in [("Origin", &*own), ("Host", "localhost:8080"), ("Host", "[::1]:8080")] {
        post(header).json(201);
    }
}

#[test]
fn only_listed_origins_get_cors_headers_and_a_preflight_needs_no_key() {
    let server = Server::with(&[&KEYS[..], &["--cors-origins", "https://app.example/"]].concat());
    let ask = [("Access-Control-Request-Method", "POST"), ("Access-Control-Request-Headers", "authorization")];
    let preflight = server.call("OPTIONS", "/v1/series", &[("Origin", "https://app.example"), ask[0], ask[1]], "");
    assert_eq!((preflight.status, preflight.header("access-control-allow-headers")), (200, "authorization"));
    for (origin, allowed) in [("https://app.example", "https://app.example"), ("https://other.example", "")] {
        let reply = server.call("GET", "/v1/series", &[READ, ("Origin", origin)], "");
        assert_eq!(reply.header("access-control-allow-origin"), allowed);
    }
}

#[test]
fn settings_that_would_leave_the_data_open_are_refused_at_start() {
    let folder = tempfile::tempdir().unwrap();
    for flags in [
        &["--listen", "0.0.0.0:0"][..],
        &["--api-key", ""],
        &["--cors-origins", "*"],
        &["--api-key", "k", "--read-key", "k"],
    ] {
        let output = lagcast().args(flags).current_dir(&folder).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{flags:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("key"), "{flags:?}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_request_is_logged_under_its_id_and_counted_under_its_route() {
    let server = Server::start();
    let id = server.get("/v1/series/absent").header("x-request-id").to_owned();
    let line: Value = serde_json::from_str(server.log().lines().last().unwrap()).unwrap();
    assert_eq!([&line["span"]["id"], &line["status"], &line["code"]], [&json!(id), &json!(404), &json!("not_found")]);
    assert_eq!(server.call("GET", "/healthz", &[("X-Request-Id", "proxy-7")], "").header("x-request-id"), "proxy-7");
    let counted = r#"lagcast_http_requests_total{method="GET",route="/v1/series/{name}",status="404"}"#;
    assert_eq!(server.metric(counted), Some(1.0));
}
