//! The automatic model, on the kinds of series that trip forecasters.

use serde_json::json;

use crate::harness::{Server, column};
use crate::signals::{assert_within, cycle, daily, error_from, forecast, forecast_values, mean, noise, noisy, numbers};

#[test]
fn a_constant_is_repeated_and_labelled() {
    let server = Server::start();
    for constant in [17.25, 0.0, -0.3] {
        let reply = forecast(&server, "horizon=5", daily(&[constant; 50]));
        assert_eq!(numbers(&reply["forecast"], "value"), [constant; 5]);
        assert_eq!(reply["totals"][0]["method"], "constant");
    }
}

#[test]
fn a_handful_of_points_gives_a_nearby_forecast_with_room_for_doubt() {
    let server = Server::start();
    for count in 1..=12 {
        let values: Vec<f64> = (0..count).map(|step| 50.0 + f64::from(step * 7 % 5)).collect();
        let rows = &forecast(&server, "horizon=3", daily(&values))["forecast"];
        assert_within(&numbers(rows, "value"), 42.0, 62.0);
        assert!(numbers(rows, "hi_95")[0] > numbers(rows, "lo_95")[0] + 1.0);
    }
}

#[test]
fn sparse_demand_adds_up_to_its_rate() {
    let server = Server::start();
    let mut rng = fastrand::Rng::with_seed(4);
    let orders: Vec<f64> = (0..300).map(|_| if rng.f64() < 0.15 { f64::from(rng.u8(1..=8)) } else { 0.0 }).collect();
    let rate = mean(orders.clone());
    assert_within(&[mean(forecast_values(&server, 28, daily(&orders)))], 0.6 * rate, 1.5 * rate);
    let one_sale: Vec<f64> = (0..80).map(|step| if step == 30 { 5.0 } else { 0.0 }).collect();
    assert_within(&forecast_values(&server, 14, daily(&one_sale)), 1e-3, 0.5);
}

#[test]
fn only_a_series_that_has_been_negative_or_is_a_temperature_goes_below_zero() {
    let server = Server::start();
    let falling: Vec<f64> = noisy(50, |step| 103.0 - 2.0 * step).iter().map(|value| value.max(0.0)).collect();
    let lowest = |query: &str| numbers(&forecast(&server, query, daily(&falling))["forecast"], "lo_95")[19];
    assert_eq!(lowest("horizon=20"), 0.0);
    assert!(lowest("horizon=20&floor=none") < -10.0 && lowest("horizon=20&name=outdoor_temp") < -10.0);
    let reply = forecast(&server, "horizon=7&cap=110", daily(&noisy(70, cycle(7.0))));
    assert_within(&numbers(&reply["forecast"], "hi_95"), 0.0, 110.0);
    assert!(column(&reply["warnings"], "code").contains(&json!("cap_binds")));
}

#[test]
fn the_unit_and_the_offset_do_not_matter() {
    let (server, values) = (Server::start(), noisy(120, cycle(7.0)));
    for (scale, offset) in [(1e-200, 0.0), (1e-9, 0.0), (1e15, 0.0), (1e300, 0.0), (1.0, 1e11), (1.0, -1e9)] {
        let moved: Vec<f64> = values.iter().map(|value| value * scale + offset).collect();
        let back: Vec<f64> =
            forecast_values(&server, 14, daily(&moved)).iter().map(|value| (value - offset) / scale).collect();
        assert!(error_from(&back, 120, cycle(7.0)) < 0.8, "{scale} {offset}: {back:?}");
    }
    let extremes: Vec<f64> = (0..60).map(|step| if step % 3 == 0 { f64::MAX } else { f64::MIN }).collect();
    assert_eq!(forecast_values(&server, 6, daily(&extremes)).len(), 6);
}

#[test]
fn a_season_keeps_its_size_whether_the_calendar_or_the_data_show_it() {
    let server = Server::start();
    let monthly = json!({"values": noisy(84, cycle(12.0)), "start": "2017-01-01", "frequency": "P1M"});
    assert!(error_from(&forecast_values(&server, 24, monthly), 84, cycle(12.0)) < 1.2);
    for body in [json!(noisy(250, cycle(19.0))), daily(&noisy(250, cycle(19.0)))] {
        assert!(error_from(&forecast_values(&server, 38, body), 250, cycle(19.0)) < 1.2);
    }
}

#[test]
fn a_trend_goes_on_past_the_range_it_was_seen_in() {
    let (server, line) = (Server::start(), |step: f64| 10.0 + 2.5 * step);
    let exact: Vec<f64> = (0..100).map(|step| line(f64::from(step))).collect();
    assert!(error_from(&forecast_values(&server, 200, daily(&exact)), 100, line) < 5.0);
    assert!(error_from(&forecast_values(&server, 30, daily(&noisy(100, line))), 100, line) < 3.0);
}

#[test]
fn a_lasting_shift_is_followed_and_one_odd_point_is_not() {
    let server = Server::start();
    let shifted = noisy(150, |step| if step < 125.0 { 40.0 } else { 200.0 });
    assert_within(&forecast_values(&server, 14, daily(&shifted)), 192.0, 208.0);
    for odd in [2000.0, 0.0] {
        let mut values = noisy(150, cycle(7.0));
        values[149] = odd;
        let forecasts = forecast_values(&server, 14, daily(&values));
        assert!(error_from(&forecasts[1..], 151, cycle(7.0)) < 12.0, "{odd}: {forecasts:?}");
    }
}

#[test]
fn a_very_long_horizon_stays_in_range_and_its_bands_widen() {
    let rows = &forecast(&Server::start(), "horizon=2000", daily(&noisy(150, cycle(7.0))))["forecast"];
    assert_within(&numbers(rows, "value"), 65.0, 135.0);
    let width = |row: usize| numbers(rows, "hi_95")[row] - numbers(rows, "lo_95")[row];
    assert!(width(1995) > width(0));
}

#[test]
fn gaps_keep_the_phase() {
    let mut values = noisy(160, cycle(7.0));
    (0..9).chain(40..52).chain([100, 150, 158, 159]).for_each(|step| values[step] = f64::NAN);
    let forecasts = forecast_values(&Server::start(), 14, daily(&values));
    assert!(error_from(&forecasts, 158, cycle(7.0)) < 1.2, "{forecasts:?}");
}

#[test]
fn bands_cover_a_random_walk_and_its_total() {
    let server = Server::start();
    let (mut steps, mut totals, mut widening) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..150 {
        let walk: Vec<f64> = noise(92, seed)
            .iter()
            .scan(0.0, |level, step| Some(*level + step).inspect(|next| *level = *next))
            .collect();
        let reply = forecast(&server, "horizon=12&floor=none", daily(&walk[..80]));
        let [lows, highs] = ["lo_80", "hi_80"].map(|field| numbers(&reply["forecast"], field));
        steps.extend((0..12).map(|row| f64::from((lows[row]..=highs[row]).contains(&walk[80 + row]))));
        widening.push((highs[11] - lows[11]) / (highs[0] - lows[0]));
        let [low, high] = ["lo_80", "hi_80"].map(|field| numbers(&reply["totals"], field)[0]);
        totals.push(f64::from((low..=high).contains(&walk[80..].iter().sum())));
    }
    assert_within(&[mean(steps), mean(totals)], 0.68, 0.9);
    assert_within(&[mean(widening)], 2.0, 4.5);
}

#[test]
fn the_series_own_networks_take_over_where_they_alone_can_follow_it() {
    let server = Server::start();
    // Two waves whose periods never line up, which no seasonal profile can hold.
    let beat = |step: f64| 100.0 * (0.83 * step).sin() + 80.0 * (1.37 * step).sin();
    server.post("/v1/series?name=beat", json!(noisy(600, beat))).json(201);
    let model = server.train(json!({"series": "beat", "seasonality": "none"}));
    let parts = &server.get(&model).json(200)["parts"];
    assert_eq!(column(parts, "name"), [json!("prior"), json!("own_networks")]);
    assert!(numbers(parts, "weight")[1] > 0.7, "{parts}");
    let forecast = numbers(&server.get(&format!("{model}/forecast")).json(200)["forecast"], "value");
    assert!(error_from(&forecast, 600, beat) < 10.0, "{forecast:?}");
}

#[test]
fn the_daily_cycle_follows_the_local_clock_across_a_change() {
    let zone = jiff::tz::TimeZone::get("Europe/Berlin").unwrap();
    let start: jiff::Timestamp = "2024-03-10T00:00:00Z".parse().unwrap();
    let hour = |step: f64| f64::from(zone.to_datetime(start + jiff::SignedDuration::from_hours(step as i64)).hour());
    let office = |step: f64| if (9.0..17.0).contains(&hour(step)) { 100.0 } else { 20.0 };
    // The clocks change 505 hours in: within the forecast of the first, and the history of the second.
    for count in [490, 530] {
        let body = json!({"values": noisy(count, office), "start": start.to_string(), "frequency": "PT1H", "timezone": "Europe/Berlin"});
        assert!(error_from(&forecast_values(&Server::start(), 48, body), count, office) < 1.5);
    }
}

#[test]
fn a_spike_near_the_end_or_long_ago_bends_no_model() {
    let server = Server::start();
    for (at, query) in
        [0, 200, 494, 497, 498, 499].into_iter().flat_map(|at| [(at, "horizon=7"), (at, "horizon=7&lags=3")])
    {
        let mut values = noisy(500, |_| 100.0);
        values[at] = 1e6;
        let rows = &forecast(&server, query, daily(&values))["forecast"];
        ["lo_80", "value", "hi_80"].iter().for_each(|field| assert_within(&numbers(rows, field), 96.0, 104.0));
    }
}

#[test]
fn zeros_that_a_season_or_a_launch_explains_are_not_sparse_demand() {
    let server = Server::start();
    let weekends = |step: f64| if step % 7.0 >= 5.0 { 100.0 } else { 0.0 };
    let values: Vec<f64> = (0..364).map(|step| weekends(f64::from(step))).collect();
    assert!(error_from(&forecast_values(&server, 14, daily(&values)), 364, weekends) < 3.0);
    let launched = [vec![0.0; 150], noisy(8, |_| 50.0)].concat();
    assert_within(&forecast_values(&server, 4, daily(&launched)), 38.0, 60.0);
    let weekly = json!({"values": launched, "start": "2023-01-02", "frequency": "P1W"});
    assert_within(&forecast_values(&server, 4, weekly), 45.0, 55.0);
    let withdrawn = [noisy(77, |_| 500.0), vec![0.0; 79]].concat();
    assert_within(&forecast_values(&server, 13, daily(&withdrawn)), 0.0, 5.0);
}

#[test]
fn the_band_of_a_total_is_much_narrower_than_the_sum_of_bands_where_errors_cancel() {
    let reply = forecast(&Server::start(), "horizon=90", daily(&noisy(365, |_| 100.0)));
    let width = |rows| mean(numbers(rows, "hi_95")) - mean(numbers(rows, "lo_95"));
    assert_within(&[width(&reply["totals"]) / (90.0 * width(&reply["forecast"]))], 0.1, 0.3);
}
