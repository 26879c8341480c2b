//! What a blank in a covariate means.

use crate::network::extent;
use crate::series::Covariate;

/// Spreadsheets mark the days of an offer or a holiday and leave the rest blank. Such a column is largely empty, and
/// holds names or one mark.
pub(crate) fn blanks_mean_off(column: &[f64], covariate: &Covariate) -> bool {
    let (low, high) = extent(column);
    is_largely_blank(column) && (covariate.categories.is_some() || low == high)
}

pub(crate) fn is_largely_blank(column: &[f64]) -> bool {
    4 * column.iter().filter(|value| value.is_nan()).count() > column.len()
}
