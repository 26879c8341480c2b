//! What a server does with data that another release wrote. The tests relabel this release's own as such.

use serde_json::{Value, json};

use crate::database::{Database, on_both_engines};
use crate::harness::{Server, WAIT, column, eventually, wave};
use crate::networks::xor;

on_both_engines!(
    a_model_of_an_earlier_method_is_renewed_from_the_options_that_serve,
    a_renewal_that_fails_says_so_and_is_not_repeated,
    what_a_later_method_made_or_queued_is_left_to_it,
    a_later_format_asks_for_an_upgrade_and_not_for_an_upload,
);

/// Moves a model's method version, in its row and in its stored form.
fn shift_method(database: &Database, name: &str, by: i8) {
    database.rewrite("models", name, |bytes| {
        let [_version, _role, 1, method, ..] = &mut bytes[..] else { panic!("not an automatic model") };
        *method = method.checked_add_signed(by).unwrap();
        // No other method's learned part can be read.
        bytes.truncate(bytes.len() - 3);
    });
    database
        .run(&format!("UPDATE models SET method = method + {by}, sought_method = method + {by} WHERE name = '{name}'"));
}

fn with_models(database: &Database, options: Value, names: &[&str]) -> Server {
    let server = database.serve();
    server.put("/v1/series/wave", json!(wave(120))).json(201);
    for name in names {
        let mut options = options.clone();
        (options["series"], options["name"]) = (json!("wave"), json!(name));
        server.train(options);
    }
    server
}

fn get(server: &Server, path: &str) -> Value {
    server.get(&format!("/v1/models/{path}")).json(200)
}

fn until_version(server: &Server, name: &str, version: i64) -> Value {
    eventually(&format!("{name} has version {version}"), || {
        Some(get(server, name)).filter(|it| it["version"] == version)
    })
}

fn warnings(reply: &Value) -> Vec<Value> {
    column(&reply["warnings"], "code")
}

fn a_model_of_an_earlier_method_is_renewed_from_the_options_that_serve(database: &Database) {
    let mut server = with_models(database, json!({"horizon": 5, "seed": 3}), &["old"]);
    let before = get(&server, "old/forecast");
    let diverging =
        json!({"horizon": 9, "activation": "linear", "trainer": {"algorithm": "batch", "learning_rate": 1000}});
    let failed = server.call("POST", "/v1/models/old/train", &[WAIT], diverging).json(201);
    assert_eq!(failed["error_code"], "diverged");
    server.kill();
    shift_method(database, "old", -1);

    server.restart();
    let state = until_version(&server, "old", 2);
    assert!(["status", "error", "options", "warnings"].iter().all(|&field| state[field] == failed[field]), "{state}");
    // From the disk, and not from the training's memory.
    server.restart();
    assert_eq!(get(&server, "old/forecast")["forecast"], before["forecast"]);
    assert_eq!(get(&server, "old")["version"], 2);
}

fn a_renewal_that_fails_says_so_and_is_not_repeated(database: &Database) {
    let mut server = with_models(database, json!({"backtest": {"windows": 8}}), &["old"]);
    server.put("/v1/series/wave", json!(wave(40))).json(200);
    server.train(json!({"series": "wave", "name": "witness"}));
    server.call("POST", "/v1/models/old/train", &[WAIT], json!({"backtest": {"horizon": 4}})).json(201);
    server.put("/v1/series/wave", json!(wave(30))).json(200);
    server.kill();
    shift_method(database, "old", -1);

    server.restart();
    let state = server.until("/v1/models/old", "failed");
    assert_eq!((&state["error_code"], &state["version"]), (&json!("backtest_too_long"), &json!(2)));
    assert_eq!(warnings(&state), ["outdated_model", "not_renewed"]);
    let forecast = get(&server, "old/forecast");
    assert_eq!(
        (warnings(&forecast), column(&forecast["totals"], "method")),
        (vec![json!("outdated_model")], vec![json!("prior")])
    );

    // A renewal of `old` would succeed now, and be queued no later than the witness's.
    server.put("/v1/series/wave", json!(wave(120))).json(200);
    server.kill();
    shift_method(database, "witness", -1);
    server.restart();
    until_version(&server, "witness", 2);
    assert_eq!(get(&server, "old")["status"], "failed");
    let state = server.call("POST", "/v1/models/old/train", &[WAIT], "").json(201);
    assert_eq!((&state["status"], &state["warnings"]), (&json!("ready"), &json!([])));
}

fn what_a_later_method_made_or_queued_is_left_to_it(database: &Database) {
    let mut server = with_models(database, json!({"retrain": "daily"}), &["made", "witness"]);
    server.train(json!({"series": "wave", "name": "queued"}));
    server.post("/v1/series/wave/points", "[50]").json(200);
    server.kill();
    shift_method(database, "made", 1);
    database.run(
        "UPDATE jobs SET repeat_at = 0 WHERE repeat_at IS NOT NULL;
         UPDATE models SET sought_method = method + 1 WHERE name = 'queued';
         INSERT INTO jobs (kind, subject, status, queued_at, lane, least_method, input)
         SELECT 'renewal', id, 'queued', 0, 0, sought_method, '{}' FROM models WHERE name = 'queued'",
    );

    server.restart();
    until_version(&server, "witness", 2);
    assert_eq!(server.metric("lagcast_trainings_queued"), Some(1.0));
    for (name, codes, method) in [("made", &["newer_model"][..], "prior"), ("queued", &[], "automatic")] {
        let (state, forecast) = (get(&server, name), get(&server, &format!("{name}/forecast")));
        assert_eq!((&state["status"], &state["version"]), (&json!("ready"), &json!(1)), "{name}");
        assert!(warnings(&state) == codes && warnings(&forecast) == codes, "{state} {forecast}");
        assert_eq!(column(&forecast["totals"], "method"), [method]);
    }
    // Its user can still take it back, as after a downgrade.
    assert_eq!(server.call("POST", "/v1/models/made/train", &[WAIT], "").json(201)["warnings"], json!([]));
}

fn a_later_format_asks_for_an_upgrade_and_not_for_an_upload(database: &Database) {
    let mut server = with_models(database, json!({"lags": 2}), &["model"]);
    server.put("/v1/series/other", "[1, 2]").json(201);
    server.call("POST", "/v1/networks", &[WAIT], xor()).json(201);
    server.kill();
    for (table, name) in [("series", "other"), ("models", "model"), ("models", "xor")] {
        database.rewrite(table, name, |bytes| bytes[0] += 1);
    }

    server.restart();
    for path in ["/v1/series/other/points", "/v1/models/model/forecast", "/v1/networks/xor/weights"] {
        let detail = server.get(path).problem(409, "newer_release");
        assert!(detail.contains("upgrade") && !detail.contains("again"), "{detail}");
    }
}
