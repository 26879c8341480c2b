//! The pretrained network. It reads a series in patches, and gives any later step's quantiles directly, by weighing
//! simple rules; it is the one part of a model that is not recursive.

mod demand;
mod embedded;
mod experts;
mod head;
mod inputs;
mod paths;
mod predict;
mod pretraining;
mod tails;
mod trial;
mod weights_file;

#[cfg(test)]
pub(crate) use embedded::FILE;
pub(crate) use embedded::hidden;
pub(crate) use inputs::{RECENT_LAGS, reach};
pub(crate) use predict::{PriorStep, forecast};
pub(crate) use pretraining::{Corpus, Pretrainer, Pretraining};
