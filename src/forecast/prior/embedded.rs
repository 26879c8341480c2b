//! The prior's weights, as the binary holds them and as pretraining writes them.

use std::sync::LazyLock;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::{head, inputs};
use crate::error::{Error, Result};
use crate::network::{Activation, Network, NetworkShape};

pub(crate) static FILE: &[u8] = include_bytes!("../../../assets/prior.safetensors");

pub(crate) static NETWORK: LazyLock<Network> = LazyLock::new(|| decode(FILE).expect("the embedded prior is valid"));

/// The same settings give the same weights on one class of CPU, whatever the thread count.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(clap::Args))]
pub(crate) struct Pretraining {
    /// Seeds the series and the first weights
    #[cfg_attr(feature = "server", arg(long, default_value_t = 1))]
    pub seed: u64,
    /// Rounds of fresh series, each of 65,536 examples
    #[cfg_attr(feature = "server", arg(long, default_value_t = 500))]
    pub rounds: usize,
    /// Sizes of the hidden layers
    #[cfg_attr(feature = "server", arg(long, value_delimiter = ',', default_value = "192,192,192"))]
    pub hidden: Vec<usize>,
}

pub(crate) fn shape(hidden: &[usize]) -> NetworkShape {
    NetworkShape {
        activation: Activation::Relu,
        skip: true,
        residual: true,
        ..NetworkShape::new(inputs::COUNT, hidden, head::OUTPUTS)
    }
}

pub(crate) fn encode(network: &Network, settings: &Pretraining) -> Result<Vec<u8>> {
    let bytes: Vec<u8> = network.weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
    let tensor = TensorView::new(Dtype::F32, vec![network.weights.len()], &bytes).map_err(Error::internal)?;
    // One entry, since several would be written in a random order.
    let metadata = [("pretraining".to_owned(), serde_json::to_string(settings).map_err(Error::internal)?)];
    safetensors::serialize([("weights", tensor)], Some(metadata.into())).map_err(Error::internal)
}

fn decode(file: &[u8]) -> Result<Network> {
    let (_, header) = SafeTensors::read_metadata(file).map_err(Error::internal)?;
    let settings = header.metadata().as_ref().and_then(|metadata| metadata.get("pretraining"));
    let settings: Pretraining = serde_json::from_str(settings.map_or("", String::as_str)).map_err(Error::internal)?;
    let tensor =
        SafeTensors::deserialize(file).and_then(|tensors| tensors.tensor("weights")).map_err(Error::internal)?;
    let weights = tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    Network::with_weights(shape(&settings.hidden), weights)
}

pub(crate) fn hidden() -> Vec<usize> {
    NETWORK.shape.hidden.clone()
}
