//! Quantiles, labels, durations, thresholds, and how far a plan goes.

use serde_json::{Value, json};

use super::shop::{self, DAYS, HEADER, KEYS, PLANNED, warning};
use crate::harness::{Server, column};
use crate::signals::{daily, noisy, numbers};

#[test]
fn quantiles_agree_with_bands_and_labels_come_last() {
    let server = Server::start();
    let model = shop::model(&server, "");
    let reply = server.get(&format!("{model}/forecast?horizon=2w&level=90&quantiles=0.95,0.05")).json(200);
    for rows in [&reply["forecast"], &reply["totals"]] {
        assert_eq!(numbers(rows, "q_0.05"), numbers(rows, "lo_90"));
        assert_eq!(numbers(rows, "q_0.95"), numbers(rows, "hi_90"));
    }
    assert_eq!(numbers(&reply["forecast"], "value").len(), 14 * KEYS.len());
    let csv = server.get(&format!("{model}/forecast?format=csv&history=1&level=90&quantiles=0.5")).text();
    assert!(csv.starts_with("\u{feff}key,index,timestamp,actual,value,lo_90,hi_90,q_0.5,store,sku\n"), "{csv}");
    assert!(csv.lines().nth(1).unwrap().ends_with(",,,,,north,jam"), "{csv}");
    let tried = &server.get(&format!("{model}/backtest?key=south/tea")).json(200)["rows"][0];
    assert_eq!([&tried["store"], &tried["sku"]], ["south", "tea"]);
    assert!(server.get(&format!("{model}/forecast?quantiles=95")).problem(422, "invalid_option").contains("quantiles"));
}

#[test]
fn a_label_may_hold_a_slash_and_its_column_may_have_a_name_that_is_taken() {
    let file = "day,index,part,units\n2026-01-01,a/b,c,1\n2026-01-02,a/b,c,2\n";
    let query = "/v1/forecast?by=index,part&time=day&value=units&horizon=1&format=rows";
    let row = &Server::start().post(query, file).json(200)[0];
    assert_eq!(json!([row["index"], row["index_"], row["part"]]), json!([3, "a/b", "c"]));
}

#[test]
fn the_stable_address_serves_as_far_as_each_keys_plan_goes() {
    let server = Server::start();
    let model = shop::model(&server, &shop::lines("north", "jam", DAYS + PLANNED..DAYS + PLANNED + 3, None));
    server.post("/v1/series/shop/points", (HEADER.to_owned() + &shop::sales(DAYS..DAYS + 30)).as_str()).json(200);
    let reply = server.get(&format!("{model}/forecast")).json(200);
    assert_eq!(numbers(&reply["forecast"], "value").len(), 13 + 3 * 10);
    assert!(warning(&reply, "plan_ends_early").contains("like 3 more"));
    server.get(&format!("{model}/forecast?horizon={PLANNED}")).problem(422, "incomplete_future");
}

#[test]
fn a_threshold_gives_crossings_and_a_models_own_is_the_default() {
    let mut server = Server::start();
    server.put("/v1/series/disk", daily(&noisy(60, |step| 40.0 + 2.0 * step))).json(201);
    let model = server.train(json!({"series": "disk", "horizon": "1mo", "threshold": 165, "backtest": {"windows": 0}}));
    server.restart();
    let crossing = |query: &str| server.get(&format!("{model}/forecast?{query}")).json(200)["crossings"][0].clone();
    let own = crossing("level=50");
    let times = ["earliest", "expected", "latest"].map(|field| own[field].as_str().unwrap_or("never"));
    assert!(times.is_sorted() && ("2024-03-03"..="2024-03-06").contains(&times[1]), "{own}");
    assert_eq!(crossing("level=99"), own);
    assert_eq!(
        crossing("threshold=1000"),
        json!({"direction": "up", "expected": null, "earliest": null, "latest": null})
    );
    assert_eq!(crossing("crossing=down")["expected"], "2024-03-01");

    let stock =
        server.post("/v1/forecast?threshold=10.5&horizon=20", json!((20..60).rev().collect::<Vec<_>>())).json(200);
    assert_eq!(json!([stock["crossings"][0]["direction"], stock["crossings"][0]["expected"]]), json!(["down", 50]));
    assert_eq!(server.post("/v1/forecast", json!([1, 2, 3])).json(200)["crossings"], Value::Null);
}

#[test]
fn backtest_windows_may_overlap_or_stand_apart() {
    let mut server = Server::start();
    server.put("/v1/series/s", json!(noisy(40, |_| 50.0))).json(201);
    for (step, origins) in [(1, [36, 37, 37, 38]), (5, [33, 33, 38, 38])] {
        let backtest = json!({"horizon": 2, "windows": if step == 1 { 3 } else { 2 }, "step": step, "refit": false});
        let model = server.train(json!({"series": "s", "backtest": backtest}));
        server.restart();
        let reply = server.get(&format!("{model}/backtest")).json(200);
        let mut found = column(&reply["rows"], "origin");
        if step == 1 {
            found = found[1..5].to_vec();
        }
        assert_eq!((&reply["step"], json!(found)), (&json!(step), json!(origins)));
    }
    let too_far = json!({"series": "s", "backtest": {"horizon": 2, "windows": 3, "step": 20}});
    assert!(server.post("/v1/models", too_far).problem(422, "backtest_too_long").contains("20 apart"));
}
