//! Feed-forward networks, for series and for tables.

use super::mirror::{Mirror, frozen};
use crate::network::{Activation, ColumnScaling, Ensemble, Network, NetworkShape};

frozen!(struct EnsembleV1 = Ensemble { networks: Vec<NetworkV1> });

frozen!(struct NetworkV1 = Network { shape: ShapeV1, weights: Vec<f32> });

frozen!(struct ShapeV1 = NetworkShape {
    inputs: usize,
    hidden: Vec<usize>,
    outputs: usize,
    activation: ActivationV1,
    output_activation: ActivationV1,
    steepness: f32,
    skip: bool,
    residual: bool,
});

frozen!(enum ActivationV1 = Activation { Linear, Tanh, Sigmoid, Relu, Softmax, Step });

frozen!(struct ColumnScalingV1 = ColumnScaling { center: f64, scale: f64 });
