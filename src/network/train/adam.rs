//! Adam (Kingma and Ba, 2015), with decoupled weight decay (Loshchilov and Hutter, 2019).

use fearless_simd::{Level, dispatch};

use crate::network::model::shape::NetworkShape;
use crate::network::model::weights::Network;

const MEAN_MEMORY: f32 = 0.9;
const SQUARE_MEMORY: f32 = 0.999;
const EPSILON: f32 = 1e-8;

#[derive(Debug, Clone)]
pub(crate) struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    decay_shares: Vec<f32>,
    steps: AdamStep,
}

/// How much of each average is still its start of zero.
#[derive(Debug, Clone)]
pub(crate) struct AdamStep(f32, f32);

impl Default for AdamStep {
    fn default() -> Self {
        Self(1.0, 1.0)
    }
}

impl AdamStep {
    /// What the next step's rate is multiplied by.
    pub(crate) fn next_correction(&mut self) -> f32 {
        *self = Self(flush(self.0 * MEAN_MEMORY), flush(self.1 * SQUARE_MEMORY));
        (1.0 - self.1).sqrt() / (1.0 - self.0)
    }
}

/// A dead unit's moments and weights shrink for ever, and subnormal numbers are many times slower.
#[inline(always)]
pub(crate) fn flush(value: f32) -> f32 {
    if value.abs() < 1e-24 { 0.0 } else { value }
}

impl Adam {
    pub(crate) fn new(shape: &NetworkShape) -> Self {
        let mut decay_shares = Vec::new();
        shape.decay_shares(1.0, &mut decay_shares);
        let zeros = vec![0.0; shape.weight_count()];
        Self { means: zeros.clone(), squares: zeros, decay_shares, steps: AdamStep::default() }
    }

    /// With a rate for each layer. Each weight that is not a bias also shrinks by `rate · decay` of itself.
    pub(crate) fn step_layers(&mut self, network: &mut Network, gradient: &[f32], rates: &[f32], decay: f32) {
        let correction = self.steps.next_correction();
        for (at, rate) in network.shape.spans(rates) {
            let moments = Moments { means: &mut self.means[at.clone()], squares: &mut self.squares[at.clone()] };
            let (weights, shares) = (&mut network.weights[at.clone()], &self.decay_shares[at.clone()]);
            let (step, shrink) = (rate * correction, rate * decay);
            dispatch!(Level::new(), _ => moments.update(weights, &gradient[at], shares, step, shrink));
        }
    }
}

/// The running averages of some weights' gradients, and of their squares.
pub(crate) struct Moments<'a> {
    pub means: &'a mut [f32],
    pub squares: &'a mut [f32],
}

impl Moments<'_> {
    #[inline(always)]
    pub(crate) fn update(self, weights: &mut [f32], gradient: &[f32], shares: &[f32], step: f32, shrink: f32) {
        let moments = self.means.iter_mut().zip(self.squares);
        for (((weight, gradient), (mean, square)), share) in weights.iter_mut().zip(gradient).zip(moments).zip(shares) {
            *mean = flush(MEAN_MEMORY * *mean + (1.0 - MEAN_MEMORY) * gradient);
            *square = flush(SQUARE_MEMORY * *square + (1.0 - SQUARE_MEMORY) * gradient * gradient);
            *weight = flush(*weight * (1.0 - shrink * share) - step * *mean / (square.sqrt() + EPSILON));
        }
    }
}
