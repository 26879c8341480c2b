use serde_json::json;

use crate::harness::{Server, WAIT, column, endless, eventually, wave};

pub fn with_wave(flags: &[&str]) -> Server {
    let server = Server::with(flags);
    server.put("/v1/series/wave", json!(wave(120))).json(201);
    server
}

#[test]
fn a_model_is_queued_polled_and_forecasts_from_appended_points() {
    let server = with_wave(&[]);
    let queued = server.post("/v1/models", json!({"series": "wave", "name": "m", "lags": 3, "horizon": 4}));
    assert_eq!((queued.status, queued.header("location"), queued.header("retry-after")), (202, "/v1/models/m", "1"));
    let state = server.call("GET", "/v1/models/m", &[WAIT], "").json(200);
    assert_eq!((&state["status"], &state["version"], &state["progress"]), (&json!("ready"), &json!(1), &json!(1.0)));
    assert_eq!(server.get("/v1/models").json(200), json!({"models": [state], "next": null}));

    let indices = || column(&server.get("/v1/models/m/forecast").json(200)["forecast"], "index");
    assert_eq!(indices(), [121, 122, 123, 124]);
    server.post("/v1/series/wave/points", "[55]").json(200);
    assert_eq!(indices(), [122, 123, 124, 125]);
}

#[test]
fn training_again_keeps_options_unless_they_are_changed_or_reset() {
    let server = with_wave(&[]);
    let model = server.train(json!({"series": "wave", "lags": 3, "horizon": 4}));
    let train = |options| server.call("POST", &format!("{model}/train"), &[WAIT], options);
    let second = train(json!({"lags": 2})).json(201);
    assert_eq!((&second["version"], &second["options"]), (&json!(2), &json!({"horizon": 4, "lags": 2})));
    assert!(train(json!({"lags": 500})).json(422)["detail"].as_str().unwrap().contains("500"));
    assert_eq!(server.get(&model).json(200), second);
    assert_eq!(train(json!({"reset": true})).json(201)["options"], json!({}));
}

#[test]
fn the_last_good_version_serves_through_a_training_and_its_cancel() {
    let server = with_wave(&[]);
    let model = server.train(json!({"series": "wave", "lags": 3}));
    let forecast = || server.get(&format!("{model}/forecast")).json(200);
    let before = forecast();
    let mut options = endless("", "");
    options.as_object_mut().unwrap().retain(|name, _| name != "series" && name != "name");
    let waited = server.call("POST", &format!("{model}/train"), &[("Prefer", "wait=1")], options);
    assert_eq!((waited.status, waited.header("preference-applied")), (202, "wait=1"));
    assert!(server.until(&model, "training")["live_loss"].is_array());
    assert_eq!(forecast(), before);

    let canceled = server.post(&format!("{model}/cancel"), "").json(200);
    assert_eq!((&canceled["status"], &canceled["version"]), (&json!("canceled"), &json!(1)));
    eventually("the training stops", || (server.metric("lagcast_trainings_running")? == 0.0).then_some(()));
    assert_eq!(forecast(), before);
}

#[test]
fn small_work_passes_huge_trainings_that_fill_every_thread() {
    let server = with_wave(&["--threads", "1"]);
    for name in ["huge", "next"] {
        server.post("/v1/models", endless("wave", name)).json(202);
    }
    server.until("/v1/models/huge", "training");
    server.train(json!({"series": "wave"}));
    server.post("/v1/forecast?lags=12&repeats=20", json!(wave(600))).json(200);
    assert_eq!(server.get("/v1/models/next").json(200)["status"], "queued");
    server.get("/v1/models/huge/forecast").problem(409, "not_trained");

    assert_eq!(server.delete("/v1/models/huge").status, 204);
    server.until("/v1/models/next", "training");
}

#[test]
fn a_bad_order_names_its_fault_and_queues_nothing() {
    let server = with_wave(&[]);
    for (options, status, word) in [
        (json!({}), 422, "series"),
        (json!({"series": "absent"}), 404, "absent"),
        (json!({"series": "wave", "lagz": 2}), 422, "lagz"),
        (json!({"series": "wave", "retrain": "soon"}), 422, "retrain"),
        (json!({"series": "wave", "hidden": [100_000, 100_000]}), 422, "weights"),
    ] {
        let problem = server.post("/v1/models", options).json(status);
        assert!(problem["detail"].as_str().unwrap().contains(word), "{problem}");
    }
    assert_eq!(server.get("/v1/models").json(200)["models"], json!([]));
}

#[test]
fn a_training_that_diverges_fails_with_its_cause() {
    let server = with_wave(&[]);
    let trainer = json!({"algorithm": "batch", "learning_rate": 1000});
    let options = json!({"series": "wave", "lags": 3, "hidden": [], "trainer": trainer});
    let state = server.call("POST", "/v1/models", &[WAIT], options).json(201);
    assert_eq!((&state["status"], &state["version"]), (&json!("failed"), &json!(null)));
    assert!(state["error"].as_str().unwrap().contains("learning_rate"), "{state}");
}

#[test]
fn names_that_prometheus_would_confuse_cannot_both_exist() {
    let server = with_wave(&[]);
    let create = |name| server.post("/v1/models", json!({"series": "wave", "name": name}));
    create("cpu-load").json(202);
    create("cpu-load").problem(409, "name_in_use");
    assert!(create("cpu.load").problem(409, "name_in_use").contains("cpu-load"));
}

#[test]
fn a_name_used_again_after_a_cascade_serves_nothing_old() {
    let server = with_wave(&[]);
    let forecast = || server.get(&format!("{}/forecast", server.train(json!({"series": "wave", "name": "m"}))));
    let old = forecast();
    assert!(server.delete("/v1/series/wave").problem(409, "series_in_use").contains("`m`"));
    assert_eq!(server.delete("/v1/series/wave?cascade=true").status, 204);
    server.get("/v1/models/m/forecast").problem(404, "not_found");

    server.put("/v1/series/wave", json!([7, 7, 7, 7])).json(201);
    let new = forecast();
    assert_eq!(new.json(200)["forecast"][0]["value"], 7.0);
    assert_ne!(new.header("etag"), old.header("etag"));
}

#[test]
fn a_retried_order_trains_once() {
    let server = with_wave(&[]);
    let send = |path, key, options| server.call("POST", path, &[WAIT, ("Idempotency-Key", key)], options).json(201);
    let [first, again] = [(); 2].map(|()| send("/v1/models", "create", json!({"series": "wave"})));
    assert_eq!(first, again);
    let train = format!("/v1/models/{}/train", first["name"].as_str().unwrap());
    assert_eq!([(); 2].map(|()| send(&train, "train", json!({}))["version"].clone()), [2, 2]);
}

#[test]
fn retrain_picks_up_new_points_after_a_restart() {
    let mut server = with_wave(&[]);
    let model = server.train(json!({"series": "wave", "retrain": "PT1S"}));
    server.restart();
    server.post("/v1/series/wave/points", "[55]").json(200);
    eventually("it is trained again", || (server.get(&model).json(200)["version"] == 2).then_some(()));
}
