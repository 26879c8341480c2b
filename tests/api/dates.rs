//! The calendar as dates: what comes on a day of the year or month, holidays, and stretches to leave out.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use serde_json::{Value, json};

use crate::harness::Server;
use crate::signals::{assert_within, forecast, noise, numbers};

/// `count` steps of `truth` with 2% of noise, and the truth of the `horizon` after them.
fn generate(
    first: Date,
    frequency: &str,
    count: usize,
    horizon: usize,
    truth: impl Fn(Date) -> f64,
) -> (Value, Vec<f64>) {
    let days: Vec<Date> = first.series(frequency.parse().unwrap()).take(count + horizon).collect();
    let values: Vec<f64> =
        days.iter().zip(noise(count, 1)).map(|(&day, noise)| truth(day) * (1.0 + 0.02 * noise)).collect();
    let body = json!({"values": values, "start": first.to_string(), "frequency": frequency, "horizon": horizon});
    (body, days[count..].iter().map(|&day| truth(day)).collect())
}

/// Fails unless every step is within `slack` of the truth.
#[track_caller]
fn assert_follows(query: &str, (body, truth): (Value, Vec<f64>), slack: f64) -> Value {
    let reply = forecast(&Server::start(), query, body);
    let misses: Vec<f64> =
        numbers(&reply["forecast"], "value").iter().zip(truth).map(|(got, truth)| got - truth).collect();
    assert_within(&misses, -slack, slack);
    reply
}

fn working_days(month: Date) -> f64 {
    let days = month.series(1.day()).take(month.days_in_month() as usize);
    days.filter(|day| day.weekday().to_monday_zero_offset() < 5).count() as f64
}

#[test]
fn christmas_keeps_its_day_after_a_leap_day() {
    let truth = |day: Date| match (day.month(), day.day()) {
        (12, 24) => 170.0,
        (12, 25) => 10.0,
        _ => 100.0,
    };
    assert_follows("", generate(date(2021, 1, 1), "P1D", 1440, 21, truth), 10.0);
}

#[test]
fn christmas_keeps_its_week_after_a_53rd() {
    let truth = |week: Date| if week.month() == 12 && (19..=25).contains(&week.day()) { 300.0 } else { 100.0 };
    assert_follows("", generate(date(2013, 1, 7), "P1W", 617, 13, truth), 30.0);
}

#[test]
fn one_december_is_learned_and_one_accident_is_not() {
    let december =
        |day: Date| if day.month() == 12 { 200.0 - 7.0 * f64::from((day.day() - 16).abs()).min(14.0) } else { 100.0 };
    assert_follows("", generate(date(2022, 1, 1), "P1D", 690, 42, december), 20.0);
    for years in [1, 3] {
        let accident = |day: Date| if (date(2023, 6, 10)..date(2023, 6, 13)).contains(&day) { 250.0 } else { 100.0 };
        assert_follows("", generate(date(2024 - years, 1, 1), "P1D", 365 * years as usize + 150, 21, accident), 10.0);
    }
}

#[test]
fn months_end_on_their_own_days_and_have_their_own_working_days() {
    let month_end = |day: Date| if day == day.last_of_month() { 300.0 } else { 100.0 };
    assert_follows("", generate(date(2023, 1, 1), "P1D", 400, 62, month_end), 15.0);
    assert_follows("", generate(date(2018, 1, 1), "P1M", 72, 12, |month| 10.0 * working_days(month)), 8.0);
}

#[test]
fn a_holiday_that_moves_is_followed_and_explained() {
    let new_years = [date(2022, 2, 1), date(2023, 1, 22), date(2024, 2, 10), date(2025, 1, 29)];
    let is_off = |day: Date| new_years.iter().any(|&new_year| (-1..=4).contains(&(day - new_year).get_days()));
    let generated = generate(date(2022, 1, 1), "P1D", 1100, 45, |day| if is_off(day) { 30.0 } else { 100.0 });
    let truth = generated.1.clone();
    let rows = &assert_follows("holidays=CN&explain=true", generated, 15.0)["forecast"];
    let misses: Vec<f64> =
        numbers(rows, "effect_holidays").iter().zip(truth).map(|(got, truth)| got + 100.0 - truth).collect();
    assert_within(&misses, -15.0, 15.0);
}

#[test]
fn holidays_are_refused_where_they_cannot_apply() {
    let (server, dated) = (Server::start(), "start=2024-01-01&frequency=P1D");
    let refusal =
        |query: &str, code| server.post(&format!("/v1/forecast?{query}"), json!([1, 2, 3, 4, 5])).problem(422, code);
    assert!(refusal(&format!("holidays=Germany&{dated}"), "invalid_option").contains("`DE`"));
    assert!(refusal("holidays=DE", "invalid_option").contains("timestamps"));
    assert!(refusal(&format!("holidays=DE&lags=1&{dated}"), "conflicting_option").contains("automatic"));
}

#[test]
fn an_excluded_stretch_is_neither_history_nor_scored_even_after_a_restart() {
    let mut server = Server::start();
    let (mut body, _) =
        generate(date(2024, 1, 1), "P1D", 200, 0, |day| if day < date(2024, 6, 29) { 100.0 } else { 0.0 });
    body.as_object_mut().unwrap().remove("horizon");
    server.put("/v1/series/s", body).json(201);
    let model = server.train(json!({"series": "s", "horizon": 14, "exclude": ["2024-06-29/2024-07-18"]}));
    server.restart();
    let rows = &server.get(&format!("{model}/forecast")).json(200)["forecast"];
    assert_eq!(rows[0]["timestamp"], "2024-07-19");
    assert_within(&numbers(rows, "value"), 96.0, 104.0);
    assert_within(&[server.get(&format!("{model}/backtest")).json(200)["metrics"]["mae"].as_f64().unwrap()], 0.0, 4.0);
    for (stretch, cause) in
        [("2024-02-01/2024-01-01", "swap"), ("July", "write a stretch"), ("2020-01-01/2030-01-01", "no recent")]
    {
        let query = format!("/v1/forecast?start=2024-01-01&frequency=P1D&exclude={stretch}");
        assert!(server.post(&query, json!([1, 2, 3])).problem(422, "invalid_option").contains(cause));
    }
}

#[test]
fn a_backtest_on_one_season_has_it_as_a_baseline_and_says_what_it_lacked() {
    let server = Server::start();
    let months: Vec<usize> = (0..24).map(|month| 100 + 40 * (month % 12) + month / 12).collect();
    server.put("/v1/series/s?start=2024-01-01&frequency=P1M", json!(months)).json(201);
    let model = server.train(json!({"series": "s", "backtest": {"horizon": 12, "windows": 1}}));
    let report = server.get(&format!("{model}/backtest")).json(200);
    assert_eq!(report["baselines"]["seasonal_naive"]["mae"], 1.0);
    assert_eq!(report["warnings"][0]["code"], "backtest_lacks_season");
}

#[test]
fn a_date_whose_effect_varies_between_years_has_wide_bands_and_widens_the_total() {
    let lifts = [180.0, 260.0, 200.0, 280.0, 230.0];
    let truth = |day: Date| if (day.month(), day.day()) == (7, 4) { lifts[day.year() as usize - 2020] } else { 100.0 };
    let reply = forecast(&Server::start(), "", generate(date(2020, 1, 1), "P1D", 1643, 5, truth).0);
    let width = |rows: &Value, row: usize| numbers(rows, "hi_80")[row] - numbers(rows, "lo_80")[row];
    assert_eq!(reply["forecast"][3]["timestamp"], "2024-07-04");
    assert_within(&[width(&reply["forecast"], 2)], 0.0, 15.0);
    assert_within(&[width(&reply["forecast"], 3), width(&reply["totals"], 0)], 70.0, 220.0);
}
