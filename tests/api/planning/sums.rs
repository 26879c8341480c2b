//! `group`, `per` and `aggregate`, and keys that begin and end.

use std::fmt::Write;

use serde_json::{Value, json};

use super::shop::{self, DAYS, KEYS, PLANNED, day, rows, sold, warning};
use crate::harness::{Server, column};
use crate::signals::{assert_within, mean, noise, numbers};

fn sum(rows: &Value, field: &str) -> f64 {
    column(rows, field).iter().filter_map(Value::as_f64).sum()
}

#[track_caller]
fn assert_same(a: f64, b: f64) {
    assert!((a - b).abs() <= 1e-9 * b.abs(), "{a} and {b}");
}

#[test]
fn every_level_adds_up_with_the_actuals_of_a_period_that_has_begun() {
    let server = Server::start();
    // It sold until 5 January, which only the quarter and the year take in.
    let model = shop::model(&server, &shop::lines("north", "oil", 0..5, Some(30.0)));
    let ahead = sum(&rows(&server, "point=mean"), "value");
    let since = |first: usize| KEYS.iter().flat_map(|key| (first..DAYS).map(|step| sold(step, key.2))).sum::<f64>();
    let ended: f64 = (0..5).map(|step| sold(step, 30.0)).sum();
    let periods =
        [("day", 0.0), ("horizon", 0.0), ("week", since(67)), ("month", since(59)), ("year", since(0) + ended)];
    for (per, so_far) in periods {
        for group in ["", "&group=store", "&group=sku,store", "&group=none"] {
            let sums = rows(&server, &format!("per={per}{group}"));
            assert_same(sum(&sums, "value"), ahead + so_far);
            assert_same(sum(&sums, "so_far"), so_far);
        }
    }
    assert_same(sum(&rows(&server, "group=sku"), "value"), ahead);
    let past = rows(&server, "group=none&per=month&history=9");
    assert_eq!(json!(column(&past, "index")), json!([1, 2, 3, 4]));
    assert_same(sum(&past, "actual") + sum(&past, "so_far"), since(0) + ended);

    let reply = server.get(&format!("{model}/forecast?group=store&per=month&explain=true")).json(200);
    let months = &reply["forecast"];
    assert_eq!(json!(column(months, "timestamp")), json!(["2026-03-01", "2026-03-01", "2026-04-01", "2026-04-01"]));
    assert_eq!(json!(column(months, "store")), json!(["north", "south", "north", "south"]));
    assert_eq!(json!(column(months, "partial")), json!([false, false, true, true]));
    assert!(warning(&reply, "partial_period").contains("2026-04-01") && months[0]["sku"].is_null());
    let parts = ["baseline", "effect_calendar", "effect_holidays", "effect_promo"];
    assert_same(parts.map(|part| sum(months, part)).iter().sum(), sum(months, "value"));
    assert_same(sum(&reply["totals"], "value"), ahead);
}

#[test]
fn a_key_with_no_plan_keeps_its_sales_and_one_with_a_short_plan_is_partial() {
    let server = Server::start();
    let sales = |sku: &str| shop::lines("north", sku, 0..DAYS, Some(30.0));
    shop::model(&server, &[sales("oil"), sales("nut"), shop::lines("north", "nut", DAYS..DAYS + 4, None)].concat());
    let rates = KEYS.map(|key| key.2).into_iter().chain([30.0, 30.0]);
    let sold: f64 = rates.flat_map(|rate| (0..DAYS).map(move |step| sold(step, rate))).sum();
    let months = rows(&server, "group=none&per=month&history=9");
    assert_same(sum(&months, "actual") + sum(&months, "so_far"), sold);
    assert_eq!(rows(&server, "key=north/nut&per=horizon")[0]["partial"], true);
    assert_eq!(rows(&server, "key=north/jam&per=horizon")[0]["partial"], false);
}

#[test]
fn a_sum_crosses_a_threshold_from_the_side_that_its_history_lay_on() {
    let file: String =
        (0..100).flat_map(|step| ["a", "b"].map(|key| format!("{},{key},{}\n", day(step), 101 + step))).collect();
    let query = "/v1/forecast?by=key&group=none&horizon=30&threshold=407";
    let reply = Server::start().post(query, format!("date,key,used\n{file}").as_str()).json(200);
    assert_eq!(reply["crossings"][0]["direction"], "up");
    assert_eq!(reply["crossings"][0]["expected"], day(103).to_string());
}

#[test]
fn an_order_for_a_lead_time_is_a_total_and_says_when_the_horizon_is_too_short() {
    let server = Server::start();
    let model = shop::model(&server, "");
    let orders = rows(&server, &format!("per=horizon&to={}&quantiles=0.95", day(DAYS + 13)));
    let totals = &server.get(&format!("{model}/forecast?horizon=14&quantiles=0.95")).json(200)["totals"];
    for ((order, total), (.., rate)) in numbers(&orders, "q_0.95").into_iter().zip(numbers(totals, "q_0.95")).zip(KEYS)
    {
        let expected: f64 = (DAYS..DAYS + 14).map(|step| rate * if shop::is_promoted(step) { 2.0 } else { 1.0 }).sum();
        assert_within(&[order, total], expected, 1.25 * expected);
    }
    assert_eq!(json!(column(&orders, "partial")), json!([false; 4].to_vec()));
    assert_eq!(rows(&server, &format!("per=horizon&to={}", day(DAYS + PLANNED)))[0]["partial"], true);
    let whole = server.get(&format!("{model}/forecast?per=horizon")).json(200);
    assert_eq!(numbers(&whole["forecast"], "hi_95"), numbers(&whole["totals"], "hi_95"));
    assert_eq!(rows(&server, "per=day&horizon=3")[5]["hi_95"], rows(&server, "horizon=3")[5]["hi_95"]);

    let to_date = &rows(&server, "key=north/jam&per=horizon&from=2026-03-01&to=2026-03-12&aggregate=mean")[0];
    let ahead = sum(&rows(&server, "key=north/jam&to=2026-03-12"), "value");
    let so_far: f64 = (59..DAYS).map(|step| sold(step, 20.0)).sum();
    assert_same(to_date["value"].as_f64().unwrap(), (so_far + ahead) / 12.0);
    assert_eq!(to_date["timestamp"], "2026-03-01");
}

#[test]
fn errors_that_keys_share_do_not_cancel_and_their_own_do() {
    let server = Server::start();
    let narrowing = |shared: f64| {
        let (weather, mut file) = (noise(120, 0), "sku,units\n".to_owned());
        for key in 1..=16 {
            for (own, all) in noise(120, key).into_iter().zip(&weather) {
                writeln!(file, "k{key},{}", 100.0 + 5.0 * (shared * all + (1.0 - shared) * own)).unwrap();
            }
        }
        let width = |query: &str| {
            let rows =
                server.post(&format!("/v1/forecast?by=sku&horizon=1&format=rows{query}"), file.as_str()).json(200);
            sum(&rows, "hi_80") - sum(&rows, "lo_80")
        };
        width("&group=none") / width("")
    };
    assert_within(&[narrowing(0.0)], 0.2, 0.5);
    assert_within(&[narrowing(0.9)], 0.85, 1.1);
}

#[test]
fn a_daily_peak_is_higher_than_the_highest_hours_forecast() {
    let wave = |hour: usize| 1000.0 + 100.0 * (hour as f64 * std::f64::consts::TAU / 24.0).sin();
    let load: Vec<f64> =
        noise(24 * 40 + 12, 1).into_iter().enumerate().map(|(hour, noise)| wave(hour) + 30.0 * noise).collect();
    let peaks: Vec<f64> = load.chunks(24).map(|day| day.iter().copied().fold(f64::MIN, f64::max)).collect();
    let query = "/v1/forecast?start=2026-01-05T00:00:00&frequency=PT1H&horizon=60&per=day&aggregate=max&format=rows";
    let days = Server::start().post(query, json!(load)).json(200);
    // Today's peak has been.
    assert_within(
        &[days[0]["so_far"].as_f64().unwrap(), numbers(&days, "lo_95")[0]],
        peaks[40] - 0.01,
        peaks[40] + 0.01,
    );
    assert_within(&numbers(&days, "value")[1..], mean(peaks.clone()) - 12.0, mean(peaks.clone()) + 12.0);
    let band = numbers(&days, "lo_80")[1]..=numbers(&days, "hi_80")[1];
    assert_within(&[mean(peaks.iter().map(|peak| f64::from(band.contains(peak))))], 0.65, 0.97);
}

#[test]
fn sums_that_make_no_sense_are_refused_by_name() {
    let server = Server::start();
    for (query, code, cause) in [
        ("group=region", "invalid_option", "`store`, `sku`, `none`"),
        ("aggregate=max", "missing_option", "`per=day`"),
        ("per=month&aggregate=max&explain=true", "conflicting_option", "`explain`"),
    ] {
        let reply = server.post(&format!("/v1/forecast?{}&{query}", shop::READING), shop::file().as_str());
        assert!(reply.problem(422, code).contains(cause), "{query}");
    }
    let weekly = server.post("/v1/forecast?start=2026-01-05&frequency=weekly&per=day", json!([1, 2]));
    assert!(weekly.problem(422, "invalid_option").contains("P1W"));
    assert!(server.post("/v1/forecast?per=month", json!([1, 2])).problem(422, "invalid_option").contains("timestamps"));
    let uneven = server.post("/v1/forecast?by=k&group=none", "k,v\na,1\na,2\nb,1\n");
    assert!(uneven.problem(422, "conflicting_option").contains("origin=shared"));
    let named = json!({"date": ["2026-01-01", "2026-01-01"], "frequency": "P1D", "group": ["a", "b"], "value": [1, 2], "by": "group", "horizon": 1});
    assert_eq!(json!(column(&server.post("/v1/forecast", named).json(200)["forecast"], "group")), json!(["a", "b"]));
}

#[test]
fn sums_are_the_same_on_any_number_of_threads_and_across_batches() {
    let file = (0..1200).fold("day,part,sku,v\n".to_owned(), |file, key| {
        file + &format!("2026-01-01,p{0},{key},{key}.1\n2026-01-02,p{0},{key},{key}.3\n", key % 7)
    });
    let ask = |threads, query: &str| {
        let query = format!("/v1/forecast?by=part,sku&value=v&horizon=2&format=rows&{query}");
        Server::with(&["--threads", threads]).post(&query, file.as_str()).json(200)
    };
    let parts = ask("1", "group=part");
    assert_eq!(parts, ask("3", "group=part"));
    assert_same(sum(&parts, "value"), sum(&ask("3", "point=mean"), "value"));
}

#[test]
fn a_key_with_a_plan_and_no_history_is_forecast_from_its_group() {
    let server = Server::start();
    let history = |store, sku, rate| shop::lines(store, sku, 0..DAYS, Some(rate));
    let plan = |store, sku, first| shop::lines(store, sku, first..DAYS + PLANNED, None);
    let more = [
        history("west", "jam", 10.0),
        plan("west", "jam", DAYS),
        plan("west", "tea", DAYS + 5),
        plan("south", "nut", DAYS),
    ];
    let model = shop::model(&server, &more.concat());
    assert_eq!(server.get("/v1/series/shop").json(200)["warnings"], json!([]));
    let reply = server.get(&format!("{model}/forecast?key=west/tea")).json(200);
    assert!(warning(&reply, "fallback").contains("no history") && reply["totals"][0]["method"] == "peers");
    let (tea, launch) = (numbers(&reply["forecast"], "value"), &reply["forecast"][0]);
    assert_eq!((tea.len(), &launch["timestamp"]), (PLANNED - 5, &json!(day(DAYS + 5))));
    // West sells half of what north does, and its fourth day has a promotion.
    assert_within(&[tea[0], tea[3] / 2.0], 20.0, 31.0);
    let nut = &rows(&server, "key=south/nut")[0];
    assert!(nut["lo_95"].as_f64() < Some(40.0) && nut["hi_95"].as_f64() > Some(100.0), "{nut}");

    let stores = rows(&server, "group=store&per=horizon");
    assert_same(sum(&stores, "value"), sum(&rows(&server, "point=mean"), "value"));
    assert_eq!(json!(column(&stores, "partial")), json!([false, false, false]));
}
