//! Series of kinds that forecasters get wrong unless they are told about them. All are generated.

use std::f64::consts::TAU;

use serde_json::{Value, json};

use crate::harness::Server;

/// The reply for `horizon` steps after `values`.
fn forecast(frequency: &str, values: impl Into<Value>, horizon: usize) -> Value {
    let start = if frequency.starts_with("PT") { "2024-01-01T00:00:00" } else { "2024-01-01" };
    let body = json!({"values": values.into(), "start": start, "frequency": frequency, "horizon": horizon});
    Server::start().post("/v1/forecast", body).json(200)
}

fn field(reply: &Value, name: &str) -> Vec<f64> {
    reply["forecast"].as_array().unwrap().iter().map(|row| row[name].as_f64().unwrap()).collect()
}

/// Each value of a curve, off by up to `share` of itself.
fn noisy(count: usize, share: f64, curve: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|step| curve(step as f64) * (1.0 + share * (random.f64() - random.f64()))).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
fn assert_near(got: f64, wanted: f64, share: f64) {
    assert!((got / wanted - 1.0).abs() <= share, "{got} is not within {share} of {wanted}");
}

fn daily_cycle(hour: f64) -> f64 {
    100.0 + 40.0 * (hour * TAU / 24.0).sin()
}

#[test]
fn a_year_ahead_keeps_the_level_of_a_series_that_wanders() {
    let load = noisy(3000, 0.1, |hour| daily_cycle(hour) + 8.0 * (hour / 170.0).sin() + 5.0 * (hour / 47.0).sin());
    assert_near(mean(&field(&forecast("PT1H", load, 8760), "value")[8016..]), 100.0, 0.1);
}

#[test]
fn steady_growth_gives_the_same_quarter_by_the_hour_and_by_the_day() {
    let growth = |hour: f64| 1.015f64.powf(hour / 168.0);
    let hours = noisy(26 * 168, 0.08, |hour| daily_cycle(hour) * growth(hour));
    let days: Vec<f64> = hours.chunks(24).map(mean).collect();
    let wanted = 100.0 * growth(38.5 * 168.0);
    assert_near(mean(&field(&forecast("PT1H", hours, 13 * 168), "value")[12 * 168..]), wanted, 0.07);
    assert_near(mean(&field(&forecast("P1D", days, 13 * 7), "value")[12 * 7..]), wanted, 0.07);
}

#[test]
fn a_running_total_never_falls() {
    let total: Vec<f64> = (0..150).map(|day| (5000.0 / (1.0 + (6.0 - f64::from(day) / 9.0).exp())).round()).collect();
    let reply = forecast("P1D", total.clone(), 30);
    assert!(field(&reply, "value").is_sorted() && field(&reply, "lo_95")[0] >= total[149], "{reply}");
}

#[test]
fn a_counter_goes_on_at_its_rate_after_a_restart() {
    let requests = noisy(200, 0.1, |_| 500.0);
    let counter: Vec<f64> =
        (0..200).map(|hour| requests[if hour < 195 { 0 } else { 195 }..=hour].iter().sum()).collect();
    assert_near(field(&forecast("PT1H", counter.clone(), 24), "value")[23], counter[199] + 24.0 * 500.0, 0.08);
}

#[test]
fn hours_that_are_always_zero_have_no_sales_and_no_band() {
    let is_open = |hour: usize| (8..20).contains(&(hour % 24));
    let reply = forecast("PT1H", noisy(24 * 21, 0.4, |hour| 50.0 * f64::from(is_open(hour as usize))), 48);
    for (hour, (value, high)) in field(&reply, "value").into_iter().zip(field(&reply, "hi_95")).enumerate() {
        assert!(
            if is_open(hour) { (40.0..60.0).contains(&value) } else { high == 0.0 },
            "hour {hour}: {value}, {high}"
        );
    }
}

#[test]
fn last_weeks_outage_does_not_recur() {
    let traffic = noisy(336, 0.06, |hour| daily_cycle(hour) * if (178.0..186.0).contains(&hour) { 0.1 } else { 1.0 });
    let values = field(&forecast("PT1H", traffic, 48), "value");
    assert_near(mean(&values[10..18]), mean(&values[34..42]), 0.12);
}

#[test]
fn small_counts_add_up_to_their_rate() {
    // Twenty chances of 6.5% a day make a rate of 1.3, whose median is 1.
    let mut random = fastrand::Rng::with_seed(1);
    let sold: Vec<f64> = (0..400).map(|_| (0..20).filter(|_| random.f64() < 0.065).count() as f64).collect();
    assert_near(mean(&field(&forecast("P1D", sold.clone(), 90), "value")), mean(&sold[280..]), 0.07);
}

#[test]
fn a_pandemic_does_not_recur() {
    let usual = |month: f64| 500.0 + 100.0 * (month * TAU / 12.0).cos();
    let left = |month: f64| if month < 74.0 { 1.0 } else { ((month - 94.0) / 12.0).clamp(0.03, 1.0) };
    let values = field(&forecast("P1M", noisy(120, 0.04, |month| usual(month) * left(month)), 12), "value");
    assert_near(mean(&values), 500.0, 0.08);
}

#[test]
fn an_unfinished_last_week_is_left_out_and_trailing_zeros_are_named() {
    let codes =
        |reply: &Value| reply["warnings"].as_array().unwrap().iter().map(|one| one["code"].clone()).collect::<Vec<_>>();
    let mut weeks = noisy(60, 0.08, |_| 8000.0);
    weeks[59] *= 0.55;
    let reply = forecast("P1W", weeks.clone(), 8);
    assert_near(mean(&field(&reply, "value")), 8000.0, 0.03);
    assert_eq!(codes(&reply), ["unfinished_period"]);
    weeks[57..].fill(0.0);
    assert!(codes(&forecast("P1W", weeks, 8)).contains(&json!("trailing_zeros")));
}

#[test]
fn growth_that_has_levelled_off_has_a_narrow_band() {
    for scatter in [0.002, 0.01] {
        let reply = forecast("P1M", noisy(48, scatter, |month| 2000.0 / (1.0 + (5.5 - month / 5.0).exp())), 24);
        assert_near(field(&reply, "value")[23], 2000.0, 0.12);
        assert!(field(&reply, "lo_95")[23] > 1200.0 && field(&reply, "hi_95")[23] < 3200.0, "{reply}");
    }
}

#[test]
fn a_line_goes_on_when_its_history_is_just_over_a_week() {
    for hours in [171, 172, 173] {
        let line: Vec<f64> = (0..hours).map(|hour| f64::from(7 * hour)).collect();
        assert_near(field(&forecast("PT1H", line, 3), "value")[2], f64::from(7 * (hours + 2)), 0.001);
    }
}

#[test]
fn a_steady_climb_below_zero_goes_on() {
    let mut total = -200_000.0;
    let climb = noisy(336, 0.8, |_| 500.0).into_iter().map(|step| {
        total += step;
        total
    });
    let reply = forecast("PT1H", climb.collect::<Vec<_>>(), 24);
    assert_near(field(&reply, "value")[23] - total, 24.0 * 500.0, 0.15);
}

#[test]
fn two_years_of_hours_give_the_next_its_seasons() {
    let year = |hour: f64| 1.0 + 0.2 * (hour * TAU / 8766.0).sin();
    let values = field(&forecast("PT1H", noisy(17_700, 0.05, |hour| daily_cycle(hour) * year(hour)), 8760), "value");
    for week in [12, 38] {
        let wanted = 100.0 * year((17_700 + 168 * week + 84) as f64);
        assert_near(mean(&values[168 * week..][..168]), wanted, 0.06);
    }
}

#[test]
fn bands_hold_when_nine_values_in_ten_are_missing() {
    let (hours, mut random) = (noisy(2400 + 168, 0.08, daily_cycle), fastrand::Rng::with_seed(2));
    let seen: Vec<_> = (0..2400).map(|hour| (hour == 2399 || random.f64() < 0.1).then_some(hours[hour])).collect();
    let reply = forecast("PT1H", seen, 168);
    let bands = field(&reply, "lo_95").into_iter().zip(field(&reply, "hi_95"));
    let covered = bands.zip(&hours[2400..]).filter(|((low, high), actual)| (low..=high).contains(actual)).count();
    assert!(covered >= 148, "{covered} of 168");
}

/// The weights have a hash, and this stands for the inputs and the preparation that stored models also depend on.
#[test]
fn the_automatic_method_changes_only_with_its_version() {
    let values = field(&forecast("PT1H", noisy(400, 0.2, |hour| daily_cycle(hour) + hour / 20.0), 120), "value");
    let (now, recorded) = ([values[0], values[30], values[119]], [86.026, 103.234, 94.906]);
    let is_same = now.iter().zip(recorded).all(|(now, recorded)| (now / recorded - 1.0).abs() < 1e-3);
    assert!(is_same, "if that is meant, add a line to METHODS in src/forecast/fit/learned.rs and record {now:?}");
}
