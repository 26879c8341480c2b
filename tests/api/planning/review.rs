//! `/keys`, `/scorecard`, and the backtest of a forecast in one call.

use serde_json::{Value, json};

use super::shop::{self, DAYS, HEADER, KEYS, PLANNED, lines, warning};
use crate::harness::{Server, WAIT, column, lagcast};
use crate::replies::csv_rows;
use crate::signals::{daily, noisy, numbers};

#[test]
fn keys_are_flagged_sorted_searched_and_paged() {
    let server = Server::start();
    let planned = |sku, rates: &[(usize, f64)]| {
        let ends = rates.iter().skip(1).map(|&(first, _)| first).chain([DAYS]);
        let sold: String =
            rates.iter().zip(ends).map(|(&(first, rate), end)| lines("west", sku, first..end, Some(rate))).collect();
        sold + &lines("west", sku, DAYS..DAYS + PLANNED, None)
    };
    let more = [
        lines("west", "gone", 0..5, Some(30.0)),
        lines("west", "unplanned", 0..DAYS, Some(30.0)),
        planned("Late", &[(DAYS - 9, 30.0)]),
        planned("risen", &[(0, 100.0), (DAYS - 8, 300.0)]),
        planned("short", &[(0, 30.0), (DAYS - 4, 0.0)]),
    ];
    let model = shop::model(&server, &more.concat());
    let list = |query: &str| server.get(&format!("{model}/keys?{query}")).json(200);
    let keys = |query: &str| json!(column(&list(query)["keys"], "sku"));
    for (flag, sku) in [("ended", "gone"), ("failed", "unplanned"), ("new", "Late"), ("stock_out", "short")] {
        assert_eq!(keys(&format!("flag={flag}")), json!([sku]), "{flag}");
    }
    assert_eq!(keys("flag=recent_shift&sort=-total&limit=1"), json!(["risen"]));
    assert_eq!(keys("search=WEST/l"), json!(["Late"]));
    assert!(warning(&server.get(&format!("{model}/forecast")).json(200), "stock_out").contains("west/short"));

    let tea = &list("search=south/tea")["keys"][0];
    let backtest = server.get(&format!("{model}/backtest?key=south/tea")).json(200);
    let total = &server.get(&format!("{model}/forecast?key=south/tea")).json(200)["totals"][0]["value"];
    let (metrics, baseline) = (&backtest["metrics"], &backtest["baselines"]["seasonal_naive"]["wape"]);
    let expected = json!({"key": "south/tea", "store": "south", "sku": "tea", "total": total, "wape": metrics["wape"],
                          "bias": metrics["bias"], "baseline_wape": baseline, "mae": metrics["mae"], "flags": []});
    assert_eq!(tea.to_string(), expected.to_string());

    for sort in ["wape", "-wape"] {
        let all = list(&format!("sort={sort}&format=rows"));
        let errors = column(&all, "wape");
        let signed =
            errors.iter().map(|wape| wape.as_f64().map_or(f64::MAX, |wape| if sort == "wape" { wape } else { -wape }));
        assert!(signed.is_sorted() && errors[8].is_null(), "{errors:?}");
        let (mut page, mut paged) = (list(&format!("sort={sort}&limit=4")), Vec::new());
        while let (Some(rows), next) = (page["keys"].as_array(), page["next"].as_str()) {
            assert_eq!(page["count"], 9);
            paged.extend_from_slice(rows);
            page = next.map_or(Value::Null, |next| list(&format!("sort={sort}&limit=4&after={next}")));
        }
        assert_eq!(json!(paged), all);
    }
    for format in ["csv", "table", "xlsx", "parquet"] {
        assert_eq!(server.get(&format!("{model}/keys?format={format}")).status, 200);
    }
    assert!(server.get(&format!("{model}/keys?sort=size")).problem(422, "invalid_option").contains("baseline_wape"));
}

#[test]
fn a_forecast_is_scored_as_it_was_served() {
    let mut server = Server::start();
    let model = shop::model(&server, "");
    let promised = shop::rows(&server, "to=2026-03-20");
    let waiting = server.get(&format!("{model}/scorecard")).json(200);
    assert!(warning(&waiting, "no_actuals").contains("append") && waiting["metrics"]["wape"].is_null());

    server.post("/v1/series/shop/points", (HEADER.to_owned() + &shop::sales(DAYS..DAYS + 10)).as_str()).json(200);
    server.call("POST", &format!("{model}/train"), &[WAIT], json!({"horizon": 7})).json(201);
    server.until(&model, "ready");
    server.restart();
    let card = server.get(&format!("{model}/scorecard")).json(200);
    assert_eq!(json!([card["version"], card["versions"], card["rows"][0]["origin"]]), json!([1, [1, 2], "2026-03-10"]));
    for field in ["key", "timestamp", "value", "lo_80", "hi_95", "sku"] {
        assert_eq!(column(&card["rows"], field), column(&promised, field));
    }
    let (values, actuals) = (numbers(&card["rows"], "value"), numbers(&card["rows"], "actual"));
    assert_eq!(actuals[3], shop::sold(DAYS, KEYS[3].2));
    let error: f64 = values.iter().zip(&actuals).map(|(value, actual)| (value - actual).abs()).sum();
    let wape = card["metrics"]["wape"].as_f64().unwrap();
    assert!((wape - 100.0 * error / actuals.iter().sum::<f64>()).abs() < 1e-9);
    assert!(card["baselines"]["naive"]["wape"].as_f64().unwrap() > wape);
    assert_eq!(server.get(&format!("{model}/scorecard?version=2")).json(200)["rows"], json!([]));

    // A replacement that begins later numbers its steps afresh.
    server
        .put(&format!("/v1/series/shop?{}", shop::READING), (HEADER.to_owned() + &shop::sales(20..DAYS + 10)).as_str())
        .json(200);
    let again = server.get(&format!("{model}/scorecard?key=south/tea")).json(200);
    assert_eq!(again["metrics"]["wape"], card["keys"][3]["metrics"]["wape"]);
}

#[test]
fn the_last_twelve_forecasts_stay_and_go_with_their_model() {
    let server = Server::start();
    server.put("/v1/series/s", daily(&[1.0, 2.0, 3.0])).json(201);
    let model = server.train(json!({"series": "s", "name": "s", "horizon": 1}));
    for _ in 0..13 {
        server.call("POST", &format!("{model}/train"), &[WAIT], "").json(201);
    }
    assert_eq!(server.get(&format!("{model}/scorecard")).json(200)["versions"], json!((3..=14).collect::<Vec<_>>()));
    assert!(server.get(&format!("{model}/scorecard?version=2")).problem(404, "no_forecast_kept").contains("[3, 4,"));
    server.delete(&model);
    server.train(json!({"series": "s", "name": "s", "horizon": 1}));
    assert_eq!(server.get(&format!("{model}/scorecard")).json(200)["versions"], json!([1]));
}

#[test]
fn one_call_gives_the_backtest_and_the_keys_that_a_model_would() {
    let server = Server::start();
    let model = shop::model(&server, "");
    let query = format!("{}&horizon={PLANNED}&backtest.windows=1&backtest.horizon=2w", shop::READING);
    let once = server.post(&format!("/v1/forecast?{query}"), shop::file().as_str()).json(200);
    let stored = server.get(&format!("{model}/backtest")).json(200);
    for field in ["windows", "metrics", "baselines", "keys", "rows"] {
        assert_eq!(once["backtest"][field], stored[field], "{field}");
    }
    assert_eq!(once["forecast"], shop::rows(&server, ""));
    assert_eq!(server.post("/v1/forecast", json!(noisy(9, |_| 5.0))).json(200)["backtest"], Value::Null);

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, shop::file()).unwrap();
    let run = |flags: &[&str]| {
        lagcast().arg("forecast").arg(file.path()).args(query.split('&')).args(flags).output().unwrap()
    };
    let keys = server.get(&format!("{model}/keys?sort=-wape&format=csv"));
    assert_eq!(csv_rows(&run(&["--report", "keys", "--sort", "-wape"]).stdout), csv_rows(&keys.body));
    let tried = run(&["--report", "backtest"]);
    assert_eq!(csv_rows(&tried.stdout), stored["rows"]);
    assert!(String::from_utf8_lossy(&tried.stderr).contains("backtest: WAPE"));
    assert_eq!(run(&["--report", "keys", "--per", "month"]).status.code(), Some(2));
}
