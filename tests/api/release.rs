//! Each release leaves a database of each engine in tests/releases, with the replies that it gave. Every later one must
//! open them and give the same. A release's files are never changed; tests/releases/write.py makes them.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::database::{Database, on_both_engines};
use crate::harness::{Server, WAIT, column, eventually};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases");

/// Another class of CPU rounds f32 sums differently, and a recursion carries that along.
const ROUNDING: f64 = 1e-3;
/// This model has a past-only covariate, whose future comes from the prior of the release that opens it.
const WITH_PAST_COVARIATE: (&str, f64) = ("/v1/models/lagged-shops/forecast", 0.02);

on_both_engines!(
    the_first_releases_automatic_models_serve_by_the_prior_until_they_are_renewed,
    the_first_releases_schedules_and_queue_are_carried_over,
);

#[test]
fn each_releases_sqlite_file_gives_the_replies_that_it_gave() {
    releases().for_each(|release| check_replies(&Database::sqlite(), &release));
}

#[test]
#[ignore = "needs LAGCAST_TEST_POSTGRES"]
fn each_releases_postgres_dump_gives_the_replies_that_it_gave() {
    releases().for_each(|release| check_replies(&Database::postgres(), &release));
}

fn releases() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
    let releases: Vec<_> = entries.filter(|path| path.join("replies.json.gz").exists()).collect();
    assert!(!releases.is_empty());
    releases.into_iter()
}

/// Fills the database, and gives the recorded replies.
fn load(database: &Database, release: &Path) -> Value {
    let unpack = |name: &str| {
        let mut bytes = Vec::new();
        flate2::read::GzDecoder::new(fs::File::open(release.join(name)).unwrap()).read_to_end(&mut bytes).unwrap();
        bytes
    };
    match database.file() {
        Some(file) => fs::write(file, unpack("sqlite.db.gz")).unwrap(),
        None => database.run(&String::from_utf8(unpack("postgres.sql.gz")).unwrap()),
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis();
    database.run(&format!("UPDATE receipts SET created_at = {now}"));
    serde_json::from_slice(&unpack("replies.json.gz")).unwrap()
}

fn check_replies(database: &Database, release: &Path) {
    let recorded = load(database, release);
    let server = database.serve();
    for part in ["receipts", "questions"] {
        recorded[part].as_array().unwrap().iter().for_each(|question| replay(&server, question));
    }
    for (name, then) in recorded["automatic"].as_object().unwrap() {
        check_automatic(&server, name, then);
    }
    recorded["later"].as_array().unwrap().iter().for_each(|question| replay(&server, question));

    // The stored table and options give the same inputs again.
    let inputs = || server.get("/v1/networks/number/weights").json(200)["inputs"].take();
    let before = inputs();
    for path in ["/v1/models/lagged-shops/train", "/v1/networks/number/train"] {
        assert_eq!(server.call("POST", path, &[WAIT], "").json(201)["version"], 2, "{path}");
    }
    assert!(before.is_array() && inputs() == before);
}

fn replay(server: &Server, question: &Value) {
    let text = |field: &str| question[field].as_str();
    let (path, headers) = (text("path").unwrap(), Vec::from_iter(text("key").map(|key| ("Idempotency-Key", key))));
    let reply = server.call(text("method").unwrap(), path, &headers, text("body").unwrap());
    let now = reply.json(question["status"].as_u64().unwrap() as u16);
    let is_computed = ["/forecast", "/anomalies", "/predict"].iter().any(|end| path.contains(end));
    let tolerance = match WITH_PAST_COVARIATE {
        (model, tolerance) if path.starts_with(model) => tolerance,
        _ if is_computed => ROUNDING,
        _ => 0.0,
    };
    assert_eq!(difference(&question["reply"], &now, tolerance), None, "{path}");
}

/// It ends up as if it had been ordered today, and what its user last ordered still shows.
fn check_automatic(server: &Server, name: &str, then: &Value) {
    let path = format!("/v1/models/{name}");
    let state = eventually(&format!("{name} is renewed"), || {
        Some(server.get(&path).json(200)).filter(|state| !warnings(state).contains(&json!("outdated_model")))
    });
    for field in ["status", "options", "error", "horizon", "floor", "cap", "backtest", "seed", "repeats"] {
        assert_eq!(difference(&then["state"][field], &state[field], 0.0), None, "{name}: {field}");
    }
    let twin = server.train(then["options"].clone());
    for (part, field) in [("forecast", "forecast"), ("backtest", "metrics")] {
        let [renewed, fresh] = [&path, &twin].map(|path| server.get(&format!("{path}/{part}")).json(200));
        assert!(!fresh[field].is_null() && renewed[field] == fresh[field], "{name}: {renewed} and {fresh}");
    }
}

fn warnings(reply: &Value) -> Vec<Value> {
    column(&reply["warnings"], "code")
}

/// A total's band is not stored. It follows from the steps' bands by the rule of the release that opens the model.
fn without_bands(totals: &Value) -> Value {
    let mut totals = totals.clone();
    for total in totals.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        total.retain(|field, _| !field.starts_with("lo_") && !field.starts_with("hi_"));
    }
    totals
}

/// The first place where `now` departs from `then`. A later release may add fields and warnings, and reword those.
fn difference(then: &Value, now: &Value, tolerance: f64) -> Option<String> {
    let agrees = match (then, now) {
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            let item = |(at, (then, now))| Some(format!("[{at}]{}", difference(then, now, tolerance)?));
            return then.iter().zip(now).enumerate().find_map(item);
        }
        (Value::Object(fields), Value::Object(_)) => {
            return fields.iter().find_map(|(field, value)| match field.as_str() {
                "warnings" => {
                    let lost = warnings(then).into_iter().find(|code| !warnings(now).contains(code))?;
                    Some(format!(".warnings lack {lost}"))
                }
                "totals" => Some(format!(".totals{}", difference(&without_bands(value), &now[field], tolerance)?)),
                _ => Some(format!(".{field}{}", difference(value, &now[field], tolerance)?)),
            });
        }
        _ => match (then.as_f64().filter(|_| then.is_f64()), now.as_f64()) {
            (Some(then), Some(now)) => (then - now).abs() <= tolerance * then.abs().max(1.0),
            _ => then == now,
        },
    };
    (!agrees).then(|| format!(" was {then} and is {now}"))
}

fn the_first_releases_automatic_models_serve_by_the_prior_until_they_are_renewed(database: &Database) {
    let recorded = load(database, &Path::new(FOLDER).join("0.1.0"));
    // No worker looks at this lane.
    database.run("UPDATE models SET lane = 99");
    let mut server = database.serve();
    let automatic = recorded["automatic"].as_object().unwrap();
    for (name, then) in automatic.iter().filter(|(_, then)| then["state"]["status"] == "ready") {
        let [state, forecast, backtest] =
            ["", "/forecast", "/backtest"].map(|part| server.get(&format!("/v1/models/{name}{part}")).json(200));
        assert!([&state, &forecast].iter().all(|reply| warnings(reply).contains(&json!("outdated_model"))), "{name}");
        assert_eq!((&state["status"], &state["version"]), (&json!("queued"), &json!(1)));
        assert!(!column(&forecast["totals"], "method").contains(&json!("automatic")), "{forecast}");
        for field in ["key", "index", "timestamp"] {
            assert_eq!(column(&forecast["forecast"], field), column(&then["forecast"]["forecast"], field), "{name}");
        }
        assert_eq!(difference(&then["backtest"], &backtest, 0.0), None, "{name}");
    }
    let values = |forecast: &Value| Value::from(column(&forecast["forecast"], "value"));
    let by_prior = server.get("/v1/models/automatic/forecast").json(200);
    assert_eq!(difference(&values(&automatic["automatic"]["forecast"]), &values(&by_prior), 0.15), None);

    server.kill();
    database.run("UPDATE jobs SET lane = 0 WHERE subject = (SELECT id FROM models WHERE name = 'automatic')");
    server.restart();
    let state = server.call("GET", "/v1/models/automatic", &[WAIT], "").json(200);
    assert_eq!((&state["status"], &state["version"], &state["warnings"]), (&json!("ready"), &json!(2), &json!([])));
}

fn the_first_releases_schedules_and_queue_are_carried_over(database: &Database) {
    load(database, &Path::new(FOLDER).join("0.1.0"));
    // As if it had been saved long ago, whatever today's date.
    database.run(
        "UPDATE models SET queued_at = queued_at - 1000000000000, lease_until = lease_until - 1000000000000,
                           retrain_at = retrain_at - 1000000000000",
    );
    let server = database.serve();
    let version = |name: &str, status| server.until(&format!("/v1/models/{name}"), status)["version"].clone();
    assert_eq!([version("interrupted", "training"), version("queued", "queued")], [Value::Null, Value::Null]);
    assert_eq!([version("interrupted-serving", "training"), version("queued-serving", "queued")], [1, 1]);
    eventually("the schedule runs", || (version("scheduled", "ready") == 2).then_some(()));
    eventually("both run here", || (server.metric("lagcast_trainings_running") == Some(2.0)).then_some(()));

    for name in ["interrupted", "interrupted-serving"] {
        server.post(&format!("/v1/models/{name}/cancel"), "").json(200);
    }
    assert_eq!([version("queued", "ready"), version("queued-serving", "ready")], [1, 2]);
    assert_eq!(server.get("/v1/models/queued-serving").json(200)["hidden"], json!([64, 64]));
    assert_eq!(version("scheduled-idle", "ready"), 1);
    server.post("/v1/series/wave/points", "[50]").json(200);
    eventually("new points set off the other", || (version("scheduled-idle", "ready") == 2).then_some(()));
}
