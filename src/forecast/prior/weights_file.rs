//! A prior as a safetensors file.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::network::sequence::{SequenceNet, SequenceShape};

/// One entry of metadata holds everything, since several would be written in a random order.
const METADATA: &str = "pretraining";

pub(super) struct WeightsFile {
    pub net: SequenceNet,
    /// What it was trained with.
    pub recipe: Value,
    pub rounds_done: usize,
    /// The optimiser's, while there are rounds to go, and else empty.
    pub momentum: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct PriorMetadata {
    shape: SequenceShape,
    recipe: Value,
    rounds_done: usize,
}

impl WeightsFile {
    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        let [weights, momentum] = [&self.net.weights, &self.momentum]
            .map(|numbers| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>());
        let tensor = |bytes| TensorView::new(Dtype::F32, vec![<[u8]>::len(bytes) / 4], bytes).map_err(Error::internal);
        let metadata =
            PriorMetadata { shape: self.net.shape, recipe: self.recipe.clone(), rounds_done: self.rounds_done };
        let metadata = [(METADATA.to_owned(), serde_json::to_string(&metadata).map_err(Error::internal)?)];
        safetensors::serialize(
            [("weights", tensor(&weights)?), ("momentum", tensor(&momentum)?)],
            Some(metadata.into()),
        )
        .map_err(Error::internal)
    }

    /// None if it is not such a file.
    pub(super) fn decode(file: &[u8]) -> Option<Self> {
        let (_, header) = SafeTensors::read_metadata(file).ok()?;
        let PriorMetadata { shape, recipe, rounds_done } =
            serde_json::from_str(header.metadata().as_ref()?.get(METADATA)?).ok()?;
        let tensors = SafeTensors::deserialize(file).ok()?;
        let numbers = |name| -> Option<Vec<f32>> {
            Some(tensors.tensor(name).ok()?.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
        };
        let mut net = SequenceNet::new(shape);
        net.weights = numbers("weights").filter(|weights| weights.len() == net.weights.len())?;
        Some(Self { net, recipe, rounds_done, momentum: numbers("momentum")? })
    }
}
