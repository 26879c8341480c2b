//! What the server gives the page.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::harness::{Server, column};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn every_file_of_the_page_is_served_with_no_key_under_a_strict_policy() {
    let server = Server::with(&["--api-key", "write-0123456789abcdef"]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/page");
    for file in files_in(&folder).into_iter().filter(|file| !file.ends_with("types.d.ts")) {
        let name = file.strip_prefix(&folder).unwrap().to_str().unwrap().replace('\\', "/");
        let reply = server.get(&if name == "index.html" { "/".into() } else { format!("/assets/{name}") });
        assert_eq!(reply.body, fs::read(&file).unwrap(), "{name}");
        assert!(reply.header("content-security-policy").starts_with("default-src 'none'"));
    }
}

#[test]
fn a_preview_answers_as_an_upload_would_and_stores_nothing() {
    let (server, file) = (Server::start(), "date,price,units\n2024-01-01,5,1\n2024-01-02,4,2\n2024-01-03,5,4\n");
    server.post("/v1/preview", file).problem(422, "ambiguous_value");
    let mut previewed = server.post("/v1/preview?value=units", file).json(200);
    assert_eq!(server.get("/v1/series").json(200)["series"], json!([]));
    previewed["name"] = json!("sales");
    assert_eq!(previewed, server.put("/v1/series/sales?value=units", file).json(201));
}

#[test]
fn the_countries_with_holidays_are_listed_by_code() {
    let listed = Server::start().get("/v1/holidays").json(200);
    let codes: Vec<_> = listed["countries"].as_array().unwrap().iter().map(|code| code.as_str().unwrap()).collect();
    assert!(codes.len() > 200 && codes.contains(&"DE"));
    assert!(codes.iter().all(|code| code.len() == 2 && code.bytes().all(|letter| letter.is_ascii_uppercase())));
}

#[test]
fn the_stored_plan_follows_the_points_only_when_asked_for() {
    let (server, file) =
        (Server::start(), "date,price,units\n2024-01-01,5,1\n2024-01-02,4,2\n2024-01-03,3,\n2024-01-04,2,\n");
    server.put("/v1/series/tea?value=units&covariates=price", file).json(201);
    for (query, prices) in [("", json!([4.0])), ("&ahead=1", json!([4.0, 3.0])), ("&ahead=9", json!([4.0, 3.0, 2.0]))] {
        let points = server.get(&format!("/v1/series/tea/points?last=1{query}")).json(200)["points"].take();
        assert_eq!(json!(column(&json!(column(&points, "covariates")), "price")), prices);
        assert!(column(&points, "value")[1..].iter().all(|value| value.is_null()));
    }
}
