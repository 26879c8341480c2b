//! A network: a shape and its weights.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::shape::{Activation, NetworkShape};
use crate::error::{Error, Result};

/// A shape and its weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// Its structure.
    pub shape: NetworkShape,
    /// Laid out as [`NetworkShape::layers`] and [`NetworkShape::skip_weights`] say.
    pub weights: Vec<f32>,
}

/// A network's weights. A layer gives `activation(weights · x + biases)`, where `x` is the layer before it.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct NetworkWeights {
    /// The hidden layers, then the output layer.
    pub layers: Vec<LayerWeights>,
    /// A row for each output: `skip · inputs` is added to the last layer before its activation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<Vec<Vec<f32>>>,
}

/// One layer of a network.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct LayerWeights {
    /// A row for each unit, with a weight for each input.
    pub weights: Vec<Vec<f32>>,
    /// One for each unit.
    pub biases: Vec<f32>,
    /// Applied to each unit's sum.
    pub activation: Activation,
    /// A sigmoid is `1 / (1 + exp(-steepness * x))`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steepness: Option<f32>,
    /// Whether `x` is added to the layer's result.
    pub residual: bool,
}

/// A small output layer starts the network near the targets' mean.
const OUTPUT_GAIN: f32 = 0.3;

impl Network {
    /// Random weights. With a `gain` of 1, standardised inputs give each hidden unit a sum of about unit variance.
    pub fn seeded(shape: NetworkShape, seed: u64, gain: f32) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut weights = vec![0.0; shape.weight_count()];
        for layer in shape.layers() {
            let gain = match layer.activation {
                _ if layer.is_output => gain * OUTPUT_GAIN,
                Activation::Sigmoid => gain * 2.0 / shape.steepness,
                _ => gain,
            };
            let bound = gain * (3.0 / layer.inputs.max(1) as f32).sqrt();
            weights[layer.weights()].fill_with(|| bound * (2.0 * rng.f32() - 1.0));
            if layer.is_output && layer.activation == Activation::Relu {
                // An output that starts below zero has no gradient to recover by.
                weights[layer.weights()].chunks_exact_mut(layer.inputs + 1).for_each(|unit| unit[layer.inputs] = 1.0);
            }
        }
        Self { shape, weights }
    }

    /// Fails unless there are as many as the shape needs.
    pub fn with_weights(shape: NetworkShape, weights: Vec<f32>) -> Result<Self> {
        if weights.len() != shape.weight_count() {
            let (given, needed) = (weights.len(), shape.weight_count());
            return Err(Error::internal(format!("{given} weights were given for a network that has {needed}")));
        }
        Ok(Self { shape, weights })
    }

    /// What weight decay penalises.
    pub(crate) fn size(&self, decay_shares: &[f32]) -> f32 {
        self.weights.iter().zip(decay_shares).map(|(weight, share)| share * weight * weight).sum()
    }

    /// What weight decay adds to a mean loss over `rows` rows.
    pub(crate) fn penalty(&self, decay: f32, decay_shares: &[f32], loss: f32, rows: usize) -> f32 {
        self.shape.mean_loss((decay * self.shape.noise_variance(loss) * self.size(decay_shares)).into(), rows)
    }

    /// The weights, layer by layer.
    pub fn export(&self) -> NetworkWeights {
        let shape = &self.shape;
        let layers = shape.layers().map(|layer| {
            let units = self.weights[layer.weights()].chunks_exact(layer.inputs + 1);
            LayerWeights {
                weights: units.clone().map(|unit| unit[..layer.inputs].to_vec()).collect(),
                biases: units.map(|unit| unit[layer.inputs]).collect(),
                activation: layer.activation,
                steepness: (layer.activation == Activation::Sigmoid).then_some(shape.steepness),
                residual: layer.residual,
            }
        });
        let skip = || self.weights[shape.skip_weights()].chunks_exact(shape.inputs).map(<[f32]>::to_vec).collect();
        NetworkWeights { layers: layers.collect(), skip: shape.skip.then(skip) }
    }
}
