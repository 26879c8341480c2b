//! Back-propagation checked against central differences of a plain forward pass in f64.

use serde::Serialize;

use super::pass::Workspace;
use super::samples::Samples;
use super::shape::{Activation, NetworkShape};
use super::weights::Network;
use crate::error::Result;
use crate::progress::Task;

/// How far back-propagation is from central differences.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct GradientCheck {
    /// Relative to each weight's gradient, or to a hundredth of the largest if that is more.
    pub max_relative_error: f64,
    /// How many weights were checked, on how many rows.
    pub weights: usize,
    /// The rows that the gradient was summed over.
    pub rows: usize,
}

const MOST_WEIGHTS: usize = 200;
const MOST_ROWS: usize = 32;
const NUDGE: f64 = 1e-6;

/// Give it an untrained network: at a minimum the gradient is only rounding error.
pub(crate) fn check_gradient(network: &Network, samples: Samples, task: Task) -> Result<GradientCheck> {
    let count = network.weights.len();
    let samples = samples.slice(0..samples.rows().min((1_000_000 / count).clamp(1, MOST_ROWS)));
    let (mut workspace, mut gradient) = (Workspace::default(), vec![0.0; count]);
    network.try_on(samples, &mut workspace);
    network.add_gradient(&mut workspace, &mut gradient);
    let floor = gradient.iter().fold(1e-12, |floor: f64, slope| floor.max(f64::from(slope.abs()) / 100.0));

    let mut weights: Vec<f64> = network.weights.iter().map(|&weight| weight.into()).collect();
    let checked = count.min(MOST_WEIGHTS);
    let mut max_relative_error: f64 = 0.0;
    for at in (0..checked).map(|nth| nth * (count - 1) / (checked - 1).max(1)) {
        task.check()?;
        let [above, below] = [NUDGE, -NUDGE].map(|nudge| {
            weights[at] = f64::from(network.weights[at]) + nudge;
            half_loss(&network.shape, &weights, samples)
        });
        weights[at] = network.weights[at].into();
        let (expected, found) = ((above - below) / (2.0 * NUDGE), f64::from(gradient[at]));
        max_relative_error = max_relative_error.max((found - expected).abs() / expected.abs().max(floor));
    }
    Ok(GradientCheck { max_relative_error, weights: checked, rows: samples.rows() })
}

fn half_loss(shape: &NetworkShape, weights: &[f64], samples: Samples) -> f64 {
    let mut sum = 0.0;
    for (inputs, targets) in samples.inputs.columns().into_iter().zip(samples.targets.columns()) {
        let inputs: Vec<f64> = inputs.iter().map(|&input| input.into()).collect();
        for (output, &target) in plain_forward(shape, weights, &inputs).into_iter().zip(targets) {
            let target = f64::from(target);
            sum += if shape.uses_cross_entropy() { -target * output.ln() } else { (output - target).powi(2) / 2.0 };
        }
    }
    sum
}

/// Shares no arithmetic with the fast pass, which is the point of it.
pub(crate) fn plain_forward(shape: &NetworkShape, weights: &[f64], inputs: &[f64]) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut values = inputs.to_vec();
    for layer in shape.layers() {
        let units = weights[layer.weights()].chunks_exact(layer.inputs + 1);
        let mut sums: Vec<f64> = units.map(|unit| dot(unit, &values) + unit[layer.inputs]).collect();
        if layer.is_output {
            let skip = weights[shape.skip_weights()].chunks_exact(shape.inputs);
            sums.iter_mut().zip(skip).for_each(|(sum, unit)| *sum += dot(unit, inputs));
        }
        let largest = sums.iter().copied().fold(f64::MIN, f64::max);
        let total: f64 = sums.iter().map(|sum| (sum - largest).exp()).sum();
        let fire = |sum: f64| match layer.activation {
            Activation::Linear => sum,
            Activation::Tanh => sum.tanh(),
            Activation::Sigmoid => 1.0 / (1.0 + (-f64::from(shape.steepness) * sum).exp()),
            Activation::Relu => sum.max(0.0),
            Activation::Softmax => (sum - largest).exp() / total,
            Activation::Step => f64::from(sum == largest),
        };
        let carried = |unit: usize| if layer.residual { values[unit] } else { 0.0 };
        values = sums.iter().enumerate().map(|(unit, &sum)| fire(sum) + carried(unit)).collect();
    }
    values
}
