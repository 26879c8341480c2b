//! The forecast of a series that has nothing for a network to read.

use crate::forecast::output::method;
use crate::forecast::output::quantiles::Estimate;
use crate::network::extent;

/// The plain rule that applies where there is nothing for a network to read.
pub(crate) fn plain_rule(values: &[f64]) -> Option<&'static str> {
    let (low, high) = extent(values);
    if values.iter().filter(|value| !value.is_nan()).nth(2).is_none() {
        Some(method::LAST_VALUE)
    } else {
        (low == high).then_some(method::CONSTANT)
    }
}

/// The last value. A few points, even equal ones, say little, so their bands are a guess from their size.
pub(crate) fn plain_estimates(values: &[f64], steps: usize) -> Vec<Estimate> {
    let (last, (low, high)) = (values[values.len() - 1], extent(values));
    let doubt = if values.len() < 8 { 0.3 * last.abs() / values.len() as f64 } else { 0.0 };
    (1..=steps).map(|ahead| Estimate::normal(last, doubt.max(high - low) * (ahead as f64).sqrt())).collect()
}
