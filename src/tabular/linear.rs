//! Multiple linear regression: the second method for a number, and for more than two classes.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use ndarray::{Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::features::{Feature, Scaling};
use super::target::Target;
use crate::error::{Error, Result};
use crate::network::Samples;
use crate::progress::Share;

/// Past this the normal equations would cost more than the network.
pub(super) const MOST_INPUTS: usize = 1000;
/// Just enough to choose among the equal solutions that dependent columns allow.
const RIDGE: f64 = 1e-9;
const CHUNK_ROWS: usize = 128;

/// A fitted line in the columns' own units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = LinearEquation)]
pub struct Equation {
    /// For classes, the one whose score this gives.
    pub class: Option<String>,
    pub intercept: f64,
    pub coefficients: Vec<Coefficient>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Coefficient {
    pub column: String,
    /// For a category: the weight is added where the cell is this text. The empty text is a missing cell.
    pub equals: Option<String>,
    pub weight: f64,
}

/// `[output, input]` on the scaled values, with the intercepts last.
pub(super) struct Linear(Array2<f64>);

impl Linear {
    pub fn fit(samples: Samples, share: Share) -> Result<Self> {
        let (inputs, outputs) = (samples.inputs.nrows(), samples.targets.nrows());
        let (mut gram, mut moments) =
            (Mat::<f64>::zeros(inputs + 1, inputs + 1), Mat::<f64>::zeros(inputs + 1, outputs));
        for chunk in samples.chunks(CHUNK_ROWS) {
            share.check()?;
            let input = |row, at| chunk.inputs.get((at, row)).map_or(1.0, |&input| f64::from(input));
            let design = Mat::from_fn(chunk.rows(), inputs + 1, input);
            gram += design.transpose() * &design;
            moments +=
                design.transpose() * Mat::from_fn(chunk.rows(), outputs, |row, at| f64::from(chunk.targets[[at, row]]));
        }
        (0..inputs).for_each(|at| gram[(at, at)] += RIDGE * samples.rows() as f64);
        let solution = gram.llt(Side::Lower).map_err(Error::internal)?.solve(&moments);
        Ok(Self(Array2::from_shape_fn((outputs, inputs + 1), |(output, at)| solution[(at, output)])))
    }

    pub fn predict(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        let weights = self.0.mapv(|weight| weight as f32);
        weights.slice(s![.., ..-1]).dot(&inputs) + weights.slice(s![.., -1..])
    }

    pub fn equations(&self, features: &[Feature], target: &Target) -> Vec<Equation> {
        let unscaled = Scaling { center: 0.0, scale: 1.0 };
        let outer = if let Target::Number(scaling) = target { *scaling } else { unscaled };
        let equation = |(output, weights): (usize, ndarray::ArrayView1<f64>)| {
            let mut intercept = outer.undo(weights[weights.len() - 1]);
            let mut coefficients = Vec::<Coefficient>::new();
            // A missing number enters as its column's mean, which the weight of its marker has to include.
            let mut at_mean = 0.0;
            for (input, weight) in features.iter().flat_map(Feature::inputs).zip(weights) {
                let inner = input.scaling.unwrap_or(unscaled);
                let mut weight = weight * outer.scale / inner.scale;
                if input.equals.as_deref() == Some("") {
                    weight += at_mean;
                }
                at_mean = weight * inner.center;
                intercept -= at_mean;
                coefficients.push(Coefficient { column: input.column, equals: input.equals, weight });
            }
            Equation { class: target.class_names().map(|names| names[output].clone()), intercept, coefficients }
        };
        self.0.axis_iter(Axis(0)).enumerate().map(equation).collect()
    }
}
