//! The prior that the binary holds.

use std::sync::LazyLock;

use super::weights_file::WeightsFile;
use crate::network::sequence::SequenceNet;

pub(crate) static FILE: &[u8] = include_bytes!("../../../assets/prior.safetensors");

pub(super) static NETWORK: LazyLock<SequenceNet> =
    LazyLock::new(|| WeightsFile::decode(FILE).expect("the embedded prior is valid").net);

/// The widths of its recurrent layers.
pub(crate) fn hidden() -> Vec<usize> {
    vec![NETWORK.shape.width; NETWORK.shape.layers]
}
