//! How a covariate becomes the inputs of a network with explicit `lags`.

use crate::forecast::prepare::history::History;
use crate::forecast::prepare::scaling::Scaling;
use crate::forecast::prepare::stats;
use crate::network::ColumnScaling;
use crate::series::Series;

/// Categories rarer than these share one code: none of their inputs is set.
pub(crate) const MOST_CATEGORIES: usize = 32;

/// Keeps a wild value from swamping the other inputs.
const LARGEST_INPUT: f64 = 1e4;

/// The codes that a categorical covariate has in each key's `visible` points, the commonest first.
pub(crate) fn commonest_codes(series: &Series, column: usize, visible: impl Fn(usize) -> usize) -> Vec<f64> {
    let covariate = &series.covariates[column];
    // The first is for blanks that have no name, whose code is −1.
    let mut counts = vec![0usize; 1 + covariate.categories.as_ref().map_or(0, Vec::len)];
    let off = covariate.off();
    for (index, track) in series.tracks.iter().enumerate() {
        let cells = track.covariates[column].iter().take(visible(index));
        let codes = cells.filter_map(|&code| if code.is_nan() { off } else { Some(code) });
        codes.for_each(|code| counts[(code + 1.0) as usize] += 1);
    }
    let mut seen: Vec<usize> = (0..counts.len()).filter(|&place| counts[place] > 0).collect();
    seen.sort_by_key(|&place| std::cmp::Reverse(counts[place]));
    seen.into_iter().map(|place| place as f64 - 1.0).collect()
}

/// All the codes, if they are few enough, and else the commonest.
fn kept_codes(series: &Series, column: usize, count: usize) -> Vec<usize> {
    if count <= MOST_CATEGORIES {
        return (0..count).collect();
    }
    let codes = commonest_codes(series, column, |index| series.tracks[index].values.len());
    codes.into_iter().filter(|&code| code >= 0.0).take(MOST_CATEGORIES).map(|code| code as usize).collect()
}

/// To a mean of 0 and, if anything varies, a standard deviation of 1.
fn covariate_scaling(values: &[f64]) -> ColumnScaling {
    let scaling = Scaling::fit(values, None);
    let scaled = scaling.apply_all(values);
    let deviation = f64::from(stats::deviation(&scaled)) * scaling.unit;
    ColumnScaling { center: scaling.undo(stats::mean(&scaled)), scale: if deviation > 0.0 { deviation } else { 1.0 } }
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
                kept_codes(series, column, names.len())
                    .into_iter()
                    .flat_map(|code| [0, lags[0]].map(|lag| input(lag, Some(code)))),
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
            Some(code) => f32::from(value == code as f64),
            None => self.scaling.apply(value).clamp(-LARGEST_INPUT, LARGEST_INPUT) as f32,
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
