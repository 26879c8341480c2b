//! A network's structure, and where each layer's weights lie in the flat list.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a unit does with its weighted sum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// Leaves it as it is.
    Linear,
    /// The hyperbolic tangent.
    Tanh,
    /// 1 / (1 + exp(−steepness · x))
    Sigmoid,
    /// max(x, 0)
    Relu,
    /// For an output layer only, which is then trained on cross-entropy and not on squared error.
    Softmax,
    /// A perceptron's output layer: the unit with the largest sum gives 1, and the others 0.
    Step,
}

/// A network's structure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NetworkShape {
    /// The values that it reads.
    pub inputs: usize,
    /// The units in each hidden layer.
    pub hidden: Vec<usize>,
    /// The values that it gives.
    pub outputs: usize,
    /// Of the hidden layers.
    pub activation: Activation,
    /// Of the last layer.
    pub output_activation: Activation,
    /// Of every sigmoid.
    pub steepness: f32,
    /// Adds a linear path from the inputs to the output layer's sums.
    pub skip: bool,
    /// A hidden layer as wide as the hidden layer before it adds that layer's values to its own.
    pub residual: bool,
}

/// One layer's place in a network. Each unit has a weight for each input, and then its bias.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layer {
    pub inputs: usize,
    pub units: usize,
    pub activation: Activation,
    pub residual: bool,
    pub is_output: bool,
    start: usize,
}

impl Layer {
    pub(crate) fn weights(&self) -> Range<usize> {
        self.start..self.start + self.units * (self.inputs + 1)
    }
}

impl NetworkShape {
    /// Tanh hidden layers and a linear output.
    pub fn new(inputs: usize, hidden: &[usize], outputs: usize) -> Self {
        Self {
            inputs,
            hidden: hidden.to_vec(),
            outputs,
            activation: Activation::Tanh,
            output_activation: Activation::Linear,
            steepness: 1.0,
            skip: false,
            residual: false,
        }
    }

    /// The hidden layers, then the output layer.
    pub(crate) fn layers(&self) -> impl DoubleEndedIterator<Item = Layer> + ExactSizeIterator {
        (0..self.hidden.len() + 1).map(|index| self.layer(index))
    }

    #[inline]
    pub(crate) fn layer(&self, index: usize) -> Layer {
        let (mut inputs, mut start) = (self.inputs, 0);
        for &units in &self.hidden[..index] {
            start += units * (inputs + 1);
            inputs = units;
        }
        let is_output = index == self.hidden.len();
        let (units, activation) =
            if is_output { (self.outputs, self.output_activation) } else { (self.hidden[index], self.activation) };
        let residual = self.residual && index > 0 && !is_output && units == inputs;
        Layer { inputs, units, activation, residual, is_output, start }
    }

    /// The skip path follows the layers: for each output, a weight for each input. Empty if there is none.
    pub fn skip_weights(&self) -> Range<usize> {
        let start = self.layer(self.hidden.len()).weights().end;
        start..start + if self.skip { self.outputs * self.inputs } else { 0 }
    }

    /// With the biases and the skip path.
    pub fn weight_count(&self) -> usize {
        self.skip_weights().end
    }

    /// Pairs each layer's weights with its rate. The last rate serves for all the weights that remain.
    pub(crate) fn spans(&self, rates: &[f32]) -> impl Iterator<Item = (Range<usize>, f32)> {
        rates.iter().enumerate().map(move |(index, &rate)| {
            let Range { start, end } = self.layer(index).weights();
            (start..if index + 1 == rates.len() { self.weight_count() } else { end }, rate)
        })
    }

    pub(crate) fn uses_cross_entropy(&self) -> bool {
        self.output_activation == Activation::Softmax
    }

    /// The errors' variance, which the weight decay is a multiple of. Cross-entropy has no scale to estimate.
    pub(crate) fn noise_variance(&self, mean_loss: f32) -> f32 {
        if self.uses_cross_entropy() { 1.0 } else { mean_loss }
    }

    /// How much of the weight decay each weight bears: none for a bias, and `skip` on the skip path.
    pub(crate) fn decay_shares(&self, skip: f32, shares: &mut Vec<f32>) {
        shares.clear();
        shares.resize(self.weight_count(), 1.0);
        for layer in self.layers() {
            shares[layer.weights()].chunks_exact_mut(layer.inputs + 1).for_each(|unit| unit[layer.inputs] = 0.0);
        }
        shares[self.skip_weights()].fill(skip);
    }
}
