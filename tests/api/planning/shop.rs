//! A small chain's sales, with a plan of promotions.

use std::fmt::Write;
use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use serde_json::{Value, json};

use crate::harness::Server;
use crate::signals::noise;

pub const HEADER: &str = "date,store,sku,promo,units\n";
/// The history ends on 10 March 2026, and the plan on 19 April.
pub const DAYS: usize = 69;
pub const PLANNED: usize = 40;
pub const KEYS: [(&str, &str, f64); 4] =
    [("north", "jam", 20.0), ("north", "tea", 50.0), ("south", "jam", 40.0), ("south", "tea", 100.0)];

pub fn day(step: usize) -> Date {
    date(2026, 1, 1) + (step as i64).days()
}

pub fn is_promoted(step: usize) -> bool {
    step % 11 < 2
}

pub fn sold(step: usize, rate: f64) -> f64 {
    let mean = rate * if is_promoted(step) { 2.0 } else { 1.0 };
    (mean + mean.sqrt() * noise(1, 1000 * step as u64 + rate as u64)[0]).round().max(0.0)
}

/// The rows of one key. With no rate they are a plan.
pub fn lines(store: &str, sku: &str, steps: Range<usize>, rate: Option<f64>) -> String {
    steps.fold(String::new(), |mut lines, step| {
        let units = rate.map_or_else(String::new, |rate| sold(step, rate).to_string());
        writeln!(lines, "{},{store},{sku},{},{units}", day(step), u8::from(is_promoted(step))).unwrap();
        lines
    })
}

pub fn sales(steps: Range<usize>) -> String {
    KEYS.map(|(store, sku, rate)| lines(store, sku, steps.clone(), Some(rate))).concat()
}

/// The history and the plan.
pub fn file() -> String {
    let plan = KEYS.map(|(store, sku, _)| lines(store, sku, DAYS..DAYS + PLANNED, None)).concat();
    [HEADER, &sales(0..DAYS), &plan].concat()
}

pub const READING: &str = "by=store,sku&value=units&covariates=promo";

/// Stores the file with `more` rows, and trains for the whole plan.
pub fn model(server: &Server, more: &str) -> String {
    server.put(&format!("/v1/series/shop?{READING}"), (file() + more).as_str()).json(201);
    server
        .train(json!({"series": "shop", "name": "shop", "horizon": PLANNED, "backtest": {"windows": 1, "horizon": 14}}))
}

/// The message of the reply's warning with this code.
#[track_caller]
pub fn warning<'a>(reply: &'a Value, code: &str) -> &'a str {
    let found = reply["warnings"].as_array().unwrap().iter().find(|warning| warning["code"] == code);
    found.unwrap_or_else(|| panic!("no {code} in {}", reply["warnings"]))["message"].as_str().unwrap()
}

pub fn rows(server: &Server, query: &str) -> Value {
    server.get(&format!("/v1/models/shop/forecast?format=rows&{query}")).json(200)
}
