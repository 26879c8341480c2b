//! How a covariate becomes a network's inputs.

use serde::{Deserialize, Serialize};

use crate::forecast::prepare::history::History;
use crate::forecast::prepare::scaling::Scaling;
use crate::forecast::prepare::stats;
use crate::network::ColumnScaling;
use crate::series::Series;

/// Categories beyond these share one code: none of their inputs is set.
pub(crate) const MOST_CATEGORIES: usize = 32;

/// Keeps a wild value from swamping the other inputs.
const LARGEST_INPUT: f64 = 1e4;

/// What is read from a covariate's value.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum CovariateForm {
    Slope,
    Above(f64),
    Is(f64),
}

impl CovariateForm {
    pub(crate) fn of(self, value: f64) -> f64 {
        match self {
            Self::Slope => value,
            Self::Above(threshold) => (value - threshold).max(0.0),
            Self::Is(category) => f64::from(value == category),
        }
    }
}

/// To a mean of 0 and, if anything varies, a standard deviation of 1.
pub(crate) fn covariate_scaling(values: &[f64]) -> ColumnScaling {
    let scaling = Scaling::fit(values, None);
    let scaled = scaling.apply_all(values);
    let deviation = f64::from(stats::deviation(&scaled)) * scaling.unit;
    ColumnScaling { center: scaling.undo(stats::mean(&scaled)), scale: if deviation > 0.0 { deviation } else { 1.0 } }
}

/// A covariate's value as a model's input.
pub(crate) fn encode_covariate(value: f64, form: CovariateForm, scaling: ColumnScaling) -> f32 {
    scaling.apply(form.of(value)).clamp(-LARGEST_INPUT, LARGEST_INPUT) as f32
}

/// An input taken from a covariate.
#[derive(Debug, Clone)]
pub(crate) struct CovariateInput {
    pub column: usize,
    pub lag: usize,
    /// If set, the input is 1 for this category and 0 for any other.
    pub category: Option<usize>,
    /// Not applied to a category.
    pub scaling: ColumnScaling,
}

/// Each covariate at the step forecast and at the first few lags, where it explains the lagged values.
pub(crate) fn covariate_inputs(series: &Series, lags: &[usize]) -> Vec<CovariateInput> {
    let mut inputs = Vec::new();
    for (column, covariate) in series.covariates.iter().enumerate() {
        let input = |lag, category| CovariateInput { column, lag, category, scaling: ColumnScaling::NONE };
        match &covariate.categories {
            Some(names) => inputs.extend(
                (0..names.len().min(MOST_CATEGORIES)).flat_map(|code| [0, lags[0]].map(|lag| input(lag, Some(code)))),
            ),
            None => inputs.extend([0].iter().chain(lags.iter().take(3)).map(|&lag| input(lag, None))),
        }
    }
    inputs
}

impl CovariateInput {
    fn read(&self, history: &History, position: usize) -> f32 {
        let value = history.covariates[self.column][position.saturating_sub(self.lag)];
        match self.category {
            Some(code) => encode_covariate(value, CovariateForm::Is(code as f64), ColumnScaling::NONE),
            None => encode_covariate(value, CovariateForm::Slope, self.scaling),
        }
    }
}

pub(crate) fn read_all(covariates: &[CovariateInput], history: &History, position: usize, inputs: &mut [f32]) {
    inputs.iter_mut().zip(covariates).for_each(|(slot, input)| *slot = input.read(history, position));
}

pub(crate) fn standardised(input: &CovariateInput, history: &History) -> CovariateInput {
    let scaling = covariate_scaling(&history.covariates[input.column][..history.values.len()]);
    CovariateInput { scaling, ..input.clone() }
}
