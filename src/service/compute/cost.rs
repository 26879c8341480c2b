//! Every estimate of what a piece of work costs, in rough CPU seconds. They only choose where it runs, so a factor of
//! two or three does no harm.

use crate::ingest::Body;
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

pub(crate) fn predicting(network: &tabular::TableModel, rows: usize) -> f64 {
    (rows * network.heap_bytes()) as f64 * 5e-11
}

/// To match Prometheus series against selectors, and to read some samples of each.
pub(crate) fn sampling(lines: usize, samples_each: usize) -> f64 {
    lines as f64 * (1e-6 + samples_each as f64 * 3e-8)
}
