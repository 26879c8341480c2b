//! Covariates: scenarios, categories, and those that are not known ahead.

use serde_json::{Value, json};

use crate::harness::Server;
use crate::signals::{assert_within, noise, numbers};

fn day(step: usize) -> String {
    (jiff::civil::date(2024, 1, 1) + jiff::Span::new().days(step as i64)).to_string()
}

fn upload(server: &Server, mut options: Value, rows: impl Iterator<Item = Value>) {
    let stamped = rows.enumerate().map(|(step, mut row)| {
        row["day"] = day(step).into();
        row
    });
    options["rows"] = stamped.collect();
    assert!(server.put("/v1/series/s", options).status < 300);
}

#[test]
fn scenarios_need_no_new_training() {
    let (server, prices, jitter) = (Server::start(), noise(240, 1), noise(240, 2));
    let mut rng = fastrand::Rng::with_seed(3);
    let row = |step: usize| {
        let (offer, lift) = [("none", 0.0), ("none", 0.0), ("flyer", 15.0), ("television", 40.0)][rng.usize(..4)];
        json!({"price": 10.0 + prices[step], "offer": offer, "units": 100.0 + lift - 8.0 * prices[step] + jitter[step]})
    };
    upload(&server, json!({"value": "units", "covariates": ["price", "offer"]}), (0..240).map(row));
    for (options, slack) in [(json!({"series": "s"}), 2.0), (json!({"series": "s", "lags": 1}), 4.0)] {
        let path = format!("{}/forecast", server.train(options));
        let ask = |price: f64, offer: &str, days: usize| {
            let future: Vec<_> =
                (240..240 + days).map(|step| json!({"day": day(step), "price": price, "offer": offer})).collect();
            server.post(&path, json!({"horizon": 5, "future": future}))
        };
        for (price, offer, units) in [(10.0, "none", 100.0), (9.0, "television", 148.0), (11.0, "flyer", 107.0)] {
            assert_within(&numbers(&ask(price, offer, 5).json(200)["forecast"], "value"), units - slack, units + slack);
        }
        assert!(ask(10.0, "none", 2).problem(422, "incomplete_future").contains(&day(242)));
    }
}

#[test]
fn a_covariate_that_is_not_known_ahead_helps_only_as_far_as_it_leads() {
    let (server, visits, jitter) = (Server::start(), noise(303, 1), noise(300, 2));
    let error = |lead: usize| {
        let row =
            |step: usize| json!({"visits": visits[step + lead], "orders": 100.0 + 10.0 * visits[step] + jitter[step]});
        upload(&server, json!({"value": "orders", "past_covariates": ["visits"]}), (0..300).map(row));
        let model = server.train(json!({"series": "s", "backtest": {"horizon": 3, "windows": 20, "refit": false}}));
        server.get(&format!("{model}/backtest")).json(200)["metrics"]["mae"].as_f64().unwrap()
    };
    assert_within(&[error(3)], 0.0, 2.0);
    // Were it peeked at, this would be as small.
    assert_within(&[error(0)], 6.0, 11.0);
}

#[test]
fn a_mark_that_is_otherwise_blank_means_on_and_off() {
    let (server, jitter) = (Server::start(), noise(100, 1));
    let is_on = |step: usize| step * step % 13 == 1 || step == 100;
    let row = |step: usize| {
        let units = jitter.get(step).map(|jitter| jitter + if is_on(step) { 300.0 } else { 100.0 });
        json!({"offer": if step == 101 { Some(0) } else { is_on(step).then_some(1) }, "units": units})
    };
    upload(&server, json!({"value": "units", "covariates": ["offer"]}), (0..102).map(row));
    let reply = server.get(&format!("{}/forecast", server.train(json!({"series": "s", "horizon": 2})))).json(200);
    let values = numbers(&reply["forecast"], "value");
    assert_within(&[values[0] - 300.0, values[1] - 100.0], -3.0, 3.0);
}
