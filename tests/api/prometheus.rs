//! What Grafana's Prometheus data source sends.

use serde_json::{Value, json};

use crate::harness::{Server, column};
use crate::replies::{HOUR, START, encoded, hourly_model, hourly_values, shops_model};

/// Asks by GET and by form POST, which must agree.
fn ask(server: &Server, route: &str, form: &[(&str, &str)], status: u16) -> Value {
    let path = format!("/prometheus/api/v1/{route}");
    let answer = server.post(&path, encoded(form).as_str()).json(status);
    assert_eq!(server.get(&format!("{path}?{}", encoded(form))).json(status), answer);
    answer
}

/// The one series that `query` gives between two hours after [`START`], as (hour, value).
fn curve(server: &Server, query: &str, first: i64, last: i64, step: &str) -> Vec<(f64, f64)> {
    let [start, end] = [first, last].map(|hour| (START + hour * HOUR).to_string());
    let answer = ask(server, "query_range", &[("query", query), ("start", &start), ("end", &end), ("step", step)], 200);
    let [series] = &answer["data"]["result"].as_array().unwrap()[..] else { panic!("{answer}") };
    let hour = |time: &Value| (time.as_i64().unwrap() - START) as f64 / HOUR as f64;
    series["values"]
        .as_array()
        .unwrap()
        .iter()
        .map(|pair| (hour(&pair[0]), pair[1].as_str().unwrap().parse().unwrap()))
        .collect()
}

#[test]
fn save_and_test_passes() {
    let server = Server::start();
    let answer = ask(&server, "query", &[("query", "1+1"), ("time", "4.5")], 200);
    assert_eq!(answer, json!({"status": "success", "data": {"resultType": "scalar", "result": [4.5, "2"]}}));
    assert_eq!(ask(&server, "status/buildinfo", &[], 200)["data"]["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(ask(&server, "rules", &[], 200)["data"], json!({"groups": []}));
}

#[test]
fn the_forecast_fills_a_finer_grid_up_to_the_horizon() {
    let server = Server::start();
    let model = hourly_model(&server, "load", &hourly_values(140));
    let rows = server.get(&format!("{model}/forecast?format=rows")).json(200);
    for (part, field) in [("yhat", "value"), ("yhat_lower", "lo_95"), ("yhat_upper", "hi_95")] {
        let held = |half: usize| (140.0 + half as f64 / 2.0, rows[half / 2][field].as_f64().unwrap());
        let query = format!("load:predicted{{ml_forecast=\"{part}\"}}");
        assert_eq!(curve(&server, &query, 140, 200, "30m"), (0..24).map(held).collect::<Vec<_>>());
    }
}

#[test]
fn the_past_has_actuals_a_band_and_the_same_incidents_as_the_api() {
    let server = Server::start();
    let mut values = hourly_values(164);
    values[150] += 40.0;
    values[155] = f64::NAN;
    let model = hourly_model(&server, "load", &values[..140]);
    server.post("/v1/series/load/points", json!({"values": values[140..]}));

    let actuals = [153, 154, 156].map(|hour| (hour as f64, values[hour]));
    assert_eq!(curve(&server, "load:actual", 153, 156, "3600"), actuals);
    assert_eq!(curve(&server, "load:predicted{ml_forecast=\"yhat_upper\"}", 160, 167, "1h").len(), 8);
    let flags = curve(&server, "load:anomalous", 140, 170, "1h");
    let flagged: Vec<_> = flags.iter().filter(|(_, flag)| *flag == 1.0).map(|(hour, _)| *hour as usize + 1).collect();
    let listed = &server.get(&format!("{model}/incidents")).json(200)["incidents"];
    assert_eq!((flags.len(), flags.last()), (25, Some(&(165.0, 0.0))), "a missing point is a hole, and the last holds");
    assert_eq!(json!(column(listed, "opened_index")), json!([151]));
    assert_eq!(flagged, Vec::from_iter(151..listed[0]["end_index"].as_u64().unwrap() as usize));
    assert_eq!(curve(&server, "(load:actual > 0) >= 60 + 1", 150, 150, "1h"), [(150.0, values[150])]);
}

#[test]
fn the_last_point_lingers_for_five_minutes() {
    let server = Server::start();
    let series =
        json!({"name": "fast", "values": hourly_values(61), "start": "2024-01-01T00:00:00Z", "frequency": "PT15S"});
    server.post("/v1/series", series).json(201);
    server.train(json!({"series": "fast", "name": "fast"}));
    let count = |time| {
        ask(&server, "query", &[("query", "{__name__=~\"fast:a.*\"}"), ("time", time)], 200)["data"]["result"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!([count("2024-01-01T00:19:59Z"), count("2024-01-01T00:20:01Z")], [3, 0]);
}

#[test]
fn stamped_models_are_listed_with_their_keys_as_labels() {
    let server = Server::start();
    shops_model(&server, &[("north", 14), ("south \"2\"", 14)]);
    hourly_model(&server, "9.to-5", &hourly_values(50));
    server.post("/v1/series", json!({"name": "bare", "values": hourly_values(50)})).json(201);
    server.train(json!({"series": "bare"}));

    let data = |route, form: &[_]| ask(&server, route, form, 200)["data"].take();
    let names = ["__to_5", "shops"]
        .map(|stem| ["actual", "anomalous", "anomaly_score", "predicted"].map(|kind| format!("{stem}:{kind}")));
    assert_eq!(data("label/__name__/values", &[]), json!(names.concat()));
    assert_eq!(data("labels", &[]), json!(["__name__", "key", "ml_forecast", "shop"]));
    assert_eq!(data("labels", &[("match[]", "__to_5:actual")]), json!(["__name__"]));
    assert_eq!(data("label/shop/values", &[("limit", "1")]), json!(["north"]));
    assert_eq!(data("metadata", &[("metric", "shops:actual")])["shops:actual"][0]["type"], "gauge");
    let both = [("match[]", "shops:actual{shop!=\"north\"}"), ("match[]", "shops:actual{key=~\"s.*\"}")];
    assert_eq!(
        data("series", &both),
        json!([{"__name__": "shops:actual", "key": "south \"2\"", "shop": "south \"2\""}])
    );
    let north = data("query", &[("query", "shops:predicted{key=\"north\"}"), ("time", "2024-01-15T12:00:00Z")]);
    assert_eq!(north["result"].as_array().unwrap().len(), 3);
}

#[test]
fn a_model_that_cannot_answer_is_a_warning() {
    let server = Server::start();
    hourly_model(&server, "load", &hourly_values(50));
    server.put("/v1/series/load", json!({"values": hourly_values(50), "start": "2024-01-01", "frequency": "P1D"}));
    let answer = ask(&server, "query", &[("query", "load:predicted"), ("time", "2024-02-21T00:00:00Z")], 200);
    assert!(answer["warnings"][0].as_str().unwrap().starts_with("load: "), "{answer}");
}

#[test]
fn refusals_have_the_shape_of_prometheus_errors() {
    let server = Server::start();
    let range = |query, end, step| [("query", query), ("start", "10"), ("end", end), ("step", step)];
    let bad = [
        range("rate(a[5m])", "20", "1"),
        range("a", "5", "1"),
        range("a", "20", "-1"),
        range("a", "1e6", "1"),
        range("a", "NaN", "1"),
    ];
    for form in bad {
        let refusal = ask(&server, "query_range", &form, 400);
        assert_eq!([&refusal["status"], &refusal["errorType"]], ["error", "bad_data"], "{form:?}");
    }
    ask(&server, "series", &[], 400);
    assert_eq!(ask(&server, "targets", &[], 404)["status"], "error");
}

#[test]
fn every_query_of_the_grafana_dashboard_finds_one_curve() {
    let server = Server::start();
    hourly_model(&server, "load", &hourly_values(140));
    shops_model(&server, &[("Macy's \"2\"", 21), ("south", 21)]);
    let dashboard: Value = serde_json::from_str(include_str!("../../assets/grafana/dashboard.json")).unwrap();
    let targets = dashboard["panels"].as_array().unwrap().iter().flat_map(|panel| panel["targets"].as_array().unwrap());
    for query in targets.map(|target| target["expr"].as_str().unwrap()) {
        for (model, key) in [("load", ""), ("shops", "Macy's \"2\"")] {
            // As Grafana's `doublequote` format writes it.
            let quoted = format!("\"{}\"", key.replace('"', "\\\""));
            let query = query.replace("${model}", model).replace("${key:doublequote}", &quoted);
            assert!(!curve(&server, &query, 0, 600, "1h").is_empty());
        }
    }
}
