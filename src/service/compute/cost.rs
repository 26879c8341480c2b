//! Every estimate of what a piece of work costs, in rough CPU seconds. They only choose where it runs, so a factor of
//! two or three does no harm.

use crate::forecast::Rows;
use crate::ingest::Body;
use crate::render::{Sheet, View};
use crate::tabular;

/// To encode, decode or scan this many bytes.
pub(crate) fn pass_over(bytes: usize) -> f64 {
    bytes as f64 * 2e-9
}

pub(crate) fn inflating(bytes: usize) -> f64 {
    bytes as f64 * 200e-9
}

/// To parse a body. A workbook is compressed, so each of its bytes is several cells' worth.
pub(crate) fn reading(body: &Body) -> f64 {
    if body.bytes.starts_with(b"PK") { inflating(body.bytes.len()) } else { body.bytes.len() as f64 * 10e-9 }
}

/// To write this many bytes of numbers as JSON.
pub(crate) fn writing(bytes: usize) -> f64 {
    bytes as f64 * 10e-9
}

/// To write a page of a series' points.
pub(crate) fn listing(points: usize) -> f64 {
    points as f64 * 3e-7
}

/// One forecast of each of these keys.
pub(crate) fn forecasting(keys: usize, steps: usize) -> f64 {
    keys as f64 * (2e-4 + steps as f64 * 1e-5)
}

/// A one-step forecast of each of these keys' latest points.
pub(crate) fn hindcasting(keys: usize, points: usize) -> f64 {
    forecasting(keys, 1) * points as f64
}

/// To build the sheet of a forecast and begin its reply.
pub(crate) fn rendering(rows: &Rows, view: &View) -> f64 {
    rows.paths.len() as f64 * 1e-6 + Sheet::most_rows(rows, view) as f64 * 2e-8
}

/// To sum up a stored backtest.
pub(crate) fn reporting_backtest(keys: usize) -> f64 {
    0.01 + keys as f64 * 1e-5
}

pub(crate) fn predicting(network: &tabular::TableModel, rows: usize) -> f64 {
    (rows * network.heap_bytes()) as f64 * 5e-11
}

/// To match Prometheus series against selectors, and to read some samples of each.
pub(crate) fn sampling(lines: usize, samples_each: usize) -> f64 {
    lines as f64 * (1e-6 + samples_each as f64 * 3e-8)
}
