//! A network on lags that the user chose: its recursion, weights, bands and backtest.

use serde_json::{Value, json};

use crate::harness::Server;
use crate::signals::{assert_within, cycle, daily, error_from, forecast, noisy, numbers};

fn floats(array: &Value) -> Vec<f64> {
    array.as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

fn forecast_of(server: &Server, model: &str, horizon: usize) -> Vec<f64> {
    numbers(&server.get(&format!("{model}/forecast?horizon={horizon}")).json(200)["forecast"], "value")
}

/// One tanh layer and a linear output.
fn network_output(network: &Value, inputs: &[f64]) -> f64 {
    let layer = |index: usize, inputs: &[f64]| -> Vec<f64> {
        let layer = &network["layers"][index];
        let sums = layer["weights"]
            .as_array()
            .unwrap()
            .iter()
            .map(|unit| floats(unit).iter().zip(inputs).map(|(a, b)| a * b).sum::<f64>());
        sums.zip(floats(&layer["biases"])).map(|(sum, bias)| sum + bias).collect()
    };
    layer(1, &layer(0, inputs).into_iter().map(f64::tanh).collect::<Vec<_>>())[0]
}

/// The steps that the manual gives.
#[test]
fn the_weights_give_the_forecast_by_hand() {
    let server = Server::start();
    let values = noisy(100, |step| cycle(7.0)(step) + 0.4 * step - 110.0);
    server.put("/v1/series/s", daily(&values)).json(201);
    let model = server.train(json!({"series": "s", "lags": [1, 3], "hidden": [4], "repeats": 2}));
    let weights = server.get(&format!("{model}/weights")).json(200);
    let [centre, unit] = ["centre", "unit"].map(|field| weights["scaling"][field].as_f64().unwrap());
    let (window, guard, season) = (&weights["window"], &weights["guard"], floats(&weights["seasons"][0]));
    let (step_unit, anchor, limits) =
        (guard["unit"].as_f64().unwrap(), floats(&window["anchor"]), &guard["input_limits"]);
    assert!(weights["scaling"]["log"].is_null() && window["level_span"] == 3);

    let mut adjusted: Vec<f64> =
        values.iter().enumerate().map(|(at, value)| (value - centre) / unit - season[at % 7]).collect();
    for (at, served) in (100..).zip(forecast_of(&server, &model, 5)) {
        let recent = adjusted[at - 3..].iter().sum::<f64>() / 3.0;
        let level = recent - recent.clamp(anchor[0], anchor[1]);
        let input = |index: usize, lag: usize| {
            ((adjusted[at - lag] - level) / step_unit).clamp(floats(&limits[index])[0], floats(&limits[index])[1])
        };
        let outputs = weights["networks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|network| network_output(network, &[input(0, 1), input(1, 3)]));
        adjusted.push(level + step_unit * outputs.sum::<f64>() / 2.0);
        let by_hand = centre + unit * (adjusted[at] + season[at % 7]);
        assert!((by_hand - served).abs() < 1e-3, "{by_hand} by hand, {served} served");
    }
}

#[test]
fn appending_a_forecast_leaves_the_later_ones_as_they_were() {
    let server = Server::start();
    server.put("/v1/series/s", json!(noisy(200, cycle(23.0)))).json(201);
    let model = server.train(json!({"series": "s", "lags": 4, "seasonality": "none"}));
    let before = forecast_of(&server, &model, 6);
    server.post("/v1/series/s/points", json!(before[..2])).json(200);
    assert!(error_from(&forecast_of(&server, &model, 4), 2, |step| before[step as usize]) < 1e-3);
}

#[test]
fn two_lags_carry_a_trend_out_of_the_training_range() {
    let line = |step: f64| 100.0 + 3.0 * step;
    let reply = forecast(&Server::start(), "lags=2&horizon=20", json!(noisy(36, line)));
    assert!(error_from(&numbers(&reply["forecast"], "value"), 36, line) < 5.0, "{reply}");
}

#[test]
fn a_series_replaced_from_a_later_start_keeps_its_season_in_phase() {
    let (server, values) = (Server::start(), noisy(100, cycle(7.0)));
    server.put("/v1/series/s", daily(&values)).json(201);
    let model = server.train(json!({"series": "s", "lags": 2}));
    server.put("/v1/series/s", json!({"values": values[3..], "start": "2024-01-04", "frequency": "P1D"})).json(200);
    assert!(error_from(&forecast_of(&server, &model, 14), 100, cycle(7.0)) < 1.2);
}

#[test]
fn a_backtest_beats_its_baselines_and_its_bands_cover() {
    let server = Server::start();
    server.put("/v1/series/s", daily(&noisy(700, cycle(7.0)))).json(201);
    let model =
        server.train(json!({"series": "s", "lags": 3, "backtest": {"horizon": 2, "windows": 150, "refit": false}}));
    let backtest = server.get(&format!("{model}/backtest")).json(200);
    let measure = |metrics: &Value, name: &str| metrics[name].as_f64().unwrap();
    for baseline in ["naive", "seasonal_naive", "linear"] {
        assert!(measure(&backtest["metrics"], "mae") < measure(&backtest["baselines"][baseline], "mae"), "{baseline}");
    }
    assert_within(&[measure(&backtest["metrics"], "coverage_80")], 0.7, 0.9);
    assert_within(&[measure(&backtest["metrics"], "coverage_95")], 0.89, 0.995);
}

#[test]
fn no_window_of_a_backtest_sees_its_own_values_or_later_ones() {
    let server = Server::start();
    for mut options in [json!({}), json!({"lags": 3}), json!({"lags": 3, "backtest": {"refit": false}})] {
        (options["series"], options["horizon"]) = (json!("s"), json!(10));
        let seen = [1.0, -50.0].map(|factor| {
            let mut values = noisy(240, cycle(7.0));
            values[220..].iter_mut().for_each(|value| *value *= factor);
            assert!(server.put("/v1/series/s", daily(&values)).status < 300);
            let rows = &server.get(&format!("{}/backtest", server.train(options.clone()))).json(200)["rows"];
            ["value", "lo_95", "hi_80"].map(|field| numbers(rows, field)[..30].to_vec())
        });
        assert_eq!(seen[0], seen[1], "{options}");
    }
}

#[test]
fn the_training_is_reported_however_many_constant_keys_come_first() {
    let server = Server::start();
    let mut file = "day,sku,units\n".to_owned();
    for (step, value) in noisy(28, cycle(7.0)).into_iter().enumerate() {
        let day = format!("2024-02-{:02}", step + 1);
        file.extend((0..300).map(|key| format!("{day},flat{key},3\n")));
        file += &format!("{day},varied,{value}\n");
    }
    server.post("/v1/series?name=s&by=sku", file.as_str()).json(201);
    let model = server.get(&server.train(json!({"series": "s", "lags": 2, "trainer": "lm"}))).json(200);
    assert_eq!(model["methods"], json!({"constant": 300, "network": 1}));
    assert_eq!(model["trainer"]["algorithm"], "lm", "{model}");
    assert!(!floats(&model["loss_curve"]).is_empty());
}
