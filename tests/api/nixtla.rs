//! The protocol of Nixtla's client. python/tests has the client itself.

use serde_json::{Value, json};

use crate::harness::{Server, column, wave};

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn call(values: &[f64], sizes: &[usize], more: Value) -> Value {
    let mut body = json!({"series": {"y": values, "sizes": sizes}, "freq": "MS", "h": 6, "model": "timegpt-2.1"});
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    body
}

#[test]
fn a_forecast_is_that_of_the_one_call_route() {
    let (server, values) = (Server::start(), wave(60));
    let theirs = server.post("/nixtla/v2/forecast", call(&values, &[60], json!({"level": [80, 99.5]}))).json(200);
    let ours = &server.post("/v1/forecast?horizon=6&level=80,99.5", json!(values)).json(200)["forecast"];
    assert_eq!(theirs["mean"], json!(column(ours, "value")));
    assert_eq!(theirs["intervals"]["lo-80"], json!(column(ours, "lo_80")));
    assert_eq!(theirs["intervals"]["hi-99.5"], json!(column(ours, "hi_99.5")));
}

#[test]
fn a_cross_validation_is_a_models_backtest() {
    let (server, values) = (Server::start(), wave(80));
    server.put("/v1/series/wave", json!(values)).json(201);
    for refit in [true, false] {
        let model = server.train(json!({"series": "wave", "horizon": 6, "backtest": {"windows": 2, "refit": refit}}));
        let ours = &server.get(&format!("{model}/backtest")).json(200)["rows"];
        let body = call(&values, &[80], json!({"n_windows": 2, "refit": refit, "level": [95]}));
        let theirs = server.post("/nixtla/v2/cross_validation", body).json(200);
        assert_eq!(theirs["mean"], json!(column(ours, "value")));
        assert_eq!(theirs["intervals"]["hi-95"], json!(column(ours, "hi_95")));
        assert_eq!((&theirs["idxs"], &theirs["sizes"]), (&json!(Vec::from_iter(68..80)), &json!([12])));
    }
}

#[test]
fn empty_rows_at_the_end_are_a_gap_and_do_not_move_the_forecast() {
    let mut values: Vec<f64> = (0..40).map(f64::from).collect();
    values[37..].fill(f64::NAN);
    let reply = Server::start().post("/nixtla/v2/forecast", call(&values, &[40], json!({}))).json(200);
    assert!((numbers(&reply["mean"])[0] - 40.0).abs() < 0.5, "{reply}");
}

#[test]
fn what_cannot_be_answered_is_refused_with_its_cause() {
    let (server, values) = (Server::with(&["--max-keys", "2"]), wave(40));
    let with = |series: Value| json!({"series": series});
    for (route, more, status, cause) in [
        ("forecast", json!({"finetuned_model_id": "mine"}), 422, "`finetuned_model_id`"),
        ("forecast", json!({"multivariate": true}), 422, "`multivariate`"),
        ("forecast", json!({"h": 0}), 422, "`h`"),
        ("forecast", json!({"level": [100]}), 422, "`level`"),
        ("forecast", json!({"model_parameters": {"top_p": 1}}), 422, "`model_parameters`, `top_p`"),
        ("forecast", json!({"model_parameters": {"horizon": 1}}), 422, "`model_parameters`"),
        ("forecast", with(json!({"y": [1, 2], "sizes": [3]})), 422, "2 values for 3 rows"),
        ("forecast", with(json!({"y": [1, null], "sizes": [1, 1]})), 422, "series 2"),
        ("forecast", with(json!({"y": [1], "sizes": [1, 0]})), 422, "series 2"),
        ("forecast", with(json!({"y": [1, 2, 3], "sizes": [1, 1, 1]})), 413, "`num_partitions`"),
        ("forecast", with(json!({"y": [1], "sizes": [u64::MAX, 2]})), 413, "--max-points"),
        ("forecast", with(json!({"y": ["a"], "sizes": [1]})), 400, "`y`"),
        ("forecast", with(json!({"y": [1], "sizes": [1], "X": [[1]], "X_future": [[1]]})), 422, "feature 1"),
        ("forecast", with(json!({"y": [1], "sizes": [1], "start_datetime": ["May"]})), 422, "`start_datetime`"),
        ("cross_validation", json!({"n_windows": 7}), 422, "lower `n_windows`"),
        ("cross_validation", json!({"n_windows": u64::MAX, "step_size": u64::MAX}), 422, "lower `n_windows`"),
        ("online_anomaly_detection", json!({"detection_size": 40}), 422, "lower `detection_size`"),
        ("online_anomaly_detection", json!({"detection_size": 9, "step_size": 7}), 422, "unjudged"),
        ("online_anomaly_detection", json!({"threshold_method": "multivariate"}), 422, "`threshold_method`"),
        ("anomaly_detection", with(json!({"y": [1, 2], "sizes": [2]})), 422, "has 2 rows"),
        ("finetune", json!({}), 404, "no stored fine-tuning"),
    ] {
        let reply = server.post(&format!("/nixtla/v2/{route}"), call(&values, &[40], more.clone()));
        assert!(reply.status == status && reply.text().contains(cause), "{more}: {}", reply.text());
    }
}

#[test]
fn a_call_trains_so_it_needs_the_full_key() {
    let server = Server::with(&["--api-key", "full", "--read-key", "read"]);
    let status = |key: &str| {
        let headers = [("Authorization", &*format!("Bearer {key}"))];
        server.call("POST", "/nixtla/v2/forecast", &headers, call(&wave(20), &[20], json!({}))).status
    };
    assert_eq!(["wrong", "read", "full"].map(status), [401, 403, 200]);
}

#[test]
fn a_call_that_could_never_fit_in_memory_is_refused() {
    let server = Server::with(&["--memory-bytes", "20000000"]);
    let body = call(&[1.0; 2000], &[2; 1000], json!({"h": 5000, "level": [80]}));
    server.post("/nixtla/v2/forecast", body).problem(413, "over_memory_budget");
}
