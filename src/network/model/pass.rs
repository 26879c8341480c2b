//! The forward pass, the loss and back-propagation, on a batch of rows.

use faer::Accum;
use ndarray::ArrayView2;

use super::samples::{Samples, chunk_rows};
use super::shape::NetworkShape;
use super::weights::Network;
use crate::error::Result;
use crate::network::simd::matrix::SimdMatrix;
use crate::network::simd::{kernels, products};
use crate::progress::Task;

/// The memory of a pass. It grows to fit any network and batch, and then allocates no more.
#[derive(Debug, Default)]
pub struct Workspace {
    /// What enters each layer, with a last line of ones for the biases; and then the outputs.
    signals: Vec<SimdMatrix>,
    /// What a residual layer's units gave before its input was added.
    fired: Vec<SimdMatrix>,
    /// The gradient at each layer's sums.
    deltas: Vec<SimdMatrix>,
    /// The gradient at a hidden layer's values.
    carried: SimdMatrix,
    /// Outputs less targets, or any other gradient at the outputs. Its padding is zero.
    pub(crate) errors: SimdMatrix,
}

impl Workspace {
    fn inputs_for(&mut self, shape: &NetworkShape, rows: usize) -> &mut SimdMatrix {
        let layers = shape.hidden.len() + 1;
        self.signals.resize_with(layers + 1, SimdMatrix::default);
        self.fired.resize_with(layers, SimdMatrix::default);
        self.deltas.resize_with(layers, SimdMatrix::default);
        for (signal, &width) in self.signals.iter_mut().zip([&shape.inputs].into_iter().chain(&shape.hidden)) {
            signal.resize(width + 1, rows);
            signal.line_mut(width).fill(1.0);
        }
        self.signals[layers].resize(shape.outputs, rows);
        self.errors.resize(shape.outputs, rows);
        &mut self.signals[0]
    }

    pub(crate) fn outputs(&self) -> &SimdMatrix {
        &self.signals[self.signals.len() - 1]
    }

    /// Turns the targets in `errors` into errors, and gives the sum of their squares, or twice the cross-entropy.
    fn compare(&mut self, shape: &NetworkShape) -> f64 {
        let (outputs, rows) = (&self.signals[self.signals.len() - 1], self.errors.rows());
        let mut sum = 0.0;
        for output in 0..shape.outputs {
            let (errors, outputs) = (&mut self.errors.line_mut(output)[..rows], outputs.line(output));
            if shape.uses_cross_entropy() {
                let wanted = errors.iter().zip(outputs).filter(|(target, _)| **target > 0.0);
                sum -= 2.0 * wanted.map(|(target, score)| target * score.ln()).sum::<f32>();
            }
            errors.iter_mut().zip(outputs).for_each(|(error, output)| *error = output - *error);
            if !shape.uses_cross_entropy() {
                sum += kernels::sum_of_squares(self.errors.line(output));
            }
        }
        sum.into()
    }
}

impl NetworkShape {
    /// The loss as reported, the mean squared error or the mean cross-entropy, from its sum over `rows` rows.
    pub(crate) fn mean_loss(&self, sum: f64, rows: usize) -> f32 {
        (sum / (rows * if self.uses_cross_entropy() { 2 } else { self.outputs }) as f64) as f32
    }
}

impl Network {
    /// From `[feature, row]` to `[output, row]`.
    pub fn forward<'w>(&self, inputs: ArrayView2<f32>, workspace: &'w mut Workspace) -> ArrayView2<'w, f32> {
        assert_eq!(inputs.nrows(), self.shape.inputs, "one line for each input");
        workspace.inputs_for(&self.shape, inputs.ncols()).load(inputs);
        self.run_layers(workspace);
        workspace.outputs().view()
    }

    /// Adds to `gradient` the weights' gradient for the batch that `workspace` last ran forward, given
    /// the loss's gradient at the outputs.
    pub fn backward(&self, output_gradient: ArrayView2<f32>, workspace: &mut Workspace, gradient: &mut [f32]) {
        assert_eq!(output_gradient.dim(), (self.shape.outputs, workspace.errors.rows()), "the outputs' size");
        workspace.errors.load(output_gradient);
        self.add_gradient(workspace, gradient);
    }

    /// Runs a batch forward and leaves its errors in the workspace. Gives the summed loss.
    pub(crate) fn try_on(&self, batch: Samples, workspace: &mut Workspace) -> f64 {
        workspace.inputs_for(&self.shape, batch.rows()).load(batch.inputs);
        workspace.errors.load(batch.targets);
        self.run_layers(workspace);
        workspace.compare(&self.shape)
    }

    /// Like [`Self::try_on`], for chosen rows.
    pub(crate) fn try_on_rows(&self, samples: Samples, rows: &[usize], workspace: &mut Workspace) -> f64 {
        workspace.inputs_for(&self.shape, rows.len()).gather(samples.inputs, rows);
        workspace.errors.gather(samples.targets, rows);
        self.run_layers(workspace);
        workspace.compare(&self.shape)
    }

    /// The mean loss on any number of rows.
    pub(crate) fn loss(&self, samples: Samples, workspace: &mut Workspace, task: Task) -> Result<f32> {
        let mut sum = 0.0;
        for chunk in samples.chunks(chunk_rows(self.weights.len())) {
            task.check()?;
            sum += self.try_on(chunk, workspace);
        }
        Ok(self.shape.mean_loss(sum, samples.rows()))
    }

    fn run_layers(&self, Workspace { signals, fired, .. }: &mut Workspace) {
        let shape = &self.shape;
        for (index, layer) in shape.layers().enumerate() {
            let (before, after) = signals.split_at_mut(index + 1);
            let (input, output) = (&before[index], &mut after[0]);
            let sums = if layer.residual {
                fired[index].resize(layer.units, input.rows());
                &mut fired[index]
            } else {
                &mut *output
            };
            products::weigh(sums, Accum::Replace, &self.weights[layer.weights()], input, layer.inputs + 1);
            if layer.is_output && shape.skip {
                products::weigh(sums, Accum::Add, &self.weights[shape.skip_weights()], &before[0], shape.inputs);
            }
            kernels::activate(sums, layer.units, layer.activation, shape.steepness);
            if layer.residual {
                kernels::add(output, input, &fired[index], layer.units);
            }
        }
    }

    /// Carries the workspace's `errors` back to every layer's sums.
    fn propagate(&self, Workspace { signals, fired, deltas, carried, errors }: &mut Workspace) {
        for (index, layer) in self.shape.layers().enumerate().rev() {
            let gradient = if layer.is_output { &*errors } else { &*carried };
            let fired = if layer.residual { &fired[index] } else { &signals[index + 1] };
            deltas[index].resize(layer.units, errors.rows());
            kernels::apply_slope(&mut deltas[index], gradient, fired, layer.activation, self.shape.steepness);
            if index > 0 {
                // A residual layer also hands its gradient straight down, and `carried` already holds that.
                let accum = if layer.residual { Accum::Add } else { Accum::Replace };
                carried.resize(layer.inputs, errors.rows());
                products::weigh_back(carried, accum, &self.weights[layer.weights()], &deltas[index]);
            }
        }
    }

    /// Back-propagates the workspace's `errors` and adds up the rows: half the gradient of the summed loss.
    pub(crate) fn add_gradient(&self, workspace: &mut Workspace, gradient: &mut [f32]) {
        self.propagate(workspace);
        for ((layer, deltas), signal) in self.shape.layers().zip(&workspace.deltas).zip(&workspace.signals) {
            products::add_dots(&mut gradient[layer.weights()], deltas, signal);
            if layer.is_output && self.shape.skip {
                products::add_dots(&mut gradient[self.shape.skip_weights()], deltas, &workspace.signals[0]);
            }
        }
    }

    /// Back-propagates the workspace's `errors` and keeps the rows apart: a line of `jacobian` for each weight.
    pub(crate) fn write_jacobian(&self, workspace: &mut Workspace, jacobian: &mut SimdMatrix) {
        self.propagate(workspace);
        let shape = &self.shape;
        for ((layer, deltas), signal) in shape.layers().zip(&workspace.deltas).zip(&workspace.signals) {
            kernels::multiply_pairs(jacobian, layer.weights().start, deltas, signal, layer.inputs + 1);
            if layer.is_output && shape.skip {
                let inputs = &workspace.signals[0];
                kernels::multiply_pairs(jacobian, shape.skip_weights().start, deltas, inputs, shape.inputs);
            }
        }
    }
}
