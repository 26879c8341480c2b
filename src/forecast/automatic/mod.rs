//! The default model: the prior, a small network for each key and one for all the cells of a map, weighted by their errors.

pub(crate) mod blend;
pub(crate) mod blend_weight;
mod coarse;
pub(crate) mod key_model;
pub(crate) mod per_key_net;
pub(crate) mod shared_net;
pub(crate) mod shared_weight;
