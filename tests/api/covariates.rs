//! Covariates: scenarios, categories, and those that are not known ahead.

use serde_json::{Value, json};

use crate::harness::{Server, column};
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

/// A stored model of 240 days, and a way to ask it about the next day.
fn scenarios(
    server: &Server,
    options: Value,
    covariates: Value,
    row: impl FnMut(usize) -> Value,
) -> impl Fn(Value) -> Value {
    upload(server, json!({"value": "units", "covariates": covariates}), (0..240).map(row));
    let path = format!("{}/forecast?explain=true", server.train(options));
    move |future| server.post(&path, json!({"horizon": 1, "future": [future]})).json(200)
}

fn first(reply: &Value, field: &str) -> f64 {
    numbers(&reply["forecast"], field)[0]
}

fn warning(reply: &Value, code: &str) -> Option<String> {
    let warnings = reply["warnings"].as_array().unwrap();
    warnings.iter().find(|warning| warning["code"] == code).map(|warning| warning["message"].to_string())
}

#[test]
fn what_was_never_seen_has_the_nearest_known_effect_and_is_named() {
    let (server, jitter, mut rng) = (Server::start(), noise(240, 1), fastrand::Rng::with_seed(2));
    let ask = scenarios(&server, json!({"series": "s", "name": "m"}), json!(["price", "event"]), |step| {
        let (price, (event, lift)) = (rng.u8(6..=10), [("none", 1.0), ("none", 1.0), ("fair", 1.5)][rng.usize(..3)]);
        json!({"price": price, "event": event, "units": 1e4 * lift / f64::from(price).powi(2) + jitter[step]})
    });
    let (known, beyond) = (ask(json!({"price": 10, "event": "none"})), ask(json!({"price": 30, "event": "none"})));
    assert_within(&[first(&known, "value")], 95.0, 105.0);
    assert_eq!(first(&known, "value"), first(&beyond, "value"));
    assert_eq!(known["warnings"], json!([]));
    assert!(warning(&beyond, "covariate_out_of_range").unwrap().contains("`price` is 30"));
    server.post("/v1/series/s/points", json!([{"day": day(240), "price": 10, "event": "tv"}])).json(200);
    let unseen = server.get("/v1/models/m/forecast?horizon=1").json(200);
    assert_eq!(first(&known, "value"), first(&unseen, "value"));
    assert!(warning(&unseen, "unseen_category").unwrap().contains("`event` has `tv`"));
}

#[test]
fn a_closed_day_sells_nothing_and_the_parts_say_why() {
    let (server, jitter, mut rng) = (Server::start(), noise(240, 1), fastrand::Rng::with_seed(2));
    let ask = scenarios(&server, json!({"series": "s"}), json!(["open", "promo"]), |step| {
        let (open, promo) = (u8::from(rng.u8(..10) > 0), u8::from(rng.u8(..4) == 0));
        json!({"open": open, "promo": promo, "units": f64::from(open) * (100.0 + 60.0 * f64::from(promo) + jitter[step])})
    });
    let fields = ["value", "hi_95", "baseline", "effect_calendar", "effect_holidays", "effect_open", "effect_promo"];
    for (open, expected) in
        [(0, [0.0, 0.0, 100.0, 0.0, 0.0, -100.0, 0.0]), (1, [160.0, 162.0, 100.0, 0.0, 0.0, 0.0, 60.0])]
    {
        let reply = ask(json!({"open": open, "promo": 1}));
        let got = fields.map(|field| first(&reply, field));
        assert_within(&std::array::from_fn::<_, 7, _>(|nth| got[nth] - expected[nth]), -3.0, 3.0);
        assert_within(&[got[2..].iter().sum::<f64>() - got[0]], -1e-9, 1e-9);
        assert!(open == 1 || got[1] == 0.0);
    }
}

#[test]
fn covariates_that_drift_or_say_nothing_change_nothing() {
    let (server, jitter, junk) = (Server::start(), noise(240, 1), noise(240, 2));
    let ask = scenarios(
        &server,
        json!({"series": "s"}),
        json!(["index", "junk"]),
        |step| json!({"index": 200.0 + step as f64, "junk": junk[step], "units": 100.0 + 0.2 * step as f64 + jitter[step]}),
    );
    let (usual, odd) = (ask(json!({"index": 440, "junk": 0})), ask(json!({"index": 200, "junk": 2})));
    assert_eq!(usual["forecast"], odd["forecast"]);
    assert_within(&[first(&usual, "value")], 146.0, 150.0);
}

#[test]
fn an_index_that_all_keys_share_is_not_blamed_for_their_common_luck() {
    let (server, luck, weeks) = (Server::start(), noise(90, 1), 0..90);
    let mut file = "week,sku,units,a,b,c,d\n".to_owned();
    let indices = [2, 3, 4, 5].map(|seed| noise(90, seed));
    for key in 0..60 {
        for (week, own) in weeks.clone().zip(noise(90, 10 + key)) {
            let units = (week < 80).then(|| format!("{:.2}", 100.0 + 10.0 * luck[week] + own));
            let cells = indices.each_ref().map(|index| format!("{:.3}", index[week])).join(",");
            file += &format!("{},k{key},{},{cells}\n", day(7 * week), units.unwrap_or_default());
        }
    }
    let reply = server
        .post("/v1/forecast?by=sku&value=units&covariates=a,b,c,d&explain=true&horizon=10", file.as_str())
        .json(200);
    for effect in ["effect_a", "effect_b", "effect_c", "effect_d"] {
        assert_within(&numbers(&reply["forecast"], effect), 0.0, 0.0);
    }
}

#[test]
fn every_model_keeps_the_commonest_categories() {
    let (server, jitter) = (Server::start(), noise(240, 1));
    for options in [json!({"series": "s"}), json!({"series": "s", "lags": 1, "backtest": {"windows": 0}})] {
        let mut rng = fastrand::Rng::with_seed(2);
        let ask = scenarios(&server, options, json!(["event"]), |step| {
            let (event, lift) = if step < 40 {
                (format!("c{step}"), 0.0)
            } else if rng.bool() {
                ("z_sale".into(), 80.0)
            } else {
                ("y_plain".into(), 0.0)
            };
            json!({"event": event, "units": 100.0 + lift + jitter[step]})
        });
        let lift = first(&ask(json!({"event": "z_sale"})), "value") - first(&ask(json!({"event": "y_plain"})), "value");
        assert_within(&[lift], 70.0, 90.0);
    }
}

#[test]
fn a_new_key_borrows_from_the_others_and_one_that_differs_keeps_its_own_effect() {
    let (server, mut rng, mut file) =
        (Server::start(), fastrand::Rng::with_seed(1), "day,sku,promo,units\n".to_owned());
    let keys = [("a", 0, 2.0), ("b", 0, 2.0), ("c", 0, 2.0), ("d", 0, 2.0), ("deaf", 0, 1.0), ("new", 192, 2.0)];
    for (seed, (key, start, lift)) in keys.into_iter().enumerate() {
        for (step, noise) in noise(202, seed as u64).into_iter().enumerate().skip(start) {
            let promo = step == 201 || (step < 190 && rng.u8(..5) == 0);
            let units = (step < 200).then(|| (50.0 * if promo { lift } else { 1.0 } + noise).to_string());
            file += &format!("{},{key},{},{}\n", day(step), u8::from(promo), units.unwrap_or_default());
        }
    }
    let reply = server.post("/v1/forecast?by=sku&value=units&covariates=promo&horizon=2", file.as_str()).json(200);
    let values = numbers(&reply["forecast"], "value");
    assert_eq!(column(&reply["forecast"], "key")[..6], keys.map(|key| json!(key.0)));
    let misses: Vec<f64> = keys.iter().enumerate().map(|(nth, key)| values[6 + nth] / values[nth] / key.2).collect();
    assert_within(&misses[..5], 0.95, 1.05);
    // It might be like any of them.
    assert_within(&[2.0 * misses[5]], 1.4, 2.0);
}
