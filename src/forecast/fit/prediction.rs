//! One key's forecast, before its bounds.

use crate::error::Warning;
use crate::forecast::drivers::explain::Explanation;
use crate::forecast::output::quantiles::Estimate;
use crate::forecast::output::rows::Band;
use crate::forecast::output::sums::residuals::Residuals;

pub(crate) struct KeyPrediction {
    pub method: &'static str,
    pub estimates: Vec<Estimate>,
    /// For each step, the standard deviation of its effects' error. Empty if it has none.
    pub doubts: Vec<f64>,
    /// They tell how much of the steps' errors cancels in a sum.
    pub residuals: Residuals,
    /// What it must keep within.
    pub range: Band,
    pub is_whole: bool,
    /// Whether it is a count that the automatic model forecasts.
    pub adds_up: bool,
    pub looks_sold_out: bool,
    /// If it was asked for, and the key has any effects.
    pub explanation: Option<Explanation>,
    /// Each with a number that is the same for the like warnings of other keys.
    pub warnings: Vec<(usize, Warning)>,
    /// The distance between the history's least and greatest value.
    pub span: f64,
}
