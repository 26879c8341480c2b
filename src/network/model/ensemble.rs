//! Networks of one shape whose outputs are averaged.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::pass::Workspace;
use super::samples::chunk_rows;
use super::shape::{Activation, NetworkShape};
use super::weights::{Network, NetworkWeights};
use crate::network::simd::kernels::{self, vectors};
use crate::network::simd::matrix;

/// Networks of one shape whose outputs are averaged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    /// At least one.
    pub networks: Vec<Network>,
}

impl Ensemble {
    /// The shape that they all have.
    pub fn shape(&self) -> &NetworkShape {
        &self.networks[0].shape
    }

    /// From `[feature, row]` to `[output, row]`, for any number of rows.
    pub fn predict(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        let mut means = Array2::zeros((self.shape().outputs, inputs.ncols()));
        let mut workspace = Workspace::default();
        let rows = chunk_rows(self.shape().weight_count());
        for (inputs, mut sums) in inputs.axis_chunks_iter(Axis(1), rows).zip(means.axis_chunks_iter_mut(Axis(1), rows))
        {
            self.networks.iter().for_each(|network| sums += &network.forward(inputs, &mut workspace));
        }
        means / self.networks.len() as f32
    }

    /// Each network's weights, layer by layer.
    pub fn export(&self) -> Vec<NetworkWeights> {
        self.networks.iter().map(Network::export).collect()
    }

    /// Roughly the memory that it takes.
    pub fn heap_bytes(&self) -> usize {
        self.networks.len() * (size_of::<Network>() + self.shape().weight_count() * size_of::<f32>())
    }
}

/// Past this, a copy of the weights for each lane costs more than it saves.
const MOST_INTERLEAVED_WEIGHTS: usize = 2048;

/// The mean output of some networks for one row at a time, as a recursion needs it.
///
/// One row leaves nothing to put in the SIMD lanes but the networks, so their weights are interleaved.
#[derive(Debug)]
pub(crate) struct Predictor<'a> {
    networks: &'a [Network],
    /// `[group of networks][weight][lane]`, or empty if each network runs as a batch of one row.
    interleaved: Vec<f32>,
    /// `[unit][lane]`: the inputs, and then each layer.
    values: Vec<f32>,
    /// `[group of networks][lane]`: each network's part in the mean.
    parts: Vec<f32>,
    workspace: Workspace,
    means: Vec<f32>,
}

impl<'a> Predictor<'a> {
    /// The networks have one shape, and there is at least one.
    pub(crate) fn new(networks: &'a [Network]) -> Self {
        let (shape, lanes) = (&networks[0].shape, matrix::lanes());
        let (weights, slots) = (shape.weight_count(), networks.len().next_multiple_of(lanes));
        let mut interleaved = Vec::new();
        let is_element_wise = !matches!(shape.output_activation, Activation::Softmax | Activation::Step);
        if weights <= MOST_INTERLEAVED_WEIGHTS && is_element_wise {
            interleaved.resize(slots * weights, 0.0);
            for (index, network) in networks.iter().enumerate() {
                let group = interleaved[index / lanes * lanes * weights..].chunks_exact_mut(lanes);
                group.zip(&network.weights).for_each(|(slot, weight)| slot[index % lanes] = *weight);
            }
        }
        let mut parts = vec![0.0; slots];
        parts[..networks.len()].fill(1.0 / networks.len() as f32);
        let values = vec![0.0; (shape.inputs + shape.hidden.iter().sum::<usize>()) * lanes];
        Self { networks, interleaved, values, parts, workspace: Workspace::default(), means: vec![0.0; shape.outputs] }
    }

    pub(crate) fn predict(&mut self, inputs: &[f32]) -> &[f32] {
        assert_eq!(inputs.len(), self.networks[0].shape.inputs, "one value for each input");
        self.means.fill(0.0);
        if self.interleaved.is_empty() {
            for (network, part) in self.networks.iter().zip(&self.parts) {
                let outputs = network.forward(ArrayView1::from(inputs).insert_axis(Axis(1)), &mut self.workspace);
                self.means.iter_mut().zip(outputs).for_each(|(mean, output)| *mean += part * output);
            }
        } else {
            dispatch!(Level::new(), simd => self.run_interleaved(simd, inputs));
        }
        &self.means
    }

    #[inline(always)]
    fn run_interleaved<S: Simd>(&mut self, simd: S, inputs: &[f32]) {
        let (shape, lanes) = (&self.networks[0].shape, S::f32s::LEN);
        for (slot, &input) in self.values.chunks_exact_mut(lanes).zip(inputs) {
            S::f32s::splat(simd, input).store_slice(slot);
        }
        let skip = shape.skip_weights();
        for (group, parts) in vectors(simd, &self.parts).enumerate() {
            let mut weights = vectors(simd, &self.interleaved[group * skip.end * lanes..]);
            let mut skip_weights = vectors(simd, &self.interleaved[(group * skip.end + skip.start) * lanes..]);
            let mut first_input = 0;
            for index in 0..=shape.hidden.len() {
                let layer = shape.layer(index);
                let (earlier, later) = self.values.split_at_mut((first_input + layer.inputs) * lanes);
                let (input, mut slots) = (&earlier[first_input * lanes..], later.chunks_exact_mut(lanes));
                for unit in 0..layer.units {
                    let mut sum = weigh(simd, &mut weights, input) + weights.next().expect("a bias");
                    if layer.is_output && shape.skip {
                        sum += weigh(simd, &mut skip_weights, &earlier[..shape.inputs * lanes]);
                    }
                    let mut value = kernels::fire(simd, sum, layer.activation, shape.steepness);
                    if layer.residual {
                        value += S::f32s::from_slice(simd, &input[unit * lanes..][..lanes]);
                    }
                    match slots.next() {
                        Some(slot) => value.store_slice(slot),
                        None => self.means[unit] += (value * parts).reduce_sum(),
                    }
                }
                first_input += layer.inputs;
            }
        }
    }
}

/// Takes one of the weights for each value.
#[inline(always)]
fn weigh<S: Simd>(simd: S, weights: &mut impl Iterator<Item = S::f32s>, values: &[f32]) -> S::f32s {
    let mut sum = S::f32s::splat(simd, 0.0);
    for value in vectors(simd, values) {
        sum = weights.next().expect("a weight for each value").mul_add(value, sum);
    }
    sum
}
