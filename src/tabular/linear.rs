//! Multiple linear regression: the second method for a number, and for more than two classes.

use ndarray::{Array2, ArrayView2, Axis, s};
use serde::Serialize;

use super::features::Feature;
use super::target::TargetEncoding;
use crate::error::Result;
use crate::network::train::least_squares;
use crate::network::{ColumnScaling, Samples};
use crate::progress::Task;

/// Past this the normal equations would cost more than the network.
pub(crate) const MOST_INPUTS: usize = 1000;

/// A fitted line in the columns' own units.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct LinearEquation {
    /// For classes, the one whose score this gives.
    pub class: Option<String>,
    pub intercept: f64,
    pub coefficients: Vec<Coefficient>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub(crate) struct Coefficient {
    pub column: String,
    /// For a category: the weight is added where the cell is this text. The empty text is a missing cell.
    pub equals: Option<String>,
    pub weight: f64,
}

/// `[output, input]` on the scaled values, with the intercepts last.
pub(crate) struct LinearFit(Array2<f64>);

impl LinearFit {
    pub(crate) fn fit(samples: Samples, task: Task) -> Result<Self> {
        least_squares::exact(samples, task).map(Self)
    }

    pub(crate) fn predict(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        let weights = self.0.mapv(|weight| weight as f32);
        weights.slice(s![.., ..-1]).dot(&inputs) + weights.slice(s![.., -1..])
    }

    pub(crate) fn equations(&self, features: &[Feature], target: &TargetEncoding) -> Vec<LinearEquation> {
        let outer = if let TargetEncoding::Number(scaling) = target { *scaling } else { ColumnScaling::NONE };
        let equation = |(output, weights): (usize, ndarray::ArrayView1<f64>)| {
            let mut intercept = outer.undo(weights[weights.len() - 1]);
            let mut coefficients = Vec::<Coefficient>::new();
            // A missing number enters as its column's mean, which the weight of its marker has to include.
            let mut at_mean = 0.0;
            for (input, weight) in features.iter().flat_map(Feature::inputs).zip(weights) {
                let inner = input.scaling.unwrap_or(ColumnScaling::NONE);
                let mut weight = weight * outer.scale / inner.scale;
                if input.equals.as_deref() == Some("") {
                    weight += at_mean;
                }
                at_mean = weight * inner.center;
                intercept -= at_mean;
                coefficients.push(Coefficient { column: input.column, equals: input.equals, weight });
            }
            LinearEquation { class: target.class_names().map(|names| names[output].clone()), intercept, coefficients }
        };
        self.0.axis_iter(Axis(0)).enumerate().map(equation).collect()
    }
}
